"""Shares the sensors out among the ADCs. Each ADC scans its own once in every PWM period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mpptgen.errors import InputError
from mpptgen.hardware.boards.board import Board

_SCAN_SHARE_OF_PERIOD = 0.86  # the rest covers the trigger's latency, of a few ADC cycles
_LONGEST_USEFUL_SAMPLE_S = 0.75e-6  # longer would push the later channels away from mid-pulse
RIPPLING = "i_inductor"  # only in the middle of the pulse does it show its mean


@dataclass(frozen=True)
class AdcPlan:
    adc: str
    channels: dict[str, int]  # by sensor, in the order of the scan
    sample_time: int  # an index into the chip's sample_cycles
    duration_s: float


def plan_scans(
    board: Board,
    pins: Mapping[str, str],
    sensors: Sequence[str],
    guarded: Sequence[str],
    switching_hz: int,
) -> list[AdcPlan]:
    """`sensors` are in the order in which they are best sampled. The longest scan comes first."""
    kind, inputs = board.mcu.family.adc, {adc: board.mcu.adc_channels(adc) for adc in board.adcs}
    scans: dict[str, dict[str, int]] = {adc: {} for adc in board.adcs}
    for sensor in sensors:
        able = [adc for adc in board.adcs if pins[sensor] in board.analog_pins(sensor, adc)]
        if sensor in guarded:
            able = [adc for adc in able if len(scans[adc].keys() & guarded) < kind.watchdogs]
        if not able:
            raise InputError(
                f"{' and '.join(guarded)} each need an analog watchdog, and an ADC of the "
                f"{board.chip} has one: put them on pins that two ADCs can share out"
            )
        scans[able[0]][sensor] = inputs[able[0]][pins[sensor]]
    plans = [_plan(board, adc, scan, switching_hz) for adc, scan in scans.items() if scan]
    # With no multiplexer before the DMA, the first stream can serve only the first ADC.
    is_tied = "stm32g" not in board.ports
    return sorted(plans, key=lambda plan: plan.adc if is_tied else -plan.duration_s)


def _plan(board: Board, adc: str, channels: dict[str, int], switching_hz: int) -> AdcPlan:
    kind = board.mcu.family.adc
    if kind.scans_in_channel_order:
        channels = _in_channel_order(board, adc, channels)
    needed_s = 1e-6 * max(board.input_of(sensor).sample_us for sensor in channels)
    sample_s = [cycles / kind.clock_hz for cycles in kind.sample_cycles]
    enough = [k for k, s in enumerate(sample_s) if s >= needed_s] or [len(sample_s) - 1]
    durations_s = {
        k: len(channels) * (sample_s[k] + kind.conversion_cycles / kind.clock_hz)
        for k in enough
        if k == enough[0] or sample_s[k] <= _LONGEST_USEFUL_SAMPLE_S
    }
    fastest_hz = {k: int(_SCAN_SHARE_OF_PERIOD / s + 1e-6) for k, s in durations_s.items()}
    if not (fitting := [k for k, hz in fastest_hz.items() if switching_hz <= hz]):
        raise InputError(
            f"converter.switching_hz = {switching_hz}: the {board.name} can sample "
            f"{len(channels)} sensors in every period only up to {fastest_hz[enough[0]]} Hz"
        )
    return AdcPlan(adc, channels, fitting[-1], durations_s[fitting[-1]])


def _in_channel_order(board: Board, adc: str, channels: dict[str, int]) -> dict[str, int]:
    """Upward, or downward if that puts the inductor's current first."""
    upward = sorted(channels.items(), key=lambda item: item[1])
    if RIPPLING not in channels or upward[0][0] == RIPPLING:
        return dict(upward)
    if upward[-1][0] != RIPPLING:
        others = range(upward[0][1], upward[-1][1] + 1)
        able = [pin for pin, n in board.mcu.adc_channels(adc).items() if n not in others]
        raise InputError(
            f"the {board.chip} scans its channels in order, and the inductor's current must come "
            "first: give it the lowest or the highest channel of all the sensors"
            + (f", as on {', '.join(able)}" if able else "")
        )
    return dict(reversed(upward))
