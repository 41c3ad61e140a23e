from datetime import date

import polars as pl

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
