/* The codes of the serial protocol. Each command: its values -> those of its reply. */
#ifndef MPPT_PROTOCOL_H
#define MPPT_PROTOCOL_H

#define MPPT_LINK_VERSION 1

enum {
    MPPT_COMMAND_HELLO = 0x01, /* -> version, 3 ids, 2 rates, reset cause, ready, key, channels */
    MPPT_COMMAND_STATUS,       /* -> sample, duty, mppt_status_t, 3 counts, any rectifier's duty */
    MPPT_COMMAND_DISARM,
    MPPT_COMMAND_GET_CALIBRATION, /* channel -> gain, offset, sensor, gain with no correction */
    MPPT_COMMAND_HIL_BEGIN,
    MPPT_COMMAND_HIL_ARM,
    MPPT_COMMAND_HIL_STEP, /* the change in each field of the sample -> duty, cycles, rectifier */
    /* These act on the power stage, so their first value is the session's key. */
    MPPT_COMMAND_ARM,               /* key */
    MPPT_COMMAND_ARM_DUTY,          /* key, duty x 65536 */
    MPPT_COMMAND_ARM_VOLTAGE,       /* key, panel mV */
    MPPT_COMMAND_SET_VOLTAGE_LIMIT, /* key, output mV */
    MPPT_COMMAND_SET_CALIBRATION,   /* key, channel, gain, offset */
    MPPT_COMMAND_CHANGE_SET_POINT,  /* key, name, value */
    /* These read what a board keeps. */
    MPPT_COMMAND_GET_SET_POINT, /* name -> value, built, lowest, highest, stored */
    MPPT_COMMAND_GET_COUNTERS,  /* -> 3 energies, 2 peaks, days, seconds */
    MPPT_COMMAND_GET_EVENT,     /* age -> number, seconds, cause, count, 3 readings; or nothing */
    /* The capture. */
    MPPT_COMMAND_START_CAPTURE, /* phase, rows after the trigger */
    MPPT_COMMAND_GET_CAPTURE,   /* -> phase, fault, fields, 5 counts; or nothing, with no memory */
    MPPT_COMMAND_READ_CAPTURE,  /* a word of the ring -> the words from there on */
    MPPT_COMMANDS_END
};

/* The top bit sets replies apart from commands, so neither end acts on its own echo. */
typedef enum {
    MPPT_REPLY_DONE = 0x80,
    MPPT_REPLY_DAMAGED,
    MPPT_REPLY_NO_SESSION, /* with the reset cause */
    MPPT_REPLY_OUT_OF_ORDER,
    MPPT_REPLY_BAD_REQUEST,
    MPPT_REPLY_WRONG_KEY,
    MPPT_REPLY_WRONG_MODE,
    MPPT_REPLY_OUT_OF_RANGE,
    MPPT_REPLY_FLASH_FAILED,
    MPPT_REPLY_NOT_READY
} mppt_reply_t;

#endif
