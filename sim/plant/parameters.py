"""How the real hardware differs from the config, which is all that the controller knows."""

from typing import Any, Self

from pydantic import Field, field_validator

from mpptgen.config import validate
from mpptgen.config.section import Section


class Sensor(Section):
    """A reading is `gain` x the truth + `offset` + noise, in V, A, °C or W/m²."""

    gain: float = Field(1.0, ge=-100, le=100)
    offset: float = Field(0.0, ge=-1e7, le=1e7)
    noise: float = Field(0.0, ge=0, le=1e7, description="rms, on top of the ADC's")
    stuck: bool = Field(False, description="repeats its last reading")
    reads: float | None = Field(None, ge=-1e7, le=1e7, description="has failed to this value")


class AdcSensor(Sensor):
    """A voltage or a current. A `_share` is of its full scale."""

    filter_us: float = Field(0.0, ge=0, le=1e5, description="if the config declares none")
    filter_scale: float = Field(1.0, ge=0, le=100, description="of either filter")
    offset_share: float = Field(0.0, ge=-1, le=1)
    drift_share: float = Field(0.0, ge=-1, le=1, description="the offset swings this far in 10 min")
    noise_lsb: float | None = Field(None, ge=0, le=1000, description="rms; unset: the config's")
    spike_rate: float = Field(0.0, ge=0, le=0.1, description="the share of samples that are hit")
    spike_lsb: float = Field(700.0, ge=0, le=65_536, description="the largest, of either sign")


class Plant(Section):
    """The defaults are exactly the hardware of the config. Each `_scale` multiplies its value."""

    photocurrent_scale: float = Field(1.0, ge=0.01, le=10)
    saturation_current_scale: float = Field(1.0, ge=0.01, le=100)
    resistance_series_scale: float = Field(1.0, ge=0.01, le=100)
    cell_tau_ms: float = Field(0.0, ge=0, le=20, description="stored charge over diode current")
    panel_connected: bool = True

    inductance_scale: float = Field(1.0, ge=0.1, le=10)
    inductance_drop: float = Field(0.0, ge=0, le=0.7, description="share lost at the current limit")
    c_in_scale: float = Field(1.0, ge=0.1, le=10)
    c_out_scale: float = Field(1.0, ge=0.1, le=10)
    c_in_esr_mohm: float = Field(0.0, ge=0, le=500)
    c_out_esr_mohm: float = Field(0.0, ge=0, le=500)
    resistance_scale: float = Field(1.0, ge=0, le=10)
    duty_offset: float = Field(0.0, ge=-0.1, le=0.1, description="added to any duty above 0")
    duty_delay_ticks: int = Field(1, ge=0, le=1, description="0 if the controller adds its own")
    bootstrap_hold_ms: float = Field(5.0, gt=0, description="of a synchronous stage's high side")

    battery_connected: bool = True
    battery_v: float | None = Field(None, ge=0, le=600, description="at rest; unset: nominal")
    battery_charge: float | None = Field(None, ge=0, le=1, description="or its state of charge")
    battery_cells: int | None = Field(None, ge=1, le=200, description="unset: the config's")
    battery_degc: float = Field(25.0, ge=-60, le=100)
    capacity_scale: float = Field(1.0, ge=1e-4, le=100, description="hastens it, at the same ohms")
    bms: bool = Field(False, description="opens when a cell is too high, and sleeps when too low")
    bms_asleep: bool = Field(False, description="it starts so")
    bms_allows: bool = Field(True, description="the level of its allow-to-charge output")
    heatsink_degc: float = Field(25.0, ge=-60, le=200)
    battery_ripple: float = Field(0.0, ge=0, le=0.2, description="amplitude over its voltage")
    battery_ripple_hz: float = Field(100.0, gt=0, le=400)
    load_w: float = Field(0.0, ge=0, le=1e5, description="a resistor, rated at nominal voltage")

    noise_scale: float = Field(1.0, ge=0, le=100, description="of the ADC's noise")
    adc_nonlinearity_lsb: float = Field(0.0, ge=-20, le=20)
    v_pv: AdcSensor = Field(default_factory=AdcSensor)
    i_pv: AdcSensor = Field(default_factory=AdcSensor)
    v_out: AdcSensor = Field(default_factory=AdcSensor)
    i_inductor: AdcSensor = Field(default_factory=AdcSensor)
    i_out: AdcSensor = Field(default_factory=AdcSensor)
    temp_cell: Sensor = Field(default_factory=Sensor)
    poa_global: Sensor = Field(default_factory=Sensor)
    temp_battery: Sensor = Field(default_factory=Sensor)
    temp_heatsink: Sensor = Field(default_factory=Sensor)
    charge_allowed: Sensor = Field(default_factory=Sensor)

    @field_validator("v_pv", "i_pv", "v_out", "i_inductor", "i_out", mode="before")
    @classmethod
    def _any_sensor_will_do(cls, sensor: Any) -> Any:
        return sensor.model_dump() if isinstance(sensor, Sensor) else sensor

    def changed(self, **changes: Any) -> Self:
        """A copy with other values, as in `changed(battery_v=44, v_out={"noise": 0.5})`."""
        return validate(type(self), merged(self.model_dump(), changes), "plant")


def merged(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A change to one error of a sensor keeps its others."""
    return values | {
        key: values[key] | new
        if isinstance(new, dict) and isinstance(values.get(key), dict)
        else new
        for key, new in changes.items()
    }
