"""A chemistry gives every limit, and an override stays within safe bounds."""

import pytest
from pytest import approx

from mpptgen.config import write_starter
from mpptgen.errors import InputError
from mpptgen.project import Project
from tests.support.charging import DESIGNS

STAGE = {"converter": DESIGNS["nmc"]["converter"], "sensors": DESIGNS["nmc"]["sensors"]}


@pytest.fixture
def design(reference_project):
    def make(chemistry, cells, battery=None, **sections):
        pack = {"chemistry": chemistry, "cells": cells, "capacity_ah": 40} | (battery or {})
        return reference_project.changed(**STAGE, battery=pack).changed(**sections)

    return make


@pytest.mark.parametrize(
    "chemistry, cells, absorption_v, float_v, restart_v, trip_v, most_a",
    [
        ("flooded", 6, 14.4, 14.1, 13.2, 15.0, 8),
        ("AGM", 6, 14.4, 13.8, 13.2, 15.0, 12),
        ("gel", 12, 28.8, 27.6, 26.4, 30.0, 8),
        ("LiFePO4", 4, 14.2, 0, 13.4, 14.8, 20),
        ("nmc", 3, 12.45, 0, 11.7, 12.9, 20),
    ],
)
def test_three_keys_give_every_voltage_limit_and_trip(
    design, chemistry, cells, absorption_v, float_v, restart_v, trip_v, most_a
):
    config = design(chemistry, cells).config
    keys, limits = config.charging, config.limits
    assert (keys.absorption_v, keys.float_v, keys.restart_v) == (absorption_v, float_v, restart_v)
    assert (limits.v_out_limit_v, limits.v_out_trip_v) == (absorption_v, trip_v)
    assert (limits.i_out_limit_a, keys.equalize_days) == (most_a, 0)


@pytest.mark.parametrize("chemistry, cells, most_v", [("nmc", 3, 4.25), ("lifepo4", 4, 3.65)])
def test_lithium_is_not_overcharged_by_a_divider_of_1_percent_resistors_with_no_calibration(
    design, chemistry, cells, most_v
):
    assert design(chemistry, cells).config.charging.absorption_v / 0.98 < cells * most_v


def test_the_starter_states_its_battery_by_chemistry(tmp_path, reference_project):
    project = Project.open(write_starter(tmp_path / "mpptgen.toml"))
    project.require_stated()
    battery, reference = project.config.battery, reference_project.config.battery
    assert battery.model_fields_set == {"kind", "chemistry", "cells", "capacity_ah"}
    assert battery.model_copy(update={"chemistry": None, "cells": None}).model_dump() == dict(
        reference
    )
    assert project.config.charging.model_dump() == reference_project.config.charging.model_dump()
    assert "only a BMS stops charging below 0 °C" in "\n".join(project.summary())


def test_the_rest_follows_an_override(design):
    for override in ({"charging": {"absorption_v": 12}}, {"limits": {"v_out_limit_v": 12}}):
        config = design("nmc", 3, **override).config
        assert config.charging.absorption_v == config.limits.v_out_limit_v == 12
    assert design("nmc", 3, battery={"max_v": 11.7}).config.charging.restart_v == approx(11.55)
    assert design("agm", 6, charging={"float_v": 0}).config.charging.float_v == 0


def test_the_limit_and_the_trip_make_room_for_cold_and_for_equalising(design):
    cold = design("agm", 6, sensors={"thermometers": ["battery"]}).config
    assert (cold.charging.absorption_v, cold.limits.v_out_limit_v) == (14.4, 14.7)
    limits = design("flooded", 6, charging={"equalize_days": 30}).config.limits
    assert (limits.v_out_limit_v, limits.v_out_trip_v) == (15, 15.6)


@pytest.mark.parametrize(
    "chemistry, cells, changes, message",
    [
        ("nmc", 3, {"charging": {"absorption_v": 12.7}}, "from 11.4 to 12.6 for 3 cells of NMC"),
        ("nmc", 3, {"limits": {"v_out_limit_v": 14.4}}, "v_out_limit_v = 14.4 must be from"),
        ("nmc", 3, {"limits": {"v_out_trip_v": 14}}, "must be at most 13.77"),
        ("nmc", 3, {"battery": {"max_v": 14.4}}, "max_v = 14.4 must be from"),
        ("nmc", 1, {"sensors": {"v_out_full_scale_v": 82.5}}, "lower sensors.v_out_full_scale_v"),
        ("nmc", 3, {"battery": {"capacity_ah": 10}, "limits": {"i_out_limit_a": 11}}, "0 to 10"),
        ("lifepo4", 4, {"charging": {"float_v": 13.6}}, "does not apply to LiFePO4"),
        ("lifepo4", 4, {"charging": {"coldest_degc": -5}}, "from 0 to 20"),
        ("lifepo4", 4, {"charging": {"tail_a": 0}}, "tail_a = 0 must be from"),
        ("lifepo4", 4, {"charging": {"restart_v": 14.2}}, "from 12 to 14"),
        ("nmc", 3, {"charging": {"absorption_v": 12.3}, "limits": {"v_out_limit_v": 12}}, "to 12 "),
        ("lifepo4", 4, {"battery": {"kind": "bus"}}, "has no chemistry"),
        ("lifepo4", 200, {}, "makes 720 V"),
        ("gel", 6, {"charging": {"equalize_days": 30}}, "would ruin gel"),
        ("agm", 6, {"charging": {"wake_bms": True}}, "needs a lithium battery"),
        ("agm", 6, {"charging": {"float_v": 14.3}}, "from 12.9 to 14.1"),
        ("agm", 6, {"converter": {"derate_from_degc": 90}}, "at least 2 K above"),
        ("lead", 6, {}, "'flooded', 'agm', 'gel', 'lifepo4' or 'nmc'"),
    ],
)  # fmt: skip
def test_an_unsafe_override_is_refused_with_its_bounds(design, chemistry, cells, changes, message):
    with pytest.raises(InputError, match=message):
        design(chemistry, cells, **changes)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"battery": {"chemistry": "lifepo4", "cells": 16}}, "needs .* battery.capacity_ah"),
        ({"battery": {"chemistry": "lifepo4", "capacity_ah": 9}}, "needs battery.cells"),
        ({"battery": {"cells": 16}}, "battery.cells needs battery.chemistry"),
        ({"charging": {"float_v": 55}}, "charging.float_v needs battery.chemistry"),
        ({"sensors": {"thermometers": ["battery"]}}, "thermometers needs battery.chemistry"),
        (DESIGNS["boost"] | {"charging": {"wake_bms": True}}, "a boost cannot do it safely"),
        ({"battery": {"chemistry": "nmc", "cells": 13, "capacity_ah": 20}}, "cannot block"),
    ],
)
def test_nothing_about_a_chemistry_is_guessed(reference_project, changes, message):
    with pytest.raises(InputError, match=message):
        reference_project.changed(**changes)
