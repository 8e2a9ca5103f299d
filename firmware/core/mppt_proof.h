/* After each start, tests the readings at low power: the duty creeps up to where they say that
 * conduction turns continuous, and the current must agree. See "Start" in docs/control-law.md. */
#ifndef MPPT_PROOF_H
#define MPPT_PROOF_H

#include "mppt_observer.h"

typedef enum {
    MPPT_FINDING_NONE,
    MPPT_FINDING_SUSPECT, /* worth a new start, unless this one is still being proven */
    MPPT_FINDING_CHANGED, /* worth a new start in any case */
    MPPT_FINDING_WRONG_VOLTAGE,
    MPPT_FINDING_WRONG_CURRENT
} mppt_finding_t;

typedef struct {
    bool proven, was_lifted;
    uint8_t flowing_ticks, bound_ticks;
    int16_t sunk_ticks;
    int32_t margin_q8, margin_step_q8; /* mV by which the duty is held short */
    int32_t agreed_ticks, continuous_ticks;
    int32_t seen_charge, swing_q8; /* mA x ticks; and mV that Cin has moved without any */
    int32_t start_v_out_mv, mean_v_mv; /* the second is the panel's, over 2.5 ms */
    int32_t valid_to_mv;               /* a higher panel's reading may be further off */
    int32_t barred_ticks; /* a start has lifted the output unproven; another would lift it more */
} mppt_proof_t;

void mppt_proof_start(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n);
void mppt_proof_set_margin(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n);
/* Call at each tick of running, until `proven`. */
mppt_finding_t mppt_proof_step(mppt_proof_t *p, const mppt_settings_t *c, const mppt_sensors_t *n,
                               const mppt_observer_t *o, const mppt_modulator_t *m);
/* Call at each other tick. True while a new start would be unsafe. */
bool mppt_proof_bars_start(mppt_proof_t *p, const mppt_sensors_t *n);

#endif
