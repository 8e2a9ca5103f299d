/* One tick, as docs/control-law.md draws it: sensors -> supervisor -> limits -> tracker ->
 * observer -> regulator -> modulator. */
#include "mppt.h"

#include "mppt_stage.h"

enum { MODE_TRACK, MODE_DUTY, MODE_VOLTAGE };
enum { TURN_SETTLE, TURN_STUDY, TURN_WEATHER, TURN_NONE }; /* studies have every odd tick */
enum { RESTING_TICKS = MPPT_TICK_HZ / 400 };
enum { DELIVERING_TICKS = MPPT_TICK_HZ / 20, MOST_PROVING_TICKS = MPPT_TICK_HZ / 2 };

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
    mppt_modulator_start(&m->modulator, settings);
    mppt_charger_start(&m->charger, settings);
}

static void arm(mppt_t *m, uint8_t mode, int32_t command)
{
    if (mode != m->mode) {
        mppt_supervisor_restart(&m->supervisor);
    }
    m->mode = mode;
    m->command = command;
    mppt_supervisor_arm(&m->supervisor, mode == MODE_TRACK);
}

void mppt_arm(mppt_t *m) { arm(m, MODE_TRACK, 0); }

void mppt_arm_duty(mppt_t *m, uint16_t duty)
{
    arm(m, MODE_DUTY, mppt_min(duty, m->settings->duty_max));
}

void mppt_arm_voltage(mppt_t *m, int32_t v_pv_mv)
{
    arm(m, MODE_VOLTAGE, mppt_clamp(v_pv_mv, 0, m->settings->v_pv_max_mv));
}

void mppt_disarm(mppt_t *m) { m->supervisor.state = MPPT_STATE_DISARMED; }

void mppt_pause(mppt_t *m) { mppt_supervisor_restart(&m->supervisor); }

static bool is_running(const mppt_t *m) { return m->supervisor.state == MPPT_STATE_RUNNING; }

static bool has_switched(const mppt_t *m) { return m->modulator.idle_ticks < DELIVERING_TICKS; }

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
    const mppt_settings_t *c = m->settings;
    mppt_fault_t fault = mppt_sensors_read(&m->sensors, c, raw, is_running(m));
    if (m->turn == TURN_STUDY && fault == MPPT_FAULT_NONE) {
        fault = mppt_sensors_study(&m->sensors, c);
    }
    bool doubted = mppt_plausibility_wait(&m->plausibility, &m->sensors);
    mppt_sensing_panel(&m->observer, c, &m->sensors, &m->zero, &m->modulator, s);
    s->v_pv_mv = mppt_clamp(s->v_pv_mv, 0, c->v_pv_max_mv);
    m->i_pv_ma = s->i_pv_ma = mppt_clamp(s->i_pv_ma, 0, c->i_pv_trip_ma);
    s->v_out_mv = mppt_max(mppt_reading(&m->sensors, MPPT_V_OUT), 0);
    if (m->turn == TURN_WEATHER) {
        mppt_weather_read(&m->weather, c, raw, s->i_pv_ma);
    }
    s->temp_mdegc = MPPT_USUAL_MDEGC + m->weather.warmth_mdegc;
    s->irradiance_w_m2 = m->weather.irradiance_w_m2;
    if (is_running(m) && m->modulator.on) {
        mppt_zero_disturb(&m->zero);
    } else if (m->turn != TURN_NONE) {
        mppt_zero_step(&m->zero, c, &m->sensors, mppt_stage_blocks(s));
    }
    return fault != MPPT_FAULT_NONE ? fault
           : doubted                ? MPPT_FAULT_VOLTAGE_SENSOR
           : m->zero.failed         ? MPPT_FAULT_CURRENT_SENSOR
                                    : MPPT_FAULT_NONE;
}

static const mppt_gains_t *gains_of(const mppt_t *m)
{
    return &m->settings->gains[m->schedule.level];
}

static bool rests_in_weak_light(const mppt_t *m)
{
    return m->modulator.idle_ticks > RESTING_TICKS && !m->modulator.capped &&
           !m->regulator.at_ceiling && m->observer.sensed_ma < m->settings->most_boundary_ma;
}

/* After a jump, either the wiring or a sensor has changed: a new start finds out which. */
static void cross_check(mppt_t *m)
{
    const mppt_settings_t *c = m->settings;
    mppt_finding_t finding = mppt_plausibility_step(&m->plausibility, c, gains_of(m), &m->sensors,
                                                    &m->observer, &m->modulator);
    if (!m->proof.proven && finding <= MPPT_FINDING_SUSPECT) {
        if (MPPT_HAS_CHARGER && m->supervisor.permit == MPPT_PERMIT_WAKE) { /* it should rise */
            m->proof.start_v_out_mv = mppt_reading(&m->sensors, MPPT_V_OUT);
        } else if (m->turn == TURN_SETTLE && rests_in_weak_light(m)) {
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
        mppt_supervisor_restart(&m->supervisor);
    }
}

static void start(mppt_t *m, const mppt_sample_t *s)
{
    const mppt_settings_t *c = m->settings;
    m->duty_ramp = m->mode == MODE_DUTY ? 0 : c->duty_max;
    m->v_ref_mv = m->v_start_mv = s->v_pv_mv;
    m->proving_ticks = MOST_PROVING_TICKS;
    mppt_observer_start(&m->observer, &m->sensors, m->proof.proven && m->supervisor.strikes == 0);
    mppt_proof_start(&m->proof, c, &m->sensors);
    mppt_plausibility_start(&m->plausibility, &m->observer);
    mppt_limits_start(&m->limits, c, &m->set_points, s);
    mppt_regulator_start(&m->regulator, s->v_pv_mv);
    mppt_tracker_start(&m->tracker, c, s);
}

/* The tracker waits while the readings are tested at low power, unless the light is too weak for
 * that. It rests while a limit holds the panel off its peak, and starts afresh after it. */
static int32_t track(mppt_t *m, const mppt_sample_t *s, bool was_limited)
{
    if (m->proving_ticks > 0) {
        bool over = m->proof.proven || s->v_pv_mv < m->v_start_mv - m->v_start_mv / 8;
        m->proving_ticks = over ? 0 : m->proving_ticks - 1;
        return m->v_start_mv - m->v_start_mv / 4;
    }
    if (m->limits.active != MPPT_LIMIT_NONE) {
        /* Below the panel's voltage, so that the limit and not the reference holds it. */
        int32_t margin_mv = s->v_pv_mv / 16;
        int32_t highest_mv = s->v_pv_mv - margin_mv;
        return was_limited ? m->v_ref_mv
                           : mppt_clamp(m->v_ref_mv, highest_mv - margin_mv, highest_mv);
    }
    if (was_limited) {
        mppt_tracker_start(&m->tracker, m->settings, s);
    }
    int32_t v_ref_mv = mppt_tracker_step(&m->tracker, m->settings, s);
    m->busy = MPPT_TRACKER_IS_BUSY(&m->tracker);
    return v_ref_mv;
}

static void steer(mppt_t *m, mppt_sample_t *s, bool was_limited)
{
    const mppt_settings_t *c = m->settings;
    if (m->mode == MODE_TRACK) {
        s->v_out_mv = m->observer.effective_v_out_q4 >> 4;
        int32_t v_ref_mv = track(m, s, was_limited);
        m->v_ref_mv = mppt_clamp(v_ref_mv, mppt_lowest_reference_mv(c, s), c->v_pv_max_mv);
    } else if (m->mode == MODE_VOLTAGE) {
        m->v_ref_mv = m->command;
    } else { /* the loop asks for all that the limits allow, and the ramp holds it back */
        m->v_ref_mv = 0;
        m->duty_ramp += mppt_within(m->command - m->duty_ramp, c->duty_ramp_per_tick);
    }
}

/* The reading is out of range or, the panel's, so late that the bias has to make up for it. */
static bool may_overstate_current(const mppt_t *m)
{
    int32_t new_bias_q8 = m->observer.bias_q8 - m->observer.lasting_bias_q8;
    return m->sensors.channel[MPPT_I_LOOP].beyond_ticks > 2 ||
           (MPPT_LOOP_READS_PANEL && new_bias_q8 > 32 * m->settings->bias_limit_mv);
}

static void regulate(mppt_t *m, mppt_sample_t *s)
{
    const mppt_settings_t *c = m->settings;
    const mppt_gains_t *gains = gains_of(m);
    bool proven = m->proof.proven, was_limited = m->limits.active != MPPT_LIMIT_NONE;
    int32_t last_mismatch_q4 = m->observer.mismatch_q4;
    mppt_observer_step(&m->observer, c, gains, &m->sensors, &m->modulator);
    bool binding = m->regulator.at_ceiling && !m->modulator.capped &&
                   (proven || m->regulator.wanted_ma < c->proving_ma - c->proving_ma / 8);
    if (m->turn == TURN_SETTLE) {
        mppt_observer_settle(&m->observer, c);
        mppt_limits_allow(&m->limits, c, &m->set_points, &m->sensors);
    } else if (m->turn == TURN_STUDY && m->modulator.on &&
               (proven || 4 * m->proof.continuous_ticks > c->bias_patience_ticks)) {
        bool copes = mppt_schedule_step(&m->schedule, c, m->observer.mismatch_q4, last_mismatch_q4);
        if (!copes && proven) {
            mppt_supervisor_restart(&m->supervisor);
        }
    }
    int32_t ceiling_ma = mppt_limits_step(&m->limits, c, &m->set_points, s, binding);
    if (m->sensors.alarming || m->plausibility.output_stuck ||
        m->observer.v_out_q4 >= 16 * c->v_out_trip_mv) {
        ceiling_ma = 0;
    } else if (MPPT_LOOP_READS_PANEL && m->plausibility.current_still) {
        /* The panel may be giving all that it can, unseen: take little from Cin on top of it. */
        ceiling_ma = mppt_min(ceiling_ma, s->i_pv_ma + (c->i_pv_trip_ma >> 3));
    }
    int32_t last_v_ref_mv = m->v_ref_mv;
    steer(m, s, was_limited);
    mppt_regulator_step(&m->regulator, c, gains, &m->observer, m->modulator.balance_duty,
                        m->v_ref_mv, proven ? ceiling_ma : mppt_min(ceiling_ma, c->proving_ma));
    /* A discontinuous current falls at once, so a smaller fall must be foreseen. */
    int32_t wanted_ma = m->regulator.demand.inductor_ma;
    int32_t fall_ma = wanted_ma < c->least_flow_ma ? c->i_weak_ma >> 2 : c->i_weak_ma;
    if (mppt_abs(m->v_ref_mv - last_v_ref_mv) > c->v_rising_mv ||
        wanted_ma < m->observer.sensed_ma - fall_ma) {
        mppt_sensors_expect_motion(&m->sensors);
    }
    m->regulator.demand.margin_mv = m->proof.margin_q8 >> 8;
    if (MPPT_RECTIFIER_IS_DRIVEN && (!proven || may_overstate_current(m))) {
        m->regulator.demand.assured_ma = 0;
    }
    mppt_modulator_step(&m->modulator, c, &m->regulator.demand, m->duty_ramp);
}

uint16_t mppt_step(mppt_t *m, const mppt_sample_t *raw)
{
    const mppt_settings_t *c = m->settings;
    mppt_sample_t s;
    bool was_running = is_running(m);
    m->chore = (uint8_t)((m->chore + 1u) % MPPT_CHORES);
    /* One slow job at most, or the tick would be too long. The charger's waits; others lapse. */
    bool charges = mppt_charger_is_due(&m->charger) && !m->busy;
    m->turn = charges || m->busy ? TURN_NONE : m->chore % 2 != 0 ? TURN_STUDY : m->chore;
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
    } else if (m->chore == TURN_WEATHER) {
        mppt_supervisor_watch(&m->supervisor, c, &s, has_switched(m));
    }
    bool runs = is_running(m);
    bool stalled = m->plausibility.stalled && m->mode == MODE_TRACK &&
                   m->limits.active == MPPT_LIMIT_NONE;
    if (runs && was_running && !stalled) {
        regulate(m, &s);
        if (is_running(m)) {
            return (uint16_t)m->modulator.duty;
        }
        runs = false;
    }
    if (runs || was_running) {
        mppt_modulator_start(&m->modulator, c);
    }
    if (runs) {
        start(m, &s);
    }
    return 0;
}
