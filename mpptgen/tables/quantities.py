"""The glossary: each quantity under pvlib's name, with the names that files give it.

The patterns match a whole header, less its unit, in lower case and without punctuation.
"""

from typing import NamedTuple


class Quantity(NamedTuple):
    kind: str
    """A key of `UNITS`."""
    low: float
    high: float
    """Nothing on Earth measures outside these."""
    names: str
    vague_names: str = ""
    """Names that other quantities go by too, such as a bare "temperature"."""


_IRRADIANCE = (
    "g|e|irr|rad|sun|solar|(?!.*(dir|dif|beam|extra|net|refl|uv|infra|wave|temp))"
    "(.*(irrad|radiation|insolation|strahlung|solarrad|solrad).*|pyra(nometer)?)"
)
_TEMPERATURE = "t|temp|temperatur[ea]?"
_PV = "(pv|panel|module|curve)?"
_PEAK = "(mpp?|max|m|pmax)"

QUANTITIES = {
    "ghi": Quantity(
        "irradiance", -60, 2200,
        "ghi.*|.*ghi|gh|ghor|globhor|allskysfcswdwn|shortwaveradiation|horizontalirrad.*"
        "|global(?!.*(tilt|poa|plane|incl|normal|south|illum|uv|temp|power)).*",
        _IRRADIANCE,
    ),
    "poa_global": Quantity(
        "irradiance", -60, 2200,
        "gi|gt|gti|globinc|geff|(?!.*(dir|dif|beam|rear|back|temp))"
        ".*(poa|planeofarray|inplane|tilted|inclined|refcell|referencecell|effectiveirr).*",
        _IRRADIANCE,
    ),
    "dni": Quantity("irradiance", -60, 1500, "dni.*|gbn|bni|direct(?!ion|rad|.*hor).*"),
    "dhi": Quantity("irradiance", -60, 1500, "dhi.*|gdh|diffhor|diffuse.*"),
    "ghi_clear": Quantity("irradiance", -60, 1500, "ghiclear(sky)?|clearskyghi"),
    "poa_direct": Quantity("irradiance", -60, 1500, "poadirect|gbi"),
    "poa_sky_diffuse": Quantity("irradiance", -60, 1500, "poaskydiffuse|gdi"),
    "poa_ground_diffuse": Quantity("irradiance", -60, 1500, "poagrounddiffuse|gri"),
    "temp_air": Quantity(
        "temperature", -90, 65,
        "ta|tair|airtc?|tamb|tout|text|amb(ient)?|.*drybulb.*"
        "|.*(air|amb|outdoor|outside|luft).*temp.*|temp.*(air|amb|out).*",
        _TEMPERATURE,
    ),
    "temp_cell": Quantity(
        "temperature", -70, 120,
        "tc|tm|t(cell|mod|module|panel|pv|bom|back)|cellt"
        "|(?!.*refcell).*(cell|mod|panel|pv|back|bom).*temp.*|temp.*(cell|mod|panel|pv|back).*",
        _TEMPERATURE,
    ),
    "temp_dew": Quantity("temperature", -90, 45, "td|tdew|tempdew|dewp(oin)?t.*"),
    "wind_speed": Quantity("speed", 0, 90, "ws|wspd|wind|vwind|windvel.*|.*winds(pee|p)d.*"),
    "wind_direction": Quantity("angle", 0, 360, "wd|wdir|.*winddir.*"),
    "relative_humidity": Quantity("share", 0, 110, "rh|rhum|.*humid.*|(tower|air)rh"),
    "cloud_cover": Quantity("share", 0, 100, "(tot)?cld|(total)?(cloud|sky)cover"),
    "pressure": Quantity(
        "pressure", 4e4, 1.1e5,
        "sp|ps|baro|(air|atm|atmospheric|baro|barometric|station|surface)?pres(s|sure)?",
    ),
    "precipitation": Quantity("depth", 0, 600, "prcp|rain(fall)?|l?precip(itation|depth)?"),
    "precipitable_water": Quantity("column", 0, 12, "pwat|precipitablewater"),
    "power": Quantity(
        "power", -1e8, 1e11,
        "p|p(ac|dc|pv|out)|generat(ed|ion)|production|output|yield|energy|leistung"
        "|(ac|dc|pv|active|solar|plant|output|inverter|generated)*(power|energy)(ac|dc|out|output)?",
        "[km]?wh?|(total|daily|lifetime)(yield|energy)|(yield|energy)(total|today|counter)",
    ),
    "v_mp": Quantity("voltage", 0, 1500, f"[vu]{_PEAK}|mppvoltage|voltage(at)?mpp"),
    "i_mp": Quantity("current", 0, 100, f"i{_PEAK}|mppcurrent|current(at)?mpp"),
    "p_mp": Quantity("power", 0, 2e4, f"p{_PEAK}|(mpp|max|maximum)power|power(at)?mpp"),
    "v_oc": Quantity("voltage", 0, 1500, "[vu]oc|opencircuitvoltage"),
    "i_sc": Quantity("current", 0, 100, "isc|shortcircuitcurrent"),
    "voltage": Quantity("voltage", -50, 1500, f"{_PV}([vu]|volt(s|ages?)?|spannung){_PV}"),
    "current": Quantity("current", -20, 100, f"{_PV}(i|currents?|amps|strom){_PV}"),
}  # fmt: skip

TIME_NAMES = (
    "ts|dt|utc|elapsed.*|seconds|epoch|unix.*|measured(on|at)|createdat|period(start|end)"
    "|(local|utc)?(date|datum|zeit|uhrzeit|fecha|hora|heure).*|[pmceh]st"
    "|(local|utc)?time(?!zone|(in|on|to|at|of)(?!day|utc|$)).*"
)
"""Only numbers need these: a column of dates is known by its cells."""

PLAIN_CLOCKS = "(local|utc)?(time|zeit|uhrzeit|hora|heure|hour|hr|hh)(utc|local)?|[pmceh]st"
"""These join a date even where it tells the rows apart by itself."""

TIME_PARTS = {
    "year": "year|yr|yyyy", "month": "month|mo", "day": "day|dy|dd",
    "day_of_year": "doy|jday|dayofyear",
    "hour": "hour|hr|hh", "minute": "minute|min", "second": "second|sec",
}  # fmt: skip
