"""The [panel] section."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from mpptgen.config.section import AnyCase, Section

REFERENCE_PANEL = "Canadian_Solar_Inc__CS6P_250P"
MAX_BYPASS_DIODES = 4
STC_KEYS = ("v_mp_v", "i_mp_a", "v_oc_v", "i_sc_a")
COEFFICIENT_KEYS = (
    "alpha_sc_pct_per_k", "alpha_sc_a_per_k", "beta_voc_pct_per_k", "beta_voc_v_per_k",
    "gamma_pmp_pct_per_k",
)  # fmt: skip
WEAK_LIGHT_KEYS = (
    "low_light_efficiency_pct", "low_light_p_mp_w", "low_light_v_mp_v", "noct_p_mp_w", "noct_degc",
)  # fmt: skip
Technology = Literal["mono", "poly", "crystalline", "thin-film"]
# What datasheets call them.
_CELL_KINDS = {
    **dict.fromkeys(("monocrystalline", "perc", "topcon", "hjt", "ibc"), "mono"),
    **dict.fromkeys(("polycrystalline", "multicrystalline"), "poly"),
    **dict.fromkeys(("thin film", "cdte", "cigs", "a-si"), "thin-film"),
}
_ByCellKind = BeforeValidator(lambda name: _CELL_KINDS.get(str(name), name))

# The ranges of the model's refinements.
LIGHT_EXPONENT, SHUNT_EXPONENT = (0.8, 1.4), (0.0, 1.0)
KNEE_SOFTENING, KNEE_PER_K = (-0.7, 10.0), (-0.02, 0.02)


class DiodeModel(Section):
    """One module's single-diode parameters at STC, under pvlib's names."""

    i_l_ref: float = Field(gt=0, le=100)
    i_o_ref: float = Field(ge=1e-40, le=1e-2)
    a_ref: float = Field(ge=0.01, le=100)
    r_s: float = Field(ge=0, le=1e3)
    r_sh_ref: float = Field(gt=0.1)
    alpha_sc: float = Field(ge=-0.1, le=0.1)
    adjust: float = Field(0.0, ge=-100, le=100)
    eg_ref: float = Field(1.121, ge=0.2, le=4)
    light_exponent: float = Field(1.0, ge=LIGHT_EXPONENT[0], le=LIGHT_EXPONENT[1])
    shunt_exponent: float = Field(1.0, ge=SHUNT_EXPONENT[0], le=SHUNT_EXPONENT[1])
    knee_softening: float = Field(0.0, ge=KNEE_SOFTENING[0], le=KNEE_SOFTENING[1])
    knee_per_k: float = Field(0.0, ge=KNEE_PER_K[0], le=KNEE_PER_K[1])


def _optional(example: object, description: str, **limits: Any) -> Any:
    return Field(None, examples=[example], description=description, **limits)


class PanelConfig(Section):
    """The PV module: a name from the CEC database, a file, or the values of its datasheet.

    `mpptgen panel` shows what was understood, and `mpptgen panel TEXT` searches the database.
    """

    name: str = Field(
        REFERENCE_PANEL,
        min_length=1,
        max_length=200,
        description="in the CEC database; beside a file or a datasheet, only a label",
    )
    file: str | None = _optional("module.PAN", "a PVsyst file, I-V curves, or a power matrix")
    v_mp_v: float | None = _optional(30.1, "datasheet: at maximum power, at STC", gt=0, le=1000)
    i_mp_a: float | None = _optional(8.3, "datasheet: at maximum power, at STC", gt=0, le=100)
    v_oc_v: float | None = _optional(37.2, "datasheet: open circuit", gt=0, le=1000)
    i_sc_a: float | None = _optional(
        8.87, "datasheet: short circuit; also for curves without irradiance", gt=0, le=100
    )
    alpha_sc_pct_per_k: float | None = _optional(0.05, "temperature coefficient of Isc")
    alpha_sc_a_per_k: float | None = _optional(0.0044, "or the same in A/K")
    beta_voc_pct_per_k: float | None = _optional(-0.31, "temperature coefficient of Voc")
    beta_voc_v_per_k: float | None = _optional(-0.115, "or the same in V/K")
    gamma_pmp_pct_per_k: float | None = _optional(-0.41, "temperature coefficient of Pmp")
    low_light_efficiency_pct: float | None = _optional(
        96.5, "at 200 W/m² and 25 °C, in % of that at STC", ge=50, le=120
    )
    low_light_p_mp_w: float | None = _optional(48.2, "or the power there", gt=0)
    low_light_v_mp_v: float | None = _optional(29.2, "Vmp there", gt=0)
    noct_p_mp_w: float | None = _optional(181.0, "the power at NOCT or NMOT, in 800 W/m²", gt=0)
    noct_degc: float | None = _optional(45.0, "that temperature; unset: 45", ge=30, le=65)
    cells: int | None = _optional(
        60, "as the datasheet counts them: 120 if half-cut", ge=1, le=2000
    )
    technology: Annotated[Technology | None, _ByCellKind, AnyCase] = _optional(
        "mono", 'or "poly", "crystalline", "thin-film"; unset: told from the values'
    )
    bypass_diodes: int | None = _optional(
        3, "in one module; unset: as usual for its kind", ge=1, le=MAX_BYPASS_DIODES
    )
    bypass_drop_v: float | None = _optional(0.45, "forward voltage of each", ge=0, le=2)
    half_cut: bool | None = _optional(False, "two halves in parallel under each diode")
    modules_in_series: int = Field(1, ge=1, le=4, description="identical modules in the string")
    diode_model: DiodeModel | None = _optional(
        {"i_l_ref": 8.88, "i_o_ref": 1.2e-10, "a_ref": 1.49, "r_s": 0.32, "r_sh_ref": 237.0,
         "alpha_sc": 0.003},
        "as `mpptgen panel CURVES` prints it",
    )  # fmt: skip

    @property
    def has_datasheet(self) -> bool:
        keys = (*STC_KEYS, *COEFFICIENT_KEYS, *WEAK_LIGHT_KEYS)
        given = {key for key in keys if getattr(self, key) is not None}
        return bool(given - {"i_sc_a"} if self.file else given)

    @property
    def has_own_source(self) -> bool:
        """If so, `name` is only a label."""
        return bool(self.file or self.has_datasheet or self.diode_model)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = {
            "file": self.file,
            "datasheet values": self.has_datasheet,
            "diode_model": self.diode_model,
        }
        if re.search(r"[\x00-\x1f\x7f]", self.name + (self.file or "")):
            raise ValueError("name or file holds a control character: write a path with /, not \\")
        given = [name for name, value in sources.items() if value]
        if len(given) > 1:
            raise ValueError(f"has both {given[0]} and {given[1]}: keep one of them")
        lacking = [key for key in STC_KEYS if getattr(self, key) is None]
        if self.has_datasheet and lacking:
            raise ValueError(f"the datasheet values lack {', '.join(lacking)}")
        for relative, absolute in (
            COEFFICIENT_KEYS[:2],
            COEFFICIENT_KEYS[2:4],
            WEAK_LIGHT_KEYS[:2],
        ):
            if getattr(self, relative) is not None and getattr(self, absolute) is not None:
                raise ValueError(f"has both {relative} and {absolute}: keep one of them")
        return self
