import numpy as np
import pandas as pd
import pvlib
import pytest

from mpptgen.config.hardware import Site
from mpptgen.errors import InputError
from mpptgen.tables import TableOptions
from mpptgen.weather import on_panel, read_weather

TURIN = Site(latitude_deg=45, longitude_deg=8, tilt_deg=35)


@pytest.fixture
def save(tmp_path):
    def save_log(times, name="log.csv", **columns):
        pd.DataFrame({"time": times, **columns}).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save_log


def _hours(count, start="2024-06-13", **more):
    return pd.date_range(start, periods=count, **{"freq": "h"} | more)


def _said(weather, words):
    return any(words in note for note in weather.notes)


def test_unsorted_doubled_and_negative_rows_are_mended_and_reported(save):
    weather = read_weather(save(_hours(3)[[2, 0, 1, 1]], ghi=[300, -4, 100, 100]))
    assert weather.frame["ghi"].tolist() == [0, 100, 300]
    assert all(_said(weather, words) for words in ("sorted", "1 doubled", "1 negative"))


def test_reading_makes_up_no_value(save):
    ghi = read_weather(save(_hours(3), ghi=[100, -9999, 300])).frame["ghi"]
    assert ghi.isna().tolist() == [False, True, False]


def test_two_plants_in_one_file_are_never_averaged(save):
    path = save(_hours(9).repeat(2), site=["east", "west"] * 9, ghi=[100, 900] * 9)
    with pytest.raises(InputError, match="--where TITLE=VALUE"):
        read_weather(path)
    assert read_weather(path, TableOptions(where={"site": "west"})).frame["ghi"].mean() == 900


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Sydney"])
@pytest.mark.parametrize("freq", ["h", "15min"])
def test_a_clock_that_follows_daylight_saving_gives_even_steps(save, zone, freq):
    true = pd.date_range("2023-03-01", "2023-11-20", freq=freq, tz=zone)
    weather = read_weather(save(true.tz_localize(None), ghi=np.arange(len(true)) % 1000))
    assert (weather.frame["ghi"] == np.arange(len(true)) % 1000).all()
    assert len(set(np.diff(weather.times))) == 1 and _said(weather, "daylight saving")


def test_a_typical_year_becomes_one_year_but_two_real_years_do_not(save):
    days = pd.date_range("2001-01-01", "2001-12-31")
    mixed = [day.replace(year=2000 + day.month * 5 % 13) for day in days]
    assert (read_weather(save(mixed, ghi=100)).times.day_of_year == days.day_of_year).all()
    real = days.append(days + pd.DateOffset(years=2))
    assert (read_weather(save(real, ghi=100)).times == real).all()


def test_rows_of_a_reset_clock_are_left_out(save):
    weather = read_weather(save(_hours(50).insert(9, pd.Timestamp("1970-01-01")), ghi=100))
    assert len(weather.frame) == 50 and _said(weather, "1970")


def test_files_join_in_time_and_side_by_side(save):
    files = [
        save(_hours(2, "2024-06-14"), "b.csv", ghi=200),
        save(_hours(2), "a.csv", ghi=100),
        save(_hours(2), "plant.csv", Output_kW=3),
    ]
    frame = read_weather(files, TableOptions(columns={"power": "output_kw"})).frame
    assert frame.fillna(0).to_numpy().tolist() == [[100, 3000]] * 2 + [[200, 0]] * 2
    with pytest.raises(InputError, match="no file has a column titled 'typo'"):
        read_weather(files, TableOptions(columns={"power": "typo"}))
    with pytest.raises(InputError, match="did you mean output_kw"):
        read_weather(files, TableOptions(columns={"power": "Outpt"}))


def test_two_stations_may_disagree_on_what_a_named_column_replaces(save):
    files = [
        save(_hours(2), "a.csv", ghi=100, temp_air=20, RefCell=300),
        save(_hours(2), "b.csv", ghi=200, temp_air=25, RTD=40),
    ]
    named = TableOptions(columns={"poa_global": "RefCell", "temp_cell": "RTD"})
    assert read_weather(files, named).frame.iloc[0].to_dict() == {
        "poa_global": 300,
        "temp_cell": 40,
    }
    with pytest.raises(InputError, match="several files hold ghi"):
        read_weather(files)


def test_files_that_cannot_be_lined_up_are_refused(save):
    first = save(_hours(5), "a.csv", ghi=100)
    with pytest.raises(InputError, match="several files hold ghi"):
        read_weather([first, save(_hours(5), "b.csv", ghi=200)])
    with pytest.raises(InputError, match=r"a\.csv has no time zone.*--timezone"):
        read_weather([first, save(_hours(5, tz="UTC"), "b.csv", power_W=5)])


def test_doubt_about_a_quantity_that_is_not_needed_is_only_a_note(save):
    path = save(_hours(2), ghi=100, ac_power_W=1, dc_power_W=2)
    assert _said(read_weather(path), "left out power")
    with pytest.raises(InputError, match="power could be"):
        read_weather(path, needs=["power"])


def test_short_gaps_are_bridged_and_long_ones_are_dark(save):
    times = _hours(30)[[0, 1, 2, 4, 5, 20, 21]]
    lit = on_panel(read_weather(save(times, ghi=600, temp_air=[10, *[None] * 5, 31])), Site())
    hourly = lit.frame.reindex(_hours(22)).interpolate("time")
    assert hourly["poa_global"].tolist() == [600] * 6 + [0] * 14 + [600] * 2
    assert hourly["temp_air"].tolist() == pytest.approx(range(10, 32))
    assert _said(lit, "1 short gaps") and _said(lit, "14.0 h in all")


@pytest.mark.parametrize(("freq", "split"), [("20s", True), ("h", False)])
def test_transposition_agrees_with_pvlib_at_full_rate(save, freq, split):
    times = pd.date_range("2024-01-13", "2024-01-14", freq=freq, tz="UTC")
    place = pvlib.location.Location(45, 8)
    sun, sky = place.get_solarposition(times), place.get_clearsky(times, "simplified_solis")
    if not split:
        parts = pvlib.irradiance.erbs(sky["ghi"], sun["apparent_zenith"], times)
        sky = sky.assign(dni=parts["dni"], dhi=parts["dhi"])
    expected = pvlib.irradiance.get_total_irradiance(
        35, 180, sun["apparent_zenith"], sun["azimuth"], **sky, model="haydavies", albedo=0.2,
        dni_extra=pvlib.irradiance.get_extra_radiation(times),
    )["poa_global"]  # fmt: skip
    lit = on_panel(read_weather(save(times, **sky if split else sky[["ghi"]])), TURIN)
    np.testing.assert_allclose(lit.frame["poa_global"], expected, atol=1.5)


@pytest.mark.parametrize(
    ("zone", "site", "cause"),
    [
        ("UTC", Site(tilt_deg=30), "site.latitude_deg"),
        (None, TURIN, "give --timezone"),
        ("-08:00", TURIN, "sunshine at night"),
    ],
)
def test_a_tilt_is_never_applied_to_a_sun_in_the_wrong_place(save, zone, site, cause):
    path = save(_hours(24), ghi=[0] * 7 + [600] * 10 + [0] * 7)
    with pytest.raises(InputError, match=cause):
        on_panel(read_weather(path, TableOptions(timezone=zone)), site)


def test_daily_means_are_no_weather_for_a_tracker(save):
    with pytest.raises(InputError, match="course of a day"):
        on_panel(read_weather(save(_hours(9, freq="D"), ghi=200)), Site())


def test_light_measured_in_the_plane_is_not_transposed_again(save):
    lit = on_panel(read_weather(save(_hours(3), POA=700, T_module=41)), TURIN).frame
    assert lit[["poa_global", "temp_cell"]].to_numpy().tolist() == [[700, 41]] * 3
