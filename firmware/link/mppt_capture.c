#include "mppt_capture.h"

#include "mppt_link_config.h"

#define CAPTURE_ROW_WORDS (MPPT_LINK_CAPTURED_FIELDS + 1u)
#define CAPTURE_LEAST_BYTES 512u

mppt_capture_t *mppt_capture_init(uint32_t *memory, size_t bytes)
{
    mppt_capture_t *capture = (mppt_capture_t *)(void *)memory;
    if (bytes < CAPTURE_LEAST_BYTES) {
        return NULL;
    }
    capture->size = (uint32_t)((bytes - sizeof *capture) / sizeof(int32_t));
    capture->held_at_ticks = 0;
    mppt_capture_start(capture, MPPT_CAPTURE_WATCHING, 0);
    return capture;
}

void mppt_capture_start(mppt_capture_t *capture, mppt_capture_phase_t phase, uint32_t rows_after)
{
    capture->phase = (uint8_t)phase;
    capture->fault = MPPT_FAULT_NONE;
    capture->tripped = true; /* one that stands already has left nothing to see */
    capture->wrapped = false;
    capture->next = 0;
    capture->rows_after = capture->rows_left = rows_after;
}

static void capture_any_trip(mppt_capture_t *capture, const mppt_t *controller)
{
    const mppt_status_t now = mppt_status(controller);
    const bool tripped = now.state == MPPT_STATE_TRIPPED || now.state == MPPT_STATE_LOCKED;
    if (tripped && !capture->tripped && capture->fault == MPPT_FAULT_NONE) {
        capture->phase = MPPT_CAPTURE_FILLING;
        capture->fault = now.fault;
        capture->rows_after = capture->rows_left = capture->size / 32u; /* under a fifth of all */
    }
    capture->tripped = tripped;
}

void mppt_capture_tick(mppt_capture_t *capture, const mppt_t *controller,
                       const mppt_sample_t *sample, uint32_t duties, uint32_t ticks)
{
    if (!capture || capture->phase == MPPT_CAPTURE_HELD) {
        return;
    }
    int32_t *row = &capture->ring[capture->next];
#define CAPTURE_FIELD(member) *row++ = sample->member;
    MPPT_LINK_CAPTURED(CAPTURE_FIELD)
    *row = (int32_t)duties;
    capture->next += CAPTURE_ROW_WORDS;
    if (capture->next + CAPTURE_ROW_WORDS > capture->size) {
        capture->next = 0;
        capture->wrapped = true;
    }
    if (duties == 0u) { /* as after any trip; and a tick that switches has no time to look */
        capture_any_trip(capture, controller);
    } else {
        capture->tripped = false;
    }
    if (capture->phase == MPPT_CAPTURE_FILLING && --capture->rows_left == 0u) {
        capture->phase = MPPT_CAPTURE_HELD;
        capture->held_at_ticks = ticks;
    }
}
