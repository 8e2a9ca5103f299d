#include "mppt_modulator.h"

#include "mppt_stage.h"

enum { LEAST_SPAN = 256, LONG_IDLE_TICKS = 1 << 30 };

typedef struct {
    int32_t span, per_span_q30, shift;
} scale_t;

static int32_t duty_of(const scale_t *scale, int32_t mv)
{
    return (mppt_guard(mv >> scale->shift, 0, scale->span) * scale->per_span_q30) >> 14;
}

int32_t mppt_pulsed_ma(const mppt_settings_t *c, int32_t on_mv, int32_t duty, int32_t rest_duty)
{
    int32_t half_peak_ma = mppt_times(mppt_times(mppt_max(on_mv, 0), duty >> 4), c->ripple_q12);
    if (duty >= rest_duty) {
        return half_peak_ma;
    }
    return mppt_times(half_peak_ma, mppt_divide(duty << 12, rest_duty));
}

void mppt_modulator_start(mppt_modulator_t *m, const mppt_settings_t *c)
{
    m->on = m->trimming = m->near_boundary = m->capped = m->hurried = false;
    m->duty = m->least_ma = 0;
    m->balance_duty = MPPT_ONE_DUTY / 2;
    m->drop_mv = c->diode_drop_mv;
    m->idle_ticks = LONG_IDLE_TICKS;
    mppt_rectifier_start(&m->rectifier);
}

void mppt_modulator_step(mppt_modulator_t *m, const mppt_settings_t *c, const mppt_demand_t *d,
                         int32_t duty_cap)
{
    m->drop_mv = mppt_rectifier_choose(&m->rectifier, c, d->assured_ma);
    int32_t on_mv = mppt_stage_on(d->v_pv_mv, d->v_out_mv);
    int32_t off_mv = mppt_stage_off(d->v_pv_mv, d->v_out_mv) + m->drop_mv;
    scale_t scale;
    scale.shift = c->span_shift;
    scale.span = mppt_max((on_mv + off_mv) >> scale.shift, LEAST_SPAN);
    scale.per_span_q30 = m->per_span_q30 = mppt_reciprocal_q30(scale.span, m->per_span_q30);
    m->balance_duty = duty_of(&scale, off_mv);

    /* Continuous conduction: the duty sets how fast the current changes. */
    int32_t duty = duty_of(&scale, off_mv - d->bias_mv + d->across_mv);

    /* Discontinuous conduction: the current itself goes with the square of the duty. */
    int32_t pulsed_ma = d->inductor_ma + mppt_max(d->trim_ma, -d->inductor_ma / 2);
    int32_t boundary_ma = c->most_boundary_ma;
    m->trimming = m->near_boundary = false;
    m->least_ma = 0;
    if (d->inductor_ma <= 0) {
        duty = 0;
    } else if (pulsed_ma < boundary_ma) {
        int32_t rest_duty = duty_of(&scale, off_mv - d->bias_mv);
        boundary_ma = mppt_times(mppt_times(mppt_max(on_mv, 0), rest_duty >> 4), c->ripple_q12);
        if (pulsed_ma < boundary_ma && d->inductor_ma < boundary_ma) {
            m->near_boundary = d->inductor_ma > boundary_ma / 2;
            int32_t root_q12 = mppt_sqrt(mppt_divide(pulsed_ma << 14, boundary_ma) << 10);
            int32_t pulsed_duty = mppt_times(rest_duty, root_q12);
            m->trimming = pulsed_duty <= duty;
            m->least_ma = m->trimming ? d->inductor_ma : 0;
            duty = mppt_min(duty, pulsed_duty);
        }
    }
    int32_t wanted_duty = duty;
    duty = mppt_max(duty, d->least_duty);
    if (d->margin_mv > 0) {
        duty_cap = mppt_min(duty_cap, duty_of(&scale, off_mv - d->bias_mv - d->margin_mv));
    }
    m->hurried = mppt_min(duty, duty_cap) > d->most_duty;
    duty_cap = mppt_min(duty_cap, d->most_duty);
    m->capped = duty > duty_cap;
    duty = mppt_min(duty, duty_cap);
    if (duty != wanted_duty) {
        m->trimming = false;
        m->least_ma = mppt_pulsed_ma(c, on_mv, duty, m->balance_duty);
    }
    m->duty = mppt_rectifier_follow(&m->rectifier, c, duty);
    m->on = m->duty > 0;
    m->idle_ticks = m->on ? 0 : m->idle_ticks + (m->idle_ticks < LONG_IDLE_TICKS);
}
