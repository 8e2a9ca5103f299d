#include "field.h"

#include <stddef.h>

#include "control.h"
#include "events.h"
#include "led.h"
#include "meter.h"
#include "observe.h"
#include "saving.h"
#include "set_points.h"
#include "telemetry.h"

#define FIRST_SETTLED_TICK 2u /* the first one's scans began as the ADC did */

static bool reset_is_logged, was_warm;
static uint32_t polled_at_ticks, step_credit;

static void log_event(unsigned cause, const readings_t *before)
{
    event_t event;
    observe_sensors(&event);
    if (before) {
        event.v_pv_mv = before->v_pv_mv;
        event.current_ma = before->i_pv_ma;
        event.v_out_mv = before->v_out_mv;
    }
    event.cause = (uint16_t)cause;
    event.clock_s = meter_report.counters.clock_s;
    if (events_add(&event)) {
        saving_request(SAVE_WHEN_STOPPED);
    }
}

void field_start(void)
{
    was_warm = meter_start();
    events_start();
    set_points_start();
    saving_start();
    telemetry_start();
}

MPPT_NOINLINE
void field_poll(uint32_t ticks)
{
    if (!reset_is_logged && ticks < FIRST_SETTLED_TICK) {
        return;
    }
    condition_t *now = &meter_report.condition;
    const bool was_faulty = reset_is_logged && now->activity == ACTIVITY_FAULT;
    observe_condition(now);
    if (!reset_is_logged) {
        reset_is_logged = true;
        log_event(EVENT_RESET + converter.reset_cause, was_warm ? &meter_report.mean : NULL);
    }
    if (now->activity == ACTIVITY_FAULT && !was_faulty) {
        log_event(now->fault, NULL);
    }
    step_credit += (ticks - polled_at_ticks) * METER_HZ;
    polled_at_ticks = ticks;
    if (step_credit >= MPPT_TICK_HZ) {
        readings_t readings;
        step_credit -= MPPT_TICK_HZ;
        observe_readings(&readings);
        meter_step(&readings, observe_darkness(&meter_report.mean));
    }
    led_show(now, ticks);
    telemetry_poll(&meter_report, ticks);
    saving_poll();
}
