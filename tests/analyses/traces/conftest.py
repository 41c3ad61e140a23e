import numpy as np
import polars as pl
import pytest

from support.logs import full_settings, random_log


@pytest.fixture(scope="session")
def traced_log():
    """A log in which no trace has any bearing on a decision."""
    log, rng = random_log(3000, days=31), np.random.default_rng(1)
    return log.with_columns(
        seconds=rng.lognormal(3.5, 1, log.height).round(1),
        sure=rng.uniform(0.5, 0.75, log.height).round(2),
        shown=rng.choice(["yes", "no"], log.height),
        first=pl.when(pl.Series(rng.random(log.height) < 0.2)).then(pl.lit("decline")).otherwise("human"),
    )


@pytest.fixture(scope="session")
def trace_columns():
    return {
        "response_seconds": "seconds",
        "confidence": {"name": "sure", "range": [0, 1]},
        "advice_shown": "shown",
        "human_initial": "first",
    }


@pytest.fixture(scope="session")
def traced_settings(trace_columns):
    def make(columns=None, **top):
        usual = {"behaviour": {"basis": "legal_obligation"}, "scope": {"analyses": ["traces", "influence"]}}
        return full_settings(trace_columns | (columns or {}), **(usual | top))

    return make
