"""Long runs: days with everything that happens to a charger, and hours on random boards."""

from dataclasses import replace
from itertools import product

import numpy as np

from mpptgen import sim
from mpptgen.control import Fault
from mpptgen.hardware.channels import fitted_channels
from mpptgen.toolchain.host import HostController
from tests.support.stages import STAGES, on_stage, over_trips

SLOW_TICK = {"inductance_uh": 470, "c_in_uf": 1000, "c_out_uf": 2200, "tick_hz": 2000}
NIGHT_S = 60
FAILURES = {
    "stuck": {"stuck": True}, "open": {"reads": 0},
    "30 % low": {"gain": 0.7}, "30 % high": {"gain": 1.3},
}  # fmt: skip


def _cloudy_day(rng, day_s, points):
    sun = np.sin(np.linspace(0, np.pi, points)) ** 1.5 * rng.uniform(300, 950)
    cloud = np.where(rng.random(points) < rng.uniform(0, 0.6), rng.uniform(0.15, 0.7, points), 1)
    return np.linspace(0, day_s, points), np.maximum(sun * cloud, 0)


def soak(project, days, day_s, seed):
    """For each day, the harvest over what was on offer while the battery was connected."""
    rng, controller = np.random.default_rng([seed, 11]), HostController(project)

    def reset():
        controller.call("mppt_init")
        controller.arm()

    time_s, poa_global, events, outages = [], [], [], []
    for day in range(days):
        dawn_s = day * (day_s + NIGHT_S)
        moments_s, light = _cloudy_day(rng, day_s, 240)
        time_s += [*(dawn_s + moments_s)]
        poa_global += [*light]

        def some(most, dawn_s=dawn_s):
            return np.sort(dawn_s + day_s * rng.uniform(0, 0.98, rng.integers(most + 1))).round()

        opens_s = some(20)
        for open_s, next_s in zip(opens_s, [*opens_s[1:], dawn_s + day_s], strict=False):
            close_s = min(open_s + np.ceil(day_s * rng.uniform(0, 0.003)), next_s)
            events += [sim.Event(open_s, {"battery_connected": False})]
            events += [sim.Event(close_s, {"battery_connected": True})]
            outages.append((day, int(open_s), int(close_s)))
        events += [sim.Event(t, {"load_w": rng.uniform(0, 600)}) for t in some(10)]
        events += [sim.Event(t, {}, reset) for t in some(3)]
        events += [sim.Event(t, {}, lambda: controller.trip(Fault.BREAK_INPUT)) for t in some(2)]
        events += [sim.Event(dawn_s, {"i_pv": {"offset_share": rng.uniform(-0.025, 0.025)}})]
    events.sort(key=lambda event: event.time_s)
    scenario = sim.Scenario.of(time_s, poa_global, 35, events=tuple(events), holds_charge=True)
    every = project.config.converter.tick_hz
    trace = sim.run_loop(project, controller, scenario, seed=seed, trace_every=every).trace

    offered, harvested = np.diff(trace.available_j), np.diff(trace.harvested_j)
    for _, open_s, close_s in outages:
        offered[open_s:close_s] = harvested[open_s:close_s] = 0
    day_of = np.arange(len(offered)) // (day_s + NIGHT_S)
    return np.bincount(day_of, harvested) / np.bincount(day_of, offered)


def on_random_board(reference, seed, duration_s):
    """From dawn to dusk through cloud and shade. Every other board declares its filters."""
    rng, plant = np.random.default_rng([seed, 12]), sim.random_plant(seed)
    project = reference
    if seed % 5 > 2:
        project = on_stage(reference, STAGES[1 + seed % 3], battery_v=24)
    if seed % 2:
        filters = {"v_filter_us": plant.v_pv.filter_us, "i_filter_us": plant.i_pv.filter_us}
        project = project.changed(sensors=filters)
    time_s, light = _cloudy_day(rng, duration_s, max(round(duration_s / 8), 12))
    # Half of the changes take 20 ms, and the light holds in between.
    time_s = np.c_[time_s, time_s + rng.choice([0.02, 4], len(time_s))].ravel()[1:]
    shade = rng.uniform(0.15, 1, (len(light), 3)) ** (rng.random((len(light), 3)) < 0.25)
    rows = np.repeat(np.arange(len(light)), 2)[:-1]
    scenario = sim.Scenario.of(time_s, light[rows], 35, shade[rows], holds_charge=True)
    return project, sim.run_loop(project, HostController(project), scenario, plant, seed=seed)


def with_failure(
    project, quantity, failure, light, fails_s, unplugged_s=None, plant=sim.CAREFUL, controller=None
):
    """The peaks over their trip levels as one sensor fails, with a nearly full battery."""
    scenario = replace(sim.constant(light, 25, max(fails_s + 1.5, 1.6)), holds_charge=True)
    scenario = scenario.at(fails_s, None, **{quantity: failure})
    if unplugged_s is not None:
        scenario = scenario.at(unplugged_s, battery_connected=False)
    plant = plant.changed(battery_v=0.975 * project.config.battery.max_v)
    run = sim.run_loop(project, controller or HostController(project), scenario, plant)
    return over_trips(project, run)


def sensor_failures(project, lights=(1000, 40), moments=((0.2, None), (0.2, 0.2), (0, 0.3))):
    """Each voltage and current failing in each way: {name: the peaks over their trip levels}.

    A moment is when the sensor fails, and when the battery is unplugged, if ever.
    """
    kind, peaks = HostController(project), {}
    channels = [c for c in fitted_channels(project.config) if c.unit in ("V", "A")]
    for channel, (how, failure), light, (fails_s, unplugged_s) in product(
        channels, FAILURES.items(), lights, moments
    ):
        name = f"{channel.about} {how} at {fails_s} s, {light} W/m², unplugged at {unplugged_s}"
        peaks[name] = with_failure(
            project, channel.quantity, failure, light, fails_s, unplugged_s, controller=kind.twin()
        )
    return peaks
