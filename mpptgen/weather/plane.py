"""The weather as the panel meets it: light in its plane, with no hole in the record."""

import numpy as np
import pandas as pd

from mpptgen.config.hardware import Site
from mpptgen.errors import InputError
from mpptgen.tables.times import usual_step
from mpptgen.weather.record import Location, Weather

STAND_INS = {"temp_air": (20.0, "°C"), "wind_speed": (1.0, "m/s")}
"""For a record that lacks them: the conditions at which a module's NOCT is rated."""
_ALBEDO = 0.2
_LONGEST_STEP = pd.Timedelta(hours=3)
_MOST_LIGHT_AT_NIGHT = 0.01


def on_panel(weather: Weather, site: Site) -> Weather:
    """A record of `poa_global`, `temp_air`, `wind_speed` and any measured `temp_cell`.

    Each row is stamped with the middle of its interval, and straight lines between rows give the
    weather at any time: short gaps are bridged, and long ones are dark.
    """
    notes, place = list(weather.notes), weather.site
    frame = weather.frame.set_axis(weather.times + weather.centre)
    if place is None and site.latitude_deg is not None and site.longitude_deg is not None:
        place = Location(site.latitude_deg, site.longitude_deg)
    known = _in_plane(frame, site, place, notes).dropna()
    if len(known) < 2:
        raise InputError("the weather needs at least two rows with an irradiance")

    lit = _darken_gaps(known, notes).to_frame("poa_global")
    for name in ("temp_air", "wind_speed", "temp_cell"):
        if name in frame:
            good = frame[name].dropna()
            if name == "temp_cell" and len(good) < len(known) / 2 and "temp_air" in frame:
                notes.append("temp_cell is mostly missing: it is modelled instead")
                continue
            if lacking := frame[name][known.index].isna().sum():
                notes.append(f"{name}: interpolated {lacking:,} missing values")
            at_s, from_s = ((rows.index - lit.index[0]).total_seconds() for rows in (lit, good))
            lit[name] = np.interp(at_s, from_s, good)
        elif name in STAND_INS:
            lit[name], unit = STAND_INS[name]
            if "temp_cell" not in frame:
                notes.append(f"the record has no {name}: took {STAND_INS[name][0]:g} {unit}")
    return Weather(lit.rename_axis("time"), place, notes)


def _in_plane(
    frame: pd.DataFrame, site: Site, place: Location | None, notes: list[str]
) -> pd.Series:
    zoned = pd.DatetimeIndex(frame.index).tz is not None
    transposable = "ghi" in frame and site.tilt_deg is not None and place and zoned
    if "poa_global" in frame and not transposable:
        if "ghi" in frame or site.tilt_deg is not None:
            notes.append("took the file's own irradiance in the plane as the panel's")
        return frame["poa_global"]
    if "ghi" not in frame:
        raise InputError(
            f"the weather has no irradiance, only {', '.join(frame.columns)}: add a file that has, "
            "or name its column with --column ghi=TITLE or --column poa_global=TITLE"
        )
    if not site.tilt_deg:
        if site.tilt_deg is None:
            notes.append("the panel lies flat, as the config has no site.tilt_deg")
        return frame["ghi"]
    advice = "If it was measured in the panel's plane, give --column poa_global=TITLE instead"
    if place is None:
        raise InputError(
            "to turn horizontal irradiance into a tilted panel's, set site.latitude_deg and "
            f"site.longitude_deg. {advice}"
        )
    if not zoned:
        raise InputError(
            f"the sun's position needs the zone of the file's clock: give --timezone. {advice}"
        )
    to_equator = 180.0 if place.latitude >= 0 else 0.0
    azimuth = to_equator if site.azimuth_deg is None else site.azimuth_deg
    notes.append(
        f"transposed to a tilt of {site.tilt_deg:g}° and an azimuth of {azimuth:g}°, "
        f"at {place.latitude:g}° N, {place.longitude:g}° E (Hay and Davies)"
    )
    return _transposed(frame, site.tilt_deg, azimuth, place, notes)


def _transposed(
    frame: pd.DataFrame, tilt_deg: float, azimuth_deg: float, place: Location, notes: list[str]
) -> pd.Series:
    from pvlib import irradiance, solarposition

    if not (lit := frame["ghi"].to_numpy() > 0).any():
        return frame["ghi"]
    ghi, dni, dhi = frame.reindex(columns=["ghi", "dni", "dhi"])[lit].to_numpy(float).T
    sun = solarposition.ephemeris(frame.index[lit], place.latitude, place.longitude)
    zenith, day = sun["apparent_zenith"].to_numpy(), sun.index.day_of_year.to_numpy()
    if ghi[zenith > 98].sum() > _MOST_LIGHT_AT_NIGHT * frame["ghi"].clip(lower=50).sum():
        raise InputError(
            f"the record has sunshine at night at {place.latitude:g}° N, {place.longitude:g}° E: "
            "check --timezone, and the site (west and south are negative)"
        )
    if (unsplit := np.isnan(dni + dhi)).any():
        notes.append(f"split {unsplit.sum():,} values of ghi into beam and diffuse light (Erbs)")
        parts = irradiance.erbs(ghi, zenith, day)
        dni, dhi = np.where(unsplit, parts["dni"], dni), np.where(unsplit, parts["dhi"], dhi)
    light = frame["ghi"].astype(float)
    light[lit] = irradiance.get_total_irradiance(
        tilt_deg, azimuth_deg, zenith, sun["azimuth"].to_numpy(), dni, ghi, dhi, albedo=_ALBEDO,
        dni_extra=irradiance.get_extra_radiation(np.arange(367))[day], model="haydavies",
    )["poa_global"]  # fmt: skip
    return light


def _darken_gaps(light: pd.Series, notes: list[str]) -> pd.Series:
    """Put a dark row just inside both ends of each long gap."""
    times = pd.DatetimeIndex(light.index)
    if (step := usual_step(times)) > _LONGEST_STEP:
        raise InputError(f"rows that are {step} apart do not show the course of a day's sunshine")
    distances = times[1:] - times[:-1]
    long = distances > max(4 * step, pd.Timedelta(minutes=15))
    if short := np.count_nonzero((distances > 1.9 * step) & ~long):
        notes.append(f"bridged {short:,} short gaps in the irradiance with straight lines")
    if gaps := long.sum():
        hours = sum((distances[long] - step).total_seconds()) / 3600
        notes.append(f"{gaps:,} long gaps in the irradiance, {hours:,.1f} h in all, count as dark")
    edges = (times[:-1][long] + step).union(times[1:][long] - step)
    return light.reindex(times.union(edges), fill_value=0)
