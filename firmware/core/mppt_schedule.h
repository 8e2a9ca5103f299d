/* Chooses the loop's gains. It takes the agile ones while the observer's model fits, and more
 * cautious ones where parts or filters are far from what the config says.
 * See "Gain schedule" in docs/control-law.md. */
#ifndef MPPT_SCHEDULE_H
#define MPPT_SCHEDULE_H

#include "mppt_observer.h"

typedef struct {
    const mppt_gains_t *gains; /* of the level */
    int32_t level;    /* 0 is the most agile */
    int32_t headroom; /* by which the duty may pass its mean */
    int32_t least_level, most_headroom;        /* that the sensors' lag allows */
    int32_t burst_q4, mean_q11, roughness_q11; /* of the innovation */
    int32_t looks, hold_looks;                 /* at this level, and how long to stay */
} mppt_schedule_t;

/* Takes the lag that mppt_lag.c has timed, or 0 while it is unknown. */
void mppt_schedule_allow_for(mppt_schedule_t *h, const mppt_settings_t *c, int32_t lag_q4);

/* Call at every other tick, with the observer's mismatch of the tick before. */
void mppt_schedule_step(mppt_schedule_t *h, const mppt_settings_t *c, const mppt_observer_t *o,
                        int32_t last_q4);

#endif
