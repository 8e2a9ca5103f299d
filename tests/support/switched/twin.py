"""The same board and sky in the simulator's terms, so that the two plants can be compared."""

from dataclasses import replace

import numpy as np

from mpptgen import sim
from tests.support.switched.firmware import PWM_COUNTS
from tests.support.switched.skies import SETTLE_S


def plant_like(board):
    def sensor(errors):
        same = ("filter_us", "filter_scale", "gain", "noise_lsb")
        shares = {"offset_share": errors.offset, "drift_share": errors.drift}
        spikes = {"spike_rate": board.spike_rate, "spike_lsb": board.spike_lsb}
        return {key: getattr(errors, key) for key in same} | shares | spikes

    return sim.NOMINAL.changed(
        photocurrent_scale=board.soiling, saturation_current_scale=board.ageing,
        resistance_series_scale=board.ageing, temp_cell={"offset": board.thermometer_k},
        cell_tau_ms=board.tau_ms, inductance_scale=board.inductance,
        inductance_drop=board.inductance_drop, c_in_scale=board.c_in, c_in_esr_mohm=board.esr_mohm,
        c_out_esr_mohm=board.esr_mohm, duty_offset=board.duty_offset, battery_ripple=board.ripple,
        battery_ripple_hz=board.ripple_hz, adc_nonlinearity_lsb=board.bow_lsb,
        v_pv=sensor(board.v_pv), v_out=sensor(board.v_out),
        **dict.fromkeys(("i_pv", "i_inductor", "i_out"), sensor(board.current)),
    )  # fmt: skip


def scenario_like(sky, settle_s=SETTLE_S):
    if sky.spot_cells:
        light = {"spots": np.repeat(sky.shares[:, :, :-1], sky.spot_cells, 2)}
    else:
        light = {"shade": sky.shares[:, :, 0]} if sky.shares.shape[1] > 1 else {}
    scenario = sim.Scenario.of(sky.time_s, sky.sun_w_m2, sky.degc, **light)
    return replace(scenario, settle_s=settle_s, holds_charge=True, breakdown_v=-30)


def simulated(project, board, scenario, seed=0, **options):
    """The simulator's `Run`."""
    project = project.changed(converter={"pwm_counts": PWM_COUNTS})
    result = sim.simulate(project, scenario, None, plant_like(board), seed=seed, **options)
    return next(iter(result.runs.values()))
