#include "mppt_lag.h"

enum { SETTLING_WINDOWS = 5, RETURNING_WINDOWS = 24, MOST_DOUBLINGS = 9 };
enum { EARLY_TICKS = 2 + MPPT_TICK_HZ / 4000 }; /* by when a prompt voltage has risen */
/* Too large a Cin would hide lag, and so does a reading whose zero is below the ADC's range. */
enum { C_IN_SHARE_Q4 = 13, HIDDEN_C_IN_SHARE_Q4 = 8 };

void mppt_lag_begin(mppt_lag_t *l, const mppt_settings_t *c, int32_t v_pv_mv)
{
    /* The panel's own current follows a cut only near the open circuit, so it goes there first. */
    l->ticks = MPPT_LOOP_READS_PANEL ? 1 : SETTLING_WINDOWS * c->lag_window_ticks;
    l->home_mv = v_pv_mv;
}

static int32_t lag_q4(const mppt_lag_t *l, const mppt_settings_t *c, int32_t rise_mv,
                      int32_t left_ma)
{
    /* Far from the open circuit, the panel's current goes on, or an error of Cin swamps the lag. */
    bool is_far = MPPT_LOOP_READS_PANEL && (rise_mv > c->swing_mv || 3 * left_ma > l->cut_ma);
    if (is_far || 2 * l->cut_ma < c->lag_test_ma) {
        return 0;
    }
    int32_t least_q4 = 1, most_q4 = 2 * c->slow_lag_q4, due_mv = mppt_min(l->due_mv, rise_mv);
    if (!MPPT_LOOP_READS_PANEL && 5 * l->early_mv < 2 * due_mv) { /* the voltage's reading lags */
        least_q4 = 4 * l->early_mv < due_mv ? most_q4 : most_q4 / 3;
    }
    int32_t ticks_q4 = mppt_divide(16 * mppt_clamp(l->area, 0, 1 << 26), l->cut_ma);
    return mppt_clamp(ticks_q4 - c->usual_lag_q4, least_q4, most_q4);
}

int32_t mppt_lag_step(mppt_lag_t *l, const mppt_settings_t *c, const mppt_sensors_t *n,
                      const mppt_zero_t *z, const mppt_observer_t *o)
{
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV];
    int32_t window_ticks = c->lag_window_ticks;
    int32_t cut_ticks = l->ticks++ - SETTLING_WINDOWS * window_ticks;
    int32_t seen_ma = MPPT_LOOP_READS_PANEL ? mppt_prompt_q4(n, c, MPPT_I_LOOP) >> 4 : o->sensed_ma;
    if (cut_ticks <= 0) {
        l->cut_ma = seen_ma;
        l->cut_mv = v_pv->raw;
        l->area = 0;
        if (!MPPT_LOOP_READS_PANEL) {
            l->due_mv = mppt_times(o->panel_q4 >> 4, c->per_c_in_q12) * (EARLY_TICKS - 1);
        } else if (5 * seen_ma < 6 * c->lag_test_ma) { /* it is there: skip to the last half */
            l->ticks += mppt_max(-cut_ticks - window_ticks / 2, 0);
        }
        return cut_ticks < 0 ? c->lag_test_ma : 0;
    }
    if (cut_ticks <= 2 * window_ticks) {
        int32_t drawn_ma = seen_ma;
        if (MPPT_LOOP_READS_PANEL) { /* its current goes on until Cin is full */
            int32_t share_q4 = z->hidden ? HIDDEN_C_IN_SHARE_Q4 : C_IN_SHARE_Q4;
            drawn_ma -= mppt_times(share_q4 * v_pv->change, c->c_in_q8);
        } else if (cut_ticks == EARLY_TICKS) { /* noise gets the benefit of the doubt */
            l->early_mv = (mppt_prompt_q4(n, c, MPPT_V_PV) >> 4) - l->cut_mv + (v_pv->gate >> 2);
        }
        /* The second window takes any offset off the first. */
        drawn_ma = mppt_within(drawn_ma, c->peak_inductor_ma);
        l->area += cut_ticks <= window_ticks ? drawn_ma : -drawn_ma;
        if (cut_ticks == 2 * window_ticks) {
            l->lag_q4 = (int16_t)lag_q4(l, c, v_pv->raw - l->cut_mv, seen_ma);
        }
        return 0;
    }
    if (v_pv->raw < l->home_mv || cut_ticks > RETURNING_WINDOWS * window_ticks) {
        l->tries = (uint8_t)mppt_min(l->tries + 1, MOST_DOUBLINGS);
        l->ticks = -(MPPT_TICK_HZ / MPPT_CHORES << l->tries);
    }
    return c->i_pv_limit_ma;
}
