"""The emitted portable C inside a firmware such as a user would write (docs/portable-c.md)."""

import ctypes
from pathlib import Path
from tempfile import TemporaryDirectory

from mpptgen.codegen import emit
from mpptgen.control import controller_sources
from mpptgen.toolchain.library import host_library
from tests.support.switched.circuit import CHANNELS

PWM_COUNTS = 1700
MAIN = """#include "mppt_io.h"
const uint32_t controller_bytes = sizeof(mppt_t);

void start(mppt_t *controller)
{
    mppt_init(controller);
    mppt_arm(controller);
}

void tick(mppt_t *controller, const uint16_t *adc, int32_t *answer)
{
    mppt_counts_t counts = {%s};
    mppt_sample_t sample = mppt_sample_of(&counts);
    answer[0] = (int32_t)mppt_pulse_of(mppt_step(controller, &sample), %d);
    answer[1] = (int32_t)mppt_pulse_of(mppt_rectifier_duty(controller), %d);
    mppt_status_t status = mppt_status(controller);
    answer[2] = status.state;
    answer[3] = status.fault;
    answer[4] = status.v_ref_mv;
}
"""


class UserFirmware:
    """`settings` are those of the config's tracker, as `tune` would store them."""

    def __init__(self, project, settings=None):
        self.project = project
        sensors = project.config.sensors
        names = {"panel": "i_pv", "inductor": "i_inductor", "output": "i_out"}
        self.channels = ["v_pv", "v_out", *(names[current] for current in sensors.currents)]
        wiring = [f".{name} = adc[{CHANNELS.index(name)}]" for name in self.channels]
        wiring += [f".temp = adc[{len(CHANNELS)}]"] * ("temperature" in sensors.inputs)
        with TemporaryDirectory() as folder:
            emit(project, "c", Path(folder))
            sources = {path.name: path.read_text("utf-8") for path in Path(folder).glob("*.[ch]")}
        if settings:
            sources |= controller_sources(project, None, settings)
        main = MAIN % (", ".join(wiring), PWM_COUNTS, PWM_COUNTS)
        self._library = ctypes.CDLL(str(host_library(sources | {"main.c": main})))
        self.tick = self._library.tick
        self.tick.argtypes, self.tick.restype = [ctypes.c_void_p] * 3, None

    def started(self):
        """The memory of a controller that has just been armed."""
        size = ctypes.c_uint32.in_dll(self._library, "controller_bytes").value
        memory = (ctypes.c_uint64 * (size // 8 + 1))()
        self._library.start(memory)
        return memory
