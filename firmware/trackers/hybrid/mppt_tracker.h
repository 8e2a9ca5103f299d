/* The hybrid tracker (docs/tracker-law.md). The net predicts the peak, a dither corrects it, and
 * the lasting part of that correction is learnt. What is left betrays shade, and starts a probe. */
#ifndef MPPT_TRACKER_H
#define MPPT_TRACKER_H

#include "mppt_kalman.h"
#include "mppt_lookout.h"
#include "mppt_peak.h"
#include "mppt_tracking.h"

struct mppt_tracker {
    int32_t chore;         /* the next step of the bookkeeping */
    int32_t v_mv;          /* the middle of the dither: the peak, if the stage can reach it */
    int32_t lowest_mv;     /* which it can reach */
    bool pinned;           /* the peak lies below that */
    unsigned plan;         /* of a probe that is due */
    int32_t checked_mdegc; /* the thermometer's reading, when it was last borne out */
    mppt_dither_t dither;
    mppt_kalman_t kalman;
    mppt_peak_t peak;
    mppt_outlook_t now;
    mppt_lookout_t lookout;
    mppt_probe_t probe;
};

bool mppt_has_chore(const mppt_tracker_t *t);
#define MPPT_TRACKER_IS_BUSY mppt_has_chore

#endif
