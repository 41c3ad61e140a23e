"""Measures how often the intervals of strata hold the true value, and how often a fair stratum is called a breach.

    python benchmarks/strata_coverage.py [--replicates 2000] [--only WORDS]

It exits with 1 if an interval covers less than 93% of the time, or more than 5% of fair logs have a breach. True
values are those of the population, worked out here without the product. A refused figure counts neither way.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from empath_audit.analyses.adjusted.each_stratum import screened_impact
from empath_audit.analyses.adjusted.figures import adjusted_figures
from empath_audit.analyses.adjusted.within import compare_within
from empath_audit.metrics.gaps import with_verdict
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.reference import Reference, against_reference
from empath_audit.metrics.slices import Groups
from empath_audit.stats.clustering import Clusters, Precision, precision, weighted_precision
from empath_audit.stats.strata_table import Members, StrataTable

REQUIRED, FALSE_BREACHES, LIMIT, MIN_GROUP = 0.93, 0.05, 0.8, 30
HEADINGS = {
    "reference_ratio": "Raw ratio",
    "reference_difference": "Raw difference",
    "adjusted_ratio": "Ratio",
    "lowest": "Lowest",
    "adjusted_difference": "Difference",
    "compared_rate": "Compared",
    "expected_rate": "Expected",
    "e_value": "E-value",
    "mantel_haenszel_ratio": "Mantel-Haenszel",
    "conditional_demographic_disparity": "CDD",
}


@dataclass(frozen=True)
class Scenario:
    name: str
    groups: tuple[int, ...]  # the cases expected in each. The first is the reference
    strata: int = 6
    rate: float = 0.35  # of the reference, in the middle stratum
    ratio: float = 0.8  # of each other group's rate to the reference's, in the middle stratum
    varying: float = 0.0  # how far that ratio is higher in the first stratum, and lower in the last
    per_case: int = 1  # judgements
    reviewers: int = 0
    partiality: float = 0.0  # a reviewer's rate for the other groups is up to this share higher or lower
    desks: bool = False  # each reviewer works in one stratum
    kept: float = 1.0  # the share of favourable cases that is sampled
    uneven: float = 0.0  # the standard deviation of a log weight that has nothing to do with the decision


SCENARIOS = (
    Scenario("Groups of 60 and 100", (100, 60), strata=4),
    Scenario("A gap that varies by stratum", (3000, 1000), varying=0.25),
    Scenario("Sparse: 100 strata, 700 cases", (500, 200), strata=100),
    Scenario("Rare: 2% favourable", (1500, 300), rate=0.02),
    Scenario("Common: 97% favourable, no gap", (600, 200), rate=0.97, ratio=1),
    Scenario("Six groups, no gap", (600, 400, 200, 100, 100, 60), ratio=1),
    Scenario("300 cases judged 4 times", (200, 100), per_case=4),
    Scenario("12 partial reviewers", (2000, 1000), reviewers=12, partiality=0.3),
    Scenario("24 partial reviewers at 8 desks", (2000, 1000), strata=8, reviewers=24, partiality=0.3, desks=True),
    Scenario("Six groups, 16 reviewers, 3 a case", (200, *[80] * 5), per_case=3, reviewers=16, partiality=0.2),
    Scenario("Weights: a tenth of approvals kept", (3000, 1500), rate=0.5, kept=0.1),
    Scenario("Weights: the same in 25 strata", (3000, 1500), strata=25, rate=0.5, kept=0.1),
    Scenario("Weights: uneven, with 20 reviewers", (1000, 500), uneven=0.8, reviewers=20, partiality=0.2),
)


def population(scenario):
    """By group and stratum: the expected cases, and the chance of a favourable decision."""
    place = np.linspace(-1, 1, scenario.strata)
    other = np.arange(len(scenario.groups))[:, None] > 0
    mix = np.exp(np.where(other, -0.5, 0.3) * place)  # the other groups apply where it is harder
    cases = np.array(scenario.groups)[:, None] * mix / mix.sum(axis=1, keepdims=True)
    ratio = np.where(other, scenario.ratio - scenario.varying * place, 1)
    return cases, expit(logit(scenario.rate) + 0.7 * place) * ratio


def truth(scenario):
    cases, chance = population(scenario)
    mix, both = cases / cases.sum(axis=1, keepdims=True), cases + cases[0]
    rate, expected, pooling = (mix * chance).sum(axis=1), mix @ chance[0], cases * cases[0] / both
    refused, approved = (own / (own + own[0]) for own in (cases * (1 - chance), cases * chance))
    away = np.maximum(rate / expected, expected / rate)
    return {
        "reference_ratio": rate / rate[0],
        "reference_difference": rate - rate[0],
        "adjusted_ratio": rate / expected,
        "lowest": np.array([1 / away[1:].max()]),
        "adjusted_difference": rate - expected,
        "compared_rate": rate,
        "expected_rate": expected,
        "e_value": away + np.sqrt(away * (away - 1)),
        "mantel_haenszel_ratio": (pooling * chance).sum(axis=1) / (pooling @ chance[0]),
        "conditional_demographic_disparity": (both * (refused - approved)).sum(axis=1) / both.sum(axis=1),
    }


def sample(scenario, random):
    """A reviewer's leniency and partiality multiply a chance, and average to 1, so they leave the truth as it is."""
    cases, chance = population(scenario)
    place = np.repeat(np.arange(cases.size), random.poisson(cases).ravel())
    case = np.repeat(np.arange(len(place)), scenario.per_case)
    group, stratum = np.divmod(place[case], scenario.strata)
    chance, clusters = chance[group, stratum], {"case_id": case} if scenario.per_case > 1 else {}
    if size := scenario.reviewers:
        each = size // scenario.strata if scenario.desks else size
        reviewer = clusters["reviewer"] = random.integers(each, size=len(case)) + stratum * each * scenario.desks
        lenient, partial = (1 + most * random.uniform(-1, 1, size) for most in (0.3, scenario.partiality))
        chance = chance * lenient[reviewer] * np.where(group > 0, partial[reviewer], 1)
    draw = np.where(random.random(len(case)) < 0.8, random.random(len(place))[case], random.random(len(case)))
    value = (draw < chance).astype(int)
    weight = np.where(value, 1 / scenario.kept, 1) * np.exp(scenario.uneven * random.normal(size=len(case)))
    kept = random.random(len(case)) < np.where(value, scenario.kept, 1)
    cell, weight, shape = np.stack([group, stratum, value])[:, kept], weight[kept], (*cases.shape, 2)
    flat = np.ravel_multi_index(cell, shape)
    sums = (np.bincount(flat, weight**power, np.prod(shape)).reshape(shape) for power in range(3))
    members = [Members(kind, own[kept], np.ones(len(flat), int), cell, weight) for kind, own in clusters.items()]
    return StrataTable(*sums, scenario.kept < 1 or scenario.uneven > 0, members)


def groups_of(size):
    return Groups(0, "group", tuple(map(str, range(size))), np.arange(size), np.ones(size, bool), {})


def raw_rate(table):
    n, weight, squares = (own.sum(axis=1) for own in (table.n, table.weight, table.squares))
    group, value = np.indices(n.shape).reshape(2, -1)
    clusters = [
        Clusters(own.kind, own.profile, own.copies, own.cell[0], 2 * own.cell[0] + own.cell[2], own.weight, n.size)
        for own in table.members
    ]
    rows, used = n.sum(axis=1).astype(int), value >= 0
    if table.weighted:
        worth = weighted_precision(clusters, group, (weight.ravel(), squares.ravel()), rows, value, used)
    else:
        worth = precision(clusters, group, n.ravel(), rows, value, used) if clusters else Precision(rows)
    return Rate(weight[:, 1] / weight.sum(axis=1), worth, groups_of(len(n)), n[:, 1])


def intervals(table):
    raw, reference = raw_rate(table), Reference("0")
    comparison, pooled = compare_within("human", "group", table, 0)
    yield from pooled.items()
    for figure in (
        *against_reference("human", raw, reference, MIN_GROUP),
        *adjusted_figures(comparison, raw, reference, MIN_GROUP),
    ):
        yield "lowest" if figure.groups[0] is None else figure.metric, figure


def measure(scenario, replicates):
    """Each metric's coverage over the groups but the reference, and the share of adjusted ratios that were given."""
    random, true, held = np.random.default_rng(0), truth(scenario), defaultdict(list)
    for _ in range(replicates):
        for metric, own in intervals(sample(scenario, random)):
            if metric in true:
                inside = (own.low - 1e-12 <= true[metric]) & (true[metric] <= own.high + 1e-12)
                given = ~np.isnan(own.value) & ((np.arange(len(inside)) > 0) | (metric == "lowest"))
                held[metric] += inside[given].tolist()
    given = len(held["adjusted_ratio"]) / replicates / (len(scenario.groups) - 1)
    return {metric: np.mean(own) for metric, own in held.items() if own}, given


def false_breaches(strata, groups, replicates):
    """The share of logs with any breach, where in every stratum the other groups' ratio is exactly the limit."""
    random, by, found = np.random.default_rng(0), groups_of(groups), 0
    for _ in range(replicates):
        n = random.integers(50, 1000, (strata, groups))
        events = random.binomial(n, random.uniform(0.2, 0.7, (strata, 1)) * np.where(np.arange(groups), LIMIT, 1))
        rates = [Rate(yes / size, Precision(size), by, yes) for yes, size in zip(events, n, strict=True)]
        figures = (figure for own in screened_impact("human", rates, MIN_GROUP) for figure in own)
        found += any("breach" in with_verdict(figure, "impact_ratio", LIMIT).verdict for figure in figures)
    return found / replicates


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=2000)
    parser.add_argument("--only", default="", help="run only the rows whose name holds these words")
    given, failed = parser.parse_args(), False
    print(f"| Scenario | Given | {' | '.join(HEADINGS.values())} |\n|---|{'--:|' * (len(HEADINGS) + 1)}")
    for scenario in (own for own in SCENARIOS if given.only in own.name):
        coverage, share = measure(scenario, given.replicates)
        failed |= min(coverage.values()) < REQUIRED
        cells = (f"{coverage[metric]:.1%}" if metric in coverage else "refused" for metric in HEADINGS)
        print(f"| {scenario.name} | {share:.0%} | {' | '.join(cells)} |", flush=True)
    print("\n| Every stratum at the limit | Logs with a false breach |\n|---|--:|")
    for strata, groups in ((10, 2), (40, 2), (10, 6)):
        if given.only in (name := f"{strata} strata of {groups} groups"):
            share = false_breaches(strata, groups, given.replicates)
            failed |= share > FALSE_BREACHES
            print(f"| {name} | {share:.1%} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
