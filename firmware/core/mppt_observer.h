/* Estimates the state of the input LC one tick ahead, to make up for the delay of the duty, and
 * learns the errors of the duty's laws. See "Observer" in docs/control-law.md.
 * Voltages are in mV and currents in mA, with the fraction bits that their names give. */
#ifndef MPPT_OBSERVER_H
#define MPPT_OBSERVER_H

#include "mppt_modulator.h"
#include "mppt_zero.h"

typedef struct {
    bool continuous; /* the inductor conducts throughout the coming tick */
    bool flows;      /* and has done so by a good margin, on average */
    int32_t v_pv_q4, inductor_q4, panel_q4;
    int32_t lasting_q4; /* the inductor's current over the last 10 ms */
    int32_t v_out_q4, v_out_slope_q4;
    int32_t bias_q8; /* the inductor's voltage beyond what the readings and the duty explain */
    int32_t trim_q8; /* the discontinuous current that has to be asked for in addition */
    int32_t conducting_duty; /* the main switch's share of the time for which current flows */
    int32_t sensed_ma;       /* the inductor's current, as the sensor alone gives it */
    int32_t v_error_q4;      /* the innovation of the panel's voltage */
    int32_t mismatch_q4;     /* the innovation that tells how well the model fits */
    int32_t unexplained_mv;  /* the voltage across the inductor that changed no current */
    int32_t lasting_bias_q8; /* the bias, less what it has picked up in the last 10 ms */
    int32_t effective_v_out_q4; /* as the panel meets it: with the losses and the bias; smoothed */
    int32_t static_v_q4, static_i_q4; /* a smoothed pair, where the panel's current is inferred */
} mppt_observer_t;

void mppt_observer_start(mppt_observer_t *o, const mppt_sensors_t *n, bool keeps_bias);
void mppt_observer_step(mppt_observer_t *o, const mppt_settings_t *c, const mppt_gains_t *g,
                        const mppt_sensors_t *n, const mppt_modulator_t *m);
/* A chore: follows the lasting values and the effective output. */
void mppt_observer_settle(mppt_observer_t *o, const mppt_settings_t *c);

/* The emitted folder of sensing/ has the parts that depend on which current is measured. */

/* Correct the currents, the bias and the trim, given the innovation of the panel's voltage. */
void mppt_sensing_correct(mppt_observer_t *o, const mppt_settings_t *c, const mppt_gains_t *g,
                          const mppt_sensors_t *n, const mppt_modulator_t *m, int32_t v_error_q4);
/* Give the tracker the panel's voltage and current. */
void mppt_sensing_panel(mppt_observer_t *o, const mppt_settings_t *c, mppt_sensors_t *n,
                        const mppt_zero_t *z, const mppt_modulator_t *m, mppt_sample_t *s);

#endif
