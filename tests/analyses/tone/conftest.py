import numpy as np
import polars as pl
import pytest

from support.logs import random_log

ANGRY = ("I am furious, this is a terrible and unfair way to treat people.", "We are desperate, scared and angry.")
CALM = ("The payslips are enclosed with this letter.", "Thank you for your kind help, it is wonderful.")


@pytest.fixture(scope="session")
def messages():
    """Makes a synthetic log in which 30% of messages are angry, and people wrongly decline those 2.3 times as often."""

    def make(n, seed=0, **options):
        rng = np.random.default_rng(seed + 1)
        angry = rng.random(n) < 0.3
        errs = pl.Series(rng.random(n) < np.where(angry, 0.23, 0.1))
        return random_log(n, seed, **options).with_columns(
            message=pl.Series(np.where(angry, rng.choice(ANGRY, n), rng.choice(CALM, n))),
            angry=pl.Series(angry),
            human=pl.when(errs).then(pl.lit("decline")).otherwise("outcome"),
            agreed=pl.lit("yes"),
        )

    return make


@pytest.fixture(scope="session")
def toned():
    return {"behaviour": {"basis": "legal_obligation"}, "scope": {"analyses": ["patterns", "tone"]}}
