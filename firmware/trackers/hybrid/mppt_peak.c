#include "mppt_peak.h"

#include "mppt_net.h"

enum { PROVING_CYCLES = 12 };

static int32_t trim_mv(const mppt_peak_t *k, const mppt_trim_t *trim)
{
    return (trim->shift + mppt_scale(trim->tilt, k->loading_q12)) >> 8;
}

MPPT_NOINLINE
static void set_trim(mppt_trim_t *trim, const mppt_settings_t *c, int32_t shift, int32_t tilt)
{
    trim->shift = mppt_within(shift, c->trim_bound_mv << 8);
    trim->tilt = mppt_within(tilt, c->trim_bound_mv << 6);
}

void mppt_peak_ask_net(mppt_peak_t *k, const mppt_settings_t *c, const mppt_sample_t *s,
                       int32_t i_ma)
{
    int32_t v_mv = c->constant_v_mp_mv > 0
                       ? c->constant_v_mp_mv
                       : mppt_predict(i_ma, s->temp_mdegc, s->irradiance_w_m2).v_mp_mv;
    k->model_mv = mppt_clamp(v_mv, c->v_ref_min_mv, c->v_pv_max_mv);
    k->loading_q12 = mppt_min(mppt_scale(i_ma, c->w_m2_per_ma_q12), 1500) * 8 - 4096;
}

MPPT_NOINLINE
int32_t mppt_peak_even_mv(const mppt_peak_t *k, const mppt_trim_t *trim)
{
    return mppt_max(k->model_mv + trim_mv(k, trim), k->model_mv / 2 + 1);
}

void mppt_peak_learn_trim(mppt_peak_t *k, const mppt_settings_t *c, int32_t elapsed_ms)
{
    if (k->shaded) {
        return;
    }
    int32_t rate_q12 = mppt_min((c->learning_q16 * elapsed_ms) >> 4, 1024);
    int32_t update = mppt_scale(k->offset_mv * 256, rate_q12), before_mv = trim_mv(k, &k->trim);
    set_trim(&k->trim, c, k->trim.shift + update,
             k->trim.tilt + mppt_scale(update, k->loading_q12));
    int32_t learnt_mv = trim_mv(k, &k->trim) - before_mv;
    k->offset_mv -= learnt_mv;
    k->predicted_mv += learnt_mv;
    if (k->proving_cycles > 0) {
        k->proving_cycles--;
        int32_t shift = mppt_min(k->trim.shift + k->offset_mv * 256, k->proven_trim.shift);
        set_trim(&k->proven_trim, c, shift, k->proven_trim.tilt);
    }
}

/* The open-circuit voltage tells within 9 % where the even peak is, with no thermometer. */
static void check_against_open_circuit(mppt_peak_t *k, const mppt_settings_t *c, int32_t open_mv)
{
    mppt_trim_t *trim = &k->proven_trim;
    int32_t rough_mv = mppt_scale(open_mv, c->v_mp_per_v_oc_q12);
    int32_t miss_mv = rough_mv - mppt_peak_even_mv(k, trim);
    if (11 * mppt_abs(miss_mv) > rough_mv) {
        set_trim(trim, c, trim->shift + miss_mv * 256, trim->tilt);
    }
}

void mppt_peak_land(mppt_peak_t *k, const mppt_settings_t *c, const mppt_probe_t *probe)
{
    const mppt_point_t *best = &probe->best;
    bool dim = best->power < c->power_dim, moved = mppt_probe_moved(probe);
    bool thorough = probe->plan & MPPT_PROBE_THOROUGH, was_shaded = k->shaded;
    if (probe->open_mv > 0 && !dim) {
        check_against_open_circuit(k, c, probe->open_mv);
    }
    int32_t even_mv = mppt_peak_even_mv(k, &k->proven_trim);
    int32_t v_mv = best->v_mv;
    if (dim) { /* a probe then sees only noise: trust the net, and the dither near it */
        v_mv = mppt_clamp(probe->home.v_mv, even_mv - (even_mv >> 3), even_mv);
    }
    /* On a long string, age alone takes the peak down by a good part of a rung. */
    int32_t below_mv = dim ? 0 : even_mv - v_mv;
    bool bypassed = 3 * below_mv > probe->range.rung_mv && 14 * below_mv > even_mv;
    int32_t most_power = mppt_power(v_mv, mppt_max(probe->most_i_ma - c->i_dark_ma, 0));
    /* A brighter substring shows in the current below, or else by lifting the peak far. */
    bool brighter = !dim && (most_power > mppt_scale(best->power, c->even_current_q12) ||
                             -10 * below_mv > even_mv);
    k->sharp = brighter || (k->sharp && !dim && !moved && probe->rival_power[MPPT_BELOW] == 0);
    k->shaded = bypassed || brighter || (was_shaded && !dim && !thorough);

    if (k->shaded || was_shaded || dim || moved) { /* what was learnt since may be shade */
        set_trim(&k->trim, c, k->proven_trim.shift, k->proven_trim.tilt);
    }
    if (!moved && !dim && v_mv <= probe->range.lowest_mv) {
        v_mv = mppt_min(mppt_peak_mv(k), v_mv); /* it is still out of reach */
    }
    k->share_q12 = bypassed ? mppt_ratio_q8(best->v_mv << 4, even_mv) : 4096;
    k->offset_mv = v_mv - k->predicted_mv;
}

void mppt_peak_predict_anew(mppt_peak_t *k, const mppt_settings_t *c, bool is_even)
{
    int32_t v_mv = mppt_peak_mv(k);
    k->predicted_mv = mppt_scale(mppt_peak_even_mv(k, &k->trim), k->share_q12);
    k->offset_mv = v_mv - k->predicted_mv;
    if (is_even) {
        set_trim(&k->proven_trim, c, k->trim.shift + k->offset_mv * 256, k->trim.tilt);
        k->proving_cycles = PROVING_CYCLES;
    }
}
