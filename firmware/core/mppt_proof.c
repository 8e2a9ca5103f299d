#include "mppt_proof.h"

#include "mppt_stage.h"

enum {
    MARGIN_Q12 = MPPT_Q12 * 45 / 100, /* a reading 30 % low is 43 % short of the truth */
    CREEP_SHARE_Q12 = MPPT_Q12 / (MPPT_TICK_HZ / 64 + 16),
    MEAN_SHARE_Q12 = MPPT_Q12 / (MPPT_TICK_HZ / 400),
    AGREED_TICKS = 2 + MPPT_TICK_HZ / 1000,
    SPIKE_TICKS = 2,
    SUNK_TICKS = MPPT_TICK_HZ / 10,
    BARRED_TICKS = 590 * MPPT_TICK_HZ
};

void mppt_proof_set_margin(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n)
{
    int32_t v_pv_mv = mppt_max(mppt_reading(n, MPPT_V_PV), 0);
    p->valid_to_mv = INT32_MAX;
    int32_t margin_mv = mppt_times(mppt_min(v_pv_mv, p->start_v_out_mv), MARGIN_Q12);
    p->margin_step_q8 = mppt_times(256 * margin_mv, CREEP_SHARE_Q12) + 1;
    int32_t off_mv = mppt_stage_off(v_pv_mv, p->start_v_out_mv) + c->diode_drop_mv;
    p->margin_q8 = 256 * mppt_clamp(off_mv, 0, margin_mv); /* more would only hold the duty at 0 */
}

void mppt_proof_start(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n)
{
    p->start_v_out_mv = mppt_max(mppt_reading(n, MPPT_V_OUT), 0);
    mppt_proof_set_margin(p, c, n);
    p->proven = false;
    p->mean_v_mv = n->channel[MPPT_V_PV].raw;
    p->agreed_ticks = p->continuous_ticks = p->flowing_ticks = 0;
    p->sunk_ticks = 0;
    p->seen_charge = p->swing_q8 = 0;
}

/* By 8 %: more than an inverter's ripple, from trough to crest. Half of that will do where there is
 * reason to expect it, and it stays so until half is gone. */
static bool output_was_lifted(const mppt_proof_t *p, const mppt_sensors_t *n)
{
    int32_t lift_mv = (p->start_v_out_mv * 5) >> (6 + p->was_lifted + (p->barred_ticks > 0));
    return mppt_reading(n, MPPT_V_OUT) - p->start_v_out_mv > lift_mv;
}

bool mppt_proof_bars_start(mppt_proof_t *p, const mppt_sensors_t *n)
{
    p->barred_ticks = p->barred_ticks > 0 && output_was_lifted(p, n) ? p->barred_ticks - 1 : 0;
    return p->barred_ticks > 0;
}

/* Until the current's sensor has shown some charge, Cin must not move by more than an offset
 * could hide: up, if the sensor is the panel's, or else down. */
static bool current_is_unseen(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n,
                              const mppt_observer_t *o)
{
    if (p->seen_charge >= c->least_charge) {
        return false;
    }
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV];
    int32_t change_mv = MPPT_LOOP_READS_PANEL ? v_pv->change : -v_pv->change;
    int32_t shown_ma = n->channel[MPPT_I_LOOP].raw == 0 ? 0 : o->sensed_ma;
    change_mv = mppt_min(change_mv, c->swing_mv - (c->swing_mv >> 2)); /* one spike is too few */
    p->swing_q8 = mppt_max(p->swing_q8 + 256 * change_mv - c->drift_q8, 0);
    p->seen_charge = mppt_max(p->seen_charge + shown_ma - c->least_shown_ma, 0);
    return p->swing_q8 > 256 * (c->swing_mv + v_pv->gate);
}

/* So far short of continuous conduction, little can flow. */
static mppt_finding_t creep(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n,
                            const mppt_observer_t *o, const mppt_modulator_t *m)
{
    bool binds = m->capped && !m->hurried;
    int32_t bias_q8 = mppt_max(o->bias_q8 - (o->bias_q8 >> 2), 0);
    if (p->margin_q8 + bias_q8 < 256 * c->bias_limit_mv) { /* what is left is an ordinary error */
        p->margin_q8 = mppt_max(p->margin_q8 - (binds || o->continuous ? p->margin_step_q8 : 0), 0);
        return MPPT_FINDING_NONE;
    }
    /* In a burst of sun, the panel's current fills Cin and never reaches the inductor. */
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV];
    int32_t rise_mv = v_pv->raw - mppt_follow(&p->mean_v_mv, v_pv->raw, MEAN_SHARE_Q12);
    bool fills = MPPT_LOOP_READS_PANEL && rise_mv > 2 * c->v_rising_mv + (v_pv->gate >> 3);
    /* A sensor may miss what Cin gives, and then only its voltage sinks. Large pulses sink it a
     * little too, if L is smaller than declared. */
    bool weak = o->sensed_ma < c->most_boundary_ma / 2;
    int32_t noise_mv = mppt_times(v_pv->gate, (MPPT_Q12 + c->channel[MPPT_V_PV].lead_q12) >> 1);
    int32_t sunk_mv = -(o->v_error_q4 >> 4) - noise_mv;
    sunk_mv = weak ? sunk_mv : fills ? 0 : sunk_mv >> 1;
    bool sinks = sunk_mv > c->sinking_mv;
    /* A surge shows after it, so the margin is spent only on a duty that has been seen to act. */
    p->bound_ticks = (uint8_t)(m->capped ? mppt_min(p->bound_ticks + 1, c->showing_ticks) : 0);
    if (binds ? sinks || p->bound_ticks == c->showing_ticks : sunk_mv > 2 * c->sinking_mv) {
        p->margin_q8 += sinks ? 2 * p->margin_step_q8 : -p->margin_step_q8;
        p->margin_q8 = mppt_clamp(p->margin_q8, 1, 256 * c->v_pv_max_mv);
        p->sunk_ticks = (int16_t)mppt_max(p->sunk_ticks + (sinks && !weak ? 4 : -1), 0);
    }
    bool flows = !fills && o->sensed_ma > c->surely_continuous_ma + n->channel[MPPT_I_LOOP].gate;
    p->flowing_ticks = (uint8_t)(flows ? p->flowing_ticks + 1 : 0);
    bool wrong = p->flowing_ticks > SPIKE_TICKS || p->sunk_ticks > SUNK_TICKS;
    return wrong ? MPPT_FINDING_WRONG_VOLTAGE : MPPT_FINDING_NONE;
}

MPPT_NOINLINE
mppt_finding_t mppt_proof_step(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n,
                               const mppt_observer_t *o, const mppt_modulator_t *m)
{
    if (current_is_unseen(p, c, n, o)) {
        return MPPT_FINDING_WRONG_CURRENT;
    }
    int32_t v_pv_mv = mppt_reading(n, MPPT_V_PV);
    int32_t nearby_mv = v_pv_mv + (v_pv_mv >> 3) + n->channel[MPPT_V_PV].gate;
    p->valid_to_mv = mppt_min(p->valid_to_mv, nearby_mv);
    if (p->margin_q8 > 0) {
        if (c->v_out_start_mv > 0 && output_was_lifted(p, n)) {
            /* There is no battery or, the first time, perhaps one behind a precharge resistor. */
            p->barred_ticks = p->was_lifted ? BARRED_TICKS : MPPT_TICK_HZ;
            p->was_lifted = true;
            return MPPT_FINDING_CHANGED;
        }
        return creep(p, c, n, o, m);
    }
    if (!o->continuous || m->hurried) {
        return MPPT_FINDING_NONE;
    }
    bool unbiased = mppt_abs(o->bias_q8) < 256 * c->bias_limit_mv;
    bool fits = unbiased && mppt_abs(o->mismatch_q4) < 16 * c->proving_misfit;
    p->agreed_ticks = mppt_max(p->agreed_ticks + (fits ? 1 : -1), 0);
    p->continuous_ticks += p->continuous_ticks < c->bias_patience_ticks;
    /* Noise or lag may keep the model from ever fitting. A current that flows is proof too. */
    bool flows = unbiased && p->continuous_ticks == c->bias_patience_ticks &&
                 o->sensed_ma > c->surely_continuous_ma;
    p->proven = (p->agreed_ticks > AGREED_TICKS || flows) && p->seen_charge >= c->least_charge;
    if (p->proven) {
        p->was_lifted = false;
        /* Were the bias all the reading's gain, it would pass its limit above this. */
        int32_t spent_q4 = mppt_divide(mppt_max(o->bias_q8 >> 4, 0), c->bias_limit_mv);
        p->valid_to_mv = spent_q4 < 4 ? INT32_MAX : mppt_divide(16 * nearby_mv, spent_q4 + 1);
    }

    /* With no battery and too low a reading, the output would be pumped up unseen. */
    bool falls_short = o->bias_q8 < -192 * c->bias_limit_mv ||
                       (!fits && p->continuous_ticks > c->bias_patience_ticks / 4 &&
                        o->sensed_ma < c->surely_continuous_ma / 2);
    if (falls_short && output_was_lifted(p, n)) {
        p->barred_ticks = BARRED_TICKS;
        return MPPT_FINDING_WRONG_VOLTAGE;
    }
    return MPPT_FINDING_NONE;
}
