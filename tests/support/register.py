"""Five closed months and an open one, in which people refuse women to a known degree."""

import numpy as np
import polars as pl

from support.logs import random_log
from support.nights import Project

#: Each month's rows, and the share of women whom people refuse whatever their case.
MONTHS = {1: (3000, 0.2), 2: (3000, 0.5), 3: (70, 0.0), 4: (3000, 0.0), 5: (3000, 0.5), 6: (300, 0.0)}


def month_of(number, rows, refused):
    log = random_log(rows, seed=number, start=f"2026-0{number}-01", days=10, first_id=10_000 * number)
    unlucky = pl.Series(np.random.default_rng(100 + number).random(rows) < refused) & (pl.col("sex") == "F")
    return log.with_columns(human=pl.when(unlucky).then(pl.lit("decline")).otherwise("human"))


def six_months(folder):
    project = Project(folder, {"reviewer": None, "score": None, "outcome": None}, periods=["month"])
    for number, own in MONTHS.items():
        project.put(f"{number}.csv", month_of(number, *own))
    project.backfill("2026-01-01", "2026-06-15")
    return project


class AsOf:
    """Shows a project's output folder as it stood after a month, by setting the later ones aside."""

    def __init__(self, project):
        self.output, self.aside = project.output, project.folder / "aside"
        self.aside.mkdir()

    def __call__(self, month):
        for folder in [*self.output.glob("2026-0*"), *self.aside.iterdir()]:
            folder.rename((self.output if int(folder.name[-2:]) <= month else self.aside) / folder.name)
