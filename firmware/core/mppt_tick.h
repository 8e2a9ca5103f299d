/* The parts of a running tick, which mppt.c calls in turn. No program needs this header. */
#ifndef MPPT_TICK_H
#define MPPT_TICK_H

#include "mppt.h"

enum { MPPT_MODE_TRACK, MPPT_MODE_DUTY, MPPT_MODE_VOLTAGE };
/* The slow job of a tick. Studies have every odd one. */
enum { MPPT_TURN_SETTLE, MPPT_TURN_STUDY, MPPT_TURN_WEATHER, MPPT_TURN_NONE };

/* mppt_loop.c: updates the estimates, and returns the most input current that is allowed. */
int32_t mppt_loop_estimate(mppt_t *m, const mppt_sample_t *s);
/* mppt_steering.c: sets `v_ref_mv`, and returns the most input current that it wants. */
void mppt_steering_start(mppt_t *m, const mppt_sample_t *s);
int32_t mppt_steer(mppt_t *m, mppt_sample_t *s);
/* mppt_loop.c: sets the duties. */
void mppt_loop_drive(mppt_t *m, int32_t ceiling_ma);

#endif
