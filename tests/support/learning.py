"""Synthetic loan decisions in which people may know more than the model, and may be biased."""

import sqlite3
from calendar import monthrange
from contextlib import closing
from datetime import date

import numpy as np
import polars as pl
from scipy.special import expit

from empath_audit import sql
from empath_audit.proposals.proposal import read_proposals
from empath_audit.settings.load import load_settings
from support.nights import Project

SETTINGS = {"groups": {"region": "region"}, "features": ["employment", "branch", "income"]}
MONTH_ENDS = [date(2026, month, monthrange(2026, month)[1]) for month in range(1, 13)]


def month_of_loans(n, seed, month=1, *, knowledge=True, bias=True):
    """The model's score is the true chance, but for the self-employed under `knowledge`.

    They then repay more often than it says, and people see that and some of each one's own prospects. Under `bias`,
    people mark down the South, for which the branch Harbour is a proxy. Otherwise they read the score with noise.
    """
    rng = np.random.default_rng([seed, month])
    south, own_account = rng.random(n) < 0.3, rng.random(n) < 0.25
    scored = rng.normal(0, 1.5, n)
    true = scored + knowledge * own_account * rng.normal(1.8, 0.8, n)
    seen = true + rng.normal(0, 0.8, n) - 1.5 * bias * south
    last = MONTH_ENDS[month - 1]

    def call(approved):
        return np.where(approved, "approve", "decline")

    return pl.DataFrame(
        {
            "id": [f"loan-{month:02d}-{number:06d}" for number in range(n)],
            "decided": np.datetime_as_string(np.datetime64(last) - np.sort(rng.integers(last.day, size=n))[::-1]),
            "reviewer": [f"staff-{number:03d}" for number in rng.integers(25, size=n)],
            "human": call(seen >= 0),
            "model": call(scored >= 0),
            "score": expit(scored).round(4),
            "outcome": call(rng.random(n) < expit(true)),
            "region": np.where(south, "South", rng.choice(["North", "East"], n)),
            "employment": np.where(own_account, "self-employed", rng.choice(["salaried", "retired"], n)),
            "branch": np.where(rng.random(n) < np.where(south, 0.9, 0.05), "Harbour", "Centre"),
            "income": rng.lognormal(10.5, 0.5, n).round(),
        }
    )


def standing(loans, decisions):
    """Accuracy for the self-employed and for the rest, and the South's approval rate less that of other regions."""
    right, approved = (loans["outcome"] == decisions).to_numpy(), (decisions == "approve").to_numpy()
    own, south = (loans["employment"] == "self-employed").to_numpy(), (loans["region"] == "South").to_numpy()
    gap = approved[south].mean() - approved[~south].mean()
    return {"self-employed": right[own].mean(), "others": right[~own].mean(), "south_gap": gap}


def as_rows(loans):
    """The loans as the disagreement data set holds them."""
    return loans.select(
        *("human", "model", "outcome"),
        case_id="id",
        day=pl.col("decided").str.to_date(),
        model_score="score",
        uncertainty=(1 - (2 * pl.col("score") - 1).abs()).round(9),
        model_version=pl.lit(None, pl.String),
        group_region="region",
        **{f"feature_{name}": name for name in SETTINGS["features"]},
    )


class Loans(Project):
    def __init__(self, folder, columns=None, **top):
        super().__init__(folder, columns, **(SETTINGS | top))

    @property
    def settings(self):
        return load_settings(self.config)

    def proposal(self, kind):
        return next(own for own in read_proposals(self.settings) if own.kind == kind)

    def queue(self):
        return pl.read_parquet(self.settings.paths.queue)

    def give(self, item, verdict, author="Reviewer One", at="2026-06-01T09:00:00Z"):
        with closing(sqlite3.connect(self.settings.paths.inbox)) as inbox, inbox:
            inbox.executescript(sql.render("proposals/inbox"))
            inbox.execute(
                "insert into verdicts values (null, ?, ?, ?, ?, 1, ?, ?)",
                (item["item"], item["case_id"], item["why"], verdict, author, at),
            )
