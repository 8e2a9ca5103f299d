"""Read each file, and join the files into one record."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mpptgen._support.pvlib_data import pvlib_file
from mpptgen.errors import InputError
from mpptgen.tables import TableOptions
from mpptgen.tables.reader import naming
from mpptgen.tables.sheet import find_table
from mpptgen.tables.source import read_source
from mpptgen.tables.stamps import zone_named
from mpptgen.tables.times import in_zone
from mpptgen.weather.cleaning import cleaned, one_row_each
from mpptgen.weather.formats import read_published, read_station
from mpptgen.weather.logs import read_log, stated_facts
from mpptgen.weather.record import IRRADIANCES, SUN_AND_HEAT, Weather

BUILT_IN_YEAR = "723170TYA.CSV"
"""pvlib's TMY3 file for Greensboro, North Carolina."""

_MODELLED_FROM = {"poa_global": "ghi", "temp_cell": "temp_air"}


def read_weather(
    paths: Sequence[Path | str] | Path | str = (),
    options: TableOptions | None = None,
    *,
    needs: Sequence[str] | None = None,
) -> Weather:
    """Read one record from files that follow each other in time, or hold different quantities.

    With no file, it is the built-in typical year, without notes. The rows come sorted, one for each
    instant, with NaN for what is missing. Doubt about a quantity in `needs` is an error; any other
    is left out with a note. By default they are those that a simulation reads.
    """
    options = options or TableOptions()
    if needs is None:
        spare = [_MODELLED_FROM.get(name) for name, title in options.columns.items() if title]
        needs = [name for name in SUN_AND_HEAT if name not in spare or name in options.columns]
    given = [paths] if isinstance(paths, str | Path) else paths
    files = [Path(path) for path in given] or [pvlib_file(BUILT_IN_YEAR)]
    if files[0] == pvlib_file(BUILT_IN_YEAR):  # whose header says mm
        options = replace(options, units={"precipitation": "0.1mm", **options.units})
    titles, records = [], []
    for path in files:
        with naming(path):
            text = read_source(path, options.sheet)
            if station := read_station(text):
                sheet, facts = station
            else:
                sheet = read_published(text, options) or find_table(text, options, needs)
                facts = stated_facts(sheet, options.timezone)
            share = options.for_file(sheet.titles) if len(files) > 1 else options
            weather = read_log(sheet, facts, share, needs)
            frame, notes = weather.frame, weather.notes
            if options.timezone:
                frame = frame.set_axis(in_zone(weather.times, zone_named(options.timezone), notes))
            frame = cleaned(frame, notes)
        records.append(replace(weather, frame=frame, notes=notes if given else []))
        titles += sheet.titles
    options.require_used(titles)
    return records[0] if len(files) == 1 else _joined(files, records, needs)


def _joined(files: list[Path], records: list[Weather], needs: Sequence[str]) -> Weather:
    notes = [f"{p.name}: {note}" for p, r in zip(files, records, strict=True) for note in r.notes]
    zones = [record.times.tz for record in records]
    if None in zones and any(zones):
        raise InputError(
            f"{files[zones.index(None)]} has no time zone, and another file has: give --timezone"
        )
    sites = [record.site for record in records if record.site]
    if any(abs(a - b) > 1 for site in sites for a, b in zip(site[:2], sites[0][:2], strict=True)):
        raise InputError("these files are from different sites: give those of one")
    frames = [r.frame.tz_convert(zones[0]) if zones[0] else r.frame for r in records]
    columns = []
    for name in dict.fromkeys(name for frame in frames for name in frame.columns):
        parts = [frame[[name]] for frame in frames if name in frame]
        remedy = f"several files hold {name} then; choose with --column {name}=TITLE"
        overlaps: list[str] = []
        try:
            columns.append(one_row_each(pd.concat(parts), overlaps, remedy))
        except InputError:
            if name in needs:
                raise
            overlaps = ["left out, as the files disagree on it"]
        notes += [f"{name}: {note}" for note in overlaps]
    notes.append(f"joined {len(files)} files on their times")
    frame = pd.concat(columns or [frames[0][[]]], axis="columns", sort=True)
    sunlit = [r for r in records if r.frame.columns.isin(IRRADIANCES).any()]
    return Weather(frame, sites[0] if sites else None, notes, (sunlit or records)[0].centre)
