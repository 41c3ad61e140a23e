"""Measures how often each 95% interval of a weighted sample holds the true value. Exits with 1 under 93%.

    python benchmarks/weights_coverage.py [--replicates 2000] [--only WORD]

Logs are drawn from the populations of coverage.py. Each case is then kept with a chance that the design gives it, and
weighs 1 over that chance. The truth is the population's figure.
"""

import argparse
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

COVERAGE = runpy.run_path(str(Path(__file__).with_name("coverage.py")))
Scenario, FAMILIES, REQUIRED = (COVERAGE[name] for name in ("Scenario", "FAMILIES", "REQUIRED"))


@dataclass(frozen=True)
class Sampling:
    scenario: Scenario
    chance: Callable  # of being kept, from a case's columns and a standard normal number of its own


def one_in(many, column, value):
    """Every case is kept, but only one in `many` of those with this value."""
    return lambda rows, _: np.where(rows[column] == value, 1 / many, 1.0)


def skewed(_, noise):
    return np.minimum(0.2 * np.exp(noise), 1)


DESIGNS = (
    Sampling(Scenario("All declines, 1 approval in 10", (400, 400), tilt=1), one_in(10, "model", 1)),
    Sampling(Scenario("All approvals, 1 decline in 20", (600, 900), tilt=1, slope=1.5), one_in(20, "human", 0)),
    Sampling(Scenario("Rare outcomes all kept, 1 in 10 others", (900, 900), base_rate=0.02), one_in(10, "outcome", 0)),
    Sampling(Scenario("A small group kept whole", (60, 1500), tilt=1), one_in(15, "g1", 1)),
    Sampling(Scenario("Skewed weights that follow nothing", (300, 500), tilt=1, slope=1.5), skewed),
    Sampling(
        Scenario("Weights that follow the score", (400, 600), tilt=1),
        lambda rows, _: 0.03 + 0.9 * (1 - rows["model_score"].to_numpy()) ** 3,
    ),
    Sampling(Scenario("Six equal groups, no gap", (250,) * 6), one_in(5, "model", 1)),
    Sampling(Scenario("Cases judged 5 times", (120, 180), tilt=1, per_case=5), one_in(4, "model", 1)),
    Sampling(Scenario("12 reviewers", (500, 700), tilt=1, reviewers=12, leniency=0.8), one_in(5, "human", 1)),
    Sampling(Scenario("Skewed, by 4 of 16 reviewers", (200, 300), per_case=4, reviewers=16, leniency=0.8), skewed),
)


def measure(design, replicates):
    def draw(scenario, size, random):
        rows = COVERAGE["sample"](scenario, size, random)
        case = rows["case_id"].cast(pl.Int64).to_numpy()
        chance = design.chance(rows, random.normal(size=case.max() + 1)[case])
        return rows.with_columns(weight=1 / chance).filter(random.random(case.max() + 1)[case] < chance)

    return COVERAGE["measure"](design.scenario, replicates, draw, seed=DESIGNS.index(design))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=2000)
    parser.add_argument("--only", default="", help="the designs whose name holds this")
    given = parser.parse_args()
    print(f"| Design | {' | '.join(FAMILIES)} |\n|---|{'--:|' * len(FAMILIES)}")
    short = []
    for design in (own for own in DESIGNS if given.only in own.scenario.name):
        name, coverage = design.scenario.name, measure(design, given.replicates)
        lowest = [min(share for (metric, _), share in coverage.items() if metric in own) for own in FAMILIES.values()]
        print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in lowest)} |", flush=True)
        short += [(name, *key, f"{share:.1%}") for key, share in coverage.items() if share < REQUIRED]
    for failure in short:
        print("Too low:", *failure, file=sys.stderr)
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
