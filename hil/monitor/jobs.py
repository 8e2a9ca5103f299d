"""What `mpptgen monitor` does to a board besides watching it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mpptgen.errors import InputError
from mpptgen.hil.device import Device
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import ResetCause
from mpptgen.hil.monitor.calibration import Measurement, apply_measurements, reset_calibration
from mpptgen.hil.monitor.logs import check_appendable
from mpptgen.hil.monitor.set_points import change_set_points, read_set_points
from mpptgen.hil.monitor.tracer import CURVE_COLUMNS, save_curve, trace_curve

_START_S, _CHECKED_START_S = 0.1, 0.5  # a charger looks at the battery first
_CALIBRATION_SETTLE_S = 1.0


@dataclass(frozen=True)
class BoardJobs:
    """Whatever can be refused without the board is refused as this is made."""

    arm: bool = False
    disarm: bool = False
    duty: float | None = None
    voltage_limit: float | None = None
    measurements: Sequence[Measurement] = ()
    reset_calibration: bool = False
    trace: Path | None = None
    set_points: Mapping[str, float | None] = field(default_factory=dict)
    capture: Path | None = None

    def __post_init__(self) -> None:
        if self.arm + self.disarm + (self.duty is not None) > 1:
            raise InputError("Give only one of --arm, --disarm and --duty.")
        if self.trace:
            check_appendable(self.trace, CURVE_COLUMNS)
        if self.capture:
            from mpptgen.hil.monitor.capture import check_capture_path

            check_capture_path(self.capture)

    @property
    def need_no_watching(self) -> bool:
        stores = self.measurements or self.reset_calibration or self.set_points
        return bool(self.disarm or stores or self.trace or self.capture)

    def carry_out(self, device: Device, tell: Callable[[str], None]) -> dict[str, Any]:
        """Return what was stored and traced, and `tell` it in words on the way."""
        outcome = {}
        if device.reset_cause is ResetCause.WATCHDOG:
            tell("The board was last reset by its watchdog.")
        if self.disarm:
            device.disarm()
        if self.arm or self.duty is not None or self.trace:
            tell("\n".join(device.design.summary()))
        if self.set_points:
            change_set_points(device, self.set_points)
        if self.voltage_limit is not None:
            device.set_voltage_limit(self.voltage_limit)
        if self.reset_calibration or self.measurements:
            outcome["calibration"] = self._calibrate(device, tell)
        if self.trace:
            outcome["trace"] = _trace(device, self.trace, tell)
        if self.arm:
            _tell_changed_set_points(device, tell)
            device.arm()
        elif self.duty is not None:
            device.arm_duty(self.duty)
        if not device.ready:
            tell("The board's clock, ADC or timer did not start: it measures nothing.")
        elif self.arm or self.duty or self.measurements or self.trace:
            # So that a single reading shows the outcome.
            device.wait(_START_S if device.status().stage is None else _CHECKED_START_S)
        return outcome

    def finish(self, device: Device, tell: Callable[[str], None]) -> dict[str, Any]:
        """After the watching, so that a trip in that time is what the capture holds."""
        if not self.capture:
            return {}
        from mpptgen.hil.monitor.capture import (  # needs numpy
            release_capture,
            save_capture,
            take_capture,
        )

        capture = take_capture(device)
        plot, ticks = save_capture(capture, self.capture), len(capture.time_s)
        release_capture(device)
        tell(
            f"{ticks} ticks from {capture.cause}, {capture.age_s:,.0f} s ago, are in "
            f"{self.capture} and {plot}."
        )
        saved = {"file": self.capture, "plot": plot, "ticks": ticks, "age_s": capture.age_s}
        return {"capture": saved | {"fault": capture.fault.name.lower()}}

    def _calibrate(self, device: Device, tell: Callable[[str], None]) -> dict[str, Any]:
        if self.reset_calibration:
            reset_calibration(device)
        if self.duty is not None:
            device.arm_duty(self.duty)
            device.wait(_CALIBRATION_SETTLE_S)
        stored = apply_measurements(device, self.measurements)
        for sensor, (gain, offset) in stored.items():
            tell(f"{sensor}: gain {gain:.4f}, offset {offset:+.3f}")
        return {sensor: calibration._asdict() for sensor, calibration in stored.items()}


def _tell_changed_set_points(device: Device, tell: Callable[[str], None]) -> None:
    with suppress(LinkError):  # portable C keeps none
        for name, point in read_set_points(device).items():
            if point.value != point.built:
                tell(f"The board has {name} = {point.value:g}, not the built {point.built:g}.")


def _trace(device: Device, path: Path, tell: Callable[[str], None]) -> dict[str, Any]:
    curve = trace_curve(device)
    number = save_curve(curve, path)
    (p_mp, v_mp), v_oc = curve.maximum_power_point, curve.voltage[0]
    tell(f"Curve {number} in {path}: {p_mp:.1f} W at {v_mp:.2f} V; open circuit {v_oc:.2f} V.")
    return {"file": path, "curve": number, "p_mp": p_mp, "v_mp": v_mp, "v_oc": v_oc}
