import gzip
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from mpptgen.errors import InputError
from mpptgen.tables import TableOptions, read_table, source

DATA = Path(__file__).parent / "data"
CLEAN = """time,ghi,temp_air
2024-06-13 10:00,812.5,21.5
2024-06-13 10:01,1013.25,-1.5
2024-06-13 10:02,790.0,22.0
"""
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
QUANTITIES = ("time", "ghi", "temp_air")

SAVED_AGAIN = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1013", "1.013"),
    "thousands spaces": GERMAN.replace("1013", "1\u202f013"),
    "quoted decimal commas": "".join(
        '"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()
    ),
    "byte-order mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Windows code page": f"time,Irradiance (W/m²),Air temp (°C)\n{BODY}".encode("cp1252"),
    "title rows": f"Irradiance, roof 2\nExported 2024-06-14; by: me\n\n{CLEAN}",
    "many title rows": "".join(f"Setting {n}: on\n" for n in range(300)) + GERMAN,
    "many rows of settings": "".join(f"Setting,{n}\n" for n in range(300)) + CLEAN,
    "Excel's separator line": f"sep=;\n{GERMAN}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "capitals and spaces": CLEAN.upper().replace(",", " , "),
    "a logger's rows of units and statistics": f"{HEADER}\nTS,W/m^2,Deg C\n,Avg,Avg\n{BODY}",
    "units beside the numbers": CLEAN.replace(".5\n", ".5 °C\n").replace(".0\n", ".0 °C\n"),
    "a row of totals": CLEAN + "Total,2615.75,42\n",
    "a legend": CLEAN + "\nghi: irradiance (W/m2)\n(c) Someone, 2001-2025\n",
    "joined logs with a comment": CLEAN.replace("21.5\n", f"21.5\n# restart 1\n{HEADER}\n"),
    "a last line cut short": CLEAN + "2024-06-1",
    "a separator after each row": CLEAN.replace("\n", ",\n"),
    "spaces between cells": CLEAN.replace(" ", "T").replace(",", "   "),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_file_saved_another_way_gives_the_clean_files_values(read, form):
    frame = read(SAVED_AGAIN[form], *QUANTITIES).frame
    assert frame["ghi"].tolist() == [812.5, 1013.25, 790]
    assert frame["temp_air"].tolist() == [21.5, -1.5, 22]
    assert frame["time"].tolist() == [datetime(2024, 6, 13, 10, minute) for minute in range(3)]


def test_a_short_summary_above_the_table_is_passed_over():
    frame = read_table(DATA / "summary-above-curve.txt", ["voltage", "current"]).frame
    assert (len(frame), *frame.iloc[0]) == (15, 37.2, 0.029)


def test_lists_in_cells_give_a_row_for_each_element(read):
    frame = read_table(DATA / "lists-in-cells.csv", ["time", "voltage", "current"]).frame
    assert (len(frame), set(frame.index), frame["time"].nunique()) == (15, {2}, 1)
    assert frame[["voltage", "current"]].iloc[-1].tolist() == [0, 8.868]
    with pytest.raises(InputError, match=r"line 3, .* lists of two lengths"):
        read("V;I\n[1, 2];[3, 4]\n[1, 2];[3]\n", "voltage", "current")


def test_rows_with_a_unit_beside_every_number_are_no_legend(read):
    rows = "".join(f"{volts}.5 V;8.25 A\n" for volts in range(100))
    assert len(read(f"U;I\n{rows}", "voltage", "current").frame) == 100


def test_a_packed_file_is_read(read):
    table = read(gzip.compress(CLEAN.encode(), mtime=0), "ghi", name="log.csv.gz")
    assert table.frame["ghi"].sum() == 2615.75


def test_rows_keep_their_line_numbers(read):
    rows = "".join(f"{line},x\n" if line % 7 else "\n" for line in range(3, 200))
    frame = read(f"A title\nghi,remark\n{rows}", "ghi").frame
    assert frame.index.tolist() == frame["ghi"].tolist() == [n for n in range(3, 200) if n % 7]


def test_a_line_break_in_a_quoted_cell_splits_no_row(read):
    assert read("ghi,remark\n" + '100,"one, two\nthree, four"\n' * 9 + "5,x\n", "ghi").frame[
        "ghi"
    ].tolist() == [100] * 9 + [5]


def _workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    for name, scale in sheets.items():
        page = book.create_sheet(name)
        page.append(["Roof"])
        page.append(["Date", "G (W/m²)"])
        for hour in range(4):
            page.append([datetime(2024, 6, 1, hour), scale * hour])
    book.save(path)
    return path


def test_a_workbook_is_read_from_its_one_sheet_of_numbers(tmp_path):
    frame = read_table(_workbook(tmp_path / "a b.xlsx", june=100.125), ["time", "ghi"]).frame
    assert frame["ghi"].tolist() == [0, 100.125, 200.25, 300.375]
    assert frame["time"].tolist() == [datetime(2024, 6, 1, hour) for hour in range(4)]


def test_a_workbook_with_two_tables_needs_the_sheet(tmp_path):
    path = _workbook(tmp_path / "log.xlsx", june=100, july=200)
    with pytest.raises(InputError, match=r"june, july.*--sheet"):
        read_table(path, ["ghi"])
    assert read_table(path, ["ghi"], TableOptions(sheet="JULY")).frame["ghi"].max() == 600


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (BODY, "no header"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.replace("1013.25", "1013,25"), "line 3 has more cells"),
        (CLEAN.replace("1013.25", "about 1000"), "line 3, 'ghi': 'about 1000' is not a number"),
        (CLEAN.replace("1013.25", '"1013'), "quote is never closed"),
        ("A title\n" * 1000 + CLEAN, "limit of 1,000 title lines"),
        (CLEAN.replace("ghi", "x"), "--column ghi=TITLE, from 'x', 'temp_air'"),
    ],
)
def test_a_broken_file_gets_its_name_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"log.csv: .*{cause}"):
        read(content, *QUANTITIES)


@pytest.mark.parametrize(
    ("name", "content"),
    [("log.csv", CLEAN * 9), ("log.gz", gzip.compress(CLEAN.encode() * 9, mtime=0))],
)
def test_a_file_past_the_limit_is_refused(read, monkeypatch, name, content):
    monkeypatch.setattr(source, "MAX_BYTES", 500)
    with pytest.raises(InputError, match="more than the limit"):
        read(content, "ghi", name=name)
