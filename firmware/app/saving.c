#include "saving.h"

#include "board.h"
#include "control.h"
#include "events.h"
#include "meter.h"
#include "port.h"
#include "records.h"
#include "set_points.h"

#define CHECKPOINT_S (3600u * (10000u / BOARD_FLASH_CYCLES))

/* The two pages share the erases. A twentieth of them is there from the start, nine tenths are
 * earned over 20 years, and the rest is left for calibrations. */
#define ERASES (2u * BOARD_FLASH_CYCLES)
#define FIRST_ERASES (ERASES / 20u)
#define SECONDS_PER_ERASE (20u * 8766u * 3600u / (ERASES / 10u * 9u))

static struct {
    uint8_t wanted; /* an urgency_t */
    uint8_t failures; /* in a row; each doubles the wait */
    uint32_t next_checkpoint_s, next_stop_s, next_try_s; /* none comes before these times */
} saving;

void saving_start(void) { saving.next_checkpoint_s = meter_report.counters.clock_s + CHECKPOINT_S; }

void saving_request(urgency_t urgency)
{
    saving.wanted = urgency > saving.wanted ? (uint8_t)urgency : saving.wanted;
}

/* Power often goes soon after a stop. But a BMS that opens and closes all day is no reason to
 * write, and the controller passes through the night's state at every start. */
static void notice_stop(unsigned activity, uint32_t clock_s)
{
    if (activity == ACTIVITY_DISARMED) {
        saving_request(SAVE_WHEN_STOPPED);
    } else if (clock_s >= saving.next_stop_s &&
               (activity != ACTIVITY_NIGHT || meter_report.counters.is_dark)) {
        saving.next_stop_s = clock_s + CHECKPOINT_S / 2u;
        saving_request(SAVE_WHEN_STOPPED);
    }
}

static bool flash_is_spent(uint32_t clock_s)
{
    const uint32_t earned = (uint32_t)mppt_divide((int32_t)(clock_s >> 1), SECONDS_PER_ERASE / 2u);
    return records_erases() > FIRST_ERASES + earned;
}

/* The counters go first, so that no entry of the log is later than the stored clock. */
static void save(uint32_t clock_s)
{
    if (meter_save() && events_save() && set_points_save()) {
        saving.wanted = SAVE_NOT;
        saving.failures = 0;
        saving_start();
    } else { /* the supply is low, or the flash has failed */
        saving.next_try_s = clock_s + (1u << saving.failures);
        saving.failures = (uint8_t)(saving.failures + (1u << saving.failures < CHECKPOINT_S));
    }
}

void saving_poll(void)
{
    const uint32_t clock_s = meter_report.counters.clock_s;
    const bool runs = is_charging(&meter_report.condition);
    if (clock_s >= saving.next_checkpoint_s) {
        saving_request(SAVE_SOON);
    } else if (!runs && meter_has_news()) {
        notice_stop(meter_report.condition.activity, clock_s);
    }
    /* A duty or a voltage that a host holds is never interrupted. */
    const bool may_pause = saving.wanted == SAVE_SOON && converter.should_track;
    if (saving.wanted == SAVE_NOT || clock_s < saving.next_try_s || (runs && !may_pause)) {
        return;
    }
    if (flash_is_spent(clock_s)) {
        saving.next_try_s = clock_s + 60u;
        return;
    }
    port_hold_control();
    if (control_may_stall()) {
        save(clock_s);
    } else if (may_pause) {
        mppt_pause(&converter.controller);
    }
    port_release_control();
}
