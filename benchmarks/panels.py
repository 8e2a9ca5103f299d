"""Datasheets are 1,000 modules drawn at random from the CEC database, each fitted from its
datasheet columns alone. A fit counts if its resistances and saturation current are physical and
its Pmp is within 0.5 %. The peers are pvlib's fits that need no further package; its `fit_cec_sam`
needs nrel-pysam, and is not run. Coefficients are central differences at STC.

A PAN file's model is compared with PVsyst's own, through pvlib's `calcparams_pvsyst`, from 50 to
1,200 W/m² and 0 to 70 °C.

For measured curves, the model is fitted on half of the NIST day and the default net is trained on
it. On each unshaded curve of the other half above 100 W/m², the net is given the module's
temperature and the current at its own voltage, until that settles; the power there, on a straight
line between measured points, is set against the largest measured power. "Unshaded" is the fit's own
test for dents and noise, which uses no model.
"""

import dataclasses
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pvlib
from pvlib.ivtools import sdm
from scipy.optimize import brentq

from benchmarks.harness import DATA_DIR, Row, best_time_s
from mpptgen import training
from mpptgen.config import Config
from mpptgen.errors import InputError
from mpptgen.panel import Datasheet, Panel, cec, fit_datasheet, read_pan
from mpptgen.panel.measured import Curve, Curves, fit_curves, flaw, read_curves
from mpptgen.panel.model import THERMAL_V
from mpptgen.project import Project
from mpptgen.tables import TableOptions


def measure() -> Iterable[Row]:
    yield from _datasheets()
    yield _look_up()
    if DATA_DIR.is_dir():
        yield _pan_files()
        yield from _nist_day()


def _ours(row: Any) -> Panel:
    stc = (row.V_mp_ref, row.I_mp_ref, row.V_oc_ref, row.I_sc_ref)
    per_k = (100 * row.alpha_sc / row.I_sc_ref, 100 * row.beta_oc / row.V_oc_ref, row.gamma_r)
    return fit_datasheet(Datasheet(*stc, *per_k, cells=row.N_s))


def _peer(fit: Callable[..., dict[str, float]]) -> Callable[[Any], Panel]:
    def fit_row(row: Any) -> Panel:
        stc = (row.V_mp_ref, row.I_mp_ref, row.V_oc_ref, row.I_sc_ref)
        found = fit(*stc, row.alpha_sc, row.beta_oc, row.N_s)
        keys = ("a_ref", "I_L_ref", "I_o_ref", "R_sh_ref", "R_s")
        return Panel("", row.alpha_sc, *(float(found[key]) for key in keys), 0.0, row.N_s)

    return fit_row


def _scores(fit: Callable[[Any], Panel], rows: list[Any]) -> tuple[int, int, float, float]:
    """Good fits, bad fits returned without a word, the coefficient's error in %, and ms a fit."""
    errors, silent, spent_s = [], 0, 0.0
    for row in rows:
        start_s = time.perf_counter()
        try:
            panel = fit(row)
        except (InputError, RuntimeError):
            continue
        finally:
            spent_s += time.perf_counter() - start_s
        physical = panel.r_s >= 0 and panel.r_sh_ref > 0 and panel.i_o_ref > 0
        if physical and abs(panel.key_points().p_mp / row.V_mp_ref / row.I_mp_ref - 1) < 0.005:
            errors.append(abs(panel.temperature_coefficients().p_mp / row.gamma_r - 1))
        else:
            silent += 1
    return len(errors), silent, 100 * float(np.median(errors)), 1e3 * spent_s / len(rows)


def _datasheets() -> Iterable[Row]:
    modules = pvlib.pvsystem.retrieve_sam("CECMod").T
    rows = list(modules.sample(1000, random_state=2027).itertuples())
    good, silent, error_pct, fit_ms = _scores(_ours, rows)
    peers = {
        "fit_desoto (lm)": lambda *v: sdm.fit_desoto(*v, root_kwargs={"method": "lm"})[0],
        "fit_desoto_batzelis": lambda *v: sdm.fit_desoto_batzelis(*v[:-1]),
    }
    with warnings.catch_warnings(action="ignore"):
        scores = {name: _scores(_peer(fit), rows) for name, fit in peers.items()}

    def theirs(at: int, spelling: str) -> str:
        return "; ".join(f"{name} {spelling.format(score[at])}" for name, score in scores.items())

    yield Row("datasheets fitted, of 1,000", f"{good}", theirs(0, "{}"))
    yield Row("unphysical or wrong, with no message", f"{silent}", theirs(1, "{}"))
    yield Row(
        "median error of the power coefficient",
        f"{error_pct:.4f} %", theirs(2, "{:.1f} %"))  # fmt: skip
    yield Row("time a fit", f"{fit_ms:.2f} ms", theirs(3, "{:.2f} ms"))


def _look_up() -> Row:
    def ours() -> None:
        cec._database.cache_clear()
        cec.cec_panel("cs6p-250p")

    ours_s = best_time_s(ours)
    peer_s = best_time_s(lambda: pvlib.pvsystem.retrieve_sam("CECMod"))
    return Row(
        "finding a CEC module", f"{1e3 * ours_s:.0f} ms",
        f"retrieve_sam {1e3 * peer_s:.0f} ms, after importing pvlib")  # fmt: skip


def _pvsyst_diode(pan: dict[str, Any], light: Any, heat: Any) -> Any:
    """PVsyst's curve passes through Isc and Voc, with the file's resistances and ideality."""
    a, shunt = pan["Gamma"] * pan["NCelS"] * THERMAL_V, pan["RShunt"]
    i_l = pan["Isc"] * (1 + pan["RSerie"] / shunt)
    i_o = (i_l - pan["Voc"] / shunt) / np.expm1(pan["Voc"] / a)
    return pvlib.pvsystem.calcparams_pvsyst(
        light, heat, pan["muISC"] / 1e3, pan["Gamma"], pan["muGamma"], i_l, i_o, shunt,
        pan["Rp_0"], pan["RSerie"], pan["NCelS"], pan["Rp_Exp"],
    )  # fmt: skip


def _pan_files() -> Row:
    light, heat = (grid.ravel() for grid in np.mgrid[50:1201:50, 0:71:10].astype(float))
    shares = []
    for path in sorted((DATA_DIR / "panels").glob("*.PAN")):
        diode = _pvsyst_diode(pvlib.iotools.read_panond(path)["PVObject_"], light, heat)
        voltage = read_pan(path).key_points(light, heat).v_mp
        power = voltage * pvlib.pvsystem.i_from_v(voltage, *diode)
        shares.append(power / pvlib.pvsystem.singlediode(*diode)["p_mp"].to_numpy())
    return Row(
        "three PAN files: share of PVsyst's Pmp at our Vmp",
        f"{100 * np.mean(shares):.2f} % (worst {100 * np.min(shares):.2f} %)",
    )


def _captured(panel: Panel, curves: list[Curve]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        project = dataclasses.replace(Project.from_config(Config(), folder), panel=panel)
        net = training.train(project).regressor

    def share(curve: Curve) -> float:
        def excess_v(voltage: float) -> float:
            current = np.interp([voltage], curve.voltage_v, curve.current_a)
            inputs = {"i_mp": np.maximum(current, 1e-3), "temp_cell": np.array([curve.temp_cell])}
            return voltage - float(net.predict(inputs)["v_mp"][0])

        voltage = brentq(excess_v, 0, 2 * curve.voltage_v[-1], xtol=1e-3)
        return float(np.interp(voltage, curve.voltage_v, curve.power_w) / curve.power_w.max())

    return np.array([share(curve) for curve in curves])


def _nist_day() -> Iterable[Row]:
    path, *logs = sorted((DATA_DIR / "iv").glob("*2015-07-01.csv"))
    options = TableOptions(columns={"poa_global": "RefCell5_Wm2_Avg", "temp_cell": "RTD_C_Avg_13"})
    day = read_curves(path, logs, options).sweeps
    morning = [curve for curve in day if curve.label[11:] < "12"]
    afternoon = day[len(morning) :]
    for what, fitted, tested in (
        ("alternate sweeps", day[::2], day[1::2]),
        ("fitted on the morning", morning, afternoon),
        ("fitted on the afternoon", afternoon, morning),
    ):
        lit = [curve for curve in tested if curve.poa_global > 100 and flaw(curve) is None]
        shares = 100 * _captured(fit_curves(Curves(fitted)).panel, lit)
        yield Row(
            f"NIST, {what}: mean share of the measured maximum",
            f"{shares.mean():.3f} % ({len(lit)} curves, worst {shares.min():.2f} %)")  # fmt: skip
    rated_w = float(fit_curves(Curves(day)).panel.key_points().p_mp)
    yield Row("NIST, the whole day: Pmp at STC, of a module rated 235 W", f"{rated_w:.1f} W")
    spent_s = best_time_s(lambda: fit_curves(read_curves(path, logs, options)), 2)
    yield Row("NIST, the whole day: reading and fitting", f"{spent_s:.2f} s")
