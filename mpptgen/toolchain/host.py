"""The emitted controller, built for this computer and loaded into this process."""

import copy
import ctypes
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Self

from mpptgen.codegen import predictor_sources
from mpptgen.control import (
    TRACKERS,
    ChargerStatus,
    ChargeStage,
    Fault,
    Holds,
    SetPoint,
    SetPointName,
    Status,
    chosen_tracker,
    controller_settings,
    controller_sources,
    find_tracker,
)
from mpptgen.project import Project
from mpptgen.toolchain.library import host_library
from mpptgen.toolchain.units import translation_units
from mpptgen.toolchain.vetting import vet_tracker

# The simulator gains a tenth with the whole tick inlined, and loses by vectors, which stall.
_ONE_FUNCTION = (
    *("-mllvm", "-inline-threshold=3000", "-fno-stack-protector", "-fomit-frame-pointer"),
    *("-fno-slp-vectorize", "-fno-vectorize", "-g0"),
)

# What the simulator needs beside the controller's own interface.
_FOR_THE_SIMULATOR = """
#include <stddef.h>
const uint32_t mppt_state_bytes = sizeof(mppt_t);
const uint32_t mppt_test_points[] = {
    offsetof(mppt_t, set_points.v_out_mv), offsetof(mppt_t, limits.v_out_mv),
    offsetof(mppt_t, schedule.level), offsetof(mppt_t, charger),
    offsetof(mppt_t, charger) + sizeof ((mppt_t *)0)->charger
};
uint16_t mppt_trip_cause(const mppt_t *m);
uint16_t mppt_trip_cause(const mppt_t *m)
{
    mppt_status_t s = mppt_status(m);
    return s.state == MPPT_STATE_TRIPPED || s.state == MPPT_STATE_LOCKED ? s.fault : 0;
}
"""


class _Status(ctypes.Structure):
    _fields_ = (("codes", ctypes.c_uint8 * 4), ("v_ref_mv", ctypes.c_int32))


class _Charging(ctypes.Structure):
    _fields_ = (("codes", ctypes.c_uint8 * 2), ("readings", ctypes.c_int32 * 6))


class _SetPoint(ctypes.Structure):
    _fields_ = (("values", ctypes.c_int32 * 4),)


def _build(sources: Mapping[str, str]) -> ctypes.CDLL:
    return _load(host_library(translation_units(sources, _FOR_THE_SIMULATOR), _ONE_FUNCTION))


@cache
def _load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.mppt_step.argtypes = (ctypes.c_void_p, ctypes.c_void_p)
    library.mppt_step.restype = ctypes.c_uint16
    library.mppt_rectifier_duty.argtypes = (ctypes.c_void_p,)
    library.mppt_rectifier_duty.restype = ctypes.c_uint16
    library.mppt_status.restype = _Status
    library.mppt_charging.restype = _Charging
    library.mppt_set_point.restype = _SetPoint
    library.mppt_change_set_point.restype = ctypes.c_bool
    return library


class HostController:
    """One `mppt_t`. `settings` replaces tunable values; None takes those that `tune` stored."""

    def __init__(
        self,
        project: Project,
        tracker: str | None = None,
        settings: Mapping[str, int] | None = None,
    ) -> None:
        vet_tracker(project, tracker)
        # The settings are passed at run time, so one library serves every candidate of `tune`,
        # and all the trackers that have the same C.
        name = chosen_tracker(project, tracker)
        own = find_tracker(project, name).sources()
        kin = next((k for k in TRACKERS if name in TRACKERS and TRACKERS[k].sources() == own), name)
        sources = predictor_sources(project) | controller_sources(project, kin, {})
        self._library = _build(sources)
        values = [s.value for s in controller_settings(project, tracker, settings).values()]
        self._settings: object = (ctypes.c_int32 * len(values))(*values)
        self._reset()

    @classmethod
    def of_sources(cls, sources: Mapping[str, str]) -> Self:
        """The controller of this very C, {file name: text}, with the settings that it holds."""
        controller = cls.__new__(cls)
        controller._library = _build(sources)
        controller._settings = None
        controller._reset()
        return controller

    def twin(self) -> Self:
        """Another controller of the same kind, disarmed. It costs far less than the first."""
        twin = copy.copy(self)
        twin._reset()
        return twin

    def _reset(self) -> None:
        self.step = self._library.mppt_step
        self.rectifier_duty = self._library.mppt_rectifier_duty
        self.trip_cause = self._library.mppt_trip_cause
        size = ctypes.c_uint32.in_dll(self._library, "mppt_state_bytes").value
        self._memory = (ctypes.c_uint64 * (size // 8 + 1))()
        if self._settings is None:
            self._library.mppt_init(self._memory)
        else:
            self._library.mppt_init_with(self._memory, self._settings)
        self.state = ctypes.addressof(self._memory)

    def call(self, function: str, *arguments: object) -> None:
        """Call a function that only some builds have, on this controller."""
        getattr(self._library, function)(self._memory, *arguments)

    def test_points(self) -> list[int]:
        """Addresses: the charging voltage, its feedback, the gains' level, the charger's ends."""
        offsets = (ctypes.c_uint32 * 5).in_dll(self._library, "mppt_test_points")
        return [self.state + offset for offset in offsets]

    def arm(self) -> None:
        self._library.mppt_arm(self._memory)

    def arm_duty(self, duty: int) -> None:
        self._library.mppt_arm_duty(self._memory, duty)

    def arm_voltage(self, v_pv_mv: int) -> None:
        self._library.mppt_arm_voltage(self._memory, v_pv_mv)

    def disarm(self) -> None:
        self._library.mppt_disarm(self._memory)

    def pause(self) -> None:
        self._library.mppt_pause(self._memory)

    def panel_current_ma(self) -> int:
        return int(self._library.mppt_panel_current_ma(self._memory))

    def trip(self, cause: Fault) -> None:
        self._library.mppt_trip(self._memory, int(cause))

    def set_voltage_limit(self, v_out_mv: int) -> None:
        self._library.mppt_set_voltage_limit(self._memory, v_out_mv)

    def status(self) -> Status:
        status = self._library.mppt_status(self._memory)
        return Status.of(*[*status.codes, status.v_ref_mv])

    def charging(self) -> ChargerStatus:
        now = self._library.mppt_charging(self._memory)
        return ChargerStatus(ChargeStage(now.codes[0]), Holds(now.codes[1]), *now.readings)

    def set_point(self, name: SetPointName) -> SetPoint:
        return SetPoint(*self._library.mppt_set_point(self._memory, int(name)).values)

    def change_set_point(self, name: SetPointName, value: int) -> bool:
        return bool(self._library.mppt_change_set_point(self._memory, int(name), value))
