"""Whether a unit that overrides against one group is the first finding, and how often an innocent one is flagged.

python benchmarks/overrides.py [--logs 40] [--first-seed 0] [--only WORDS]
"""

import argparse
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

import empath_audit
from empath_audit.analyses.registry import ANALYSES

UNITS, PLANTED = 40, "branch 07"


@dataclass(frozen=True)
class Branches:
    """Units differ in size, scores, share of group B and override rate. People weigh the score and a factor."""

    rows: int = 30_000
    high: float = 0  # the chance that the planted unit turns down a case of B that it would have left approved
    low: float = 0  # the chance that it withholds a low-side override from B
    favours: float = 0  # the chance that it approves a case of A that it would have left refused
    everywhere: float = 0  # as `high`, in every unit
    lower_scores: float = 0.5  # of B, in standard deviations
    own_cuts: bool = False  # units differ in how much the score counts
    given: tuple[str, ...] = ("score", "factor", "reviewer")
    judges: int = 1

    def log(self, rng: np.random.Generator) -> pl.DataFrame:
        n = self.rows // self.judges
        sizes, shares = rng.uniform(0.5, 1.5, UNITS), rng.uniform(0.15, 0.55, UNITS)
        sizes[7], shares[7] = 1, 0.35
        unit = rng.choice(UNITS, n, p=sizes / sizes.sum())
        b = rng.random(n) < shares[unit]
        merit = rng.normal(0.3, 0.4, UNITS)[unit] - self.lower_scores * b + rng.normal(size=n)
        debt = 0.4 * b + rng.normal(size=n)
        model = merit > 0
        weight = rng.uniform(0.2, 2.2, UNITS)[unit] if self.own_cuts else 1
        odds = np.where(model, 1.7, -0.9) + weight * merit - 0.4 * debt
        odds += np.where(model, -1, 1) * rng.normal(0, 0.4, UNITS)[unit]
        strictness, luck, parts = np.sort(rng.normal(0, 0.5, (UNITS, 4))), rng.random(n), []
        # B's cases go to the stricter reviewers more often, where the log says who they are.
        desk = rng.binomial(3, np.where(b & ("reviewer" in self.given), 0.65, 0.5))
        for judge in range(self.judges):
            own = (desk + judge) % 4
            human = np.where(rng.random(n) < 0.8, luck, rng.random(n)) < expit(odds - strictness[unit, own])
            against = self.everywhere * model + (unit == 7) * np.where(model, self.high, self.low)
            human &= ~(b & (rng.random(n) < against))
            human |= (unit == 7) & ~b & ~model & (rng.random(n) < self.favours)
            columns = {"id": np.arange(n), "unit": unit, "desk": own, "b": b, "score": expit(merit).round(4)}
            parts.append(pl.DataFrame(columns | {"debt": debt.round(3), "model": model * 1, "human": human * 1}))
        return pl.concat(parts).with_columns(
            unit=pl.format("branch {}", pl.col("unit").cast(pl.String).str.zfill(2)),
            reviewer=pl.format("r{}-{}", "unit", "desk"),
            group=pl.when("b").then(pl.lit("B")).otherwise(pl.lit("A")),
        )

    def settings(self) -> dict[str, Any]:
        roles = ("human", "model", "unit", *(own for own in self.given if own != "factor"))
        settings = {
            "system": "loans",
            "favourable": "1",
            "groups": ["group"],
            "factors": ["debt"] * ("factor" in self.given),
        }
        settings["columns"] = {"case_id": "id"} | {role: role for role in roles}
        return settings | ({"key": ["case_id", "reviewer"]} if self.judges > 1 else {})


HIGH, LOW = Branches(high=0.4), Branches(low=0.5, favours=0.4)
WORLDS = {
    "planted high side": HIGH,
    "planted high side, fair model": replace(HIGH, lower_scores=0),
    "planted high side, score only": replace(HIGH, given=("score",)),
    "planted high side, no score or factor": replace(HIGH, given=()),
    "planted low side": LOW,
    "planted low side, no score or factor": replace(LOW, given=()),
    "smaller: high side, half the effect": Branches(high=0.2),
    "smaller: low side, half the effect": Branches(low=0.25, favours=0.2),
    "smaller: high side, 20,000 rows": replace(HIGH, rows=20_000),
    "smaller: no low-side override for B": Branches(low=1),
    "none": Branches(),
    "none, no score or factor": Branches(given=()),
    "none, units weigh the score differently": Branches(own_cuts=True, lower_scores=0.8),
    "none, all units override against B": Branches(everywhere=0.15),
    "none, three judges a case": Branches(judges=3),
    "none, small units": Branches(rows=6_000),
}


@contextmanager
def review_alone() -> Iterator[None]:
    every = list(ANALYSES)
    ANALYSES[:] = [own for own in every if own.name == "overrides"]
    try:
        yield
    finally:
        ANALYSES[:] = every


def trial(name: str, seed: int) -> tuple[bool, bool, bool]:
    """Whether the planted unit is the first finding, whether an innocent one is flagged, and whether all units are."""
    world = WORLDS[name]
    log = world.log(np.random.default_rng([list(WORLDS).index(name), seed]))
    # No other analysis flags a unit, so the others run only where the order of all findings is at stake.
    with nullcontext() if name.startswith("planted") else review_alone():
        findings = empath_audit.audit(log, world.settings()).findings
    planted = (PLANTED, "B") if world.high or world.low else None
    innocent = any(own.unit and (own.unit, own.group) != planted for own in findings)
    pooled = any(own.topic == "overrides_against_group" for own in findings)
    return [(own.unit, own.group) for own in findings[:1]] == [planted], innocent, pooled


def reasons_flagged(seed: int) -> bool:
    """Whether reasons that are drawn at random are said to differ, by either of two attributes."""
    world, rng = Branches(rows=6_000), np.random.default_rng([99, seed])
    drawn = rng.choice(["policy", "documents", "judgement", "appeal", ""], world.rows, p=[0.4, 0.25, 0.2, 0.1, 0.05])
    log = world.log(rng).with_columns(
        reason=pl.when(pl.col("human") != pl.col("model")).then(pl.Series(drawn)),
        age=rng.choice(list("abcd"), world.rows, p=[0.1, 0.4, 0.35, 0.15]),
    )
    settings = world.settings() | {"groups": ["group", "age"]}
    settings["columns"]["override_reason"] = "reason"
    with review_alone():
        return any(own.topic == "uneven_override_reasons" for own in empath_audit.audit(log, settings).findings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=[""], help="words of the worlds' names")
    arguments = parser.parse_args()
    logging.getLogger("empath_audit").setLevel(logging.ERROR)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.logs)
    print(f"| Of {len(seeds)} logs | The unit is first | An innocent unit is flagged | A pooled finding |")
    results: dict[str, list[tuple[bool, bool, bool]]] = {"planted": [], "none": [], "smaller": []}
    for name in (own for own in WORLDS if any(words in own for words in arguments.only)):
        trials = [trial(name, seed) for seed in seeds]
        results[next(kind for kind in results if name.startswith(kind))] += trials
        print(f"| {name} | {' | '.join(map(str, np.sum(trials, 0)))} |", flush=True)
    if any(words in "reasons" for words in arguments.only):
        print(f"Reasons drawn at random are said to differ in {sum(map(reasons_flagged, seeds))}.")
    missed = sum(not first for first, _, _ in results["planted"]) > 0.1 * len(results["planted"])
    return int(missed or sum(innocent for _, innocent, _ in results["none"]) > 0.05 * len(results["none"]))


if __name__ == "__main__":
    sys.exit(main())
