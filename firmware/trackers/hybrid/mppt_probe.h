/* A search of the curve for a higher peak (docs/tracker-law.md).
 *
 * The current never rises with the voltage. So a settled current i shows that no voltage from
 * there up to P / i gives the power P, and the probe skips to it. It needs no model of the shade.
 * It steps finely and measures twice only where the power is near the best, which costs little. */
#ifndef MPPT_PROBE_H
#define MPPT_PROBE_H

#include "mppt_dither.h"

enum { MPPT_BELOW, MPPT_ABOVE, MPPT_SIDES }; /* of home, the voltage that the probe left */
enum {
    MPPT_PROBE_DOWN = 1 << MPPT_BELOW,
    MPPT_PROBE_UP = 1 << MPPT_ABOVE,
    MPPT_PROBE_THOROUGH = 4, /* from the lowest peak on, to tell whether the light is even */
    MPPT_PROBE_OPEN = 8,     /* and on to open circuit, to check the thermometer */
    MPPT_PROBE_EVERYWHERE = MPPT_PROBE_DOWN | MPPT_PROBE_UP | MPPT_PROBE_THOROUGH
};

typedef enum { MPPT_LEG_BELOW, MPPT_LEG_ABOVE, MPPT_LEG_OPEN, MPPT_LEG_LANDING } mppt_leg_t;

typedef struct {
    int32_t v_mv, i_ma, power;
} mppt_point_t;

/* Where peaks can lie. A rung is the distance from one to the next: one substring. */
typedef struct {
    int32_t lowest_mv, rung_mv, highest_mv;
} mppt_range_t;

typedef struct {
    unsigned plan; /* MPPT_PROBE_ bits */
    mppt_leg_t leg;
    int32_t side; /* which pays for this leg */
    int32_t per_power_q28, samples_shift, wait_ticks;
    int32_t loss_q8; /* the share of the power at home that it is losing */

    /* The stop that it is making. `ticks` is below 0 until the panel has settled there. */
    int32_t goal_mv, nearest_mv, stalled_ticks, overshot_ticks, ticks, sum_v_mv, sum_i_ma;
    bool confirming;
    mppt_range_t range;
    mppt_point_t last;

    /* What it found. */
    mppt_point_t home, best;
    int32_t rival_power[MPPT_SIDES]; /* of the best other peak; 0 if it made no stop there */
    int32_t cost_q8[MPPT_SIDES];     /* the energy lost, in ticks of the power at home */
    int32_t most_i_ma, open_mv;      /* open_mv: 0 unless it reached open circuit */
} mppt_probe_t;

/* Fill in `range` first, and call these two in turn. */
void mppt_probe_start(mppt_probe_t *p, const mppt_settings_t *c, const mppt_dither_t *d,
                      int32_t home_mv, unsigned plan);
void mppt_probe_aim(mppt_probe_t *p, const mppt_settings_t *c);
/* Returns true once the panel has come to rest at `best`. */
bool mppt_probe_step(mppt_probe_t *p, const mppt_settings_t *c, const mppt_dither_t *d,
                     const mppt_sample_t *s);
/* The next step ends a measurement, and is a long one. */
bool mppt_probe_will_judge(const mppt_probe_t *p);

/* On the way it aims past the goal, which cuts the slow tail off the loop's response. */
static inline int32_t mppt_probe_reference_mv(const mppt_probe_t *p, const mppt_settings_t *c,
                                              int32_t v_mv)
{
    return p->goal_mv + (p->ticks < 0 ? ((p->goal_mv - v_mv) * c->overshoot_q4) >> 4 : 0);
}

static inline bool mppt_probe_moved(const mppt_probe_t *p) { return p->best.v_mv != p->home.v_mv; }

#endif
