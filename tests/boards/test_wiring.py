import numpy as np
import pytest

from mpptgen.config import Config
from mpptgen.errors import InputError
from mpptgen.hardware.boards import wire
from tests.support.bench import NUCLEOS


def wired(**sections):
    return wire(Config.model_validate(sections))


def synchronous(converter=(), **sections):
    return {"converter": {"synchronous": True, **dict(converter)}, **sections}


@pytest.mark.parametrize(
    ("name", "counts"), [("nucleo-f446re", 1680), ("nucleo-g474re", 1700), ("nucleo-g071rb", 1280)]
)
def test_the_duty_has_a_step_for_every_cycle_of_the_timer(name, counts):
    assert wired(board={"name": name}).pwm_counts == counts


@pytest.mark.parametrize("typed", ["PC6", "pc6", " PC_6 "])
def test_a_pin_may_be_typed_as_people_spell_it(typed):
    assert wired(board={"gate_pin": typed}).pins["gate"] == "PC6"


def test_a_pin_may_go_by_its_label_on_the_arduino_connector():
    assert wired(board={"v_out_pin": "a2"}).pins["v_out"] == "PA4"


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"board": {"name": "nucleo-f446"}}, "did you mean nucleo-f446re"),
        ({"board": {"gate_pin": "PA0"}}, "gate_pin.*PWM timer.*PC6, PC7, PC8$"),
        ({"board": {"name": "nucleo-g474re", "gate_pin": "PA9"}}, "bootloader"),
        ({"board": {"break_pin": "PB12"}}, "break_pin.*break input"),
        ({"board": {"v_pv_pin": "PA2"}}, "v_pv_pin.*serial port"),
        ({"board": {"v_pv_pin": "PA5"}}, "LED"),
        ({"board": {"v_pv_pin": "PB5"}}, "not an input of ADC1 or ADC2; choose from PA1, PA4, PA7"),
        ({"board": {"temp_pin": "PZ99"}}, "temp_pin"),
        ({"board": {"v_pv_pin": "PA0"}}, "v_pv_pin = .PA0. is taken by the i_pv pin"),
        ({"board": {"v_pv_pin": "D12"}}, "taken by the break pin, PA6"),
        ({"board": {"ntc_pull_up_ohm": 470}}, "ntc_pull_up_ohm"),
        ({"board": {"ntc_pull_up_ohm": 1e6}}, "ntc_pull_up_ohm"),
        (synchronous(board={"rectifier_pin": "PB1"}), "is not TIM8_CH1N.*choose from PA7$"),
        (synchronous(board={"gate_pin": "PC7", "rectifier_pin": "PB14"}), "bootloader drives"),
        (synchronous(converter={"dead_time_ns": 2000}), "dead_time_ns = 2000.*at most 1250"),
        (
            {
                "board": {"name": "nucleo-g071rb", "i_inductor_pin": "PA4"},
                "sensors": {"currents": ["inductor"]},
            },
            "must come first.*as on PA0, PB12, PC4, PC5",
        ),
        ({"sensors": {"adc_bits": 10}}, "12 bits"),
        ({"converter": {"switching_hz": 105_000}}, "multiple of converter.tick_hz"),
        ({"converter": {"switching_hz": 500_000}}, "only up to 401333 Hz"),
    ],
)
def test_what_the_board_cannot_do_is_refused_with_the_cause(sections, cause):
    with pytest.raises(InputError, match=cause):
        wired(**sections)


def test_a_sensor_that_is_not_fitted_leaves_its_pin_free():
    wiring = wired(sensors={"inputs": ["current"]}, board={"v_out_pin": "PC1"})
    assert list(wiring.scales) == ["i_pv", "v_pv", "v_out"]


@pytest.mark.parametrize("name", NUCLEOS)
def test_faster_switching_shortens_the_sampling_time(name):
    slow, fast = (
        wired(board={"name": name}, converter={"switching_hz": hz}) for hz in (100_000, 300_000)
    )
    assert fast.scans[0].sample_time < slow.scans[0].sample_time


def test_the_thermistor_follows_the_makers_resistance_at_its_two_rated_points():
    ntc = wired().scales["temp"]
    ohms = [10_000, 10_000 * np.exp(3435 * (1 / 358.15 - 1 / 298.15))]  # B25/85, by definition
    counts = [4096 * ohm / (ohm + 10_000) for ohm in ohms]
    assert np.interp(counts, np.arange(65) * 64, ntc.table_cdegc()) == pytest.approx(
        [2500, 8500], abs=10
    )
