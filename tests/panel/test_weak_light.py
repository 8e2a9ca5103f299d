"""The model follows real modules into weak light, from a datasheet or from a matrix."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mpptgen.errors import InputError
from mpptgen.panel import Datasheet, fit_datasheet
from mpptgen.panel.measured import fit_file, read_measured

CASES = Path(__file__).parent / "cases"
MATRIX = CASES / "iec61853-matrix.csv"
SHEET = Datasheet(30.1, 8.3, 37.2, 8.87, 0.065, -0.34, -0.43)
# With their measured temperature coefficients. Neither helped to set the typical losses.
MPERT = {"CdTe75669": (0.039, -0.231, -0.214), "mSi0251": (0.049, -0.331, -0.415)}


def shown(cli, *args):
    done = cli("panel", *args, "--no-plot", "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def test_a_thin_film_is_told_from_its_values_and_its_weak_light_may_be_stated(cli):
    case = CASES / "low-light-overstated.toml"
    typical = shown(cli, "--config", case)
    assert typical["at_200_w_m2"]["p_mp"] == pytest.approx(10.6, rel=0.1)
    assert typical["at_200_w_m2"]["v_mp"] == pytest.approx(28.1, rel=0.05)
    assert "weak light is not known" in typical["notes"][0]
    for stated in ("low_light_p_mp_w = 10.6", "low_light_efficiency_pct = 75.65"):
        Path("mpptgen.toml").write_text(f"{case.read_text()}\n{stated}\nlow_light_v_mp_v = 28.1")
        exact = shown(cli)
        dim = exact["at_200_w_m2"]
        assert (dim["p_mp"], dim["v_mp"]) == pytest.approx((10.6, 28.1), rel=1e-3)
        assert (exact["p_mp"], exact["notes"]) == (pytest.approx(typical["p_mp"]), [])


@pytest.mark.parametrize("name, technology", [("CdTe75669", None), ("mSi0251", "poly")])
def test_stc_values_give_half_the_error_of_one_diode_on_measured_modules(name, technology):
    matrix = read_measured(CASES / f"mpert-{name}.csv")
    (at,) = np.flatnonzero((matrix.poa_global == 1000) & (matrix.temp_cell == 25))
    stc = (getattr(matrix.points, key)[at] for key in ("v_mp", "i_mp", "v_oc", "i_sc"))
    panel = fit_datasheet(Datasheet(*stc, *MPERT[name], technology=technology))
    ours, plain = (
        abs(model.key_points(matrix.poa_global, matrix.temp_cell).p_mp / matrix.points.p_mp - 1)
        for model in (panel, replace(panel, knee_softening=0, light_exponent=1))
    )
    assert ours.mean() < plain.mean() / 2


@pytest.mark.parametrize(
    "sheet, kind",
    [
        (Datasheet(32.6, 9.2, 39.9, 9.75), "mono"),
        (replace(SHEET, gamma_pmp_pct=-0.37), "mono"),
        (SHEET, "crystalline"),
        (Datasheet(17.6, 0.57, 21.6, 0.66), "crystalline"),
        (Datasheet(32.5, 2.15, 42.2, 2.53), "thin-film"),
    ],
)
def test_the_kind_of_cell_is_told_from_the_datasheet(sheet, kind):
    assert sheet.kind == kind


def test_an_ordinary_module_of_no_stated_kind_keeps_its_efficiency_in_weak_light():
    assert 0.95 < fit_datasheet(SHEET).key_points(200).p_mp / (0.2 * 250) < 0.99


def test_a_series_that_the_module_measured_in_another_state_does_not_bend_the_others():
    table = pd.read_csv(CASES / "mpert-CIGS39017.csv", comment="#").query("temperature > 15")
    fit = fit_file(CASES / "mpert-CIGS39017.csv")
    points = fit.panel.key_points(table.irradiance, table.temperature)
    assert points.p_mp == pytest.approx(table.p_mp.to_numpy(), rel=0.03)
    assert "misses 2 of the points" in fit.notes[0]


def test_the_power_at_noct_moves_the_weak_light_without_ruling_it():
    low, typical, high = (
        float(fit_datasheet(replace(SHEET, noct_p_mp=watts)).key_points(200).p_mp)
        for watts in (180, None, 185)
    )
    assert 0.97 * typical < low < typical < high < 1.03 * typical


def test_the_power_at_noct_gives_a_coefficient_of_power_that_was_left_out():
    panel = fit_datasheet(replace(SHEET, gamma_pmp_pct=None, noct_p_mp=179, noct_degc=47))
    assert panel.key_points(800, 47).p_mp == pytest.approx(179, rel=0.002)
    assert panel.temperature_coefficients().v_oc == pytest.approx(-0.34, rel=1e-3)


def test_any_fitted_datasheet_gains_current_and_power_with_light_from_dark_to_bright():
    rng, light = random.Random(0), np.geomspace(1e-3, 2000, 60)
    for _ in range(40):
        sheet = Datasheet(
            40 * rng.uniform(0.68, 0.83), 5 * rng.uniform(0.76, 0.93), 40, 5,
            0.05, -0.32, rng.uniform(-0.5, -0.22),
        )  # fmt: skip
        dim_w = 0.2 * sheet.v_mp * sheet.i_mp * rng.uniform(0.7, 1.05)
        panel = fit_datasheet(rng.choice([sheet, replace(sheet, low_light_p_mp=dim_w)]))
        points = panel.key_points(light, np.array([[-40], [25], [90]]))
        assert (np.diff(points.p_mp) > 0).all() and (np.diff(points.i_mp) > 0).all()
        assert ((points.v_mp > 0) & (points.v_mp < points.v_oc)).all()


@pytest.mark.parametrize("name", ["iec61853-matrix", *(f"mpert-{name}" for name in MPERT)])
def test_a_matrix_is_fitted_within_three_percent(name):
    table = pd.read_csv(CASES / f"{name}.csv", comment="#")
    points = fit_file(CASES / f"{name}.csv").panel.key_points(table.irradiance, table.temperature)
    assert points.p_mp == pytest.approx(table.p_mp.to_numpy(), rel=0.03)
    assert points.v_mp == pytest.approx(table.v_mp.to_numpy(), rel=0.03)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_matrix_gives_the_same_panel_as_a_printed_section_and_as_a_file(cli):
    path = CASES / "mpert-mSi0251.csv"
    first = json.loads(cli("panel", path, "--json").stdout)
    assert first["points_used"] == 18 and Path(first["plot"]).exists()
    for section in (first["config"], f"[panel]\nfile = '{path}'"):
        Path("mpptgen.toml").write_text(section)
        assert shown(cli)["at_200_w_m2"] == pytest.approx(first["at_200_w_m2"], rel=1e-5)


@pytest.mark.parametrize(
    "change, note",
    [
        (lambda t: t.drop(columns="i_mp"), None),
        (lambda t: t.drop(columns="p_mp").sample(frac=1, random_state=0), None),
        (lambda t: t[t.temperature == 25], "span 0 K"),
        (lambda t: t[t.irradiance >= 800], "similar light"),
        (lambda t: t.assign(v_oc=t.v_oc.mask(t.index == 3)), "left out 1 of 18"),
        (lambda t: t.drop(columns="p_mp").replace({30.26: 22.0}), "most at 400 W/m² and 25 °C"),
    ],
)
def test_a_partial_or_flawed_matrix_gives_its_panel_and_says_what_it_lacks(tmp_path, change, note):
    change(pd.read_csv(MATRIX)).to_csv(tmp_path / "m.csv", index=False)
    fit = fit_file(tmp_path / "m.csv")
    assert fit.panel.key_points([1000, 800], [25, 50]).p_mp == pytest.approx([250, 180], rel=0.015)
    assert note in " ".join(fit.notes) if note else not fit.notes


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda t: t.head(2), "needs 3 whole rows"),
        (lambda t: t.assign(v_oc=t.v_mp, v_mp=t.v_oc), "Vmp below Voc"),
        (lambda t: t.drop(columns=["i_mp", "p_mp"]), "no column of i_mp"),
        (lambda t: t.assign(irradiance=t.irradiance.to_numpy()[::-1]), "no one module fits"),
    ],
)
def test_a_matrix_of_no_module_is_refused(tmp_path, change, cause):
    change(pd.read_csv(MATRIX)).to_csv(tmp_path / "m.csv", index=False)
    with pytest.raises(InputError, match=cause):
        fit_file(tmp_path / "m.csv")
