"""Applies a correction policy: a sum of log-odds, which needs no scikit-learn."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from empath_audit.proposals.log_columns import meets, numbers

_NEAREST = 1e-4  # a probability of 0 or 1 has no log-odds


def apply(body: Mapping[str, Any], frame: pl.DataFrame) -> pl.Series:
    """Each row's class: the positive one where the sum is 0 or more, and null without a score."""
    score = body["score"]
    total: pl.Series = body["intercept"] + score["coefficient"] * scaled(score, numbers(score, frame))
    for pattern in body["patterns"]:
        total += pattern["coefficient"] * meets(pattern["conditions"], frame).cast(pl.Float64)
    classes = {True: body["positive"], False: body["negative"]}
    return (total >= 0).replace_strict(classes, default=None, return_dtype=pl.String).alias("decision")


def scaled(score: Mapping[str, Any], values: pl.Series) -> pl.Series:
    """The log-odds of a probability, or any other score in standard deviations from its mean."""
    if "range" not in score:
        return (values - float(score["mean"])) / float(score["deviation"])
    low, high = map(float, score["range"])
    chance = ((values - low) / (high - low)).clip(_NEAREST, 1 - _NEAREST)
    return (chance / (1 - chance)).log()
