"""A random board that its chip can carry, as the text of its file."""

import json
import random
from itertools import accumulate

from mpptgen.hardware.boards.pins import TIMER_OUTPUTS
from mpptgen.hardware.chips import load_chip
from mpptgen.hardware.chips.chip import FLASH_ORIGIN

CRYSTALS_HZ = (8_000_000, 12_000_000, 16_000_000, 24_000_000)
IMAGE_ROOM_BYTES = 40 * 1024


def random_board(chip, seed, synchronous):
    """Drawn from the chip's own tables, so that the wiring's rules are not asked."""
    rng = random.Random(seed)
    while True:
        try:
            keys, pins = _draw(load_chip(chip), rng, synchronous)
        except IndexError:  # a small package has run out of pins for some job
            continue
        lines = [f"{key} = {json.dumps(value)}" for key, value in {"chip": chip, **keys}.items()]
        lines += ["[pins]", *(f'{job} = "{pin}"' for job, pin in pins.items())]
        return "\n".join(["format_version = 1", *lines]) + "\n"


def _draw(mcu, rng, synchronous):
    family, pins = mcu.family, {}
    taken = {mcu.pads["PA13"], mcu.pads["PA14"]}

    def take(choices):
        pin = rng.choice([pin for pin in choices if mcu.pads[pin] not in taken])
        taken.add(mcu.pads[pin])
        return pin

    timer = rng.choice([name for name in family.timers if name in mcu.peripherals])
    uart = rng.choice([name for name in family.uart_hz if name in mcu.peripherals])
    keys = {"timer": timer, "uart": uart}
    if mcu.pins_of("RCC_OSC_OUT") and rng.random() < 0.5:
        keys["crystal_hz"] = rng.choice(CRYSTALS_HZ)
        taken.update(mcu.pads[pin] for pin in mcu.pins_of("RCC_OSC_(IN|OUT)"))
    if family.reference_buffer_v and mcu.has_reference_pin and rng.random() < 0.5:
        keys |= {"reference": "internal", "reference_v": rng.choice(family.reference_buffer_v)}
    if mcu.flash_bytes >= 128 * 1024:
        most = min(mcu.record_addresses) - FLASH_ORIGIN - IMAGE_ROOM_BYTES
        sizes = list(accumulate(mcu.page_bytes, initial=0))[:5:2]
        keys["bootloader_bytes"] = rng.choice([size for size in sizes if size <= most])

    outputs = mcu.pins_of(f"{timer}_{TIMER_OUTPUTS}")
    pins["gate"] = take(p for p, name in outputs.items() if timer[0] == "T" or name[-1] == "1")
    if synchronous:
        main = outputs[pins["gate"]]
        stem = main.rstrip("N") if timer[0] == "T" else main[:-1]
        pins["rectifier"] = take(p for p, n in outputs.items() if n.startswith(stem) and n != main)
    pins["tx"], pins["rx"] = take(mcu.pins_of(f"{uart}_TX")), take(mcu.pins_of(f"{uart}_RX"))
    if mcu.pins_of(f"{timer}_BKIN") and rng.random() < 0.5:
        pins["break"] = take(mcu.pins_of(f"{timer}_BKIN"))
    inputs = mcu.pins_of(rf"({'|'.join(family.adc.dma_requests)})_IN\d+")
    for sensor in ("i_pv", "v_pv", "v_out", "temp"):
        pins[sensor] = take(inputs)
    pins["led"], enable = take(mcu.signals), take(mcu.signals)
    switched = [enable, *(job for job in ("gate", "rectifier", "break", "led") if job in pins)]
    return keys | {
        "enables": [enable],
        "active_low": [s for s in switched if rng.random() < 0.5],
    }, pins
