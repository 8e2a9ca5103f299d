"""What `mpptgen panel` prints."""

from typing import TYPE_CHECKING, Any

from mpptgen.cli import shell

if TYPE_CHECKING:
    from mpptgen.panel import Panel
    from mpptgen.panel.measured import CurveFit, MatrixFit

_MATCHES_SHOWN = 25


def quality(fit: "CurveFit | MatrixFit") -> tuple[dict[str, Any], str]:
    from mpptgen.panel.measured import MatrixFit

    if isinstance(fit, MatrixFit):
        count, p_mp, v_mp = len(fit.matrix.poa_global), fit.worst_p_mp, fit.worst_v_mp
        return {"points_used": count, "worst_p_mp": p_mp, "worst_v_mp": v_mp}, (
            f"Points fitted: {count:,}. The model is within {100 * p_mp:.1f} % of every Pmp, and "
            f"{100 * v_mp:.1f} % of every Vmp."
        )
    aside = {reason: len(curves) for reason, curves in fit.set_aside.items()}
    counts = ", ".join(f"{count:,} {reason}" for reason, count in aside.items())
    return {"curves_used": len(fit.used), "set_aside": aside, "distance": fit.distance}, (
        f"Sweeps fitted: {len(fit.used):,}, at {100 * fit.distance:.2f} % rms from the model. "
        f"Set aside: {counts or 'none'}."
    )


def summary(model: "Panel") -> list[str]:
    stc, dim, per_k = model.key_points(), model.key_points(200), model.temperature_coefficients()
    order = [stc._fields.index(key) for key in ("p_mp", "v_mp", "i_mp", "v_oc", "i_sc")]
    rows = [
        ("at STC", *(f"{stc[at]:.2f}" for at in order)),
        ("200 W/m²", *(f"{dim[at]:.2f}" for at in order)),
        ("%/K", *(f"{per_k[at]:+.3f}" for at in order)),
    ]
    string = f"{model.modules_in_series} in series, each with " * (model.modules_in_series > 1)
    cells = f"2 × {model.cells_in_series} half" if model.half_cut else str(model.cells_in_series)
    diodes = f"{model.bypass_diodes} bypass diode" + "s" * (model.bypass_diodes > 1)
    return [
        f"{model.name}: {string}{cells} cells, {diodes}",
        shell.table(("", "Pmp (W)", "Vmp (V)", "Imp (A)", "Voc (V)", "Isc (A)"), rows),
    ]


def show_matches(panels: list["Panel"], as_json: bool) -> None:
    shown = [(model.name, model.key_points()) for model in panels[:_MATCHES_SHOWN]]
    rows = [
        (name, f"{p.p_mp:.0f}", f"{p.v_mp:.1f}", f"{p.v_oc:.1f}", f"{p.i_sc:.2f}")
        for name, p in shown
    ]
    more = f", of which these are the first {len(shown)}" * (len(panels) > len(shown))
    shell.show(
        {"matches": [model.name for model in panels]},
        as_json,
        shell.table(("name", "Pmp (W)", "Vmp (V)", "Voc (V)", "Isc (A)"), rows),
        f"{len(panels):,} modules match{more}. Give more of the name to choose one.",
    )
