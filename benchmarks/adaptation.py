"""Runs simulated years through monthly nights, and judges what they recommend on fresh cases. Exits with 1 on a miss.

    python benchmarks/adaptation.py [--years 1] [--idle-years 2] [--rows 3000]

In the first kind of year, people know more than the model about the self-employed and mark down the South. In an idle
year they know nothing more, and in every other one of those they are biased all the same.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from empath_audit.proposals.correction import policy as correction_policy
from empath_audit.proposals.proposal import Proposal

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.learning import MONTH_ENDS, Loans, month_of_loans, standing

FRESH = 200_000
LEAST_GAIN, MOST_GAP = 0.05, 0.01


def year(seed: int, rows: int, **people: bool) -> Iterator[Proposal]:
    with tempfile.TemporaryDirectory() as folder:
        project = Loans(Path(folder))
        for month, last in enumerate(MONTH_ENDS, 1):
            project.put(f"{month:02d}.csv", month_of_loans(rows, seed, month, **people))
            project.night(last)
            yield project.proposal("correction")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=1)
    parser.add_argument("--idle-years", type=int, default=2)
    parser.add_argument("--rows", type=int, default=3000)
    given, met = parser.parse_args(), True
    for seed in range(given.years):
        proposals = list(year(seed, given.rows))
        bodies = {month: own.body for month, own in enumerate(proposals, 1) if own.body}
        print(f"year {seed}: recommended in months {list(bodies)}", flush=True)
        for month, own in enumerate(proposals, 1):
            if not own.body:
                print(f"  month {month}: {own.sentence}")
        fresh = month_of_loans(FRESH, 1000 + seed)
        current = standing(fresh, fresh["model"])
        adapted = [standing(fresh, correction_policy.apply(body, fresh)) for body in bodies.values()]
        met &= bool(adapted) and adapted[-1]["self-employed"] - current["self-employed"] >= LEAST_GAIN
        met &= all(abs(own["south_gap"]) <= MOST_GAP for own in adapted)
        named = {"people": standing(fresh, fresh["human"]), "current": current}
        named |= {f"month {month}": own for month, own in zip(bodies, adapted, strict=True)}
        with pl.Config(tbl_rows=-1, float_precision=4):
            print(pl.DataFrame([{"who": who} | own for who, own in named.items()]), flush=True)
    for seed in range(100, 100 + given.idle_years):
        proposals = list(year(seed, given.rows, knowledge=False, bias=bool(seed % 2)))
        fitted, recommended = sum(bool(own.figures) for own in proposals), sum(bool(own.body) for own in proposals)
        print(f"idle year {seed}, biased {bool(seed % 2)}: {fitted} fitted, {recommended} recommended", flush=True)
        met &= fitted == len(proposals) and not recommended
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
