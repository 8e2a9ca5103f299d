"""The first pulses. The duty rises from far below the one at which current could build up.

There the inductor empties in every period, so its size bounds the current whatever the sensors
say. A wrong sign or a swapped channel shows before the duty gets further.
"""

import math
from dataclasses import dataclass, field

from mpptgen.hil.commissioning.driver import BenchDriver
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.rest import USUAL_OFFSET, Rest
from mpptgen.hil.commissioning.signals import steady_readings

BALANCE_SHARES = (0.3, 0.5, 0.65, 0.78)  # of the duty at which conduction would be continuous
MOST_MISMATCH = 0.11  # of the voltages and the duty: two gains, the duty's offset and ripple
SURELY_CONTINUOUS = 2.5  # half ripples
_ENOUGH_SHARE = 0.6  # of the most current
_KNEE_SAG, _KNEE_WIDTH = 0.2, 0.08  # of the open-circuit voltage
_SIGMAS = 6
_DIVIDERS = "Check both dividers against their full scales in [sensors], and their pins"


@dataclass
class FirstPulses:
    levels: BenchLevels
    rest: Rest
    driver: BenchDriver
    duty: float = 0.0
    means: dict[str, float] = field(default_factory=dict)
    doubt: dict[str, float] = field(default_factory=dict)  # a change within this may be noise
    siemens: float = math.inf  # of the source at open circuit, by the config's inductor

    def run(self) -> bool:
        """Return whether the duty has vouched for the ratio of the voltages."""
        levels, at_rest = self.levels, self.rest.means
        balance = float(levels.stage.duty(at_rest["v_pv"], at_rest["v_out"]))
        self.driver.device.arm_duty(0)
        self.driver.wait_to_run()
        for share in BALANCE_SHARES:
            if not (follows := self._hold(share * balance, 0.02)):
                break
            # A large sag is a soft source's, and no large current's, if a sensor says so too.
            is_gentle = self._is_as_pulsed() or not self._is_enough()
            if is_gentle and self._sag_v > self.doubt["v_pv"]:
                self.siemens = self._pulsed_a() / self._sag_v
            if self._is_enough():
                break
        while follows and not self._is_enough():
            follows = self._hold(self._next_duty(), 0.01)
        if not follows and ((status := self.driver.wait(0)).limit or not self.means):
            advice = "It needs a battery that is not full, and may be charged."
            self.driver.checklist.stop(
                "start", f"the duty is held back ({status.condition})", advice
            )
        self._check_gates()
        # The controller gives up on a duty that is well past the balance and draws too little.
        if self._mismatch() < -MOST_MISMATCH * (1 if follows else 0.6):
            self._stop_at_ratio("")
        self._check_currents()
        return self._check_ratio()

    def _next_duty(self) -> float:
        """One that cannot take the current from enough to over the most."""
        levels, v_out = self.levels, self.means["v_out"]
        step_v = min(0.4 * levels.most_a / self._siemens, 0.04 * self.rest.means["v_pv"])
        v_pv = levels.balanced_v(self.duty, v_out)
        step_v = max(step_v, (v_pv - 1.25 * self.means["v_pv"]) / 2)
        return float(levels.stage.duty(v_pv - step_v, v_out))

    def _hold(self, duty: float, seconds: float) -> bool:
        """False, and the last readings stand, if the controller does not keep to that duty."""
        driver, rest = self.driver, self.rest
        driver.device.arm_duty(duty)
        driver.wait_until(lambda now: now.duty > duty - 1e-4, 2 * (duty - self.duty) + 0.08)
        capture = driver.capture(seconds)
        if capture.duty.mean() < 0.95 * duty:
            return False
        self.duty = float(capture.duty.mean())
        per_root = math.sqrt(1 / len(capture.duty) + 1 / len(rest.capture.duty))
        for name, sensor in steady_readings(capture, rest.ripple_hz).items():
            noise = max(sensor.noise, rest.sensors[name].noise)
            self.means[name] = sensor.mean
            self.doubt[name] = _SIGMAS * noise * per_root + 2 * self.levels.lsb(name)
        self._check_directions()
        return self.duty > duty - 0.002

    def _change(self, name: str) -> float:
        return self.means[name] - self.rest.means[name]

    @property
    def _sag_v(self) -> float:
        return -self._change("v_pv")

    @property
    def _siemens(self) -> float:
        return min(self.siemens, 1.5 * self.levels.stiffest_siemens)

    def _share(self, name: str) -> float:
        return self.levels.input_share(name, self.means["v_pv"], self.means["v_out"])

    def _shown_a(self, name: str) -> float:
        """The panel's current, as this sensor has it."""
        return self._change(name) * self._share(name)

    def _hidden_a(self, name: str) -> float:
        """What a sensor whose zero is below its ADC's range may leave out."""
        return USUAL_OFFSET * self.levels.full_scale(name) * self.rest.clips(name)

    def _pulsed_a(self) -> float:
        """The panel's current in discontinuous conduction, by the config's inductor."""
        v_pv, v_out = self.means["v_pv"], self.means["v_out"]
        flowing = min(self.duty / max(float(self.levels.stage.duty(v_pv, v_out)), 1e-3), 1)
        half_ripple_a = float(self.levels.half_ripple_a(self.duty, v_pv, v_out))
        return half_ripple_a * flowing * self._share("i_inductor")

    def _is_as_pulsed(self) -> bool:
        pulsed_a = self._pulsed_a()
        return pulsed_a / 2 < max(map(self._shown_a, self.levels.currents)) < 2 * pulsed_a

    def _inferred_a(self) -> float:
        """The panel's current by its sag alone, within a factor of about two."""
        width_v = _KNEE_WIDTH * self.rest.means["v_pv"]
        return self._siemens * width_v * -math.expm1(-max(self._sag_v, 0) / width_v)

    def _mismatch(self) -> float:
        """The log of the panel's voltage by the duty, over its reading. Pulses raise it."""
        balanced_v = self.levels.balanced_v(self.duty, self.means["v_out"])
        return math.log(max(balanced_v, 0.1) / max(self.means["v_pv"], 0.1))

    def _is_enough(self) -> bool:
        levels, enough_a = self.levels, _ENOUGH_SHARE * self.levels.most_a
        v_oc, v_out = self.rest.means["v_pv"], self.rest.means["v_out"]
        shown_a = [self._shown_a(name) for name in levels.currents]
        return (
            max(shown_a) > enough_a
            or (self._inferred_a() > enough_a and min(shown_a) < self._inferred_a() / 10)
            or self._inferred_a() > max(levels.most_a, 4 * max(shown_a))
            or self.means["v_pv"] < max((1 - _KNEE_SAG) * v_oc, levels.lowest_v(v_oc, v_out))
            or self._mismatch() < -MOST_MISMATCH
        )

    def _check_directions(self) -> None:
        stop, at = self.driver.checklist.stop, f"at a duty of {self.duty:.3f}"
        rise_v, fall_v = self._change("v_pv"), -self._change("v_out")
        if fall_v > self.doubt["v_out"] + 0.003 * self.means["v_out"] and fall_v > 2 * self._sag_v:
            found = f"{at} the output's reading falls by {fall_v:.2f} V, in place of the panel's"
            stop("channels", found, "v_pv and v_out are swapped: check their pins under [board].")
        if rise_v > self.doubt["v_pv"] + 0.02 * self.means["v_pv"]:
            advice = (
                "The gates are swapped, so that the battery feeds the panel; or the sun came out."
            )
            stop("gates", f"{at} the panel's voltage rises by {rise_v:.2f} V", advice)
        for name in self.levels.currents:
            if self._change(name) < -self.doubt[name] - 0.001 * self.levels.full_scale(name):
                advice = "Its sensor is reversed, or on another pin: it must rise with the power."
                if self.levels.config.converter.synchronous and self._sag_v < self.doubt["v_pv"]:
                    advice += " Or else the two gates are swapped."
                stop(f"{name} sign", f"{self._change(name):+.3f} A {at}", advice)

    def _check_gates(self) -> None:
        checklist, at = self.driver.checklist, f"at a duty of {self.duty:.3f}"
        blind = all(self._change(name) < self.doubt[name] for name in self.levels.currents)
        if blind and self._sag_v < self.doubt["v_pv"]:
            advice = "Check the gate's pin and polarity, the driver's supply, and the switch."
            checklist.stop("gates", f"nothing moves {at}", advice)
        checklist.ok("gates", f"{at} the panel sags by {self._sag_v:.2f} V")

    def _check_currents(self) -> None:
        checklist, at = self.driver.checklist, f"at a duty of {self.duty:.3f}"
        for name in self.levels.currents:
            found = f"{self._change(name):+.3f} A {at}"
            if self._change(name) < self.doubt[name]:
                advice = "Its sensor is reversed or dead; or else the light is very weak."
                checklist.stop(f"{name} sign", f"{found}, though the panel sags", advice)
            most_a = self._shown_a(name) + self._hidden_a(name) + self.doubt[name]
            others_a = max(map(self._shown_a, self.levels.currents))
            if most_a < max(self._inferred_a() / 4, others_a / 1.4):
                found += ", far less than the panel's sag or another sensor shows"
                advice = f"Check sensors.{name}_full_scale_a, and that no two currents are swapped."
                checklist.stop(f"{name} scale", found, advice)
            checklist.ok(f"{name} sign", found)

    def _check_ratio(self) -> bool:
        v_pv, v_out = self.means["v_pv"], self.means["v_out"]
        shown_a = max(map(self._shown_a, self.levels.currents))
        if self._mismatch() > MOST_MISMATCH and shown_a > SURELY_CONTINUOUS * self._pulsed_a():
            self._stop_at_ratio("; or else the inductor is under half of the config's")
        half_ripple_a = self.levels.half_ripple_a(self.duty, v_pv, v_out)
        return bool(shown_a / self._share("i_inductor") >= SURELY_CONTINUOUS * half_ripple_a)

    def _stop_at_ratio(self, or_else: str) -> None:
        v_pv, v_out = self.means["v_pv"], self.means["v_out"]
        found = (
            f"a duty of {self.duty:.3f} and {v_out:.2f} V at the output mean a panel at "
            f"{self.levels.balanced_v(self.duty, v_out):.2f} V, and it reads {v_pv:.2f} V"
        )
        self.driver.checklist.stop("ratio of the voltages", found, f"{_DIVIDERS}{or_else}.")
