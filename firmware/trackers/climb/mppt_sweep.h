/* A global sweep: up, then down, each ended as soon as no voltage beyond could win. */
#ifndef MPPT_SWEEP_H
#define MPPT_SWEEP_H

#include "mppt_types.h"

typedef struct {
    int32_t direction; /* +1, -1, or 0 when there is no sweep */
    int32_t v_ref_mv, best_v_mv, best_power;
    int32_t reached_mv, ticks_at_end; /* the furthest that the panel has got, and how long ago */
} mppt_sweep_t;

void mppt_sweep_start(mppt_sweep_t *w, int32_t v_home_mv, int32_t home_power);
/* Returns the voltage to steer to. When `direction` has become 0, that is the best one. */
int32_t mppt_sweep_step(mppt_sweep_t *w, const mppt_settings_t *c, const mppt_sample_t *s);

#endif
