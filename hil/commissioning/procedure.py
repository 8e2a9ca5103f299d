"""The order of a commissioning: at rest, the first pulses, step responses, and then the fit."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from mpptgen._support.progress import progress
from mpptgen.errors import CheckFailed, InputError, suggestion
from mpptgen.hil.commissioning.checklist import Checklist, Stopped
from mpptgen.hil.commissioning.driver import BenchDriver
from mpptgen.hil.commissioning.fit import fit_circuit
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.parts import check_parts, check_scales, measured_values
from mpptgen.hil.commissioning.pulses import FirstPulses
from mpptgen.hil.commissioning.rest import Rest, check_rest, check_slow_sensors
from mpptgen.hil.commissioning.result import Commissioning, MeasuredValue, save_values, unused_path
from mpptgen.hil.commissioning.steps import record_steps
from mpptgen.hil.device import Device
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.reach import reach
from mpptgen.hil.emulator.hidden import HiddenHardware
from mpptgen.hil.monitor.capture import Capture, held_trip, release_capture, save_capture
from mpptgen.project import Project

METER = {
    "v_pv": "the panel's voltage, in V",
    "v_out": "the battery's voltage, in V",
    "i_sc": "the shaded panel's short-circuit current, in A",
}
FOLDER = "commissioning"
_SETTLE_S, _REST_S = 0.1, 0.05
_ROUNDS, _NOISY_ROUNDS, _NOISY_LSB = 2, 3, 4


def instructions(project: Project) -> list[str]:
    """What to set up first."""
    levels = BenchLevels(project)
    arms_itself = ["0. Turn board.arm_at_power_up off and flash again, or it starts unchecked."]
    return [
        *(arms_itself if project.config.board.arm_at_power_up else ()),
        "1. With no power on the stage, see that each switch stays off, in reset too.",
        f"2. Shade the panel evenly, to a short-circuit current of about {levels.i_sc_a:.2g} A, "
        "and note that current.",
        "3. Connect the battery, not full, through a fuse. Then connect the panel.",
        f"It takes up to {levels.most_a:.2g} A from the panel for some seconds, and about "
        "twice that for milliseconds.",
    ]


def commission(
    project: Project,
    port: str | None = None,
    *,
    meter: Mapping[str, float] | None = None,
    hidden: HiddenHardware | None = None,
    tell: Callable[[str], None] = lambda line: None,
) -> Commissioning:
    """Check and measure the board on `port`, and leave it disarmed.

    `meter` holds any of METER. With no port the board is emulated, on `hidden` hardware with its
    panel shaded; an emulated meter then reads that, unless `meter` is given.
    """
    levels = BenchLevels(project)
    check_request(project, meter or {}, emulated=not port, hidden=hidden)
    if not port:
        hidden = hidden or HiddenHardware()
        if hidden.light_w_m2 is None:
            hidden = replace(hidden, light_w_m2=levels.light_w_m2)
        meter = hidden.meter(project) if meter is None else meter
    board = reach(port, lambda: project, hidden)
    return commission_board(levels, board, meter or {}, tell, emulated=not port)


def check_request(
    project: Project, meter: Mapping[str, float], *, emulated: bool, hidden: HiddenHardware | None
) -> None:
    """Refuse what can be refused without the board."""
    if hidden and not emulated:
        raise InputError("Only an emulated board has a hidden plant: give --emulate.")
    if hidden:
        hidden.check(project.config)
    if project.config.battery.kind == "resistor":
        raise InputError(
            'Commissioning needs an output that holds its voltage, and battery.kind is "resistor". '
            "Follow the first power-up by hand, in docs/wiring.md."
        )
    for name, value in meter.items():
        if name not in METER:
            raise InputError(f"The meter has no reading {name}: {suggestion(name, METER)}")
        if not 0 < value < math.inf:
            raise InputError(f"The meter's {name} must be above 0, not {value:g}.")


def commission_board(
    levels: BenchLevels,
    board: AbstractContextManager[Device],
    meter: Mapping[str, float],
    tell: Callable[[str], None],
    emulated: bool,
) -> Commissioning:
    checklist, folder = Checklist(tell), levels.project.build_dir / FOLDER
    values: list[MeasuredValue] = []
    driver = None
    with suppress(Stopped):
        with board as device, _disarmed_around(device), progress("Measuring"):
            if earlier := held_trip(device):
                tell(f"The board held the capture of a trip: {_save_trip(earlier, folder)}")
                release_capture(device)
            driver = BenchDriver(device, checklist)
            rest, has_ratio = _measure(levels, driver, meter, emulated)
        with progress("Fitting"):
            fit = fit_circuit(levels, rest, driver.kept)
        has_scale = check_scales(levels, fit, meter, has_ratio, checklist)
        values = measured_values(levels, rest, fit, has_scale)
        check_parts(levels, values, has_scale, checklist)
    return Commissioning(
        checklist.checks,
        values,
        save_values(values, folder, emulated) if values else None,
        _save_trip(driver.trip, folder) if driver and driver.trip else None,
    )


@contextmanager
def _disarmed_around(device: Device) -> Iterator[None]:
    """A board that holds another design is refused first, and so left as it is."""
    device.check_design()
    if not device.ready:
        raise CheckFailed("The board's clock, ADC or timer did not start: it measures nothing.")
    try:
        device.disarm()
        yield
    except LinkError:
        raise  # `connect` tries once more, and after 2 s of silence the board disarms itself
    except BaseException:
        device.disarm()
        raise
    device.disarm()


def _measure(
    levels: BenchLevels, driver: BenchDriver, meter: Mapping[str, float], emulated: bool
) -> tuple[Rest, bool]:
    status = driver.wait(_SETTLE_S)
    rest = Rest.of(driver.capture(_REST_S))
    check_rest(levels, rest, meter, driver.checklist, emulated)
    check_slow_sensors(levels, status, driver.checklist)
    has_ratio = FirstPulses(levels, rest, driver).run()
    is_noisy = max(rest.noise_lsb(levels).values()) > _NOISY_LSB
    record_steps(levels, rest, driver, _NOISY_ROUNDS if is_noisy else _ROUNDS)
    driver.checklist.ok("trips", "none")
    return rest, has_ratio


def _save_trip(capture: Capture, folder: Path) -> Path:
    path = unused_path(folder, "trip", ".csv", ".png")
    save_capture(capture, path)
    return path
