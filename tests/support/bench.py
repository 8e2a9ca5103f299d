"""An emulated board in this process, with steady voltages on its pins."""

from mpptgen.hardware.boards import wire
from mpptgen.hil.device import Device
from mpptgen.hil.device.link import Link
from mpptgen.hil.emulator.bus import Bus
from mpptgen.hil.emulator.flash import FlashArray
from mpptgen.hil.emulator.gates import Bridge
from mpptgen.hil.emulator.launch import adc_counts, flash_contents, meter_library
from mpptgen.hil.emulator.machine import Machine

NUCLEOS = ("nucleo-f446re", "nucleo-g071rb", "nucleo-g474re")


def after_each_write(monkeypatch, react):
    write = Bus.write

    def watched(bus, address, size, value):
        write(bus, address, size, value)
        react(bus, address)

    monkeypatch.setattr(Bus, "write", watched)


class DirectLine:
    """The part of a pyserial port that Link uses, straight into a machine of this process."""

    name = "the emulated board"

    def __init__(self, machine):
        self.machine, self.waiting = machine, b""

    @property
    def in_waiting(self):
        return len(self.waiting)

    def write(self, data):
        self.waiting += self.machine.exchange(data)

    def read(self, size):
        data, self.waiting = self.waiting[:size], self.waiting[size:]
        return data


class Bench:
    """A board on a power stage so simple that it settles within a tick."""

    def __init__(self, project, elf, dead_flags=()):
        self.wiring = wiring = wire(project.config)
        contents = bytearray(flash_contents(elf, wiring.board))
        self.machine = Machine(
            wiring.board, FlashArray(contents), meter_library(), Bridge.of(wiring), dead_flags
        )
        self.greet()

    def greet(self):
        self.device = Device(Link(DirectLine(self.machine), patience_s=0.2))

    def reset(self, cause):
        self.machine.reset(cause)
        self.greet()

    @property
    def chip(self):
        return self.machine.chip

    @property
    def gate(self):
        """The duty on the gate's pin, or None if nothing drives it."""
        return self.chip.gates.duties()[0]

    def put(self, v_pv=None, i_pv=None, v_out=51.2, temp_cell=25.0, poa_global=0.0, **others):
        if v_pv is None:
            v_pv = min(37.0, 51.8 * (1 - (self.gate or 0)))
        if i_pv is None:
            i_pv = min(8.0, 37.0 - v_pv)
        milli = {"v_pv": v_pv, "i_pv": i_pv, "v_out": v_out, "temp": temp_cell}
        milli |= {"i_inductor": 0.0, "i_out": 0.0, **others}
        sample = {name: 1000 * value for name, value in milli.items()} | {"irradiance": poa_global}
        pins = [self.wiring.pins[sensor] for sensor in self.wiring.scales]
        self.machine.inputs = dict(zip(pins, adc_counts(self.wiring, sample), strict=True))

    def run(self, ticks=1, **inputs):
        duties = []
        for _ in range(ticks):
            self.put(**inputs)
            self.machine.advance()
            duties.append(self.gate)
        return duties

    def start_switching(self):
        self.device.arm()
        assert any(any(self.run()) for _ in range(3000))
        self.run(40)
        assert self.gate > 0
