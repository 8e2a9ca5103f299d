"""The converter with its parts at the ends of their tolerance, on an empty and a full battery."""

from collections.abc import Iterator
from itertools import product

from mpptgen.checks.cases import TEMP_CELL, SafetyCase
from mpptgen.checks.faults import CALIBRATED
from mpptgen.checks.outcomes import harvests, steady
from mpptgen.checks.rating import empty_v, full_v, rated_share
from mpptgen.project import Project
from mpptgen.sim import Event, Scenario

PART_SCALES = (0.8, 1.2)
# Of the charging voltage. Nearer to it the current starts slowly, which would pass for a swing.
FULLNESS, STEADY_FULLNESS = 0.99, 0.96
WEAK_SHARE = 0.1  # of the light: the panel no longer damps the input's ring


def corner_cases(project: Project) -> Iterator[SafetyCase]:
    for inductance, capacitance in product(PART_SCALES, PART_SCALES):
        for battery_v in _ends(project, STEADY_FULLNESS):
            name, light, corner = _corner(project, inductance, capacitance, battery_v)
            yield _held(project, name, _dip(light, 1.0, 2.0, 2.2, corner))
        for battery_v in _ends(project, FULLNESS):
            name, light, corner = _corner(project, inductance, capacitance, battery_v)
            cloud, outcomes = _dip(light, 3.0, 3.5, 12.0, corner), [harvests("afterwards")]
            unplugged = cloud.at(4.5, battery_connected=False).at(5, battery_connected=True)
            yield SafetyCase(f"{name}: a cloud, then unplugged", unplugged, outcomes)


def _corner(
    project: Project, inductance: float, capacitance: float, battery_v: float | None
) -> tuple[str, float, Event]:
    """Its name, the light that its limits allow, and the change to the plant."""
    name = f"L × {inductance:g}, C × {capacitance:g}"
    name += f", {battery_v:.4g} V" if battery_v else ""
    parts = {"inductance_scale": inductance, "c_in_scale": capacitance}
    # The config's inductance is that at full current, so the scale holds its sag already.
    parts |= {"c_out_scale": capacitance, "inductance_drop": 0.0}
    change = Event(0, parts | {"battery_v": battery_v, "v_out": CALIBRATED})
    return name, 1000 * rated_share(project, battery_v), change


def _ends(project: Project, fullness: float) -> list[float | None]:
    """Resting voltages: empty, and as full as still takes the whole charging current."""
    battery, limits = project.config.battery, project.config.limits
    if battery.kind == "resistor":
        return [None]
    drop_v = limits.i_out_limit_a * battery.resistance_mohm / 1000
    low_v, high_v = empty_v(project), full_v(project)
    return [low_v, max(fullness * high_v - drop_v, (low_v + high_v) / 2)]


def _dip(light: float, start_s: float, end_s: float, last_s: float, corner: Event) -> Scenario:
    time_s = [0, start_s, start_s + 0.02, end_s, end_s + 0.02, last_s]
    poa_global = [light, light, WEAK_SHARE * light, WEAK_SHARE * light, light, light]
    return Scenario.of(time_s, poa_global, TEMP_CELL, events=(corner,), holds_charge=True)


def _held(project: Project, name: str, scenario: Scenario) -> SafetyCase:
    """At a fixed voltage, so that the tracker's own moves are not taken for an oscillation."""
    v_mp_mv = round(1000 * project.panel.key_points(scenario.poa_global, TEMP_CELL).v_mp.min())
    outcomes = [steady(project, 0.7, 1, "in full sun"), steady(project, 1.7, 2, "in weak light")]
    hold = (0.0, lambda controller: controller.arm_voltage(v_mp_mv))
    return SafetyCase(f"{name}: steady", scenario, outcomes, [hold])
