"""The VE.Direct blocks, as the `vedirect` package reads them."""

import io

import pytest
import vedirect

from mpptgen.control import Fault
from tests.support.field import Activity


@pytest.fixture(scope="module")
def line(host_line):
    return host_line(ticks=10_000, protocol="ve.direct", serial_number="S" * 32)


@pytest.fixture
def fields_of(monkeypatch):
    def read(block):
        monkeypatch.setattr(vedirect.serial, "Serial", lambda *_, **__: io.BytesIO(2 * block))
        return vedirect.VEDirect()._data

    return read


def test_a_block_each_second_holds_the_readings_and_the_counters(line, fields_of):
    first, second = line([(b"", {})] * 2)
    assert first == second and first.startswith(b"\r\nPID\t") and sum(first) % 256 == 0
    fields = fields_of(first)
    assert int(fields.pop("HSDS")) == 35  # its leading zeros depend on the checksum
    assert fields == {
        "PID": "0xFFFF", "FW": "002", "SER#": "S" * 32, "V": "53216", "I": "4561", "VPV": "30124",
        "PPV": "249", "CS": "3", "MPPT": "2", "OR": "0x00000000", "ERR": "0",
        "H19": "12424", "H20": "78", "H21": "251", "H22": "123", "H23": "263",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"activity": Activity.DISARMED}, "0 0 0x00000004 0"),
        ({"activity": Activity.NIGHT}, "0 0 0x00000001 0"),
        ({"activity": Activity.BMS_FORBIDS}, "0 0 0x00000040 0"),
        ({"activity": Activity.ABSORPTION, "limited": True}, "4 1 0x00000000 0"),
        ({"activity": Activity.FLOAT, "limited": True}, "5 1 0x00000000 0"),
        ({"activity": Activity.EQUALIZING}, "247 2 0x00000000 0"),
        ({"activity": Activity.FAULT, "fault": Fault.OVER_VOLTAGE}, "2 0 0x00000010 2"),
        ({"activity": Activity.FAULT, "fault": Fault.OVER_CURRENT}, "2 0 0x00000010 18"),
        ({"activity": Activity.FAULT, "fault": Fault.PANEL_OVER_VOLTAGE}, "2 0 0x00000010 33"),
        ({"activity": Activity.FAULT, "fault": Fault.OVERRUN}, "2 0 0x00000010 28"),
    ],
)
def test_each_condition_has_the_formats_codes(line, fields_of, changes, expected):
    fields = fields_of(*line([(b"", changes)]))
    assert [fields[label] for label in ("CS", "MPPT", "OR", "ERR")] == expected.split()


def test_no_checksum_is_a_byte_that_a_client_stumbles_over(line, fields_of):
    changes = [
        {"v_pv_mv": int("9" * long), "v_out_mv": int("1" * short), "today_peak_w": watts}
        for long in range(1, 7)
        for short in range(1, 7)
        for watts in (*range(10), *range(19, 100, 10), *range(199, 1000, 100))
    ]
    blocks = line([(b"", change) for change in changes])
    assert {block[-1] for block in blocks}.isdisjoint(b"\t\n\r:")
    days = [fields_of(block)["HSDS"] for block in blocks]
    assert set(days) == {"35", "035", "0035"}


def test_the_longest_block_fits(line, fields_of):
    longest = dict.fromkeys(("v_pv_mv", "v_out_mv", "p_pv_mw", "today_j", "yesterday_j"), 2**30)
    longest |= dict.fromkeys(("today_peak_w", "yesterday_peak_w", "day"), 65_535)
    longest |= {"i_out_ma": -(2**30), "before_today_wh": 2**30, "activity": Activity.EQUALIZING}
    assert fields_of(*line([(b"", longest)]))["I"] == str(-(2**30))
