/* The loop works from the panel's current. The inductor's shows only in how Cin's voltage moves. */
#include "mppt_observer.h"
#include "mppt_stage.h"

void mppt_sensing_correct(mppt_observer_t *o, const mppt_settings_t *c, const mppt_gains_t *g,
                          const mppt_sensors_t *n, const mppt_modulator_t *m, int32_t v_error_q4)
{
    int32_t panel_q4 = mppt_prompt_q4(n, c, MPPT_I_LOOP);
    if (n->channel[MPPT_I_LOOP].raw == 0) {
        panel_q4 = o->static_i_q4;
    }
    mppt_follow(&o->panel_q4, panel_q4, g->panel_by_current_q12);
    int32_t per_input_q12 = mppt_stage_per_input_q12(m->balance_duty);
    int32_t missing_q4 = mppt_times(v_error_q4, per_input_q12);
    o->sensed_ma = mppt_times(mppt_reading(n, MPPT_I_LOOP), per_input_q12);
    o->inductor_q4 -= mppt_times(missing_q4, g->inductor_by_voltage_q12);
    /* At the pace the duty never gets far past the balance, so more current undoes a low bias. */
    if (o->continuous || (m->hurried && v_error_q4 < 0 && o->bias_q8 < 0)) {
        int32_t across_q4 = mppt_times(v_error_q4, mppt_stage_input_q12(m->balance_duty));
        o->panel_q4 += mppt_times(v_error_q4, g->panel_by_voltage_q12);
        o->bias_q8 -= mppt_times(across_q4, g->bias_by_voltage_q16);
    } else if (m->trimming) {
        o->trim_q8 += mppt_times(missing_q4, g->pulsed_by_voltage_q16);
    }
    o->mismatch_q4 = v_error_q4;
}

void mppt_sensing_panel(mppt_observer_t *o, const mppt_settings_t *c, mppt_sensors_t *n,
                        const mppt_zero_t *z, const mppt_modulator_t *m, mppt_sample_t *s)
{
    mppt_channel_t *current = &n->channel[MPPT_I_LOOP];
    int32_t most_ma = c->channel[MPPT_I_LOOP].most_offset / 2;
    s->v_pv_mv = mppt_reading(n, MPPT_V_PV);
    s->i_pv_ma = mppt_reading(n, MPPT_I_LOOP);
    if (!z->hidden || current->raw != 0) {
        o->static_i_q4 = -16 * current->offset;
        return;
    }
    /* A negative offset hides small currents below the ADC's range. The duty and Cin tell them
     * instead, and the offset is at least as large as any current that it has hidden. */
    int32_t stored_ma = mppt_times(16 * n->channel[MPPT_V_PV].change, c->c_in_q8);
    int32_t on_mv = mppt_stage_on(s->v_pv_mv, mppt_reading(n, MPPT_V_OUT));
    int32_t drawn_ma = mppt_times(mppt_pulsed_ma(c, on_mv, m->duty, m->balance_duty),
                                  mppt_stage_input_q12(m->balance_duty));
    int32_t hidden_ma = mppt_within(drawn_ma + stored_ma, c->i_pv_trip_ma);
    mppt_follow(&o->static_i_q4, 16 * hidden_ma, c->hidden_smoothing_q12);
    o->static_i_q4 = mppt_within(o->static_i_q4, 16 * most_ma);
    s->i_pv_ma = o->static_i_q4 >> 4;
    int32_t noise_ma = mppt_times(16 * n->channel[MPPT_V_PV].gate, c->c_in_q8);
    noise_ma = mppt_times(noise_ma, c->hidden_smoothing_q12); /* or it would ratchet the offset */
    current->offset = mppt_min(current->offset, noise_ma - s->i_pv_ma);
}
