/* The counters, the log and the LED on host_board.c, with a converter that a test dictates. */
#include "control.h"
#include "field.h"
#include "meter.h"
#include "observe.h"
#include "port.h"

condition_t field_condition;
readings_t field_readings;
bool field_led;
int field_pauses;
static int paused_polls;
extern bool board_is_switching;

void port_hold_control(void) {}
void port_release_control(void) {}
void port_set_led(bool lit) { field_led = lit; }
bool control_may_stall(void) { return !board_is_switching; }
void observe_readings(readings_t *now) { *now = field_readings; }
bool observe_darkness(const readings_t *mean) { return mean->v_pv_mv < 5000; }

void observe_condition(condition_t *now)
{
    *now = field_condition;
    if (paused_polls > 0) {
        paused_polls--;
        now->activity = ACTIVITY_NIGHT;
    }
    board_is_switching = is_charging(now);
}

void observe_sensors(event_t *event)
{
    event->v_pv_mv = field_readings.v_pv_mv;
    event->current_ma = field_readings.i_pv_ma;
    event->v_out_mv = field_readings.v_out_mv;
}

/* It polls only as often as the meter needs, so that days pass quickly. */
void field_run(uint32_t polls)
{
    static uint64_t polled;
    while (polls--) {
        converter.controller.supervisor.state = MPPT_STATE_RUNNING;
        converter.ticks = (uint32_t)((++polled * MPPT_TICK_HZ + METER_HZ - 1u) / METER_HZ);
        field_poll(converter.ticks);
        if (converter.controller.supervisor.state != MPPT_STATE_RUNNING) {
            paused_polls = 1;
            field_pauses++;
        }
    }
}

void field_power_up(void)
{
    converter.should_track = true;
    field_start();
}
