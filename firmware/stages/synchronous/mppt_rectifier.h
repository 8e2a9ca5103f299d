/* A second switch in the diode's place. It is driven only while the current is well above its
 * ripple, so it cannot run the converter backwards; otherwise its body diode rectifies. */
#ifndef MPPT_RECTIFIER_H
#define MPPT_RECTIFIER_H

#include "mppt_types.h"

enum { MPPT_RECTIFIER_IS_DRIVEN = 1 };

typedef struct {
    uint16_t duty; /* x 65536 */
    bool engaged;
    int32_t keeping_ticks;  /* for which a pause would keep the bootstrap charged */
    int32_t holding_ticks;  /* for which it needs no more charge */
    int32_t charging_ticks; /* of the bootstrap, after a long rest */
} mppt_rectifier_t;

void mppt_rectifier_start(mppt_rectifier_t *r);
/* Returns its drop in the coming tick, in mV. */
int32_t mppt_rectifier_choose(mppt_rectifier_t *r, const mppt_settings_t *c,
                              int32_t least_inductor_ma);
/* Returns the main switch's duty: 0 while its bootstrap supply has yet to be charged. */
int32_t mppt_rectifier_follow(mppt_rectifier_t *r, const mppt_settings_t *c, int32_t duty);

#endif
