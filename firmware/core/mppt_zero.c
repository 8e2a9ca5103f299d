#include "mppt_zero.h"

enum {
    ZERO_WINDOW_TICKS = MPPT_TICK_HZ * 9 / 1000, /* about a cycle of an inverter's ripple */
    MOST_WINDOWS = 16                       /* in the mean */
};

static void adopt(mppt_zero_t *z, const mppt_settings_t *c, mppt_sensors_t *n)
{
    int32_t share_q12 = mppt_divide(MPPT_Q12, z->windows);
    bool was_hidden = z->hidden;
    z->fresh = true;
    z->failed = false;
    z->hidden = z->any_bits == 0;
    for (int k = MPPT_I_LOOP; k < MPPT_CHANNELS; k++) {
        int32_t sum = z->sum[k - MPPT_I_LOOP];
        int32_t size = mppt_divide(mppt_abs(sum) + ZERO_WINDOW_TICKS / 2, ZERO_WINDOW_TICKS);
        if (size > c->channel[k].most_offset) {
            z->failed = true;
        } else if (k != MPPT_I_LOOP || !z->hidden || !was_hidden) {
            mppt_follow(&n->channel[k].offset, sum < 0 ? -size : size, share_q12);
        } else if (z->windows == 1) { /* what was inferred of it is forgotten slowly */
            n->channel[k].offset -= n->channel[k].offset / 8;
        }
    }
}

MPPT_NOINLINE
void mppt_zero_step(mppt_zero_t *z, const mppt_settings_t *c, mppt_sensors_t *n, bool blocked)
{
    const mppt_channel_t *v_pv = &n->channel[MPPT_V_PV];
    if (!blocked) {
        mppt_zero_disturb(z);
        z->failed = false;
        return;
    }
    if (z->ticks++ == 0) {
        z->v_mv = v_pv->raw;
        z->any_bits = 0;
    }
    z->any_bits |= n->channel[MPPT_I_LOOP].raw;
    for (int k = MPPT_I_LOOP; k < MPPT_CHANNELS; k++) {
        int32_t *sum = &z->sum[k - MPPT_I_LOOP];
        *sum = n->channel[k].raw + (z->ticks > 1 ? *sum : 0);
    }
    if (z->ticks < ZERO_WINDOW_TICKS) {
        return;
    }
    z->ticks = 0;
    if (mppt_abs(v_pv->raw - z->v_mv) > c->at_rest_mv + v_pv->gate / 2) {
        z->windows = 0; /* Cin is still charging */
        return;
    }
    if (z->windows > 0) { /* the first lets the sensors' filters settle */
        adopt(z, c, n);
    }
    z->windows = (uint8_t)mppt_min(z->windows + 1, MOST_WINDOWS);
}
