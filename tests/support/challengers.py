"""A lending log with a known truth, scored by a model and by challengers."""

import numpy as np
import polars as pl

from support.logs import full_settings

#: `fair` drops the model's proxy for sex, `loose` is the model's own score at a lower cut, and `vendor` has no score.
CHALLENGERS = {
    "fair": {"score": "p_fair", "at_least": 0.5},
    "loose": {"score": "score", "at_least": 0.3},
    "vendor": {"decision": "vendor", "values": {"Y": "approve", "N": "decline"}},
}


def lending(n=4_000, seed=0):
    """Both sexes repay alike, but the model marks women down. The vendor scored four cases in five."""
    rng = np.random.default_rng(seed)
    merit, woman = rng.normal(size=n), rng.random(n) < 0.45

    def chance(shift=0.0, noise=0.4):
        return (1 / (1 + np.exp(-1.6 * (merit + shift + rng.normal(0, noise, n))))).round(4)

    def call(approved):
        return np.where(approved, "approve", "decline")

    score = chance(-0.5 * woman)
    return pl.DataFrame(
        {
            "id": [f"case-{number}" for number in range(n)],
            "decided": np.datetime_as_string(np.datetime64("2026-01-01") + rng.integers(31, size=n)),
            "reviewer": [f"staff-{number}" for number in rng.integers(12, size=n)],
            "sex": np.where(woman, "F", "M"),
            "region": rng.choice(["north", "south", "west"], n),
            "score": score,
            "model": call(score >= 0.5),
            "human": call((score >= 0.5) ^ (rng.random(n) < 0.08)),
            "outcome": call(rng.random(n) < chance(noise=0)),
            "p_fair": chance(-0.22),
            "vendor": np.where(rng.random(n) < 0.2, "", np.where(chance(-0.9 * woman, 0.9) >= 0.5, "Y", "N")),
        }
    )


def challenged(columns=None, **top):
    return full_settings(columns, **({"groups": ["sex", "region"], "challengers": CHALLENGERS} | top))
