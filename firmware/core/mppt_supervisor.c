#include "mppt_supervisor.h"

#include "mppt_stage.h"

enum {
    START_TICKS = MPPT_TICK_HZ / 200,
    UNZEROED_START_TICKS = MPPT_TICK_HZ / 5, /* into a resistor the current is never zero */
    DUSK_CHORES = MPPT_TICK_HZ / MPPT_CHORES,
    NIGHT_TICKS = 30 * MPPT_TICK_HZ,     /* of darkness, which end a back-off */
    FIRST_BACK_OFF_TICKS = MPPT_TICK_HZ, /* doubles with each strike */
    MOST_BACK_OFF_TICKS = 590 * MPPT_TICK_HZ,
    CLEAR_TICKS = 4 * MPPT_CHANNELS, /* for every channel to be looked at */
    MOST_STRIKES = 10,
    FORGIVE_CHORES = 60 * MPPT_TICK_HZ / MPPT_CHORES,
    REZERO_CHORES = 600 * MPPT_TICK_HZ / MPPT_CHORES,
    WEAK_CHORES = MPPT_TICK_HZ / 10 / MPPT_CHORES /* longer than a probe's dip */
};

static void enter(mppt_supervisor_t *p, mppt_state_t state)
{
    p->state = (uint8_t)state;
    p->pending_ticks = 0;
}

void mppt_supervisor_arm(mppt_supervisor_t *p, bool may_retry)
{
    p->may_retry = may_retry;
    if (p->state != MPPT_STATE_DISARMED && p->state != MPPT_STATE_LOCKED) {
        return;
    }
    p->strikes = 0;
    if (p->back_off_ticks > 0) {
        enter(p, MPPT_STATE_TRIPPED);
    } else {
        p->fault = MPPT_FAULT_NONE;
        enter(p, MPPT_STATE_NIGHT);
    }
}

void mppt_supervisor_restart(mppt_supervisor_t *p)
{
    if (p->state == MPPT_STATE_RUNNING) {
        enter(p, MPPT_STATE_NIGHT);
    }
}

void mppt_supervisor_trip(mppt_supervisor_t *p, mppt_fault_t cause, bool delivering)
{
    bool over_voltage = cause == MPPT_FAULT_OVER_VOLTAGE;
    if (p->state == MPPT_STATE_TRIPPED || p->state == MPPT_STATE_LOCKED) {
        return; /* the first cause is the one worth keeping */
    }
    if (over_voltage && (p->unplugged || delivering) && p->state != MPPT_STATE_DISARMED) {
        p->unplugged = true; /* a BMS has opened, which is no fault */
        enter(p, MPPT_STATE_NO_BATTERY);
        return;
    }
    p->fault = (uint8_t)cause;
    if (p->state == MPPT_STATE_DISARMED) {
        return;
    }
    /* An over-voltage is seen to have gone without switching, so it need not be waited out. */
    int32_t doublings = over_voltage || !p->may_retry ? 0 : p->strikes;
    p->back_off_ticks = mppt_min(FIRST_BACK_OFF_TICKS << doublings, MOST_BACK_OFF_TICKS);
    p->strikes = (uint8_t)mppt_min(p->strikes + !over_voltage, MOST_STRIKES);
    p->running_chores = 0;
    enter(p, p->may_retry ? MPPT_STATE_TRIPPED : MPPT_STATE_LOCKED);
}

/* A buck's panel must also stand above its battery. */
static bool is_below(const mppt_settings_t *c, const mppt_sample_t *s, int32_t level_mv,
                     int32_t margin_mv)
{
    return s->v_pv_mv < mppt_max(level_mv, mppt_stage_floor_mv(c, s->v_out_mv) + margin_mv);
}

static bool permit_is(const mppt_supervisor_t *p, mppt_permit_t permit)
{
    return MPPT_HAS_CHARGER && p->permit == permit;
}

static void wait_to_start(mppt_supervisor_t *p, const mppt_settings_t *c, const mppt_sample_t *s,
                          bool zeroed)
{
    p->unplugged = p->unplugged && s->v_out_mv >= c->v_out_cut_mv;
    if (p->unplugged || p->barred || permit_is(p, MPPT_PERMIT_NO_BATTERY) ||
        !(mppt_stage_sees_battery(c, s) || permit_is(p, MPPT_PERMIT_WAKE))) {
        enter(p, MPPT_STATE_NO_BATTERY);
    } else if (is_below(c, s, c->v_dawn_mv, 2 * c->headroom_mv)) {
        enter(p, MPPT_STATE_NIGHT);
    } else if (permit_is(p, MPPT_PERMIT_HOLD)) {
        enter(p, MPPT_STATE_HELD);
    } else if (++p->pending_ticks >= (zeroed ? START_TICKS : UNZEROED_START_TICKS)) {
        enter(p, MPPT_STATE_RUNNING);
    }
}

void mppt_supervisor_watch(mppt_supervisor_t *p, const mppt_settings_t *c, const mppt_sample_t *s,
                           bool delivering)
{
    p->unplugged = s->v_out_mv >= c->v_out_cut_mv && (p->unplugged || delivering);
    if (p->running_chores < REZERO_CHORES) {
        p->strikes = ++p->running_chores == FORGIVE_CHORES ? 0 : p->strikes;
    } else if (s->i_pv_ma >= c->i_weak_ma || !p->may_retry) {
        p->running_chores = REZERO_CHORES;
    } else if (++p->running_chores == REZERO_CHORES + WEAK_CHORES) {
        /* An offset that has drifted costs most in weak light, where a pause costs least. */
        p->running_chores = 0;
        enter(p, MPPT_STATE_NIGHT);
    }
    if (permit_is(p, MPPT_PERMIT_NO_BATTERY) ||
        (s->v_out_mv < c->v_out_stop_mv && !permit_is(p, MPPT_PERMIT_WAKE))) {
        enter(p, MPPT_STATE_NO_BATTERY);
    } else if (permit_is(p, MPPT_PERMIT_HOLD)) {
        enter(p, MPPT_STATE_HELD);
    } else if (s->i_pv_ma < c->i_dark_ma && is_below(c, s, c->v_dusk_mv, c->headroom_mv)) {
        if (++p->pending_ticks >= DUSK_CHORES) {
            enter(p, MPPT_STATE_NIGHT);
        }
    } else if (p->pending_ticks > 0) {
        p->pending_ticks--; /* not to 0: one noisy sample must not keep the night away */
    }
}

static void back_off(mppt_supervisor_t *p, const mppt_settings_t *c, const mppt_sample_t *s,
                     bool faulty)
{
    /* `pending_ticks` counts the dark, and then the ticks without a fault. */
    if (p->back_off_ticks > 0) {
        bool dark = is_below(c, s, c->v_dusk_mv, c->headroom_mv);
        p->pending_ticks = dark && p->back_off_ticks > 1 ? p->pending_ticks + 1 : 0;
        if (p->pending_ticks == NIGHT_TICKS) {
            p->back_off_ticks = p->pending_ticks = p->strikes = 0;
        }
    } else if (faulty || s->v_out_mv >= c->v_out_cut_mv) {
        p->pending_ticks = 0;
    } else if (++p->pending_ticks > CLEAR_TICKS) {
        enter(p, MPPT_STATE_NIGHT);
    }
}

MPPT_NOINLINE
void mppt_supervisor_wait(mppt_supervisor_t *p, const mppt_settings_t *c, const mppt_sample_t *s,
                          bool faulty, bool zeroed)
{
    if (p->state == MPPT_STATE_TRIPPED) {
        back_off(p, c, s, faulty);
    } else if (p->state != MPPT_STATE_DISARMED && p->state != MPPT_STATE_LOCKED) {
        wait_to_start(p, c, s, zeroed);
    }
    if (p->back_off_ticks > 0) {
        p->back_off_ticks--;
    }
}
