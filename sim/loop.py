"""One controller through one scenario."""

import ctypes
import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpptgen.control import Fault
from mpptgen.errors import InputError
from mpptgen.hardware.channels import sample_channels
from mpptgen.project import Project
from mpptgen.sim.controller import (
    QUERY_FUNCTION,
    STEP_FUNCTION,
    Controller,
    PythonController,
    sample_type,
)
from mpptgen.sim.physics.bench import ENERGIES, PEAKS, STATE, Harness
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.physics.noise import seeded_noise
from mpptgen.sim.physics.sensors import ELECTRICAL, END
from mpptgen.sim.physics.steadiness import STEADINESS, ripple_w, settling_ticks
from mpptgen.sim.physics.ticks import BLOCK_TICKS, run_frames
from mpptgen.sim.plant.batteries import state_of_charge, surface_charge_v
from mpptgen.sim.plant.bms import LOOKS_PER_S, Bms, has_bms
from mpptgen.sim.plant.catalog import CAREFUL, find_plant
from mpptgen.sim.plant.hardware import at_rest, build_hardware
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.plant.source import Source
from mpptgen.sim.plant.switching import further_loss_w
from mpptgen.sim.scenarios.scenario import Event, Scenario
from mpptgen.sim.scores.run import Run, Trace, Trip

LEG_TICKS = 500_000  # between two returns to Python, for progress and Ctrl-C
MAX_TRIPS_IN_A_LEG = 2048  # a trip lasts at least 0.5 s, which is 500 of the slowest ticks
MAX_TRACE_ROWS = 20_000_000
MAX_RUN_DAYS = 40


def run_loop(
    project: Project,
    controller: Controller,
    scenario: Scenario,
    plant: Plant | str = CAREFUL,
    *,
    seed: int | Sequence[int] = 0,
    trace_every: int = 0,
    on_progress: Callable[[float], None] | None = None,
) -> Run:
    """Close the loop, from a converter at rest. The controller is armed at the scenario's `arm_s`.

    `seed` sets the sensors' noise. `trace_every` keeps every nth tick; 0 keeps none.
    `on_progress` is told of the simulated seconds as they pass. The GIL is released meanwhile.
    """
    if scenario.duration_s > MAX_RUN_DAYS * 86_400:
        raise InputError(f"{scenario.name}: one run at full rate lasts at most {MAX_RUN_DAYS} days")
    tick_hz, battery = project.config.converter.tick_hz, project.config.battery
    ticks, settle_tick = (round(t * tick_hz) for t in (scenario.duration_s, scenario.settle_s))
    plant, source = find_plant(plant), Source(project.panel, scenario, tick_hz)
    harness = _harness(project, controller, seed, _empty_trace(ticks, trace_every), trace_every)
    step = ctypes.cast(controller.step, STEP_FUNCTION)
    rectifier_duty, trip_cause = (
        ctypes.cast(getattr(controller, name, step), QUERY_FUNCTION)  # one it lacks is not called
        for name in ("rectifier_duty", "trip_cause")
    )
    state = settled = np.zeros(1, STATE)
    trips: list[Trip] = []
    further_j = 0.0
    harness.steadiness["left_tick"] = round(min(scenario.arm_s, scenario.duration_s) * tick_hz)
    bms = Bms(battery)
    watched = has_bms(plant) or any({"bms", "bms_asleep"} & {*e.changes} for e in scenario.events)
    leg_ticks = tick_hz // LOOKS_PER_S if watched else LEG_TICKS

    for first, last, events in _legs(scenario, controller, tick_hz, leg_ticks):
        for event in events:
            plant = plant.changed(**event.changes) if event.changes else plant
            if {"battery_v", "battery_charge"} & {*event.changes}:
                state["state_of_charge"] = state_of_charge(battery, plant)
                state["polarization_v"] = surface_charge_v(battery, plant)
            if event.call:
                event.call()
        if first == 0:
            curve = source.curves(plant, np.zeros(1))[0]
            state, harness.filters[:] = at_rest(project.config, bms.applied(plant), curve)
        if first == settle_tick:
            settled, harness.steadiness[["windows", "window_ticks"]] = state.copy(), 0
        if first == 0 or bms.switches(plant, state) or any(event.changes for event in events):
            hardware = build_hardware(
                project, bms.applied(plant), harness.sample.tolist(), scenario.holds_charge
            )
        before = state.copy()
        for frames in source.frames(plant, first, last):
            whole = run_frames(step, rectifier_duty, trip_cause, harness, hardware, frames, state)
            if (error := getattr(controller, "error", None)) or not whole:
                # Only Ctrl-C can strike outside the callback's own handler.
                raise error or KeyboardInterrupt
        if first >= settle_tick:
            further_j += _further_loss_j(project, plant, before, state, (last - first) / tick_hz)
        for tick, cause in harness.trips[: state["trips"][0]].tolist():
            trips.append(Trip(tick / tick_hz, Fault(cause)))
        state["trips"] = 0
        if on_progress:
            on_progress((last - first) / tick_hz)

    state["delivered_j"] -= further_j
    state["lost_j"] += further_j
    status = controller.status() if hasattr(controller, "status") else None
    settling = settling_ticks(harness.steadiness, ticks)
    return Run(
        scenario=scenario,
        ticks=ticks,
        **{name: float(state[name][0] - settled[name][0]) for name in ENERGIES},
        **{name: float(state[name][0]) for name in PEAKS},
        further_j=further_j,
        settling_s=None if settling is None else settling / tick_hz,
        ripple_w=ripple_w(harness.steadiness),
        trips=tuple(trips),
        state=status and status.state,
        fault=status and status.fault,
        trace=Trace(*harness.trace.T),
    )


def _further_loss_j(
    project: Project, plant: Plant, before: NDArray[Any], after: NDArray[Any], leg_s: float
) -> float:
    """At the leg's mean power, with which they rise almost in a line."""
    taken_j, given_j = (float(after[k][0] - before[k][0]) for k in ("harvested_j", "delivered_j"))
    if min(taken_j, given_j) <= 0:
        return 0.0
    return min(further_loss_w(project, plant, taken_j / leg_s) * leg_s, given_j)


def _harness(
    project: Project,
    controller: Controller,
    seed: int | Sequence[int],
    trace: Floats,
    trace_every: int,
) -> Harness:
    channels, answer = sample_channels(project.config), np.zeros(1, np.int64)
    if isinstance(controller, PythonController):
        controller.sample_type, answer = sample_type(channels), controller.answer
    return Harness(
        controller=controller.state,
        in_python=isinstance(controller, PythonController),
        answer=answer,
        has_rectifier_duty=hasattr(controller, "rectifier_duty"),
        has_trip_cause=hasattr(controller, "trip_cause"),
        sample=np.zeros(len(channels), np.int32),
        noise=seeded_noise(seed),
        errors=np.empty((len(ELECTRICAL), BLOCK_TICKS + 2)),
        filters=np.empty((END + 1, len(ELECTRICAL))),
        power_w=np.empty(BLOCK_TICKS),
        steadiness=np.zeros(1, STEADINESS),
        trips=np.empty((MAX_TRIPS_IN_A_LEG, 2), np.int64),
        trace=trace,
        trace_every=trace_every,
    )


def _empty_trace(ticks: int, trace_every: int) -> Floats:
    rows = -(-ticks // trace_every) if trace_every else 0
    if not 0 <= rows <= MAX_TRACE_ROWS:
        raise InputError(f"a trace holds 0 to {MAX_TRACE_ROWS:,} rows, not {rows:,}")
    return np.zeros((rows, len(fields(Trace))))


def _legs(
    scenario: Scenario, controller: Controller, tick_hz: int, leg_ticks: int
) -> Iterator[tuple[int, int, list[Event]]]:
    """Stretches of ticks, each with the events that open it. The last one is empty."""
    end = round(scenario.duration_s * tick_hz)
    due: dict[int, list[Event]] = {end: [], round(scenario.settle_s * tick_hz): []}
    for event in (Event(scenario.arm_s, {}, controller.arm), *scenario.events):
        if event.time_s <= scenario.duration_s:
            due.setdefault(round(event.time_s * tick_hz), []).append(event)
    cuts = heapq.merge(sorted(due), range(0, end, leg_ticks))
    for first, last in pairwise(tick for tick, _ in groupby(cuts)):
        yield first, last, due.get(first, [])
    yield end, end, due[end]
