"""How often the intervals of corrected rates and means, and of the judge's bias, hold the truth.

python benchmarks/corrected_coverage.py [--seed N] [--data FOLDER]

With --data, the folder that holds phq9-gpt4/ and ecg-code-test/, it hides all but a fifth of those logs' references.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

from empath_audit.stats.ppi import LEAST_IN_STRATUM, LabelSums, at_random, labels_alone, within_strata

SIZES, CASES = (50, 100, 200, 400), (1_000, 20_000)
#: The true rate, and the judge's sensitivity and specificity.
RATES = [
    (0.714, 0.95, 0.61),
    (0.5, 0.9, 0.9),
    (0.5, 0.98, 0.98),
    (0.3, 0.97, 0.995),
    (0.5, 0.9, 0.999),
    (0.3, 0.7, 0.99),
    (0.15, 0.8, 0.999),
    (0.5, 0.5, 0.5),
    (0.9, 0.99, 0.5),
    (0.1, 0.8, 0.9),
    (0.05, 0.9, 0.99),
    (0.02, 0.7, 0.98),
    (0.01, 0.5, 0.95),
]


def rate_world(rate, sensitivity, specificity):
    """Each pair of a label and a model's value, its chance, and the model's decision on it."""
    y, f = np.array([1.0, 1, 0, 0]), np.array([1.0, 0, 1, 0])
    chance = np.array([sensitivity, 1 - sensitivity, 1 - specificity, specificity]) * np.where(y, rate, 1 - rate)
    return y, f, chance, f


def scale_world(top, cutoff, mean, shape, noise, offset=0.0, blind=0.0):
    """Labels are negative binomial, cut at the top. The judge gives 0 to a random share `blind` of cases."""
    points = np.arange(top + 1)
    of_y = stats.nbinom.pmf(points, shape, shape / (shape + mean))
    edges = np.r_[-np.inf, points[1:] - 0.5, np.inf]
    given = (1 - blind) * np.diff(stats.norm.cdf(edges, points[:, None] + offset, noise))
    given[:, 0] += blind
    y, f = (own.ravel() for own in np.meshgrid(points, points, indexing="ij"))
    return y / top, f / top, (of_y[:, None] * given).ravel() / of_y.sum(), f >= cutoff


SCALES = {
    "PHQ-9 in a clinic": scale_world(27, 10, 11, 4, 4, 2),
    "PHQ-9 in the population": scale_world(27, 10, 3, 0.7, 2.5, 1),
    "PHQ-9, mostly 0": scale_world(27, 10, 1.5, 0.2, 1.5),
    "PHQ-9, an exact judge with rare gross misses": scale_world(27, 10, 12, 3, 0.3, blind=0.03),
    "PHQ-9, a useless judge": scale_world(27, 10, 3, 0.7, 40),
    "An item, 0 to 3": scale_world(3, 2, 1, 3, 0.7),
    "A rare item": scale_world(3, 1, 0.08, 0.2, 0.3),
    "Stars, 0 to 4": scale_world(4, 3, 6, 20, 0.6, 0.4),
}


def sums_of(y, f, sides, cases, labels):
    """`cases` and `labels` count each value, in a row for each sample."""
    strata = np.equal.outer(sides, np.unique(sides)).astype(float)
    of_all = ((cases * own) @ strata for own in (1, f, f * f))
    return LabelSums(*of_all, *((labels * own) @ strata for own in (1, y, y * y, f, f * f, y * f)))


def simulate(rng, world, labels, cases, *, by_model, scale, runs):
    """The share of intervals that hold the truth, and of those of the bias. Samples that are refused do not count."""
    y, f, chance, sides = world
    if by_model:
        labelled, rest, first = 0, 0, rng.binomial(cases, chance[sides == 0].sum(), runs)
        taken = np.clip(np.minimum(first, labels // 2), labels - (cases - first), None)
        for side, size, n in ((0, first, taken), (1, cases - first, labels - taken)):
            own = chance * (sides == side) / chance[sides == side].sum()
            labelled, rest = labelled + rng.multinomial(n, own), rest + rng.multinomial(size - n, own)
    else:
        labelled, rest = rng.multinomial(labels, chance, runs), rng.multinomial(cases - labels, chance, runs)
    sums = sums_of(y, f, sides, labelled + rest, labelled)
    found = (within_strata if by_model else at_random)(sums, scale=scale)
    kept = (sums.labels >= np.minimum(sums.cases, LEAST_IN_STRATUM * by_model)).all(axis=1)
    pairs = (found.corrected, chance @ y), (found.bias, chance @ (f - y))
    return [((own.low <= truth) & (truth <= own.high))[kept].mean() for own, truth in pairs]


def hidden(rng, y, f, top=None, draws=200):
    """With a fifth of the labels: how often the interval holds the figure from all, and its width against theirs."""
    y, f = y / (top or 1), f / (top or 1)
    labelled = rng.permuted(np.tile(np.arange(len(y)) < round(len(y) / 5), (draws, 1)), axis=1)
    sums = sums_of(y, f, f * (not top), np.ones(labelled.shape), labelled)
    found, alone = at_random(sums, scale=bool(top)).corrected, labels_alone(sums, scale=bool(top))
    held = (found.low <= y.mean()) & (y.mean() <= found.high)
    return held.mean(), (found.high - found.low).mean() / (alone.high - alone.low).mean()


def studies(folder):
    """Each one's name, references, model's values and, for a mean, the top of its scale."""
    essays = pl.read_csv(folder / "phq9-gpt4/gpt-4.dep_list_phq9items_score_classify.csv")
    y, f = essays.select("target_value", "score").drop_nulls().to_numpy().T.astype(float)
    yield "PHQ-9 total", y, f, 27
    yield "PHQ-9 at 10 or more", 1.0 * (y >= 10), 1.0 * (f >= 10), None
    gold, network = (pl.read_csv(folder / f"ecg-code-test/annotations/{name}.csv") for name in ("gold_standard", "dnn"))
    for name in ("1dAVb", "RBBB", "LBBB", "SB", "AF", "ST"):
        yield f"ECG {name}", 1.0 * gold[name].to_numpy(), 1.0 * network[name].to_numpy(), None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=4_000)
    parser.add_argument("--data", type=Path)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    for name, *study in studies(given.data) if given.data else ():
        print("{:<24} holds {:.1%}, at {:.2f} of the labels' own width".format(name, *hidden(rng, *study)))
    worlds = [(str(own), rate_world(*own), False) for own in RATES] + [(*own, True) for own in SCALES.items()]
    for by_model, (name, world, scale) in () if given.data else product((False, True), worlds):
        how = {"by_model": by_model, "scale": scale, "runs": given.runs}
        held = np.array([simulate(rng, world, *size, **how) for size in product(SIZES, CASES)])
        ranges = (f"{own.min():.1%} to {own.max():.1%}" for own in held.T)
        print("{:<9} {:<46} corrected {}, bias {}".format("by_model" if by_model else "random", name, *ranges))


if __name__ == "__main__":
    main()
