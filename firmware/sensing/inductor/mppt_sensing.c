/* The loop works from the inductor's current: as measured, or as the output's implies.
 * The panel's is that and what Cin takes, unless it has a sensor too. */
#include "mppt_observer.h"
#include "mppt_stage.h"

enum { TRIM_TICKS = 8, PULSED_FOLLOWING = 4 };

/* From a current at the loop's sensor and the rise of the output's voltage, all x 16. */
static int32_t inductor_of(const mppt_settings_t *c, int32_t sensed, int32_t rise, int32_t duty)
{
    if (MPPT_HAS_I_INDUCTOR) {
        return sensed;
    }
    int32_t rectified = sensed + mppt_times(16 * mppt_within(rise, 1 << 18), c->c_out_q8);
    return mppt_times(mppt_within(rectified, 2 * 16 * c->peak_inductor_ma),
                      mppt_stage_per_output_q12(duty));
}

void mppt_sensing_correct(mppt_observer_t *o, const mppt_settings_t *c, const mppt_gains_t *g,
                          const mppt_sensors_t *n, const mppt_modulator_t *m, int32_t v_error_q4)
{
    int32_t seen_q4 =
        inductor_of(c, mppt_prompt_q4(n, c, MPPT_I_LOOP), o->v_out_slope_q4, o->conducting_duty);
    int32_t i_error_q4 = mppt_within(seen_q4 - o->inductor_q4, 8 * c->peak_inductor_ma);
    if (!MPPT_HAS_I_INDUCTOR) { /* the less of it reaches the output, the less that tells */
        int32_t output_q12 = mppt_stage_output_q12(o->conducting_duty);
        int32_t weight_q12 = mppt_times(output_q12, c->per_output_q12);
        i_error_q4 = mppt_times(i_error_q4, mppt_min(weight_q12, MPPT_Q12));
    }
    int32_t missing_q4 = mppt_times(v_error_q4, mppt_stage_per_input_q12(m->balance_duty));
    int32_t correction_q4 = mppt_times(i_error_q4, g->current_by_current_q12);
    o->inductor_q4 += correction_q4 - mppt_times(missing_q4, g->inductor_by_voltage_q12);
    int32_t share_q12 = mppt_stage_input_q12(m->balance_duty);
    if (o->continuous) {
        o->panel_q4 += mppt_times(v_error_q4, g->panel_by_voltage_q12) +
                       mppt_times(mppt_times(i_error_q4, share_q12), g->panel_by_current_q12);
        o->bias_q8 += mppt_times(i_error_q4, g->bias_by_current_q16) -
                      mppt_times(mppt_times(v_error_q4, share_q12), g->bias_by_voltage_q16);
    } else {
        int32_t surplus_q4 = mppt_times(seen_q4, share_q12) - o->panel_q4;
        o->panel_q4 += ((mppt_times(v_error_q4, g->pulsed_by_voltage_q16) + 8) >> 4) +
                       mppt_times(surplus_q4, g->panel_by_current_q12 / PULSED_FOLLOWING);
        o->trim_q8 -= m->trimming ? correction_q4 * (16 / TRIM_TICKS) : 0;
    }
    o->sensed_ma = seen_q4 >> 4;
    o->mismatch_q4 = i_error_q4;
}

void mppt_sensing_panel(mppt_observer_t *o, const mppt_settings_t *c, mppt_sensors_t *n,
                        const mppt_zero_t *z, const mppt_modulator_t *m, mppt_sample_t *s)
{
    (void)z;
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV], *current = &n->channel[MPPT_I_LOOP];
    if (MPPT_HAS_I_PV) {
        s->v_pv_mv = mppt_reading(n, MPPT_V_PV);
        s->i_pv_ma = mppt_reading(n, MPPT_I_PV);
        return;
    }
    /* The two differ by the bias, so a dither that changed between them would see a slope. */
    int32_t duty = o->flows ? o->conducting_duty : m->balance_duty;
    /* Means over the last tick. Both are smoothed alike, so they stay a point of the curve. */
    int32_t sensed_q4 = 16 * mppt_reading(n, MPPT_I_LOOP) - 8 * current->change;
    int32_t inductor_q4 = inductor_of(c, sensed_q4, 16 * n->channel[MPPT_V_OUT].change, duty);
    int32_t rise_mv = mppt_within(v_pv->change, c->channel[MPPT_V_PV].most_rise);
    int32_t panel_q4 = mppt_times(inductor_q4, mppt_stage_input_q12(duty)) +
                       mppt_times(256 * rise_mv, c->c_in_q8);
    int32_t v_pv_q4 = 16 * mppt_reading(n, MPPT_V_PV) - 8 * v_pv->change;
    s->v_pv_mv = (mppt_follow(&o->static_v_q4, v_pv_q4, c->inferred_smoothing_q12) + 8) >> 4;
    s->i_pv_ma = (mppt_follow(&o->static_i_q4, panel_q4, c->inferred_smoothing_q12) + 8) >> 4;
}
