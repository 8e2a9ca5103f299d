import json
import os
import random
import select
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from mpptgen.errors import CheckFailed, InputError
from mpptgen.hardware.boards import BOARD_NAMES, load_board
from mpptgen.hil import connect, flash_board, run_hil
from mpptgen.hil.device import Calibration
from mpptgen.hil.device.ports import LinkError, find_port
from mpptgen.hil.emulator import emulated_board
from mpptgen.hil.flash import an3155, drive, routes
from mpptgen.hil.flash.emulated import flash_file, serve_rom
from mpptgen.hil.flash.emulated_rom import EmulatedRom
from mpptgen.hil.flash.stlink import flash_by_stlink
from mpptgen.hil.flash.uart import flash_by_uart
from mpptgen.project import Project

IMAGE = random.Random(0).randbytes(4099)
F446, G071 = load_board("nucleo-f446re"), load_board("nucleo-g071rb")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a pty or a POSIX shell")


@pytest.fixture(autouse=True)
def no_real_drives(monkeypatch):
    monkeypatch.setattr(routes, "find_drives", list)


@pytest.fixture
def prebuilt(monkeypatch):
    """IMAGE in the place of a build, for tests of the route alone."""
    built = SimpleNamespace(binary=IMAGE, sha256="", board=F446)
    monkeypatch.setattr(routes, "build", lambda project: built)
    monkeypatch.setattr(Project, "require_stated", lambda project: None)


def used_chip(board, **options):
    return EmulatedRom(board, bytearray(b"\x55" * sum(board.page_bytes)), **options)


def untouched(flash):
    return set(flash) == {0x55}


def stm32flash(rom, *arguments):
    chip_end, host_end = os.openpty()
    command = ["stm32flash", "-m", "8n1", *arguments, os.ttyname(host_end)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as tool:
        while tool.poll() is None:
            if select.select([chip_end], [], [], 0.02)[0]:
                os.write(chip_end, rom.feed(os.read(chip_end, 4096)))
        os.close(chip_end), os.close(host_end)
        return SimpleNamespace(exit_code=tool.returncode, output=tool.stdout.read().decode())


@pytest.mark.skipif(not shutil.which("stm32flash"), reason="stm32flash is not installed")
@pytest.mark.parametrize("name", BOARD_NAMES)
def test_stm32flash_takes_the_emulated_bootloader_for_a_real_one(name, tmp_path):
    board = load_board(name)
    (path := tmp_path / "image.bin").write_bytes(IMAGE)
    rom = used_chip(board)
    done = stm32flash(rom, "-f", "-w", path, "-v", "-g", "0", "-S", f"0x08000000:{len(IMAGE)}")
    assert done.exit_code == 0, done.output
    assert board.chip[:8] in done.output
    assert rom.started and rom.flash.startswith(IMAGE) and untouched(rom.flash[16_384:])
    assert stm32flash(used_chip(board, read_protected=True), "-r", path).exit_code != 0


@pytest.mark.parametrize("excess", [0, 1])
@pytest.mark.parametrize("name", BOARD_NAMES)
def test_only_the_pages_under_the_image_are_erased(name, excess):
    board = load_board(name)
    image = random.Random(1).randbytes(size := board.page_bytes[0] + excess)
    with serve_rom(rom := used_chip(board)) as port:
        flash_by_uart(image, board, port)
    end = size + -size % board.page_bytes[0]
    assert rom.started and rom.flash[:end] == image.ljust(end, b"\xff")
    assert untouched(rom.flash[end:])


def test_flashing_keeps_the_calibration_and_is_followed_by_a_passing_hil_run(cli, project):
    project = project.changed(board={"name": G071.name})
    calibration = {"v_out": Calibration(1.03125, -0.05)}
    done = cli("flash", "--emulate", "--board", G071.name, "--json")
    assert (done.exit_code, json.loads(done.stdout)["via"]) == (0, "uart")
    with emulated_board(None, G071, flash=flash_file(project)) as port, connect(port) as device:
        device.store_calibration(calibration)
    project = project.changed(limits={"v_out_limit_v": 57.0})
    flash_board(project, emulate=True)
    with emulated_board(None, G071, flash=flash_file(project)) as port:
        assert run_hil(project, port, duration_s=0.05).mismatches == 0
        with connect(port) as device:
            assert device.calibration()["v_out"] == calibration["v_out"]


@pytest.mark.parametrize(
    ("chip", "read_protected", "cause"),
    [(G071, False, "Wrong chip.*--board nucleo-g071rb"), (F446, True, "read-protected")],
)
def test_a_wrong_or_protected_chip_is_named_and_left_alone(chip, read_protected, cause):
    rom = used_chip(chip, read_protected=read_protected)
    with serve_rom(rom) as port, pytest.raises(InputError, match=cause):
        flash_by_uart(IMAGE, F446, port)
    assert untouched(rom.flash)


class Cable:
    """A port straight into the ROM, which is pulled after a number of bytes."""

    name = "cable"

    def __init__(self, rom, bytes_left):
        self.rom, self.bytes_left, self.waiting = rom, bytes_left, b""

    def write(self, data):
        self.waiting += self.rom.feed(data[: self.bytes_left])
        self.bytes_left -= len(data)
        if self.bytes_left < 0:
            raise OSError(5, "Input/output error")

    def read(self, size):
        data, self.waiting = self.waiting[:size], self.waiting[size:]
        return data

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


def test_wherever_the_cable_is_pulled_a_second_try_works(monkeypatch):
    def flash(rom, bytes_left):
        cable = Cable(rom, bytes_left)
        monkeypatch.setattr("serial.serial_for_url", lambda *_, **__: cable)
        flash_by_uart(image, G071, cable.name)
        return bytes_left - cable.bytes_left

    image = IMAGE[:600]
    for pulled_at in range(flash(used_chip(G071), 10**6)):
        rom = used_chip(G071)
        with pytest.raises(LinkError, match="is the cable plugged in"):
            flash(rom, pulled_at)
        could_start = rom.flash[:8] == image[:8]
        assert rom.flash.startswith(image) or not could_start
        flash(rom, 10**6)
        assert rom.started and rom.flash.startswith(image), pulled_at
        assert rom.flash.count(0x55, G071.flash_bytes) == len(rom.flash) - G071.flash_bytes


def test_flash_that_does_not_keep_its_data_is_found_by_reading_back():
    class Worn(bytearray):
        def __setitem__(self, place, data):
            super().__setitem__(place, data if place.start != 512 else bytes(len(data)))

    rom = EmulatedRom(G071, Worn(sum(G071.page_bytes)))
    with serve_rom(rom) as port, pytest.raises(CheckFailed, match="0x08000200 does not hold"):
        flash_by_uart(IMAGE, G071, port)
    assert not rom.started


def test_a_board_that_is_not_in_its_bootloader_gets_advice(board):
    with pytest.raises(LinkError, match=r"BOOT0.*PA9 and PA10"):
        flash_by_uart(IMAGE, F446, board.name)
    assert not board.armed


def test_a_bootloader_that_falls_silent_is_reported(board):
    board.silent = True
    with pytest.raises(LinkError, match="stopped answering"):
        an3155.Bootloader(board).chip_id()


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Scripts in the ST-Link tools' place, alone on the PATH. Each keeps the image it is given."""
    (folder := tmp_path / "some tools").mkdir()
    copy = shutil.which("cp")
    monkeypatch.setenv("PATH", str(folder))

    def install(programs, output, write_status=0):
        for program in programs:
            (folder / program).write_text(
                f"#!/bin/sh\necho '{output}'\necho \"$*\" >> '{folder}/calls'\n"
                f"case \"$*\" in *firmware.bin*) {copy} firmware.bin '{folder}'; "
                f"exit {write_status};; esac\n"
            )
            (folder / program).chmod(0o755)
        return folder

    return install


@posix_only
@pytest.mark.parametrize(
    ("via", "programs", "output"),
    [
        ("openocd", ["openocd"], "Info : device id = 0x10006421"),
        ("st-flash", ["st-info", "st-flash"], "0x0421"),
        ("cubeprogrammer", ["STM32_Programmer_CLI"], "Device ID   : 0x421"),
    ],
)
@pytest.mark.usefixtures("prebuilt")
def test_an_installed_st_link_tool_is_found_and_given_the_image(
    project, tools, via, programs, output
):
    folder = tools(programs, output)
    with pytest.raises(InputError, match="Wrong chip"):
        flash_by_stlink(IMAGE, G071, via)
    assert not (folder / "firmware.bin").exists()
    assert flash_board(project).via == via
    assert (folder / "firmware.bin").read_bytes() == IMAGE
    assert "0x08000000" in (folder / "calls").read_text()


@posix_only
@pytest.mark.usefixtures("prebuilt")
def test_a_nucleo_that_does_not_start_after_its_st_link_is_reported(
    project, tools, board, usb_ports
):
    tools(["openocd"], "Info : device id = 0x10006421")
    usb_ports.append(SimpleNamespace(device=board.name, vid=0x0483, serial_number="first"))
    assert flash_board(project).via == "openocd"
    board.silent = True
    with pytest.raises(CheckFailed, match=r"does not answer.*plug it in again"):
        flash_board(project)


@posix_only
def test_openocd_clears_the_empty_flag_of_a_g0_before_it_resets(tools):
    folder = tools(["openocd"], "device idcode = 0x20006460")
    flash_by_stlink(IMAGE, G071, "openocd")
    assert "verify; mmw 0x40022000 0 0x10000; reset run" in (folder / "calls").read_text()


@pytest.mark.usefixtures("prebuilt")
def test_a_board_whose_switch_sts_bootloader_would_close_is_not_flashed_by_it(project):
    routes.build(project).board = load_board("libresolar-2420-hc")
    with pytest.raises(InputError, match="can close a switch"):
        flash_board(project, "no-such-port")


@posix_only
@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Error: open failed", "(?s)found no chip.*open failed"),
        ("device idcode = 0x20006460 (STM32G07/G08xx)\nRDP level 1 (0x00)", "read-protected"),
        ("device idcode = 0x20006460\n** Verify Failed **", "(?s)openocd failed.*Verify Failed"),
    ],
)
def test_a_tools_failure_is_explained(tools, output, cause):
    tools(["openocd"], output, write_status=1)
    with pytest.raises((CheckFailed, InputError), match=cause):
        flash_by_stlink(IMAGE, G071, "openocd")


@pytest.fixture
def nucleo_drive(tmp_path):
    (folder := tmp_path / "media" / "someone" / "NOD_F446RE").mkdir(parents=True)
    (folder / "DETAILS.TXT").touch()
    return folder


CORRECTIONS = {"i_pv": Calibration(0.96875, 0.012), "v_out": Calibration(1.03125, 0)}


@pytest.fixture
def erasing_drive(prebuilt, board, nucleo_drive):
    """It erases the whole chip of a calibrated board, and then calls its `after`."""

    def program():
        if (copied := nucleo_drive / "firmware.bin").exists():
            copied.replace(nucleo_drive / "programmed")
            board.c.board_erase_calibration()
            board.reset()
            erasing.after()

    with connect(board.name) as device:
        device.store_calibration(CORRECTIONS)
    board.before_write = program
    erasing = SimpleNamespace(after=lambda: None)
    return erasing


def corrections(board):
    with connect(board.name) as device:
        return {name: held for name, held in device.calibration().items() if held != Calibration()}


@pytest.mark.usefixtures("erasing_drive")
def test_a_drive_that_erases_the_whole_chip_loses_no_calibration(project, board, nucleo_drive):
    done = flash_board(project, board.name, drive=nucleo_drive)
    assert (done.via, (nucleo_drive / "programmed").read_bytes()) == ("drive", IMAGE)
    assert corrections(board) == CORRECTIONS
    assert not list(project.build_dir.glob("calibration*"))


@pytest.mark.parametrize(("next_board", "expected"), [("first", CORRECTIONS), ("other", {})])
def test_after_a_pulled_cable_the_next_try_restores_the_calibration_of_that_board(
    project, board, nucleo_drive, erasing_drive, usb_ports, monkeypatch, next_board, expected
):
    usb_ports.append(SimpleNamespace(device=board.name, vid=0x0483, serial_number="first"))
    erasing_drive.after = lambda: setattr(board, "silent", True)
    with monkeypatch.context() as patch, pytest.raises(CheckFailed, match="flash again"):
        patch.setattr(drive, "START_S", 0.1)
        flash_board(project, board.name, drive=nucleo_drive)
    board.silent, erasing_drive.after = False, lambda: None
    assert corrections(board) == {}
    usb_ports[0].serial_number = next_board
    flash_board(project, board.name, drive=nucleo_drive)
    assert corrections(board) == expected


def test_the_correction_of_a_sensor_that_has_changed_is_not_restored(
    project, board, nucleo_drive, erasing_drive
):
    erasing_drive.after = lambda: board.c.board_change_sensor(1)
    flash_board(project, board.name, drive=nucleo_drive)
    assert corrections(board) == {"v_out": CORRECTIONS["v_out"]}


def test_a_drive_that_programs_nothing_is_no_success(project, board, nucleo_drive, monkeypatch):
    monkeypatch.setattr(drive, "START_S", 0.1)
    board.c.board_tick(100_000)
    (nucleo_drive / "FAIL.TXT").write_text("The interface firmware FAILED to reset the target")
    with pytest.raises(CheckFailed, match="FAILED to reset"):
        drive.flash_by_drive(IMAGE, project, F446, nucleo_drive, board.name)


def test_only_this_boards_drive_is_written_to(project, board, nucleo_drive, tmp_path):
    assert drive.find_drives(tmp_path) == [nucleo_drive]
    for folder, cause in ((nucleo_drive, "Wrong chip"), (tmp_path, "not the drive of an ST-Link")):
        with pytest.raises(InputError, match=cause):
            drive.flash_by_drive(IMAGE, project, G071, folder, board.name)
        assert not (folder / "firmware.bin").exists()


@pytest.mark.usefixtures("prebuilt")
def test_the_only_usb_port_is_found(project, usb_ports):
    usb_ports.append(SimpleNamespace(device="built-in", vid=None))
    with serve_rom(rom := used_chip(F446)) as port:
        usb_ports.append(SimpleNamespace(device=port, vid=0x0403))
        assert flash_board(project).via == "uart"
    assert rom.started
    usb_ports.append(SimpleNamespace(device="second", vid=0x0483))
    with pytest.raises(InputError, match=r"Several serial ports.*second"):
        find_port()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Found no way to the board"),
        (["--via", "stflash"], "did you mean st-flash"),
        (["--via", "OpenOCD"], "openocd is not on the PATH"),
        (["--via", "openocd", "--port", "host-board"], "takes no --port"),
        (["--via", "drive"], "Found 0 Nucleo drives"),
    ],
)
@pytest.mark.usefixtures("prebuilt")
def test_bad_input_gets_its_cause(cli, project, tools, arguments, cause):
    done = cli("flash", *arguments)
    assert done.exit_code == 2
    assert cause in done.stderr
