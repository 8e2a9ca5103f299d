"""A module's datasheet values, and the slips that people make in typing them."""

from collections.abc import Iterator
from dataclasses import dataclass

from mpptgen.config.panel import Technology
from mpptgen.errors import InputError
from mpptgen.panel.layout import has_narrow_cells

LOW_LIGHT_W_M2, NOCT_W_M2 = 200.0, 800.0
TYPICAL_ALPHA_PCT, TYPICAL_BETA_PCT, TYPICAL_GAMMA_PCT = 0.05, -0.32, -0.41
"""Of crystalline silicon, in %/K."""


class ImplausibleCoefficient(InputError):
    def __init__(self, message: str, symbol: str = "Voc") -> None:
        super().__init__(message)
        self.symbol = symbol


@dataclass(frozen=True)
class Datasheet:
    """Volts and amperes at STC, and temperature coefficients in %/K. None: not stated."""

    v_mp: float
    i_mp: float
    v_oc: float
    i_sc: float
    alpha_sc_pct: float | None = None
    beta_voc_pct: float | None = None
    gamma_pmp_pct: float | None = None
    cells: int | None = None
    technology: Technology | None = None
    low_light_p_mp: float | None = None
    """At 200 W/m² and 25 °C, as is the next."""
    low_light_v_mp: float | None = None
    noct_p_mp: float | None = None
    """At 800 W/m² and `noct_degc`."""
    noct_degc: float = 45.0

    def __post_init__(self) -> None:
        if slip := next(self._slips(), None):
            raise InputError(slip)
        self._check_coefficients()

    @property
    def kind(self) -> Technology:
        """The stated technology, or the one that the values point to."""
        plateau, alpha = self.i_mp / self.i_sc, self.alpha_sc_pct
        if self.technology not in (None, "crystalline"):
            return self.technology
        # A thin film's plateau slopes to a round knee, and that of CIGS does not rise with heat.
        sloping = plateau < (0.9 if alpha is not None and alpha < 0.02 else 0.875)
        sloping &= self.v_mp / self.v_oc < 0.8
        if self.technology is None and (sloping or has_narrow_cells(self.v_oc, self.i_sc)):
            return "thin-film"
        # Of the CEC's wafer modules past any one of these bounds, over four in five are mono.
        beta, gamma = self.beta_voc_pct or TYPICAL_BETA_PCT, self.gamma_pmp_pct or TYPICAL_GAMMA_PCT
        return "mono" if beta > -0.29 or gamma > -0.38 or self.i_sc > 9.5 else "crystalline"

    @property
    def coefficients(self) -> tuple[float, float, float]:
        """Of Isc, Voc and Pmp. Those left out are typical, and in proportion to those given."""
        alpha, beta, gamma = self.alpha_sc_pct, self.beta_voc_pct, self.gamma_pmp_pct
        thin_film = self.kind == "thin-film"
        ratio = 1.0 if thin_film else TYPICAL_GAMMA_PCT / TYPICAL_BETA_PCT
        if beta is None:  # too steep is the safe side, for the cold Voc
            flattest = -0.28 if thin_film else -0.17
            beta = min(max(gamma / ratio, -0.5), flattest) if gamma else TYPICAL_BETA_PCT
        if gamma is None:
            gamma = max(beta * ratio, -0.7)
        return TYPICAL_ALPHA_PCT if alpha is None else alpha, beta, gamma

    def _slips(self) -> Iterator[str]:
        if not all(value > 0 for value in (self.v_mp, self.i_mp, self.v_oc, self.i_sc)):
            yield "Vmp, Imp, Voc and Isc must all be above 0"
        for peak, peak_value, end, end_value, unit in (
            ("Vmp", self.v_mp, "Voc", self.v_oc, "V"),
            ("Imp", self.i_mp, "Isc", self.i_sc, "A"),
        ):
            given = f"{peak} = {peak_value:g} {unit}", f"{end} = {end_value:g} {unit}"
            if peak_value >= end_value:
                yield f"{given[0]} must be below {given[1]}: are the two swapped?"
            if peak_value < 0.6 * end_value:
                yield f"{given[0]} is too far below {given[1]}: check both against the datasheet"
        if self.cells and not 0.09 < self.v_oc / self.cells < 2.5:
            yield f"{self.cells} cells cannot give Voc = {self.v_oc:g} V"
        linear_w = self.v_mp * self.i_mp * LOW_LIGHT_W_M2 / 1000
        for symbol, value, usual, low, high, unit in (
            ("Pmp", self.low_light_p_mp, linear_w, 0.5, 1.2, "W"),
            ("Vmp", self.low_light_v_mp, self.v_mp, 0.7, 1.1, "V"),
        ):
            if value is not None and not low <= value / usual <= high:
                yield (
                    f"{symbol} at 200 W/m² comes to {value:.3g} {unit}, and such a module has "
                    f"{low * usual:.3g} to {high * usual:.3g} {unit}: is it the figure at NOCT?"
                )

    def _check_coefficients(self) -> None:
        # Amorphous silicon's fill factor rises with heat, and makes up for much of its Voc.
        flattest_gamma, most_ratio = (-0.05, 4.0) if self.kind == "thin-film" else (-0.15, 1.5)
        beta, gamma = self.beta_voc_pct, self.gamma_pmp_pct
        for symbol, value, low, high, unit in (
            ("Isc", self.alpha_sc_pct, -0.15, 0.22, "A/K, mA/K"),
            ("Voc", beta, -0.6, -0.16, "V/K, mV/K"),
            ("Pmp", gamma, -0.7, flattest_gamma, "W/K, 1/K"),
        ):
            if value is not None and not low <= value <= high:
                cause = (
                    "its minus sign is missing"
                    if low <= -value <= high
                    else f"check its unit: {unit} and %/K are easily mixed up"
                )
                raise ImplausibleCoefficient(
                    f"the temperature coefficient of {symbol} comes to {value:.3g} %/K, and real "
                    f"modules have {low:g} to {high:g}: {cause}",
                    symbol,
                )
        if beta and gamma and not 0.48 < beta / gamma < most_ratio:
            raise ImplausibleCoefficient(
                f"the temperature coefficients of Voc, {beta:.3g} %/K, and of Pmp, {gamma:.3g} "
                "%/K, cannot be of one module: V/K and %/K are easily mixed up"
            )
