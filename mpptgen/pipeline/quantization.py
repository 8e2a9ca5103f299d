"""What the net loses in becoming integers, over the whole operating range."""

from dataclasses import dataclass

import numpy as np

from mpptgen.codegen import quantize_predictor
from mpptgen.nets import Array
from mpptgen.project import Project
from mpptgen.training import Model, captured_share
from mpptgen.training.samples import IRRADIANCE_W_M2, maximum_power_points, temperature_range_degc

_LIGHT_STEPS, _TEMPERATURE_STEPS = 90, 43


@dataclass(frozen=True, eq=False)
class Quantization:
    """Grids with a row for each temperature and a column for each irradiance."""

    poa_global: Array
    temp_cell: Array
    error_v: Array  # the integer net's voltage less the float net's
    captured: Array  # the share of Pmpp at the integer net's voltage, on the panel's model

    @property
    def worst_error_v(self) -> float:
        return float(np.abs(self.error_v).max())


def measure_quantization(project: Project, model: Model) -> Quantization:
    light = np.geomspace(*IRRADIANCE_W_M2, _LIGHT_STEPS)
    temperature = np.unique(np.linspace(*temperature_range_degc(project), _TEMPERATURE_STEPS))
    points = maximum_power_points(project.panel, light, temperature[:, None])
    regressor, integer = model.regressor, quantize_predictor(model.regressor)
    inputs = np.column_stack([points[channel.name] for channel in regressor.inputs])
    # Both nets get the same whole mA, so that the sensor's step is not blamed on the arithmetic.
    # None is rounded down out of the trained range, where the float net alone would clip it.
    lsb = np.array([channel.lsb for channel in integer.inputs])
    least = np.ceil([channel.low for channel in regressor.inputs] / lsb)
    inputs = np.maximum(integer.counts(inputs), least) * lsb
    voltage_v = integer.predict(inputs)[:, 0]
    error_v = voltage_v - regressor(inputs)[:, 0]
    captured = captured_share(project.panel, points, voltage_v)
    shape = len(temperature), len(light)
    return Quantization(light, temperature, error_v.reshape(shape), captured.reshape(shape))
