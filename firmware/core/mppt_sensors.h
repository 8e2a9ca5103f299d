/* Conditions the voltages and currents: drops spikes, takes off offsets, learns the noise, and
 * notices a reading that is out of range or stuck. See "Conditioning" in docs/control-law.md. */
#ifndef MPPT_SENSORS_H
#define MPPT_SENSORS_H

#include "mppt_math.h"
#include "mppt_types.h"

enum { MPPT_LOOP_READS_PANEL = MPPT_I_PV == MPPT_I_LOOP };

/* In mV or mA. */
typedef struct {
    int32_t raw, offset;         /* the last sample that was believed, and what to take off it */
    int32_t change, last_change; /* of `raw`, in this tick and the one before */
    int32_t noise_q8;            /* about half of its standard deviation */
    int32_t gate;                /* a larger change out of the blue is a spike */
    int32_t turn_rate_q12;       /* how often it turns back: above a third, the ADC is noisy */
    int32_t stillness_q12;       /* evidence that a noisy reading has stuck */
    int32_t beyond_ticks;        /* for how long it has been out of range */
} mppt_channel_t;

typedef struct {
    uint8_t held_ticks;   /* samples in a row that were not believed */
    uint8_t moving_ticks; /* until a large change would be out of the blue again */
    uint8_t turn;         /* the channel whose statistics are due */
    bool examined;        /* the last sample needed a close look, which takes time */
    bool unusual;         /* and so will the next */
    bool alarming;        /* two samples in a row were out of range, or impossible */
    bool jumped;          /* and an impossible change has lasted */
    mppt_channel_t channel[MPPT_CHANNELS];
} mppt_sensors_t;

/* Returns the trip that the readings call for. Currents count only while `running`. */
mppt_fault_t mppt_sensors_read(mppt_sensors_t *n, const mppt_settings_t *c,
                               const mppt_sample_t *sample, bool running);

/* Call at every other tick: learns the noise, and returns the trip for a stuck reading. */
mppt_fault_t mppt_sensors_study(mppt_sensors_t *n, const mppt_settings_t *c);

static inline int32_t mppt_reading(const mppt_sensors_t *n, int k)
{
    return n->channel[k].raw - n->channel[k].offset;
}

/* The same x 16, with the lag of the declared filter undone. */
static inline int32_t mppt_prompt_q4(const mppt_sensors_t *n, const mppt_settings_t *c, int k)
{
    return 16 * mppt_reading(n, k) + mppt_times(16 * n->channel[k].change, c->channel[k].lead_q12);
}

/* The reference or the current is moving, so for a few ticks a large change is no spike. */
static inline void mppt_sensors_expect_motion(mppt_sensors_t *n) { n->moving_ticks = 5; }

/* For the last two ticks. */
static inline bool mppt_is_still(const mppt_channel_t *h)
{
    return (h->change | h->last_change) == 0;
}

bool mppt_is_noisy(const mppt_channel_t *channel);

#endif
