#include "mppt_schedule.h"

enum {
    LOOKS_PER_S = MPPT_TICK_HZ / 2,
    MEAN_SHIFT = 7,
    BURST_SHIFT = 2,
    GRACE_LOOKS = 4, /* for the last level's swing to pass */
    LEAST_HOLD_LOOKS = LOOKS_PER_S / 2,
    MOST_HOLD_LOOKS = 600 * LOOKS_PER_S,
    CALM_LOOKS = 10 * LOOKS_PER_S /* at the lowest level, for the hold to halve */
};

static void enter_level(mppt_schedule_t *h, const mppt_settings_t *c, int32_t level)
{
    h->level = level;
    h->gains = &c->gains[level];
    h->headroom = mppt_min(h->gains->headroom, h->most_headroom);
    h->looks = h->burst_q4 = h->mean_q11 = 0;
}

MPPT_NOINLINE
void mppt_schedule_allow_for(mppt_schedule_t *h, const mppt_settings_t *c, int32_t lag_q4)
{
    h->least_level = (2 * lag_q4 > c->slow_lag_q4) + (lag_q4 > c->slow_lag_q4);
    int32_t least = c->gains[MPPT_GAIN_LEVELS - 1].headroom;
    int32_t earned =
        lag_q4 > 0 ? mppt_divide(least * c->slow_lag_q4 * 3 / 4, lag_q4) : least * 4 / 3;
    h->most_headroom = mppt_max(earned, least);
    enter_level(h, c, mppt_max(h->level, h->least_level));
}

MPPT_NOINLINE
void mppt_schedule_step(mppt_schedule_t *h, const mppt_settings_t *c, const mppt_observer_t *o,
                        int32_t last_q4)
{
    /* Noise changes by 1.4 times its size from tick to tick; a swing of the LC by less. */
    int32_t size_q4 = mppt_abs(o->mismatch_q4);
    h->roughness_q11 += mppt_abs(o->mismatch_q4 - last_q4) - (h->roughness_q11 >> MEAN_SHIFT);
    h->mean_q11 += size_q4 - (h->mean_q11 >> MEAN_SHIFT);
    h->burst_q4 += (size_q4 - h->burst_q4) >> BURST_SHIFT;
    int32_t roughness_q4 = (3 * h->roughness_q11) >> (MEAN_SHIFT + 2);
    const mppt_gains_t *g = h->gains;
    bool misfits = (h->mean_q11 >> MEAN_SHIFT) - roughness_q4 > 16 * g->most_mean_misfit ||
                   h->burst_q4 - roughness_q4 > 16 * g->most_burst_misfit ||
                   o->sensed_ma > c->peak_inductor_ma;

    if (++h->looks > GRACE_LOOKS && misfits && h->level < MPPT_GAIN_LEVELS - 1) {
        h->hold_looks = mppt_clamp(4 * h->hold_looks, LEAST_HOLD_LOOKS, MOST_HOLD_LOOKS);
        enter_level(h, c, h->level + 1);
    } else if (h->level > h->least_level && h->looks > h->hold_looks) {
        enter_level(h, c, h->level - 1);
    } else if (h->level == h->least_level && h->looks > CALM_LOOKS + h->hold_looks) {
        h->hold_looks /= 2;
        h->looks = GRACE_LOOKS;
    }
}
