"""What an emulated board is really wired to, of which its firmware and its host know nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from mpptgen.config import Config
from mpptgen.errors import InputError, suggestion
from mpptgen.hardware.boards import wire
from mpptgen.hardware.channels import fitted_channels
from mpptgen.project import Project
from mpptgen.sim import AGED, Plant, Scenario, constant, curve_at
from mpptgen.sim.plant.catalog import find_plant
from mpptgen.sim.plant.hardware import at_rest

GATE_FAULTS = ("inverted", "dead", "swapped")
_LONGEST_SESSION_S = 30 * 86_400.0
_MOST_LIGHT = 1500


@dataclass(frozen=True)
class HiddenHardware:
    plant: Plant = AGED
    light_w_m2: float | None = None  # None: what the command calls for
    swap: tuple[str, ...] = ()  # two sensors, each on the other's pin
    gate: str = ""  # one of GATE_FAULTS

    @classmethod
    def parse(cls, plant: Plant | str, changes: Iterable[str] = ()) -> Self:
        """A named plant, with changes such as `c_in_scale=1.5`, `v_out.gain=0.8` or `gate=dead`."""
        hidden = cls(find_plant(plant))
        for change in changes:
            key, equals, value = change.lower().replace(" ", "").partition("=")
            if not (key and equals and value):
                raise InputError(f"--hidden {change}: write KEY=VALUE, as in v_out.gain=0.8")
            if key == "swap":
                hidden = replace(hidden, swap=tuple(value.split(",")))
            elif key == "gate":
                hidden = replace(hidden, gate=value)
            elif key == "light_w_m2":
                hidden = replace(hidden, light_w_m2=_light(value))
            else:
                name, _, error = key.partition(".")
                values: dict[str, Any] = {name: {error: value} if error else value}
                hidden = replace(hidden, plant=hidden.plant.changed(**values))
        return hidden

    def check(self, config: Config) -> None:
        """Refuse a fault of something that this design does not have."""
        sensors = [channel.quantity for channel in fitted_channels(config)]
        if self.swap and not (len(self.swap) == len({*self.swap} & {*sensors}) == 2):
            raise InputError(f"swap takes two of {', '.join(sensors)}, with a comma between them")
        if self.gate not in ("", *GATE_FAULTS):
            raise InputError(f"gate={self.gate}: {suggestion(self.gate, GATE_FAULTS)}")
        if self.gate == "swapped" and not config.converter.synchronous:
            raise InputError("gate=swapped needs the two gates of a synchronous stage")

    def scenario(self) -> Scenario:
        light_w_m2 = 1000.0 if self.light_w_m2 is None else self.light_w_m2
        return constant(light_w_m2, duration_s=_LONGEST_SESSION_S)

    def pin_order(self, config: Config) -> list[int]:
        """For each analog pin, in the order of `wiring.scales`, whose signal is on it."""
        names = [c.name for c in fitted_channels(config) if c.quantity in self.swap]
        other, sensors = dict(zip(names, names[::-1], strict=True)), list(wire(config).scales)
        return [sensors.index(other.get(name, name)) for name in sensors]

    def switches(self, duties: Sequence[float]) -> tuple[float, float]:
        """How long the main switch and the rectifier conduct, for these duties on the gate pins."""
        main, rectifier = duties
        if self.gate == "swapped":
            return rectifier, main
        return {"inverted": 1 - main, "dead": 0.0}.get(self.gate, main), rectifier

    def meter(self, project: Project) -> dict[str, float]:
        """What a true meter reads before the first pulse."""
        curve = curve_at(project, self.scenario(), 0, self.plant)
        true = at_rest(project.config, self.plant, curve)[1]
        values = {"v_pv": true.v_pv, "v_out": true.v_out, "i_sc": float(curve.current[0])}
        return {name: value for name, value in values.items() if value > 0}


def _light(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) > _MOST_LIGHT:
        raise InputError(f"light_w_m2 is a number from 0 to {_MOST_LIGHT}, not {text}")
    return float(text)
