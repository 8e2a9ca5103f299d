"""How fast the control step has to run for the converter's parts, and how fast it can."""

import math

from mpptgen.hardware.boards import board_of
from mpptgen.hardware.boards.wiring import (
    FAST_SENSORS,
    INSTRUCTIONS_PER_CONVERSION,
    MOST_PERIODS_PER_TICK,
)
from mpptgen.hardware.channels import fitted_channels
from mpptgen.hardware.stages import Stage

USUAL_HZ, SLOWEST_HZ, FASTEST_HZ = 10_000, 1_000, 50_000
MOST_PEAK_OVER_TRIP = 1.15
LOWEST_C_OUT_SHARE = 0.9
# From the opening of the battery until the gates are off: with sound sensors, and a stuck one.
DELAY_TICKS, BLIND_DELAY_TICKS = 2.2, 4.5
# The stage's law cannot check a discontinuous current: there, only stillness shows a stuck reading.
STILLNESS_TICKS = 20
# How far the input LC may ring in a tick.
LEAST_RING_RAD, BEST_RING_RAD, MOST_DAMPED_RAD = 0.01, 0.8, 1.05

# The emulator counts no cycles. Loads, taken branches and flash wait states cost a second one,
# and the interrupt's own work and the serial link need their share of the tick.
CYCLES_PER_INSTRUCTION, TICK_SHARE = 2, 0.8
WORST_TICK_INSTRUCTIONS = {"cortex-m0plus": 2250, "cortex-m4": 1650}
# What an M0+ needs on top: for a buck or a current other than the panel's, and for each current
# beyond the first.
M0_OTHER_STAGE_INSTRUCTIONS, M0_CURRENT_INSTRUCTIONS = 500, 200


def ring_rad_s(stage: Stage) -> float:
    converter = stage.config.converter
    return 1e6 / math.sqrt(converter.inductance_uh * converter.c_in_uf)


def bounds_the_output(stage: Stage, tick_hz: float, delay_ticks: float, c_out_uf: float) -> bool:
    """Whether the output stays within 15 % of its trip level when the battery opens."""
    delay_s = delay_ticks / tick_hz + 0.5e-6 * stage.config.sensors.v_filter_us
    peak_v = stage.unplugged_peak_v(delay_s, LOWEST_C_OUT_SHARE * c_out_uf)
    return peak_v <= MOST_PEAK_OVER_TRIP * stage.config.limits.v_out_trip_v


def _bounds_it_blind(stage: Stage, tick_hz: float) -> bool:
    """The same if the output's reading sticks at that moment, at full power or in weaker light."""
    config, c_out_uf = stage.config, stage.config.converter.c_out_uf
    share = stage.shares(float(stage.duty(stage.peak[0], config.limits.v_out_limit_v)))[1]
    pumped_uc = 1e6 * share * stage.ripple_a / 2 * STILLNESS_TICKS / tick_hz
    peak_v = config.limits.v_out_limit_v + pumped_uc / (LOWEST_C_OUT_SHARE * c_out_uf)
    return peak_v <= MOST_PEAK_OVER_TRIP * config.limits.v_out_trip_v and bounds_the_output(
        stage, tick_hz, BLIND_DELAY_TICKS, c_out_uf
    )


def _worst_tick_instructions(stage: Stage) -> int:
    """An estimate, with the default net. The build counts them."""
    config, cpu = stage.config, board_of(stage.config).cpu
    instructions, currents = WORST_TICK_INSTRUCTIONS[cpu], config.sensors.currents
    if cpu == "cortex-m0plus":
        is_other = config.converter.topology == "buck" or set(currents) != {"panel"}
        instructions += M0_OTHER_STAGE_INSTRUCTIONS * is_other
        instructions += M0_CURRENT_INSTRUCTIONS * (len(currents) - 1)
    return instructions


def possible_ticks_hz(stage: Stage) -> list[int]:
    """Whole numbers of PWM periods that the chip has time for, from the slowest up."""
    board, switching_hz = board_of(stage.config), stage.config.converter.switching_hz
    fast = sum(channel.name in FAST_SENSORS for channel in fitted_channels(stage.config))
    averaging = INSTRUCTIONS_PER_CONVERSION * fast * switching_hz
    spare = board.clock_hz * TICK_SHARE / CYCLES_PER_INSTRUCTION - averaging
    fastest_hz = min(max(spare / _worst_tick_instructions(stage), 2 * SLOWEST_HZ), FASTEST_HZ)
    most = min(switching_hz // SLOWEST_HZ, MOST_PERIODS_PER_TICK)
    periods = range(most, math.ceil(switching_hz / fastest_hz) - 1, -1)
    exact = [switching_hz // count for count in periods if switching_hz % count == 0]
    return exact if exact and exact[-1] > fastest_hz / 4 else [switching_hz // n for n in periods]


def chosen_tick_hz(stage: Stage) -> int:
    """The slowest from 10 kHz up that suits the parts, or else the nearest to that."""
    ring, c_out_uf = ring_rad_s(stage), stage.config.converter.c_out_uf

    def shortcomings(tick_hz: int) -> tuple[float, ...]:
        return (
            not bounds_the_output(stage, tick_hz, DELAY_TICKS, c_out_uf),
            max(2 * LEAST_RING_RAD - ring / tick_hz, 0),
            ring / tick_hz > MOST_DAMPED_RAD,
            not _bounds_it_blind(stage, tick_hz) and 1 / tick_hz,
            max(ring / tick_hz - BEST_RING_RAD, 0),
            tick_hz < USUAL_HZ,
            abs(tick_hz - USUAL_HZ),
        )

    return min(possible_ticks_hz(stage), key=shortcomings)
