/* The Cortex-M core: interrupts, sleep, the cycle counter and bounded waits. */
#include "drivers.h"

/* No pass of a polling loop is shorter than 4 cycles, and the core is never faster than this. */
#define PASSES_PER_US ((BOARD_CORE_HZ + 3999999u) / 4000000u)

bool wait_for(const volatile uint32_t *reg, uint32_t mask, uint32_t value, uint32_t at_least_us)
{
    for (uint32_t passes = at_least_us * PASSES_PER_US; passes != 0u; passes--) {
        if ((*reg & mask) == value) {
            return true;
        }
    }
    return false;
}

void delay_us(uint32_t at_least_us)
{
    for (volatile uint32_t passes = at_least_us * PASSES_PER_US; passes != 0u; passes--) {
    }
}

void cycles_start(void)
{
    SYSTICK_LOAD = PORT_CYCLES_MASK;
    SYSTICK_VAL = 0;
    SYSTICK_CTRL = SYSTICK_CTRL_CLKSOURCE | SYSTICK_CTRL_ENABLE;
}

uint32_t port_cycles(void) { return PORT_CYCLES_MASK - SYSTICK_VAL; }

void irq_forget_all(void)
{
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        (&NVIC_ICER)[word] = (&NVIC_ICPR)[word] = UINT32_MAX;
    }
}

void irq_start(unsigned irq, unsigned priority)
{
    volatile uint32_t *word = &NVIC_IPR + irq / 4u; /* the M0+ allows no byte access here */
    const unsigned shift = irq % 4u * 8u;
    *word = (*word & ~(0xFFu << shift)) | priority << shift;
    __asm__ volatile("" ::: "memory"); /* what the handler reads is written by now */
    irq_enable(irq);
}

void port_hold_control(void)
{
    irq_disable(DMA_IRQ);
    __asm__ volatile("dsb\n isb" ::: "memory");
}

void port_release_control(void)
{
    __asm__ volatile("" ::: "memory");
    irq_enable(DMA_IRQ);
}
