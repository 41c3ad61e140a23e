"""Logs in which people see only some of the cases."""

import numpy as np
import polars as pl

from support.logs import settings

ROUTE = {"name": "route", "values": ["auto"]}
STAGES = [
    {"name": "screen", "by": "model", "decision": "screen"},
    {"name": "interview", "by": "human", "decision": "interview"},
    {"name": "offer", "by": "human", "decision": "offer"},
]


def grey_zone(n=20_000, seed=0, rates=(0.62, 0.39)):
    """People see the 16% of cases nearest the model's threshold, and approve A and B at these rates whatever the score.
    Elsewhere the log copies the model's decision."""
    rng = np.random.default_rng(seed)
    group, score = rng.choice(["A", "B"], n), 1 / (1 + np.exp(-rng.normal(0.3, 1.2, n)))
    seen = np.abs(score - 0.5) < 0.062
    human = np.where(seen, rng.random(n) < np.where(group == "A", *rates), score >= 0.5)
    decisions = {"human": human, "model": score >= 0.5, "outcome": rng.random(n) < score}
    return pl.DataFrame(
        {
            "group": group,
            "score": score,
            "route": np.where(seen, "manual", "auto"),
            **{name: np.where(own, "approve", "decline") for name, own in decisions.items()},
        }
    )


def lender(columns=None, **top):
    return settings({"score": "score", "outcome": "outcome"} | (columns or {}), **({"groups": ["group"]} | top))


def hiring(**top):
    return {"system": "hiring", "classes": ["fail", "pass"], "favourable": "pass", "stages": STAGES} | top


def rows(text):
    """From a table of words. A blank is missing, and a column `times` repeats its row."""
    header, *lines = ([cell.strip() for cell in line.split("|")] for line in text.strip().splitlines())
    table = pl.DataFrame([[cell or None for cell in line] for line in lines], dict.fromkeys(header, str), orient="row")
    if "times" not in header:
        return table
    return table[np.repeat(np.arange(table.height), table["times"].cast(int))].drop("times")
