#include "mppt_rectifier.h"

#include "mppt_stage.h"

enum {
    KEEP_CHARGED_TICKS = MPPT_TICK_HZ / 50,
    HOLD_TICKS = MPPT_TICK_HZ / 500,
    CHARGE_TICKS = MPPT_TICK_HZ / 1000
};

void mppt_rectifier_start(mppt_rectifier_t *r)
{
    r->duty = 0;
    r->engaged = false;
    r->keeping_ticks = r->holding_ticks = r->charging_ticks = 0;
}

int32_t mppt_rectifier_choose(mppt_rectifier_t *r, const mppt_settings_t *c,
                              int32_t least_inductor_ma)
{
    r->engaged = least_inductor_ma > c->rectify_from_ma + (r->engaged ? 0 : c->rectify_from_ma / 4);
    return r->engaged ? c->dead_time_drop_mv : c->diode_drop_mv;
}

/* Only a low switch node charges the high side's supply. A boost's main switch sees to that.
 * Each pulse pumps the battery's energy into Cin, which in the dark would keep the night away:
 * so only a pause from real power is bridged. */
static int32_t mind_bootstrap(mppt_rectifier_t *r, const mppt_settings_t *c, int32_t duty)
{
    r->keeping_ticks = r->engaged ? KEEP_CHARGED_TICKS : mppt_max(r->keeping_ticks - 1, 0);
    if (duty > 0 && r->holding_ticks > 0) {
        /* A driver may swallow a short pulse, which then charges nothing. */
        r->holding_ticks = duty < c->bootstrap_duty ? r->holding_ticks - 1 : HOLD_TICKS;
        return duty;
    }
    if (r->holding_ticks > 0 && r->keeping_ticks == 0) {
        r->holding_ticks--;
    } else if (r->holding_ticks > 0 || duty > 0 || r->charging_ticks > 0) {
        r->duty = (uint16_t)c->bootstrap_duty;
        if (r->holding_ticks > 0 || ++r->charging_ticks == CHARGE_TICKS) {
            r->charging_ticks = 0;
            r->holding_ticks = HOLD_TICKS;
        }
    }
    return 0;
}

int32_t mppt_rectifier_follow(mppt_rectifier_t *r, const mppt_settings_t *c, int32_t duty)
{
    bool driven = r->engaged && duty > 0;
    r->duty = (uint16_t)(driven ? mppt_max(MPPT_ONE_DUTY - duty - 2 * c->dead_time_duty, 0) : 0);
    return MPPT_STAGE_MAIN_IS_HIGH_SIDE ? mind_bootstrap(r, c, duty) : duty;
}
