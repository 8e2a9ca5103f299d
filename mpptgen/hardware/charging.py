"""What follows from a battery's chemistry, cells and capacity, and how far a config may move it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from mpptgen.config import Config
from mpptgen.config.battery import MOST_BATTERY_MOHM, MOST_BATTERY_V
from mpptgen.config.stated import unstated, value_of
from mpptgen.hardware.channels import TEMP_BATTERY
from mpptgen.hardware.chemistries import CHEMISTRIES, NEVER, Chemistry, Choice

CABLES_MOHM = 10.0
PRECHARGE_RATE = Choice(0.1, 0.01, 0.2)
RESTART_GAP_V = 0.05  # of a cell, below the voltage at which it was left
MOST_TRIP_OVER_MAX = 1.08
LEAST_DERATING_K = 2


@dataclass(frozen=True)
class Pack:
    """A battery with a chemistry. It reads only the keys that the config states."""

    config: Config
    chemistry: Chemistry
    cells: int

    @classmethod
    def of(cls, config: Config) -> Self | None:
        name, cells = config.battery.chemistry, config.battery.cells
        return cls(config, CHEMISTRIES[name], cells) if name and cells else None

    def __str__(self) -> str:
        cells = f"{self.cells} cell" + "s" * (self.cells > 1)
        return f"{cells} of {self.chemistry.title}, {self.capacity_ah:g} Ah"

    @property
    def capacity_ah(self) -> float:
        return self.config.battery.capacity_ah

    def volts(self, cell_v: float) -> float:
        return round(self.cells * cell_v, 6)

    def choices(self) -> dict[str, Choice]:
        """By key. Each follows from the values of those before it."""
        kind, cells, charging = self.chemistry, self.cells, self.config.charging
        found: dict[str, Choice] = {}

        def choose(key: str, choice: Choice) -> float:
            found[key] = choice
            return self._stated(key, choice.usual)

        choose("battery.min_v", Choice(kind.empty_v, kind.dead_v, kind.flat_v).times(cells))
        choose("battery.nominal_v", Choice(1, 0.95, 1.05).times(self.volts(kind.nominal_v)))
        equalize = kind.equalize_v.times(cells)
        equalize_v = choose("charging.equalize_v", equalize) * bool(charging.equalize_days)
        absorption = kind.absorption_v.times(cells)
        top_v = max(self.volts(kind.max_v), min(equalize_v, equalize.highest))
        max_v = choose("battery.max_v", Choice(top_v, max(absorption.lowest, equalize_v), top_v))

        # A stated limit is the charging voltage, as it is without a chemistry.
        limit_v = self._stated("limits.v_out_limit_v", 0)
        if limit_v and not equalize_v and not self._compensates:
            absorption = absorption._replace(usual=min(limit_v, absorption.highest))
        absorption = absorption.up_to(max(min(max_v, limit_v or max_v), absorption.lowest))
        absorption_v = choose("charging.absorption_v", absorption)
        float_v = choose("charging.float_v", kind.float_v.times(cells).up_to(absorption_v))
        restart = Choice(kind.restart_v, kind.flat_v, kind.max_v).times(cells)
        left_at_v = float_v or absorption_v
        choose("charging.restart_v", restart.up_to(left_at_v - self.volts(RESTART_GAP_V)))

        cooling_k = 25 - choose("charging.coldest_degc", kind.coldest_degc)
        choose("charging.hottest_degc", kind.hottest_degc)
        mv_per_k = choose("charging.compensation_mv_per_k", kind.compensation_mv_per_k)
        rise_v = self.volts(-mv_per_k / 1000 * cooling_k) * self._compensates
        needed_v = max(min(absorption_v + rise_v, absorption.highest), equalize_v)
        most_v = min(max(self.volts(kind.absorption_v.highest), equalize_v), max_v)
        choose("limits.v_out_limit_v", Choice(needed_v, max(absorption.lowest, equalize_v), most_v))

        choose("limits.i_out_limit_a", kind.rate.times(self.capacity_ah))
        choose("charging.tail_a", kind.tail_rate.times(self.capacity_ah))
        choose("charging.precharge_a", PRECHARGE_RATE.times(self.capacity_ah))
        return found

    def values(self, section: str) -> dict[str, float]:
        """The usual values of a section's keys."""
        ohm = self.cells * self.chemistry.ohm_ah / self.capacity_ah
        mohm = round(min(1000 * ohm + CABLES_MOHM, MOST_BATTERY_MOHM), 1)
        usual = {key: choice.usual for key, choice in self.choices().items()}
        usual |= {"battery.resistance_mohm": mohm, "charging.wake_bms": self.may_wake}
        prefix = f"{section}."
        return {key.removeprefix(prefix): usual[key] for key in usual if key.startswith(prefix)}

    def summary(self) -> list[str]:
        """Of a completed config, for `Project.summary`."""
        keys = self.config.charging
        then = f"float at {keys.float_v:g} V" if keys.float_v else "rest"
        equalize = f", equalise at {keys.equalize_v:g} V" * bool(keys.equalize_days)
        stages = f"absorption at {keys.absorption_v:g} V{equalize}, then {then}"
        blind = self.chemistry.is_lithium and not TEMP_BATTERY.is_fitted(self.config)
        frost = "Frost     with no battery thermometer, only a BMS stops charging below 0 °C"
        return [f"Stages    {stages}; restart below {keys.restart_v:g} V", *[frost] * blind]

    def value(self, key: str) -> float:
        return self._stated(key, self.choices()[key].usual)

    @property
    def may_wake(self) -> bool:
        """A boost could limit neither the current into a flat pack nor an open output's voltage."""
        return self.chemistry.is_lithium and self.config.converter.topology == "buck"

    @property
    def _compensates(self) -> bool:
        return TEMP_BATTERY.is_fitted(self.config) and not self.chemistry.is_lithium

    def _stated(self, key: str, otherwise: float) -> float:
        return otherwise if unstated(self.config, [key]) else value_of(self.config, key)


def charging_faults(config: Config) -> Iterator[str]:
    """Why the battery, as the config states it, cannot be charged safely."""
    battery, converter = config.battery, config.converter
    if converter.derate_to_degc < converter.derate_from_degc + LEAST_DERATING_K:
        yield (
            f"converter.derate_to_degc = {converter.derate_to_degc:g} must be at least "
            f"{LEAST_DERATING_K} K above derate_from_degc = {converter.derate_from_degc:g}"
        )
    if battery.chemistry is None:
        needing = [f"charging.{key}" for key in sorted(config.charging.model_fields_set)]
        needing += ["battery.cells"] * (battery.cells is not None)
        needing += ['"battery" in sensors.thermometers'] * TEMP_BATTERY.is_fitted(config)
        yield from (f"{key} needs battery.chemistry" for key in needing)
    elif battery.kind != "battery":
        yield f'battery.kind = "{battery.kind}" has no chemistry: remove it, and state its voltages'
    elif (pack := Pack.of(config)) is None or unstated(config, ["battery.capacity_ah"]):
        yield "battery.chemistry needs battery.cells and battery.capacity_ah"
    else:
        yield from _pack_faults(pack)


def _pack_faults(pack: Pack) -> Iterator[str]:
    config, kind = pack.config, pack.chemistry
    if (max_v := pack.volts(kind.max_v)) > MOST_BATTERY_V:
        yield f"battery.cells = {pack.cells} makes {max_v:g} V, and the most is {MOST_BATTERY_V} V"
    if config.charging.equalize_days and kind.equalize_v == NEVER:
        yield f"charging.equalize_days: equalising would ruin {kind.title}; it is for flooded cells"
    if config.charging.wake_bms and not pack.may_wake:
        yield "charging.wake_bms needs a lithium battery, and a buck: a boost cannot do it safely"
    for key, (_, lowest, highest) in pack.choices().items():
        if unstated(config, [key]) or lowest <= (value := value_of(config, key)) <= highest:
            continue
        if lowest == highest == 0:
            yield f"{key} = {value:g} does not apply to {kind.title}: remove it"
        elif (key, value) != ("charging.float_v", 0):
            yield f"{key} = {value:g} must be from {lowest:g} to {highest:g} for {pack}"
            return  # the bounds of the later keys follow from this one


def trip_faults(config: Config) -> Iterator[str]:
    """Of a completed config."""
    trip_v, most_v = config.limits.v_out_trip_v, MOST_TRIP_OVER_MAX * config.battery.max_v
    if (pack := Pack.of(config)) and trip_v > most_v:
        is_derived = unstated(config, ["limits.v_out_trip_v"])
        yield (
            f"limits.v_out_trip_v = {trip_v:g} must be at most {most_v:.4g} for {pack}"
            + ": the sensor's noise needs it so high, so lower sensors.v_out_full_scale_v"
            * bool(is_derived)
        )
