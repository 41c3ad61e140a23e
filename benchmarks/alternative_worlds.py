"""Seeded logs for the search for an alternative. 30% of cases are of group B, and 1 is the favourable class."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl
from numpy.random import Generator
from scipy.special import expit

INPUTS = ["income", "history", "area"]


@dataclass(frozen=True)
class Lender:
    """Each of `INPUTS` is normal, and lower in B by its `gaps`. Weights are on the log-odds."""

    gaps: tuple[float, float, float]
    true: tuple[float, float, float]
    model: tuple[float, float, float]

    def log(self, rng: Generator, rows: int) -> pl.DataFrame:
        in_b = rng.random(rows) < 0.3
        inputs = rng.normal(-np.outer(in_b, self.gaps)).round(4)
        score = expit(inputs @ self.model + 0.3).round(5)
        days = pl.date_range(date(2026, 1, 1), date(2026, 1, 1) + timedelta(179), eager=True)
        return pl.DataFrame(
            {
                "id": np.arange(rows),
                "day": days.gather(rng.integers(len(days), size=rows)),
                "group": np.where(in_b, "B", "A"),
                "region": rng.choice(["north", "south", "west"], rows),
                **dict(zip(INPUTS, inputs.T, strict=True)),
                "score": score,
                "outcome": (rng.random(rows) < expit(inputs @ self.true + 0.3)).astype(np.int8),
            }
        )


#: The model can do without `area`.
WITH_PROXY = {
    "area predicts nothing, and the model leans on it": Lender((0.2, 0.2, 1.2), (1.2, 0.9, 0), (1.2, 0.9, 0.25)),
    "area predicts a little, and the model is the best rule": Lender((0.2, 0.2, 1.2), (1.2, 0.9, 0.2), (1.2, 0.9, 0.2)),
    "area is a faint proxy, and predicts a little": Lender((0.25, 0.25, 0.8), (1.2, 0.9, 0.2), (1.2, 0.9, 0.2)),
}
#: The model is the best rule, and has no input to spare.
WITHOUT = {
    "both factors differ by group, and area is noise": Lender((0.4, 0.3, 0), (1.2, 0.9, 0), (1.2, 0.9, 0)),
    "one factor decides": Lender((0.5, 0, 0), (1.5, 0, 0), (1.5, 0, 0)),
    "area is a proxy that the model needs": Lender((0.5, 0.4, 0.7), (0.9, 0.7, 1.3), (0.9, 0.7, 1.3)),
    "area differs by group, and the model ignores it": Lender((0.4, 0.3, 1.2), (1.2, 0.9, 0), (1.2, 0.9, 0)),
    "there is no gap": Lender((0, 0, 0), (1.2, 0.9, 0.2), (1.2, 0.9, 0.2)),
}
#: No input can be spared, but other weights give a real gain within the tolerance.
REWEIGHTED = {"only one of two factors differs by group": Lender((0.6, 0, 0), (1.2, 0.9, 0), (1.2, 0.9, 0))}

SETTINGS = {
    "system": "lender",
    "favourable": "1",
    "groups": ["group", "region"],
    "factors": ["income", "history"],
    "features": ["area"],
    "columns": {
        "case_id": "id",
        "decided_at": "day",
        "score": {"name": "score", "at_least": 0.5},
        "outcome": "outcome",
    },
}
