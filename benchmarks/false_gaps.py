"""How often a fair log of 20,000 rows gets a finding that some group is treated worse, or that too little is known.

python benchmarks/false_gaps.py [--logs 200]

People and the model each decide every case, and err independently. Tables of counts are drawn, in place of rows.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np
import polars as pl

from empath_audit.analyses.run import analyse
from empath_audit.pipeline import one_off
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.fairness.findings import find
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings

ROWS, ALLOWED = 20_000, 0.02
ROLES = ("human", "model", "outcome")
#: The groups' shares, and the share of cases that deserve the favourable decision.
DESIGNS = [
    ((0.5, 0.5), 0.5),
    ((0.9, 0.1), 0.1),
    ((0.6, 0.2, 0.15, 0.05), 0.7),
    ((1 / 6,) * 6, 0.5),
    ((1 / 6,) * 6, 0.15),
    ((0.5, 0.2, 0.1, 0.1, 0.05, 0.05), 0.5),
]


def severities(shares: tuple[float, ...], good: float, logs: int) -> Counter[str]:
    """Of the gravest finding on each log."""
    every_cell = pl.DataFrame(list(product(range(len(shares)), *["01"] * 3)), ["group", *ROLES], orient="row")
    given = {"system": "fair", "favourable": "1", "groups": ["group"], "columns": {role: role for role in ROLES}}
    with patch.object(one_off, "derive", wraps=one_off.derive) as derive:
        content = one_off.audit_once(validate(Settings, given, "settings"), frame=every_cell).content
    counts = derive.call_args.args[0].counts
    cells = counts.decisions.cells.filter(slicing=1)
    key, human, model, outcome = (cells[name].to_numpy() for name in ("key", *ROLES))
    right = np.where(human == outcome, 0.9, 0.1) * np.where(model == outcome, 0.9, 0.1)
    chances = np.array(shares)[key] * np.where(outcome == content.design.positive, good, 1 - good) * right
    found: Counter[str] = Counter()
    for drawn in np.random.default_rng(len(shares)).multinomial(ROWS, chances / chances.sum(), logs):
        own = cells.with_columns(n=drawn)
        both = pl.concat([own.with_columns(pl.col("slicing", "key") * 0), own])
        tallies = {
            name: replace(tally, cells=both.group_by(keys).agg(pl.sum("n")).sort(keys))
            for name in ("decisions", "model_decisions")
            for tally in [getattr(counts, name)]
            for keys in [["slicing", "key", *tally.columns]]
        }
        results = analyse(content.design, replace(counts, judgements=ROWS, cases=ROWS, **tallies))
        said = {finding.severity for finding in find(Evidence(replace(content, results=results)))}
        found["alarm" if said & {"serious", "warning"} else "undecided" if "undecided" in said else "clear"] += 1
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=200)
    logs, alarms = parser.parse_args().logs, 0
    print("| Groups' shares | Favourable outcomes | False alarms | Too little evidence |")
    for shares, good in DESIGNS:
        found = severities(shares, good, logs)
        alarms += found["alarm"]
        sizes = ", ".join(f"{share:.0%}" for share in shares)
        print(f"| {sizes} | {good:.0%} | {found['alarm'] / logs:.1%} | {found['undecided'] / logs:.1%} |", flush=True)
    return int(alarms > ALLOWED * logs * len(DESIGNS))


if __name__ == "__main__":
    sys.exit(main())
