#include "mppt_plausibility.h"

enum {
    WINDOW_TICKS = MPPT_TICK_HZ / 10,
    STILL_TICKS = 2 + MPPT_TICK_HZ / 16000,
    RISE_SHIFT = 1 + MPPT_TICK_HZ / 20000,
    STUCK_TICKS = 64,
    RISING_TICKS = 4,
    LEARNING_MOVES = 1200 * MPPT_CHANNELS,
    QUIET_TICKS = 16,
    JITTER_STEP = 12,
    MOST_JITTER = 240,
    RELEASE_TICKS = 590 * MPPT_TICK_HZ /* with a quiet ADC a stiff bus never moves either */
};

void mppt_plausibility_start(mppt_plausibility_t *p, const mppt_observer_t *o)
{
    p->stalled = p->current_still = p->current_stuck = false;
    p->swing_mv = p->risen_mv = p->unseen_rise_mv = 0;
    p->seeing_bias_q8 = o->bias_q8;
    p->biased_ticks = p->blind_ticks = p->ticks = p->switching_ticks = 0;
    p->still_bias_q8 = INT32_MIN / 2;
}

/* Until the output's reading has shown noise of its own, the panel's speaks for the ADC. This
 * stands in for the stage's law while the current is discontinuous. */
static void compare_jitter(mppt_plausibility_t *p, const mppt_settings_t *c,
                           const mppt_channel_t *v_pv)
{
    bool jitters = (v_pv->change ^ v_pv->last_change) < 0 && v_pv->last_change != 0 &&
                   mppt_abs(v_pv->change) > c->jitter_mv;
    p->jitter = (int16_t)mppt_clamp(p->jitter + (jitters ? JITTER_STEP : -1), 0, MOST_JITTER);
    p->output_stuck |= p->jitter == MOST_JITTER;
}

bool mppt_plausibility_wait(mppt_plausibility_t *p, const mppt_settings_t *c,
                            const mppt_sensors_t *n, bool pulsing)
{
    if (n->channel[MPPT_V_OUT].change != 0) {
        /* One that moves again after a rest is merely quiet. */
        int32_t moves = p->still_ticks < QUIET_TICKS ? p->output_moves + 1 : LEARNING_MOVES;
        p->output_moves = (int16_t)mppt_min(moves, LEARNING_MOVES);
        p->still_ticks = p->jitter = 0;
        p->output_stuck = false;
    } else if (++p->still_ticks > RELEASE_TICKS) {
        p->output_stuck = false;
        p->still_ticks = STUCK_TICKS;
        p->jitter = 0;
    } else if (p->output_moves < LEARNING_MOVES && (pulsing || p->output_moves > QUIET_TICKS / 2) &&
               n->channel[MPPT_V_OUT].raw > 0) {
        compare_jitter(p, c, &n->channel[MPPT_V_PV]); /* at 0, the ADC hides the noise */
    }
    return p->output_stuck && p->still_ticks > STUCK_TICKS;
}

/* The bias may touch a limit while the panel moves, as the sensors lag. Too much of it shows
 * only in a current that is surely continuous. */
static bool voltages_disagree(mppt_plausibility_t *p, const mppt_settings_t *c,
                              const mppt_observer_t *o)
{
    if (mppt_abs(o->bias_q8) < 256 * c->bias_limit_mv || !o->continuous) {
        p->biased_ticks = (int16_t)mppt_max(p->biased_ticks - 1, 0);
        return false;
    }
    if (o->bias_q8 < 0 || o->sensed_ma > c->surely_continuous_ma) {
        p->biased_ticks++;
    }
    return p->biased_ticks > c->bias_patience_ticks;
}

/* With the battery gone, the output runs away within a few ticks. */
static void watch_output(mppt_plausibility_t *p, const mppt_gains_t *g,
                         const mppt_sensors_t *n, const mppt_observer_t *o)
{
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV];
    p->unseen_rise_mv += (o->unexplained_mv - p->unseen_rise_mv) >> RISE_SHIFT;
    /* What a cut of the current left in the bias is forgiven: no second cut could clear it. */
    int32_t usual_q8 = o->lasting_bias_q8;
    usual_q8 = o->continuous ? usual_q8 : mppt_min(o->bias_q8, usual_q8);
    if (p->still_ticks < STILL_TICKS) {
        p->still_bias_q8 = usual_q8;
        return;
    }
    p->still_bias_q8 = mppt_max(p->still_bias_q8, usual_q8);
    int32_t rise_mv = p->unseen_rise_mv + ((p->still_bias_q8 - o->bias_q8) >> 8);
    /* The longer a noisy reading has stood still, the less of a rise it takes. */
    int32_t trust_q12 = MPPT_Q12 - ((5 * n->channel[MPPT_V_OUT].stillness_q12) >> 2);
    bool risen = rise_mv > (g->unseen_rise_mv * trust_q12) >> 12;
    /* It lifts the panel. A falling panel whose reading lags would look the same otherwise. */
    if (risen && !p->output_stuck && v_pv->change + v_pv->last_change >= 0) {
        p->output_stuck = true;
        p->still_ticks = 0;
    }
}

/* Only the panel can fill Cin, and only the inductor empty it. Twice what the reading allows is
 * taken off the motion. */
static bool cin_outruns_current(mppt_plausibility_t *p, const mppt_settings_t *c,
                                const mppt_channel_t *v_pv, const mppt_observer_t *o, bool hurried)
{
    int32_t fall_mv = o->continuous || hurried ? -v_pv->change : 0;
    int32_t change_mv = MPPT_LOOP_READS_PANEL ? v_pv->change : fall_mv;
    int32_t allowed_mv = mppt_times(2 * mppt_abs(o->sensed_ma), c->per_c_in_q12);
    p->swing_mv = mppt_max(p->swing_mv + change_mv - allowed_mv - (c->drift_q8 >> 8) - 1, 0);
    return p->swing_mv > (c->swing_mv >> 1) + v_pv->gate;
}

/* A reading that does not stir may be stuck, before its noise has been learned. True if the
 * model's current or its bias has left it behind. */
static bool current_is_blind(mppt_plausibility_t *p, const mppt_settings_t *c,
                             const mppt_sensors_t *n, const mppt_observer_t *o, bool hurried)
{
    const mppt_channel_t *current = &n->channel[MPPT_I_LOOP];
    if (MPPT_RECTIFIER_IS_DRIVEN && MPPT_LOOP_READS_PANEL) {
        p->risen_mv = current->change != 0 ? 0 : p->risen_mv + n->channel[MPPT_V_PV].change;
    }
    if (current->change != 0 || current->beyond_ticks > 0) {
        p->current_still = false;
        p->swing_mv = p->blind_ticks = 0;
        p->seeing_bias_q8 = o->bias_q8;
        return false;
    }
    if (p->blind_ticks < STILL_TICKS) {
        p->blind_ticks++;
        return false;
    }
    p->current_still = true;
    p->current_stuck = cin_outruns_current(p, c, &n->channel[MPPT_V_PV], o, hurried);
    int32_t drift_mv = mppt_abs(o->bias_q8 - p->seeing_bias_q8) >> 8;
    return !MPPT_LOOP_READS_PANEL &&
           (o->mismatch_q4 < -16 * c->surely_continuous_ma || 8 * drift_mv > c->bias_limit_mv);
}

static void watch_progress(mppt_plausibility_t *p, const mppt_settings_t *c, int32_t v_pv_mv,
                           const mppt_modulator_t *m)
{
    p->switching_ticks = (int16_t)(p->switching_ticks + m->on);
    if (++p->ticks == WINDOW_TICKS) {
        p->stalled =
            p->switching_ticks <= WINDOW_TICKS / 64 && v_pv_mv < p->window_v_mv + c->v_rising_mv;
        p->window_v_mv = v_pv_mv;
        p->ticks = p->switching_ticks = 0;
    }
}

mppt_finding_t mppt_plausibility_step(mppt_plausibility_t *p, const mppt_settings_t *c,
                                      const mppt_gains_t *g, const mppt_sensors_t *n,
                                      const mppt_observer_t *o, const mppt_modulator_t *m)
{
    watch_progress(p, c, o->v_pv_q4 >> 4, m);
    watch_output(p, g, n, o);
    if (voltages_disagree(p, c, o)) {
        return MPPT_FINDING_WRONG_VOLTAGE;
    }
    bool blind = current_is_blind(p, c, n, o, m->hurried);
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV];
    /* The duty went far past a reading that now fails to rise: it would surge on its return. */
    blind |= m->idle_ticks == RISING_TICKS && o->bias_q8 < -192 * c->bias_limit_mv &&
             mppt_is_still(v_pv);
    bool plugged_in =
        m->idle_ticks > WINDOW_TICKS / 8 && v_pv->change > c->innovation_bound_mv / 2;
    return plugged_in ? MPPT_FINDING_CHANGED : blind ? MPPT_FINDING_SUSPECT : MPPT_FINDING_NONE;
}
