#include "mppt.h"

/* 32 samples spread over 0.1 s cancel an inverter's ripple, at 100 or 120 Hz. */
enum { SAMPLES_SHIFT = 5 };

enum {
    PIECE_CONVERTER,
    PIECE_BATTERY_THERMOMETER,
    PIECE_HEATSINK_THERMOMETER,
    PIECE_WARNINGS,
    PIECE_BATTERY_HOLDS,
    PIECE_OTHER_HOLDS,
    PIECE_COMPENSATION,
    PIECE_DERATING,
    PIECE_VOLTAGES,
    PIECE_TIME,
    PIECE_LEVEL,
    PIECE_OPENNESS,
    PIECE_TAIL,
    PIECE_PRECHARGE,
    PIECE_PRESENCE,
    PIECE_NEXT_STAGE,
    PIECE_NEW_STAGE,
    PIECE_TARGETS,
    PIECE_SET_POINTS,
    PIECE_PERMIT,
    PIECE_MEANS = MPPT_CHARGER_TURNS / 2 - 1
};

void mppt_charger_start(mppt_charger_t *h, const mppt_settings_t *c)
{
    h->v_cap_mv = c->v_out_limit_mv;
    for (int k = 0; k < MPPT_SET_POINTS; k++) {
        h->cycle.set[k] = c->set_point[k].built;
    }
    mppt_interlocks_start(&h->interlocks);
}

/* With no sensor on the battery's current, each sample moves an estimate about half of the way to
 * the panel's power over the battery's voltage. A division would make the turn too long. */
static void add_sample(mppt_charger_t *h, mppt_t *m, const mppt_sample_t *raw,
                       const mppt_sample_t *s)
{
    if (MPPT_SENSES_CHARGE) {
        h->i_ma = mppt_reading(&m->sensors, MPPT_I_CHARGE);
    } else {
        int32_t half_excess = mppt_power(s->v_pv_mv >> 1, s->i_pv_ma) -
                              mppt_power(s->v_out_mv >> 1, h->i_ma);
        int32_t per_volt_q12 = mppt_settings_of(m)->charger->per_volt_q12;
        int32_t i_ma = h->i_ma + mppt_scale(half_excess, per_volt_q12);
        h->i_ma = mppt_clamp(i_ma, 0, UINT16_MAX);
    }
    h->v_sum_mv += s->v_out_mv;
    h->i_sum_ma += h->i_ma;
    if (mppt_interlocks_hear_bms(&h->interlocks, raw) && m->supervisor.permit > MPPT_PERMIT_HOLD) {
        m->supervisor.permit = MPPT_PERMIT_HOLD;
    }
}

static void take_means(mppt_charger_t *h)
{
    mppt_window_t *w = &h->cycle.window;
    int32_t v_mv = h->v_sum_mv >> SAMPLES_SHIFT;
    w->rise_mv = v_mv - w->v_mv;
    w->v_mv = v_mv;
    w->i_ma = h->i_sum_ma >> SAMPLES_SHIFT;
    h->v_sum_mv = h->i_sum_ma = 0;
    h->turn = 0;
}

static void see_converter(mppt_charger_t *h, const mppt_t *m, const mppt_sample_t *s)
{
    mppt_window_t *w = &h->cycle.window;
    uint8_t state = m->supervisor.state;
    w->running = state == MPPT_STATE_RUNNING;
    w->curtailed = w->running && mppt_limits_hold_voltage(&m->limits, mppt_settings_of(m));
    w->could_run = state == MPPT_STATE_NO_BATTERY && s->v_pv_mv > h->v_cap_mv;
    w->blind = MPPT_HAS_TEMP_BATTERY && h->interlocks.battery.mdegc == MPPT_NO_READING;
}

static mppt_permit_t permit_of(const mppt_charger_t *h)
{
    uint8_t stage = h->cycle.stage;
    return stage == MPPT_CHARGE_CHECK                              ? MPPT_PERMIT_NO_BATTERY
           : stage == MPPT_CHARGE_REST || h->interlocks.holds != 0 ? MPPT_PERMIT_HOLD
           : stage == MPPT_CHARGE_WAKE                             ? MPPT_PERMIT_WAKE
                                                                   : MPPT_PERMIT_CHARGE;
}

MPPT_NOINLINE
void mppt_charge(mppt_charger_t *h, mppt_t *m, const mppt_sample_t *raw, const mppt_sample_t *s)
{
    mppt_interlocks_t *k = &h->interlocks;
    mppt_cycle_t *y = &h->cycle;
    const mppt_charger_settings_t *c = mppt_settings_of(m)->charger;
    uint32_t turn = h->turn++;
    h->phase += MPPT_TICK_HZ;
    if (turn % 2 == 0) {
        add_sample(h, m, raw, s);
        return;
    }
    switch (turn / 2) {
    case PIECE_CONVERTER: see_converter(h, m, s); break;
    case PIECE_BATTERY_THERMOMETER: mppt_interlocks_read_battery(k, raw); break;
    case PIECE_HEATSINK_THERMOMETER: mppt_interlocks_read_heatsink(k, raw); break;
    case PIECE_WARNINGS: mppt_interlocks_warn(k); break;
    case PIECE_BATTERY_HOLDS: mppt_interlocks_judge_battery(k, c); break;
    case PIECE_OTHER_HOLDS: mppt_interlocks_judge_others(k, c); break;
    case PIECE_COMPENSATION: mppt_interlocks_compensate(k, c); break;
    case PIECE_DERATING: mppt_interlocks_derate(k, c); break;
    case PIECE_VOLTAGES: mppt_cycle_compensate(y, c, k->compensation_mv, h->v_cap_mv); break;
    case PIECE_TIME: mppt_cycle_count(y, c); break;
    case PIECE_LEVEL: mppt_cycle_judge_voltage(y, c); break;
    case PIECE_OPENNESS: mppt_cycle_judge_openness(y, c); break;
    case PIECE_TAIL: mppt_cycle_judge_tail(y); break;
    case PIECE_PRECHARGE: mppt_cycle_meter(y, c); break;
    case PIECE_PRESENCE: mppt_cycle_watch(y, c); break;
    case PIECE_NEXT_STAGE: mppt_cycle_choose(y, c); break;
    case PIECE_NEW_STAGE: mppt_cycle_advance(y, c); break;
    case PIECE_TARGETS: mppt_cycle_aim(y, c); break;
    case PIECE_SET_POINTS:
        m->set_points.v_out_mv = y->target_mv;
        m->set_points.i_out_ma = mppt_min(y->most_ma, k->most_ma);
        break;
    case PIECE_PERMIT: m->supervisor.permit = (uint8_t)permit_of(h); break;
    case PIECE_MEANS: take_means(h); break;
    default: break;
    }
}
