/* One tick, as docs/control-law.md draws it: sensors -> supervisor -> limits -> tracker ->
 * observer -> regulator -> pace -> modulator. */
#include "mppt_stage.h"
#include "mppt_tick.h"

enum { RESTING_TICKS = MPPT_TICK_HZ / 400 };
enum { DELIVERING_TICKS = MPPT_TICK_HZ / 20 };

void mppt_init(mppt_t *m) { mppt_init_with(m, &mppt_settings); }

void mppt_init_with(mppt_t *m, const mppt_settings_t *settings)
{
    /* Volatile, so that no compiler turns the loop into a call to libc. */
    volatile unsigned char *bytes = (volatile unsigned char *)m;
    for (unsigned k = 0; k < sizeof *m; k++) {
        bytes[k] = 0;
    }
    m->settings = settings;
    m->set_points.v_out_mv = settings->v_out_limit_mv;
    m->set_points.i_out_ma = settings->i_out_limit_ma;
    mppt_schedule_allow_for(&m->schedule, settings, 0);
    mppt_modulator_start(&m->modulator, settings);
    mppt_charger_start(&m->charger, settings);
}

MPPT_NOINLINE
static void arm(mppt_t *m, uint8_t mode, int32_t command)
{
    if (mode != m->mode) {
        mppt_supervisor_restart(&m->supervisor);
    }
    m->mode = mode;
    m->command = command;
    mppt_supervisor_arm(&m->supervisor, mode == MPPT_MODE_TRACK);
}

void mppt_arm(mppt_t *m) { arm(m, MPPT_MODE_TRACK, 0); }

void mppt_arm_duty(mppt_t *m, uint16_t duty)
{
    arm(m, MPPT_MODE_DUTY, mppt_min(duty, mppt_settings_of(m)->duty_max));
}

void mppt_arm_voltage(mppt_t *m, int32_t v_pv_mv)
{
    arm(m, MPPT_MODE_VOLTAGE, mppt_clamp(v_pv_mv, 0, mppt_settings_of(m)->v_pv_max_mv));
}

void mppt_disarm(mppt_t *m) { m->supervisor.state = MPPT_STATE_DISARMED; }

void mppt_pause(mppt_t *m) { mppt_supervisor_restart(&m->supervisor); }

static bool is_running(const mppt_t *m) { return m->supervisor.state == MPPT_STATE_RUNNING; }

static bool has_switched(const mppt_t *m) { return m->modulator.idle_ticks < DELIVERING_TICKS; }

MPPT_NOINLINE
void mppt_trip(mppt_t *m, mppt_fault_t cause)
{
    bool delivering = is_running(m) && has_switched(m);
    bool believed = m->sensors.held_ticks <= 1 && !m->sensors.jumped; /* one: merely startling */
    mppt_supervisor_trip(&m->supervisor, cause, delivering && believed);
}

mppt_status_t mppt_status(const mppt_t *m)
{
    mppt_status_t status;
    status.state = m->supervisor.state;
    status.fault = m->supervisor.fault;
    status.limit = is_running(m) ? m->limits.active : (uint8_t)MPPT_LIMIT_NONE;
    status.warnings = m->weather.warnings | mppt_charger_warnings(&m->charger);
    status.v_ref_mv = is_running(m) ? m->v_ref_mv : 0;
    return status;
}

int32_t mppt_panel_current_ma(const mppt_t *m) { return is_running(m) ? m->i_pv_ma : 0; }

uint16_t mppt_rectifier_duty(const mppt_t *m)
{
    return is_running(m) ? m->modulator.rectifier.duty : 0;
}

int32_t mppt_lowest_reference_mv(const mppt_settings_t *c, const mppt_sample_t *s)
{
    return mppt_min(mppt_stage_floor_mv(c, s->v_out_mv), c->v_pv_max_mv);
}

/* Fill `s` with values that are all in range. Returns the trip that `raw` calls for. */
static mppt_fault_t take_readings(mppt_t *m, const mppt_sample_t *raw, mppt_sample_t *s)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    mppt_fault_t fault = mppt_sensors_read(&m->sensors, c, raw, is_running(m));
    if (m->sensors.examined && is_running(m)) {
        m->turn = MPPT_TURN_NONE;
    }
    if (m->turn == MPPT_TURN_STUDY && fault == MPPT_FAULT_NONE) {
        fault = mppt_sensors_study(&m->sensors, c);
    }
    bool pulsing = m->modulator.on && !m->modulator.capped && !m->observer.continuous;
    bool doubted = mppt_plausibility_wait(&m->plausibility, c, &m->sensors, pulsing);
    mppt_sensing_panel(&m->observer, c, &m->sensors, &m->zero, &m->modulator, s);
    s->v_pv_mv = mppt_guard(s->v_pv_mv, 0, c->v_pv_max_mv);
    m->i_pv_ma = s->i_pv_ma = mppt_guard(s->i_pv_ma, 0, c->i_pv_trip_ma);
    s->v_out_mv = mppt_max(mppt_reading(&m->sensors, MPPT_V_OUT), 0);
    if (m->turn == MPPT_TURN_WEATHER) {
        mppt_weather_read(&m->weather, c, raw, s->i_pv_ma);
    }
    s->temp_mdegc = MPPT_USUAL_MDEGC + m->weather.warmth_mdegc;
    s->irradiance_w_m2 = m->weather.irradiance_w_m2;
    if (is_running(m) && m->modulator.on) {
        mppt_zero_disturb(&m->zero);
    } else if (m->turn != MPPT_TURN_NONE) {
        mppt_zero_step(&m->zero, c, &m->sensors, mppt_stage_blocks(s));
    }
    return fault != MPPT_FAULT_NONE ? fault
           : doubted                ? MPPT_FAULT_VOLTAGE_SENSOR
           : m->zero.failed         ? MPPT_FAULT_CURRENT_SENSOR
                                    : MPPT_FAULT_NONE;
}

static bool rests_in_weak_light(const mppt_t *m)
{
    return m->modulator.idle_ticks > RESTING_TICKS && !m->modulator.capped &&
           !m->regulator.at_ceiling &&
           m->observer.sensed_ma < mppt_settings_of(m)->most_boundary_ma;
}

/* A current that still flows, or is read late, would fail a new test. */
static bool has_outgrown_proof(const mppt_t *m)
{
    return mppt_reading(&m->sensors, MPPT_V_PV) > m->proof.valid_to_mv && !m->observer.continuous &&
           m->observer.sensed_ma < mppt_settings_of(m)->surely_continuous_ma;
}

/* After a jump, either the wiring or a sensor has changed: a new start finds out which. */
static void cross_check(mppt_t *m)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    mppt_finding_t finding = mppt_plausibility_step(&m->plausibility, c, m->schedule.gains,
                                                    &m->sensors, &m->observer, &m->modulator);
    bool outgrown = has_outgrown_proof(m);
    if ((outgrown && m->proof.proven) ||
        (m->modulator.idle_ticks == DELIVERING_TICKS && m->limits.active == MPPT_LIMIT_NONE)) {
        /* The panel has risen, perhaps far above where its reading was proven. */
        mppt_proof_start(&m->proof, c, &m->sensors);
    }
    if (!m->proof.proven && finding <= MPPT_FINDING_SUSPECT) {
        if (MPPT_HAS_CHARGER && m->supervisor.permit == MPPT_PERMIT_WAKE) { /* it should rise */
            m->proof.start_v_out_mv = mppt_reading(&m->sensors, MPPT_V_OUT);
        } else if (m->turn == MPPT_TURN_SETTLE && (outgrown || rests_in_weak_light(m))) {
            /* The panel rises, and a reading's error with it. */
            mppt_proof_set_margin(&m->proof, c, &m->sensors);
        }
        finding = mppt_proof_step(&m->proof, c, &m->sensors, &m->observer, &m->modulator);
    }
    /* A sensor that has shown nothing yet is the proof's to judge. */
    bool stuck = m->plausibility.current_stuck && m->proof.seen_charge >= c->least_charge;
    if (finding == MPPT_FINDING_WRONG_VOLTAGE) {
        mppt_trip(m, MPPT_FAULT_VOLTAGE_SENSOR);
    } else if (finding == MPPT_FINDING_WRONG_CURRENT) {
        mppt_trip(m, MPPT_FAULT_CURRENT_SENSOR);
    } else if (finding != MPPT_FINDING_NONE || stuck || m->sensors.jumped) {
        m->proof.was_lifted |= m->sensors.jumped; /* unseen, if the output's reading fell */
        mppt_supervisor_restart(&m->supervisor);
    }
}

MPPT_NOINLINE
static void start(mppt_t *m, const mppt_sample_t *s)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    mppt_observer_start(&m->observer, &m->sensors, m->proof.proven && m->supervisor.strikes == 0);
    mppt_proof_start(&m->proof, c, &m->sensors);
    mppt_plausibility_start(&m->plausibility, &m->observer);
    mppt_limits_start(&m->limits, c, &m->set_points, s);
    mppt_regulator_start(&m->regulator, s->v_pv_mv);
    mppt_pace_start(&m->pace);
    mppt_steering_start(m, s);
}

uint16_t mppt_step(mppt_t *m, const mppt_sample_t *raw)
{
    const mppt_settings_t *c = mppt_settings_of(m);
    mppt_sample_t s;
    bool was_running = is_running(m);
    m->chore = (uint8_t)((m->chore + 1u) % MPPT_CHORES);
    /* One slow job at most, or the tick would be too long. The charger's waits; others lapse. */
    bool charges = mppt_charger_is_due(&m->charger) && !m->busy;
    m->turn = charges || m->busy ? MPPT_TURN_NONE : m->chore % 2 != 0 ? MPPT_TURN_STUDY : m->chore;
    m->busy = false;
    mppt_fault_t fault = take_readings(m, raw, &s);
    if (fault != MPPT_FAULT_NONE) {
        mppt_trip(m, fault);
    } else if (was_running) {
        cross_check(m);
    }
    if (charges) {
        mppt_charge(&m->charger, m, raw, &s);
    }
    if (!is_running(m)) {
        m->supervisor.barred = mppt_proof_bars_start(&m->proof, &m->sensors);
        mppt_supervisor_wait(&m->supervisor, c, &s, fault != MPPT_FAULT_NONE, m->zero.fresh);
    } else if (m->chore == MPPT_TURN_WEATHER) {
        mppt_supervisor_watch(&m->supervisor, c, &s, has_switched(m));
    }
    bool runs = is_running(m);
    bool stalled = m->plausibility.stalled && m->mode == MPPT_MODE_TRACK &&
                   m->limits.active == MPPT_LIMIT_NONE;
    if (runs && was_running && !stalled) {
        int32_t ceiling_ma = mppt_loop_estimate(m, &s);
        mppt_loop_drive(m, mppt_min(ceiling_ma, mppt_steer(m, &s)));
        return (uint16_t)m->modulator.duty;
    }
    if (runs || was_running) {
        mppt_modulator_start(&m->modulator, c);
    }
    if (runs) {
        start(m, &s);
    }
    return 0;
}
