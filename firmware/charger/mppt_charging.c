/* The charger's part of mppt.h. */
#include "mppt.h"

mppt_charging_t mppt_charging(const mppt_t *m)
{
    const mppt_charger_t *h = &m->charger;
    mppt_charging_t now;
    now.stage = h->cycle.stage;
    now.holds = h->cycle.holds | h->interlocks.holds;
    now.v_out_mv = h->cycle.window.v_mv;
    now.i_out_ma = h->cycle.window.running ? h->cycle.window.i_ma : 0;
    now.v_target_mv = m->set_points.v_out_mv;
    now.i_limit_ma = m->set_points.i_out_ma;
    now.temp_battery_mdegc = h->interlocks.battery.mdegc;
    now.temp_heatsink_mdegc = h->interlocks.heatsink.mdegc;
    return now;
}

mppt_set_point_t mppt_set_point(const mppt_t *m, mppt_set_point_name_t name)
{
    mppt_set_point_t point;
    point.value = point.built = point.lowest = point.highest = 0;
    if ((unsigned)name < MPPT_SET_POINTS) {
        const mppt_set_point_settings_t *c = &mppt_settings_of(m)->set_point[name];
        point.value = m->charger.cycle.set[name];
        point.built = c->built;
        point.lowest = c->lowest;
        point.highest = c->highest;
    }
    return point;
}

bool mppt_change_set_point(mppt_t *m, mppt_set_point_name_t name, int32_t value)
{
    mppt_set_point_t point = mppt_set_point(m, name);
    bool allowed =
        (unsigned)name < MPPT_SET_POINTS && value >= point.lowest && value <= point.highest;
    if (allowed) {
        m->charger.cycle.set[name] = value;
    }
    return allowed;
}

void mppt_set_voltage_limit(mppt_t *m, int32_t v_out_mv)
{
    m->charger.v_cap_mv = mppt_clamp(v_out_mv, 0, mppt_settings_of(m)->v_out_limit_mv);
}
