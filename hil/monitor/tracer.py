"""Trace the panel's I-V curve, with the converter as the load."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mpptgen._support.files import read_text, write_atomic
from mpptgen._support.progress import progress
from mpptgen.control import State
from mpptgen.errors import CheckFailed
from mpptgen.hil.device import Device
from mpptgen.hil.monitor.logs import check_appendable, csv_line

POINTS = 48
_READINGS = 6  # averaged into each point
_SETTLE_S = 0.005
_OPEN_CIRCUIT_S = 0.1
_START_S = 0.2
_STOPPED = (State.DISARMED, State.LOCKED)
_LOWEST_SHARE = 0.15  # of Voc; a boost cannot short its panel
_BUCK_HEADROOM = 1.05  # nor can a buck pull it below the battery
_LEAST_DEPTH = 0.6  # of the way down to there
CURVE_COLUMNS = (
    "curve",
    "time",
    "voltage (V)",
    "current (A)",
    "temp_cell (degC)",
    "poa_global (W/m2)",
)


class TracedCurve(NamedTuple):
    """From open circuit downward. A sensor that the board lacks reads NaN."""

    time: datetime
    voltage: list[float]
    current: list[float]
    temp_cell: float
    poa_global: float

    @property
    def maximum_power_point(self) -> tuple[float, float]:
        """The power and the voltage of the best point."""
        return max((v * i, v) for v, i in zip(self.voltage, self.current, strict=True))


def trace_curve(device: Device) -> TracedCurve:
    """Step the panel down from open circuit, under all protections.

    A converter that was tracking goes back to it; any other is left disarmed.
    """
    device.check_design()  # before a running converter is stopped
    was_tracking = not device.manual and device.status().state not in _STOPPED
    time = datetime.now().replace(microsecond=0)
    try:
        points = _sweep(device)
    finally:
        device.disarm()
        if was_tracking:
            device.arm()
    voltage, current, temp_cell, poa_global = (
        [point[sensor] for point in points]
        for sensor in ("v_pv", "i_panel", "temp_cell", "poa_global")
    )
    return TracedCurve(time, voltage, current, sum(temp_cell) / POINTS, sum(poa_global) / POINTS)


def _sweep(device: Device) -> list[dict[str, float]]:
    device.disarm()
    device.wait(_OPEN_CIRCUIT_S)
    points = [device.average(_READINGS)]
    v_oc, v_out = max(points[0]["v_pv"], 0.0), points[0]["v_out"]
    lowest_v = max(_LOWEST_SHARE * v_oc, min(_BUCK_HEADROOM * v_out, v_oc) if v_out < v_oc else 0)
    device.arm_voltage(v_oc)
    status = device.wait(_START_S)
    with progress("Tracing", POINTS - 1) as advance:
        for index in range(1, POINTS):
            # The points crowd toward open circuit, where the curve bends and falls.
            depth = (index / (POINTS - 1)) ** 1.5
            device.arm_voltage(v_oc - depth * (v_oc - lowest_v))
            device.wait(_SETTLE_S)
            points.append(device.average(_READINGS))
            if (status := device.status()).state in (State.TRIPPED, State.LOCKED):
                raise CheckFailed(f"The trace ended in a trip ({status.condition}).")
            advance(1)
    if not points[-1]["v_pv"] < v_oc - _LEAST_DEPTH * (v_oc - lowest_v):
        raise CheckFailed(
            f"The converter could not pull the panel below {points[-1]['v_pv']:.1f} V of its "
            f"{v_oc:.1f} V ({status.condition}). A trace needs sun, and a battery with room."
        )
    return points


def save_curve(curve: TracedCurve, path: Path) -> int:
    """Add the curve to a CSV file of such curves, and return its number there."""
    check_appendable(path, CURVE_COLUMNS)
    rows = [f"{row}\n" for row in read_text(path).splitlines()[1:] if row] if path.exists() else []
    number = 1 + max(
        (int(cell) for row in rows if (cell := row.split(",")[0]).isdecimal()), default=0
    )
    conditions = [round(curve.temp_cell, 2), round(curve.poa_global, 1)]
    rows += [
        csv_line([number, curve.time.isoformat(), round(v, 4), round(i, 4), *conditions])
        for v, i in zip(curve.voltage, curve.current, strict=True)
    ]
    write_atomic(path, "".join([csv_line(CURVE_COLUMNS), *rows]))
    return number
