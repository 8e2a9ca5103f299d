/* What every tracker provides. Its own mppt_tracker.h defines struct mppt_tracker.
 * Samples are in range, and the state is all zeros before the first start. */
#ifndef MPPT_TRACKING_H
#define MPPT_TRACKING_H

#include "mppt_types.h"

typedef struct mppt_tracker mppt_tracker_t;

/* The stage cannot hold the panel below this: a buck's floor is just above its battery. */
int32_t mppt_lowest_reference_mv(const mppt_settings_t *c, const mppt_sample_t *s);

/* The converter has just started, or come out of a limit: the peak could be anywhere. */
void mppt_tracker_start(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s);
/* Returns the voltage, in mV, to hold the panel at. */
int32_t mppt_tracker_step(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s);
/* Its header may define MPPT_TRACKER_IS_BUSY(t) to be true before a long step. The core then
 * leaves out its own slow jobs in that tick, so it must be true in a minority of them. */

#endif
