"""The counters, the log, the set points and the LED, through days of a dictated converter."""

import ctypes
import itertools
import shutil

import pytest

from mpptgen.control import Fault
from mpptgen.errors import CheckFailed, InputError
from mpptgen.hil.device import Device
from mpptgen.hil.device.link import Link
from mpptgen.hil.device.protocol import Command, ResetCause
from mpptgen.hil.monitor.history import read_counters, read_log
from mpptgen.hil.monitor.set_points import change_set_points, parse_set_points, read_set_points
from mpptgen.toolchain import host_library
from tests.support.field import Activity

HOUR, POLLS_PER_S = 3600, 64
_COPIES = itertools.count()


class FieldBoard:
    """Each power-up loads a new copy of the library: only the flash is carried over."""

    name = "field-board"

    def __init__(self, library, folder):
        self._library, self._folder, self.c = library, folder, None
        self._answer, self._waiting = ctypes.create_string_buffer(256), b""
        self.power_up()

    def power_up(self, cause=ResetCause.POWER, flash=None):
        flash = flash or (self.c and self.flash)
        self.c = ctypes.CDLL(shutil.copy(self._library, self._folder / f"{next(_COPIES)}.so"))
        self.c.board_erase_calibration()
        for memory, content in zip(self._memories(), flash or (), strict=False):
            memory[:] = content
        self.number("has_ecc", ctypes.c_bool).value = True
        self.c.board_reset(cause, True)
        self.c.field_power_up()
        self.device = Device(Link(self))

    def _memories(self):
        sizes = {"board_flash": 4096, "board_torn": 1024}
        return [(ctypes.c_uint8 * size).in_dll(self.c, name) for name, size in sizes.items()]

    @property
    def flash(self):
        return [bytes(memory) for memory in self._memories()]

    def number(self, name, kind=ctypes.c_int):
        return kind.in_dll(self.c, name if name.startswith("field") else f"board_{name}")

    def run(self, seconds, activity=Activity.BULK, watts=0, v_pv=30, fault=0):
        (ctypes.c_uint8 * 3).in_dll(self.c, "field_condition")[:] = activity, fault, 0
        milli = [round(1000 * value) for value in (v_pv, watts / 30, watts, 52, watts / 52)]
        (ctypes.c_int32 * 5).in_dll(self.c, "field_readings")[:] = milli
        self.c.field_run(round(seconds * POLLS_PER_S))
        assert self.number("stalls").value == self.number("overwrites").value == 0

    def night(self, seconds):
        self.run(seconds, Activity.NIGHT, v_pv=0)

    def trip(self, fault, seconds=1, watts=0):
        self.run(seconds, Activity.FAULT, watts, fault=fault)

    @property
    def counters(self):
        return read_counters(self.device)

    @property
    def log(self):
        return [(entry.cause, entry.count) for entry in read_log(self.device)]

    polls_per_request = 0

    def write(self, data):
        size = self.c.board_exchange(data, ctypes.c_size_t(len(data)), self._answer)
        self._waiting += self._answer.raw[:size]
        self.c.field_run(self.polls_per_request)

    in_waiting = 256

    def read(self, _):
        data, self._waiting = self._waiting, b""
        return data


@pytest.fixture
def make_field(host_board_sources, tmp_path):
    def make(name="board.h", old="", new=""):
        assert old in host_board_sources[name]
        sources = host_board_sources | {name: host_board_sources[name].replace(old, new)}
        return FieldBoard(host_library(sources), tmp_path)

    return make


@pytest.fixture
def field(make_field):
    return make_field()


def test_a_day_runs_from_dawn_to_dawn_and_a_dark_hour_does_not_end_it(field):
    field.run(HOUR, watts=100.25)
    field.night(HOUR)
    field.run(HOUR, watts=250)
    field.night(3 * HOUR)
    evening = field.counters
    assert (evening.days, evening.today_peak_w, evening.powered_s) == (0, 250, 6 * HOUR)
    assert evening.today_wh == evening.total_wh == pytest.approx(350.25, abs=0.001)
    field.run(2, Activity.RESTING)
    field.run(HOUR, watts=0.5)
    morning = field.counters
    assert (morning.days, morning.today_peak_w, morning.yesterday_peak_w) == (1, 1, 250)
    assert (morning.today_wh, morning.yesterday_wh) == pytest.approx((0.5, 350.25), abs=0.001)
    assert morning.total_wh == pytest.approx(350.75, abs=0.5)


def test_a_day_with_no_night_ends_after_thirty_hours(field):
    field.run(29.5 * HOUR, watts=10)
    assert field.counters.days == 0
    field.run(HOUR, watts=10)
    assert field.counters.days == 1


def test_a_board_that_is_off_at_night_begins_a_day_at_dawn(field):
    field.run(600, watts=60)
    field.night(15)
    field.power_up()
    field.run(60, watts=60)
    assert (field.counters.yesterday_wh, field.counters.days) == (pytest.approx(10, abs=0.02), 1)


def test_a_power_cut_while_it_runs_loses_at_most_an_hour(field):
    field.run(2.99 * HOUR, watts=100)
    assert field.number("field_pauses").value == 2
    field.power_up()
    assert field.counters.today_wh == pytest.approx(200, abs=0.1)


@pytest.mark.parametrize("stop", [Activity.DISARMED, Activity.NO_BATTERY, Activity.RESTING])
def test_a_power_cut_after_a_stop_loses_nothing(field, stop):
    field.run(360, watts=100)
    field.run(0.1, stop)
    field.power_up()
    assert field.counters.today_wh == pytest.approx(10, abs=0.01)


def test_the_log_keeps_the_last_sixteen_causes_with_their_readings(field):
    causes = [Fault.OVER_CURRENT, Fault.OVER_VOLTAGE] * 10
    for watts, fault in enumerate(causes):
        field.run(1)
        field.trip(fault, watts=30 * watts)
    field.power_up(ResetCause.WATCHDOG)
    field.run(1, Activity.NIGHT)
    reset, *faults = read_log(field.device)
    assert (reset.kind, reset.cause, reset.number) == ("reset", "watchdog", 22)
    assert [(f.kind, f.cause, f.powered_s, f.v_pv, f.current, f.v_out) for f in faults] == [
        ("fault", causes[n].name.lower(), 2 * n + 1, 30, n, 52) for n in range(19, 4, -1)
    ]


def test_a_cause_that_repeats_takes_one_entry(field):
    for _ in range(3):
        field.power_up()
        field.run(1, Activity.NIGHT)
    for _ in range(40):
        field.trip(Fault.BREAK_INPUT)
        field.run(1)
    field.run(HOUR)
    field.power_up()
    assert field.log == [("break_input", 40), ("power", 3)]


def test_what_the_flash_refuses_waits_and_is_written_later(field):
    field.run(1, Activity.NIGHT)
    field.number("supply_is_low", ctypes.c_bool).value = True
    for fault in (Fault.SUPPLY, Fault.OVERRUN):
        field.trip(fault)
        field.run(1)
    field.number("supply_is_low", ctypes.c_bool).value = False
    field.run(10, Activity.NIGHT)
    field.power_up()
    assert field.log == [("overrun", 1), ("supply", 1), ("power", 1)]


@pytest.mark.parametrize("turns_the_page", [False, True])
def test_a_power_cut_at_every_word_leaves_each_thing_old_or_new(field, turns_the_page):
    def kept():
        value = read_set_points(field.device)["absorption_v"].value
        return (
            field.counters.today_wh,
            field.log[1:] if field.log[0][0] == "pin" else field.log,
            value,
        )

    def act(words_to_power_cut):
        field.power_up(flash=flash)
        field.run(4, watts=900)
        field.number("words_to_power_cut").value = words_to_power_cut
        field.device.request_with_key(Command.CHANGE_SET_POINT, 0, 55_000)
        field.trip(Fault.OVER_CURRENT, 0.1)
        left, erases = field.number("words_to_power_cut").value, field.number("erases").value
        field.power_up(ResetCause.PIN)
        found = kept()
        field.run(1, Activity.NIGHT)  # it can still write
        field.power_up()
        assert field.log[0] == ("pin", 1)
        return found, words_to_power_cut - left, erases

    faults = itertools.cycle([Fault.OVERRUN, Fault.SUPPLY])
    while field.flash[0][32 * (61 if turns_the_page else 9)] == 0xFF:  # that slot is free
        field.run(1, watts=100)
        field.trip(next(faults))
    field.power_up()
    flash, old = field.flash, kept()
    new, words, erases = act(10_000)
    assert erases == turns_the_page and all(a != b for a, b in zip(old, new, strict=True))
    for cut in range(1, words + 1):
        (energy_wh, log, volts), *_ = act(cut)
        assert energy_wh in (old[0], new[0]) and volts in (old[2], new[2])
        assert log[:15] in (old[1][:15], new[1][:15], [("power", 1), *old[1]][:15])


def test_a_restless_day_takes_under_three_erases(field):
    """A BMS that opens every minute, and a trip that comes back every ten."""
    for minute in range(24 * 60):
        field.run(50, watts=100)
        field.run(10, Activity.NO_BATTERY) if minute % 10 else field.trip(Fault.OVERRUN, 10)
    assert field.number("erases").value <= 3


def test_no_storm_of_faults_or_of_resets_spends_the_flash_before_its_time(make_field):
    field = make_field("board.h", "CYCLES 10000u", "CYCLES 1000u")
    at_first, each_s = 100, 20 * 8766 * HOUR / 1800
    for fault in [Fault.OVERRUN, Fault.SUPPLY] * 4000:
        field.trip(fault, 0.5)
        field.run(0.5)
    assert field.number("erases").value == at_first + 1
    for cause in [ResetCause.POWER, ResetCause.PIN] * 40:
        flash = field.flash
        field.power_up(cause)
        field.run(1, Activity.NIGHT)
        assert field.flash == flash
    field.night(each_s)
    assert field.flash != flash


def test_a_set_point_holds_at_once_and_after_a_power_cut(field):
    field.run(1)
    field.polls_per_request = 1
    built = read_set_points(field.device)["absorption_v"].built
    change_set_points(field.device, parse_set_points(["Absorption_V = 55.2", "current_a=3"]))
    field.device.set_voltage_limit(50)  # only until the next reset
    field.run(HOUR)
    field.power_up()
    assert {name: p.value for name, p in read_set_points(field.device).items()} == {
        "absorption_v": 55.2, "current_a": 3,
    }  # fmt: skip
    change_set_points(field.device, parse_set_points(["absorption_v=built"]))
    field.power_up()
    assert read_set_points(field.device)["absorption_v"].value == built


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("absorption_v=57.7", "outside the"),
        ("absorption_v=nan", "outside the"),
        ("absorption_v=-1e308", "outside the"),
        ("absorption_v=55,2", "absorption_v=NUMBER"),
        ("absorption=55", "did you mean absorption_"),
        ("float_v=54", "has no float_v"),
        ("current_a=2", "twice"),
    ],
)
def test_one_bad_set_point_changes_none(field, text, complaint):
    before = read_set_points(field.device)
    with pytest.raises(InputError, match=complaint):
        change_set_points(field.device, parse_set_points(["current_a=3", text]))
    assert read_set_points(field.device) == before


@pytest.mark.parametrize(("name", "value"), [(0, 57_601), (0, -1), (6, 0), (-1, 0), (256, 55_000)])
def test_the_board_itself_refuses_a_set_point_out_of_bounds(field, name, value):
    with pytest.raises(CheckFailed, match="out of range"):
        field.device.request_with_key(Command.CHANGE_SET_POINT, name, value)


def test_another_design_does_not_take_over_a_stored_set_point(field, make_field):
    field.polls_per_request = 1
    change_set_points(field.device, {"absorption_v": 40, "current_a": 3})
    other = make_field("mppt_config.c", "57600", "56000")
    other.power_up(flash=field.flash)
    assert [point.value for point in read_set_points(other.device).values()] == [56, 3]


def test_the_led_has_a_code_of_its_own_for_every_condition(field):
    def code(activity, fault=0):
        field.run(1, Activity.DISARMED if activity else Activity.BULK)
        beats = ""
        for _ in range(96):
            field.run(0.125, activity, fault=fault)
            beats += "_#"[field.number("field_led", ctypes.c_bool).value]
            field.run(0.125, activity, fault=fault)
        return beats

    codes = {activity: code(activity) for activity in Activity if activity != Activity.FAULT}
    codes |= {fault.name: code(Activity.FAULT, fault) for fault in Fault if fault}
    assert len(set(codes.values())) == len(codes) > 20
    assert codes[Activity.DISARMED] == "_" * 96 and codes[Activity.BULK] == "#" * 96
    assert codes[Activity.NO_BATTERY].startswith(2 * "________#_#_")
    assert codes[Activity.ABSORPTION].startswith(2 * "########_#")
    assert codes["OVER_CURRENT"].startswith(2 * "________####__#_#_")
