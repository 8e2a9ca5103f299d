"""The named plants, and random ones from the ranges of ordinary boards and panels."""

import re
from typing import Any

import numpy as np

from mpptgen.errors import InputError, suggestion
from mpptgen.sim.plant.parameters import Plant


def _currents(**errors: float) -> dict[str, Any]:
    """The same errors in whichever current sensors are fitted."""
    return dict.fromkeys(("i_pv", "i_inductor", "i_out"), errors)


NOMINAL = Plant()
IDEAL = AGED = NOMINAL.changed(
    photocurrent_scale=0.95,
    saturation_current_scale=1.3,
    resistance_series_scale=1.3,
    temp_cell={"offset": -3},
    poa_global={"gain": 1.05},
)
CAREFUL = IDEAL.changed(
    cell_tau_ms=0.1,
    inductance_drop=0.25,
    c_in_esr_mohm=30,
    c_out_esr_mohm=20,
    duty_offset=0.003,
    adc_nonlinearity_lsb=1.5,
    v_pv={"gain": 0.992, "offset_share": 0.0005, "filter_us": 20, "filter_scale": 1.1},
    v_out={"gain": 1.005, "offset_share": -0.0005, "filter_us": 20, "filter_scale": 1.3},
    **_currents(gain=1.015, offset_share=0.002, drift_share=0.0005, filter_us=50, filter_scale=0.9),
)
MODERN = CAREFUL.changed(cell_tau_ms=1.5, battery_ripple=0.015)
_SPIKES = {"spike_rate": 1e-5, "spike_lsb": 500}
HOBBY = CAREFUL.changed(
    **{name: {"filter_us": 200, "noise_lsb": 3, **_SPIKES} for name in ("v_pv", "v_out")},
    **_currents(filter_us=300, noise_lsb=8, offset_share=0.008, drift_share=0.003, **_SPIKES),
)
PLANTS = {"nominal": NOMINAL, "ideal": IDEAL, "careful": CAREFUL, "modern": MODERN, "hobby": HOBBY}


def find_plant(name: Plant | str, seed: int = 0) -> Plant:
    """One of `PLANTS`, `random` for the draw of `seed`, or `random:7` for that of 7."""
    if isinstance(name, Plant):
        return name
    key = name.strip().lower()
    if match := re.fullmatch(r"random(?::(\d{1,18}))?", key):
        return random_plant(int(match[1] or seed))
    if key not in PLANTS:
        raise InputError(f"no plant is called {name}; {suggestion(key, [*PLANTS, 'random'])}")
    return PLANTS[key]


def random_plant(seed: int) -> Plant:
    """Every effect at once, each anywhere in its ordinary range.

    A config that declares `v_pv.filter_us` and `i_pv.filter_us` is then up to 30 % off.
    """
    rng = np.random.default_rng([seed, 6])

    def about(middle: float, spread: float) -> float:
        return rng.uniform(middle - spread, middle + spread)

    def between(low: float, high: float) -> float:
        """Evenly over the decades."""
        return float(low * (high / low) ** rng.random())

    def sensor(filter_us: float, noise_lsb: float, offset: float, drift: float) -> dict[str, float]:
        return {
            "gain": about(1, 0.02),
            "offset_share": about(0, offset),
            "drift_share": about(0, drift),
            "filter_us": filter_us,
            "filter_scale": about(1, 0.3),
            "noise_lsb": noise_lsb,
            **spikes,
        }

    spikes = {"spike_rate": between(1e-5, 1e-4), "spike_lsb": between(100, 700)}
    v_filter_us, i_filter_us = between(14, 1540), between(14, 1540)
    v_noise_lsb, i_noise_lsb = sorted([between(1, 12), between(1, 12)])
    return IDEAL.changed(
        cell_tau_ms=between(0.1, 2),
        inductance_scale=about(1, 0.3),
        inductance_drop=rng.uniform(0, 1 / 3),
        c_in_scale=between(0.7, 2),
        c_out_scale=about(1, 0.2),
        c_in_esr_mohm=between(5, 100),
        c_out_esr_mohm=between(5, 100),
        duty_offset=about(0, 0.01),
        battery_ripple=rng.uniform(0, 0.03),
        battery_ripple_hz=float(rng.choice([100, 120])),
        adc_nonlinearity_lsb=about(0, 2),
        **{name: sensor(v_filter_us, v_noise_lsb, 0.001, 0) for name in ("v_pv", "v_out")},
        **{name: sensor(i_filter_us, i_noise_lsb, 0.02, 0.005) for name in _currents()},
    )
