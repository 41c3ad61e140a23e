"""Measures how outcomes that take time are noticed, and the intervals on mature cases. Exits with 1 if one is off.

    python benchmarks/maturity.py [--logs 1000] [--replicates 2000]

A log is a year of days with two kinds of decision. It is judged whole, and by its last month against the rest.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from empath_audit.metrics.ageing import falls_with_age, judged_against
from empath_audit.stats.clustering import Precision
from empath_audit.stats.contrasts import Rates, gap_interval
from empath_audit.stats.intervals import one_rate_interval

MOST_FALSE, LEAST_FOUND, LEAST_COVERAGE = 0.02, 0.95, 0.93
DAYS, WAIT = 365, 180
AGE = np.arange(DAYS)[::-1]


@dataclass(frozen=True)
class Scenario:
    name: str
    known: Callable[[np.random.Generator], tuple]  # the chance of an outcome after each kind, by day or for all
    pending: bool = False
    daily: float = 55
    approved: np.ndarray | float = 0.6
    copies: int = 1  # rows that share a case


SCENARIOS = [
    Scenario("Half missing at random", lambda _: (0.5, 0.5)),
    Scenario("A tenth missing, 365 cases", lambda _: (0.9, 0.9), daily=1),
    Scenario("Nine tenths missing", lambda _: (0.1, 0.1)),
    Scenario("Approvals only, which fall from 80% to 30%", lambda _: (0.9, 0.0), approved=0.3 + 0.5 * AGE / DAYS),
    Scenario("Mostly approvals, which fall likewise", lambda _: (0.9, 0.2), approved=0.3 + 0.5 * AGE / DAYS),
    Scenario("One day in ten is lost whole", lambda rng: (rng.random(DAYS) > 0.1,) * 2),
    Scenario("Half missing, five rows a case", lambda _: (0.5, 0.5), daily=10, copies=5),
    Scenario("All take 45 days", lambda _: (AGE >= 45,) * 2, pending=True),
    Scenario("They take up to 180 days", lambda _: (np.minimum(AGE / 180, 1),) * 2, pending=True),
    Scenario("The same for approvals only, 730 cases", lambda _: (np.minimum(AGE / 180, 1), 0), pending=True, daily=2),
    Scenario("They take up to three years", lambda _: (AGE / 1095,) * 2, pending=True),
]


def noticed(scenario: Scenario, logs: int) -> np.ndarray:
    """The share of whole logs, and of last months, whose outcomes are called pending."""
    rng, found = np.random.default_rng(0), []
    days = np.tile(np.datetime64("2025-01-01") + np.arange(DAYS), 2)
    for _ in range(logs):
        n = np.concatenate(
            [rng.poisson(scenario.daily * own, DAYS) for own in (scenario.approved, 1 - scenario.approved)]
        )
        known = rng.binomial(n, np.concatenate([np.broadcast_to(own, DAYS) for own in scenario.known(rng)]))
        counts = {"n": n * scenario.copies, "known": known * scenario.copies}
        log = pl.DataFrame({"day": days, "kind": np.repeat([0, 1], DAYS)} | counts).filter(pl.col("n") > 0)
        month = log.filter(pl.col("day") >= date(2025, 12, 1))
        found.append([falls_with_age(log) is not None, judged_against(month, log) is not None])
    return np.mean(found, axis=0)


def covered(groups: int, wait: int, replicates: int) -> np.ndarray:
    """Of an accuracy of 80% and of its gap of 0, where errors show sooner and groups apply at different times."""
    rng, hits, cases = np.random.default_rng(0), [], 4_000
    for _ in range(replicates):
        group, right = rng.integers(groups, size=cases), rng.random(cases) < 0.8
        day = (DAYS * rng.beta(1 + 1.5 * group / (groups - 1), 1)).astype(int)
        age = day.max() - day
        used = (age >= np.where(right, WAIT, rng.integers(10, 120, cases))) & (age >= wait)
        n, events = (np.bincount(group[own], minlength=groups) for own in (used, used & right))
        low, high = one_rate_interval(events.sum() / n.sum(), n.sum())
        hits.append([low <= 0.8 <= high, gap_interval(Rates(events / n, Precision(n)), np.arange(groups))[0] <= 0])
    return np.mean(hits, axis=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--logs", type=int, default=1000)
    parser.add_argument("--replicates", type=int, default=2000)
    arguments, missed = parser.parse_args(), False
    print("| Outcomes | Pending | Log called so | Last month called so |\n|---|---|--:|--:|")
    for scenario in SCENARIOS:
        found = noticed(scenario, arguments.logs)
        print(
            f"| {scenario.name} | {'yes' if scenario.pending else 'no'} | {found[0]:.1%} | {found[1]:.1%} |", flush=True
        )
        missed |= found.min() < LEAST_FOUND if scenario.pending else found.max() > MOST_FALSE
    print("\n| Groups | Outcomes used | Rate covered | Gap covered |\n|--:|---|--:|--:|")
    for groups, wait in ((2, WAIT), (6, WAIT), (2, 0)):
        rate, gap = covered(groups, wait, arguments.replicates)
        print(f"| {groups} | {'Of mature cases' if wait else 'All that are known'} | {rate:.1%} | {gap:.1%} |")
        missed |= bool(wait) and min(rate, gap) < LEAST_COVERAGE
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
