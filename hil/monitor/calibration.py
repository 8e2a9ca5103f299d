"""Correct a board's sensors against a meter."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple, Self

from mpptgen.errors import InputError, suggestion
from mpptgen.hardware.channels import TEMP, V_OUT
from mpptgen.hil.device import Calibration, Device
from mpptgen.hil.device.status import SENSORS

READINGS = 64
# The firmware has the same bound: a correction also moves what the trips see.
GAIN_ERROR_MAX = 0.0999
UNCONFIRMED_SHIFT_MAX = 0.03  # of the charging voltage
DISAGREEMENT_MAX = 0.005

Values = float | Sequence[float]


class Measurement(NamedTuple):
    """What a meter read, and what the board showed beside it; None: the board is measured now."""

    sensor: str
    true: float
    shown: float | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        sensor, _, values = text.lower().replace(" ", "").partition("=")
        true, at, shown = values.partition("@")
        try:
            return cls(sensor, float(true), float(shown) if at else None)
        except ValueError:
            raise InputError(
                f"--calibrate {text}: write a sensor and a number in V, A, °C or W/m², "
                "as in v_out=51.23 or i_pv=5.02@4.95."
            ) from None


def calibrate(
    device: Device, true: Mapping[str, Values], shown: Mapping[str, Values] | None = None
) -> dict[str, Calibration]:
    """Make each sensor read its `true` value, and return the board's whole calibration.

    A true value of 0 corrects the offset, as any temperature does; any other corrects the gain,
    and keeps the zero. The board is measured now, unless `shown` says what it read beside the
    meter. A list holds several measurements, which must agree; moving the charging voltage by
    over 3 % takes two. Storing disarms the board.
    """

    def listed(values: Values) -> Sequence[float]:
        return values if isinstance(values, Sequence) else [values]

    measurements = [
        Measurement(sensor, meter, board)
        for sensor, values in true.items()
        for meter, board in zip_longest(listed(values), listed((shown or {}).get(sensor, ())))
        if meter is not None
    ]
    return apply_measurements(device, measurements)


def apply_measurements(
    device: Device, measurements: Sequence[Measurement]
) -> dict[str, Calibration]:
    """Store all that they call for, or nothing."""
    if unknown := [sensor for sensor, _, _ in measurements if sensor not in SENSORS]:
        raise InputError(f"There is no sensor {unknown[0]}: {suggestion(unknown[0], SENSORS)}")
    readings, stored = device.average(READINGS), device.calibration()
    proposals: dict[str, list[Calibration]] = {}
    for sensor, true, shown in measurements:
        if sensor not in stored or (shown is None and math.isnan(readings[sensor])):
            raise InputError(f"The board has no reading of {sensor}: is that sensor fitted?")
        new = _corrected(sensor, stored[sensor], true, readings[sensor] if shown is None else shown)
        proposals.setdefault(sensor, []).append(new)
    wanted = {sensor: _agreed(sensor, several) for sensor, several in proposals.items()}
    if len(proposals.get(v_out := V_OUT.quantity, ())) == 1:
        limit_v, none = device.design.config.limits.v_out_limit_v, device.uncorrected()[v_out]
        _refuse_large_shift(limit_v, none, stored[v_out], wanted[v_out])
    device.store_calibration(wanted)
    return device.calibration()


def reset_calibration(device: Device) -> None:
    stored = device.calibration()
    corrected = [name for name, none in device.uncorrected().items() if stored[name] != none]
    device.store_calibration(dict.fromkeys(corrected, Calibration()))


def _corrected(sensor: str, old: Calibration, true: float, shown: float) -> Calibration:
    if true == 0 or SENSORS[sensor].unit == TEMP.unit:
        new = Calibration(old.gain, old.offset + true - shown)
    else:
        ratio = true / shown if shown else math.inf
        new = Calibration(old.gain * ratio, old.offset * ratio)
    if not (abs(new.gain - 1) <= GAIN_ERROR_MAX and abs(new.offset) <= SENSORS[sensor].most_offset):
        raise InputError(
            f"{sensor} reads {shown:.4g}, too far from {true:g} for a tolerance. Check the unit, "
            "the wiring, and the full scale in the config. Nothing was stored."
        )
    return new


def _agreed(sensor: str, proposals: Sequence[Calibration]) -> Calibration:
    gains, offsets = zip(*proposals, strict=True)
    # Offsets may differ by the same share of their bound as gains may.
    offset_tolerance = SENSORS[sensor].most_offset * DISAGREEMENT_MAX / GAIN_ERROR_MAX
    if max(gains) - min(gains) > DISAGREEMENT_MAX or max(offsets) - min(offsets) > offset_tolerance:
        raise InputError(
            f"The measurements of {sensor} disagree. Measure again; a zero and a gain each take a "
            "command of their own. Nothing was stored."
        )
    return Calibration(fmean(gains), fmean(offsets))


def _refuse_large_shift(
    limit_v: float, none: Calibration, old: Calibration, new: Calibration
) -> None:
    """It counts from no correction too, so that small steps cannot add up unchecked."""
    new_v = (limit_v - new.offset) / new.gain
    for start, words in ((old, ""), (none, ", with the corrections before it,")):
        shift = new_v / ((limit_v - start.offset) / start.gain) - 1
        if abs(shift) > UNCONFIRMED_SHIFT_MAX:
            raise InputError(
                f"This calibration{words} would move the charging voltage of {limit_v:g} V by "
                f"{100 * shift:+.1f} %: to {limit_v * (1 + shift):.1f} V, if the value is wrong. "
                "That needs a second measurement that agrees. Read the meter again, and give both: "
                "--calibrate v_out=FIRST --calibrate v_out=SECOND. Nothing was stored."
            )
