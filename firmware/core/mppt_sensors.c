#include "mppt_sensors.h"

#include "mppt_stage.h"

enum {
    ALARM_TICKS = 2, /* then the gates go off; a third bad sample is believed */
    GATE_OVER_NOISE = 11,
    LOOKS_SHIFT = 7, /* statistics span 128 looks */
    NOISY_TURN_RATE_Q12 = MPPT_Q12 * 35 / 100,
    QUIET_TURN_RATE_Q12 = MPPT_Q12 * 30 / 100,
    STUCK_Q12 = 3 * MPPT_Q12 /* noise stands still for so long once in 1e15 looks */
};

bool mppt_is_noisy(const mppt_channel_t *channel)
{
    return channel->turn_rate_q12 > NOISY_TURN_RATE_Q12;
}

/* A signal keeps its heading from tick to tick; noise turns back. */
static void note_statistics(mppt_sensors_t *n, const mppt_channel_settings_t *c, int k)
{
    mppt_channel_t *h = &n->channel[k];
    if (mppt_is_still(h)) {
        bool is_signed = k >= MPPT_I_LOOP && k != MPPT_I_PV;
        bool at_an_end = (h->raw == 0 && !is_signed) || h->beyond_ticks > 0;
        int32_t evidence_q12 = mppt_is_noisy(h) ? h->turn_rate_q12 - QUIET_TURN_RATE_Q12 : 0;
        /* The loop's stirring can hide a current's noise, on an ADC that is seen to be noisy. */
        if (k >= MPPT_I_LOOP && mppt_is_noisy(n->channel)) {
            int32_t least_q12 = h->noise_q8 > c->most_offset      ? STUCK_Q12 / 24
                                : h->turn_rate_q12 > MPPT_Q12 / 4 ? STUCK_Q12 / 128
                                                                  : 0;
            evidence_q12 = mppt_max(evidence_q12, least_q12);
        }
        /* On a quiet ADC, what passed for noise was the loop. */
        const mppt_channel_t *other = &n->channel[k == MPPT_V_PV ? MPPT_V_OUT : MPPT_V_PV];
        bool excused = at_an_end || (mppt_is_still(other) && other->turn_rate_q12 < MPPT_Q12 / 8);
        h->stillness_q12 = excused ? 0 : mppt_min(h->stillness_q12 + evidence_q12, STUCK_Q12);
        h->turn_rate_q12 -= h->stillness_q12 < MPPT_Q12 / 2 ? h->turn_rate_q12 >> LOOKS_SHIFT : 0;
        return;
    }
    bool turned = (h->change > 0 && h->last_change < 0) || (h->change < 0 && h->last_change > 0);
    int32_t swing = turned ? mppt_min(mppt_abs(h->change), mppt_abs(h->last_change)) : 0;
    h->stillness_q12 = 0;
    h->turn_rate_q12 += ((turned ? MPPT_Q12 : 0) - h->turn_rate_q12) >> LOOKS_SHIFT;
    h->noise_q8 += (mppt_min(swing, 8 * c->least_spike) * 256 - h->noise_q8) >> LOOKS_SHIFT;
    h->gate = (GATE_OVER_NOISE * h->noise_q8) >> 8;
}

static mppt_fault_t sensor_fault(int k)
{
    return k < MPPT_I_LOOP ? MPPT_FAULT_VOLTAGE_SENSOR : MPPT_FAULT_CURRENT_SENSOR;
}

/* Count a sample that is out of range, and return the trip once there are enough. */
static mppt_fault_t count_beyond(mppt_sensors_t *n, const mppt_channel_settings_t *c, int k,
                                 bool high)
{
    int32_t ticks = n->channel[k].beyond_ticks = mppt_min(n->channel[k].beyond_ticks + 1, 1 << 20);
    int32_t patience_ticks = high ? c->clip_ticks + ALARM_TICKS : ALARM_TICKS;
    n->alarming |= ticks >= patience_ticks;
    return ticks <= patience_ticks ? MPPT_FAULT_NONE
           : !high                 ? sensor_fault(k)
           : k == MPPT_V_PV        ? MPPT_STAGE_HIGH_PANEL_FAULT
           : k == MPPT_V_OUT       ? MPPT_FAULT_OVER_VOLTAGE
                                   : MPPT_FAULT_OVER_CURRENT;
}

static bool is_in_range(const mppt_channel_settings_t *bounds, int32_t raw)
{
    return raw < bounds->highest && raw > bounds->lowest;
}

/* Look closely at a sample with something odd in it, and put in `raw` what is to be believed. */
MPPT_NOINLINE
static mppt_fault_t examine(mppt_sensors_t *n, const mppt_settings_t *c, int32_t *raw, bool running)
{
    mppt_fault_t fault = MPPT_FAULT_NONE;
    bool startling = false, impossible = false, expected = !running;
    expected |= n->moving_ticks > 0 && n->held_ticks == 0;
    n->alarming = n->unusual = false;
    for (int k = 0; k < MPPT_CHANNELS; k++) {
        const mppt_channel_settings_t *bounds = &c->channel[k];
        mppt_channel_t *h = &n->channel[k];
        if (is_in_range(bounds, raw[k])) {
            h->beyond_ticks = 0;
        } else {
            bool high = raw[k] >= bounds->highest;
            mppt_fault_t cause = count_beyond(n, bounds, k, high);
            fault = fault == MPPT_FAULT_NONE && (running || k < MPPT_I_LOOP) ? cause : fault;
            raw[k] = high && bounds->clip_ticks > 0
                         ? bounds->beyond
                         : mppt_clamp(raw[k], bounds->lowest, bounds->beyond);
            n->unusual = true;
        }
        int32_t change = raw[k] - h->raw, excess = mppt_abs(change) - h->gate;
        if (excess > bounds->least_spike) {
            startling = true;
            if (mppt_abs(change + h->change) < excess / 4) {
                continue; /* back from a spike, which came while it was moving */
            }
            impossible |= excess > (change > 0 ? bounds->most_rise : bounds->most_fall) &&
                          (k < MPPT_I_LOOP || (!expected && raw[k] < bounds->most_offset / 2));
        }
    }

    /* The whole sample is held or none of it, so that a voltage always goes with its current. */
    bool holds = impossible ? n->held_ticks < ALARM_TICKS
                            : startling && n->held_ticks == 0 && n->moving_ticks == 0;
    n->held_ticks = holds ? (uint8_t)(n->held_ticks + 1) : 0;
    n->alarming |= n->held_ticks == ALARM_TICKS;
    n->jumped = impossible && !holds;
    n->unusual |= holds || impossible;
    if (holds) {
        for (int k = 0; k < MPPT_CHANNELS; k++) {
            raw[k] = n->channel[k].raw;
        }
    } else if (startling) {
        mppt_sensors_expect_motion(n);
    }
    bool collapsed =
        n->jumped && running && n->channel[MPPT_V_PV].raw - raw[MPPT_V_PV] > c->collapse_mv;
    return collapsed ? MPPT_FAULT_VOLTAGE_SENSOR : fault;
}

/* The usual case, and the short way: in range, and changed by no more than was to be expected. */
static bool is_ordinary(const mppt_sensors_t *n, const mppt_settings_t *c, const int32_t *raw,
                        int k)
{
    const mppt_channel_settings_t *bounds = &c->channel[k];
    int32_t allowed = n->moving_ticks > 0 ? bounds->most_fall : bounds->least_spike;
    return is_in_range(bounds, raw[k]) &&
           mppt_abs(raw[k] - n->channel[k].raw) <= allowed + n->channel[k].gate;
}

static void believe(mppt_sensors_t *n, const int32_t *raw, int k)
{
    mppt_channel_t *h = &n->channel[k];
    h->last_change = h->change;
    h->change = raw[k] - h->raw;
    h->raw = raw[k];
}

static bool moves(const mppt_sensors_t *n, const mppt_settings_t *c, int k)
{
    return 2 * mppt_abs(n->channel[k].change) > c->channel[k].least_spike + n->channel[k].gate;
}

MPPT_NOINLINE
mppt_fault_t mppt_sensors_read(mppt_sensors_t *n, const mppt_settings_t *c,
                               const mppt_sample_t *sample, bool running)
{
    int32_t raw[MPPT_CHANNELS];
    mppt_unpack(sample, raw);
    /* The voltages stand outside the loops, which a compiler that saves space would not unroll. */
    bool ordinary =
        !n->unusual && is_ordinary(n, c, raw, MPPT_V_PV) && is_ordinary(n, c, raw, MPPT_V_OUT);
    for (int k = MPPT_I_LOOP; k < MPPT_CHANNELS; k++) {
        ordinary = ordinary && is_ordinary(n, c, raw, k);
    }
    n->examined = !ordinary;
    mppt_fault_t fault = ordinary ? MPPT_FAULT_NONE : examine(n, c, raw, running);
    believe(n, raw, MPPT_V_PV);
    believe(n, raw, MPPT_V_OUT);
    for (int k = MPPT_I_LOOP; k < MPPT_CHANNELS; k++) {
        believe(n, raw, k);
    }
    if (n->moving_ticks > 0) { /* to hold a sample of a swing would feed it */
        bool goes_on = moves(n, c, MPPT_V_PV) || moves(n, c, MPPT_I_LOOP);
        n->moving_ticks = (uint8_t)(goes_on ? 4 : n->moving_ticks - 1);
    }
    return fault;
}

MPPT_NOINLINE
mppt_fault_t mppt_sensors_study(mppt_sensors_t *n, const mppt_settings_t *c)
{
    int k = n->turn;
    mppt_channel_t *h = &n->channel[k];
    note_statistics(n, &c->channel[k], k);
    if (h->stillness_q12 == 0 || h->stillness_q12 == STUCK_Q12) { /* or else stay on the suspect */
        n->turn = (uint8_t)(k + 1 < MPPT_CHANNELS ? k + 1 : 0);
    }
    return h->stillness_q12 == STUCK_Q12 ? sensor_fault(k) : MPPT_FAULT_NONE;
}
