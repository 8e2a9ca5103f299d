#include "control.h"

#include "board.h"
#include "port.h"
#include "ripple.h"
#include "sensors.h"

mppt_converter_t converter;

typedef struct {
    uint16_t main, rectifier;
} duties_t;
static const duties_t off = {0, 0};
static duties_t in_force, next;

static uint32_t nearest_pulse(uint16_t duty)
{
    const uint32_t counts = (duty * BOARD_PWM_COUNTS + 0x8000u) >> 16;
    return counts < BOARD_LONGEST_PULSE ? counts : BOARD_LONGEST_PULSE;
}

static void apply(const duties_t *duties)
{
    in_force.main = duties->main;
    in_force.rectifier = duties->rectifier;
    port_set_gates(nearest_pulse(duties->main), nearest_pulse(duties->rectifier));
}

static mppt_fault_t cause_of(unsigned trips)
{
    return trips & PORT_TRIP_SUPPLY    ? MPPT_FAULT_SUPPLY
           : trips & PORT_TRIP_BREAK   ? MPPT_FAULT_BREAK_INPUT
           : trips & PORT_TRIP_CURRENT ? MPPT_FAULT_OVER_CURRENT
                                       : MPPT_FAULT_OVER_VOLTAGE;
}

void control_interrupt(void)
{
    const uint32_t started = port_cycles();
    const unsigned trips = port_take_trips();
    const uint16_t duty_on_a_diode = in_force.rectifier == 0u ? in_force.main : 0u;

    /* A duty acts one tick after its sample, however long its step took, as in the simulator. */
    apply(trips ? &off : &next);
    if (trips) {
        mppt_trip(&converter.controller, cause_of(trips));
    }
    sensors_read(&converter.sample);
    if (sensors_heatsink_is_hot()) {
        mppt_trip(&converter.controller, MPPT_FAULT_OVER_TEMPERATURE);
    }
    ripple_correct(&converter.sample, duty_on_a_diode);
    converter.duty = mppt_step(&converter.controller, &converter.sample);
    next.main = converter.duty;
    next.rectifier = mppt_rectifier_duty(&converter.controller);

    /* With the gates off a late tick is harmless, and expected: HIL and flash writes delay it. */
    if ((next.main | next.rectifier) != 0 && port_tick_is_due()) {
        mppt_trip(&converter.controller, MPPT_FAULT_OVERRUN);
        if (converter.overruns < UINT16_MAX) {
            converter.overruns++;
        }
        converter.duty = next.main = next.rectifier = 0;
    }
    if ((next.main | next.rectifier) == 0 &&
        mppt_status(&converter.controller).state != MPPT_STATE_RUNNING) {
        apply(&off); /* a trip or a disarming does not wait for the next tick */
    }

    converter.ticks++;
    mppt_capture_tick(converter.capture, &converter.controller, &converter.sample,
                      in_force.main | (uint32_t)in_force.rectifier << 16, converter.ticks);
    port_drive_charge_pump((converter.ticks & BOARD_CHARGE_PUMP_TICKS) != 0u);
    const uint32_t cycles = (port_cycles() - started) & PORT_CYCLES_MASK;
    if (cycles > converter.worst_tick_cycles) {
        converter.worst_tick_cycles = cycles < UINT16_MAX ? (uint16_t)cycles : UINT16_MAX;
    }
}

bool control_may_stall(void)
{
    const bool captures = converter.capture && converter.capture->phase == MPPT_CAPTURE_FILLING;
    return !captures && (in_force.main | in_force.rectifier | next.main | next.rectifier) == 0 &&
           mppt_status(&converter.controller).state != MPPT_STATE_RUNNING;
}
