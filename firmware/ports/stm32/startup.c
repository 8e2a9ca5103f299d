/* The vector table, the C run-time set-up, and the two functions that compilers assume. */
#include "drivers.h"

extern uint32_t _estack[], _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
int main(void);
void Reset_Handler(void);
void run_main(void);

/* A vector left at 0 is never enabled; if taken all the same, it ends in the hard fault. */
__attribute__((section(".isr_vector"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void), (*system[12])(void);
    void (*irq[BOARD_LAST_IRQ + 1u])(void);
} vectors = {
    .stack = _estack,
    .reset = Reset_Handler,
    .nmi = nmi_handler,
    .hard_fault = fault_handler,
    .irq = {[DMA_IRQ] = control_interrupt,
            [BOARD_UART_IRQ] = uart_interrupt,
            BOARD_ADC_VECTORS(trip_interrupt)},
};

/* The volatile keeps the compiler from turning these loops into calls of themselves. */
__attribute__((used, noinline)) void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

__attribute__((used, noinline)) void *memset(void *to, int value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)to)[i] = (uint8_t)value;
    }
    return to;
}

/* The name that clang calls under -flto. Without it, zig would build and link its own library. */
__attribute__((used)) void __aeabi_memclr4(void *to, size_t size) { memset(to, 0, size); }

/* Naked, so that nothing is pushed before the family has woken its RAM. */
__attribute__((naked)) void Reset_Handler(void) { __asm__ volatile(WAKE_RAM "bl run_main"); }

/* A bootloader leaves its own vector table in place, and perhaps its interrupts on or masked. */
__attribute__((used)) void run_main(void)
{
    irq_forget_all();
    SCB_VTOR = (uintptr_t)&vectors;
    __asm__ volatile("dsb\n cpsie i" ::: "memory");
    memcpy(_sdata, _sidata, (uintptr_t)_edata - (uintptr_t)_sdata);
    memset(_sbss, 0, (uintptr_t)_ebss - (uintptr_t)_sbss);
    __asm__ volatile("" ::: "memory"); /* the compiler cannot know that those were main's */
    main();
    fault_handler();
}
