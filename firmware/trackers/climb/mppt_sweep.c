#include "mppt_sweep.h"

#include "mppt_math.h"
#include "mppt_tracking.h"

void mppt_sweep_start(mppt_sweep_t *w, int32_t v_home_mv, int32_t home_power)
{
    w->direction = 1;
    w->v_ref_mv = w->best_v_mv = w->reached_mv = v_home_mv;
    w->best_power = home_power + (home_power >> 7); /* so that noise alone does not win */
    w->ticks_at_end = 0;
}

int32_t mppt_sweep_step(mppt_sweep_t *w, const mppt_settings_t *c, const mppt_sample_t *s)
{
    int32_t power = mppt_power(s->v_pv_mv, s->i_pv_ma);
    if (power > w->best_power) {
        w->best_power = power;
        w->best_v_mv = s->v_pv_mv;
    }
    int32_t v_next_mv = w->v_ref_mv + w->direction * c->sweep_mv_per_tick;
    w->v_ref_mv = mppt_clamp(v_next_mv, mppt_lowest_reference_mv(c, s), c->v_pv_max_mv);
    /* The panel may be far behind its reference. */
    bool advances = w->direction * (s->v_pv_mv - w->reached_mv) > c->v_rising_mv;
    w->reached_mv = advances ? s->v_pv_mv : w->reached_mv;
    w->ticks_at_end = advances || w->v_ref_mv == v_next_mv ? 0 : w->ticks_at_end + 1;

    int32_t power_bound = w->direction > 0 ? mppt_power(c->sweep_top_mv, s->i_pv_ma)
                                           : mppt_power(s->v_pv_mv, c->i_brightest_ma);
    if (power_bound <= w->best_power || w->ticks_at_end > 4 * c->settle_ticks) {
        w->direction = w->direction > 0 ? -1 : 0;
        w->v_ref_mv = w->direction < 0 ? mppt_min(s->v_pv_mv, w->best_v_mv) : w->best_v_mv;
        w->reached_mv = s->v_pv_mv;
        w->ticks_at_end = 0;
    }
    return w->v_ref_mv;
}
