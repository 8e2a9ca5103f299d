/* Integer helpers. Nothing here needs more than 32 bits. */
#ifndef MPPT_MATH_H
#define MPPT_MATH_H

#include <stdint.h>

/* For a function that, inlined, would cost flash, or cost the usual tick registers and stack. */
#if defined(__GNUC__) && defined(__arm__)
#define MPPT_NOINLINE __attribute__((noinline))
#define MPPT_RARELY(condition) __builtin_expect(condition, 0)
#else
#define MPPT_NOINLINE
#define MPPT_RARELY(condition) (condition)
#endif

enum { MPPT_Q12 = 1 << 12, MPPT_ONE_DUTY = 1 << 16 };

static inline int32_t mppt_min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t mppt_max(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t mppt_abs(int32_t x) { return x < 0 ? -x : x; }

static inline int32_t mppt_clamp(int32_t x, int32_t low, int32_t high)
{
    return mppt_min(mppt_max(x, low), high);
}

static inline int32_t mppt_within(int32_t x, int32_t bound) { return mppt_clamp(x, -bound, bound); }

/* The same for a value that is almost always in range: that takes one comparison. */
static inline int32_t mppt_guard(int32_t x, int32_t low, int32_t high)
{
    if (MPPT_RARELY((uint32_t)x - (uint32_t)low > (uint32_t)high - (uint32_t)low)) {
        return x < low ? low : high;
    }
    return x;
}

static inline int32_t mppt_guard_size(int32_t x, int32_t bound)
{
    return mppt_guard(x, -bound, bound);
}

/* x * gain / 4096, rounded, for |gain| < 2^19. Only the result has to fit. */
#if defined(__ARM_ARCH_6M__) /* no long multiply */
int32_t mppt_scale(int32_t x, int32_t gain_q12);
#else
static inline int32_t mppt_scale(int32_t x, int32_t gain_q12)
{
    return (int32_t)(((int64_t)x * gain_q12 + 2048) >> 12);
}
#endif

/* The same rounded down, which is quicker. */
static inline int32_t mppt_times(int32_t x, int32_t gain_q12)
{
#if defined(__ARM_ARCH_6M__) /* the same value from two short products */
    return (x >> 12) * gain_q12 + (((x & 4095) * gain_q12) >> 12);
#else
    return (int32_t)(((int64_t)x * gain_q12) >> 12);
#endif
}

/* For x >= 0 and y > 0. */
#if defined(__ARM_ARCH_6M__) /* no divider */
int32_t mppt_divide(int32_t x, int32_t y);
#else
static inline int32_t mppt_divide(int32_t x, int32_t y)
{
    return (int32_t)((uint32_t)x / (uint32_t)y);
}
#endif

/* 2^30 / x, for 256 <= x < 2^20. A core with no divider starts from the last answer. */
#if defined(__ARM_ARCH_6M__)
int32_t mppt_reciprocal_q30(int32_t x, int32_t last_q30);
#else
static inline int32_t mppt_reciprocal_q30(int32_t x, int32_t last_q30)
{
    return (void)last_q30, mppt_divide(1 << 30, x);
}
#endif

/* 4096 over a duty that is x 65536; a duty below 1/32 counts as that. */
static inline int32_t mppt_per_duty_q12(int32_t duty)
{
    return mppt_divide(MPPT_Q12 * MPPT_ONE_DUTY, mppt_max(duty, MPPT_ONE_DUTY / 32));
}

/* Move `*mean` a share of the way to x. */
static inline int32_t mppt_follow(int32_t *mean, int32_t x, int32_t share_q12)
{
    return *mean += mppt_scale(x - *mean, share_q12);
}

/* Power in units of 1.024 mW, below 2^24, for 0 <= v < 2^18 and 0 <= i < 2^16. */
static inline int32_t mppt_power(int32_t v_mv, int32_t i_ma)
{
    return (int32_t)((((uint32_t)v_mv >> 2) * (uint32_t)i_ma) >> 8);
}

/* The current that carries an mppt_power() at a voltage. */
static inline int32_t mppt_current_ma(int32_t power, int32_t v_mv)
{
    return mppt_divide(power << 7, (v_mv >> 3) + 1);
}

/* part / whole x 256 for whole > 0, held within +-127 x 256. */
int32_t mppt_ratio_q8(int32_t part, int32_t whole);

/* A continuous, rising square root, good to 1 %; 0 for x <= 0. */
int32_t mppt_sqrt(int32_t x);

#endif
