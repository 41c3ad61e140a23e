"""Logs whose outcomes take time."""

import polars as pl

from support.logs import random_log

WAIT = 40
_DAY = pl.col("decided").str.head(10).str.to_date()
AGE = (_DAY.max() - _DAY).dt.total_days()


def as_yet(rows):
    """A "decline" outcome shows after five days, and an "approve" after WAIT."""
    return rows.with_columns(outcome=pl.when(pl.when(outcome="decline").then(5).otherwise(WAIT) <= AGE).then("outcome"))


def waiting_log(n=3_000, seed=0):
    return as_yet(random_log(n, seed, days=90))
