#include "mppt_probe.h"

enum {
    MOST_SAMPLES_SHIFT = 5,
    CONFIRMING_SHIFT = 3, /* a second measurement is 8 times as long */
    MAX_COST_Q8 = 1 << 22,
    NOWHERE_MV = 1 << 20,
    OPEN_TICKS = MPPT_TICK_HZ / 25 /* the core restarts a tracker that draws nothing for 0.1 s */
};

static void set_point(mppt_point_t *p, int32_t v_mv, int32_t i_ma, int32_t power)
{
    p->v_mv = v_mv;
    p->i_ma = i_ma;
    p->power = power;
}

/* The voltage at which this current would give this power. */
static int32_t voltage_for(int32_t power, int32_t i_ma)
{
    return mppt_min(mppt_divide(power << 5, i_ma + 1), NOWHERE_MV >> 5) << 5;
}

/* Another peak is measured if it is close behind, and better than those seen on its side. */
static int32_t power_to_beat(const mppt_probe_t *p, const mppt_settings_t *c)
{
    int32_t close = p->best.power - (p->best.power >> 8) * c->close_lead_q8;
    return mppt_max(mppt_max(close, p->rival_power[p->side]), c->power_dim);
}

static void head_for(mppt_probe_t *p, int32_t goal_mv)
{
    p->goal_mv = goal_mv;
    p->nearest_mv = NOWHERE_MV;
    p->stalled_ticks = p->overshot_ticks = p->sum_v_mv = p->sum_i_ma = 0;
    p->ticks = -p->wait_ticks;
    p->confirming = false;
}

static void next_leg(mppt_probe_t *p, const mppt_settings_t *c)
{
    /* A thorough probe may start before the dither has climbed the peak at home. */
    int32_t above_mv = p->home.v_mv + (p->range.rung_mv >> (p->plan & MPPT_PROBE_THOROUGH ? 3 : 1));
    if (p->leg < MPPT_LEG_ABOVE && (p->plan & MPPT_PROBE_UP) && above_mv < p->range.highest_mv) {
        p->leg = MPPT_LEG_ABOVE;
        p->side = MPPT_ABOVE;
        set_point(&p->last, p->home.v_mv, p->home.i_ma, p->home.power);
        head_for(p, above_mv);
    } else if (p->leg < MPPT_LEG_OPEN && (p->plan & MPPT_PROBE_OPEN)) {
        p->leg = MPPT_LEG_OPEN;
        head_for(p, c->v_pv_max_mv);
    } else {
        p->leg = MPPT_LEG_LANDING;
        head_for(p, p->best.v_mv);
    }
}

/* Just short of the first peak that the brightest sun could make a winner. */
static int32_t first_stop_mv(const mppt_probe_t *p, const mppt_settings_t *c)
{
    int32_t rung_mv = p->range.rung_mv, useful_mv = 0, peak_mv = rung_mv;
    if (!(p->plan & MPPT_PROBE_THOROUGH)) {
        useful_mv = voltage_for(p->home.power, c->i_brightest_ma);
        /* The bypass diodes' drop puts each of those peaks an eighth of a rung lower. */
        peak_mv += mppt_divide(useful_mv + rung_mv / 8, rung_mv) * rung_mv;
    }
    return mppt_max(mppt_max(useful_mv, peak_mv - rung_mv / 4), p->range.lowest_mv);
}

void mppt_probe_start(mppt_probe_t *p, const mppt_settings_t *c, const mppt_dither_t *d,
                      int32_t home_mv, unsigned plan)
{
    int32_t power = d->window_power, margin = (power >> 9) + mppt_dither_power_noise(d);
    set_point(&p->home, home_mv, d->i_ma, power);
    set_point(&p->best, home_mv, d->i_ma, power + margin); /* so that noise alone does not win */
    set_point(&p->last, 0, 0, 0);
    p->plan = plan;
    p->leg = MPPT_LEG_BELOW;
    p->side = MPPT_BELOW;
    p->most_i_ma = d->i_ma;
    p->rival_power[MPPT_BELOW] = p->rival_power[MPPT_ABOVE] = p->open_mv = 0;
    p->cost_q8[MPPT_BELOW] = p->cost_q8[MPPT_ABOVE] = 0;
    p->per_power_q28 = mppt_divide(1 << 28, power + c->power_dark);
    p->wait_ticks = mppt_scale(d->delay_q8, c->probe_delays_q4) +
                    mppt_scale(mppt_abs(d->lead_q4), c->probe_leads_q8);
    p->wait_ticks = mppt_max(p->wait_ticks, 1);

    /* Average until the noise is 1.5 % of the current: each doubling leaves 11/16 of it. */
    int32_t noise_ma = 4 * d->i_noise_q4;
    for (p->samples_shift = 0; p->samples_shift < MOST_SAMPLES_SHIFT && noise_ma > d->i_ma;
         p->samples_shift++) {
        noise_ma = (noise_ma * 11) >> 4;
    }
}

void mppt_probe_aim(mppt_probe_t *p, const mppt_settings_t *c)
{
    int32_t first_mv = p->plan & MPPT_PROBE_DOWN ? first_stop_mv(p, c) : p->home.v_mv;
    /* The flank of a peak that is out of reach may win, however near the floor is. */
    if (first_mv < p->home.v_mv - (p->range.rung_mv >> (first_mv == p->range.lowest_mv ? 4 : 1))) {
        head_for(p, first_mv);
    } else {
        next_leg(p, c);
    }
}

/* Well ahead of home, and still on the flat part of the step: this needs no close look. */
static bool on_the_way_up(const mppt_probe_t *p, const mppt_point_t *here)
{
    return p->last.power > p->home.power + (p->home.power >> 4) && here->power > p->last.power &&
           mppt_abs(here->i_ma - p->last.i_ma) < p->last.i_ma >> 6;
}

/* The next peak below home is usually 11/8 of a rung away; a cell's breakdown puts it nearer. */
static int32_t next_below_mv(mppt_probe_t *p, const mppt_settings_t *c, const mppt_point_t *here,
                             int32_t next_mv)
{
    int32_t rung_mv = p->range.rung_mv, usual_mv = p->home.v_mv - rung_mv * 11 / 8;
    if (here->power > p->last.power && here->v_mv < usual_mv + rung_mv / 4) {
        p->rival_power[MPPT_BELOW] = mppt_max(p->rival_power[MPPT_BELOW], here->power);
    }
    int32_t skip_mv = voltage_for(power_to_beat(p, c), here->i_ma);
    if (here->v_mv < usual_mv - rung_mv / 2) {
        skip_mv = mppt_min(skip_mv, usual_mv);
    } else if (mppt_max(skip_mv, next_mv) > usual_mv + rung_mv / 4) {
        skip_mv = voltage_for(p->best.power, here->i_ma);
    }
    return mppt_max(next_mv, skip_mv);
}

static int32_t next_above_mv(mppt_probe_t *p, const mppt_settings_t *c, const mppt_point_t *here,
                             int32_t next_mv)
{
    int32_t *rival = &p->rival_power[MPPT_ABOVE];
    int32_t bound = mppt_power(p->range.highest_mv, here->i_ma);
    bool first = p->last.v_mv == p->home.v_mv, climbing = here->power > p->last.power;
    if (first) { /* however far behind that side is, this shows whether it gains */
        *rival = mppt_max(*rival, mppt_min(bound - (bound >> 3), power_to_beat(p, c)));
    }
    *rival = mppt_max(*rival, climbing ? here->power : 0);
    bool past_top = !climbing && !first && here->v_mv > p->range.highest_mv - p->range.rung_mv / 2;
    if (past_top || mppt_max(bound, here->power) < p->best.power) {
        return NOWHERE_MV;
    }
    return mppt_max(next_mv, voltage_for(power_to_beat(p, c), here->i_ma));
}

/* Take in a settled point, and choose the next stop. */
static void judge_stop(mppt_probe_t *p, const mppt_settings_t *c, const mppt_point_t *here)
{
    int32_t rung_mv = p->range.rung_mv, end_mv = p->range.highest_mv;
    bool leads = here->power > p->best.power;
    if (leads) {
        set_point(&p->best, here->v_mv, here->i_ma, here->power);
        p->rival_power[p->side] = here->power;
    }
    /* If the current allows no skip, step finely on the way up a peak that may win. */
    int32_t step_shift = here->power <= p->last.power ? 2 : p->confirming ? 4 : 3;
    int32_t next_mv = here->v_mv + (rung_mv >> step_shift);
    next_mv = mppt_max(next_mv, p->goal_mv + (rung_mv >> 5) + 1); /* so that a stall ends too */
    if (p->leg == MPPT_LEG_BELOW) {
        end_mv = p->home.v_mv - rung_mv * (p->plan & MPPT_PROBE_THOROUGH ? 4 : 7) / 8;
        next_mv = next_below_mv(p, c, here, next_mv);
    } else {
        next_mv = next_above_mv(p, c, here, next_mv);
    }
    p->most_i_ma = mppt_max(p->most_i_ma, here->i_ma);
    set_point(&p->last, here->v_mv, here->i_ma, here->power);
    if (next_mv > end_mv + (leads ? rung_mv / 2 : 0)) {
        next_leg(p, c);
    } else {
        head_for(p, next_mv);
    }
}

/* A wary loop may let the panel run on, past a whole peak, before it brings it back. */
static bool overshot(const mppt_probe_t *p, int32_t v_mv)
{
    return p->leg == MPPT_LEG_ABOVE && v_mv > p->goal_mv + (p->range.rung_mv >> 2);
}

/* True once the panel is at its goal, or has stopped getting nearer. */
static bool arrived(mppt_probe_t *p, const mppt_settings_t *c, const mppt_dither_t *d, int32_t v_mv)
{
    bool landing = p->leg == MPPT_LEG_LANDING;
    int32_t to_go_mv = mppt_abs(p->goal_mv - v_mv);
    if (to_go_mv < p->nearest_mv - c->v_rising_mv) {
        p->nearest_mv = to_go_mv;
        p->stalled_ticks = 0;
    }
    /* In weak light the panel takes long to charge Cin again. */
    int32_t patience_ticks = d->wait_ticks * (landing ? 16 : 2);
    return to_go_mv < p->range.rung_mv >> (landing ? 6 : 4) || ++p->stalled_ticks >= patience_ticks;
}

static int32_t samples_shift(const mppt_probe_t *p)
{
    return p->samples_shift + (p->confirming ? CONFIRMING_SHIFT : 0);
}

bool mppt_probe_will_judge(const mppt_probe_t *p) { return p->ticks + 1 == 1 << samples_shift(p); }

static void measure_stop(mppt_probe_t *p, const mppt_settings_t *c, const mppt_dither_t *d,
                         const mppt_sample_t *s)
{
    int32_t shift = samples_shift(p);
    p->sum_v_mv += s->v_pv_mv;
    p->sum_i_ma += s->i_pv_ma;
    if (++p->ticks < 1 << shift) {
        return;
    }
    mppt_point_t here;
    int32_t v_mv = p->sum_v_mv >> shift, i_ma = p->sum_i_ma >> shift;
    set_point(&here, v_mv, i_ma, mppt_power(v_mv, i_ma));
    if (p->leg == MPPT_LEG_OPEN) {
        p->open_mv = 4 * i_ma < p->best.i_ma ? v_mv : 0;
        next_leg(p, c);
    } else if (!p->confirming && here.power > p->best.power - (p->best.power >> 4) &&
               !on_the_way_up(p, &here)) {
        p->confirming = true;
        p->sum_v_mv = p->sum_i_ma = 0;
        p->ticks = -d->wait_ticks;
    } else {
        judge_stop(p, c, &here);
    }
}

bool mppt_probe_step(mppt_probe_t *p, const mppt_settings_t *c, const mppt_dither_t *d,
                     const mppt_sample_t *s)
{
    if (p->ticks < 0) { /* it stays the same through a measurement, whose last tick is long */
        int32_t lost = p->home.power - mppt_power(s->v_pv_mv, s->i_pv_ma);
        p->loss_q8 = (mppt_max(lost, -p->home.power) * p->per_power_q28) >> 20;
    }
    p->cost_q8[p->side] = mppt_within(p->cost_q8[p->side] + p->loss_q8, MAX_COST_Q8);
    if (p->leg == MPPT_LEG_LANDING) {
        return arrived(p, c, d, s->v_pv_mv);
    }
    if (p->ticks >= 0) {
        measure_stop(p, c, d, s);
    } else if (p->stalled_ticks >= OPEN_TICKS && 4 * s->i_pv_ma < p->best.i_ma &&
               p->goal_mv > s->v_pv_mv) {
        p->open_mv = p->plan & MPPT_PROBE_OPEN ? s->v_pv_mv : 0;
        p->leg = MPPT_LEG_OPEN;
        next_leg(p, c);
    } else if (overshot(p, s->v_pv_mv) && ++p->overshot_ticks < OPEN_TICKS) {
        p->nearest_mv = NOWHERE_MV;
    } else {
        /* A current far too low for any peak above need not wait for the voltage. */
        bool beaten = p->leg == MPPT_LEG_ABOVE && mppt_power(p->range.highest_mv, s->i_pv_ma) <
                                                      (p->best.power >> 8) * c->give_up_q8;
        p->ticks += p->confirming || beaten || arrived(p, c, d, s->v_pv_mv);
    }
    return false;
}
