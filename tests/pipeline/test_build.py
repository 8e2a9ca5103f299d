import dataclasses
import json
import shutil
import subprocess

import numpy as np
import pytest

from mpptgen.checks.tick import closed_loop_ticks
from mpptgen.config import Config
from mpptgen.errors import CheckFailed
from mpptgen.hil.profiler import count_calls
from mpptgen.nets import Architecture
from mpptgen.pipeline import build
from mpptgen.project import Project
from mpptgen.toolchain.elf import Elf
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import compile_image
from mpptgen.training import current_model, model_path, save_model
from tests.support.bench import NUCLEOS
from tests.support.edits import edit_file, setting


def on_small_board(project, *hidden):
    """The project on the G071, with an untrained net of these hidden layers."""
    project = project.changed(board={"name": "nucleo-g071rb"})
    model = current_model(project)
    net = Architecture((2, *hidden, 1), "relu").random_net()
    regressor = dataclasses.replace(model.regressor, net=net)
    save_model(dataclasses.replace(model, regressor=regressor), model_path(project))
    return project


def test_build_prints_flash_ram_and_the_worst_tick(project, cli):
    result = cli("build", "--json")
    assert result.exit_code == 0, result.stderr
    answer = json.loads(result.stdout)
    assert answer["flash_bytes"] == (project.build_dir.parent / answer["bin"]).stat().st_size
    assert 0 < answer["stack_bytes"] < answer["ram_bytes"] <= 4096
    assert 50 < answer["mean_tick_instructions"] < answer["worst_tick_instructions"]
    assert answer["worst_tick_instructions"] < answer["allowed_tick_instructions"]


def test_the_worst_tick_leaves_the_m0plus_time_at_10_khz(project):
    tick = build(project.changed(board={"name": "nucleo-g071rb"})).tick
    assert tick.worst <= 2000


@pytest.mark.parametrize("board", NUCLEOS)
def test_the_image_is_small_and_has_no_float(project, board):
    image = compile_image(project.changed(board={"name": board}))
    assert image.flash_bytes <= 32 * 1024
    assert image.ram_bytes <= 4 * 1024
    names = [symbol.name for symbol in Elf(image.elf.read_bytes()).symbols]
    assert "mppt_step" in names
    assert not [name for name in names if name.startswith(("__aeabi_f", "__aeabi_d"))]
    assert "__aeabi_memclr8" not in names, "zig's own library takes a second link"


@pytest.mark.parametrize("board", ["nucleo-g071rb", "nucleo-f446re"])
def test_the_counted_ticks_are_those_of_the_closed_loop(project, board):
    project = project.changed(board={"name": board})
    image = compile_image(project)
    samples, duties = closed_loop_ticks(project, HostController(project))
    elf = Elf(image.elf.read_bytes())
    setup = ("mppt_init", "mppt_arm")
    calls = count_calls(elf, image.board.cpu, "mppt_step", samples, ("state", "input"), setup=setup)
    assert np.array_equal(calls.returned, duties)
    v_pv_mv = samples[duties > 0, 0]
    assert np.percentile(v_pv_mv, 10) < 0.75 * np.percentile(v_pv_mv, 90), "no shaded peak was held"


def test_bin_and_hex_are_what_objcopy_makes(project, tmp_path):
    if not shutil.which("arm-none-eabi-objcopy"):
        pytest.skip("arm-none-eabi-objcopy is not installed")
    image = build(project)
    for kind, path in (("elf32-littlearm", image.elf), ("ihex", image.hex)):
        command = ["arm-none-eabi-objcopy", "-I", kind, "-O", "binary"]
        subprocess.run([*command, path, tmp_path / "theirs"], check=True)
        assert (tmp_path / "theirs").read_bytes() == image.bin.read_bytes()


def test_the_same_design_gives_the_same_bytes_in_any_folder(project, tmp_path, monkeypatch):
    before = compile_image(project).binary
    monkeypatch.setattr("mpptgen.toolchain.image.user_cache_path", lambda name: tmp_path / name)
    moved = dataclasses.replace(project, build_dir=tmp_path / "with spaces" / "é")
    shutil.copytree(project.build_dir, moved.build_dir)
    assert compile_image(moved).binary == before


def test_a_users_edit_and_own_file_are_built(project):
    first = compile_image(project)
    net = first.source.out / "mppt" / "mppt_net.c"
    net.write_text(
        "void mine(void);\n" + net.read_text().replace("return pred", "mine(); return pred")
    )
    net.with_name("mine.c").write_text('void mine(void) { __asm__ volatile("mine_ran: nop"); }\n')
    edit_file(project, "mppt/mppt_config.c", *setting("v_out_limit_mv", 55_000))  # a safer one
    second = build(project)
    assert second.own_files == ["mppt/mine.c", "mppt/mppt_config.c", "mppt/mppt_net.c"]
    assert Elf(second.elf.read_bytes()).address("mine_ran")
    assert second.binary != first.binary


@pytest.mark.thorough
def test_a_net_too_large_for_the_chip_is_refused(project):
    with pytest.raises(CheckFailed, match=r"too large for the STM32G071.*smaller net"):
        build(on_small_board(project, 1000, 64))
    assert not list(project.build_dir.glob("*.bin"))


@pytest.mark.thorough
def test_a_net_too_slow_for_the_tick_is_refused_and_leaves_no_image(project):
    with pytest.raises(CheckFailed, match=r"worst tick takes .* has time for 2,260"):
        build(on_small_board(project, 32, 20))
    assert not list(project.build_dir.glob("*.bin"))


@pytest.mark.thorough
def test_a_charger_fits_the_m0plus_at_10_khz(project):
    battery = {"chemistry": "lifepo4", "cells": 16, "capacity_ah": 100}
    config = Config(battery=battery, board={"name": "nucleo-g071rb"})
    charger = Project.from_config(config, project.build_dir)
    assert charger.config.converter.tick_hz == 10_000
    tick = build(charger).tick
    assert tick.worst <= tick.allowed
