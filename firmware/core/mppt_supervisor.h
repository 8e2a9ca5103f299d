/* Decides whether the converter may switch: arming, battery, night, trips and back-off. */
#ifndef MPPT_SUPERVISOR_H
#define MPPT_SUPERVISOR_H

#include "mppt_charging.h"

typedef struct {
    uint8_t state, fault;
    uint8_t strikes; /* trips with no healthy minute between them */
    uint8_t permit;  /* mppt_permit_t, from the charger */
    bool may_retry;
    bool barred;    /* a start has found no battery behind the output */
    bool unplugged; /* the output ran up to its trip level, and has not come down yet */
    int32_t back_off_ticks;
    int32_t running_chores;
    int32_t pending_ticks; /* how long the reason to start, or to stop, has held */
} mppt_supervisor_t;

void mppt_supervisor_arm(mppt_supervisor_t *p, bool may_retry);
/* Stop switching, and start again as soon as that is safe. */
void mppt_supervisor_restart(mppt_supervisor_t *p);
/* `delivering`: the converter was switching a moment ago. */
void mppt_supervisor_trip(mppt_supervisor_t *p, mppt_fault_t cause, bool delivering);
/* Call at every tick that is not one of running. `faulty`: the readings call for a trip. */
void mppt_supervisor_wait(mppt_supervisor_t *p, const mppt_settings_t *c, const mppt_sample_t *s,
                          bool faulty, bool zeroed);
/* A chore of running: looks for a reason to stop. */
void mppt_supervisor_watch(mppt_supervisor_t *p, const mppt_settings_t *c, const mppt_sample_t *s,
                           bool delivering);

#endif
