/* Who names the panel's voltage: a manual mode, the tests that follow a start, or the tracker. */
#include "mppt_tick.h"

enum { MOST_PROVING_TICKS = MPPT_TICK_HZ / 2, MOST_HELD_TICKS = MPPT_TICK_HZ / 16 };

void mppt_steering_start(mppt_t *m, const mppt_sample_t *s)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    m->duty_ramp = m->mode == MPPT_MODE_DUTY ? 0 : c->duty_max;
    m->v_ref_mv = m->v_start_mv = s->v_pv_mv;
    m->proving_ticks = MOST_PROVING_TICKS;
    m->was_limited = false;
    mppt_lag_abandon(&m->lag);
    mppt_tracker_start(&m->tracker, c, s);
}

/* The panel's own sensor is timed near the open circuit, where shade may leave too little current.
 * With any other, the voltage needs room to rise. */
static bool may_time_lag(const mppt_t *m, const mppt_sample_t *s)
{
    return mppt_lag_is_due(&m->lag) && m->proof.proven &&
           4 * s->i_pv_ma > 5 * mppt_settings_of(m)->lag_test_ma &&
           (MPPT_LOOP_READS_PANEL ? 3 * s->v_pv_mv > 2 * m->v_start_mv
                                  : 6 * s->v_pv_mv < 5 * m->v_start_mv);
}

/* The pace or the start's margin holds a move back, and the panel's voltage may not stir for a
 * while. The tracker must not take that for the end of the curve. */
static bool holds_move(mppt_t *m, const mppt_sample_t *s)
{
    if (m->modulator.hurried && may_time_lag(m, s)) {
        mppt_lag_begin(&m->lag, mppt_settings_of(m), s->v_pv_mv);
        return true;
    }
    bool holds = (m->modulator.hurried || m->proof.margin_q8 > 0) && !m->observer.continuous &&
                 m->held_ticks < MOST_HELD_TICKS;
    m->held_ticks = (int16_t)(m->held_ticks + holds);
    return holds;
}

/* The tracker waits while the readings are tested at low power, unless the light is too weak for
 * that. It rests while a limit holds the panel off its peak, and starts afresh after it. */
static int32_t track(mppt_t *m, const mppt_sample_t *s)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    bool was_limited = m->was_limited;
    m->was_limited = m->limits.active != MPPT_LIMIT_NONE;
    if (m->proving_ticks > 0) {
        bool over = m->proof.proven || s->v_pv_mv < m->v_start_mv - m->v_start_mv / 8;
        m->proving_ticks = over ? 0 : m->proving_ticks - 1;
        m->busy = over;
        return m->v_start_mv - m->v_start_mv / 4;
    }
    if (m->was_limited) {
        /* Below the panel's voltage, so that the limit and not the reference holds it. */
        int32_t margin_mv = s->v_pv_mv / 16;
        int32_t highest_mv = s->v_pv_mv - margin_mv;
        return was_limited ? m->v_ref_mv
                           : mppt_clamp(m->v_ref_mv, highest_mv - margin_mv, highest_mv);
    }
    if (was_limited) {
        mppt_tracker_start(&m->tracker, c, s);
    } else if (m->modulator.capped && s->v_pv_mv - m->v_ref_mv > c->swing_mv >> 1) {
        if (holds_move(m, s)) {
            return m->v_ref_mv;
        }
    } else {
        m->held_ticks = 0;
    }
    int32_t v_ref_mv = mppt_tracker_step(&m->tracker, c, s);
    m->busy = MPPT_TRACKER_IS_BUSY(&m->tracker);
    return v_ref_mv;
}

MPPT_NOINLINE
static int32_t time_lag(mppt_t *m)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    bool was_known = m->lag.lag_q4 > 0;
    int32_t ceiling_ma = mppt_lag_step(&m->lag, c, &m->sensors, &m->zero, &m->observer);
    if (!was_known && m->lag.lag_q4 > 0) {
        mppt_schedule_allow_for(&m->schedule, c, m->lag.lag_q4);
    }
    return ceiling_ma;
}

int32_t mppt_steer(mppt_t *m, mppt_sample_t *s)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    int32_t v_ref_mv = m->command;
    if (mppt_lag_is_timing(&m->lag)) {
        return time_lag(m);
    }
    if (m->mode == MPPT_MODE_TRACK) {
        s->v_out_mv = m->observer.effective_v_out_q4 >> 4;
        v_ref_mv = mppt_clamp(track(m, s), mppt_lowest_reference_mv(c, s), c->v_pv_max_mv);
    } else if (m->mode == MPPT_MODE_DUTY) {
        v_ref_mv = 0; /* the loop asks for all that the limits allow, and the ramp holds it back */
        m->duty_ramp += mppt_within(m->command - m->duty_ramp, c->duty_ramp_per_tick);
    }
    if (mppt_abs(v_ref_mv - m->v_ref_mv) > c->v_rising_mv) {
        mppt_sensors_expect_motion(&m->sensors);
    }
    m->v_ref_mv = v_ref_mv;
    return c->i_pv_limit_ma;
}
