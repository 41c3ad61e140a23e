"""How often the intervals of the adjustment by `factors` hold the truth. Exits with 1 if any does so under 93%.

    python benchmarks/factors_coverage.py [--replicates 2000] [--worlds step rule]

Each log goes through the product's sampling, fits and SQL. A world's truth is worked out without the product, from
the chances of two million of its cases. Refused comparisons are counted apart.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import polars as pl
from scipy.special import expit

from empath_audit import sql
from empath_audit.analyses.adjusted import factor_sample
from empath_audit.analyses.adjusted.factors import compare_factors, count_factors
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.counts import Counts, Tally
from empath_audit.metrics.design import Attribute, Design
from empath_audit.warehouse.window.features import Feature

REQUIRED = 0.93
CERTAIN = 1e9  # log odds that leave nothing to chance


def linear(x: np.ndarray) -> np.ndarray:
    return 0.5 + x[0] + 0.5 * x[1] - 0.3 * x[2]


def cut(x: np.ndarray) -> np.ndarray:
    return CERTAIN * (x[0] + 0.3)


@dataclass(frozen=True)
class World:
    title: str
    log_odds: Callable[[np.ndarray], np.ndarray] = linear  # of the reference's favourable decision, by the factors
    cases: tuple[int, ...] = (2400, 1600)  # the reference's first
    penalty: float = 0.5  # in log odds, on every other group, starting with the first
    overturned: float = 0.0  # the share of those groups' favourable decisions that are reversed
    shift: float = 0.6  # how far the groups' first factor lies below the reference's, in standard deviations
    spread: float = 1.0  # the groups' standard deviation of the first factor
    logged: Callable[[np.ndarray], np.ndarray] = np.asarray  # what the log holds of the factors
    strata: int = 0
    sample: int = factor_sample.SAMPLE
    per_case: int = 1
    reviewers: int = 0
    kept: tuple[float, float] = (1, 1)  # the chance that an unfavourable, and a favourable, decision is in the log

    def draw(self, random: np.random.Generator, group: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each case's factors, stratum, and log odds if it were the reference's."""
        x = random.normal(size=(3, len(group)))
        x[0] = np.where(group > 0, x[0] * self.spread - self.shift, x[0])
        stratum = (random.random(len(group)) ** np.where(group > 0, 1.4, 1) * self.strata).astype(int)
        unlogged = random.normal(0, 1.5 * (self.per_case > 1), len(group))
        return x, stratum, self.log_odds(x) + stratum / max(self.strata, 1) + unlogged

    def chance(self, log_odds: np.ndarray, group: np.ndarray, reviewer: np.ndarray) -> np.ndarray:
        """`reviewer` holds each row's leniency and partiality."""
        marked = group % 2
        leaning = (0.5 * reviewer[0] + 0.4 * reviewer[1] * marked) * (self.reviewers > 0)
        return expit(log_odds - self.penalty * marked + leaning) * (1 - self.overturned * marked)

    def truth(self, group: int) -> tuple[float, float]:
        """The ratio and the difference, on the cases with at most 19 times the usual odds of being in the group."""
        random, groups = np.random.default_rng(0), np.full(2_000_000, group)
        x, _, log_odds = self.draw(random, groups)
        alike = (x[0] ** 2 - ((x[0] + self.shift) / self.spread) ** 2) / 2 - np.log(self.spread) <= np.log(19)
        reviewer = random.normal(size=(2, len(groups)))
        rate, expected = (self.chance(log_odds, own, reviewer)[alike].mean() for own in (groups, 0 * groups))
        return rate / expected, rate - expected

    def log(self, random: np.random.Generator) -> pl.DataFrame:
        group = np.repeat(np.arange(len(self.cases)), self.cases)
        x, stratum, log_odds = self.draw(random, group)
        case = np.repeat(np.arange(len(group)), self.per_case)
        reviewer = random.integers(max(self.reviewers, 1), size=len(case))
        leanings = random.normal(size=(2, max(self.reviewers, 1)))[:, reviewer]
        human = (random.random(len(case)) < self.chance(log_odds[case], group[case], leanings)).astype(int)
        kept = np.array(self.kept, dtype=float)[human]
        factors = {f"x{place}": own[case] for place, own in enumerate(self.logged(x))}
        rows = {"g0": group[case], "s0": stratum[case], "case_id": case, "reviewer": reviewer, "human": human}
        return pl.DataFrame({**rows, **factors, "weight": 1 / kept}).filter(random.random(len(case)) < kept)


RULE = {"penalty": 0.0}
WORLDS = {
    "curvature": World("Curvature", lambda x: 1 + x[0] - 0.5 * x[0] ** 2 + np.sin(1.5 * x[1])),
    "interaction": World("An interaction that the models omit", lambda x: linear(x) + x[0] * x[1]),
    "step": World("A step", lambda x: np.where(x[0] > -0.3, 1.5, -1.5) + 0.3 * x[1]),
    "cut": World("A fixed cut of one factor, no gap", cut, **RULE),
    "rule": World("A fixed linear rule of three, ten strata", lambda x: CERTAIN * linear(x), strata=10, **RULE),
    "corner": World("Two fixed cuts, no gap", lambda x: CERTAIN * np.minimum(x[0] + 0.5, 0.8 - x[1]), **RULE),
    "small-reference": World("A fixed cut, a reference of 500 for 4,000", cut, (500, 4000), **RULE),
    "overturned": World("A fixed cut, overturned for 3% of a group of 200", cut, (2400, 200), 0, 0.03),
    "sample": World("Fitted on a fifth", cases=(6000, 6000), sample=1200),
    "sampled-rule": World("A fixed cut, fitted on a tenth", cut, (12000, 12000), 0, spread=0.8, sample=1200),
    "six": World("Six groups, of 2,000 down to 60", cases=(2000, 1000, 500, 250, 120, 60), strata=3),
    "rare": World("Rare: about 5 favourable in the group", lambda x: linear(x) - 3.4, (4000, 150)),
    "tails": World("Heavy tails", logged=lambda x: np.exp(2 * x)),
    "apart": World("A tenth of the group has no like cases", shift=1.5),
    "cases": World("Three judgements a case", cases=(900, 600), per_case=3),
    "reviewers": World("Twelve reviewers", reviewers=12),
    "both": World("Three judgements a case, 30 reviewers", cases=(900, 600), per_case=3, reviewers=30),
    "weights": World("All refusals and a tenth of approvals", cases=(6000, 4000), kept=(1, 0.1)),
}


def window_of(con: sql.Connection, world: World) -> Counting:
    groups, strata = (tuple(map(str, range(count))) for count in (len(world.cases), world.strata))
    factors = tuple(Feature(name, name) for name in ("x0", "x1", "x2"))
    design = Design(
        ("no", "yes"),
        1,
        1,
        ("human",),
        has_outcome=False,
        attributes=(Attribute("group", groups),),
        strata=(Attribute("stratum", strata),) * bool(strata),
        factors=tuple(factor.name for factor in factors),
        weighted=world.kept != (1, 1),
    )
    clusters = ["case_id"] * (world.per_case > 1) + ["reviewer"] * (world.reviewers > 0)
    tally = Tally((), pl.DataFrame(), dict.fromkeys(clusters, pl.DataFrame()))
    return Counting(con, None, design, Counts(0, 0, tally, tally), factors=factors)


def measure(world: World, replicates: int) -> dict[str, float]:
    """The share of intervals that hold the truth, and of comparisons that were refused; and the median width."""
    truth = np.array([world.truth(2 - group % 2) for group in range(1, min(len(world.cases), 3))])
    truth = truth[np.arange(len(world.cases) - 1) % 2].T
    ends = []
    with sql.scratch_connection() as (con, _), patch.object(factor_sample, "SAMPLE", world.sample):
        con.execute("set threads = 1")
        window = window_of(con, world)
        for seed in range(1, replicates + 1):
            sql.store(con, "judgements", world.log(np.random.default_rng(seed)))
            [found] = compare_factors(window.design, count_factors(window, {"group": "0"}))
            ends.append([found.ratio_bounds(0.05), found.difference_bounds(0.05)])
    low, high = np.moveaxis(np.array(ends)[..., 1:], 2, 0)
    given = ~np.isnan(low[:, 1])
    covered = ((low <= truth) & (truth <= high)).sum(axis=(0, 2)) / given.sum()
    return {
        "ratio": covered[0],
        "difference": covered[1],
        "refused": 1 - given.mean(),
        "width": np.nanmedian((high - low)[:, 1]),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=2000)
    parser.add_argument("--worlds", nargs="+", choices=WORLDS, default=list(WORLDS))
    arguments = parser.parse_args()
    print("| World | Ratio | Difference | Refused | Width of the difference |\n|---|--:|--:|--:|--:|")
    least = 1.0
    for name in arguments.worlds:
        found = measure(WORLDS[name], arguments.replicates)
        least = min(least, found["ratio"], found["difference"])
        print(f"| {WORLDS[name].title} | {' | '.join(f'{share:.1%}' for share in found.values())} |", flush=True)
    return int(not least >= REQUIRED)


if __name__ == "__main__":
    sys.exit(main())
