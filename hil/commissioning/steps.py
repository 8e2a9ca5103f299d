"""Step responses under the voltage loop: down the panel's curve, to and fro, and sudden stops."""

import math
from functools import partial

from mpptgen.hil.commissioning.driver import BenchDriver
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.rest import Rest

_RESPONSE_S = 0.012
_PROOF_S = 0.06  # for which the controller tests its readings after a start
_LOOP_TICKS = 12  # over which a brisk loop takes a step
_MOST_STAIRS, _KEPT_STAIRS, _READINGS = 80, 5, 8


def record_steps(levels: BenchLevels, rest: Rest, driver: BenchDriver, rounds: int) -> None:
    device, converter = driver.device, levels.config.converter
    stairs_v, current_a = _descend(levels, rest, driver)
    low_v = stairs_v[-1]
    high_v = min(low_v + _largest_step_v(levels, rest), stairs_v[1])
    refill_s = 1e-6 * converter.c_in_uf * (rest.means["v_pv"] - low_v) / current_a
    for round_ in range(rounds):
        for v_pv in (high_v, low_v):
            driver.capture(_RESPONSE_S, partial(device.arm_voltage, v_pv))
        # A change of mode stops the gates at once, and the panel then fills Cin.
        driver.capture(_RESPONSE_S + 2.5 * refill_s, partial(device.arm_duty, 0))
        if round_ < rounds - 1:
            _start(driver, stairs_v[1])
            for v_pv in stairs_v[2:]:
                device.arm_voltage(v_pv)
                driver.wait(_RESPONSE_S / 4)
            driver.wait(_RESPONSE_S)


def _start(driver: BenchDriver, v_pv: float) -> None:
    driver.device.arm_voltage(v_pv)
    driver.wait_to_run()
    driver.wait(_PROOF_S)


def _largest_step_v(levels: BenchLevels, rest: Rest) -> float:
    """One to which Cin adds about half of the most current, at the LC's pace or the loop's."""
    converter, v_oc = levels.config.converter, rest.means["v_pv"]
    ring_ohm = math.sqrt(converter.inductance_uh / converter.c_in_uf)
    ring_ohm /= levels.input_share("i_inductor", v_oc, rest.means["v_out"])
    loop_ohm = _LOOP_TICKS / (1e-6 * converter.c_in_uf * converter.tick_hz)
    return min(0.5 * levels.most_a * min(ring_ohm, loop_ohm), 0.08 * v_oc)


def _descend(levels: BenchLevels, rest: Rest, driver: BenchDriver) -> tuple[list[float], float]:
    """Return the voltages on the way to the most current or the lowest voltage, and that current.

    The curve bends downward, so the slope of one stair bounds the current of the next.
    """
    v_oc, v_out = rest.means["v_pv"], rest.means["v_out"]
    lowest_v = levels.lowest_v(v_oc, v_out)
    surge_v = _largest_step_v(levels, rest)
    every = math.ceil((v_oc - lowest_v) / surge_v / _KEPT_STAIRS)
    stairs_v = [v_oc, v_oc - min(surge_v, 0.5 * levels.most_a / levels.stiffest_siemens)]
    _start(driver, stairs_v[1])
    driver.capture(_RESPONSE_S)
    current_a = _current_a(levels, rest, driver)
    while len(stairs_v) < _MOST_STAIRS:
        siemens = max(current_a, 0.05 * levels.most_a) / (v_oc - stairs_v[-1])
        step_v = min(surge_v, (levels.most_a - current_a) / siemens, stairs_v[-1] - lowest_v)
        if step_v < (stairs_v[-2] - stairs_v[-1]) / 5:
            break
        stairs_v.append(stairs_v[-1] - step_v)
        step = partial(driver.device.arm_voltage, stairs_v[-1])
        if len(stairs_v) % every == 0:
            driver.capture(_RESPONSE_S, step)
        else:
            step()
            driver.wait(_RESPONSE_S / 2)
        current_a = _current_a(levels, rest, driver)
    return stairs_v, max(current_a, 0.05 * levels.most_a)


def _current_a(levels: BenchLevels, rest: Rest, driver: BenchDriver) -> float:
    """The panel's, by the sensor that shows the most."""
    now = driver.device.average(_READINGS)
    return max(
        (now[name] - rest.means[name]) * levels.input_share(name, now["v_pv"], now["v_out"])
        for name in levels.currents
    )
