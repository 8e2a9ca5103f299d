/* The converter that the control interrupt runs. */
#ifndef CONTROL_H
#define CONTROL_H

#include "mppt_converter.h"

extern mppt_converter_t converter;

/* The gates are off, the next tick will leave them so, and no capture would miss ticks. The
 * interrupt must be held off. */
bool control_may_stall(void);

#endif
