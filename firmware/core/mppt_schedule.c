#include "mppt_schedule.h"

#include "mppt_math.h"

enum {
    LOOKS_PER_S = MPPT_TICK_HZ / 2,
    MEAN_SHIFT = 7,
    BURST_SHIFT = 2,
    GRACE_LOOKS = 4, /* for the last level's swing to pass */
    LEAST_HOLD_LOOKS = LOOKS_PER_S / 2,
    MOST_HOLD_LOOKS = 600 * LOOKS_PER_S,
    CALM_LOOKS = 10 * LOOKS_PER_S /* at the agile level, for the hold to halve */
};

static void enter_level(mppt_schedule_t *h, int32_t level)
{
    h->level = level;
    h->looks = h->burst_q4 = h->mean_q11 = 0;
}

bool mppt_schedule_step(mppt_schedule_t *h, const mppt_settings_t *c, int32_t innovation_q4,
                        int32_t last_q4)
{
    /* Noise changes by 1.4 times its size from tick to tick; a swing of the LC by less. */
    int32_t size_q4 = mppt_abs(innovation_q4);
    h->roughness_q11 += mppt_abs(innovation_q4 - last_q4) - (h->roughness_q11 >> MEAN_SHIFT);
    h->mean_q11 += size_q4 - (h->mean_q11 >> MEAN_SHIFT);
    h->burst_q4 += (size_q4 - h->burst_q4) >> BURST_SHIFT;
    int32_t roughness_q4 = (3 * h->roughness_q11) >> (MEAN_SHIFT + 2);
    const mppt_gains_t *g = &c->gains[h->level];
    bool misfits = (h->mean_q11 >> MEAN_SHIFT) - roughness_q4 > 16 * g->most_mean_misfit ||
                   h->burst_q4 - roughness_q4 > 16 * g->most_burst_misfit;

    if (++h->looks > GRACE_LOOKS && misfits) {
        bool was_last = h->level == MPPT_GAIN_LEVELS - 1;
        h->hold_looks = mppt_clamp(4 * h->hold_looks, LEAST_HOLD_LOOKS, MOST_HOLD_LOOKS);
        enter_level(h, h->level + !was_last);
        return !was_last;
    }
    if (h->level > 0 && h->looks > h->hold_looks) {
        enter_level(h, h->level - 1);
    } else if (h->level == 0 && h->looks > CALM_LOOKS + h->hold_looks) {
        h->hold_looks /= 2;
        h->looks = GRACE_LOOKS;
    }
    return true;
}
