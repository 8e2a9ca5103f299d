/* Zeroes the current sensors whenever nothing can flow: gates off, and the panel at rest. */
#ifndef MPPT_ZERO_H
#define MPPT_ZERO_H

#include "mppt_sensors.h"

typedef struct {
    bool fresh;  /* measured since the gates were last on */
    bool failed; /* a reading was too far from zero to be an offset */
    bool hidden; /* the loop's current read exactly 0: its true zero may be below the ADC's range */
    uint8_t windows;     /* at rest, in a row */
    int32_t ticks, v_mv; /* of the present window, and the panel's voltage at its start */
    int32_t sum[MPPT_CHANNELS - MPPT_I_LOOP];
    int32_t any_bits;
} mppt_zero_t;

void mppt_zero_step(mppt_zero_t *z, const mppt_settings_t *c, mppt_sensors_t *n, bool blocked);

static inline void mppt_zero_disturb(mppt_zero_t *z)
{
    z->fresh = false;
    z->ticks = z->windows = 0;
}

#endif
