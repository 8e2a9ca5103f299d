/* The link, the board's commands and the record store on this computer, with no chip under them. */
#include "host_board.h"

#include "board.h"
#include "commands.h"
#include "port.h"
#include "sensors.h"

#define PAGE_WORDS 512u

mppt_converter_t converter;
mppt_link_t board_link;
int lock_depth;
uint32_t board_sensor_ids[MPPT_LINK_FIELDS];

/* A word that a power cut tore is unreadable on a chip with ECC, and garbage on one without. */
uint32_t board_flash[2u * PAGE_WORDS];
bool board_torn[2u * PAGE_WORDS];
bool board_has_ecc, board_is_switching, board_supply_is_low;
int board_words_to_power_cut = -1, board_erases, board_overwrites, board_stalls;

static uint8_t *sent;
static uint32_t cycles, capture_memory[500];

void mppt_hook_send(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *sent++ = bytes[i];
    }
}

void mppt_hook_hold(bool held) { lock_depth += held ? 1 : -1; }
uint32_t mppt_hook_cycles(void) { return cycles += 100u; }
void sensors_configure(void) {}

int32_t board_reference_gain_q16;
int32_t port_reference_gain_q16(void) { return board_reference_gain_q16; }

bool port_flash_read(uint32_t address, uint32_t *words, size_t count)
{
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        words[i] = board_flash[address / 4u + i];
        sound = sound && !(board_has_ecc && board_torn[address / 4u + i]);
    }
    return sound;
}

/* The count stays at 0, and nothing changes any more, once the power has gone. */
static void change(size_t at, uint32_t word)
{
    board_stalls += board_is_switching;
    if (board_words_to_power_cut != 0) {
        board_words_to_power_cut -= board_words_to_power_cut > 0;
        board_torn[at] = board_words_to_power_cut == 0;
        board_flash[at] ^= (board_flash[at] ^ word) & (board_torn[at] ? 0x5A5A5A5Au : 0xFFFFFFFFu);
    }
}

bool port_flash_erase(uint32_t page_address)
{
    if (board_supply_is_low) {
        return false;
    }
    board_erases++;
    for (size_t i = PAGE_WORDS; i-- > 0u;) {
        change(page_address / 4u + i, 0xFFFFFFFFu);
    }
    return true;
}

bool port_flash_program(uint32_t address, const uint32_t *words, size_t even_count)
{
    if (board_supply_is_low) {
        return false;
    }
    for (size_t i = 0, at = address / 4u; i < even_count; i++, at++) {
        const bool used = board_flash[at] != 0xFFFFFFFFu || (board_has_ecc && board_torn[at]);
        board_overwrites += used && board_words_to_power_cut != 0;
        change(at, words[i]);
    }
    return true;
}

void board_erase_calibration(void)
{
    board_words_to_power_cut = -1;
    board_reference_gain_q16 = 65536;
    port_flash_erase(0);
    port_flash_erase(4u * PAGE_WORDS);
    board_erases = board_overwrites = 0;
    for (unsigned k = 0; k < MPPT_LINK_FIELDS; k++) {
        board_sensor_ids[k] = 1;
    }
}

void board_change_sensor(unsigned field) { board_sensor_ids[field]++; }

void board_reset(uint8_t cause, bool ready)
{
    converter.reset_cause = cause;
    converter.ready = ready;
    converter.core_hz = 100000000u;
    converter.ticks = 0;
    converter.duty = 0;
    converter.sample = (mppt_sample_t){36000, 0, 51200, 25000, MPPT_NO_READING};
    mppt_init(&converter.controller);
    converter.capture = mppt_capture_init(capture_memory, sizeof capture_memory);
    mppt_link_init(&board_link, &converter, board_commands);
}

void board_set_output(int32_t v_out_mv) { converter.sample.v_out_mv = v_out_mv; }

void board_tick(uint32_t ticks)
{
    while (ticks--) {
        mppt_converter_step(&converter, &converter.sample);
        mppt_link_poll(&board_link);
    }
}

bool board_is_armed(void)
{
    return mppt_status(&converter.controller).state != MPPT_STATE_DISARMED;
}

size_t board_exchange(const uint8_t *received, size_t size, uint8_t *answer)
{
    sent = answer;
    for (size_t i = 0; i < size; i++) {
        mppt_link_receive(&board_link, received[i]);
    }
    return (size_t)(sent - answer);
}
