"""A board of the user's own, in one file."""

import pytest

from mpptgen.codegen.link import image_identity
from mpptgen.errors import InputError
from mpptgen.hardware.boards import board_of, wire
from mpptgen.hil.device.protocol import Command
from mpptgen.hil.flash.emulated import serve_rom
from mpptgen.hil.flash.emulated_rom import EmulatedRom
from mpptgen.hil.flash.uart import flash_by_uart
from mpptgen.project import Project
from mpptgen.toolchain.image import compile_image
from tests.support.bench import Bench
from tests.support.random_boards import random_board

pytestmark = pytest.mark.thorough

CHIPS = [
    "STM32F405RG", "STM32F407VE", "STM32F429ZI", "STM32F446RC", "STM32F469VG",
    "STM32G030C8", "STM32G031F8", "STM32G050K8", "STM32G061C8", "STM32G070RB", "STM32G071KBT6",
    "STM32G0B0CE", "STM32G0B1VC", "STM32G431KB", "STM32G441CB", "STM32G471RC", "STM32G473QB",
    "STM32G474VE", "STM32G484CEU6", "STM32G491RE",
]  # fmt: skip
BOARD = """format_version = 1
chip = "STM32G431CB"
{keys}
[pins]
gate = "PA8"
tx = "PB6"
rx = "PB7"
v_pv = "PA0"
v_out = "PA1"
i_pv = "PA2"
temp = "PB0"
{pins}
"""


@pytest.fixture
def on_board(project, tmp_path):
    def changed(text, **sections):
        (path := tmp_path / "My Board.toml").write_text(text)
        return project.changed(board={"file": path}, **sections)

    return changed


@pytest.mark.parametrize(("seed", "chip"), list(enumerate(CHIPS)))
def test_a_random_board_on_each_chip_builds_switches_trips_and_stores(on_board, seed, chip):
    synchronous = seed % 2 == 1
    project = on_board(
        random_board(chip, seed, synchronous), converter={"synchronous": synchronous}
    )
    bench = Bench(project, compile_image(project).elf)
    assert bench.device.ready and set(bench.run(3)) == {0}
    key = bench.device.link.request(Command.HELLO)[-1]
    bench.device.link.request(Command.SET_CALIBRATION, [key, 0, 65_536, 250])
    bench.reset("bootloader")
    bench.run(v_pv=30.0, i_pv=2.0)
    assert (bench.device.status().v_pv, bench.device.status().i_pv) == pytest.approx(
        (30.25, 2), abs=0.01
    )
    bench.start_switching()
    asked = bench.device.status().duty
    assert bench.run() == pytest.approx([asked], abs=0.002)
    bench.put(v_out=61)
    bench.machine.advance(periods=3)
    assert set(bench.chip.gates.duties()) == {0}


@pytest.mark.parametrize(
    ("keys", "pins", "cause"),
    [
        ('timer = "TIM2"', "", "timer: TIM2 cannot serve; choose from TIM1, TIM8$"),
        (
            'timer = "TIM8"',
            "",
            "gate.*no output of the PWM timer, TIM8.*choose from PA7, PA15, PB0",
        ),
        ('uart = "USART2"', "", "tx.*no tx of USART2; choose from PA2, PB3$"),
        ('adcs = ["ADC2"]', "", "i_pv.*not an input of ADC2; choose from PA0, PA1, PA4"),
        ("crystal_hz = 11_059_200", "", "These can: 4, 5, 8, 10, 12.*MHz"),
        ('reference = "internal"', "", r"gives \[2.048, 2.5, 2.9\] V"),
        ("bootloader_bytes = 5000", "", "whole pages.*try 4096 or 6144"),
        ('enables = ["PA13"]', "", "PA13.*taken by the debugger"),
        ('held_low = ["PA8"]', "", "gate.*taken by held_low"),
        ('active_low = ["v_pv"]', "", "active_low.*is none of gate, rectifier"),
        ("crystal_hz = 8_000_000", 'led = "PF0"', "led.*taken by the crystal"),
        ("", 'led = "PD9"', "led.*no pin of the STM32G431CB"),
        ("", 'gates = "PA9"', "pins.gates.*did you mean gate"),
        ("", "[heatsink]\nr25_ohm = 1e4", "heatsink.beta_k"),
        ("", "[inputs]\nv_pv = { differential = true }", "only i_inductor and i_out"),
        ("", "[board]\narm_at_power_up = true", "belongs in a config"),
        (
            "",
            '[sensors]\nthermometers = ["heatsink"]',
            'take "heatsink" out of sensors.thermometers',
        ),
        ("", "[converter]\nsynchronous = true", "rectifier.*missing; choose from PA7, PA11"),
    ],
)
def test_what_the_chip_cannot_do_is_refused_with_what_it_can(on_board, keys, pins, cause):
    with pytest.raises(InputError, match=cause):
        wire(on_board(BOARD.format(keys=keys, pins=pins)).config)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "upgrade mpptgen"),
        ("format_version = 1", "", "format_version"),
        ("G431CB", "F411CE", "do not serve.*F405.*--target c"),
        ("G431CB", "G431XB", "choose from STM32G431C6, STM32G431C8.*STM32G431VB$"),
        ("G431CB", "G431", "there is no"),
    ],
)
def test_a_file_that_this_release_cannot_serve_says_why(on_board, old, new, cause):
    with pytest.raises(InputError, match=f"My Board.toml.*{cause}"):
        on_board(BOARD.format(keys="", pins="").replace(old, new))


def test_pins_that_a_small_package_bonds_together_take_one_job(on_board):
    with pytest.raises(InputError, match=r"temp.*PB0.*taken by the gate pin, PA8"):
        text = BOARD.format(keys="", pins="").replace("G431CB", "G031F8")
        wire(on_board(text).config)


def test_the_file_lies_beside_the_config_and_its_pins_are_part_of_the_images_identity(
    project, tmp_path
):
    (config := tmp_path / "mpptgen.toml").write_text('[board]\nfile = "boards/mine.toml"\n')
    (tmp_path / "boards").mkdir()
    identities = []
    for pins in ("", 'led = "PA5"'):
        (tmp_path / "boards" / "mine.toml").write_text(BOARD.format(keys="", pins=pins))
        mine = Project.open(config, project.build_dir)
        identities.append(image_identity(mine))
    assert identities[0] != identities[1]
    assert board_of(mine.changed(board={"name": "mine"}).config).chip == "STM32G431CB"
    assert board_of(mine.changed(board={"name": "nucleo-g071rb"}).config).chip == "STM32G071RB"


def test_an_image_above_a_bootloader_is_linked_and_flashed_there(on_board):
    project = on_board(BOARD.format(keys="bootloader_bytes = 0x8000", pins=""))
    image = compile_image(project)
    assert int.from_bytes(image.binary[4:8], "little") > 0x0800_8000
    rom = EmulatedRom(image.board, bytearray(b"\x55" * (128 - 32) * 1024))  # it has none below
    with serve_rom(rom) as port:
        flash_by_uart(image.binary, image.board, port)
    assert rom.flash.startswith(image.binary)
