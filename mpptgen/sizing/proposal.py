"""`mpptgen size`: a whole power stage for a panel and a battery, and what to ask of each part."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mpptgen._support.tabular import Tabular
from mpptgen.codegen.refusals import refusals
from mpptgen.config import Config, validate
from mpptgen.config.writing import toml_section
from mpptgen.errors import InputError
from mpptgen.hardware.boards.design import own_values, with_board
from mpptgen.hardware.channels import CHANNELS
from mpptgen.hardware.stages import Stage, stage_of
from mpptgen.hardware.ticks import MOST_PEAK_OVER_TRIP
from mpptgen.losses import Assessment, assess
from mpptgen.margins.law import predicted_margins
from mpptgen.panel import Panel, resolve_panel
from mpptgen.project import BUILD_DIR, Project
from mpptgen.sizing.power import size_converter, stage_with, suitable_topology
from mpptgen.sizing.sensing import FILTERS, size_sensing
from mpptgen.sizing.series import CAPACITOR_V, E6, SWITCH_V, from_value, rating

KEPT_KEYS = {"topology", "synchronous", "dead_time_ns", "duty_max", "pwm_counts"}
WANTED_PHASE_MARGIN_DEG, WANTED_GAIN_MARGIN_DB, MOST_TRIES = (
    35.0,
    4.3,
    3,
)  # the C has about 1 dB less
OVER_RINGING, OVER_SURGE, OVER_RMS = 1.3, 1.15, 1.2  # a rating over its stress


class Requirement(NamedTuple):
    part: str
    value: str
    needs: str


@dataclass(frozen=True, repr=False)
class Proposal(Tabular):
    project: Project  # with the proposed sections in place
    converter: dict[str, Any]
    sensors: dict[str, Any]
    requirements: list[Requirement]
    assessment: Assessment

    @property
    def toml(self) -> str:
        """The two sections, to take the place of the config's own."""
        sections = toml_section("converter", self.converter), toml_section("sensors", self.sensors)
        return "\n\n".join(sections)

    def to_frame(self) -> pd.DataFrame:
        """A row for each part."""
        return pd.DataFrame(self.requirements)

    def _headline(self) -> str:
        converter, rated = self.project.config.converter, self.assessment
        return (
            f"A {'synchronous ' * converter.synchronous}{converter.topology} converter at "
            f"{converter.switching_hz / 1000:g} kHz: about {100 * rated.efficiency:.1f} % "
            f"efficient at {rated.rated_w:.0f} W"
        )


def size(
    config: Config,
    *,
    topology: str | None = None,
    synchronous: bool | None = None,
    switching_hz: int | None = None,
    build_dir: Path | str = BUILD_DIR,
    config_dir: Path = Path(),
) -> Proposal:
    """Propose [converter] and [sensors] for the rest of `config`, whose own parts need not fit.

    The topology is the one that is asked for, else the config's, else the one that suits.
    """
    config = with_board(config, config_dir)
    if any(section == "converter" for section, _ in config.board.brought):
        raise InputError(
            f"the {config.board.name} has its own power stage, so there is nothing to size: "
            "leave out [board], or name a Nucleo"
        )
    panel, stated = resolve_panel(config.panel, config_dir), own_values(config)
    asked = {"topology": topology, "synchronous": synchronous, "switching_hz": switching_hz}
    converter = {key: v for key, v in stated.get("converter", {}).items() if key in KEPT_KEYS}
    if topology and topology.lower() != config.converter.topology:
        converter.pop("duty_max", None)
    converter |= {key: value for key, value in asked.items() if value is not None}
    scales = {c.full_scale_key: c for c in CHANNELS if c.full_scale_key}
    sensors = {key: v for key, v in stated.get("sensors", {}).items() if key not in scales}

    def design(**more_sensors: Any) -> Config:
        sections = {"converter": converter, "sensors": sensors | more_sensors}
        return with_board(validate(Config, stated | sections, "size"), config_dir)

    # At first no sensor may bound a limit, nor widen it by being coarse.
    i_sc = float(panel.key_points().i_sc)
    roomy = {key: c.most_full_scale for key, c in scales.items()}
    roomy |= {"i_pv_full_scale_a": min(max(2 * i_sc, 0.1), 65), "noise_lsb": 0}
    roomy["v_out_full_scale_v"] = 1
    topology = converter.get("topology") or suitable_topology(design(**roomy), panel)
    converter = {"topology": topology, "synchronous": False} | converter
    converter |= size_converter(design(**roomy), panel)
    sensing = list(size_sensing(stage_with(design(**roomy), panel)))
    sensors |= {str(s.channel.full_scale_key): s.full_scale for s in sensing} | FILTERS

    tried: list[tuple[float, float, Project]] = []
    for c_in_uf in islice(from_value(E6, converter["c_in_uf"]), MOST_TRIES):
        converter["c_in_uf"] = c_in_uf
        project = _checked(design(), panel, Path(build_dir), config_dir)
        phase_deg, gain_db = predicted_margins(project)
        share = min(phase_deg / WANTED_PHASE_MARGIN_DEG, gain_db / WANTED_GAIN_MARGIN_DB)
        tried.append((share, c_in_uf, project))
        if share >= 1:
            break
    share, converter["c_in_uf"], project = max(tried)
    if share < 1 and "inductor" not in config.sensors.currents:
        currents = {"currents": [*config.sensors.currents, "inductor"]}
        sensed = validate(
            Config, stated | {"sensors": stated.get("sensors", {}) | currents}, "size"
        )
        with suppress(InputError):  # the board may have no pin for it
            return size(
                sensed,
                topology=topology,
                synchronous=synchronous,
                switching_hz=switching_hz,
                build_dir=build_dir,
                config_dir=config_dir,
            )
    stage = stage_of(project.config, panel)
    found = assess(stage)
    requirements = [
        *_power_requirements(stage, found),
        *(Requirement(s.channel.about, s.circuit, s.needs) for s in sensing),
    ]
    sections = design().model_dump(mode="json", exclude_unset=True)
    return Proposal(project, sections["converter"], sections["sensors"], requirements, found)


def _checked(config: Config, panel: Panel, build_dir: Path, config_dir: Path) -> Project:
    if reasons := refusals(config, panel):
        heading = f"no {config.converter.topology} converter suits this design:"
        raise InputError("\n- ".join([heading, *reasons]))
    return Project(config, panel, build_dir, config_dir)


def _power_requirements(stage: Stage, found: Assessment) -> Iterator[Requirement]:
    converter, parts = stage.config.converter, found.parts
    switch, rectifier, inductor, c_in, c_out = found.stresses
    surge_a = OVER_SURGE * stage.inductor_trip_a
    volts = rating(SWITCH_V, OVER_RINGING * switch.peak_v)

    def rms(amps: float) -> str:
        return f"{OVER_RMS * amps:.3g} A rms"

    for stress, mohm in ((switch, parts.switch_mohm), (rectifier, parts.rectifier_mohm)):
        is_switch = stress is switch or converter.synchronous
        value = (
            f"MOSFET, {mohm:.2g} mΩ hot" if is_switch else f"diode, {converter.diode_drop_v:g} V"
        )
        needs = f"{volts} V, {rms(stress.rms_a)}, {surge_a:.3g} A peak, sheds {stress.loss_w:.2g} W"
        yield Requirement(stress.part, value, needs)
    yield Requirement(
        "inductor",
        f"{converter.inductance_uh:g} µH at {inductor.peak_a:.3g} A",
        f"{rms(inductor.rms_a)}, saturates above {surge_a:.3g} A, {parts.inductor_mohm:.2g} mΩ hot",
    )
    for stress, c_uf, esr_mohm, over in (
        (c_in, converter.c_in_uf, parts.c_in_esr_mohm, OVER_SURGE),
        (c_out, converter.c_out_uf, parts.c_out_esr_mohm, MOST_PEAK_OVER_TRIP),
    ):
        needs = f"{rating(CAPACITOR_V, over * stress.peak_v)} V, {rms(stress.rms_a)}"
        yield Requirement(stress.part, f"{c_uf:g} µF", f"{needs}, ESR {esr_mohm:.2g} mΩ")
