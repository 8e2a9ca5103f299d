"""The emulated board wired to the simulated power stage: plant, ADC, interrupt, timer, plant."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mpptgen.hardware.boards import wire
from mpptgen.hardware.boards.scans import RIPPLING
from mpptgen.hardware.channels import sample_channels
from mpptgen.hil.emulator.launch import BoardProcess, adc_counts, board_process
from mpptgen.hil.emulator.ripple import sensed_current

if TYPE_CHECKING:  # the board's process imports this package, and must start quickly
    from mpptgen.hil.emulator.hidden import HiddenHardware
    from mpptgen.project import Project
    from mpptgen.sim import Plant, Run, Scenario


class _SwitchedOff(Exception):
    pass


@dataclass(frozen=True)
class PoweredPorts:
    port: str
    telemetry_port: str | None
    _loop: "Future[Run]"

    def wait(self, seconds: float) -> None:
        """On this computer's clock. It returns early if the board stops."""
        wait([self._loop], min(seconds, threading.TIMEOUT_MAX))


def run_register_loop(
    project: "Project",
    image: Path,
    scenario: "Scenario",
    plant: "Plant | None" = None,
    *,
    seed: int = 0,
    trace_every: int = 0,
) -> "Run":
    """As `sim.run_loop`, with the whole firmware in the loop: drivers, scaling and trips too."""
    from mpptgen.hil.device import connect
    from mpptgen.hil.emulator.hidden import HiddenHardware

    wiring, hidden = wire(project.config), HiddenHardware(plant) if plant else HiddenHardware()
    with (
        board_process(image, wiring.board, wiring=wiring) as process,
        connect(process.port, project=project) as device,
    ):
        return _close_loop(project, process, scenario, hidden, device.arm, None, seed, trace_every)


@contextmanager
def powered_board(
    project: "Project",
    image: Path,
    *,
    flash: Path | None = None,
    hidden: "HiddenHardware | None" = None,
) -> Iterator[str]:
    """As `emulated_board`, with `hidden` on its pins: by default, the aged plant in full sun. It
    runs on by itself, in real time at most."""
    with powered_ports(project, image, flash=flash, hidden=hidden) as served:
        yield served.port


@contextmanager
def powered_ports(
    project: "Project",
    image: Path,
    *,
    flash: Path | None = None,
    loopback: bool = False,
    hidden: "HiddenHardware | None" = None,
) -> Iterator[PoweredPorts]:
    """The same, with its telemetry line too."""
    from mpptgen.hil.emulator.hidden import HiddenHardware

    hidden = hidden or HiddenHardware()
    hidden.check(project.config)
    wiring, tick_s = wire(project.config), 1 / project.config.converter.tick_hz
    ticking, stopping = threading.Event(), threading.Event()
    due_s = 0.0

    def pace() -> None:
        nonlocal due_s
        if stopping.is_set():
            raise _SwitchedOff
        now_s = time.monotonic()
        due_s = max(due_s + tick_s, now_s - 0.01)
        if due_s > now_s + 0.001:
            time.sleep(due_s - now_s)
        ticking.set()

    board = board_process(image, wiring.board, flash, wiring, loopback)
    with board as process, ThreadPoolExecutor() as pool:
        sun = hidden.scenario()
        loop = pool.submit(_close_loop, project, process, sun, hidden, lambda: None, pace)
        loop.add_done_callback(lambda _: ticking.set())
        try:
            ticking.wait()
            yield PoweredPorts(process.port, process.telemetry_port or None, loop)
        finally:
            stopping.set()
            with suppress(_SwitchedOff):
                loop.result()


def _close_loop(
    project: "Project",
    process: BoardProcess,
    scenario: "Scenario",
    hidden: "HiddenHardware",
    arm: Callable[[], None],
    after_tick: Callable[[], None] | None,
    seed: int = 0,
    trace_every: int = 0,
) -> "Run":
    from mpptgen.sim import PythonController, run_loop

    config = project.config
    wiring, names = wire(config), [channel.name for channel in sample_channels(config)]
    duty = rectifier = instant = 0.0
    pin_order = hidden.pin_order(config)

    def step(sample: Sequence[int]) -> tuple[int, int]:
        nonlocal duty, rectifier, instant
        readings: dict[str, float] = dict(zip(names, sample, strict=True))
        if RIPPLING in readings:
            mean, v_pv, v_out = (readings[name] / 1000 for name in (RIPPLING, "v_pv", "v_out"))
            gates = duty, rectifier
            readings[RIPPLING] = 1000 * sensed_current(config, mean, v_pv, v_out, gates, instant)
        counts = adc_counts(wiring, readings)
        *on_pins, instant = process.tick([counts[signal] for signal in pin_order])
        duty, rectifier = hidden.switches(on_pins)
        if after_tick:
            after_tick()
        return min(round(duty * 0x10000), 0xFFFF), round(rectifier * 0x10000)

    # The firmware holds each duty back for a tick itself, and its timer sets the duty's steps.
    project = project.changed(converter={"pwm_counts": wiring.pwm_counts})
    plant = hidden.plant.changed(duty_delay_ticks=0)
    controller = PythonController(step, arm)
    return run_loop(project, controller, scenario, plant, seed=seed, trace_every=trace_every)
