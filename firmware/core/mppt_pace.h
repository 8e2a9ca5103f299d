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

/* Climb again from no more than this. */
static inline void mppt_pace_drop(mppt_pace_t *p, int32_t duty)
{
    p->mean_duty = mppt_clamp(duty, 0, p->mean_duty);
}

static inline bool mppt_pace_is_pulsed(const mppt_modulator_t *m)
{
    return 8 * m->duty < 7 * m->balance_duty;
}

static inline int32_t mppt_pace_mean(const mppt_pace_t *p, const mppt_settings_t *c, int32_t duty)
{
    return p->mean_duty + (((duty - p->mean_duty) * c->pace_share_q12 + MPPT_Q12 / 2) >> 12);
}

/* Up to the balance the duty may leap, as the current cannot build up. */
static inline void mppt_pace_follow(mppt_pace_t *p, const mppt_settings_t *c,
                                    const mppt_modulator_t *m)
{
    p->mean_balance = m->balance_duty;
    p->mean_duty = mppt_pace_is_pulsed(m) ? m->balance_duty : mppt_pace_mean(p, c, m->duty);
}

/* Where the voltage's reading may be late, only after a while, and less what the panel may be
 * ahead of it by. */
static inline void mppt_pace_follow_warily(mppt_pace_t *p, const mppt_settings_t *c,
                                           const mppt_modulator_t *m)
{
    int32_t fall = p->mean_balance - m->balance_duty;
    p->mean_balance -= (fall * (MPPT_Q12 / MPPT_PACE_LAG_TICKS)) >> 12;
    p->pulsed_ticks = mppt_pace_is_pulsed(m) ? p->pulsed_ticks + 1 : 0;
    p->mean_duty = mppt_pace_mean(p, c, m->duty);
    if (p->pulsed_ticks > MPPT_PACE_SETTLED_TICKS) {
        p->pulsed_ticks = MPPT_PACE_SETTLED_TICKS;
        p->mean_duty = mppt_max(m->duty, m->balance_duty - mppt_max(fall + (fall >> 2), 0));
    }
}

#endif
