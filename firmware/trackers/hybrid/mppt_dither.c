#include "mppt_dither.h"

enum {
    WINDOW_PARTS = 0x5A,   /* a bit for each part that is a window */
    STEPPING_PARTS = 0x6C, /* and for the waits after the two steps, with their windows */
    SHORTEST_WINDOW_SHIFT = 3,
    LONGEST_WINDOW_SHIFT = 8,
    LONGEST_WAIT_TICKS = 512,
    BETWEEN_CYCLES_TICKS = 8,
    LONGEST_LEAD_Q4 = 16 * (MPPT_TICK_HZ < 10000 ? MPPT_TICK_HZ / 39 : 256),
    RESPONSE_NOISE_SHIFT = 6, /* the noise is a mean over 64 cycles, ... */
    SAMPLE_NOISE_SHIFT = 5,   /* ... that of a sample over 32 windows, ... */
    LEAD_SHIFT = 9,           /* ... and the lead over 512 cycles */
    DELAY_SHIFT = 4,
    LEAD_PRIOR = 4 << 10,     /* the first guess, no lead, weighs as much as four clear cycles */
    CONTRAST_BOUND = 1 << 27
};

void mppt_dither_start(mppt_dither_t *d, const mppt_settings_t *c, int32_t v_mv,
                       int32_t amplitude_q16, int32_t busy_ticks)
{
    /* A capacitance settles as soon as the voltage does; a slow current sensor takes its time. */
    int32_t spans_q8 = d->lead_q4 > 0 ? c->leads_to_settle_q8 : c->lags_to_settle_q8;
    int32_t wait_ticks = mppt_max(c->settle_ticks, (d->delay_q8 * c->delays_to_settle_q4) >> 12);
    wait_ticks += mppt_scale(mppt_abs(d->lead_q4), spans_q8);
    d->wait_ticks = mppt_min(wait_ticks, LONGEST_WAIT_TICKS);
    int32_t wanted_ticks = mppt_scale(d->wait_ticks, c->window_q12), shift = d->window_shift;
    shift += (2 * wanted_ticks > 3 << shift) - (8 * wanted_ticks < 5 << shift);
    d->window_shift = mppt_clamp(shift, SHORTEST_WINDOW_SHIFT, LONGEST_WINDOW_SHIFT);
    if (d->noise_q3 == 0) {
        d->noise_q3 = c->response_noise_q3;
        d->i_noise_q4 = c->i_noise_q4;
        d->delay_q8 = c->settle_ticks << 7;
    }
    d->stored_per_mv_q12 = d->lead_q4 * d->i_ma / 4;
    d->amplitude_q16 = amplitude_q16;
    d->amplitude_mv = mppt_scale(v_mv, amplitude_q16) >> 4;
    d->random = d->random * 1664525u + 1013904223u;
    d->level = d->random >> 31 ? 1 : -1;
    d->part = d->sum_v_mv = d->sum_i_ma = d->late_mv = 0;
    d->sum = 0;
    d->ticks_left = mppt_max(d->wait_ticks - busy_ticks, 2);
}

bool mppt_dither_advance(mppt_dither_t *d, const mppt_sample_t *s)
{
    /* What went into the cells' capacitance is power too. This takes out ripple as well. */
    int32_t v_mv = (s->v_pv_mv + d->last_v_mv) >> 1;
    int32_t stored = mppt_scale(d->stored_per_mv_q12, mppt_within(v_mv - d->edge_v_mv, 4096));
    d->sum += (uint32_t)mppt_max(stored, -(int32_t)(d->sum >> 1));
    d->edge_v_mv = v_mv;

    bool was_window = WINDOW_PARTS >> d->part & 1;
    if (was_window) {
        d->i_ma = d->sum_i_ma >> d->window_shift;
        d->window_power = (int32_t)(d->sum >> d->window_shift);
        /* Two samples differ by 16 / 14 standard deviations, on average. */
        int32_t seen_q4 = 14 * mppt_abs(s->i_pv_ma - d->last_i_ma);
        seen_q4 = mppt_min(seen_q4, 4 * d->i_noise_q4 + 64);
        d->i_noise_q4 += (seen_q4 - d->i_noise_q4 + 16) >> SAMPLE_NOISE_SHIFT;
    }
    if (STEPPING_PARTS >> d->part & 1) {
        int32_t mv = was_window ? (d->sum_v_mv >> d->window_shift) * d->wait_ticks : -d->sum_v_mv;
        d->late_mv += d->level * mv;
    }
    d->sums[d->part++] = d->sum;
    d->sum = 0;
    d->sum_v_mv = d->sum_i_ma = 0;
    bool is_window = WINDOW_PARTS >> d->part & 1;
    d->ticks_left = is_window ? 1 << d->window_shift : d->wait_ticks;
    if (!is_window && d->part < MPPT_DITHER_PARTS) {
        d->level = -d->level;
    }
    return was_window;
}

static int32_t per_window_q3(const mppt_dither_t *d, uint32_t sum)
{
    return (int32_t)(sum >> (d->window_shift - SHORTEST_WINDOW_SHIFT));
}

/* The drift is blind to the dither, so its scatter is the noise. A bend in the light shows there
 * too, and discredits the cycle. */
static void learn_noise(mppt_dither_t *d, const mppt_settings_t *c, int32_t drift_q3)
{
    int32_t bend_q3 = mppt_abs(drift_q3 - d->drift_q3);
    int32_t seen_q3 = mppt_min(bend_q3 - (bend_q3 >> 3), 2 * d->noise_q3);
    d->noise_q3 += (seen_q3 - d->noise_q3 + 32) >> RESPONSE_NOISE_SHIFT;
    d->noise_q3 = mppt_clamp(d->noise_q3, c->response_noise_q3 / 8 + 1, c->response_noise_q3 * 32);
    int32_t change_q3 = mppt_abs(drift_q3);
    d->spread_q3 = mppt_max(d->noise_q3, (mppt_min(bend_q3, change_q3) >> 2) + (change_q3 >> 4));
    d->drift_q3 = drift_q3;
}

void mppt_dither_measure(mppt_dither_t *d, const mppt_settings_t *c)
{
    int32_t p1 = per_window_q3(d, d->sums[1]), p2 = per_window_q3(d, d->sums[3]);
    int32_t p3 = per_window_q3(d, d->sums[4]), p4 = per_window_q3(d, d->sums[6]);
    learn_noise(d, c, mppt_within(p3 - p1 + (p4 - p2), CONTRAST_BOUND));
    d->power = (p1 + p2 + p3 + p4) >> 5;
    int32_t ticks = 3 * d->wait_ticks + (4 << d->window_shift) + BETWEEN_CYCLES_TICKS;
    d->lacked_mv = d->late_mv;
    d->stepped_mv = 4 * d->amplitude_mv;
    d->cycle_ms = mppt_max(mppt_scale(ticks, c->ms_per_tick_q12), 1);

    /* The energy that the first step set free and the second took up, beyond what was expected. */
    int32_t waits_q3 = (int32_t)(d->sums[2] - d->sums[5]) >> (d->window_shift - 3);
    int32_t wait_q12 = d->wait_ticks << (12 - d->window_shift);
    int32_t drifted_q3 = mppt_scale(mppt_within(d->drift_q3, CONTRAST_BOUND >> 4), wait_q12) / 2;
    d->quadrature_q3 = d->level * (mppt_within(waits_q3, CONTRAST_BOUND) + drifted_q3);
}

void mppt_dither_weigh(mppt_dither_t *d)
{
    int32_t first_q3 = per_window_q3(d, d->sums[1]) - per_window_q3(d, d->sums[3]);
    int32_t second_q3 = per_window_q3(d, d->sums[6]) - per_window_q3(d, d->sums[4]);
    int32_t response_q3 = d->level * mppt_within(first_q3 + second_q3, CONTRAST_BOUND);
    d->response_q8 = mppt_ratio_q8(response_q3, d->spread_q3);
    d->steepest_q8 = mppt_ratio_q8(mppt_scale(2 * d->power, d->amplitude_q16), d->spread_q3);
}

static bool was_calm(const mppt_dither_t *d) { return d->spread_q3 >> 2 <= d->noise_q3; }

/* The area between a step and its response is the loop's delay. */
void mppt_dither_learn_delay(mppt_dither_t *d)
{
    if (was_calm(d) && d->stepped_mv > 0) {
        int32_t seen_q8 = 4 * mppt_ratio_q8(d->lacked_mv, 4 * d->stepped_mv);
        int32_t change_q8 = mppt_within(seen_q8 - d->delay_q8, d->wait_ticks << 8);
        d->delay_q8 = mppt_max(d->delay_q8 + (change_q8 >> DELAY_SHIFT), 0);
    }
}

/* Recursive least squares on: quadrature = steepest response x the lead's error / window. */
void mppt_dither_learn_lead(mppt_dither_t *d)
{
    if (!was_calm(d)) {
        return;
    }
    int32_t weight_q8 = mppt_min(d->steepest_q8, 256);
    int32_t unit_q3 = mppt_scale(d->spread_q3, 16 * mppt_max(d->steepest_q8, 256));
    int32_t seen_q8 = mppt_ratio_q8(d->quadrature_q3, unit_q3);
    d->lead_weight += ((weight_q8 * weight_q8) >> 6) - (d->lead_weight >> LEAD_SHIFT);
    int32_t gain_q12 = mppt_divide(weight_q8 << 14, d->lead_weight + LEAD_PRIOR);
    int32_t change_q16 = (mppt_within(seen_q8, 2 * 256) * gain_q12 * (1 << d->window_shift)) >> 4;
    int32_t chance_q16 = (int32_t)(d->random >> 16 & 4095); /* rounds with no dead band */
    d->lead_q4 = mppt_within(d->lead_q4 + ((change_q16 + chance_q16) >> 12), LONGEST_LEAD_Q4);
}
