/* Checks the readings against each other while the converter runs, through the stage's law.
 * See "Cross-checks" in docs/control-law.md. */
#ifndef MPPT_PLAUSIBILITY_H
#define MPPT_PLAUSIBILITY_H

#include "mppt_proof.h"

typedef struct {
    bool output_stuck; /* its reading stands still, while the duty says that it has risen */
    bool stalled;      /* nothing is drawn, yet the panel does not rise to the reference */
    bool current_still, current_stuck; /* its reading stands still; and Cin says it should not */
    int16_t biased_ticks, blind_ticks;
    int32_t seeing_bias_q8, swing_mv, risen_mv;         /* since the current's reading moved */
    int32_t still_ticks, unseen_rise_mv, still_bias_q8; /* of the output's reading */
    int16_t output_moves, jitter; /* of that since power-up, and of the panel's since its last */
    int16_t ticks, switching_ticks;                     /* of a tenth of a second */
    int32_t window_v_mv;
} mppt_plausibility_t;

void mppt_plausibility_start(mppt_plausibility_t *p, const mppt_observer_t *o);
/* Call at every tick; `pulsing`: a discontinuous current flows as wanted. True if the output's
 * reading has stayed stuck. */
bool mppt_plausibility_wait(mppt_plausibility_t *p, const mppt_settings_t *c,
                            const mppt_sensors_t *n, bool pulsing);
/* Call at each tick of running. */
mppt_finding_t mppt_plausibility_step(mppt_plausibility_t *p, const mppt_settings_t *c,
                                      const mppt_gains_t *g, const mppt_sensors_t *n,
                                      const mppt_observer_t *o, const mppt_modulator_t *m);

#endif
