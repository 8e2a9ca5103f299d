#include "mppt_math.h"

#if defined(__ARM_ARCH_6M__)
MPPT_NOINLINE
int32_t mppt_scale(int32_t x, int32_t gain_q12)
{
    return (x >> 12) * gain_q12 + (((x & 4095) * gain_q12 + 2048) >> 12);
}

/* Exact: it multiplies by a reciprocal that is never too large, and repeats with what is left.
 * That takes a third of the instructions of a bit-by-bit division. */
int32_t mppt_divide(int32_t x, int32_t y)
{
    uint32_t top = (uint32_t)y, shift = 31;
    if (top >> 16 == 0) { top <<= 16; shift -= 16; }
    if (top >> 24 == 0) { top <<= 8; shift -= 8; }
    if (top >> 28 == 0) { top <<= 4; shift -= 4; }
    if (top >> 30 == 0) { top <<= 2; shift -= 2; }
    if (top >> 31 == 0) { top <<= 1; shift -= 1; }
    top = (top >> 16) + 1;
    uint32_t inverse = 92521 - (top * 61681 >> 16); /* 2^31 / top: a line, then Newton twice */
    inverse = inverse * ((0 - top * inverse) >> 16) >> 15;
    inverse = inverse * ((0 - top * inverse) >> 16) >> 15;

    uint32_t rest = (uint32_t)x, quotient = 0;
    do {
        uint32_t part = ((rest >> 16) * inverse + ((rest & 0xFFFF) * inverse >> 16)) >> shift;
        quotient += part;
        rest -= part * (uint32_t)y;
    } while (rest >> 2 >= (uint32_t)y);
    for (; rest >= (uint32_t)y; rest -= (uint32_t)y) {
        quotient++;
    }
    return (int32_t)quotient;
}

/* Exact too. If x has changed little, a step of Newton's method leaves the answer a few short. */
int32_t mppt_reciprocal_q30(int32_t x, int32_t last_q30)
{
    uint32_t y = (uint32_t)x, q = (uint32_t)last_q30;
    if ((y >> 2) * (q >> 8) - (63u << 14) >= 1u << 15 || q >> 16 != 0) {
        return mppt_divide(1 << 30, x);
    }
    q += (uint32_t)((((int32_t)((1u << 30) - y * q) >> 12) * last_q30) >> 18);
    for (uint32_t rest = (1u << 30) - y * q; rest >= y; rest -= y) {
        q++;
    }
    return (int32_t)q;
}
#endif

MPPT_NOINLINE
int32_t mppt_ratio_q8(int32_t part, int32_t whole)
{
    int32_t size = mppt_abs(part);
    int32_t ratio = 127 * 256;
    if ((size >> 7) < whole) {
        ratio = size < (1 << 23) ? mppt_divide(size << 8, whole) : mppt_divide(size, whole >> 8);
        ratio = mppt_min(ratio, 127 * 256);
    }
    return part < 0 ? -ratio : ratio;
}

int32_t mppt_sqrt(int32_t x)
{
    if (x <= 0) {
        return 0;
    }
    uint32_t mantissa = (uint32_t)x;
    unsigned halvings = 0;
#if defined(__GNUC__) && defined(__ARM_FEATURE_CLZ)
    halvings = (unsigned)__builtin_clz(mantissa) / 2;
    mantissa <<= 2 * halvings;
#else
    if (mantissa >> 16 == 0) { mantissa <<= 16; halvings += 8; }
    if (mantissa >> 24 == 0) { mantissa <<= 8; halvings += 4; }
    if (mantissa >> 28 == 0) { mantissa <<= 4; halvings += 2; }
    if (mantissa >> 30 == 0) { mantissa <<= 2; halvings += 1; }
#endif
    /* A parabola through the roots of 1/4, 9/16 and 1. */
    uint32_t m = mantissa >> 16;
    uint32_t root = 16852 + ((m * (68657 - ((m * 19973) >> 16))) >> 16);
    return (int32_t)(root >> halvings);
}
