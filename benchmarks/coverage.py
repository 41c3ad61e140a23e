"""Measures how often each 95% interval holds the true value. Exits with 1 if any does so less than 93% of the time.

    python benchmarks/coverage.py [--replicates 2000]

A scenario is a finite population, so its true figures are exact weighted sums, computed here without the product.
Samples go through the product's SQL and statistics. To share that work, each replicate is one group of a first
attribute, and its own groups are a second attribute.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit, ndtri

from empath_audit import sql
from empath_audit.analyses.oversight import agreement, empathy
from empath_audit.analyses.scores.figures import score_figures
from empath_audit.metrics import formulas
from empath_audit.metrics.design import Attribute, Design, Score
from empath_audit.metrics.divergence import divergence_figures
from empath_audit.metrics.gaps import eligible, equalized_odds_gap, gap
from empath_audit.metrics.impact import lowest_impact_ratio
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells, all_groups
from empath_audit.warehouse.counts.tables import count

REQUIRED = 0.93
REPLICATES_PER_BATCH = 250
FAMILIES = {
    "Rates": ("selection_rate", "accuracy", "tpr", "fpr", "ppv", "agreement", "override_to_favourable"),
    "Gaps": ("selection_rate_gap", "accuracy_gap", "equalized_odds_gap"),
    "Ratio": ("impact_ratio",),
    "Kappa": ("kappa", "error_consistency"),
    "Difference": ("accuracy_difference",),
    "Divergence": ("empathic_divergence", "kl_human_model", "kl_model_truth", "kl_human_truth"),
    "Index": ("empathy_index",),
    "AUC": ("auc", "auc_against_human"),
    "Brier": ("brier",),
    "ECE": ("ece",),
}


@dataclass(frozen=True)
class Scenario:
    name: str
    groups: tuple[int, ...]  # cases in each
    base_rate: float = 0.4  # the median case's chance of a positive outcome
    tilt: float = 0.0  # how far the groups' risks are spread, in log odds; at 0 every true gap is 0
    slope: float = 1.0  # of the model's log odds on the true ones; at 1 its true calibration error is 0
    classes: int = 2
    per_case: int = 1  # judgements
    reviewers: int = 0
    leniency: float = 0.0  # standard deviation between reviewers, in log odds
    partiality: float = 0.0  # the same, for how a reviewer treats odd against even groups
    workload: float = 0.0  # standard deviation of a reviewer's log share of the cases


SCENARIOS = (
    Scenario("Two groups of 30", (30, 30), tilt=1, slope=1.5),
    Scenario("Six equal groups of 100, no gap", (100,) * 6),
    Scenario("Groups of 30, 60 and 900, no gap", (30, 60, 900)),
    Scenario("Groups of 40, 200 and 2,000", (40, 200, 2000), tilt=1, slope=1.5),
    Scenario("Rare events (2%), 200 rows", (100, 100), base_rate=0.01),
    Scenario("Rare events (2%), groups of 50 and 1,500", (50, 1500), base_rate=0.01, tilt=0.5, slope=0.8),
    Scenario("5 classes, 150 rows", (50, 100), classes=5, tilt=1),
    Scenario("20 classes, 400 rows", (100, 300), classes=20),
    Scenario("60 cases judged 10 times", (20, 40), per_case=10),
    Scenario("Rare events, 200 cases judged 5 times", (100, 100), base_rate=0.01, per_case=5),
    Scenario("10 reviewers, 1,000 rows, no gap", (200, 300, 500), reviewers=10, leniency=0.8),
    Scenario(
        "30 partial reviewers, uneven loads",
        (500, 700),
        tilt=1,
        reviewers=30,
        leniency=0.8,
        partiality=0.6,
        workload=0.8,
    ),
    Scenario("Rare events, 20 reviewers", (500, 500), base_rate=0.01, reviewers=20, leniency=0.8),
    Scenario("100 cases by 8 of 16 reviewers", (40, 60), tilt=1, slope=1.5, per_case=8, reviewers=16, leniency=0.8),
)


def normal_levels(count):
    return ndtri((np.arange(count) + 0.5) / count)


#: The hidden causes of a judgement. Each takes one of a few equally likely values.
LEVELS = {
    "risk": normal_levels(25),
    "look": normal_levels(5),  # how the case strikes everyone who judges it
    "lenient": normal_levels(15),
    "partial": np.array([-1.0, 1.0]),
    "whim": normal_levels(7),
}


def risk(scenario, causes):
    """The true log odds of a positive outcome."""
    place = causes["group"] / (len(scenario.groups) - 1) - 0.5
    return logit(scenario.base_rate) + scenario.tilt * place + 1.2 * causes["risk"]


def judge(scenario, causes):
    """The logged columns. With many classes, a decision is the outcome or one of its neighbours."""
    odds, outcome = risk(scenario, causes), causes["outcome"]
    habit = scenario.leniency * causes["lenient"] + scenario.partiality * causes["partial"] * (-1) ** causes["group"]
    belief = odds + (outcome == 1) - 0.3 + 0.8 * causes["look"] + habit + 0.8 * causes["whim"]
    cut = logit(scenario.base_rate) + (2.3 if scenario.base_rate < 0.1 else 0.35)
    human, model = (belief > cut + 0.5).astype(int), (odds > cut).astype(int)
    if scenario.classes > 2:
        human = np.clip(outcome + np.trunc((belief - cut) / 2), 0, scenario.classes - 1).astype(int)
        model = (outcome + np.trunc((odds - cut) / 1.5)).astype(int) % scenario.classes
    scores = {"model_score": expit(scenario.slope * odds), "human_score": expit(belief)}
    return {"g1": causes["group"], "human": human, "model": model, "outcome": outcome, **scores}


def outcome_chances(scenario, causes):
    """By class (axis 0) and case."""
    positive = expit(risk(scenario, causes))
    if scenario.classes == 2:
        return np.stack([1 - positive, positive])
    return np.full((scenario.classes, len(positive)), 1 / scenario.classes)


def population(scenario):
    """Every kind of judgement, and its probability."""
    levels = {"group": range(len(scenario.groups)), "outcome": range(scenario.classes), **LEVELS}
    causes = dict(zip(levels, (grid.ravel() for grid in np.meshgrid(*levels.values())), strict=True))
    weight = np.take_along_axis(outcome_chances(scenario, causes), causes["outcome"][None], axis=0)[0]
    return judge(scenario, causes), weight * np.array(scenario.groups)[causes["group"]]


def sample(scenario, replicates, random):
    def pick(name, size):
        return random.choice(LEVELS[name], size)

    shares, cases = np.array(scenario.groups) / sum(scenario.groups), sum(scenario.groups) * replicates
    causes = {"group": random.choice(len(shares), cases, p=shares), "risk": pick("risk", cases)}
    causes["look"] = pick("look", cases)
    below = outcome_chances(scenario, causes).cumsum(axis=0)[:-1]
    causes["outcome"] = (random.random(cases) > below).sum(axis=0)
    case = np.repeat(np.arange(cases), scenario.per_case)
    causes = {name: values[case] for name, values in causes.items()}
    replicate, staff = np.arange(cases) // sum(scenario.groups), max(scenario.reviewers, scenario.per_case)
    # Each case goes to different reviewers, drawn in proportion to their loads.
    keenness = scenario.workload * random.normal(size=(replicates, staff))[replicate]
    chosen = np.argsort(-keenness - random.gumbel(size=(cases, staff)), axis=1)[:, : scenario.per_case]
    reviewer = (replicate[:, None] * staff + chosen).ravel()
    causes |= {name: pick(name, replicates * staff)[reviewer] for name in ("lenient", "partial")}
    causes["whim"] = pick("whim", len(case))
    rows = pl.DataFrame({**judge(scenario, causes), "g0": replicate[case], "case_id": case, "reviewer": reviewer})
    return rows.with_columns(
        pl.col("case_id").cast(str),
        pl.col("human", "model", "outcome").cast(pl.Int8),
        human_initial=pl.lit(None, pl.Int8),
        human_initial_score=pl.lit(None, float),
    )


def true_figures(scenario):
    """By metric and subject."""
    rows, weight = population(scenario)
    human, model, outcome = rows["human"], rows["model"], rows["outcome"]

    def mean(values, among=True):
        return (weight * values * among).sum() / (weight * among).sum()

    def by_group(values, among=True):
        return np.array([mean(values, among & (rows["g1"] == group)) for group in range(len(scenario.groups))])

    def shares(classes):
        return np.bincount(classes, weight, scenario.classes) / weight.sum()

    def kappa(first, second):
        chance = shares(first) @ shares(second)
        return (mean(first == second) - chance) / (1 - chance)

    def divergence(first, second):
        return (shares(first) * np.log(shares(first) / shares(second))).sum()

    def auc(score, label):
        rank = np.unique(score, return_inverse=True)[1]
        positive, negative = (np.bincount(rank, weight * (label == side)) for side in (True, False))
        return (positive * (negative.cumsum() - negative / 2)).sum() / positive.sum() / negative.sum()

    truth = {}
    for subject in ("human", "model"):
        said, was, right, score = rows[subject] == 1, outcome == 1, rows[subject] == outcome, rows[f"{subject}_score"]
        own = {
            "selection_rate": mean(said),
            "accuracy": mean(right),
            "tpr": mean(said, was),
            "fpr": mean(said, ~was),
            "ppv": mean(was, said),
            "selection_rate_gap": by_group(said),
            "accuracy_gap": by_group(right),
            "impact_ratio": by_group(said),
            "equalized_odds_gap": np.stack([by_group(said, was), by_group(said, ~was)]),
            "auc": auc(score, was),
            "brier": mean((score - was) ** 2),
            "ece": np.abs(np.bincount((score * 10).astype(int), weight * (was - score))).sum() / weight.sum(),
        }
        truth |= {(metric, subject): value for metric, value in own.items()}
    pair = {
        "agreement": mean(human == model),
        "override_to_favourable": mean(human == 1, model != 1),
        "kappa": kappa(human, model),
        "error_consistency": kappa(human == outcome, model == outcome),
        "accuracy_difference": mean(model == outcome) - mean(human == outcome),
        "kl_human_model": divergence(human, model),
        "kl_model_truth": divergence(model, outcome),
        "kl_human_truth": divergence(human, outcome),
        "empathic_divergence": divergence(human, model) + divergence(model, outcome) - divergence(human, outcome),
        "auc_against_human": auc(rows["model_score"], human == 1),
    }
    return truth | {(metric, "pair"): value for metric, value in pair.items()}


def design_for(scenario, replicates, batch):
    # Draws are seeded from a group's name, so each replicate needs its own.
    names = tuple(f"{batch}.{index}" for index in range(replicates))
    return Design(
        classes=tuple(map(str, range(scenario.classes))),
        positive=1,
        favourable=1,
        deciders=("human", "model"),
        has_outcome=True,
        scores=dict.fromkeys(("human", "model"), Score(0.0, 1.0, probability=True)),
        attributes=(Attribute("replicate", names), Attribute("group", tuple(map(str, range(len(scenario.groups)))))),
        cases_repeat=scenario.per_case > 1,
        has_reviewer=scenario.reviewers > 0,
        min_group=1,  # the hardest setting: no group is too small to enter a gap
    )


def subject_rates(counts, groups, subject):
    cells = Cells(groups, counts.model_decisions if subject == "model" else counts.decisions)
    wanted = formulas.decider_rates(cells[subject], cells["outcome"], 1, [1])
    return {metric: Rate.of(cells, which) for metric, which in wanted.items()}


def whole_figures(design, counts, replicates):
    """The figures of each replicate as a whole."""
    cells, classes = Cells(replicates, counts.decisions), len(design.classes)
    for subject in design.deciders:
        yield from (rate.figure(name, subject) for name, rate in subject_rates(counts, replicates, subject).items())
    for metric, which in formulas.pair_rates(cells["human"], cells["model"], cells["outcome"], [1]).items():
        yield Rate.of(cells, which).figure(metric, "pair")
    yield from (agreement.kappa(cells, classes), agreement.error_consistency(cells))
    yield from agreement.accuracy_differences(cells, selective=False)
    yield from divergence_figures(cells, classes)
    yield from score_figures(design, counts, replicates)


def contrasts(design, counts, pairs, difference, truth):
    """Each replicate's figures across its own groups, with the true value for the groups that it has rows of."""
    rates = {subject: subject_rates(counts, pairs, subject) for subject in design.deciders}
    accuracies = empathy.accuracies(Cells(pairs, counts.decisions))
    replicate, group = np.divmod(pairs.keys, len(design.attributes[1].groups))
    for index in range(len(difference.groups)):
        own = replicate == index

        def only(rate, own=own):
            return replace(rate, groups=replace(rate.groups, known=own))

        for subject, rate in rates.items():
            for metric in ("selection_rate", "accuracy"):
                figure = gap(f"{metric}_gap", subject, only(rate[metric]), 1)
                yield figure, np.ptp(truth[figure.metric, subject][group[own]])
            true = truth["impact_ratio", subject][group[own]]
            yield lowest_impact_ratio(subject, only(rate["favourable_rate"]), 1), true.min() / true.max()
            errors = [only(rate["tpr"]), only(rate["fpr"])]
            seen = [group[eligible(error, 1)] for error in errors]
            if all(len(groups) for groups in seen):
                gaps = (
                    np.ptp(true[used]) for true, used in zip(truth["equalized_odds_gap", subject], seen, strict=True)
                )
                yield equalized_odds_gap(subject, *errors, 1), max(gaps)
        gaps = empathy.accuracy_gaps({subject: only(rate) for subject, rate in accuracies.items()}, 1)
        lead = replace(
            difference, **{name: getattr(difference, name)[[index]] for name in ("value", "low", "high", "n")}
        )
        human, model = (np.ptp(truth["accuracy_gap", subject][group[own]]) for subject in ("human", "model"))
        yield empathy.index(lead, *gaps), (1 - abs(truth["accuracy_difference", "pair"])) * (1 - abs(human - model))


def measure(scenario, replicates, draw=sample, seed=None):
    """By metric and subject, the share of the defined figures whose interval holds the truth."""
    truth, hits = true_figures(scenario), {}
    random = np.random.default_rng(SCENARIOS.index(scenario) if seed is None else seed)
    for batch in range(0, replicates, REPLICATES_PER_BATCH):
        size = min(REPLICATES_PER_BATCH, replicates - batch)
        rows = draw(scenario, size, random)
        design = replace(design_for(scenario, size, batch), weighted="weight" in rows.columns)
        with tempfile.TemporaryDirectory() as scratch, sql.connect(None, scratch=Path(scratch)) as con:
            con.register("sampled", rows.to_arrow())
            con.execute("set threads = 1; create temp table judgements as from sampled")
            counts = count(con, design)
        _, whole, _, pairs = all_groups(design, counts.decisions.cells)
        found = [
            (figure, truth.get((figure.metric, figure.subject))) for figure in whole_figures(design, counts, whole)
        ]
        difference = next(figure for figure, _ in found if figure.metric == "accuracy_difference")
        for figure, true in [*found, *contrasts(design, counts, pairs, difference, truth)]:
            if true is not None:
                low, high = np.minimum(figure.low, figure.value), np.maximum(figure.high, figure.value)
                held = (low - 1e-12 <= true) & (true <= high + 1e-12)
                hits.setdefault((figure.metric, figure.subject), []).extend(held[~np.isnan(figure.value)])
    return {key: np.mean(held) for key, held in hits.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=2000)
    replicates = parser.parse_args().replicates
    print(f"| Scenario | {' | '.join(FAMILIES)} |\n|---|{'--:|' * len(FAMILIES)}")
    short = []
    for scenario in SCENARIOS:
        coverage = measure(scenario, replicates)
        lowest = [min(share for (metric, _), share in coverage.items() if metric in own) for own in FAMILIES.values()]
        print(f"| {scenario.name} | {' | '.join(f'{100 * share:.1f}' for share in lowest)} |", flush=True)
        short += [(scenario.name, *key, f"{share:.1%}") for key, share in coverage.items() if share < REQUIRED]
    for failure in short:
        print("Too low:", *failure, file=sys.stderr)
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
