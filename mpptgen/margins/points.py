"""Where the loops are measured: the operating points and tolerances that strain each most."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from mpptgen.checks.rating import charging_v, empty_v, full_v, rated_share
from mpptgen.control.loop_costs import SCAN_LAG_TICKS
from mpptgen.hardware.stages import stage_of
from mpptgen.losses import rated_point
from mpptgen.losses.period import lowest_panel_v
from mpptgen.project import Project

CELL_DEGC, COLD_CELL_DEGC = 25.0, 0.0
OLD_BATTERY_SCALE = 5.0  # of its resistance: it is cold, old or nearly full


class OperatingPoint(NamedTuple):
    name: str
    poa_global: float
    temp_cell: float
    v_pv: float  # the reference
    battery_v: float  # at rest
    inductance_scale: float = 1.0
    capacitance_scale: float = 1.0
    lag_s: float = 0.0  # of every reading, on top of its declared filter
    load_share: float = 0.0  # of the rated power, taken at the charging voltage
    resistance_scale: float | None = 1.0  # of the battery; None: it is gone, and a load is left
    is_judged: bool = True


def voltage_points(project: Project) -> Iterator[OperatingPoint]:
    """The first has the config's own values."""
    parts, points = project.config.parts, list(_conditions(project))
    yield points[0]
    for point, l_sign, c_sign in product(points, (-1, 1), (-1, 1)):
        l_scale = 1 + l_sign * parts.inductor_tolerance
        c_scale = 1 + c_sign * parts.capacitor_tolerance
        yield point._replace(
            name=f"{point.name}; L × {l_scale:g}, Cin × {c_scale:g}",
            inductance_scale=l_scale,
            capacitance_scale=c_scale,
        )


def charging_points(project: Project) -> Iterator[OperatingPoint]:
    """On a cold panel, whose higher voltage makes more of each ampere that the loop allows."""
    config, stage = project.config, stage_of(project.config, project.panel)
    sun = OperatingPoint("", 1000, COLD_CELL_DEGC, stage.peak[0], charging_v(project))
    sun = sun._replace(lag_s=_lag_s(project), load_share=0.4)
    if config.battery.kind == "battery":
        yield sun._replace(name="the battery as stated")
        name = f"a battery of {OLD_BATTERY_SCALE:g} times the resistance"
        yield sun._replace(name=name, resistance_scale=OLD_BATTERY_SCALE)
    c_scale = 1 - config.parts.capacitor_tolerance
    alone = sun._replace(capacitance_scale=c_scale, resistance_scale=None)
    if config.battery.kind != "resistor":
        # A fault, in which the firmware need only keep the peaks down: the fault tests judge that.
        yield alone._replace(name=f"battery cut off, a load left; C × {c_scale:g}", is_judged=False)
    elif config.battery.load_ohm:
        share = (
            config.limits.v_out_limit_v**2 / config.battery.load_ohm / rated_point(stage).power_w
        )
        if share.item() < 0.9:  # or else the panel cannot bring it to the limit
            yield alone._replace(name=f"the resistor; C × {c_scale:g}", load_share=share.item())


def _conditions(project: Project) -> Iterator[OperatingPoint]:
    battery, stage = project.config.battery, stage_of(project.config, project.panel)
    nominal_v, rated = charging_v(project), rated_point(stage)
    high_v = (nominal_v + full_v(project)) / 2
    pulsed_share = 0.2 * (rated.ripple_a / rated.middle_a).item()  # 0.5 is the boundary
    conditions: tuple[tuple[str, float, float, float, float], ...] = (
        ("full sun, at the peak", 0.9, CELL_DEGC, 1.0, nominal_v),
        ("below the peak, battery high", 0.8, CELL_DEGC, 0.7, high_v),  # the panel damps nothing
        ("cold, battery empty", 0.8, COLD_CELL_DEGC, 1.0, empty_v(project)),
        ("weak light, discontinuous", pulsed_share, CELL_DEGC, 1.0, nominal_v),
    )
    if battery.kind == "resistor":  # the peak of other light may be out of reach
        conditions = (("full sun, at the peak", 1.0, CELL_DEGC, 1.0, rated.v_out.item()),)
    for name, light_share, temp_cell, v_share, battery_v in conditions:
        light = 1000 * light_share * rated_share(project, battery_v)
        v_pv = v_share * float(project.panel.key_points(light, temp_cell).v_mp)
        v_pv = max(v_pv, 1.05 * float(lowest_panel_v(stage, battery_v)))
        yield OperatingPoint(name, light, temp_cell, v_pv, battery_v, lag_s=_lag_s(project))


def _lag_s(project: Project) -> float:
    return SCAN_LAG_TICKS / project.config.converter.tick_hz
