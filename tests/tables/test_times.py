from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mpptgen.errors import InputError

NOON = pd.Timestamp("2024-06-13 12:05")


def _times(read, title, cells, **options):
    content = f"{title};ghi\n" + "".join(f"{cell};500\n" for cell in cells)
    return read(content, "time", "ghi", **options).frame["time"].tolist()


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("when", "2024-06-13T12:05:00.000"),
        ("when", "2024/6/13 12:05"),
        ("when", "13.06.2024 12.05"),
        ("when", "6/13/2024 12:05:00\u202fPM"),
        ("when", "13-Jun-24 12:05"),
        ("when", "Thursday, June 13th, 2024 12:05 p.m."),
        ("when", "20240613:1205"),
        ("timestamp", "202406131205"),
        ("Date;Time", "13/06/2024;12:05"),
        ("Time;Date", "12:05:00;2024-06-13 00:00:00"),
        ("Date;Hour;Minute", "2024-06-13;12;5"),
        ("Date;Time", "20240613;1205"),
        ("Year;Month;Day;Hour;Minute", "2024;6;13;12;5"),
        ("Year;DOY;Time", "2024;165;1205"),
        ("Date;Time", "2024-06-13;0,503472222"),
        ("Date;Time", "45456;12:05"),
        ("Date;Time (s)", "2024-06-13;43500"),
        ("when", "2024-06-13_12-05-00"),
        ("when", "2024年6月13日 12h05"),
        ("when", "13Jun2024:12:05:00"),
        ("period", "2024-06-13T12:04:00/2024-06-13T12:05:00"),
        ("Date", "45456,503472222"),
    ],
)
def test_the_usual_spellings_give_the_same_time(read, title, cell):
    assert _times(read, title, [cell]) == [NOON]


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("time", "2024-06-13T12:05Z"),
        ("time", "2024-06-13 17:35:00+0530"),
        ("time", "2024-06-13 05:05 MST"),
        ("time", "2024-06-13T05:05-07:00"),
        ("time", "2024-06-13 05:05-07"),
        ("time (UTC+2)", "2024-06-13 14:05"),
        ("DATE (MM/DD/YYYY);PST", "06/13/2024;04:05"),
        ("time", "1718280300"),
        ("time", "1718280300000"),
    ],
)
def test_a_stated_zone_gives_the_same_instant(read, title, cell):
    assert _times(read, title, [cell]) == [NOON.tz_localize("UTC")]


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.integers(0, 2**31), min_size=1, max_size=20),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d %B %Y %I:%M:%S %p", "%d.%m.%Y %H:%M:%S"]),
)
def test_any_times_survive_being_written(read, seconds, spelling):
    times = pd.to_datetime(seconds, unit="s")
    assert _times(read, "time", times.strftime(spelling)) == times.tolist()


def test_midnight_may_be_24_00_or_have_no_time(read):
    cells = ["2024-02-28 24:00", "2024-02-29", "2024-02-29 12:00 AM"]
    assert set(_times(read, "time", cells)) == {pd.Timestamp("2024-02-29")}


def test_a_clock_without_a_colon_may_lack_its_leading_zero(read):
    assert _times(read, "time", ["2024-06-13 245"]) == [pd.Timestamp("2024-06-13 02:45")]


def test_one_date_past_the_twelfth_settles_the_order_of_all(read):
    assert _times(read, "date", ["01/02/2024", "13/02/2024"])[0] == pd.Timestamp("2024-02-01")
    assert _times(read, "date", ["01/02/2024", "01/13/2024"])[0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    ("cells", "order", "first"),
    [
        (["01/02/2024 10:00", "02/02/2024 10:00"], "mdy", "2024-01-02 10:00"),
        (["24-06-13 10:00", "24-06-14 10:00"], "ymd", "2024-06-13 10:00"),
    ],
)
def test_an_open_order_of_day_and_month_is_asked_for(read, cells, order, first):
    with pytest.raises(InputError, match=r"line 2, 'time': .*--date-order"):
        _times(read, "time", cells)
    assert _times(read, "time", cells, date_order=order)[0] == pd.Timestamp(first)


@pytest.mark.parametrize(
    "cell", ["2024-02-30 10:00", "2024-06-13 25:00", "yesterday", "", "2024-06-13 10:00Z"]
)
def test_a_bad_stamp_is_named_by_its_line(read, cell):
    with pytest.raises(InputError, match=r"line [23], 'time': "):
        _times(read, "time", ["2024-06-13 09:00", cell, "2024-06-13 11:00"])


@pytest.mark.parametrize("clock", ["1275", "2505", "05:30.5", "13:05 PM"])
def test_what_only_looks_like_a_clock_is_refused(read, clock):
    with pytest.raises(InputError, match="line 3, "):
        _times(read, "time", ["13.06.2024 09:00", f"13.06.2024 {clock}"])


@pytest.mark.parametrize(
    "cell", ["2024;13;1;2;0", "2024;6;113;2;0", "2024;6;13;2;75", "2024;6;;2;0"]
)
def test_an_impossible_part_of_a_time_is_named_by_its_line(read, cell):
    with pytest.raises(InputError, match="line 3, "):
        _times(read, "Year;Month;Day;Hour;Minute", ["2024;6;13;1;0", cell])


def test_a_column_called_time_that_holds_none_shows_its_first_cell(read):
    with pytest.raises(InputError, match="line 2, 'time': 'week 3' is not a date"):
        _times(read, "time", ["week 3"])


def test_two_columns_of_times_need_a_choice(read):
    cells = ["2024-06-13 12:00;2024-06-13 12:05"]
    with pytest.raises(InputError, match="time could be 'start', 'end'"):
        _times(read, "start;end", cells)
    assert _times(read, "start;end", cells, columns={"time": "end"}) == [NOON]


def test_a_duration_is_no_time(read):
    content = (Path(__file__).parent / "data" / "daily-history.csv").read_text()
    frame = read(content, "time", "power").frame
    assert frame["time"].tolist() == [*pd.date_range("2024-07-01", "2024-07-31")[::-1]]
    assert frame["power"].iloc[0] == pytest.approx(400 / 24)


@pytest.mark.parametrize(
    ("titles", "row"),
    [
        ("Date;Sunrise;Clock", "2024-06-13;05:10;12:0{}"),
        ("Export time;when", "2024-07-01 09:00;2024-06-13 12:0{}"),
        ("Saved;Date;Time", "2024-07-01 09:00;2024-06-13;12:0{}"),
    ],
)
def test_of_several_clocks_the_one_that_tells_the_rows_apart_wins(read, titles, row):
    assert _times(read, titles, [row.format(minute) for minute in range(9)])[5] == NOON


def test_the_advised_choice_of_a_clock_keeps_its_date(read):
    cells = [f"2024-06-13;12:0{minute};13:0{minute}" for minute in range(9)]
    with pytest.raises(InputError, match='--column "time=') as refusal:
        _times(read, "Date;From;To", cells)
    advised = str(refusal.value).partition('"time=')[2].rstrip('"')
    assert _times(read, "Date;From;To", cells, columns={"time": advised})[5] == NOON


@pytest.mark.parametrize("columns", [{}, {"time": "Month+Day+Hour"}])
def test_dates_without_a_year_are_a_typical_one(read, columns):
    times = _times(read, "Month;Day;Hour", ["6;1;10", "6;1;11"], columns=columns)
    assert times == [pd.Timestamp("1990-06-01 10:00"), pd.Timestamp("1990-06-01 11:00")]


def test_a_named_zone_tells_the_two_repeated_hours_apart(read):
    true = pd.date_range("2024-10-26 23:00", periods=10, freq="30min", tz="UTC")
    cells = true.tz_convert("Europe/Berlin").strftime("%Y-%m-%d %H:%M")
    assert _times(read, "time", cells, timezone="Europe/Berlin") == true.tolist()


def test_times_without_dates_count_from_the_start(read):
    assert _times(read, "t (ms)", [0, 1500])[1] == pd.Timedelta(seconds=1.5)
    assert _times(read, "Hour", [0, 2], columns={"time": "Hour"})[1] == pd.Timedelta(hours=2)
    assert _times(read, "time", ["23:59", "00:01"])[1] == pd.Timedelta(days=1, minutes=1)
    with pytest.raises(InputError, match="--unit time="):
        _times(read, "time", [0, 1])


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M:%S.000",
        "%d.%m.%Y %H:%M:%S",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%d %b %y:%H:%M:%S",
        "%A, %B %d, %Y %I:%M:%S %p",
    ],
)
def test_every_second_of_a_log_is_read_across_hours_and_days(read, spelling):
    times = pd.date_range("2024-09-18 09:58:31", periods=400, freq="197s")
    assert _times(read, "time", times.strftime(spelling)) == times.tolist()


@pytest.mark.parametrize("odd", ["2024-06-13 12:61:00", "2024-06-13 12:0x:00", "soon", ""])
def test_one_bad_stamp_among_many_is_named(read, odd):
    cells = pd.date_range(NOON, periods=400, freq="s").astype(str).tolist()
    cells[202] = odd
    with pytest.raises(InputError, match=f"line 204, 'time': '{odd}' is not a date"):
        _times(read, "time", cells)


def test_a_long_log_is_read_whole_past_empty_rows_and_a_late_word(read):
    content = (
        "time;ghi\n" + "12:00:00;1,5\n" * 70_000 + "\n" * 140_000 + "12:00:01;--\n12:00:02;2,5\n"
    )
    frame = read(content, "time", "ghi").frame
    assert frame["ghi"].sum() == 105_002.5
    assert frame.index[-1] == 210_003
