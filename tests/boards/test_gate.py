"""Every state of the gate, on each board's own image."""

import pytest

from mpptgen.control import Fault, State
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import Command, ResetCause
from mpptgen.hil.emulator.chip import HARD_FAULT, NMI, WatchdogReset
from mpptgen.hil.emulator.machine import Machine
from tests.support.bench import after_each_write


def test_the_gate_is_driven_low_first_and_stays_low_through_start_up(bench, monkeypatch):
    levels = []
    after_each_write(monkeypatch, lambda *_: levels.append(bench.gate))
    Machine.reset(bench.machine, "power")
    driven_from = levels.index(0)
    assert driven_from < 18 < len(levels)
    assert set(levels[:driven_from]) == {None} and set(levels[driven_from:]) == {0}


def test_the_gate_stays_low_until_it_is_armed(bench):
    assert set(bench.run(200)) == {0}
    assert not bench.chip.bus["TIM_BDTR_MOE"]


def test_disarming_turns_the_gate_off_within_a_tick(bench):
    bench.start_switching()
    assert bench.chip.pins.level(bench.wiring.pins["led"])
    bench.device.disarm()
    assert set(bench.run(100)) == {0}
    assert not bench.chip.pins.level(bench.wiring.pins["led"])


def test_each_duty_acts_one_tick_later_rounded_to_the_nearest_count(bench):
    bench.start_switching()
    counts, checked = bench.wiring.pwm_counts, set()
    for _ in range(30):
        asked = bench.device.status().duty
        bench.run()
        assert abs(bench.gate - asked) <= 0.500001 / counts
        checked.add(asked)
    assert len(checked) > 10


def test_the_adc_is_triggered_in_the_middle_of_the_pulse(bench):
    bench.start_switching()
    half_a_count = 0.51 / bench.wiring.pwm_counts
    assert bench.chip.timer.trigger_share() == pytest.approx(bench.gate / 2, abs=half_a_count)


@pytest.mark.thorough
def test_a_tick_is_as_long_as_the_config_says(bench, other_bench):
    for chip in (bench.chip, other_bench.chip):
        tick_cycles = chip.sampler.periods_per_tick * chip.sampler.period_cycles
        assert chip.clocks.rates.core_hz / tick_cycles == 10_000


# While it delivers, the controller takes an over-voltage for a battery that has opened.
OVER_A_TRIP = [
    ({"v_out": 60.4}, {State.TRIPPED: Fault.OVER_VOLTAGE, State.NO_BATTERY: Fault.NONE}),
    ({"i_pv": 13.2}, {State.TRIPPED: Fault.OVER_CURRENT}),
]


@pytest.mark.parametrize("spike", [{"v_out": 82.0}, {"i_pv": 16.4}])
def test_one_or_two_bad_scans_in_a_row_trip_nothing_wherever_they_fall(bench, spike):
    bench.start_switching()
    # Two in every tick would be a lasting false current, which the start rightly distrusts.
    for is_bad in [1, 0, 0, 0, 0, 0, 0] * 10 + [1, 1, *[0] * 39] * 10:
        bench.put(**spike if is_bad else {})
        bench.machine.advance(periods=1)
        assert bench.chip.timer.is_enabled
    assert bench.device.status().fault == Fault.NONE


@pytest.mark.parametrize("periods_into_the_tick", [0, 8, 9])
@pytest.mark.parametrize(("fault", "outcomes"), OVER_A_TRIP)
def test_a_true_fault_stops_the_gate_at_its_third_scan(
    bench, other_bench, fault, outcomes, periods_into_the_tick
):
    for rig in (bench, other_bench):
        rig.start_switching()
        for _ in range(rig.chip.sampler.periods_to_tick + periods_into_the_tick):
            rig.machine.advance(periods=1)
        rig.put(**fault)
        for _ in range(3):
            rig.machine.advance(periods=1)
        assert rig.gate == 0
        assert set(rig.run(10)) == {0}
        status = rig.device.status()
        assert (status.state, status.fault) in outcomes.items()


def test_a_reading_just_under_the_trip_levels_leaves_the_gate_on(bench):
    bench.start_switching()
    bench.put(v_out=59.95, i_pv=12.98)
    bench.machine.advance(periods=5)
    assert bench.gate > 0


def test_the_fast_trip_is_ready_again_after_it_has_acted(bench):
    bench.run(3, v_out=65)
    bench.run()
    bench.start_switching()
    bench.put(v_out=61)
    bench.machine.advance(periods=3)
    assert bench.gate == 0


def test_the_fast_trip_outranks_every_other_interrupt(bench):
    mcu = bench.wiring.board.mcu
    irqs = mcu.irq_of("ADC1"), mcu.irq_of("USART2"), bench.chip.bus.irqs["DMA"]
    trip, uart, control = map(bench.chip.priority, irqs)
    assert trip < uart < control


def test_a_pulse_on_the_break_input_stops_the_gate_without_the_core(bench, other_bench):
    for rig in (bench, other_bench):
        rig.start_switching()
        rig.machine.drive(rig.wiring.pins["break"], high=False)
        assert rig.gate == 0
        rig.machine.drive(rig.wiring.pins["break"], high=True)
        assert set(rig.run(100)) == {0}
        assert rig.device.status().fault == Fault.BREAK_INPUT


def test_arming_does_not_start_the_gate_while_the_break_input_is_low(bench):
    bench.machine.drive(bench.wiring.pins["break"], high=False)
    bench.device.arm()
    assert set(bench.run(200)) == {0}


def test_a_trip_just_before_the_first_pulse_is_not_overridden(bench, monkeypatch):
    def strike(bus, address):
        if address == bus.address("TIM_BDTR") and bus["TIM_BDTR_MOE"]:
            bus["TIM_SR_BIF"] = 1  # as if the break had come and gone an instant earlier

    after_each_write(monkeypatch, strike)
    bench.device.arm()
    assert set(bench.run(200)) == {0}
    assert bench.device.status().fault == Fault.BREAK_INPUT


def test_serial_traffic_between_ticks_is_no_overrun(bench):
    bench.start_switching()
    for share_of_a_tick in (1.5, 1.9, 1.99, 1.999):
        bench.chip.core.meter.cycles = bench.chip.sampler.scanned_at + int(
            share_of_a_tick * bench.wiring.board.clock_hz / 10_000
        )
        bench.run()
    assert bench.device.status().overruns == 0


def test_a_step_that_overruns_its_tick_trips(bench, monkeypatch):
    bench.start_switching()

    def dawdle(bus, address):
        if address == bus.address("DMA_IFCR"):
            bench.chip.core.meter.cycles += bench.wiring.board.clock_hz // 10_000

    after_each_write(monkeypatch, dawdle)
    assert bench.run() == [0]
    status = bench.device.status()
    assert (status.fault, status.overruns) == (Fault.OVERRUN, 1)


@pytest.mark.parametrize("exception", [HARD_FAULT, NMI])
def test_a_fault_turns_the_gate_off_until_the_watchdog_resets_the_chip(bench, exception):
    bench.start_switching()
    with pytest.raises(WatchdogReset):
        bench.chip.core.interrupt(exception, bench.chip.run)
    assert bench.gate == 0


def test_a_debuggers_halt_stops_the_timer(bench):
    assert bench.chip.bus[f"DBG_APB2FZ_DBG_{bench.wiring.board.timer}_STOP"]


def test_the_watchdog_is_fed_while_the_control_loop_runs_and_not_by_serial_traffic(bench):
    bench.run(700)
    assert bench.device.status().ticks > 700
    bench.chip.bus["STREAM0_CR_EN"] = 0
    with pytest.raises(LinkError, match="watchdog"):
        for _ in range(50):  # ms
            bench.chip.core.meter.cycles += bench.wiring.board.clock_hz // 1000
            bench.device.status()


def test_hil_mode_keeps_the_gate_off_while_its_controller_asks_for_a_duty(bench):
    bench.start_switching()
    request = bench.device.link.request
    request(Command.HIL_BEGIN)
    request(Command.HIL_ARM)
    request(Command.HIL_STEP, [37_000, 0, 51_200, 25_000, 0])
    duties = [(request(Command.HIL_STEP, [0] * 5)[0], *bench.run()) for _ in range(400)]
    asked, on_the_pin = zip(*duties, strict=True)
    assert max(asked) > 0 and set(on_the_pin) == {0}


@pytest.mark.parametrize(
    ("cause", "arms"), [("power", True), ("pin", True), ("software", False), ("watchdog", False)]
)
def test_only_a_power_up_or_the_reset_pin_arms_at_once(other_bench, cause, arms):
    other_bench.reset(cause)
    assert other_bench.device.reset_cause == ResetCause[cause.upper()]
    assert any(other_bench.run(400)) == arms


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("nucleo-f446re", "RCC_CR_PLLRDY"),
        ("nucleo-f446re", "PWR_CSR_VOSRDY"),
        ("nucleo-f446re", "ADC1_SR_EOC"),
        ("nucleo-g474re", "RCC_CFGR_SWS"),
        ("nucleo-g474re", "ADC1_CR_ADCAL"),
        ("nucleo-g071rb", "RCC_CR_PLLRDY"),
        ("nucleo-g071rb", "ADC1_SR_ADRDY"),
        ("nucleo-g071rb", "ADC1_SR_CCRDY"),
    ],
)
def test_a_chip_that_does_not_start_still_answers_and_keeps_the_gate_low(make_bench, name, flag):
    bench = make_bench(name, dead_flags=[flag])
    assert not bench.device.ready
    with pytest.raises(LinkError, match="did not start"):
        bench.device.arm()
    assert bench.gate == 0
    assert bench.chip.pins.function(bench.wiring.pins["gate"]) is None


def test_a_g0_that_was_blank_at_power_up_does_not_reset_into_the_bootloader(make_bench):
    assert not make_bench("nucleo-g071rb").chip.bus["FLASH_ACR_EMPTY"]
