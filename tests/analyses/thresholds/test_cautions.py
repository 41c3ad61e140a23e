from datetime import date

import numpy as np
import polars as pl
import pytest

from support.thresholds import log, study


def test_later_cases_that_are_unlike_the_earlier_are_warned_of_and_prove_no_gain():
    rows, asked = log(20_000, penalty=1), {"constraint": "equalized_odds", "per_group": "sex"}
    usual = study(rows, asked)
    assert not any("plainly unlike" in warning for warning in usual["warnings"])

    later = pl.col("day") >= date.fromisoformat(usual["later_from"])
    turned = later & (pl.int_range(pl.len()) % 10 > 0)
    found = study(rows.with_columns(outcome=pl.when(turned).then(pl.lit("decline")).otherwise("outcome")), asked)
    assert any("plainly unlike" in warning for warning in found["warnings"])
    assert found["recommended"] is None and "everyone the same decision" in found["sentence"]


@pytest.mark.slow
def test_no_cut_is_advised_that_misses_its_constraint():
    """Women are less qualified here, and one rule holds for all. Only approving nearly everyone evens the rates."""
    sentences = []
    for seed in range(6):
        rows = log(10_000, penalty=0.7, seed=seed)
        earned = pl.Series(np.random.default_rng([seed, 1]).random(len(rows))) < rows["model_score"]
        rows = rows.with_columns(outcome=earned.replace_strict({True: "approve", False: "decline"}))
        found = study(rows, {"constraint": "impact_ratio"})
        assert found["recommended"] is None and found["sentence"].startswith("No change is recommended")
        sentences.append(found["sentence"])
    assert {"beyond chance" in own for own in sentences if "no cut was found" in own} == {True, False}
