#include "mppt_tracker.h"

/* One chore a tick, so that no tick is long. Each leads to the next, unless it says otherwise. */
enum {
    CHORE_NONE,
    CHORE_ASK_NET, /* after each window of the dither */
    CHORE_FOLLOW_NET,
    CHORE_MEASURE, /* after each cycle */
    CHORE_WEIGH,
    CHORE_FOLLOW_SLOPE,
    CHORE_PREDICT,
    CHORE_START_CYCLE, /* the next six pass its first wait */
    CHORE_LEARN_LEAD,
    CHORE_LEARN_TRIM,
    CHORE_TAKE_STOCK,
    CHORE_KEEP_TIME,
    CHORE_WATCH_BELOW,
    CHORE_WATCH_ABOVE,
    CHORE_LAUNCH, /* from here on, the dither rests */
    CHORE_AIM,
    CHORE_PROBE,
    CHORE_LOCATE,
    CHORE_LAND,
    CHORE_END_PROBE,
    CHORE_RETAKE_STOCK,
    CHORE_ASSESS_BELOW,
    CHORE_SCHEDULE_BELOW,
    CHORE_ASSESS_ABOVE,
    CHORE_SCHEDULE_ABOVE,
    CHORE_RESUME,
    CHORE_BEGIN
};
enum { UNCHECKED_MDEGC = 12000 }; /* a thermometer that has moved this far is checked again */

static void set_reference(mppt_tracker_t *t, const mppt_settings_t *c, int32_t peak_mv)
{
    peak_mv = mppt_clamp(peak_mv, 0, c->v_pv_max_mv);
    t->peak.offset_mv = peak_mv - t->peak.predicted_mv;
    t->v_mv = mppt_max(peak_mv, t->lowest_mv);
}

/* Within a cycle, a move of under 0.4 % would only disturb the measurement. */
static void follow_net(mppt_tracker_t *t, const mppt_settings_t *c)
{
    mppt_peak_t *k = &t->peak;
    bool ended = t->dither.part == MPPT_DITHER_PARTS;
    int32_t predicted_mv = mppt_scale(mppt_peak_even_mv(k, &k->trim), k->share_q12);
    if (ended || mppt_abs(predicted_mv - k->predicted_mv) > predicted_mv >> 8) {
        k->predicted_mv = predicted_mv;
        set_reference(t, c, mppt_peak_mv(k));
    }
    /* No current, just after some power: a covered substring has moved the open circuit here. */
    if (mppt_power(t->v_mv, t->dither.i_ma) < t->now.power >> 3 && t->now.power >= c->power_dim) {
        t->plan |= MPPT_PROBE_EVERYWHERE;
    }
    t->chore = ended ? CHORE_MEASURE : CHORE_NONE;
}

static void follow_slope(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    bool sharp = t->peak.sharp || t->now.lift_mv > c->shade_lift_mv;
    int32_t curvature = sharp ? c->sharp_curvature : c->curvature;
    int32_t move_mv = mppt_kalman_correct(&t->kalman, &t->dither, t->v_mv, curvature);
    t->pinned = t->v_mv <= t->lowest_mv && mppt_kalman_rests_on_floor(&t->kalman, c);
    t->lowest_mv = mppt_lowest_reference_mv(c, s);
    set_reference(t, c, t->pinned ? mppt_peak_mv(&t->peak) : t->v_mv + move_mv);
}

static void start_cycle(mppt_tracker_t *t, const mppt_settings_t *c, int32_t busy_ticks)
{
    int32_t amplitude_q16 = mppt_scale(t->kalman.sigma_q16, c->dither_gain_q12);
    amplitude_q16 = mppt_clamp(amplitude_q16, c->dither_min_q16, c->dither_max_q16);
    if (t->peak.sharp) {
        amplitude_q16 = mppt_scale(amplitude_q16, c->sharp_dither_q12);
    }
    mppt_dither_start(&t->dither, c, t->v_mv, amplitude_q16, busy_ticks);
}

/* On the floor, half of the dither is cut off, and the offset is not known. */
static void learn_slowly(mppt_tracker_t *t, const mppt_settings_t *c)
{
    if (!t->pinned) {
        mppt_dither_learn_delay(&t->dither);
        mppt_peak_learn_trim(&t->peak, c, t->dither.cycle_ms);
    }
}

static void take_stock(mppt_tracker_t *t, const mppt_settings_t *c)
{
    const mppt_peak_t *k = &t->peak;
    int32_t even_mv = mppt_peak_even_mv(k, &k->proven_trim);
    t->now.shaded = k->shaded;
    t->now.deep = 2 * t->v_mv < even_mv;
    t->now.power = t->dither.power;
    t->now.power_noise = mppt_dither_power_noise(&t->dither);
    t->now.lift_mv = mppt_peak_mv(k) - mppt_scale(even_mv, k->share_q12);
    t->now.lift_noise_mv = mppt_scale(t->v_mv, t->kalman.sigma_q16) >> 5;
    /* What looks like even light far below the model's peak may hide a covered substring. */
    int32_t top_mv = mppt_max(even_mv, k->shaded ? 0 : k->model_mv - k->model_mv / 8);
    bool below_top = 4 * (top_mv - t->v_mv) > mppt_scale(even_mv, c->per_substring_q12);
    below_top = below_top && (k->shaded || top_mv > even_mv);
    t->now.sides = (below_top ? MPPT_PROBE_UP : 0u) | (k->shaded ? MPPT_PROBE_DOWN : 0u);
}

static void plan_probe(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    t->plan |= mppt_lookout_side(&t->lookout, c, &t->now, MPPT_ABOVE);
    bool lit = t->now.power > 2 * c->power_dim;
    if (lit && mppt_abs(s->temp_mdegc - t->checked_mdegc) > UNCHECKED_MDEGC) {
        t->plan |= MPPT_PROBE_EVERYWHERE | MPPT_PROBE_OPEN;
    }
    if ((t->plan & MPPT_PROBE_DOWN) && !t->peak.sharp && t->peak.share_q12 == 4096) {
        t->plan |= MPPT_PROBE_THOROUGH; /* the shade may have gone */
    }
    t->chore = t->plan != 0 ? CHORE_LAUNCH : CHORE_NONE;
}

static void launch_probe(mppt_tracker_t *t, const mppt_settings_t *c)
{
    mppt_probe_t *p = &t->probe;
    int32_t even_mv = mppt_peak_even_mv(&t->peak, &t->peak.proven_trim);
    int32_t top_mv = mppt_max(even_mv, t->peak.model_mv);
    p->range.lowest_mv = t->lowest_mv;
    p->range.rung_mv = mppt_scale(even_mv, c->per_substring_q12) + 1;
    /* A brighter substring runs nearer to its open circuit, and lifts the peak. */
    p->range.highest_mv = mppt_min(top_mv + mppt_scale(top_mv, c->lift_q12), c->v_pv_max_mv);
    mppt_probe_start(p, c, &t->dither, t->v_mv, t->plan);
    t->plan = 0;
}

static void end_probe(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    const mppt_probe_t *p = &t->probe;
    bool lit = p->best.power >= c->power_dim;
    bool proven = (p->plan & MPPT_PROBE_THOROUGH) && !t->peak.shaded;
    mppt_peak_predict_anew(&t->peak, c, lit && proven);
    set_reference(t, c, mppt_peak_mv(&t->peak));
    if (lit && (proven || (p->plan & MPPT_PROBE_OPEN))) {
        t->checked_mdegc = s->temp_mdegc;
    }
    if (mppt_probe_moved(p)) {
        t->dither.power = p->best.power;
        mppt_kalman_widen(&t->kalman, c->landing_sigma_q16);
    }
}

/* Go to the gentle side of the even peak, and search from there after one cycle. */
static void begin_tracking(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    mppt_peak_t *k = &t->peak;
    mppt_peak_ask_net(k, c, s, c->i_brightest_ma / 2);
    k->share_q12 = 4096;
    k->trim.shift = k->proven_trim.shift;
    k->trim.tilt = k->proven_trim.tilt;
    k->predicted_mv = mppt_peak_even_mv(k, &k->trim);
    t->lowest_mv = mppt_lowest_reference_mv(c, s);
    set_reference(t, c, mppt_min(k->predicted_mv * 31 / 32, s->v_pv_mv * 7 / 8));
    mppt_kalman_widen(&t->kalman, c->landing_sigma_q16);
    mppt_lookout_start(&t->lookout);
    t->plan = MPPT_PROBE_EVERYWHERE | MPPT_PROBE_OPEN;
    t->checked_mdegc = s->temp_mdegc + 2 * UNCHECKED_MDEGC;
    t->chore = CHORE_RESUME;
}

static void do_chore(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    mppt_dither_t *d = &t->dither;
    mppt_lookout_t *o = &t->lookout;
    switch (t->chore++) {
    case CHORE_ASK_NET: mppt_peak_ask_net(&t->peak, c, s, d->i_ma); break;
    case CHORE_FOLLOW_NET: follow_net(t, c); break;
    case CHORE_MEASURE: mppt_dither_measure(d, c); break;
    case CHORE_WEIGH: mppt_dither_weigh(d); break;
    case CHORE_FOLLOW_SLOPE: follow_slope(t, c, s); break;
    case CHORE_PREDICT: mppt_kalman_predict(&t->kalman, c, d, t->peak.shaded); break;
    case CHORE_START_CYCLE: start_cycle(t, c, CHORE_WATCH_ABOVE - CHORE_START_CYCLE); break;
    case CHORE_LEARN_LEAD: mppt_dither_learn_lead(d); break;
    case CHORE_LEARN_TRIM: learn_slowly(t, c); break;
    case CHORE_TAKE_STOCK:
    case CHORE_RETAKE_STOCK: take_stock(t, c); break;
    case CHORE_KEEP_TIME: t->plan |= mppt_lookout_whole(o, c, &t->now, d->cycle_ms); break;
    case CHORE_WATCH_BELOW: t->plan |= mppt_lookout_side(o, c, &t->now, MPPT_BELOW); break;
    case CHORE_WATCH_ABOVE: plan_probe(t, c, s); break;
    case CHORE_LAUNCH: launch_probe(t, c); break;
    case CHORE_AIM: mppt_probe_aim(&t->probe, c); break;
    case CHORE_LOCATE: mppt_peak_ask_net(&t->peak, c, s, t->probe.best.i_ma); break;
    case CHORE_LAND: mppt_peak_land(&t->peak, c, &t->probe); break;
    case CHORE_END_PROBE: end_probe(t, c, s); break;
    case CHORE_ASSESS_BELOW: mppt_lookout_assess(o, c, &t->probe, MPPT_BELOW); break;
    case CHORE_SCHEDULE_BELOW: mppt_lookout_schedule(o, c, &t->now, &t->probe, MPPT_BELOW); break;
    case CHORE_ASSESS_ABOVE: mppt_lookout_assess(o, c, &t->probe, MPPT_ABOVE); break;
    case CHORE_SCHEDULE_ABOVE: mppt_lookout_schedule(o, c, &t->now, &t->probe, MPPT_ABOVE); break;
    case CHORE_RESUME: start_cycle(t, c, 0); t->chore = CHORE_NONE; break;
    default: begin_tracking(t, c, s);
    }
}

void mppt_tracker_start(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    (void)c;
    (void)s;
    t->chore = CHORE_BEGIN;
}

bool mppt_has_chore(const mppt_tracker_t *t)
{
    return t->chore == CHORE_PROBE ? mppt_probe_will_judge(&t->probe) : t->chore != CHORE_NONE;
}

int32_t mppt_tracker_step(mppt_tracker_t *t, const mppt_settings_t *c, const mppt_sample_t *s)
{
    mppt_dither_t *d = &t->dither;
    int32_t chore = t->chore;
    if (chore == CHORE_PROBE) {
        t->chore += mppt_probe_step(&t->probe, c, d, s);
        return mppt_probe_reference_mv(&t->probe, c, s->v_pv_mv);
    }
    if (chore != CHORE_NONE) {
        do_chore(t, c, s);
        if (chore >= CHORE_LAUNCH) {
            return chore >= CHORE_AIM && chore <= CHORE_LAND ? t->probe.goal_mv : t->v_mv;
        }
    }
    if (chore <= CHORE_FOLLOW_NET && d->part < MPPT_DITHER_PARTS && mppt_dither_step(d, s)) {
        t->chore = CHORE_ASK_NET;
    }
    return t->v_mv + d->level * d->amplitude_mv;
}
