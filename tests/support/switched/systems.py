"""A panel on each of the four stages. The first is the reference design."""

from mpptgen.config import Config
from mpptgen.project import Project

SYSTEMS = {
    "boost, 60 cells": {},
    "synchronous boost, 72 cells": {
        "panel": {"name": "Trina_Solar_TSM_330PD14"},
        "converter": {"synchronous": True, "inductance_uh": 150, "c_in_uf": 150},
        "battery": {"min_v": 60, "nominal_v": 72, "max_v": 84, "resistance_mohm": 80},
        "sensors": {"currents": ["inductor"], "v_out_full_scale_v": 110},
    },
    "buck, 36 cells": {
        "panel": {
            "name": "36-cell 150 W", "v_mp_v": 18.9, "i_mp_a": 7.95, "v_oc_v": 22.9,
            "i_sc_a": 8.5, "cells": 36,
        },
        "converter": {
            "topology": "buck", "switching_hz": 50_000, "inductance_uh": 47, "c_in_uf": 680,
            "c_out_uf": 1500, "resistance_mohm": 25,
        },
        "battery": {"min_v": 11, "nominal_v": 12.8, "max_v": 14.4, "resistance_mohm": 15},
        "sensors": {"v_pv_full_scale_v": 33, "v_out_full_scale_v": 22, "i_pv_full_scale_a": 13.2},
    },
    "synchronous buck, 96 HJT cells": {
        "panel": {"name": "SANYO_ELECTRIC_CO_LTD_OF_PANASONIC_GROUP_VBHN330SA16"},
        "converter": {
            "topology": "buck", "synchronous": True, "switching_hz": 60_000, "inductance_uh": 68,
            "c_in_uf": 470, "c_out_uf": 820, "resistance_mohm": 25, "dead_time_ns": 200,
        },
        "battery": {"min_v": 22, "nominal_v": 25.6, "max_v": 28.8, "resistance_mohm": 25},
        "sensors": {
            "currents": ["output"], "v_pv_full_scale_v": 99, "v_out_full_scale_v": 41.25,
            "i_out_full_scale_a": 25,
        },
    },
}  # fmt: skip


def system(name, folder):
    return Project.from_config(Config.model_validate(SYSTEMS[name]), folder / name)
