"""What can be checked before any pulse: the gates at rest, and each sensor's level and noise."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from mpptgen.control.sensor_settings import MOST_OFFSET
from mpptgen.hardware.boards.sensors import ADC_COUNTS, Line, sensor_scales
from mpptgen.hardware.channels import fitted_channels
from mpptgen.hil.commissioning.checklist import Checklist
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.signals import SteadyReading, find_ripple_hz, steady_readings
from mpptgen.hil.device.status import BoardStatus
from mpptgen.hil.monitor.calibration import UNCONFIRMED_SHIFT_MAX
from mpptgen.hil.monitor.capture import Capture

MOST_GAIN_ERROR, WORTH_CALIBRATING = 0.05, 0.005  # of a voltage
USUAL_OFFSET = 0.025  # of a current's full scale
MOST_NOISE_LSB = 30  # of 12 bits
_LEAST_HEADROOM = 0.04  # between the two voltages


@dataclass(frozen=True)
class Rest:
    """The board with its gates off."""

    capture: Capture
    ripple_hz: float
    sensors: dict[str, SteadyReading]

    @classmethod
    def of(cls, capture: Capture) -> "Rest":
        ripple_hz = find_ripple_hz(capture)
        return cls(capture, ripple_hz, steady_readings(capture, ripple_hz))

    @property
    def means(self) -> dict[str, float]:
        return {name: sensor.mean for name, sensor in self.sensors.items()}

    def clips(self, sensor: str) -> bool:
        """Whether its zero is at or below the bottom of its ADC's range."""
        return sensor == "i_pv" and self.capture.readings[sensor].min() == 0

    def noise_lsb(self, levels: BenchLevels) -> dict[str, float]:
        return {name: sensor.noise / levels.lsb(name) for name, sensor in self.sensors.items()}


def check_rest(
    levels: BenchLevels,
    rest: Rest,
    meter: Mapping[str, float],
    checklist: Checklist,
    emulated: bool,
) -> None:
    means = rest.means
    if fault := next(_level_faults(levels, means, meter), None):
        name, found, advice = fault
        if pair := _swapped_pair(levels, means, meter):
            swapped = f"{pair[0]} and {pair[1]} are swapped: check their pins under [board]"
            if not name.endswith("scale") or {"v_pv", "v_out"} <= meter.keys():
                checklist.stop("channels", found, f"It all fits if {swapped}.")
            advice += f" Or else {swapped}."  # one wrong divider may look the same
        checklist.stop(name, found, advice)
    checklist.ok("gates at rest", "no switch conducts")
    for name in ("v_pv", "v_out"):
        _report_scale(name, means[name], meter.get(name), checklist, emulated)
    for name in levels.currents:
        found = f"{means[name]:+.3f} A with no current"
        if abs(means[name]) > USUAL_OFFSET * levels.full_scale(name):
            checklist.note(f"{name} offset", found, f"Check board.{name}_zero_v.")
        else:
            checklist.ok(f"{name} offset", found)
    _check_noise(levels, rest, checklist)


def _level_faults(
    levels: BenchLevels, means: Mapping[str, float], meter: Mapping[str, float]
) -> Iterator[tuple[str, str, str]]:
    """The name of each check that these readings fail, what was found, and what to do."""
    config, v_pv, v_out = levels.config, means["v_pv"], means["v_out"]
    both = f"the panel reads {v_pv:.2f} V and the output {v_out:.2f} V"
    polarity = "Switch the power off. The driver inverts, or the switch is shorted"
    if levels.is_buck and 0 < v_out * (1 - _LEAST_HEADROOM) < v_pv < v_out * (1 + _LEAST_HEADROOM):
        advice = f"{polarity}; or else the panel is dark."
        yield "gates at rest", f"{both}, as if the main switch were on", advice
    if not levels.is_buck and abs(v_pv) < 0.05 * levels.stage.peak[0] < v_out:
        advice = f"{polarity}; or else the panel is dark or not connected."
        yield "gates at rest", f"{both}, as if the main switch were on", advice
    for name in levels.currents:
        if abs(means[name]) > MOST_OFFSET * levels.full_scale(name):
            advice = (
                f"If none flows, check its pin and board.{name}_zero_v. If it does, a gate is on."
            )
            yield f"{name} offset", f"{means[name]:+.2f} A with the gates off", advice
    windows = {
        "v_pv": (0.5 * levels.stage.peak[0], 1.05 * levels.stage.cold_v_oc, "panel"),
        "v_out": (0.95 * config.battery.min_v, 1.02 * config.limits.v_out_limit_v, "battery"),
    }
    for name, (lowest, highest, source) in windows.items():
        divider = f"Check its divider against sensors.{name}_full_scale_v"
        if name in meter and abs(means[name] / meter[name] - 1) > MOST_GAIN_ERROR:
            yield f"{name} scale", _beside_meter(means[name], meter[name]), f"{divider}."
        elif not lowest <= means[name] <= highest:
            found = f"{means[name]:.2f} V, and the {source} gives {lowest:.1f} to {highest:.1f} V"
            state = f"{'lit' if source == 'panel' else 'connected'} and is the config's"
            yield f"{name} scale", found, f"{divider}, and that the {source} is {state}."
    low_v, high_v = (v_out, v_pv) if levels.is_buck else (v_pv, v_out)
    if high_v < (1 + _LEAST_HEADROOM) * low_v:
        side = "above" if levels.is_buck else "below"
        advice = "Check both dividers, that the battery is connected, and that no switch is on."
        yield "voltages", f"{both}, and the panel must be well {side} the output", advice


def _swapped_pair(
    levels: BenchLevels, means: Mapping[str, float], meter: Mapping[str, float]
) -> tuple[str, str] | None:
    """Two sensors that pass every check if each is read from the other's pin."""
    lines = {n: s for n, s in sensor_scales(levels.config).items() if isinstance(s, Line)}

    def read_as(name: str, other: str) -> float:
        counts = lines[other].counts(1000 * means[other])
        return (lines[name].span * counts / ADC_COUNTS + lines[name].offset) / 1000

    for a, b in combinations(means, 2):
        exchanged = {**means, a: read_as(a, b), b: read_as(b, a)}
        if not any(_level_faults(levels, exchanged, meter)):
            return a, b
    return None


def _beside_meter(shown: float, true: float) -> str:
    return f"{shown:.2f} V, {100 * (shown / true - 1):+.1f} % from the meter's {true:.2f} V"


def _report_scale(
    name: str, shown: float, true: float | None, checklist: Checklist, emulated: bool
) -> None:
    if true is None:
        found = f"{shown:.2f} V is plausible, but no meter has confirmed it"
        checklist.note(f"{name} scale", found, f"Give --meter {name}=VOLTS before you charge.")
    elif abs(shown / true - 1) > WORTH_CALIBRATING:
        # Without --emulate, an emulated board's error would be stored in a real one.
        command = "mpptgen monitor" + " --emulate" * emulated
        command += f" --calibrate {name}={true:.2f}@{shown:.2f}"
        advice = f"Correct it: {command}"
        if name == "v_out" and abs(round(shown, 2) / round(true, 2) - 1) > UNCONFIRMED_SHIFT_MAX:
            advice = f"Read the meter again, and correct it: {command} --calibrate v_out=AGAIN"
        checklist.note(f"{name} scale", _beside_meter(shown, true), advice)
    else:
        checklist.ok(f"{name} scale", _beside_meter(shown, true))


def _check_noise(levels: BenchLevels, rest: Rest, checklist: Checklist) -> None:
    noise_lsb = rest.noise_lsb(levels)
    found = ", ".join(f"{name} {lsb:.1f}" for name, lsb in noise_lsb.items()) + " LSB rms"
    for name, other in (("v_pv", "v_out"), ("v_out", "v_pv")):
        if noise_lsb[name] < 0.01 and noise_lsb[other] > 1:
            checklist.stop("noise", f"{found}: {name} never moves", "Its sensor is stuck.")
    if max(noise_lsb.values()) > MOST_NOISE_LSB * 2 ** (levels.config.sensors.adc_bits - 12):
        checklist.stop("noise", found, "Look for a floating pin, a long ground wire or no filter.")
    checklist.ok("noise", found)


def check_slow_sensors(levels: BenchLevels, status: BoardStatus, checklist: Checklist) -> None:
    """Tracking goes on without these, and a charger that lacks one waits by itself."""
    for channel in fitted_channels(levels.config):
        name, value = channel.quantity, status.readings[channel.quantity]
        if math.isnan(value):
            checklist.note(name, "no reading", "Its thermistor is open or shorted.")
        elif name not in levels.sensors:
            checklist.ok(name, f"{value:.4g} {channel.unit}".strip())
