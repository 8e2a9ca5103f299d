/* The latest ticks of the voltages, the currents and the gates, kept around a trip or a request. */
#ifndef MPPT_CAPTURE_H
#define MPPT_CAPTURE_H

#include <stddef.h>

#include "mppt.h"

typedef enum {
    MPPT_CAPTURE_WATCHING, /* for a trip */
    MPPT_CAPTURE_WAITING,  /* for a trip, or for the host's next request */
    MPPT_CAPTURE_FILLING,  /* with the rows after either */
    MPPT_CAPTURE_HELD      /* until a host starts it again */
} mppt_capture_phase_t;

/* It stands at the head of the memory that it was given. A row is the captured fields of the
 * sample, and then the duty x 65536 with the rectifier's in the upper half. */
typedef struct {
    uint8_t phase; /* a mppt_capture_phase_t */
    uint8_t fault; /* the trip that it holds, if any */
    bool tripped, wrapped;
    uint32_t size, next; /* in words */
    uint32_t rows_after, rows_left;
    uint32_t held_at_ticks;
    int32_t ring[];
} mppt_capture_t;

/* NULL if the memory is too small to be of use. */
mppt_capture_t *mppt_capture_init(uint32_t *memory, size_t bytes);

/* Forgets what it holds. */
void mppt_capture_start(mppt_capture_t *capture, mppt_capture_phase_t phase, uint32_t rows_after);

/* Once a tick, after the step. The duties are those on the gates from this sample to the next. */
void mppt_capture_tick(mppt_capture_t *capture, const mppt_t *controller,
                       const mppt_sample_t *sample, uint32_t duties, uint32_t ticks);

#endif
