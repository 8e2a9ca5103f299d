import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pvlib
import pytest

from mpptgen.config import validate
from mpptgen.config.panel import PanelConfig
from mpptgen.errors import InputError
from mpptgen.panel import Datasheet, cec_panel, fit_datasheet, read_pan, resolve_panel, search_cec
from tests.support.files import matching

SHEET = {"v_mp_v": 30.1, "i_mp_a": 8.3, "v_oc_v": 37.2, "i_sc_a": 8.87}
PAN = """PVObject_=pvModule
  PVObject_Commercial=pvCommercial
    Manufacturer=Acme
    Model=Twin 400
  End of PVObject pvCommercial
  Technol=mtSiMono
  NCelS=54
  NCelP=2
  NDiode=3
  SubModuleLayout=slTwinHalfCells
  Isc=13.79
  Voc=37.07
  Imp=12.90
  Vmp=31.01
  muISC=6.2
  muVocSpec=-102
  muPmpReq=-0.35
  Gamma=1.0
  VRevDiode=-0.6
End of PVObject pvModule
"""


@pytest.fixture(scope="module")
def modules():
    return pvlib.pvsystem.retrieve_sam("CECMod").T


def _resolved(**values):
    return resolve_panel(validate(PanelConfig, values, "config"))


def test_the_model_is_pvlibs_for_any_module_light_and_heat(modules):
    rng = np.random.default_rng(0)
    light, heat = 10 ** rng.uniform(-1, 3.2, 50), rng.uniform(-40, 100, 50)
    for name, row in modules.sample(20, random_state=0).iterrows():
        panel = cec_panel(name)
        keys = ("alpha_sc", "a_ref", "I_L_ref", "I_o_ref", "R_sh_ref", "R_s", "Adjust")
        diode = pvlib.pvsystem.calcparams_cec(light, heat, *row[list(keys)])
        theirs = pvlib.pvsystem.singlediode(*diode, method="newton")
        for key, ours in panel.key_points(light, heat)._asdict().items():
            np.testing.assert_allclose(ours, theirs[key], rtol=1e-8)
        voltage = theirs["v_oc"] * rng.uniform(0, 1.2, 50)
        current = pvlib.pvsystem.i_from_v(voltage, *diode)
        np.testing.assert_allclose(panel.diode(light, heat).current(voltage), current, atol=1e-8)


def test_darkness_gives_no_power_and_a_string_gives_its_modules_sum():
    panel = _resolved()
    assert panel.key_points([0, 1e-17, -5]).p_mp == pytest.approx(0, abs=1e-6)
    string = dataclasses.replace(panel, modules_in_series=3).key_points(400, 50)
    assert string.p_mp == pytest.approx(3 * panel.key_points(400, 50).p_mp)


@pytest.mark.parametrize("text", ["cs6p-250p", "CS6P 250P", "Canadian Solar Inc. CS6P-250P"])
def test_part_of_a_name_in_any_case_finds_the_module(text):
    assert cec_panel(text).name == "Canadian_Solar_Inc__CS6P_250P"


def test_a_vague_name_lists_its_matches_and_a_typo_gets_suggestions():
    assert len(search_cec("canadian cs6p")) > 20
    with pytest.raises(InputError, match="modules of the CEC database match"):
        _resolved(name="canadian cs6p")
    with pytest.raises(InputError, match=r"did you mean:\s+Canadian_Solar_Inc__CS6P_250P\n"):
        _resolved(name="Canadain Solar CS6P-250P")


def test_cec_datasheets_give_physical_models_with_their_own_values(modules):
    fitted = 0
    for row in modules.sample(300, random_state=5).itertuples():
        stc = (row.V_mp_ref, row.I_mp_ref, row.V_oc_ref, row.I_sc_ref)
        per_k = (100 * row.alpha_sc / row.I_sc_ref, 100 * row.beta_oc / row.V_oc_ref, row.gamma_r)
        try:
            panel = fit_datasheet(Datasheet(*stc, *per_k))
        except InputError:
            continue
        fitted += 1
        points = panel.key_points()
        assert (points.v_mp, points.i_mp, points.v_oc) == pytest.approx(stc[:3], rel=1e-5)
        assert points.i_sc == pytest.approx(row.I_sc_ref, rel=0.036)
        assert panel.temperature_coefficients().p_mp == pytest.approx(row.gamma_r, rel=1e-4)
        assert panel.temperature_coefficients().v_oc == pytest.approx(per_k[1], rel=1e-3)
        assert panel.r_s >= 0 and panel.r_sh_ref > 0 and panel.i_o_ref > 0
    assert fitted >= 297


def test_coefficients_may_be_absolute_relative_or_left_out():
    relative = _resolved(**SHEET, alpha_sc_pct_per_k=0.05, beta_voc_pct_per_k=-0.3)
    absolute = _resolved(**SHEET, alpha_sc_a_per_k=0.004435, beta_voc_v_per_k=-0.1116)
    np.testing.assert_allclose(absolute.key_points(300, 70), relative.key_points(300, 70))
    assert _resolved(**SHEET).temperature_coefficients().p_mp == pytest.approx(-0.41, abs=1e-4)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ({"v_mp_v": 37.2, "v_oc_v": 30.1}, "Vmp = 37.2 V must be below Voc = 30.1 V"),
        ({"i_mp_a": 8.9}, "Imp = 8.9 A must be below Isc"),
        ({"i_mp_a": 0.83}, "too far below"),
        ({"alpha_sc_a_per_k": 0.05}, "Isc comes to 0.564 %/K.*check its unit"),
        ({"beta_voc_v_per_k": -0.31}, "Voc comes to -0.833 %/K.*check its unit"),
        ({"beta_voc_pct_per_k": -0.115}, "check its unit"),
        ({"gamma_pmp_pct_per_k": 0.41}, "minus sign"),
        ({"gamma_pmp_pct_per_k": -0.0041}, "Pmp comes to"),
        ({"v_mp_v": 36.5, "i_mp_a": 8.8}, "knee"),
        ({"cells": 6}, "6 cells cannot give"),
        ({"low_light_p_mp_w": 181}, "is it the figure at NOCT"),
        ({"low_light_p_mp_w": 48, "low_light_efficiency_pct": 96}, "keep one"),
        ({"noct_p_mp_w": 250}, "about 18. W at NOCT"),
        ({"i_sc_a": None}, "lack i_sc_a"),
        ({"file": "a.PAN"}, "both file and datasheet"),
    ],
)
def test_the_usual_slips_are_named(slip, cause):
    with pytest.raises(InputError, match=cause):
        _resolved(**SHEET | slip)


@pytest.mark.parametrize(
    ("values", "more", "layout"),
    [
        ((18.0, 5.56, 22.1, 5.95), {}, (36, 2, False)),
        ((30.1, 8.3, 37.2, 8.87), {}, (60, 3, False)),
        ((31.2, 8.98, 37.9, 9.47), {"cells": 120}, (60, 3, True)),
        ((31.0, 12.9, 37.1, 13.8), {}, (54, 3, True)),
        ((68.5, 1.61, 86.4, 1.82), {"cells": 216}, (216, 1, False)),
        ((17.0, 3.5, 23.0, 4.1), {"cells": 11, "technology": "Thin-Film"}, (11, 1, False)),
        ((17.0, 3.5, 23.0, 4.1), {"cells": 11, "technology": "CdTe"}, (11, 1, False)),
        ((31.9, 13.5, 38.5, 14.2), {"technology": "TOPCon", "cells": 108}, (54, 3, True)),
        ((30.1, 8.3, 37.2, 8.87), {"bypass_diodes": 2, "half_cut": True}, (60, 2, True)),
    ],
)
def test_the_layout_is_the_usual_one_for_the_kind_of_module(values, more, layout):
    panel = _resolved(**dict(zip(SHEET, values, strict=True)), **more)
    assert (panel.cells_in_series, panel.bypass_diodes, panel.half_cut) == layout


@pytest.mark.parametrize(
    "text", [PAN, "\ufeff" + PAN.replace(".", ",").replace("  ", "\t").lower()]
)
def test_a_pan_file_gives_its_values_and_layout(tmp_path, text):
    (tmp_path / "my panels").mkdir()
    (tmp_path / "my panels" / "a.pan").write_text(text, encoding="utf-8", newline="\r\n")
    panel = resolve_panel(PanelConfig(file="my panels\\a.pan"), tmp_path)
    assert panel.key_points()[:4] == pytest.approx((13.79, 37.07, 12.9, 31.01))
    assert panel.temperature_coefficients().p_mp == pytest.approx(-0.35, rel=1e-4)
    layout = (panel.name.lower(), panel.bypass_diodes, panel.half_cut, panel.bypass_drop_v)
    assert layout == ("acme twin 400", 3, True, 0.6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\0\1binary", "binary"),
        (PAN[:300], "cut short"),
        (PAN.replace("Voc=37.07", ""), "has no Voc"),
        (PAN.replace("37.07", "nan"), "is not a number"),
    ],
)
def test_a_broken_pan_file_is_refused(tmp_path, text, cause):
    (tmp_path / "a.PAN").write_text(text)
    with pytest.raises(InputError, match=rf"a\.PAN: .*{cause}"):
        read_pan(tmp_path / "a.PAN")


def test_makers_pan_files_give_their_rated_power(shared_data):
    for path in matching(shared_data, "panels/*.PAN"):
        text, panel = path.read_text(), read_pan(path)
        rated_w = float(re.search(r"PNom=(.*)", text)[1])
        assert panel.key_points().p_mp == pytest.approx(rated_w, rel=1e-3)
        assert panel.half_cut == ("NCelP=2" in text)


def test_a_pan_files_resistances_give_pvsysts_weak_light(tmp_path):
    more = "RSerie=0.12\n  RShunt=3E2\n  Rp_0=1200\n  Rp_Exp=5.50\n  Gamma=1.0"
    (tmp_path / "a.PAN").write_text(PAN.replace("Gamma=1.0", more))
    light, a = np.array([100.0, 200, 400, 1000]), 54 * 0.025693
    i_l = 13.79 * (1 + 0.12 / 300)
    i_o = (i_l - 37.07 / 300) / np.expm1(37.07 / a)
    diode = pvlib.pvsystem.calcparams_pvsyst(light, 25, 0, 1, 0, i_l, i_o, 300, 1200, 0.12, 54)
    theirs = pvlib.pvsystem.singlediode(*diode)["p_mp"].to_numpy()
    ours = read_pan(tmp_path / "a.PAN").key_points(light).p_mp
    assert ours / ours[-1] == pytest.approx(theirs / theirs[-1], rel=0.005)


def test_a_pan_files_impossible_resistances_give_way_to_a_typical_weak_light(tmp_path):
    (tmp_path / "a.PAN").write_text(PAN)
    (tmp_path / "b.PAN").write_text(PAN.replace("Gamma", "RSerie=0.1\nRShunt=6\nRp_0=6\nGamma"))
    assert read_pan(tmp_path / "b.PAN") == read_pan(tmp_path / "a.PAN")


def test_an_implausible_coefficient_in_a_pan_file_is_set_aside_with_a_note(cli, tmp_path):
    path = Path(__file__).parent / "cases" / "pan-odd-voc-coefficient.PAN"
    shown = json.loads(cli("panel", path, "--no-plot", "--json").stdout)
    assert shown["p_mp"] == pytest.approx(112.0)
    assert shown["pct_per_k"]["v_oc"] == pytest.approx(-0.34, abs=0.001)
    assert re.match("muVocSpec = -80.0 is implausible .* not used", shown["notes"][0])
    (tmp_path / "mpptgen.toml").write_text(shown["config"])
    for _ in ("read", "cached"):
        assert json.loads(cli("panel", "--no-plot", "--json").stdout)["notes"] == shown["notes"]


@pytest.mark.parametrize(
    "values",
    [
        (45.03, 0.914, 60.6, 1.14, 0.079, -0.347, -0.22),
        (33.0, 4.1, 46.2, 5.1, 0.1, -0.38, -0.21),
        (87.5, 1.95, 112, 2.2, 0.01, -0.3, -0.31),
    ],
)
def test_a_thin_film_is_accepted_and_has_its_stated_coefficients(values):
    per_k = fit_datasheet(Datasheet(*values)).temperature_coefficients()
    assert (per_k.v_oc, per_k.p_mp) == pytest.approx(values[-2:], rel=1e-3)


def test_resolving_a_panel_loads_no_heavy_library():
    program = (
        "import sys; from mpptgen.panel import resolve_panel;"
        "from mpptgen.config.panel import PanelConfig as C;"
        f"[resolve_panel(c).key_points() for c in (C(), C(**{SHEET}))];"
        "print(*{'pvlib', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b""
