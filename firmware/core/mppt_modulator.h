/* Finds the duty that gives a wanted current, in continuous or discontinuous conduction.
 * See "Modulator" in docs/control-law.md. A duty is x 65536. */
#ifndef MPPT_MODULATOR_H
#define MPPT_MODULATOR_H

#include "mppt_math.h"
#include "mppt_rectifier.h"

typedef struct {
    int32_t v_pv_mv, v_out_mv; /* expected while the duty acts */
    int32_t bias_mv;           /* the error of the law of continuous conduction ... */
    int32_t trim_ma;           /* ... and of discontinuous */
    int32_t margin_mv;         /* if above 0, the duty stays this far short of continuous */
    int32_t inductor_ma;       /* wanted */
    int32_t across_mv;         /* what would take a continuous current there */
    int32_t least_duty, most_duty; /* that the pace allows */
    int32_t assured_ma;        /* the least that will flow meanwhile */
} mppt_demand_t;

/* What acts during the coming tick. */
typedef struct {
    bool on;       /* false: the main switch rests */
    bool trimming; /* the duty came from the law of discontinuous conduction */
    bool near_boundary; /* with continuous conduction */
    bool capped;
    bool hurried; /* by the pace */
    int32_t duty;
    int32_t balance_duty; /* at which the inductor's volt-seconds would cancel */
    int32_t drop_mv;      /* of the rectifier */
    int32_t least_ma;     /* what flows if conduction is discontinuous */
    int32_t idle_ticks, per_span_q30;
    mppt_rectifier_t rectifier;
} mppt_modulator_t;

void mppt_modulator_start(mppt_modulator_t *m, const mppt_settings_t *c);
void mppt_modulator_step(mppt_modulator_t *m, const mppt_settings_t *c, const mppt_demand_t *d,
                         int32_t duty_cap);
/* The inductor's mean current in discontinuous conduction. */
int32_t mppt_pulsed_ma(const mppt_settings_t *c, int32_t on_mv, int32_t duty, int32_t rest_duty);

#endif
