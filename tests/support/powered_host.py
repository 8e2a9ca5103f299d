"""The firmware's link and controller, built for this computer, on a simulated power stage.

Unlike the emulated board it has no chip, and time passes only with the host's requests and sleeps.
So it is some twenty times as fast, and a run repeats exactly.
"""

import ctypes
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from unittest import mock

from mpptgen.codegen import portable_sources
from mpptgen.codegen.link import link_sources
from mpptgen.hardware.boards import wire
from mpptgen.hardware.boards.sensors import ADC_COUNTS
from mpptgen.hardware.channels import sample_channels
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.procedure import commission_board
from mpptgen.hil.device import connection
from mpptgen.hil.device.link import Link
from mpptgen.sim import PythonController, run_loop
from mpptgen.toolchain import host_library

TICKS_A_REQUEST, LONGEST_S = 4, 3.0
_BOARD = """#include "mppt_link.h"
static mppt_converter_t board;
static mppt_link_t serial;
static uint32_t memory[2048];
static uint8_t *sent;
void mppt_hook_send(const uint8_t *bytes, size_t size) { while (size--) *sent++ = *bytes++; }
void mppt_hook_hold(bool held) { (void)held; }
uint32_t mppt_hook_cycles(void) { return 0; }
void board_start(size_t capture_bytes)
{
    board = (mppt_converter_t){.ready = true, .capture = mppt_capture_init(memory, capture_bytes)};
    mppt_init(&board.controller);
    mppt_link_init(&serial, &board, NULL);
}
uint32_t board_step(const mppt_sample_t *sample)
{
    const uint32_t duty = mppt_converter_step(&board, sample);
    mppt_link_poll(&serial);
    return duty | (uint32_t)mppt_rectifier_duty(&board.controller) << 16;
}
size_t board_exchange(const uint8_t *bytes, size_t size, uint8_t *answer)
{
    for (sent = answer; size--;) mppt_link_receive(&serial, *bytes++);
    return (size_t)(sent - answer);
}
"""


class PoweredHost:
    """A serial port. `plant` closes the loop around a step; once that has ended, `run` is its
    result and `status` the board's last."""

    name = "the powered host board"

    def __init__(self, project, plant, capture_bytes=8192):
        sources = portable_sources(project) | link_sources(project) | {"board.c": _BOARD}
        self._c = ctypes.CDLL(str(host_library(sources)))
        self._c.board_start(ctypes.c_size_t(capture_bytes))
        self._c.board_step.restype = ctypes.c_uint32
        self._project, self._plant = project, plant
        self._waiting, self._answer = b"", ctypes.create_string_buffer(1024)
        self._go, self._done, self._left = threading.Semaphore(0), threading.Semaphore(0), 0
        self.before_write = lambda: None
        self.ticks, self.duty, self.switched, self.run, self.status = 0, 0, False, None, None

    def _step(self, sample):
        if self._left == 0:
            self._done.release()
            self._go.acquire()
        if self._left < 0:
            return 0, 0
        self._left, self.ticks = self._left - 1, self.ticks + 1
        duties = self._c.board_step((ctypes.c_int32 * len(sample))(*sample))
        self.duty, self.switched = duties & 0xFFFF, self.switched or duties > 0
        return self.duty, duties >> 16

    def _loop(self):
        try:
            self.run = self._plant(self._step)
        finally:
            self._left = -1
            self._done.release()

    def _pass(self, ticks):
        assert self._left == 0, "the plant's time is up"
        self._left = max(ticks, 1)
        self._go.release()
        self._done.acquire()

    def write(self, data):
        self.before_write()
        size = self._c.board_exchange(data, ctypes.c_size_t(len(data)), self._answer)
        self._waiting += ctypes.string_at(self._answer, size)
        self._pass(TICKS_A_REQUEST)

    @property
    def in_waiting(self):
        return len(self._waiting)

    def read(self, size):
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        return data

    @contextmanager
    def connected(self):
        tick_hz = self._project.config.converter.tick_hz
        clock = SimpleNamespace(sleep=lambda s: self._pass(round(s * tick_hz)), monotonic=time.time)
        (thread := threading.Thread(target=self._loop, daemon=True)).start()
        self._done.acquire()
        board = connection.Device(Link(self), lambda: self._project)
        try:
            with mock.patch.object(connection, "time", clock):
                yield board
        finally:
            self.status, self._left = board.status(), -1
            self._go.release()
            thread.join()

    def commission(self, meter=None):
        levels = BenchLevels(self._project)
        return commission_board(levels, self.connected(), meter or {}, lambda line: None, True)


def shaded(project, hidden):
    light_w_m2 = BenchLevels(project).light_w_m2
    return hidden if hidden.light_w_m2 is not None else replace(hidden, light_w_m2=light_w_m2)


def on_simulator(project, hidden, scenario=None, **board):
    """With the panel shaded as the command asks, unless `hidden` gives its light."""
    scenario = (scenario or shaded(project, hidden).scenario()).until(LONGEST_S)
    return PoweredHost(project, partial(_simulate, project, hidden, scenario), **board)


def _simulate(project, hidden, scenario, step):
    channels, scales = sample_channels(project.config), wire(project.config).scales
    pair = [(k, scales[c.name]) for k, c in enumerate(channels) if c.quantity in hidden.swap]

    def miswired(sample):
        swapped = list(sample)
        for (to, line), (of, other) in zip(pair, pair[::-1], strict=True):
            counts = min(max(other.counts(sample[of]), 0), ADC_COUNTS - 1)
            swapped[to] = round(line.span * counts / ADC_COUNTS + line.offset)
        shares = hidden.switches([duty / 0xFFFF for duty in step(swapped)])
        return tuple(round(0xFFFF * share) for share in shares)

    controller = PythonController(miswired if pair or hidden.gate else step)
    return run_loop(project, controller, scenario, hidden.plant)


def on_switched_plant(project, board):
    """The plant that shares no code with the simulator, with the panel shaded."""
    from tests.support import switched

    levels = BenchLevels(project)
    sky = switched.skies.sky_of([0, LONGEST_S], levels.light_w_m2, 25.0)
    pins = {
        name: (switched.CHANNELS.index(name), ADC_COUNTS / 2 * channel.signed)
        for name, channel in levels.sensors.items()
    }
    lines = [
        (*pins[c.name], 1000 * levels.lsb(c.name)) if c.name in pins else None
        for c in sample_channels(project.config)
    ]

    def plant(step):
        @ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)
        def tick(_, adc, answer):
            counts = (ctypes.c_uint16 * len(switched.CHANNELS)).from_address(adc)
            sample = [round((counts[k[0]] - k[1]) * k[2]) if k else 25_000 for k in lines]
            pulses = [(duty * switched.PWM_COUNTS + 0x8000) >> 16 for duty in step(sample)]
            (ctypes.c_int32 * 2).from_address(answer)[:] = pulses

        firmware = SimpleNamespace(project=project, channels=pins, tick=tick, started=ctypes.c_int)
        return switched.run(firmware, board, sky, settle_s=0)

    return PoweredHost(project, plant)
