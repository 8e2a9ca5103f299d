import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pvlib import iotools

from mpptgen._support.pvlib_data import pvlib_file
from mpptgen.config.hardware import Site
from mpptgen.errors import InputError
from mpptgen.tables import TableOptions
from mpptgen.weather import on_panel, read_weather
from mpptgen.weather.reader import BUILT_IN_YEAR

DATA = Path(__file__).parent / "data"
LIGHT = ["ghi", "dni", "dhi", "temp_air", "wind_speed"]
CAMS_PERIOD = "# Summarization (integration) period: 0 year 0 month 0 day 0 h 1 min 0 s"
NSRDB = (
    "Source,Location ID,Latitude,Longitude,Time Zone,Elevation,Local Time Zone,GHI Units,"
    "DHI Units,Temperature Units\nNSRDB,1,40.53,-108.54,-7,2168,-7,w/m2,w/m2,c\n"
    "Year,Month,Day,Hour,Minute,Temperature,Clearsky GHI,Cloud Type,DHI,DNI,GHI,Wind Speed,,\n"
    "2023,1,1,11,0,1.9,432,7,166,20,174,4.6,,\n2023,1,1,11,30,2.2,463,7,169,16,176,4.6,,\n"
)


@pytest.fixture(scope="module")
def year():
    return read_weather()


def _saved(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def _assert_as_pvlib(weather, theirs, names):
    assert (weather.times == theirs.index).all()
    np.testing.assert_allclose(weather.frame[names], theirs[names].astype(float))


def test_the_built_in_tmy3_is_pvlibs_as_one_continuous_year(year):
    theirs, header = iotools.read_tmy3(pvlib_file(BUILT_IN_YEAR), coerce_year=1990)
    _assert_as_pvlib(year, theirs, LIGHT)
    assert year.site == (header["latitude"], header["longitude"], header["altitude"])
    assert year.centre == pd.Timedelta(minutes=-30)
    assert {"cloud_cover", "pressure", "relative_humidity"} < set(year.frame)
    assert not year.notes


def test_the_built_in_years_rain_is_in_tenths_of_a_millimetre(year):
    assert year.frame["precipitation"].sum() == pytest.approx(834.5)


def test_a_tmy3_saved_by_a_european_spreadsheet_keeps_its_site_and_values(year, tmp_path):
    text = pvlib_file(BUILT_IN_YEAR).read_text().replace(",", ";").replace(".", ",")
    again = read_weather(_saved(tmp_path, "year.csv", text))
    assert again.site == year.site and "--unit precipitation=0.1mm" in str(again.notes)
    again = read_weather(tmp_path / "year.csv", TableOptions(units={"precipitation": "0.1mm"}))
    pd.testing.assert_frame_equal(again.frame, year.frame)


def _epw(frame, comment=""):
    rows = [
        f"2005,{t.month},{t.day},{t.hour + 1},0,?,{r.temp_air},99.9,999,99000,0,0,0,"
        f"{r.ghi},{r.dni},{r.dhi},0,0,0,0,0,{r.wind_speed},5,99,0,0,9,9,999,0,0,0,999,999,99"
        for t, r in zip(frame.index - pd.Timedelta(hours=1), frame.itertuples(), strict=True)
    ]
    header = "LOCATION,Zürich,-,-,-,1,36.1,-79.95,-5.0,273\nDESIGN CONDITIONS,0\nA,0\nB,0\nC,0\n"
    return header + f"COMMENTS 1,\nCOMMENTS 2,{comment}\nDATA PERIODS,1\n" + "\n".join(rows)


@pytest.mark.parametrize("kind", ["EnergyPlus", "PVGIS"])
def test_an_epw_gives_the_same_light_on_the_panel_as_its_tmy3(year, tmp_path, kind):
    frame = year.frame[:240].tz_convert("UTC") if kind == "PVGIS" else year.frame[:240]
    text = _epw(frame, "Irradiance Time Offset (h):-0.5" * ("PVGIS" in kind))
    weather, tilted = read_weather(_saved(tmp_path, "a.epw", text)), Site(tilt_deg=40)
    assert "relative_humidity" not in weather.frame and (weather.frame["cloud_cover"] == 50).all()
    expected = on_panel(year, tilted).frame["poa_global"][:240]
    assert on_panel(weather, tilted).frame["poa_global"].sum() == pytest.approx(
        expected.sum(), 3e-3
    )


def test_nsrdb_is_read_as_pvlib_reads_it_whatever_zone_is_asked_for(tmp_path):
    path = _saved(tmp_path, "nsrdb.csv", NSRDB)
    for options in (None, TableOptions(timezone="UTC")):
        weather = read_weather(path, options)
        _assert_as_pvlib(weather, iotools.read_nsrdb_psm4(path)[0], [*LIGHT, "ghi_clear"])
    assert weather.site == (40.53, -108.54, 2168)


@pytest.mark.parametrize(("slope", "name"), [(30, "poa_global"), (0, "ghi")])
def test_pvgis_hourly_sums_its_three_parts_in_csv_and_json(tmp_path, slope, name):
    titles = ["time", "Gb(i)", "Gd(i)", "Gr(i)", "H_sun", "T2m", "WS10m", "Int"]
    rows = [[f"20160101:1{hour}10", 300.5, 100.0, 2.0, 20.0, 3.4, 1.4, 0] for hour in range(9)]
    table = "\n".join(",".join(map(str, row)) for row in (titles, *rows))
    text = (
        "Latitude (decimal degrees):\t45.000\nLongitude (decimal degrees):\t8.000\n"
        f"Elevation (m):\t250\nRadiation database:\tPVGIS-SARAH\n\n\nSlope: {slope} deg. \n"
        f"Azimuth: 0 deg. \n{table}\n\nT2m: 2-m air temperature (degree Celsius)\n"
    )
    inputs = {
        "location": {"latitude": 45, "longitude": 8, "elevation": 250},
        "mounting_system": {"fixed": {"slope": {"value": slope}}},
    }
    hourly = [dict(zip(titles, row, strict=True)) for row in rows]
    document = {"inputs": inputs, "outputs": {"hourly": hourly}, "meta": {"inputs": {}}}
    for path in (_saved(tmp_path, "a.csv", text), _saved(tmp_path, "a.json", json.dumps(document))):
        weather = read_weather(path)
        assert weather.frame.iloc[0].to_dict() == {name: 402.5, "temp_air": 3.4, "wind_speed": 1.4}
        assert (weather.site, weather.times[0]) == ((45, 8, 250), pd.Timestamp("2016-1-1 10:10Z"))


@pytest.mark.parametrize("saved_again", [str.upper, lambda text: text.replace(";", ",")])
def test_cams_saved_another_way_keeps_its_unit_and_its_intervals(tmp_path, saved_again):
    weather = read_weather(_saved(tmp_path, "a.csv", saved_again((DATA / "cams.csv").read_text())))
    assert weather.frame["ghi"].tolist() == pytest.approx([780, 792, 804, 816])
    assert weather.times[0] + weather.centre == pd.Timestamp("2021-06-01 12:00:30Z")


def test_midc_is_read_as_pvlib_reads_it():
    names = {"Global PSP [W/m^2]": "ghi", "Temperature @ 2m [deg C]": "temp_air"}
    theirs = iotools.read_midc(DATA / "midc.csv", names)
    _assert_as_pvlib(read_weather(DATA / "midc.csv"), theirs, ["ghi", "temp_air"])


def test_five_minute_uscrn_is_read_as_pvlib_reads_it(tmp_path):
    line = (
        "53131 20190101 16{0}0 20190101 09{0}0      3 -111.17   32.24 {1:7}     0.0    296 0"
        "     4.4 C 0    90 0 -99.000 -9999.0    24 0   0.78 0\n"
    )
    path = _saved(tmp_path, "crn.txt", line.format(1, -9999.0) + line.format(2, 3.3))
    names = ["ghi", "temp_air", "wind_speed", "relative_humidity"]
    _assert_as_pvlib(read_weather(path), iotools.read_crn(path), names)


def test_tmy2_is_read_in_pvlibs_units_whatever_its_city_is_called(tmp_path):
    lines = pvlib_file("12839.tm2").read_text().splitlines(keepends=True)[:49]
    theirs = iotools.read_tmy2(_saved(tmp_path, "a.tm2", "".join(lines)))[0]
    weather = read_weather(_saved(tmp_path, "b.tm2", "".join(lines).replace("MIAMI  ", "MIAMI B")))
    _assert_as_pvlib(weather, theirs.assign(ghi=theirs["GHI"]), ["ghi"])
    assert weather.site == pytest.approx((25.8, -80.267, 2), abs=1e-3)
    first = weather.frame.iloc[0][["temp_air", "wind_speed", "pressure", "cloud_cover"]]
    assert first.tolist() == pytest.approx([20, 6.7, 101_700, 70])


@pytest.mark.parametrize(
    ("name", "middle", "site", "values"),
    [
        ("cams.csv", "2021-06-01 12:00:30Z", None, {"ghi": 780, "dhi": 120}),
        ("tmy3.csv", "2021-06-01 14:30Z", (44.5, -73.2, 41), {"ghi": 600, "temp_air": 20}),
        ("solaranywhere.csv", "2021-06-01 14:30Z", (44.5, -73.2, 41), {"ghi": 600, "temp_air": 20}),
        ("pvwatts.csv", "1990-06-01 10:00", None, {"poa_global": 600, "temp_air": 20}),
        ("midc.csv", "2021-06-13 19:00Z", None, {"ghi": 600, "temp_air": 20}),
        ("pvgis-tmy.csv", "2018-06-01 10:12Z", (45, 8, 250), {"ghi": 600, "pressure": 99_000}),
        ("surfrad.dat", "2021-06-01 17:59:30Z", (40, -105, 1700), {"ghi": 600, "pressure": 83e3}),
        ("solrad.dat", "2021-06-01 17:59:30Z", (35, -106.5, 1600), {"ghi": 600, "dni": 700}),
        ("srml.txt", "2021-06-01 20:00:30Z", None, {"ghi": 600, "temp_air": 20}),
        ("bsrn.dat", "2021-06-01 12:00:30Z", (46.5, 7, 490), {"ghi": 600, "pressure": 96_000}),
        ("uscrn.txt", "2021-06-01 16:30Z", (42.5, -76.5, 0), {"ghi": 600, "temp_surface": 25}),
        ("isd-lite.txt", "2021-06-01 12:00Z", None, {"temp_air": 20, "cloud_cover": 50}),
    ],
)
def test_each_format_gives_its_time_site_and_values(name, middle, site, values):
    weather = read_weather(DATA / name)
    assert (weather.times[0] + weather.centre, weather.site) == (pd.Timestamp(middle), site)
    assert weather.frame.iloc[0][list(values)].to_dict() == pytest.approx(values)


@pytest.mark.parametrize("name", ["surfrad.dat", "solrad.dat", "srml.txt", "uscrn.txt"])
def test_a_flagged_value_is_missing(name):
    assert read_weather(DATA / name).frame["ghi"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "above",
    [
        "Lat (deg N):,39.5\nLong (deg W):,105.25\nTime zone:,-7",
        "# Latitude: 39.5° N\n# Longitude: 105.25° W\n# Time zone: America/Denver",
        "Location: Latitude 39.5 Longitude -105.25\nTZ = UTC-7",
        "latitude,longitude,utc_offset_seconds,timezone\n39.5,-105.25,-25200,America/Chicago",
        "Lat: 39.5, Lon: -105.25\nTime zone: (UTC-07:00) Arizona",
    ],
)
def test_a_site_and_a_zone_above_the_header_are_used(tmp_path, above):
    weather = read_weather(_saved(tmp_path, "a.csv", f"{above}\ntime,ghi\n2024-01-13 12:00,500\n"))
    assert (weather.site, weather.times[0]) == (
        (39.5, -105.25, 0),
        pd.Timestamp("2024-1-13 19:00Z"),
    )


def test_a_zone_above_the_header_that_is_none_leaves_it_to_the_option(tmp_path):
    path = _saved(tmp_path, "a.csv", "Time zone: 44.5\ntime,ghi\n2024-01-13 12:00,500\n")
    times = read_weather(path, TableOptions(timezone="+01:00")).times
    assert times[0] == pd.Timestamp("2024-01-13 11:00Z")


def test_a_damaged_station_file_names_its_format(tmp_path):
    good = "2016 01 01 00   -44   -83 10256   260    67     4 -9999 -9999\n"
    with pytest.raises(InputError, match="cannot be read as ISD-Lite: row 2"):
        read_weather(_saved(tmp_path, "isd", good + "2016 01 01 01 -50\n" + good))


def test_public_pvgis_and_midc_files_are_read_as_pvlib_reads_them(shared_data):
    path = shared_data / "weather/tmy_45.000_8.000_2005_2023.csv"
    ours, theirs = read_weather(path), iotools.read_pvgis_tmy(path)[0]
    np.testing.assert_allclose(ours.frame[LIGHT], theirs[LIGHT])
    assert ours.site == (45, 8, 250) and len(set(np.diff(ours.times))) == 1
    path = shared_data / "irradiance/midc_20181014.txt"
    theirs = iotools.read_midc(path, {"Temperature @ 2m [deg C]": "temp_air"})
    _assert_as_pvlib(read_weather(path), theirs, ["temp_air"])


@pytest.mark.parametrize(
    ("pattern", "where", "rows", "name", "mean"),
    [
        ("irradiance/melpitz*2.csv", {}, 3601, "ghi", 605.4),
        ("irradiance/nrel_data.csv", {}, 11520, "poa_global", 256.7),
        ("irradiance/surfrad*", {}, 1440, "ghi", 141.5),
        ("weather/CRNH*", {}, 26280, "temp_air", 8.55),
        ("weather/725300*", {}, 26300, "temp_air", 11.16),
        ("plant/serf_east*", {}, 10000, "power", 1176.8),
        ("plant/example*", {"randid": "R15"}, 4377, "power", 8.946e6),
    ],
)
def test_every_public_record_is_read(shared_data, pattern, where, rows, name, mean):
    frame = read_weather(sorted(shared_data.glob(pattern)), TableOptions(where=where)).frame
    assert (len(frame), frame[name].mean()) == (rows, pytest.approx(mean, rel=1e-3))


def _pvgis_year():
    head = (DATA / "pvgis-tmy.csv").read_text().partition("time(UTC)")[0]
    months = "".join(f"{month},2018\n" for month in range(1, 13))
    stamps = pd.date_range("2018-01-01", periods=8760, freq="h").strftime("%Y%m%d:%H%M")
    rows = "".join(f"{stamp},20.5,{n % 900}\n" for n, stamp in enumerate(stamps))
    return (
        f"{head.partition('month,')[0]}month,year\n{months}time(UTC),T2m,G(h)\n{rows}\nT2m: air\n"
    )


PUBLISHED = {
    "read_tmy3": (DATA / "tmy3.csv").read_text,
    "read_midc": (DATA / "midc.csv").read_text,
    "read_solaranywhere": (DATA / "solaranywhere.csv").read_text,
    "read_nsrdb_psm4": lambda: NSRDB,
    "read_pvgis_tmy": _pvgis_year,
}


@pytest.mark.parametrize("reader", PUBLISHED)
def test_pvlib_reads_a_published_table_and_a_saved_copy_gives_the_same(
    tmp_path, monkeypatch, reader
):
    theirs, results = getattr(iotools, reader), []
    monkeypatch.setattr(
        iotools, reader, lambda *args, **more: results.append(theirs(*args, **more)) or results[0]
    )
    text = PUBLISHED[reader]()
    published = read_weather(_saved(tmp_path, "a.csv", text))
    assert len(results) == 1
    for copy in (f"My site\n\n{text}", text.replace(",", ";").replace(".", ","), text.upper()):
        again = read_weather(_saved(tmp_path, "b.csv", copy))
        pd.testing.assert_frame_equal(again.frame, published.frame)
        assert (again.site, again.centre) == (published.site, published.centre)


@pytest.mark.parametrize("name", ["tmy3.csv", "midc.csv", "solaranywhere.csv", "cams.csv"])
@pytest.mark.parametrize("spaced", [r" \1", r"\1 "])
def test_a_stray_space_in_a_title_loses_no_column(tmp_path, name, spaced):
    text = (DATA / name).read_text()
    text = text.replace("#\n", f"{CAMS_PERIOD}\n")  # without which pvlib refuses it
    edited = re.sub(r"(?<=[,;])((GHI|Global|Dry|Ambient|DHI)[^,;\n]*)", spaced, text)
    assert edited != text
    frame = read_weather(_saved(tmp_path, name, edited)).frame
    pd.testing.assert_frame_equal(frame, read_weather(DATA / name).frame)


@pytest.mark.parametrize("separator", [";", ","])
def test_cams_in_solar_time_is_refused_however_it_was_saved(tmp_path, separator):
    text = f"# Time reference: True solar time (TST)\n{(DATA / 'cams.csv').read_text()}"
    with pytest.raises(InputError, match="universal time"):
        read_weather(_saved(tmp_path, "a.csv", text.replace(";", separator)))


@pytest.mark.parametrize(("stamped", "minutes"), [("End", -30), ("Middle", 0), ("Beginning", 30)])
def test_solaranywhere_is_stamped_as_its_header_says(tmp_path, stamped, minutes):
    text = (DATA / "solaranywhere.csv").read_text().replace("End", stamped)
    weather = read_weather(_saved(tmp_path, "a.csv", text.replace("06/01/", "01.06.")))
    assert weather.times[0] == pd.Timestamp("2021-06-01 15:00Z")
    assert weather.centre == pd.Timedelta(minutes=minutes)


def test_solaranywhere_never_loses_a_damaged_site_in_silence(tmp_path):
    text = (DATA / "solaranywhere.csv").read_text().replace("-73.2", "(73.2)")
    with pytest.raises(InputError, match="zone and site"):
        read_weather(_saved(tmp_path, "a.csv", text))


def test_a_tmy3_without_its_rain_keeps_its_site_and_its_intervals(tmp_path):
    text = (DATA / "tmy3.csv").read_text().replace("Lprecip", "Other")
    weather = read_weather(_saved(tmp_path, "a.csv", text))
    assert (weather.site, weather.centre) == ((44.5, -73.2, 41), pd.Timedelta(minutes=-30))


def test_a_log_with_titles_like_a_published_tables_is_taken_as_it_is(tmp_path):
    text = "Gains,1,2,3,4\nObservation time,ghi\n2024-01-13 12:00,500\n2024-01-13 13:00,600\n"
    weather = read_weather(_saved(tmp_path, "a.csv", text))
    assert (weather.site, weather.times.tz, weather.centre) == (None, None, pd.Timedelta(0))


def test_a_tmy3_of_a_leap_year_keeps_its_last_day_of_february(tmp_path):
    head = "".join((DATA / "tmy3.csv").read_text().splitlines(keepends=True)[:2])
    stamps = ["02/28/2020,24:00", "02/29/2020,01:00", "02/29/2020,24:00", "03/01/2020,01:00"]
    path = _saved(tmp_path, "a.csv", head + "".join(f"{stamp},600,20,0,1\n" for stamp in stamps))
    times = read_weather(path).times.strftime("%d %H").tolist()
    assert times == ["29 00", "29 01", "01 00", "01 01"]


def test_what_pvlib_would_let_pass_in_a_published_table_is_caught(tmp_path):
    text = (DATA / "midc.csv").read_text()
    cut = read_weather(_saved(tmp_path, "a.csv", text + "06/13/2021,12:09,6"))
    assert cut.frame["ghi"].min() == 600 and "cut short" in str(cut.notes)
    with pytest.raises(InputError, match=r"line 3, .*'about 610' is not a number"):
        read_weather(_saved(tmp_path, "b.csv", text.replace("610", "about 610")))
    with pytest.raises(InputError, match="line 5 has more cells"):
        read_weather(_saved(tmp_path, "d.csv", NSRDB.replace(",,\n", "\n").replace("2.2", "2,2")))
    longer = _pvgis_year().replace("\n\n", "\n20190101:0000,20.5,0\n\n")
    assert len(read_weather(_saved(tmp_path, "c.csv", longer)).frame) == 8761


@pytest.mark.parametrize(("name", "title"), [("midc.csv", "3"), ("cams.csv", "GHI")])
def test_a_column_of_any_format_may_be_named(name, title):
    chosen = read_weather(DATA / name, TableOptions(columns={"poa_global": title}))
    assert chosen.frame["poa_global"].tolist() == read_weather(DATA / name).frame["ghi"].tolist()
