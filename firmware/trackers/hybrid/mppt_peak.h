/* Where the peak that we are on lies (docs/tracker-law.md): the net's prediction for even light,
 * a learnt trim on it, the share of that voltage at which this peak stands, and an offset. */
#ifndef MPPT_PEAK_H
#define MPPT_PEAK_H

#include "mppt_probe.h"

/* How this panel differs from the model, in mV x 256. A wrong temperature shifts every peak
 * alike; an aged series resistance tilts them with the current. */
typedef struct {
    int32_t shift, tilt;
} mppt_trim_t;

typedef struct {
    int32_t model_mv;    /* the net's answer ... */
    int32_t loading_q12; /* ... and the current that it was given: -1 in the dark, +1 in full sun */
    mppt_trim_t trim;
    mppt_trim_t proven_trim; /* as it stood when a probe last found the light even */
    int32_t proving_cycles;  /* for which the dither may yet find that peak lower */
    int32_t share_q12;       /* below 1 while substrings are bypassed */
    int32_t predicted_mv, offset_mv;
    bool shaded;
    bool sharp; /* a brighter substring is in series, so the knee is that of a few cells */
} mppt_peak_t;

static inline int32_t mppt_peak_mv(const mppt_peak_t *k) { return k->predicted_mv + k->offset_mv; }

void mppt_peak_ask_net(mppt_peak_t *k, const mppt_settings_t *c, const mppt_sample_t *s,
                       int32_t i_ma);
/* Where the peak of an evenly lit panel would be, by that answer. */
int32_t mppt_peak_even_mv(const mppt_peak_t *k, const mppt_trim_t *trim);
/* In even light, move the lasting part of the offset into the trim. The peak stays where it is. */
void mppt_peak_learn_trim(mppt_peak_t *k, const mppt_settings_t *c, int32_t elapsed_ms);
/* Take the peak that a probe chose, and judge whether the light is even. Ask the net first. */
void mppt_peak_land(mppt_peak_t *k, const mppt_settings_t *c, const mppt_probe_t *probe);
/* And then this. `is_even`: that probe has proven the light even. */
void mppt_peak_predict_anew(mppt_peak_t *k, const mppt_settings_t *c, bool is_even);

#endif
