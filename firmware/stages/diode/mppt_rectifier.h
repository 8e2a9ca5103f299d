/* A diode rectifies by itself. */
#ifndef MPPT_RECTIFIER_H
#define MPPT_RECTIFIER_H

#include "mppt_types.h"

enum { MPPT_RECTIFIER_IS_DRIVEN = 0 };

typedef struct {
    uint16_t duty; /* always 0 */
} mppt_rectifier_t;

static inline void mppt_rectifier_start(mppt_rectifier_t *r) { r->duty = 0; }

/* Returns its drop in the coming tick, in mV. */
static inline int32_t mppt_rectifier_choose(mppt_rectifier_t *r, const mppt_settings_t *c,
                                            int32_t least_inductor_ma)
{
    return (void)r, (void)least_inductor_ma, c->diode_drop_mv;
}

/* Returns the main switch's duty. */
static inline int32_t mppt_rectifier_follow(mppt_rectifier_t *r, const mppt_settings_t *c,
                                            int32_t duty)
{
    return (void)r, (void)c, duty;
}

#endif
