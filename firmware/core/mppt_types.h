/* What goes into the controller, and what it reports. */
#ifndef MPPT_TYPES_H
#define MPPT_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "mppt_config.h" /* mppt_sample_t and mppt_settings_t */

typedef mppt_gains_settings_t mppt_gains_t; /* one level of the gain schedule */

/* What may change while the converter runs, within the bounds of the settings. */
typedef struct {
    int32_t v_out_mv; /* the charging voltage */
    int32_t i_out_ma; /* the charging current */
} mppt_set_points_t;

enum { MPPT_CHORES = 4 }; /* a slow job is done at every fourth tick */

/* Pass this for a temperature or an irradiance that could not be measured. */
#define MPPT_NO_READING INT32_MIN

typedef enum {
    MPPT_STATE_DISARMED,
    MPPT_STATE_NO_BATTERY, /* missing or too low; waits for it */
    MPPT_STATE_NIGHT,      /* no light, or no panel; waits for it */
    MPPT_STATE_RUNNING,    /* the only state in which the duty may be above 0 */
    MPPT_STATE_TRIPPED,    /* tries again after the back-off, once the cause has gone */
    MPPT_STATE_LOCKED,     /* tripped in a manual mode; waits to be armed */
    MPPT_STATE_HELD        /* by the charger: the battery is full, or may not be charged now */
} mppt_state_t;

typedef enum {
    MPPT_FAULT_NONE,
    MPPT_FAULT_OVER_VOLTAGE,
    MPPT_FAULT_OVER_CURRENT,
    MPPT_FAULT_VOLTAGE_SENSOR, /* out of range, stuck, or at odds with the duty */
    MPPT_FAULT_CURRENT_SENSOR,
    MPPT_FAULT_BREAK_INPUT,    /* these four come from a board, through mppt_trip */
    MPPT_FAULT_OVERRUN,
    MPPT_FAULT_SUPPLY,
    MPPT_FAULT_OVER_TEMPERATURE,
    MPPT_FAULT_PANEL_OVER_VOLTAGE
} mppt_fault_t;

typedef enum {
    MPPT_LIMIT_NONE,
    MPPT_LIMIT_OUTPUT_VOLTAGE,
    MPPT_LIMIT_OUTPUT_CURRENT,
    MPPT_LIMIT_INPUT_CURRENT
} mppt_limit_t;

/* A sensor has failed that is no cause for a trip. */
enum {
    MPPT_WARNING_THERMOMETER = 1,
    MPPT_WARNING_IRRADIANCE_SENSOR = 2,
    MPPT_WARNING_BATTERY_THERMOMETER = 4,
    MPPT_WARNING_HEATSINK_THERMOMETER = 8
};

typedef struct {
    uint8_t state;    /* mppt_state_t */
    uint8_t fault;    /* mppt_fault_t: the cause of the last trip since arming */
    uint8_t limit;    /* mppt_limit_t: what holds the power down, if anything */
    uint8_t warnings; /* MPPT_WARNING_ bits */
    int32_t v_ref_mv; /* the panel voltage that the loop is steering to */
} mppt_status_t;

#endif
