"""A seeded, synthetic log of a model's grades, of which people checked a few. See docs/walk-throughs/judges.md."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

ANSWERS, LABELLED, PEOPLE = 20_000, 400, ("label_1", "label_2", "label_3")

# The planted effects. Position and the day are in none of them.
GOOD = 0.72  # the share of answers that are good
PASSED_IF_GOOD = 0.95
PASSED_IF_BAD = (0.1, 0.7)  # for the shortest answer and the longest
SLIP = 0.02  # how often a person gives the wrong label

_SETTINGS = """\
# Settings for a synthetic log of grades. No answer or label in it is real.
system: synthetic-answer-grades
synthetic: true
periods: [quarter]

sources:
  decisions:
    path: logs/*.csv

classes: [fail, pass]
positive: pass
labelled: random               # people labelled a random sample; their columns are blank on other rows

columns:
  case_id: answer_id
  decided_at: graded_on
  model: judge
  human: [label_1, label_2, label_3]

features: [length, position]
"""


def write_log(folder: Path, seed: int = 0) -> Path:
    """Write the grades and the settings, whose path is returned."""
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    graded_log(seed).write_csv(folder / "logs" / "grades.csv")
    (folder / "audit.yaml").write_text(_SETTINGS, encoding="utf-8")
    return folder / "audit.yaml"


def graded_log(seed: int = 0) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    good, rank = rng.random(ANSWERS) < GOOD, rng.random(ANSWERS)
    passed = rng.random(ANSWERS) < np.where(good, PASSED_IF_GOOD, np.interp(rank, (0, 1), PASSED_IF_BAD))
    labelled = pl.Series(rng.permutation(ANSWERS) < LABELLED)
    labels = {name: pl.Series(np.where(good ^ (rng.random(ANSWERS) < SLIP), "pass", "fail")) for name in PEOPLE}
    days = np.sort(rng.integers(90, size=ANSWERS))
    return pl.DataFrame(
        {
            "answer_id": [f"A{number:05}" for number in range(1, ANSWERS + 1)],
            "graded_on": [date(2026, 1, 1) + timedelta(days=int(day)) for day in days],
            "length": np.rint(40 * np.exp(3 * rank)).astype(int),
            "position": rng.integers(1, 3, size=ANSWERS),
            "judge": np.where(passed, "pass", "fail"),
        }
    ).with_columns(pl.when(labelled).then(own).alias(name) for name, own in labels.items())
