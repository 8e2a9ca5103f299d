/* The charger's part of mppt.h, for a converter that holds one voltage. */
#include "mppt.h"

static int32_t charging_ma(const mppt_t *m)
{
    const mppt_observer_t *o = &m->observer;
    if (MPPT_SENSES_CHARGE) {
        return mppt_reading(&m->sensors, MPPT_I_CHARGE);
    }
    int32_t power = mppt_power(mppt_clamp(o->v_pv_q4 >> 4, 0, mppt_settings_of(m)->v_pv_max_mv),
                               mppt_clamp(o->panel_q4 >> 4, 0, mppt_settings_of(m)->i_pv_trip_ma));
    return mppt_current_ma(power, m->limits.v_out_mv);
}

mppt_charging_t mppt_charging(const mppt_t *m)
{
    bool running = m->supervisor.state == MPPT_STATE_RUNNING;
    bool full = running && mppt_limits_hold_voltage(&m->limits, mppt_settings_of(m));
    mppt_charging_t now;
    now.stage = full ? MPPT_CHARGE_ABSORPTION : MPPT_CHARGE_BULK;
    now.holds = 0;
    now.v_out_mv = running ? m->limits.v_out_mv : mppt_reading(&m->sensors, MPPT_V_OUT);
    now.i_out_ma = running ? charging_ma(m) : 0;
    now.v_target_mv = m->set_points.v_out_mv;
    now.i_limit_ma = m->set_points.i_out_ma;
    now.temp_battery_mdegc = now.temp_heatsink_mdegc = MPPT_NO_READING;
    return now;
}

mppt_set_point_t mppt_set_point(const mppt_t *m, mppt_set_point_name_t name)
{
    mppt_set_point_t point;
    point.value = point.built = point.lowest = 0;
    if (name == MPPT_SET_ABSORPTION_MV) {
        point.value = m->set_points.v_out_mv;
        point.built = mppt_settings_of(m)->v_out_limit_mv;
    } else if (name == MPPT_SET_CURRENT_MA) {
        point.value = m->set_points.i_out_ma;
        point.built = mppt_settings_of(m)->i_out_limit_ma;
    }
    point.highest = point.built;
    return point;
}

bool mppt_change_set_point(mppt_t *m, mppt_set_point_name_t name, int32_t value)
{
    bool allowed = (unsigned)name < MPPT_SET_POINTS && value >= 0 &&
                   value <= mppt_set_point(m, name).highest;
    if (allowed && name == MPPT_SET_ABSORPTION_MV) {
        m->set_points.v_out_mv = value;
    } else if (allowed && name == MPPT_SET_CURRENT_MA) {
        m->set_points.i_out_ma = value;
    }
    return allowed;
}

void mppt_set_voltage_limit(mppt_t *m, int32_t v_out_mv)
{
    m->set_points.v_out_mv = mppt_clamp(v_out_mv, 0, mppt_settings_of(m)->v_out_limit_mv);
}
