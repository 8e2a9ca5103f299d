/* The MPPT controller: samples in, duty out. It knows no register and keeps no global state. */
#ifndef MPPT_H
#define MPPT_H

#ifdef __cplusplus
extern "C" {
#endif

#include "mppt_charger.h"
#include "mppt_lag.h"
#include "mppt_limits.h"
#include "mppt_pace.h"
#include "mppt_plausibility.h"
#include "mppt_regulator.h"
#include "mppt_schedule.h"
#include "mppt_supervisor.h"
#include "mppt_tracker.h"
#include "mppt_types.h" /* mppt_sample_t and mppt_status_t */
#include "mppt_weather.h"

#ifndef MPPT_TRACKER_IS_BUSY /* see mppt_tracking.h */
#define MPPT_TRACKER_IS_BUSY(t) false
#endif

/* The caller owns it; its fields are private. */
typedef struct mppt_controller {
    const mppt_settings_t *settings;
    mppt_set_points_t set_points;
    uint8_t mode;
    uint8_t chore; /* counts the ticks, in which slow jobs take turns */
    uint8_t turn;  /* whose this one is */
    bool busy;     /* the tracker's next step is a long one */
    bool was_limited;
    int16_t held_ticks; /* for which the tracker has waited for the duty */
    int32_t command;   /* the duty or the voltage of a manual mode */
    int32_t duty_ramp; /* the highest duty allowed at this tick */
    int32_t v_ref_mv, i_pv_ma;
    int32_t v_start_mv, proving_ticks; /* of the test that follows a start */
    mppt_supervisor_t supervisor;
    mppt_sensors_t sensors;
    mppt_zero_t zero;
    mppt_weather_t weather;
    mppt_proof_t proof;
    mppt_plausibility_t plausibility;
    mppt_limits_t limits;
    mppt_lag_t lag;
    mppt_schedule_t schedule;
    mppt_observer_t observer;
    mppt_regulator_t regulator;
    mppt_pace_t pace;
    mppt_modulator_t modulator;
    mppt_charger_t charger;
    mppt_tracker_t tracker;
} mppt_t;

/* A build with -DMPPT_FIXED_SETTINGS and -flto folds the settings into the code, which makes the
 * tick a tenth shorter. mppt_init_with may then be given no others. */
static inline const mppt_settings_t *mppt_settings_of(const mppt_t *m)
{
#ifdef MPPT_FIXED_SETTINGS
    return (void)m, &mppt_settings;
#else
    return m->settings;
#endif
}

/* Start disarmed, with the duty at 0. */
void mppt_init(mppt_t *m);
/* The same with other settings, which must outlive *m. `mpptgen tune` uses it. */
void mppt_init_with(mppt_t *m, const mppt_settings_t *settings);

/* Call once a tick, MPPT_TICK_HZ times a second. Returns the duty x 65536.
 * No function below may run at the same time as this one. */
uint16_t mppt_step(mppt_t *m, const mppt_sample_t *s);

/* After mppt_step: the share of the period, x 65536, for which a synchronous stage's second
 * switch conducts after the first. 0 leaves it off. */
uint16_t mppt_rectifier_duty(const mppt_t *m);

/* Track the maximum power point. Arming a disarmed or locked controller clears its fault,
 * but never shortens a back-off. */
void mppt_arm(mppt_t *m);
/* Bring-up: ramp to a fixed duty x 65536, under every limit and trip. */
void mppt_arm_duty(mppt_t *m, uint16_t duty);
/* Hold the panel at a voltage, under every limit and trip; for I-V traces. */
void mppt_arm_voltage(mppt_t *m, int32_t v_pv_mv);
void mppt_disarm(mppt_t *m);
/* Stop switching from the next step, for a few milliseconds at least, and then start afresh. */
void mppt_pause(mppt_t *m);

/* Report a trip that hardware has seen. The duty is 0 until the back-off has passed. */
void mppt_trip(mppt_t *m, mppt_fault_t cause);
/* Change the charging voltage, up to the configured limit. Trip levels never move. */
void mppt_set_voltage_limit(mppt_t *m, int32_t v_out_mv);
mppt_status_t mppt_status(const mppt_t *m);
/* The panel's current as the controller takes it, measured or inferred. 0 unless it runs. */
int32_t mppt_panel_current_ma(const mppt_t *m);

/* The charger's stage and readings. */
mppt_charging_t mppt_charging(const mppt_t *m);
mppt_set_point_t mppt_set_point(const mppt_t *m, mppt_set_point_name_t name);
/* False, with nothing changed, if the value is out of its bounds. It acts within 0.1 s. Float and
 * restart are kept below absorption whatever they are set to, so any order of changes is safe. */
bool mppt_change_set_point(mppt_t *m, mppt_set_point_name_t name, int32_t value);

#ifdef __cplusplus
}
#endif
#endif
