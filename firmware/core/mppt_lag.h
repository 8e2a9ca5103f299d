/* Times the sensors' lag beyond the declared filters: it cuts the current once, and sees how long
 * the readings take to follow. See "Lag" in docs/control-law.md. */
#ifndef MPPT_LAG_H
#define MPPT_LAG_H

#include "mppt_observer.h"

typedef struct {
    uint8_t tries;
    int16_t lag_q4;  /* in ticks; 0 until it is known */
    int32_t ticks;   /* since the test began; below 0: chores until it may be tried again */
    int32_t home_mv; /* where the panel was before it */
    int32_t cut_ma, cut_mv, area; /* the readings at the cut, and mA x ticks since */
    int32_t early_mv, due_mv;     /* the voltage's first rise: as read, and as p / Cin has it */
} mppt_lag_t;

static inline bool mppt_lag_is_due(const mppt_lag_t *l) { return (l->lag_q4 | l->ticks) == 0; }
static inline bool mppt_lag_is_timing(const mppt_lag_t *l) { return l->ticks > 0; }

/* A chore. */
static inline void mppt_lag_wait(mppt_lag_t *l) { l->ticks += l->ticks < 0; }
static inline void mppt_lag_abandon(mppt_lag_t *l) { l->ticks = mppt_min(l->ticks, 0); }

void mppt_lag_begin(mppt_lag_t *l, const mppt_settings_t *c, int32_t v_pv_mv);
/* Call at each tick while it is timing. Returns the most input current that the test allows. */
int32_t mppt_lag_step(mppt_lag_t *l, const mppt_settings_t *c, const mppt_sensors_t *n,
                      const mppt_zero_t *z, const mppt_observer_t *o);

#endif
