"""The cell's temperature, which follows the sun with a lag."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mpptgen._support.jit import kernel
from mpptgen.sim.physics.curves import Floats

THERMAL_LAG_S = 300.0
STILL_AIR_W_M2_K, WIND_J_M3_K = 25.0, 6.84  # as in pvlib, which takes half a second to import


def cell_temperature(
    time_s: Floats,
    poa_global: Floats,
    temp_air: ArrayLike,
    wind_speed: ArrayLike = 1.0,
    lag_s: float = THERMAL_LAG_S,
) -> Floats:
    """Faiman's steady temperature through a first-order lag, which starts settled."""
    cooling = STILL_AIR_W_M2_K + WIND_J_M3_K * np.asarray(wind_speed, float)
    steady = np.asarray(temp_air, float) + poa_global / cooling
    return _lagged(time_s, steady, float(lag_s)) if lag_s else np.asarray(steady)


@kernel
def _lagged(time_s: Floats, steady: Floats, lag_s: float) -> Floats:
    """Exact for an input that is linear between its samples, however far apart they are."""
    lagged = steady.copy()
    for k in range(1, len(steady)):
        lags = (time_s[k] - time_s[k - 1]) / lag_s
        trailing = (steady[k] - steady[k - 1]) * -math.expm1(-lags) / lags
        lagged[k] += (lagged[k - 1] - steady[k - 1]) * math.exp(-lags) - trailing
    return lagged
