"""Measures the intervals of figures from a few labels, and the warning on unlike labels. Exits with 1 under 93%.

    python benchmarks/reweighting.py [--replicates 2000] [--seed 0]

Each replicate is a log of 20,000 cases, drawn as counts. It is one group of a count table, so the product's own rates
and kappa handle all replicates at once. The truth is the figure of that log, had every case been labelled.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np
import polars as pl

from empath_audit.analyses.oversight.agreement import kappa
from empath_audit.analyses.sampling.likeness import follows_a_rule, unlike_in_decision
from empath_audit.metrics.counts import Tally
from empath_audit.metrics.design import Design
from empath_audit.metrics.formulas import decider_rates, pair_rates
from empath_audit.metrics.rates import rates_of
from empath_audit.metrics.slices import Cells, Groups

CASES, REQUIRED = 20_000, 0.93
LABELS = (50, 100, 150, 200, 300, 400, 1000)
#: The true rate, and the judge's sensitivity and specificity.
JUDGES = {
    "lenient": (0.714, 0.95, 0.61),
    "even": (0.5, 0.85, 0.85),
    "rare failures": (0.92, 0.98, 0.7),
    "good": (0.8, 0.99, 0.95),
}
DESIGN = Design(("fail", "pass"), 1, 1, ("human", "model"), True)
SHOWN = ("tnr", "tpr", "accuracy", "agreement", "kappa", "people's rate")


def draw(rng, judge, labels, replicates, *, by_model):
    """All cases and the labelled ones, each by replicate, label and the model's decision."""
    rate, hit, spared = judge
    shares = [(1 - rate) * spared, (1 - rate) * (1 - spared), rate * (1 - hit), rate * hit]
    logs = rng.multinomial(CASES, shares, replicates).reshape(-1, 2, 2)
    if by_model:
        passed = rng.hypergeometric(logs[:, 1], logs[:, 0], labels // 2)
        return logs, np.stack([labels // 2 - passed, passed], axis=1)
    return logs, np.array([rng.multivariate_hypergeometric(log.ravel(), labels) for log in logs]).reshape(-1, 2, 2)


def figures(counts, logs=None):
    """With `logs`, the counts are of labels drawn within each decision."""
    key, label, model = np.indices(counts.shape).reshape(3, -1)
    table = {"slicing": 0, "key": key, "human": label, "model": model, "outcome": label, "n": counts.ravel()}
    if logs is not None:
        each = (logs.sum(axis=1) / counts.sum(axis=1))[key, model]
        table |= {"weight": table["n"] * each, "weight_squared": table["n"] * each**2}
    size = len(counts)
    groups = Groups(0, "replicate", tuple(map(str, range(size))), np.arange(size), np.ones(size, bool), {})
    cells = Cells(groups, Tally(("human", "model", "outcome"), pl.DataFrame(table).filter(pl.col("n") > 0)))
    wanted = decider_rates(cells["model"], cells["outcome"], 1, ())
    wanted |= pair_rates(cells["human"], cells["model"], None, ())
    wanted["people's rate"] = decider_rates(cells["human"], None, 1, ())["selection_rate"]
    rates = rates_of(replace(DESIGN, labelled="random" if logs is None else "by_model"), cells, wanted)
    return {name: rate.figure(name, "model") for name, rate in rates.items()} | {"kappa": kappa(cells, 2)}


def true_values(logs):
    (tn, fp), (fn, tp) = np.moveaxis(logs / CASES, 0, -1)
    chance = (tn + fp) * (tn + fn) + (fn + tp) * (fp + tp)
    values = tn / (tn + fp), tp / (tp + fn), tn + tp, tn + tp, (tn + tp - chance) / (1 - chance), fn + tp
    return dict(zip(SHOWN, values, strict=True))


def coverage(rng, judge, labels, replicates, *, by_model):
    """By figure: the share of its intervals that hold the truth, and their mean width. An undefined figure has none."""
    logs, sample = draw(rng, judge, labels, replicates, by_model=by_model)
    found, measured = figures(sample, logs if by_model else None), {}
    for name, truth in true_values(logs).items():
        own = found[name]
        low, high, given = np.minimum(own.low, own.value), np.maximum(own.high, own.value), ~np.isnan(own.value)
        measured[name] = ((low <= truth) & (truth <= high))[given].mean(), (high - low)[given].mean()
    return measured


def warned(rng, judge, labels, replicates, *, by_model):
    """The shares of logs that are warned of: without `labelled`, and with `labelled: random`."""
    pairs = list(
        zip(*(own.sum(axis=1) for own in draw(rng, judge, labels, replicates, by_model=by_model)), strict=True)
    )
    unlike = np.array([unlike_in_decision(*pair) for pair in pairs])
    return (unlike & ~np.array([follows_a_rule(*pair) for pair in pairs])).mean(), unlike.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, lowest = np.random.default_rng(arguments.seed), 1.0
    print(f"{'Coverage and mean width':32}", *(f"{name:>13}" for name in SHOWN), " warned: unset, random")
    for name, judge in JUDGES.items():
        for by_model in (True, False):
            for labels in LABELS:
                found = coverage(rng, judge, labels, arguments.replicates, by_model=by_model)
                warnings = warned(rng, judge, labels, arguments.replicates, by_model=by_model)
                lowest = min(lowest, *(held for held, _ in found.values()))
                cells = [f"{held:8.1%} {width:.2f}" for held, width in found.values()]
                heading = f"{name}, {'by_model' if by_model else 'random'}, {labels}"
                print(f"{heading:32}", *cells, *(f"{own:8.2%}" for own in warnings))
    return int(lowest < REQUIRED)


if __name__ == "__main__":
    sys.exit(main())
