"""The figures of a design that the controller's settings are derived from."""

import math
from dataclasses import dataclass
from functools import cached_property

from mpptgen.config import Config
from mpptgen.control.loop_costs import LoopTask
from mpptgen.control.loop_gains import LoopGains, design_loop
from mpptgen.control.loop_model import LoopCircuit
from mpptgen.errors import InputError
from mpptgen.hardware.channels import I_INDUCTOR, I_OUT, I_PV, V_OUT, V_PV, SensorChannel
from mpptgen.hardware.stages import Stage, stage_of
from mpptgen.hardware.ticks import ring_rad_s
from mpptgen.panel import Panel

POWER_PER_W = 1000 / 1.024  # the unit of mppt_power()
NOISE_MARGIN = 2.0  # boards are often noisier than their configs say


@dataclass(frozen=True)
class Hardware:
    config: Config
    panel: Panel

    @cached_property
    def _stc(self) -> dict[str, float]:
        return {name: 1000 * float(x) for name, x in self.panel.key_points()._asdict().items()}

    @property
    def v_mp_mv(self) -> float:
        return self._stc["v_mp"]

    @property
    def v_oc_mv(self) -> float:
        return self._stc["v_oc"]

    @property
    def i_mp_ma(self) -> float:
        return self._stc["i_mp"]

    @property
    def i_sc_ma(self) -> float:
        return self._stc["i_sc"]

    @property
    def power(self) -> float:
        return self._stc["p_mp"] / 1000 * POWER_PER_W

    @property
    def power_dark(self) -> float:
        return max(self.power / 500, 1)

    @property
    def i_brightest_ma(self) -> float:
        """The bound that ends a search for peaks: the same for our tracker and its rivals."""
        return min(1.15 * self.i_mp_ma, 65535)

    @cached_property
    def curvature(self) -> float:
        """-P'' V² / P at the peak in half sun, from the single-diode equation."""
        diode, points = self.panel.diode(500, 40), self.panel.key_points(500, 40)
        diode_share = 1 - diode.resistance_series * points.i_mp / points.v_mp
        return float(2 + points.v_mp / diode.nNsVth * diode_share**2)

    @cached_property
    def open_circuit_ohm(self) -> float:
        """The curve's slope there, at STC."""
        diode = self.panel.diode(1000, 25)
        return float(diode.resistance_series + diode.nNsVth / diode.photocurrent)

    def lsb(self, full_scale: float) -> float:
        """One ADC count in mV or mA."""
        return 1000 * full_scale / (1 << self.config.sensors.adc_bits)

    def noise(self, full_scale: float) -> float:
        return self.lsb(full_scale) * max(self.config.sensors.noise_lsb, 1)

    def ticks(self, seconds: float) -> float:
        return seconds * self.config.converter.tick_hz

    @cached_property
    def stage(self) -> Stage:
        return stage_of(self.config, self.panel)

    @property
    def currents(self) -> tuple[SensorChannel, ...]:
        """Those that are fitted. The loop works from the first."""
        return tuple(c for c in (I_INDUCTOR, I_PV, I_OUT) if c.is_fitted(self.config))

    @property
    def channels(self) -> tuple[SensorChannel, ...]:
        """Those that are conditioned at every tick, in the order of `mppt_sensors_t`."""
        return (V_PV, V_OUT, *self.currents)

    def channel_noise(self, channel: SensorChannel) -> float:
        return self.noise((channel.full_scale(self.config) or 0) * (1 + channel.signed))

    @cached_property
    def shares(self) -> tuple[float, float]:
        """The input's and the output's current over the inductor's, at the rated peak."""
        duty = float(self.stage.duty(self.v_mp_mv / 1000, self.config.battery.nominal_v))
        return self.stage.shares(min(max(duty, 0.03), 0.97))

    @cached_property
    def circuit(self) -> LoopCircuit:
        converter, sensors = self.config.converter, self.config.sensors
        return LoopCircuit(
            tick_s=1 / converter.tick_hz,
            inductance_h=1e-6 * converter.inductance_uh,
            c_in_f=1e-6 * converter.c_in_uf,
            resistance_ohm=converter.resistance_mohm / 1000,
            share=self.shares[0],
            v_filter_s=1e-6 * sensors.v_filter_us,
            i_filter_s=1e-6 * sensors.i_filter_us,
            measures_inductor=self.currents[0] != I_PV,
        )

    @property
    def loop_noise_ma(self) -> float:
        """Of the loop's current. From the output's, Cout's share adds the noise of its voltage."""
        noise_ma, converter = self.channel_noise(self.currents[0]), self.config.converter
        if self.currents[0] != I_OUT:
            return noise_ma
        stored_ma = self.channel_noise(V_OUT) * 1e-6 * converter.c_out_uf * converter.tick_hz
        return math.hypot(noise_ma, stored_ma / 8) / self.shares[1]

    @cached_property
    def loop(self) -> LoopGains:
        battery = self.config.battery
        corners = ((1.15 * self.v_mp_mv, battery.min_v), (0.6 * self.v_mp_mv, battery.max_v))
        low, high = (
            self.stage.shares(float(self.stage.duty(mv / 1000, v)))[0] for mv, v in corners
        )
        task = LoopTask(
            v_mp_v=self.v_mp_mv / 1000,
            i_mp_a=self.i_mp_ma / 1000,
            open_circuit_ohm=self.open_circuit_ohm,
            shares=(low, high),
            noise_v=NOISE_MARGIN * self.channel_noise(V_PV) / 1000,
            noise_a=NOISE_MARGIN * self.loop_noise_ma / 1000,
        )
        if gains := design_loop(self.circuit, task):
            return gains
        ring_hz = ring_rad_s(self.stage) / math.tau
        raise InputError(
            f"the input LC rings at {ring_hz:.0f} Hz, and at converter.tick_hz = "
            f"{self.config.converter.tick_hz} no gains keep it steady: raise the tick, "
            "converter.c_in_uf or converter.inductance_uh, or check converter.resistance_mohm"
        )
