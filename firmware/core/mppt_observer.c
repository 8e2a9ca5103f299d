#include "mppt_observer.h"

#include "mppt_stage.h"

enum { STILL_INNOVATION_SHIFT = 4, BLAME_SHIFT = 5 };
enum { LASTING_SHARE_Q12 = 100 * MPPT_CHORES * MPPT_Q12 / MPPT_TICK_HZ };

void mppt_observer_start(mppt_observer_t *o, const mppt_sensors_t *n, bool keeps_bias)
{
    int32_t v_pv_mv = mppt_max(mppt_reading(n, MPPT_V_PV), 0);
    int32_t v_out_mv = mppt_max(mppt_reading(n, MPPT_V_OUT), 0);
    o->continuous = o->flows = false;
    o->v_pv_q4 = o->static_v_q4 = 16 * v_pv_mv;
    o->v_out_q4 = o->effective_v_out_q4 = 16 * v_out_mv;
    o->bias_q8 = o->lasting_bias_q8 = keeps_bias ? o->lasting_bias_q8 : 0;
    o->conducting_duty = MPPT_ONE_DUTY / 2;
    o->inductor_q4 = o->panel_q4 = o->static_i_q4 = o->v_out_slope_q4 = o->trim_q8 = 0;
    o->lasting_q4 = 0;
    o->v_error_q4 = o->sensed_ma = o->mismatch_q4 = o->unexplained_mv = 0;
}

static void correct(mppt_observer_t *o, const mppt_settings_t *c, const mppt_gains_t *g,
                    const mppt_sensors_t *n, const mppt_modulator_t *m)
{
    /* Bounded, so that no wrong reading can ask for much current. One that stands still while
     * the panel should have moved may be stuck: then the model all but coasts, though not down
     * from the open circuit. */
    int32_t v_error_q4 = mppt_prompt_q4(n, c, MPPT_V_PV) - o->v_pv_q4;
    bool coasts = mppt_is_still(&n->channel[MPPT_V_PV]) && (m->on || v_error_q4 < 0);
    int32_t bound_q4 = (16 * c->innovation_bound_mv) >> (coasts ? STILL_INNOVATION_SHIFT : 0);
    v_error_q4 = mppt_guard_size(v_error_q4, bound_q4);
    o->v_error_q4 = v_error_q4;
    o->v_pv_q4 += mppt_times(v_error_q4, g->voltage_by_voltage_q12);
    mppt_sensing_correct(o, c, g, n, m, v_error_q4);
    if (m->near_boundary && o->trim_q8 < 0) {
        /* There, too much current may mean that it is continuous already: blame the bias. */
        int32_t moved_q8 = -(o->trim_q8 >> BLAME_SHIFT);
        o->trim_q8 += moved_q8;
        o->bias_q8 += mppt_times(16 * moved_q8, c->bias_per_trim_q8);
    }
    o->bias_q8 = mppt_guard_size(o->bias_q8, 256 * c->bias_limit_mv);
    o->trim_q8 = mppt_guard(o->trim_q8, -64 * c->most_boundary_ma, 256 * c->most_trim_ma);

    int32_t v_out_error_q4 = mppt_prompt_q4(n, c, MPPT_V_OUT) - o->v_out_q4;
    o->v_out_q4 += mppt_times(v_out_error_q4, c->output_gain_q12);
    o->v_out_slope_q4 += mppt_times(v_out_error_q4, c->output_slope_gain_q12);
}

static void predict(mppt_observer_t *o, const mppt_settings_t *c, const mppt_modulator_t *m)
{
    o->v_out_q4 = mppt_guard(o->v_out_q4 + o->v_out_slope_q4, 0, 2 * 16 * c->v_out_cut_mv);
    int32_t off_q4 = mppt_stage_off(o->v_pv_q4, o->v_out_q4) + 16 * m->drop_mv;
    int32_t span_q4 = mppt_stage_on(o->v_pv_q4, o->v_out_q4) + off_q4;
    int32_t across_q4 = mppt_times(span_q4 >> 4, m->duty) - off_q4 + (o->bias_q8 >> 4) -
                        mppt_times(o->inductor_q4, c->resistance_q12);
    int32_t share_q12 = mppt_stage_input_q12(m->duty);
    int32_t coupling_q12 = mppt_times(c->coupling_q12, share_q12);
    int32_t charging_q4 = o->panel_q4 - mppt_times(o->inductor_q4, share_q12);
    int32_t inductor_q4 = o->inductor_q4 + mppt_times(across_q4, c->inductor_step_q12) +
                          mppt_times(charging_q4, coupling_q12);

    o->continuous = inductor_q4 > 16 * m->least_ma;
    o->conducting_duty = o->continuous ? m->duty : m->balance_duty;
    if (o->continuous) {
        o->v_pv_q4 +=
            mppt_times(charging_q4, c->voltage_step_q12) - mppt_times(across_q4, coupling_q12);
    } else {
        inductor_q4 = 16 * m->least_ma;
        int32_t drawn_q4 = mppt_times(inductor_q4, mppt_stage_input_q12(m->balance_duty));
        o->v_pv_q4 += mppt_times(o->panel_q4 - drawn_q4, c->per_c_in_q12);
    }
    o->inductor_q4 = mppt_min(inductor_q4, 2 * 16 * c->peak_inductor_ma);
    o->v_pv_q4 = mppt_guard(o->v_pv_q4, 0, 16 * c->v_pv_max_mv);
}

void mppt_observer_settle(mppt_observer_t *o, const mppt_settings_t *c)
{
    /* A current that is in truth discontinuous drives the bias up, which tells nothing. Near a
     * buck's floor the ripple is small. */
    bool near_floor = o->conducting_duty > MPPT_ONE_DUTY / 16 * 15;
    int32_t boundary_ma = c->most_boundary_ma >> (near_floor ? 2 : 0);
    if (o->sensed_ma > boundary_ma || o->bias_q8 < o->lasting_bias_q8) {
        mppt_follow(&o->lasting_bias_q8, o->bias_q8, LASTING_SHARE_Q12);
    }
    int32_t drop_q4 = mppt_times(o->inductor_q4, c->resistance_q12) - (o->lasting_bias_q8 >> 4);
    mppt_follow(&o->effective_v_out_q4, mppt_max(o->v_out_q4 + drop_q4, 0), 2 * LASTING_SHARE_Q12);
    if (!MPPT_HAS_I_PV) {
        int32_t from_ma = o->flows ? c->most_boundary_ma : c->surely_continuous_ma;
        o->flows = mppt_follow(&o->lasting_q4, o->inductor_q4, LASTING_SHARE_Q12) > 16 * from_ma;
    }
}

void mppt_observer_step(mppt_observer_t *o, const mppt_settings_t *c, const mppt_gains_t *g,
                        const mppt_sensors_t *n, const mppt_modulator_t *m)
{
    o->unexplained_mv = 0;
    if (n->held_ticks == 0) {
        int32_t predicted_q4 = o->inductor_q4;
        bool was_continuous = o->continuous;
        correct(o, c, g, n, m);
        o->inductor_q4 = mppt_guard_size(o->inductor_q4, 2 * 16 * c->peak_inductor_ma);
        o->panel_q4 = mppt_guard_size(o->panel_q4, 2 * 16 * c->i_pv_trip_ma);
        if (was_continuous) {
            int32_t v_high_q4 = 16 * mppt_reading(n, MPPT_V_PV) - o->v_pv_q4;
            o->unexplained_mv = (mppt_times(v_high_q4, mppt_stage_input_q12(m->duty)) +
                                 mppt_times(predicted_q4 - o->inductor_q4, c->inductance_q12)) >> 4;
        }
    }
    predict(o, c, m);
}
