/* Bounds how fast the duty may rise. In continuous conduction that needs no reading, so it holds
 * however late they are. See "Pace" in docs/control-law.md. A duty is x 65536. */
#ifndef MPPT_PACE_H
#define MPPT_PACE_H

#include "mppt_modulator.h"

typedef struct {
    int32_t mean_duty, mean_balance;
    int32_t pulsed_ticks; /* for which the duty has been well short of the balance */
} mppt_pace_t;

enum {
    MPPT_PACE_LAG_TICKS = MPPT_TICK_HZ / 500, /* of the slowest filter */
    MPPT_PACE_SETTLED_TICKS = 2 * MPPT_PACE_LAG_TICKS
};

/* The start has a slower pace of its own. */
static inline void mppt_pace_start(mppt_pace_t *p)
{
    p->mean_duty = MPPT_ONE_DUTY;
    p->pulsed_ticks = MPPT_PACE_SETTLED_TICKS;
}

static inline bool mppt_pace_is_settled(const mppt_pace_t *p)
{
    return p->pulsed_ticks == MPPT_PACE_SETTLED_TICKS;
}

/* Climb again from no more than this. */
static inline void mppt_pace_drop(mppt_pace_t *p, int32_t duty)
{
    p->mean_duty = mppt_clamp(duty, 0, p->mean_duty);
}

/* Up to the balance the duty may leap, as no current builds up. It is `wary` where the voltage's
 * reading may be late: then only after a while, and less what the panel may be ahead of it by. */
static inline void mppt_pace_follow(mppt_pace_t *p, const mppt_settings_t *c,
                                    const mppt_modulator_t *m, bool wary)
{
    int32_t fall = 0; /* of the balance duty, in the time of the slowest filter */
    if (wary) {
        fall = p->mean_balance - m->balance_duty;
        fall -= (fall * (MPPT_Q12 / MPPT_PACE_LAG_TICKS)) >> 12;
    }
    p->mean_balance = m->balance_duty + fall;
    p->pulsed_ticks = 8 * m->duty < 7 * m->balance_duty ? p->pulsed_ticks + 1 : 0;
    if (p->pulsed_ticks > MPPT_PACE_SETTLED_TICKS) {
        p->pulsed_ticks = MPPT_PACE_SETTLED_TICKS;
        p->mean_duty = mppt_max(m->duty, m->balance_duty - mppt_max(fall + (fall >> 2), 0));
    } else if (p->pulsed_ticks > 0 && !wary && p->mean_duty >= m->duty) {
        p->mean_duty = mppt_min(p->mean_duty, m->balance_duty);
    } else {
        p->mean_duty += ((m->duty - p->mean_duty) * c->pace_share_q12 + MPPT_Q12 / 2) >> 12;
    }
}

#endif
