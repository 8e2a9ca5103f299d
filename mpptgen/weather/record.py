"""What every weather format is read into."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from mpptgen.tables.times import usual_step

IRRADIANCES = ("ghi", "dni", "dhi", "poa_global")
SUN_AND_HEAT = ("ghi", "poa_global", "temp_air", "temp_cell")
COLUMNS = (
    *IRRADIANCES, "temp_air", "temp_cell", "temp_dew", "wind_speed", "wind_direction",
    "relative_humidity", "pressure", "cloud_cover", "precipitation", "precipitable_water",
    "ghi_clear", "power",
)  # fmt: skip


class Location(NamedTuple):
    latitude: float
    longitude: float
    altitude: float = 0.0


@dataclass(frozen=True)
class Weather:
    frame: pd.DataFrame
    """By time, under pvlib's names: W/m², °C, m/s, %, Pa, mm of rain, W of plant power."""
    site: Location | None = None
    notes: list[str] = field(default_factory=list)
    """What was converted, assumed, mended or left out."""
    centre: pd.Timedelta = field(default=pd.Timedelta(0))
    """From a row's stamp to the middle of the interval that its irradiance stands for."""

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.frame.index)

    @cached_property
    def step(self) -> pd.Timedelta:
        """The usual distance between rows."""
        return usual_step(self.times)
