/* The voltage loop: observer, schedule and limits before the tracker; regulator, pace and modulator
 * after it. */
#include "mppt_stage.h"
#include "mppt_tick.h"

int32_t mppt_loop_estimate(mppt_t *m, const mppt_sample_t *s)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    bool proven = m->proof.proven;
    int32_t last_mismatch_q4 = m->observer.mismatch_q4;
    mppt_observer_step(&m->observer, c, m->schedule.gains, &m->sensors, &m->modulator);
    if (m->turn == MPPT_TURN_SETTLE) {
        mppt_observer_settle(&m->observer, c);
        mppt_lag_wait(&m->lag);
        mppt_limits_allow(&m->limits, c, &m->set_points, &m->sensors);
    } else if (m->turn == MPPT_TURN_STUDY && m->modulator.on &&
               (proven || 4 * m->proof.continuous_ticks > c->bias_patience_ticks)) {
        mppt_schedule_step(&m->schedule, c, &m->observer, last_mismatch_q4);
    }
    bool binding = m->regulator.at_ceiling && !m->modulator.capped &&
                   (proven || m->regulator.wanted_ma < c->proving_ma - c->proving_ma / 8);
    int32_t ceiling_ma = mppt_limits_step(&m->limits, c, &m->set_points, s, binding);
    if (m->sensors.alarming) {
        mppt_pace_drop(&m->pace, 0);
        return 0;
    }
    /* With the gates off, the panel may be far above a reading that seems stuck. */
    bool lost = !m->modulator.on && m->sensors.channel[MPPT_V_PV].stillness_q12 >= MPPT_Q12 / 2;
    if (lost || m->plausibility.output_stuck ||
        m->observer.v_out_q4 >= 16 * c->v_out_trip_mv) {
        return 0;
    }
    if (MPPT_LOOP_READS_PANEL && m->plausibility.current_still) {
        /* The panel may be giving all that it can, unseen: take little from Cin on top of it. */
        ceiling_ma = mppt_min(ceiling_ma, s->i_pv_ma + (c->i_pv_trip_ma >> 3));
    }
    return proven ? ceiling_ma : mppt_min(ceiling_ma, c->proving_ma);
}

/* The reading is out of range. Or it is the panel's, and so late that the bias has to make up for
 * it, or has not fallen as the panel rose. */
static bool may_overstate_current(const mppt_t *m)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    bool late = m->observer.bias_q8 - m->observer.lasting_bias_q8 > 32 * c->bias_limit_mv;
    bool stuck = m->plausibility.risen_mv > c->swing_mv >> 1;
    return m->sensors.channel[MPPT_I_LOOP].beyond_ticks > 2 ||
           (MPPT_LOOP_READS_PANEL && (late || stuck));
}

/* The last level's estimates are too slow to tell when a current that flows may be let go. */
static int32_t least_duty(const mppt_t *m, int32_t ceiling_ma, int32_t headroom)
{
    bool flows = m->observer.continuous ||
                 2 * m->observer.sensed_ma > mppt_settings_of(m)->most_boundary_ma;
    bool holds = flows && m->proof.proven && !m->regulator.at_ceiling && ceiling_ma > 0;
    return holds ? mppt_min(m->pace.mean_duty - headroom, m->modulator.duty - (headroom >> 3)) : 0;
}

void mppt_loop_drive(mppt_t *m, int32_t ceiling_ma)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    mppt_demand_t *d = &m->regulator.demand;
    mppt_regulator_step(&m->regulator, c, m->schedule.gains, &m->observer,
                        m->modulator.balance_duty, m->v_ref_mv, ceiling_ma);
    /* A discontinuous current falls at once, so a smaller fall must be foreseen. */
    int32_t fall_ma = d->inductor_ma < c->least_flow_ma ? c->i_weak_ma >> 2 : c->i_weak_ma;
    if (d->inductor_ma < m->observer.sensed_ma - fall_ma) {
        mppt_sensors_expect_motion(&m->sensors);
    }
    d->margin_mv = m->proof.margin_q8 >> 8;
    if (MPPT_RECTIFIER_IS_DRIVEN && (!m->proof.proven || may_overstate_current(m))) {
        d->assured_ma = 0;
    }
    d->least_duty = 0;
    int32_t share_q12 = mppt_stage_input_q12(m->modulator.balance_duty);
    bool unseen = m->proof.seen_charge < c->least_charge; /* the current's sensor may be dead */
    int32_t headroom = unseen ? c->gains[MPPT_GAIN_LEVELS - 1].headroom : m->schedule.headroom;
    headroom = (headroom * share_q12) >> 12;
    if (m->observer.sensed_ma > c->braking_ma) { /* the estimates may trail the sensor */
        mppt_pace_drop(&m->pace, m->modulator.duty - headroom - (headroom >> 2));
    } else if (m->schedule.level == MPPT_GAIN_LEVELS - 1) {
        mppt_pace_drop(&m->pace, m->modulator.duty + 2 * headroom);
        d->least_duty = least_duty(m, ceiling_ma, headroom);
    } else if (unseen && !mppt_pace_is_settled(&m->pace)) {
        mppt_pace_drop(&m->pace, m->modulator.duty + 2 * headroom);
    }
    d->most_duty = m->pace.mean_duty + headroom;
    mppt_modulator_step(&m->modulator, c, d, m->duty_ramp);
    bool is_prompt = m->schedule.level == 0 && m->lag.lag_q4 > 0;
    mppt_pace_follow(&m->pace, c, &m->modulator, is_prompt);
}
