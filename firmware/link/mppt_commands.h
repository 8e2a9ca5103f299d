/* What a host can ask of the converter. Nothing here knows how a request or its reply travels. */
#ifndef MPPT_COMMANDS_H
#define MPPT_COMMANDS_H

#include <stddef.h>

#include "mppt_converter.h"
#include "mppt_link_config.h"
#include "mppt_protocol.h"

/* A request's values, and then its reply's. Sharing them saves stack, so a command reads all that
 * it was given before it answers. */
#define MPPT_VALUES_MAX (MPPT_LINK_FIELDS + 10u)
typedef struct {
    uint8_t count;
    int32_t at[MPPT_VALUES_MAX];
} mppt_values_t;

static inline void mppt_answer(mppt_values_t *values, int32_t value)
{
    values->at[values->count++] = value;
}

typedef struct mppt_session mppt_session_t;

enum {
    MPPT_NEEDS_KEY = 1,   /* the first value is the session's key, and HIL is not under way */
    MPPT_NEEDS_HIL = 2,   /* HIL is under way */
    MPPT_NEEDS_READY = 4, /* the hardware has started */
    MPPT_NEEDS_HOLD = 8   /* it runs with the control interrupt held off */
};

/* One row of a table of commands. A row of zeros ends the table. */
typedef struct {
    uint8_t code, takes, needs; /* takes: how many values */
    mppt_reply_t (*run)(mppt_session_t *session, mppt_values_t *values);
} mppt_command_t;

struct mppt_session {
    mppt_converter_t *converter;
    const mppt_command_t *own_commands; /* the program's, beside the built-in ones; or NULL */
    uint32_t key;
    uint32_t heard_at_ticks;
    bool in_hil;
    bool manual; /* the host holds a duty or a voltage, and must keep talking */
    /* HIL steps a controller of its own, whose duty goes nowhere but into replies. */
    mppt_sample_t hil_sample;
    mppt_t hil_controller;
};

void mppt_session_init(mppt_session_t *session, mppt_converter_t *converter,
                       const mppt_command_t *own_commands);
mppt_reply_t mppt_session_run(mppt_session_t *session, uint8_t code, mppt_values_t *values);
/* Ends a manual mode, or a capture on request, whose host has gone silent. */
void mppt_session_poll(mppt_session_t *session);

#endif
