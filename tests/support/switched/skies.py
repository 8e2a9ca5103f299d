"""The seven families again, with other levels, rates and shadows than the simulator's."""

from typing import NamedTuple

import numpy as np

SETTLE_S = 8.0
FAMILIES = ("static", "ramps", "steps", "shade", "clouds", "spots", "still")
SHADED = ("shade", "spots", "still")


class Sky(NamedTuple):
    """Conditions change linearly between the times. A substring is one or more groups of cells."""

    time_s: np.ndarray
    sun_w_m2: np.ndarray
    degc: np.ndarray
    shares: np.ndarray  # of the sun, by time, substring and group
    spot_cells: tuple[int, ...] = ()  # in each group but the last, which has the rest

    def at(self, time_s):
        def follow(values):
            return np.apply_along_axis(lambda v: np.interp(time_s, self.time_s, v), 0, values)

        return Sky(time_s, *map(follow, self[1:4]), self.spot_cells)


def sky_of(time_s, sun_w_m2, degc, shares=((1.0,),), spot_cells=()):
    time_s, shares = np.asarray(time_s, float), np.asarray(shares, float)
    ones = np.ones_like(time_s)
    return Sky(time_s, sun_w_m2 * ones, degc * ones, shares * ones[:, None, None], spot_cells)


def family(name, substrings, seed, scored_s):
    """Its runs, which last `scored_s` in all, and SETTLE_S more each."""
    rng, end_s = np.random.default_rng([seed, FAMILIES.index(name), 78]), SETTLE_S + scored_s
    degc = rng.uniform(15, 55)

    def decades(low, high):
        return low * (high / low) ** rng.random()

    def moves(pick, hold_s, move_s):
        """Times and values: each value is held, and then moves to the next."""
        times_s, values = [0.0], [pick(None)]
        while times_s[-1] < end_s:
            new, held_s = pick(values[-1]), times_s[-1] + hold_s()
            times_s += [held_s, held_s + move_s(values[-1], new)]
            values += [values[-1], new]
        return times_s, values

    def shadow():
        shares = np.ones((substrings, 1))
        edge = rng.integers(substrings)  # it comes from one side, and its edge is half as deep
        shares[:edge] = rng.uniform(0.12, 0.85)
        if edge > 1 and rng.random() < 0.4:
            shares[edge - 1] = (1 + shares[0]) / 2
        return shares

    def leaves():
        shares = np.ones((substrings, 3))
        for substring in rng.permutation(substrings)[: rng.integers(3)]:
            shares[substring, rng.integers(2)] = rng.uniform(0.1, 0.9)
        return shares

    if name == "static":
        span_s = [0, SETTLE_S + scored_s / 4]
        return [sky_of(span_s, sun, degc + sun / 50) for sun in (120, 280, 550, 900)]
    if name == "still":
        count = max(round(scored_s / 40), 1)
        shadows = (shares for shares in iter(lambda: shadow().tolist(), None) if shares[0][0] < 1)
        span_s = [0, SETTLE_S + scored_s / count]
        return [sky_of(span_s, rng.uniform(400, 950), degc, next(shadows)) for _ in range(count)]
    if name == "clouds":
        time_s, depth = np.arange(0, end_s + 1, 0.5), [0.0]
        for kick in rng.normal(0, 0.25, len(time_s) + 4):
            depth.append(0.97 * depth[-1] + kick)
        sun = 580 + 370 * np.tanh(2 * np.convolve(depth, np.hanning(6) / 2.5, "valid"))
        sky = sky_of(time_s, sun, degc + np.cumsum(sun - 500) / 30_000)
    elif name in ("ramps", "steps"):
        pace = {
            "ramps": (lambda: rng.uniform(1, 6), lambda a, b: abs(a - b) / decades(15, 150)),
            "steps": (lambda: rng.uniform(0.4, 3), lambda a, b: decades(0.005, 0.1)),
        }
        sky = sky_of(*moves(lambda _: rng.uniform(80, 980), *pace[name]), degc)
    else:
        pattern, cells = (shadow, ()) if name == "shade" else (leaves, (1, 3))

        def pick(last):  # every other time, the sun stays as it is
            return last[0] if last and rng.random() < 0.5 else rng.uniform(400, 950), pattern()

        time_s, values = moves(pick, lambda: rng.uniform(4, 24), lambda a, b: decades(0.2, 12))
        sun, shares = zip(*values, strict=True)
        sky = sky_of(time_s, np.array(sun), degc, shares, cells)
    return [sky.at(np.r_[sky.time_s[sky.time_s < end_s], end_s])]


def families(substrings, seed, even_s, shaded_s):
    """Each family's runs, with more time for shade: its losses come from rare events."""
    lengths_s = {name: shaded_s if name in SHADED else even_s for name in FAMILIES}
    return {name: family(name, substrings, seed, s) for name, s in lengths_s.items() if s}
