#include "mppt_lookout.h"

enum {
    LONGEST_MS = 60000,
    STEADY_MS = 1500, /* a change of the power after this long is a new event */
    MOVING_MS = 25000,
    WARY_MS = 60000,
    FRESH_MS = 10000,
    MAX_COST_US = 1 << 20,
    MARGIN_NOISE_Q12 = 48,  /* a smaller change of a margin means nothing */
    MARGIN_NEWS_Q12 = 288, /* a larger one means that the shade has moved */
    UNKNOWN = -1
};

void mppt_lookout_start(mppt_lookout_t *o) { o->fresh_ms = FRESH_MS; }

static bool changed_at_home(mppt_watch_t *w, const mppt_settings_t *c, const mppt_outlook_t *now,
                            int side)
{
    int32_t change = now->power - w->power;
    int32_t limit = mppt_scale(w->power, w->change_q12) + now->power_noise;
    bool large = mppt_abs(change) > limit;
    bool small = mppt_abs(change) > (w->power >> 6) + now->power_noise;
    /* A small change waits the longer, the dearer the probe and the safer the margin. */
    int32_t patience_ms = mppt_scale(w->cost_us, 1024 + 3 * mppt_min(w->margin_q12, 2048));
    if (side == MPPT_BELOW) { /* a peak there gains as ours falls, or is lifted */
        int32_t lift_mv = c->more_lift_mv + mppt_scale(c->more_lift_mv, 2 * w->margin_q12);
        w->most_power = mppt_max(w->most_power, now->power);
        w->least_lift_mv = mppt_min(w->least_lift_mv, now->lift_mv + now->lift_noise_mv);
        large = w->most_power - now->power > limit || change > 3 * limit ||
                now->lift_mv - w->lift_mv > lift_mv + now->lift_noise_mv;
        /* One substring may brighten as another darkens, so any change is looked into in time. */
        bool lifted = 3 * (now->lift_mv - w->least_lift_mv) > c->more_lift_mv;
        patience_ms *= lifted ? 1 : 3;
        small |= mppt_abs(now->lift_mv - w->lift_mv) > c->more_lift_mv + 2 * now->lift_noise_mv;
    }
    return (large && w->since_ms >= c->rest_ms + (w->cost_us >> 7)) ||
           (small && w->since_ms >= mppt_scale(patience_ms, 16 * c->patience_q8));
}

static void keep_time(mppt_lookout_t *o, const mppt_settings_t *c, const mppt_outlook_t *now,
                      int32_t elapsed_ms)
{
    for (int side = 0; side < MPPT_SIDES; side++) {
        o->watch[side].since_ms = mppt_min(o->watch[side].since_ms + elapsed_ms, LONGEST_MS);
    }
    o->wary_ms = mppt_max(o->wary_ms - elapsed_ms, 0);
    o->fresh_ms = mppt_max(o->fresh_ms - elapsed_ms, 0);
    o->moving_ms = mppt_max(o->moving_ms - elapsed_ms, 0);
    o->steady_ms = mppt_min(o->steady_ms + elapsed_ms, LONGEST_MS);
    int32_t onset = mppt_scale(now->power, c->onset_q12) + now->power_noise;
    if (mppt_abs(now->power - o->steady_power) > onset) {
        o->steady_power = now->power;
        o->steady_ms = 0;
    } else if (o->steady_ms > STEADY_MS) {
        o->watch[MPPT_ABOVE].change_q12 = c->onset_q12;
    }
    /* A probe takes longer in weak light, so a thorough one comes less often there. */
    int32_t sun_q4 = 16;
    while (sun_q4 > 1 && 24 * now->power < sun_q4 * c->power_full) {
        sun_q4 >>= 1;
    }
    o->sun_ms_q4 += elapsed_ms * sun_q4;
    o->was_lit |= now->power > 2 * c->power_dim;
}

unsigned mppt_lookout_whole(mppt_lookout_t *o, const mppt_settings_t *c, const mppt_outlook_t *now,
                            int32_t elapsed_ms)
{
    keep_time(o, c, now, elapsed_ms);
    int32_t sun_ms = o->sun_ms_q4 >> 4;
    if (now->power < c->power_dim) { /* dusk or a covered substring: only a probe can tell */
        return o->was_lit || sun_ms >= c->routine_ms >> 7 ? MPPT_PROBE_EVERYWHERE : 0;
    }
    bool lifted = !now->shaded && mppt_abs(now->lift_mv) > c->shade_lift_mv + now->lift_noise_mv;
    return sun_ms >= (lifted ? c->rest_ms : c->routine_ms) ? MPPT_PROBE_EVERYWHERE : 0;
}

unsigned mppt_lookout_side(mppt_lookout_t *o, const mppt_settings_t *c, const mppt_outlook_t *now,
                           int side)
{
    mppt_watch_t *w = &o->watch[side];
    bool due = (now->sides >> side & 1) && now->power >= c->power_dim &&
               (w->since_ms >= w->interval_ms || (now->shaded && changed_at_home(w, c, now, side)));
    return (unsigned)due << side;
}

/* With no news, the probes of a side may cost a fixed share of the energy. */
static int32_t quiet_interval_ms(const mppt_lookout_t *o, const mppt_settings_t *c,
                                 const mppt_outlook_t *now, int side)
{
    int32_t affordable_ms = (o->watch[side].cost_us * c->quiet_ms_per_us_q4) >> 4;
    if (side == MPPT_BELOW) { /* a gain there shows at home */
        return mppt_clamp(4 * affordable_ms, c->down_ms, LONGEST_MS);
    }
    int32_t halvings = o->wary_ms > 0 ? 3 : o->moving_ms > 0 ? 1 + now->deep : 0;
    affordable_ms >>= o->fresh_ms > 0 ? 4 : halvings;
    return mppt_clamp(affordable_ms, c->up_ms, LONGEST_MS);
}

/* The next probe, by how the power changed and the margin closed since the last. */
static void bring_forward(mppt_watch_t *w, const mppt_settings_t *c, int side, int32_t change_q12,
                          int32_t closed_q12)
{
    w->change_q12 = mppt_min(w->margin_q12 - (w->margin_q12 >> 2), 4096 * 3 / 10);
    if (side == MPPT_ABOVE) { /* back off while the probes find nothing */
        w->interval_ms = mppt_min(w->interval_ms, 4 * mppt_max(w->since_ms, c->alert_ms));
        w->change_q12 = mppt_min(4 * change_q12, c->power_change_q8 << 4);
    }
    if (closed_q12 > MARGIN_NOISE_Q12) { /* probe again when the other peak would draw level */
        int32_t to_level_q8 = mppt_ratio_q8(w->margin_q12 + MARGIN_NOISE_Q12 / 2, closed_q12);
        w->interval_ms = mppt_min(w->interval_ms, (w->since_ms * to_level_q8) >> 8);
        w->change_q12 = mppt_min(w->change_q12, (change_q12 * to_level_q8) >> 8);
        if (side == MPPT_ABOVE && w->since_ms > 4 * c->alert_ms) { /* it may just have begun */
            w->interval_ms = mppt_min(w->interval_ms, 2 * c->alert_ms);
        }
    }
    w->interval_ms = mppt_max(w->interval_ms, c->rest_ms + (w->cost_us >> 7));
    w->change_q12 = mppt_max(w->change_q12, c->onset_q12);
}

void mppt_lookout_assess(mppt_lookout_t *o, const mppt_settings_t *c, const mppt_probe_t *probe,
                         int side)
{
    mppt_watch_t *w = &o->watch[side];
    bool moved = mppt_probe_moved(probe);
    if (probe->plan & MPPT_PROBE_THOROUGH) {
        o->sun_ms_q4 = 0;
        o->was_lit = false;
    }
    o->moving_ms = moved ? MOVING_MS : o->moving_ms;
    if (!(probe->plan >> side & 1)) {
        return;
    }
    int32_t power = probe->home.power + 1;
    int32_t margin_q12 = mppt_max(4096 - mppt_ratio_q8(probe->rival_power[side] << 4, power), 0);
    o->changed_q12 = mppt_min(mppt_ratio_q8(mppt_abs(power - w->power) << 4, w->power + 1), 4096);
    o->closed_q12 = w->margin_q12 == UNKNOWN ? 0 : w->margin_q12 - margin_q12;
    if (w->margin_q12 != UNKNOWN && (moved || mppt_abs(o->closed_q12) > MARGIN_NEWS_Q12)) {
        bool announced = 2 * o->changed_q12 > c->onset_q12 || w->since_ms < w->interval_ms;
        o->wary_ms = announced ? o->wary_ms : WARY_MS;
        o->moving_ms = MOVING_MS;
    }
    w->margin_q12 = margin_q12;
}

void mppt_lookout_schedule(mppt_lookout_t *o, const mppt_settings_t *c, const mppt_outlook_t *now,
                           const mppt_probe_t *probe, int side)
{
    mppt_watch_t *w = &o->watch[side];
    if (mppt_probe_moved(probe)) { /* on a new peak nothing is known of either side */
        w->margin_q12 = UNKNOWN;
        w->interval_ms = c->alert_ms;
        w->change_q12 = c->power_change_q8 << 3;
    } else if (probe->plan >> side & 1) {
        int32_t cost_us = mppt_scale(mppt_max(probe->cost_q8[side], 256), c->us_per_tick_q4);
        cost_us = mppt_min(cost_us, MAX_COST_US);
        w->cost_us = w->cost_us == 0 ? cost_us : (w->cost_us + cost_us) >> 1;
        w->interval_ms = quiet_interval_ms(o, c, now, side);
        bring_forward(w, c, side, o->changed_q12, o->closed_q12);
    } else {
        return;
    }
    w->since_ms = 0;
    w->power = w->most_power = now->power;
    w->lift_mv = w->least_lift_mv = now->lift_mv + now->lift_noise_mv;
}
