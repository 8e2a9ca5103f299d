/* Bounds how fast the duty may rise. In continuous conduction that needs no reading, so it holds
 * however late they are. See "Pace" in docs/control-law.md. A duty is x 65536. */
#ifndef MPPT_PACE_H
#define MPPT_PACE_H

#include "mppt_modulator.h"

typedef struct {
    int32_t mean_duty; /* never below 0, or the duty that it bounds would wrap */
    int32_t mean_balance;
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

/* Up to the balance the duty may leap, as no current builds up: less what the panel may be ahead
 * of its reading by, and only after a while unless the sensors were found to be prompt. */
static inline void mppt_pace_follow(mppt_pace_t *p, const mppt_settings_t *c,
                                    const mppt_modulator_t *m, bool is_prompt)
{
    int32_t fall = p->mean_balance - m->balance_duty; /* in the time of the slowest filter */
    fall -= (fall * (MPPT_Q12 / MPPT_PACE_LAG_TICKS)) >> 12;
    p->mean_balance = m->balance_duty + fall;
    int32_t free_duty = m->balance_duty - mppt_max(2 * fall, 0);
    bool is_pulsed = 8 * m->duty < 7 * m->balance_duty;
    if (is_pulsed && mppt_pace_is_settled(p)) {
        p->mean_duty = mppt_max(m->duty, free_duty);
        return;
    }
    p->pulsed_ticks = is_pulsed ? p->pulsed_ticks + 1 : 0;
    if (is_pulsed && is_prompt && p->mean_duty >= m->duty) {
        mppt_pace_drop(p, free_duty);
    } else {
        p->mean_duty += ((m->duty - p->mean_duty) * c->pace_share_q12 + MPPT_Q12 / 2) >> 12;
    }
}

#endif
