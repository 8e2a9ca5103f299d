/* The running converter, as the control interrupt and the serial link share it. */
#ifndef MPPT_CONVERTER_H
#define MPPT_CONVERTER_H

#include "mppt_capture.h"

typedef enum {
    MPPT_RESET_UNKNOWN,
    MPPT_RESET_POWER,
    MPPT_RESET_PIN,
    MPPT_RESET_WATCHDOG,
    MPPT_RESET_SOFTWARE
} mppt_reset_t;

/* The control interrupt keeps it up to date; any other code holds that interrupt off to use it. */
typedef struct {
    mppt_t controller;
    mppt_sample_t sample; /* the latest, calibrated */
    mppt_capture_t *capture; /* from mppt_capture_init, or NULL */
    uint32_t ticks;       /* since reset */
    uint32_t core_hz;     /* the rate of the cycle counter */
    uint16_t duty;
    uint16_t worst_tick_cycles;
    uint16_t overruns;
    uint8_t reset_cause; /* a mppt_reset_t */
    bool ready;          /* the clock, the ADC and the timer have started */
    bool should_track;   /* false once a host has stopped it, or taken it over by hand */
} mppt_converter_t;

/* One tick, for a program with no more to do than this. Returns the duty x 65536. */
static inline uint16_t mppt_converter_step(mppt_converter_t *converter, const mppt_sample_t *sample)
{
    /* The last step's duties reach the gates now. */
    const uint32_t rectifier = mppt_rectifier_duty(&converter->controller);
    const uint32_t duties = converter->duty | rectifier << 16;
    converter->sample = *sample;
    converter->duty = mppt_step(&converter->controller, sample);
    converter->ticks++;
    mppt_capture_tick(converter->capture, &converter->controller, sample, duties, converter->ticks);
    return converter->duty;
}

/* One word, so reading it needs no hold. */
static inline uint32_t mppt_converter_ticks(const mppt_converter_t *converter)
{
    return *(const volatile uint32_t *)&converter->ticks;
}

#endif
