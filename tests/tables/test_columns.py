import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mpptgen.errors import InputError
from mpptgen.tables import quantity_named

DATA = Path(__file__).parent / "data"


@pytest.mark.parametrize(
    ("name", "title", "written", "value"),
    [
        *(
            (name, title, 800, 800)
            for name in ("ghi", "poa_global")
            for title in ("G", "GHI", "Irradiance (W/m2)", "solar_radiation_w_m2", "G in W m-2")
        ),
        ("ghi", "Global Horizontal [kW/m^2]", 0.8, 800),
        ("poa_global", "irrad_poa_Wm2", 800, 800),
        ("temp_air", "Outdoor Temperature (°F)", 68, 20),
        ("temp_air", "AirTC_Avg", 20, 20),
        ("temp_air", "T_a", 20, 20),
        ("temp_air", "T2m", 293.15, 20),
        ("temp_cell", "Temperature (module)", 45, 45),
        ("temp_cell", "Temperature", 45, 45),
        ("temp_cell", "Module temp. / K", 318.15, 45),
        ("wind_speed", "Wind speed (km/h)", 36, 10),
        ("pressure", "Pressure", 1013, 101300),
        ("power", "generated_kW", 2, 2000),
        ("power", "Power [MW]", 2, 2e6),
        ("power", "Power [mW]", 2, 2e-3),
        ("voltage", "v_pv_mv", 30100, 30.1),
        ("v_mp", "Vmpp (V)", 30.1, 30.1),
    ],
)
def test_the_usual_names_and_units_give_pvlibs(read, name, title, written, value):
    assert read(f"{title},x\n{written},1\n", name).frame[name].item() == pytest.approx(value)


@pytest.mark.parametrize(
    "title",
    [
        "GHI flag",
        "GHI (stdev)",
        "ghi_max",
        "Diffuse Horizontal Irradiance",
        "Irradiance (lux)",
        "ghi_clear",
    ],
)
def test_a_column_about_something_else_is_not_taken_for_irradiance(read, title):
    with pytest.raises(InputError, match="found no column of ghi"):
        read(f"{title},x\n800,1\n", "ghi")


def test_a_typed_header_names_its_quantity():
    names = [quantity_named(title) for title in ("ac_power", "GHI", "TotCld (tenths)", "randid")]
    assert names == ["power", "ghi", "cloud_cover", None]


@pytest.mark.parametrize(
    ("content", "name", "question", "answer", "value"),
    [
        ("G,GHI\n5,700\n", "ghi", "'G', 'GHI'.*--column", {"columns": {"ghi": "ghi"}}, 700),
        ("G,G\n5,700\n", "ghi", "could be", {"columns": {"ghi": "2"}}, 700),
        ("G,x\n0.8,1\n", "ghi", "--unit ghi=kW/m2", {"units": {"ghi": "kW/m2"}}, 800),
        ("G (Btu/h/ft2),x\n80,1\n", "ghi", "--unit ghi=", {"units": {"ghi": "W/m2"}}, 80),
        (
            "power,x\n3.2,1\n",
            "power",
            "--unit power=kW or --unit power=W",
            {"units": {"power": "kW"}},
            3200,
        ),
        ("power (mw),x\n3,1\n", "power", "--unit", {"units": {"power": "MW"}}, 3e6),
        ("G;x\n1,030;1\n", "ghi", "line 2.*--decimal", {"decimal": "point"}, 1030),
        ("G;x\n1.030;1\n", "ghi", "line 2.*--decimal", {"decimal": "comma"}, 1030),
        ("Tair,x\n77,1\n86,1\n", "temp_air", "--unit", {"units": {"temp_air": "F"}}, 25),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(
    read, content, name, question, answer, value
):
    with pytest.raises(InputError, match=question):
        read(content, name)
    assert read(content, name, **answer).frame[name].iloc[0] == pytest.approx(value)


def test_a_mark_is_decimal_where_thousands_would_be_impossible(read):
    frame = read("V\tI\n30.125\t8.250\n", "voltage", "current").frame
    assert frame.to_numpy().tolist() == [[30.125, 8.25]]


def test_a_label_in_every_row_makes_no_row_of_totals(read):
    assert len(read("kind,ghi\nmean,100\nmean,200\n", "ghi").frame) == 2


def test_missing_values_become_nan_and_codes_are_reported(read):
    cells = ["500", "", "-9999", "n/a", "#DIV/0!", "9999", "inf", "--", "3000"]
    table = read("x,ghi\n" + "".join(f"1,{cell}\n" for cell in cells), "x", "ghi")
    assert [math.isnan(value) for value in table.frame["ghi"]] == [False] + [True] * 8
    assert "ghi: 2 missing-value codes, such as -9999" in table.notes
    assert "ghi: left out 1 impossible values (3000 W/m² on line 10)" in table.notes


def _energies(read, values, title="Energy (kWh)", hours=6, order=1, **options):
    times = pd.date_range("2024-06-13", periods=len(values), freq=f"{hours}h")
    rows = [f"{time},{value}\n" for time, value in zip(times, values, strict=True)]
    table = read(f"time,{title}\n" + "".join(rows[::order]), "time", "power", **options)
    return (table.frame["power"] * hours / 1000).tolist()[::order]


def test_energy_in_each_row_becomes_power(read):
    assert _energies(read, [0.75, 1.5]) == [0.75, 1.5]
    assert _energies(read, [4, 5, 6, 7, 8, 9, 10, 11] * 9, hours=24) == pytest.approx(
        [*range(4, 12)] * 9
    )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("title", ["kWh", "Total yield (kWh)"])
def test_a_counter_gives_the_energy_since_the_row_before(read, title, order):
    gains = _energies(read, [5000 + 1.5 * n for n in range(20)], title, order=order)
    assert gains == pytest.approx([math.nan] + [1.5] * 19, nan_ok=True)


def test_a_counter_may_restart_each_day_but_a_failed_reading_is_no_restart(read):
    day = [0, 0, 3, 6, 9, 12, 15, 15]
    assert sum(_energies(read, day * 9, hours=3)[1:]) == pytest.approx(15 * 9)
    gains = _energies(read, [*range(5000, 5020), 0, *range(5021, 5040)])
    assert np.nanmax(gains) == pytest.approx(1)


def test_a_few_readings_far_from_zero_are_a_counter_too(read):
    assert _energies(read, [5000, 5003, 5007], hours=24)[1:] == pytest.approx([3, 4])


@pytest.mark.parametrize("start", [0, 50])
def test_one_rising_morning_is_not_taken_for_a_counter(read, start):
    with pytest.raises(InputError, match="running total or a morning"):
        _energies(read, range(start, start + 11), hours=1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("current", "current (nA),x\n5,1\n"),
        ("current", "x,current\nV,kA\n1,5\n"),
        ("wind_speed", "Wind speed (Bft),x\n5,1\n"),
        ("wind_speed", "Wind speed ft/s,x\n5,1\n"),
        ("ghi", "GHI (langley),x\n5,1\n"),
        ("ghi", "ghi_mW_m2,x\n5,1\n"),
        ("temp_air", "Air temp (°Ré),x\n5,1\n"),
    ],
)
def test_a_unit_that_is_not_understood_is_never_ignored(read, name, content):
    with pytest.raises(InputError, match=f"is no unit of {name}.*--unit {name}="):
        read(content, name)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("title", ["current (µA)", "I [uA]", "current_uA", "Current / µA"])
def test_microamperes_are_not_amperes(read, title, encoding):
    frame = read(f"{title},x\n50,1\n".encode(encoding), "current").frame
    assert frame["current"].item() == pytest.approx(50e-6)


def test_air_that_is_too_hot_for_celsius_is_asked_about(read):
    content = (DATA / "fahrenheit.csv").read_text()
    with pytest.raises(InputError, match=r"38 to 56.*--unit temp_air=F or --unit temp_air=C"):
        read(content, "temp_air")
    frame = read(content, "temp_air", units={"temp_air": "F"}).frame
    assert frame["temp_air"].mean() == pytest.approx(8.3, abs=0.1)
    assert "taken as °C" in read("Tair,x\n30,1\n", "temp_air").notes[0]


def test_a_column_of_text_is_neither_taken_nor_suggested(read):
    assert read("Sun,Irradiance\nbright,800\n", "ghi").frame["ghi"].item() == 800
    with pytest.raises(InputError, match=r"from 'x'$"):
        read("Sun,x\nbright,800\n", "ghi")


def test_where_keeps_one_plants_rows_and_lists_the_others(read):
    content = "plant,ghi\nA,100\nB,200\nA,300\n"
    assert read(content, "ghi", where={"Plant": "a"}).frame["ghi"].tolist() == [100, 300]
    with pytest.raises(InputError, match="only 'A', 'B'"):
        read(content, "ghi", where={"plant": "C"})


_PIECES = ["time", "ghi", "2024-06-13", "1/2/03", " 10:00", "Z", "12", "-", "e9", '"', "#", "°C"]
_PIECES += [*",,,;\t. \n\n\n"]


@settings(
    max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(["", "time,ghi\n"]), st.lists(st.sampled_from(_PIECES), max_size=30))
def test_any_text_gives_a_table_or_a_message(read, header, pieces):
    try:
        frame = read(header + "".join(pieces), "time", "ghi").frame
    except InputError as error:
        assert "log.csv: " in str(error)
    else:
        assert frame["time"].notna().all() and frame["ghi"].notna().any()
