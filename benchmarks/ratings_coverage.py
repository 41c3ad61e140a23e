"""How often the intervals of ratings hold the truth, and how often a model is called collapsed.

python benchmarks/ratings_coverage.py [--replicates 2000]

Each replicate is one group of one large log, so that the product's own SQL and statistics do all of them at once.
The truth is the same figure over a very large sample.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from empath_audit.metrics.design_ratings import Construct
from support.ratings import PHQ9, TWO, analysed, counted, tabulated, two_constructs

ITEM = Construct(None, 0, 3, ())
POPULATION = 150_000
DIVERGENCES = 400  # replicates of Empathic Divergence, whose draws cost more than all the rest


@dataclass(frozen=True)
class Scenario:
    shape: str  # "bell", "skewed" (most totals near 0), "item" (0-3, three quarters 0) or "fractional"
    cases: int
    humans: int = 1  # for each case
    reviewers: int = 0  # drawn afresh in each replicate, each with a leniency; 0 for anonymous ones

    def __str__(self) -> str:
        people = f", {self.humans} raters each" * (self.humans > 1) + f", {self.reviewers} reviewers" * bool(
            self.reviewers
        )
        return f"{self.shape}, {self.cases} cases{people}"


GRID = [
    *(Scenario(shape, cases) for shape in ("bell", "skewed", "item", "fractional") for cases in (15, 30, 200)),
    *(Scenario(shape, cases, 3) for shape in ("bell", "skewed", "item") for cases in (15, 60)),
    Scenario("skewed", 200, 1, 10),
    Scenario("bell", 100, 2, 10),
    Scenario("skewed", 100, 3, 25),
]


def rate(shape: str, latent: np.ndarray) -> np.ndarray:
    if shape == "item":
        return np.digitize(latent, [0.8, 1.5, 2.1]).astype(float)
    if shape == "skewed":
        return np.clip(np.round(4 * np.exp(0.8 * latent) - 1), 0, 27)
    rating = np.clip(13 + 4.5 * latent, 0, 27)
    return rating if shape == "fractional" else np.round(rating)


def log(rng: np.random.Generator, scenario: Scenario, replicates: int) -> dict[str, np.ndarray]:
    total, shape, pool = replicates * scenario.cases, scenario.shape, scenario.reviewers
    truth, generated = rng.normal(size=total), rng.random(total) < 0.4
    model = rate(shape, 0.8 * truth - 0.2 + rng.normal(size=total) * np.where(generated, 0.3, 0.6))
    outcome = rate(shape, truth + rng.normal(0, 0.3, total))
    case, seat = np.indices((total, scenario.humans)).reshape(2, -1)
    group, latent = case // scenario.cases, truth[case] + rng.normal(0, 0.5, len(case))
    rows = {"case_id": case, "g0": group, "model": model[case], "outcome": outcome[case], "generated": generated[case]}
    if pool:
        first, stride = rng.integers(pool, size=total), rng.integers(1, pool // scenario.humans, size=total)
        rows["reviewer"] = group * pool + (first[case] + seat * stride[case]) % pool
        latent += rng.normal(0, 0.3, replicates * pool)[rows["reviewer"]]
    return rows | {"human": rate(shape, latent)}


def coverage(scenario: Scenario, replicates: int, population: int = POPULATION) -> pl.DataFrame:
    """By metric and subject, the share of intervals that hold the truth."""
    rng, scale = np.random.default_rng(1), [ITEM if scenario.shape == "item" else PHQ9]
    large = replace(scenario, cases=population, reviewers=population // 10 * bool(scenario.reviewers))
    truth = analysed({name: own for name, own in log(rng, large, 1).items() if name != "g0"}, scale)[0]
    design, counts = counted(log(rng, scenario, replicates), scale)
    first = (pl.col("slicing") == 1) & (pl.col("key") < DIVERGENCES)
    [tally] = counts.bands.values()
    profiles = {kind: table.filter(pl.col("g0") < DIVERGENCES) for kind, table in tally.profiles.items()}
    fewer = replace(tally, cells=tally.cells.filter(first | (pl.col("slicing") == 0)), profiles=profiles)
    found = tabulated(design, replace(counts, bands={0: fewer}))[0].drop_nulls(["group", "ci_low"])
    both = found.join(truth.select("metric", "subject", truth="value"), ["metric", "subject"])
    return both.group_by("metric", "subject").agg(held=pl.col("truth").is_between("ci_low", "ci_high").mean())


def collapses(replicates: int, truth: float, constructs=TWO, **raters) -> tuple[float, float]:
    """The share of studies that call the model collapsed, and of intervals that hold the truth."""
    design, counts = counted(two_constructs(np.random.default_rng(2), replicates, **raters), constructs)
    sheets_only = replace(counts, judgements=counts.judgements.clear())
    figures = tabulated(design, sheets_only)[0]
    found = figures.filter(metric="construct_collapse").drop_nulls("group")
    held = found.select(pl.lit(truth).is_between("ci_low", "ci_high").mean()).item()
    return found["verdict"].eq_missing("collapsed").mean(), held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=2000)
    parser.add_argument("--only", choices=["collapse", "grid"])
    arguments = parser.parse_args()
    replicates, blurred = arguments.replicates, (0.75 * 0.6 + 0.25) / (0.75 + 0.25 * 0.6) - 0.6
    declared = [replace(construct, reliability=0.7) for construct in TWO]
    if arguments.only != "grid":
        print("| Model | Called collapsed | Coverage |\n|---|---|---|")
        for raters in (
            *({"pull": pull, "reliability": own} for pull in (0.5, 0) for own in (0.7, 0.85, 1)),
            {"pull": 0, "cases": 30},
            {"pull": 0, "humans": 1, "constructs": declared},
        ):
            called, held = collapses(replicates, blurred * bool(raters["pull"]), **raters)
            named = ", ".join(f"{name} {value}" for name, value in raters.items() if name != "constructs")
            print(f"| {named} | {called:.1%} | {held:.1%} |", flush=True)
    if arguments.only != "collapse":
        print("\n| Log | Median coverage | Lowest |\n|---|---|---|")
        for scenario in GRID:
            held = coverage(scenario, replicates).sort("held", "metric", "subject")
            short = held.head(max(1, (held["held"] < 0.93).sum())).rows()
            lowest = "; ".join(f"{share:.1%} `{metric}` ({subject})" for metric, subject, share in short)
            print(f"| {scenario} | {held['held'].median():.1%} | {lowest} |", flush=True)


if __name__ == "__main__":
    main()
