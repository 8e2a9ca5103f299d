"""How far one capture is from the circuit's response to its duties."""

import math

import numpy as np
from scipy.special import ndtr

from mpptgen.hardware.boards import pwm_counts
from mpptgen.hil.commissioning.circuit import SENSED, CaptureStart, FittedParts, Switching, respond
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.rest import Rest
from mpptgen.hil.commissioning.signals import steady_readings
from mpptgen.hil.commissioning.unknowns import Unknown
from mpptgen.hil.monitor.capture import Capture, Floats


class CaptureTrial:
    """One capture, with the unknowns that are its own."""

    def __init__(
        self,
        levels: BenchLevels,
        rest: Rest,
        capture: Capture,
        shared: dict[str, Unknown],
        noises: dict[str, float],
    ) -> None:
        converter, self._shared = levels.config.converter, shared
        self._names = list(capture.readings)
        self._columns = [SENSED.index(name) for name in self._names]
        self._readings = np.column_stack(list(capture.readings.values()))
        counts = converter.pwm_counts or pwm_counts(levels.config)
        duty = np.round(capture.duty * counts) / counts
        self._gates = np.column_stack([duty, capture.rectifier_duty])
        ring_rad = 1e6 / math.sqrt(converter.inductance_uh * converter.c_in_uf) / converter.tick_hz
        self._switching = Switching(
            float(levels.is_buck), 1 / converter.switching_hz, 1 / converter.tick_hz,
            max(math.ceil(8 * ring_rad), 4),
        )  # fmt: skip

        head = {name: float(np.median(v[:9])) for name, v in capture.readings.items()}
        v_pv, v_out = head["v_pv"], steady_readings(capture, rest.ripple_hz)["v_out"]
        first = levels.currents[0]
        i_inductor = (head[first] - rest.means[first]) * (
            levels.input_share(first, v_pv, v_out.mean)
            / levels.input_share("i_inductor", v_pv, v_out.mean)
        )
        at_rest = rest.sensors["v_out"]
        ripple_v = 2 * math.hypot(at_rest.sine, at_rest.cosine) + 1e-3
        start = {
            "v_pv": Unknown(v_pv, 0.04 * abs(v_pv) + 0.01, False),
            "i_inductor": Unknown(max(i_inductor, 0), 0.3 * levels.stage.inductor_limit_a, False),
            "light": Unknown(1, 0.005),
            "battery_v": Unknown(at_rest.mean, 0.003),
            "ripple_sine_v": Unknown(v_out.sine, ripple_v, False),
            "ripple_cosine_v": Unknown(v_out.cosine, ripple_v, False),
        }
        filters = [Unknown(0, 0.05 * levels.full_scale(name), False) for name in self._names]
        self.unknowns = [*(start[name] for name in CaptureStart._fields), *filters]

        noise = [max(rest.sensors[name].noise, noises[name]) for name in self._names]
        self._noise = np.tile(noise, (len(duty), 1))
        if "i_inductor" in self._names:
            # One sample a period is not the mean of a current that stops within it.
            shown_a = np.abs(capture.readings["i_inductor"] - rest.means["i_inductor"])
            half_ripple_a = levels.half_ripple_a(duty, v_pv, v_out.mean)
            stops = (shown_a < 1.6 * half_ripple_a) & (capture.rectifier_duty == 0)
            self._noise[:, self._names.index("i_inductor")] += stops * half_ripple_a
        self._clipped = [k for k, name in enumerate(self._names) if rest.clips(name)]

    def errors(self, x: Floats) -> Floats:
        """Over the noise, with every unknown `x` spreads from its guess: the shared ones first."""
        values = [
            u.at(k)
            for u, k in zip((*self._shared.values(), *self.unknowns), x.tolist(), strict=True)
        ]
        shared = dict(zip(self._shared, values, strict=False))
        own, sensors = values[len(shared) :], len(self._names)
        gains = np.array([shared.get(f"{name}.gain", 1.0) for name in self._names])
        offsets = np.array([shared.get(f"{name}.offset", 0.0) for name in self._names])
        first = np.zeros(len(SENSED))
        first[self._columns] = own[-sensors:]
        start = CaptureStart(*own[:-sensors])
        readings = respond(
            FittedParts(*(shared[name] for name in FittedParts._fields)),
            start._replace(battery_v=start.battery_v / shared["v_out.gain"]),
            self._switching,
            self._gates,
            np.array([shared.get(f"{name}.lag_s", 1.0) for name in SENSED]),
            first,
        )
        readings = readings[:, self._columns] * gains + offsets
        for k in self._clipped:  # the mean of a noisy reading that cannot go below 0
            z = readings[:, k] / self._noise[:, k]
            readings[:, k] = self._noise[:, k] * (z * ndtr(z) + np.exp(-z * z / 2) / math.tau**0.5)
        errors: Floats = ((readings - self._readings) / self._noise).ravel()
        return np.nan_to_num(errors, nan=1e6, posinf=1e6, neginf=-1e6)
