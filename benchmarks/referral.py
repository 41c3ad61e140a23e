"""How often copied decisions are noticed, rightly and wrongly, and the coverage of the intervals on automatic cases.

python benchmarks/referral.py [REPLICATES [LOGS]]
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.referral.figures import figures
from empath_audit.analyses.referral.undeclared import copied_bands
from empath_audit.analyses.seam import Breakdown, SharedCounts
from empath_audit.metrics.design import Design
from empath_audit.metrics.slices import all_groups
from empath_audit.warehouse.counts.tables import count

REQUIRED, MOST_FALSE, LEAST_FOUND = 0.93, 0.02, 0.98
DESIGN = Design(("no", "yes"), 1, 1, ("human", "model"), True)
ROWS = 20_000


def noisy(spread, shift=0.0, noise="normal"):
    """People see every case, and cut a noisy reading of its score."""

    def decide(rng, score):
        error = rng.uniform(-1, 1, len(score)) if noise == "uniform" else getattr(rng, noise)(size=len(score))
        return score + spread * error >= 0.5 + shift

    return decide


def referred(low, high, decide):
    return lambda rng, score: np.where((score >= low) & (score < high), decide(rng, score), score >= 0.5)


def overriding(share):
    return lambda rng, score: (score >= 0.5) ^ (rng.random(len(score)) < share)


#: Overrides thin out smoothly, so a warning is false.
SMOOTH = {
    **{f"Normal noise of {spread}": noisy(spread) for spread in (0.005, 0.01, 0.02, 0.05, 0.1)},
    **{f"Logistic noise of {spread}": noisy(spread, noise="logistic") for spread in (0.005, 0.03)},
    **{f"Overrides fall in a straight line over {width}": noisy(width, noise="uniform") for width in (0.02, 0.05, 0.2)},
    **{f"People cut 0.1 higher, with noise of {spread}": noisy(spread, 0.1) for spread in (0.02, 0.05)},
}
COPIED = {
    "16% are referred, and 46% of them overridden": referred(0.44, 0.56, overriding(0.46)),
    "16% are referred, and 15% of them overridden": referred(0.44, 0.56, overriding(0.15)),
    "5% are referred, and 40% of them overridden": referred(0.48, 0.52, overriding(0.4)),
    "40% are referred, and people follow the score": referred(0.34, 0.66, noisy(0.25)),
    "Only the model's approvals are seen": referred(0.5, 1, overriding(0.25)),
}


def load(con, **columns):
    """As `judgements`, where -1 is missing."""
    rows = pl.DataFrame({name: np.asarray(own) * 1 for name, own in columns.items()}).select(pl.all().replace(-1, None))
    absent = [pl.lit(None, pl.Int8).alias(name) for name in ("human_initial", "human_score", "human_initial_score")]
    sql.store(con, "judgements", rows.with_columns(*absent, case_id=pl.lit(None, pl.String)))


def warned(decide, logs, seed=0):
    rng, found = np.random.default_rng(seed), 0
    with sql.scratch_connection() as (con, _):
        for _ in range(logs):
            score = 1 / (1 + np.exp(-rng.normal(0.3, 1.2, ROWS)))
            load(con, human=decide(rng, score), model=score >= 0.5, model_score=score)
            found += bool(copied_bands(con, DESIGN)[1])
    return found / logs


#: Cases, the share referred, reviewers, how far their skill and leniency vary, and how often people overrule.
SCENARIOS = {
    "400 cases, 5% referred": (400, 0.05, 0, 0.0, 0.3),
    "2,000 cases, 20% referred, rare overrides": (2000, 0.2, 0, 0.0, 0.01),
    "3,000 cases, 30% referred to 12 unequal reviewers": (3000, 0.3, 12, 0.2, 0.3),
}


def coverage(name, replicates, seed=0):
    """The model approves 60% and is right in 75%. Reviewers' habits vary evenly about the mean, so truths are exact."""
    cases, share, reviewers, spread, overrule = SCENARIOS[name]
    truths = {
        ("automatic_share", "final"): 1 - share,
        ("unreviewed_unfavourable_share", "final"): (1 - share) * 0.4,
        ("referred_favourable_rate", "human"): 0.6 - 0.2 * overrule,
        ("favourable_rate", "final"): 0.6 - 0.2 * overrule * share,
        ("review_effect", "pair"): -0.5 * overrule * share,
    }
    rng, covered = np.random.default_rng(seed), Counter()
    design = replace(DESIGN, automatic=True, has_reviewer=reviewers > 0)
    with sql.scratch_connection() as (con, _):
        for _ in range(replicates):
            seen, model = rng.random(cases) < share, rng.random(cases) < 0.6
            reviewer, habits = rng.integers(reviewers or 1, size=cases), rng.uniform(-1, 1, (2, reviewers or 1))
            human = model ^ (rng.random(cases) < overrule + spread * habits[model * 1, reviewer])
            people = {"human": np.where(seen, human, -1), "reviewer": np.where(seen, reviewer, -1)}
            load(con, **people, model=model, outcome=model ^ (rng.random(cases) < 0.25), automatic=~seen)
            counts = count(con, design)
            shared = SharedCounts(design, counts, all_groups(design, counts.decisions.cells), selective=False)
            by = Breakdown(shared, shared.cells[0])
            for figure in (*figures(by), by.rates["final"]["favourable_rate"].figure("favourable_rate", "final")):
                if (key := (figure.metric, figure.subject)) in truths:
                    covered[key] += bool(figure.low[0] <= truths[key] <= figure.high[0])
    return {f"{metric} of {subject}": covered[metric, subject] / replicates for metric, subject in truths}


def main(replicates=2000, logs=500):
    failed = False
    for worlds, word in ((SMOOTH, "false"), (COPIED, "found")):
        for name, decide in worlds.items() if logs else ():
            share = warned(decide, logs)
            missed = share > MOST_FALSE if worlds is SMOOTH else share < LEAST_FOUND
            failed |= missed
            print(f"{share:7.1%} {word}  {name}{'  MISSED' * missed}", flush=True)
    for name in SCENARIOS if replicates else ():
        for metric, share in coverage(name, replicates).items():
            failed |= share < REQUIRED
            print(f"{share:7.1%}  {name}: {metric}{'  TOO LOW' * (share < REQUIRED)}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
