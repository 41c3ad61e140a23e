"""A language model's pass or fail on every answer, and people's label on a sample."""

import numpy as np
import polars as pl

#: People would pass this share. The judge passes 95% of those and 39% of the rest, which is 79% of all.
TRUE_RATE, SENSITIVITY, SPECIFICITY = 0.714, 0.95, 0.61


def judge_log(n=20_000, labels=400, *, by_model=False, length_bias=False, seed=0):
    """`truth` is what people would say of every row, and `human` what they said of the sample.

    With `length_bias`, the judge passes 59% of the bad answers of the longest third, and 22% of the shortest third's.
    """
    rng = np.random.default_rng(seed)
    truth, rank = rng.random(n) < TRUE_RATE, rng.random(n)
    false_pass = 0.405 + 0.555 * (rank - 0.5) if length_bias else 1 - SPECIFICITY
    judge = rng.random(n) < np.where(truth, SENSITIVITY, false_pass)
    pools = [np.flatnonzero(judge), np.flatnonzero(~judge)] if by_model else [np.arange(n)]
    labelled = np.zeros(n, bool)
    for pool in pools:
        labelled[rng.choice(pool, labels // len(pools), replace=False)] = True
    return pl.DataFrame(
        {
            "id": [f"a{number:06}" for number in range(n)],
            "day": np.datetime64("2026-01-01") + np.sort(rng.integers(31, size=n)),
            "judge": np.where(judge, "pass", "fail"),
            "truth": np.where(truth, "pass", "fail"),
            "length": (40 * np.exp(3 * rank)).round().astype(int),
            "position": rng.integers(1, 3, size=n),
            "language": rng.choice(["en", "de"], n, p=[0.6, 0.4]),
        }
    ).with_columns(human=pl.when(pl.Series(labelled)).then("truth"))


def judge_settings(**top):
    columns = {"case_id": "id", "decided_at": "day", "model": "judge", "human": "human"}
    return {"system": "judge", "classes": ["fail", "pass"], "positive": "pass", "columns": columns} | top
