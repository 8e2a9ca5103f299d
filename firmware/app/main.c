/* Start-up and the main loop, which does all that a tick must not wait for. */
#include "commands.h"
#include "control.h"
#include "field.h"
#include "mppt_link.h"
#include "port.h"
#include "restart.h"
#include "sensors.h"

extern uint32_t _scapture[], _ecapture[]; /* spare RAM, from the linker's script */

static mppt_link_t link;

static void start(void)
{
    static const uint8_t causes[] = {
        [PORT_RESET_POWER] = MPPT_RESET_POWER,
        [PORT_RESET_PIN] = MPPT_RESET_PIN,
        [PORT_RESET_OTHER] = MPPT_RESET_SOFTWARE,
        [PORT_RESET_WATCHDOG] = MPPT_RESET_WATCHDOG,
    };
    const port_reset_t reset = port_start();
    converter.reset_cause = causes[reset];
    converter.core_hz = port_core_hz();
    mppt_init(&converter.controller);
    converter.capture = mppt_capture_init(_scapture, (uintptr_t)_ecapture - (uintptr_t)_scapture);
    mppt_link_init(&link, &converter, board_commands);
    sensors_configure();
    field_start();
    converter.ready = port_start_control();
    restart_begin(&converter);
}

/* Nearly all that is outside the tick is inlined here, and none of it is in a hurry. */
#ifdef __clang__
__attribute__((minsize))
#endif
int main(void)
{
    uint32_t fed_at_ticks = 0;
    start();
    for (;;) {
        uint8_t byte;
        if (port_uart_read(&byte)) {
            mppt_link_receive(&link, byte);
        } else {
            port_sleep();
        }
        /* So a stop of either this loop or the control interrupt resets the chip. */
        const uint32_t ticks = mppt_converter_ticks(&converter);
        if (ticks != fed_at_ticks) {
            fed_at_ticks = ticks;
            port_feed_watchdog();
            mppt_link_poll(&link);
            restart_poll(&converter);
            field_poll(ticks);
        }
    }
}
