/* Measures the slope of the power with a small + - - + step of the voltage (docs/tracker-law.md).
 *
 * Only settled samples count, so the cells' capacitance and the sensors' filters cannot bend the
 * result. The samples that are left out measure how long settling takes. The pattern cancels a
 * steady change of the light, and its sign is random, so no ripple can keep in step with it. */
#ifndef MPPT_DITHER_H
#define MPPT_DITHER_H

#include "mppt_math.h"
#include "mppt_types.h"

/* A cycle: wait, window, wait, window, window, wait, window. */
enum { MPPT_DITHER_PARTS = 7 };

typedef struct {
    /* This cycle. */
    int32_t part, ticks_left, level;  /* level: +1 or -1 */
    int32_t wait_ticks, window_shift; /* a window is 2^window_shift ticks */
    int32_t amplitude_q16, amplitude_mv;
    int32_t stored_per_mv_q12; /* the energy that a rise of the voltage hides */
    uint32_t random;
    uint32_t sum, sums[MPPT_DITHER_PARTS]; /* of the power: in this part, and in each */
    int32_t sum_v_mv, sum_i_ma, last_i_ma, last_v_mv;
    int32_t edge_v_mv; /* as the last part ended */
    int32_t late_mv;   /* what the voltage lacked through the waits, summed */

    /* The last window's means. */
    int32_t i_ma, window_power;

    /* The last cycle. Names in _q3 are sums of the windows' mean powers, x 8. */
    int32_t power, cycle_ms;
    int32_t drift_q3, quadrature_q3;
    int32_t lacked_mv, stepped_mv; /* `late_mv`, and both steps together */
    int32_t spread_q3;   /* the noise, with what a bend in the light added */
    int32_t response_q8; /* what followed the pattern, over the spread */
    int32_t steepest_q8; /* the same, were the power in proportion to the voltage */

    /* Learnt. */
    int32_t noise_q3;             /* the standard deviation of the response ... */
    int32_t i_noise_q4;           /* ... and of one sample of the current, in mA */
    int32_t lead_q4, lead_weight; /* ticks by which the current leads the voltage */
    int32_t delay_q8;             /* and by which the voltage follows its reference */
} mppt_dither_t;

/* Begin a cycle. `amplitude_q16` is a share of `v_mv`. The first step comes `busy_ticks` later. */
void mppt_dither_start(mppt_dither_t *d, const mppt_settings_t *c, int32_t v_mv,
                       int32_t amplitude_q16, int32_t busy_ticks);
/* Close a part. Returns true if it was a window. */
bool mppt_dither_advance(mppt_dither_t *d, const mppt_sample_t *s);

/* Take one tick of a cycle. Returns true at the end of each window. */
static inline bool mppt_dither_step(mppt_dither_t *d, const mppt_sample_t *s)
{
    d->sum += (uint32_t)mppt_power(s->v_pv_mv, s->i_pv_ma);
    d->sum_v_mv += s->v_pv_mv;
    d->sum_i_ma += s->i_pv_ma;
    if (--d->ticks_left > 0) {
        d->last_i_ma = s->i_pv_ma;
        d->last_v_mv = s->v_pv_mv;
        return false;
    }
    return mppt_dither_advance(d, s);
}

/* Call these in order once `part` has reached MPPT_DITHER_PARTS. */
void mppt_dither_measure(mppt_dither_t *d, const mppt_settings_t *c);
void mppt_dither_weigh(mppt_dither_t *d);
void mppt_dither_learn_lead(mppt_dither_t *d);
void mppt_dither_learn_delay(mppt_dither_t *d);

/* Twice the standard deviation of a window's power. */
static inline int32_t mppt_dither_power_noise(const mppt_dither_t *d) { return d->noise_q3 >> 3; }

#endif
