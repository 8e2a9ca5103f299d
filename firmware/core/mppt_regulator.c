#include "mppt_regulator.h"

#include "mppt_stage.h"

void mppt_regulator_start(mppt_regulator_t *r, int32_t v_pv_mv)
{
    r->at_ceiling = false;
    r->v_ref_mv = v_pv_mv;
    r->wanted_ma = r->demand.inductor_ma = 0;
}

/* From wherever is nearer to the goal: the last reference, or the panel. */
static int32_t slewed_mv(int32_t last_mv, int32_t goal_mv, int32_t v_pv_mv, int32_t slew_mv)
{
    return goal_mv < last_mv ? mppt_max(mppt_min(last_mv, v_pv_mv) - slew_mv, goal_mv)
                             : mppt_min(mppt_max(last_mv, v_pv_mv) + slew_mv, goal_mv);
}

void mppt_regulator_step(mppt_regulator_t *r, const mppt_settings_t *c, const mppt_gains_t *g,
                         const mppt_observer_t *o, int32_t balance_duty, int32_t v_ref_mv,
                         int32_t ceiling_ma)
{
    mppt_demand_t *d = &r->demand;
    int32_t panel_ma = (o->panel_q4 + 8) >> 4, inductor_ma = (o->inductor_q4 + 8) >> 4;
    d->v_pv_mv = (o->v_pv_q4 + 8) >> 4;
    d->v_out_mv = mppt_max(o->v_out_q4 + o->v_out_slope_q4 + 8, 0) >> 4;
    d->bias_mv = o->bias_q8 >> 8;
    d->trim_ma = o->trim_q8 >> 8;
    r->v_ref_mv = slewed_mv(r->v_ref_mv, v_ref_mv, d->v_pv_mv, g->slew_mv);

    /* The current to take from Cin. Near the ceiling, go only part of the way in a tick. */
    int32_t pull_ma = mppt_times(d->v_pv_mv - r->v_ref_mv, g->voltage_q12);
    if (mppt_max(panel_ma, o->sensed_ma) > c->surely_continuous_ma) {
        /* Stay continuous: else the panel could outrun a lagging reading, and cause a surge. */
        int32_t least_ma = g == c->gains ? 0 : panel_ma - (panel_ma >> 2);
        pull_ma = mppt_max(pull_ma, mppt_max(least_ma, c->least_flow_ma) - panel_ma);
    }
    int32_t room_ma = ((ceiling_ma - panel_ma) * g->ceiling_share_q12) >> 12;
    int32_t rise_ma = mppt_max(ceiling_ma - r->wanted_ma, 0) >> 1;
    r->at_ceiling = pull_ma > room_ma;
    int32_t wanted_ma = mppt_min(panel_ma + mppt_min(pull_ma, room_ma), r->wanted_ma + rise_ma);
    r->wanted_ma = ceiling_ma > 0 ? mppt_max(wanted_ma, 0) : 0;

    /* Cin may be larger than declared, and then gives more than was asked for. */
    int32_t per_input_q12 = mppt_stage_per_input_q12(balance_duty);
    int32_t steady_ma = mppt_times(panel_ma, per_input_q12);
    steady_ma = mppt_guard_size(steady_ma, 2 * c->peak_inductor_ma);
    int32_t most_ma = mppt_guard((steady_ma + c->peak_inductor_ma) >> 1, 0, c->peak_inductor_ma);
    d->inductor_ma = mppt_min(mppt_times(r->wanted_ma, per_input_q12), most_ma);
    d->across_mv = mppt_times(d->inductor_ma, c->resistance_q12) +
                   mppt_times(d->inductor_ma - steady_ma, g->drive_q12) -
                   mppt_times(inductor_ma - steady_ma, g->damping_q12);
    d->assured_ma = mppt_min(mppt_min(d->inductor_ma, inductor_ma), o->sensed_ma);
}
