#include "mppt_commands.h"

#include "mppt_crc.h"
#include "mppt_hooks.h"

#define CYCLES_MASK 0xFFFFFFu
#define MANUAL_SILENCE_TICKS (2u * MPPT_TICK_HZ)

/* Every field of a sample is an int32_t. */
static int32_t *field(mppt_sample_t *sample, unsigned number)
{
    return (int32_t *)(void *)((char *)sample + number * sizeof(int32_t));
}

static void stop(mppt_session_t *session)
{
    mppt_hook_hold(true);
    mppt_disarm(&session->converter->controller);
    mppt_hook_hold(false);
    session->manual = session->converter->should_track = false;
}

static mppt_reply_t hello(mppt_session_t *session, mppt_values_t *values)
{
    const mppt_converter_t *converter = session->converter;
    /* A new key for each session, so that a recording of an old one cannot arm the converter. */
    uint32_t seed[] = {session->key, mppt_converter_ticks(converter), mppt_hook_cycles()};
    session->key = mppt_crc32(seed, sizeof seed);
    if (session->manual) { /* whoever held that duty or voltage has gone */
        stop(session);
    }
    session->in_hil = false;
    mppt_answer(values, MPPT_LINK_VERSION);
    mppt_answer(values, MPPT_LINK_BOARD_ID);
    mppt_answer(values, MPPT_LINK_MODEL_ID);
    mppt_answer(values, MPPT_LINK_CONFIG_ID);
    mppt_answer(values, MPPT_TICK_HZ);
    mppt_answer(values, (int32_t)converter->core_hz);
    mppt_answer(values, converter->reset_cause);
    mppt_answer(values, converter->ready);
    mppt_answer(values, (int32_t)session->key);
    static const uint8_t codes[] = {MPPT_LINK_CHANNEL_CODES};
    for (unsigned k = MPPT_LINK_FIXED_FIELDS; k < sizeof codes; k++) {
        mppt_answer(values, codes[k]);
    }
    return MPPT_REPLY_DONE;
}

static mppt_reply_t report(mppt_session_t *session, mppt_values_t *values)
{
    mppt_converter_t *converter = session->converter;
    const mppt_status_t now = mppt_status(&converter->controller);
    for (unsigned k = 0; k < MPPT_LINK_FIELDS; k++) {
        const bool fitted = MPPT_LINK_FITTED >> k & 1u;
        mppt_answer(values, fitted ? *field(&converter->sample, k) : MPPT_NO_READING);
    }
    mppt_answer(values, converter->duty);
    mppt_answer(values, now.state);
    mppt_answer(values, now.fault);
    const mppt_charging_t charging = mppt_charging(&converter->controller);
    const int32_t of_charger =
        MPPT_LINK_HAS_STAGES ? (1 + charging.stage) | charging.holds << 8 : 0;
    mppt_answer(values, now.limit | of_charger << 8);
    mppt_answer(values, now.warnings);
    mppt_answer(values, now.v_ref_mv);
    mppt_answer(values, (int32_t)converter->ticks);
    mppt_answer(values, converter->worst_tick_cycles);
    mppt_answer(values, converter->overruns);
    if (MPPT_LINK_SYNCHRONOUS) {
        mppt_answer(values, mppt_rectifier_duty(&converter->controller));
    }
    return MPPT_REPLY_DONE;
}

static mppt_reply_t disarm(mppt_session_t *session, mppt_values_t *values)
{
    (void)values;
    stop(session);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t hil_begin(mppt_session_t *session, mppt_values_t *values)
{
    (void)values;
    stop(session);
    session->in_hil = true;
    for (unsigned k = 0; k < MPPT_LINK_FIELDS; k++) {
        *field(&session->hil_sample, k) = 0;
    }
    mppt_init(&session->hil_controller);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t hil_arm(mppt_session_t *session, mppt_values_t *values)
{
    (void)values;
    mppt_arm(&session->hil_controller);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t hil_step(mppt_session_t *session, mppt_values_t *values)
{
    for (unsigned k = 0; k < MPPT_LINK_FIELDS; k++) {
        int32_t *value = field(&session->hil_sample, k);
        *value = (int32_t)((uint32_t)*value + (uint32_t)values->at[k]);
    }
    const uint32_t start = mppt_hook_cycles();
    const uint16_t duty = mppt_step(&session->hil_controller, &session->hil_sample);
    const uint32_t cycles = (mppt_hook_cycles() - start) & CYCLES_MASK;
    mppt_answer(values, duty);
    mppt_answer(values, (int32_t)cycles);
    mppt_answer(values, mppt_rectifier_duty(&session->hil_controller));
    return MPPT_REPLY_DONE;
}

static mppt_reply_t arm_tracking(mppt_session_t *session, mppt_values_t *values)
{
    (void)values;
    session->manual = false;
    session->converter->should_track = true;
    mppt_arm(&session->converter->controller);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t arm_duty(mppt_session_t *session, mppt_values_t *values)
{
    if ((uint32_t)values->at[1] > UINT16_MAX) {
        return MPPT_REPLY_OUT_OF_RANGE;
    }
    session->manual = true;
    session->converter->should_track = false;
    mppt_arm_duty(&session->converter->controller, (uint16_t)values->at[1]);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t arm_voltage(mppt_session_t *session, mppt_values_t *values)
{
    if (values->at[1] < 0) {
        return MPPT_REPLY_OUT_OF_RANGE;
    }
    session->manual = true;
    session->converter->should_track = false;
    mppt_arm_voltage(&session->converter->controller, values->at[1]);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t set_voltage_limit(mppt_session_t *session, mppt_values_t *values)
{
    if (values->at[1] < 0) {
        return MPPT_REPLY_OUT_OF_RANGE;
    }
    mppt_set_voltage_limit(&session->converter->controller, values->at[1]);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t start_capture(mppt_session_t *session, mppt_values_t *values)
{
    mppt_capture_t *capture = session->converter->capture;
    const uint32_t phase = (uint32_t)values->at[0], rows = (uint32_t)values->at[1];
    if (!capture || phase >= MPPT_CAPTURE_HELD || rows - 1u >= capture->size) {
        return MPPT_REPLY_OUT_OF_RANGE;
    }
    mppt_capture_start(capture, (mppt_capture_phase_t)phase, rows);
    return MPPT_REPLY_DONE;
}

static mppt_reply_t get_capture(mppt_session_t *session, mppt_values_t *values)
{
    const mppt_capture_t *capture = session->converter->capture;
    if (capture) {
        mppt_answer(values, capture->phase);
        mppt_answer(values, capture->fault);
        mppt_answer(values, MPPT_LINK_CAPTURED_BITS);
        mppt_answer(values, (int32_t)capture->size);
        mppt_answer(values, (int32_t)capture->next);
        mppt_answer(values, capture->wrapped);
        mppt_answer(values, (int32_t)capture->rows_after);
        mppt_answer(values, (int32_t)capture->held_at_ticks);
    }
    return MPPT_REPLY_DONE;
}

static mppt_reply_t read_capture(mppt_session_t *session, mppt_values_t *values)
{
    const mppt_capture_t *capture = session->converter->capture;
    uint32_t at = (uint32_t)values->at[0];
    while (capture && at < capture->size && values->count < MPPT_VALUES_MAX) {
        mppt_answer(values, capture->ring[at++]);
    }
    return values->count > 0u ? MPPT_REPLY_DONE : MPPT_REPLY_OUT_OF_RANGE;
}

#define DRIVES (MPPT_NEEDS_KEY | MPPT_NEEDS_READY | MPPT_NEEDS_HOLD)
static const mppt_command_t built_in[] = {
    {MPPT_COMMAND_HIL_STEP, MPPT_LINK_FIELDS, MPPT_NEEDS_HIL | MPPT_NEEDS_HOLD, hil_step},
    {MPPT_COMMAND_HIL_ARM, 0, MPPT_NEEDS_HIL, hil_arm},
    {MPPT_COMMAND_HIL_BEGIN, 0, 0, hil_begin},
    {MPPT_COMMAND_HELLO, 0, 0, hello},
    {MPPT_COMMAND_STATUS, 0, MPPT_NEEDS_HOLD, report},
    {MPPT_COMMAND_DISARM, 0, 0, disarm},
    {MPPT_COMMAND_ARM, 1, DRIVES, arm_tracking},
    {MPPT_COMMAND_ARM_DUTY, 2, DRIVES, arm_duty},
    {MPPT_COMMAND_ARM_VOLTAGE, 2, DRIVES, arm_voltage},
    {MPPT_COMMAND_SET_VOLTAGE_LIMIT, 2, DRIVES, set_voltage_limit},
    {MPPT_COMMAND_START_CAPTURE, 2, MPPT_NEEDS_HOLD, start_capture},
    {MPPT_COMMAND_GET_CAPTURE, 0, MPPT_NEEDS_HOLD, get_capture},
    {MPPT_COMMAND_READ_CAPTURE, 1, 0, read_capture},
    {0, 0, 0, NULL},
};

static const mppt_command_t *look_up(const mppt_command_t *table, uint8_t code)
{
    while (table && table->run && table->code != code) {
        table++;
    }
    return table && table->run ? table : NULL;
}

void mppt_session_init(mppt_session_t *session, mppt_converter_t *converter,
                       const mppt_command_t *own_commands)
{
    session->converter = converter;
    session->own_commands = own_commands;
    session->key = 0;
    session->in_hil = false;
    session->manual = false;
}

mppt_reply_t mppt_session_run(mppt_session_t *session, uint8_t code, mppt_values_t *values)
{
    const mppt_command_t *command = look_up(built_in, code);
    command = command ? command : look_up(session->own_commands, code);
    const uint8_t given = values->count;
    values->count = 0;
    session->heard_at_ticks = mppt_converter_ticks(session->converter);
    if (!command || given != command->takes) {
        return MPPT_REPLY_BAD_REQUEST;
    }
    if (command->needs & MPPT_NEEDS_KEY && (uint32_t)values->at[0] != session->key) {
        return MPPT_REPLY_WRONG_KEY;
    }
    if (command->needs & (session->in_hil ? MPPT_NEEDS_KEY : MPPT_NEEDS_HIL)) {
        return MPPT_REPLY_WRONG_MODE;
    }
    if (command->needs & MPPT_NEEDS_READY && !session->converter->ready) {
        return MPPT_REPLY_NOT_READY;
    }
    /* One byte, which the interrupt can only change to the same value: it needs no hold. */
    mppt_capture_t *capture = session->converter->capture;
    if (capture && capture->phase == MPPT_CAPTURE_WAITING) {
        capture->phase = MPPT_CAPTURE_FILLING;
    }
    if (!(command->needs & MPPT_NEEDS_HOLD)) {
        return command->run(session, values);
    }
    mppt_hook_hold(true);
    const mppt_reply_t reply = command->run(session, values);
    mppt_hook_hold(false);
    return reply;
}

void mppt_session_poll(mppt_session_t *session)
{
    const uint32_t now_ticks = mppt_converter_ticks(session->converter);
    mppt_capture_t *capture = session->converter->capture;
    if (now_ticks - session->heard_at_ticks <= MANUAL_SILENCE_TICKS) {
        return;
    }
    if (session->manual) {
        stop(session);
    }
    if (capture && capture->phase != MPPT_CAPTURE_WATCHING && capture->fault == MPPT_FAULT_NONE) {
        mppt_hook_hold(true);
        mppt_capture_start(capture, MPPT_CAPTURE_WATCHING, 0);
        mppt_hook_hold(false);
    }
}
