from mpptgen.config import Config
from mpptgen.pipeline.quantization import measure_quantization
from mpptgen.sizing import size
from mpptgen.training import current_model


def test_a_small_panels_few_milliamperes_are_not_blamed_on_the_arithmetic(tmp_path):
    config = Config(
        panel={"v_mp_v": 6, "i_mp_a": 0.55, "v_oc_v": 7.2, "i_sc_a": 0.6},
        battery={"chemistry": "nmc", "cells": 1, "capacity_ah": 3},
    )
    project = size(config, build_dir=tmp_path).project
    assert measure_quantization(project, current_model(project)).worst_error_v < 0.003
