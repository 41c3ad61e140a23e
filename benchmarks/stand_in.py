"""The alternative annotator test's error rate at its null boundary, and its power for a judge as good as the people.

The boundary is the judge that each person leads by exactly the margin. It is found by bisection on 200,000 cases.
"""

import argparse

import numpy as np
from scipy.optimize import brentq

from empath_audit.analyses.stand_in.duels import Duels

#: By name: whether it holds ratings, how many people, and their error rate or the spread of their errors.
PANELS = {
    "classes, 3 people": (False, 3, 0.1),
    "classes, 5 people": (False, 5, 0.2),
    "classes, 3 who never differ": (False, 3, 0.0),
    "ratings, 3 people": (True, 3, 0.6),
    "ratings, 5 people": (True, 5, 0.6),
}
SIZES = (30, 50, 100, 300)


def labels(rng, shape, rated, errors):
    """By log, case and labeller. Ratings are whole points from 1 to 5."""
    size = (*shape, len(errors))
    if rated:
        return np.rint(rng.normal(3, 1, (*shape, 1)) + errors * rng.normal(size=size)).clip(1, 5)
    return (rng.integers(2, size=(*shape, 1)) + (rng.random(size) < errors)) % 2


def duels(rng, shape, panel, judge_error):
    rated, people, error = panel
    human, judge = np.split(labels(rng, shape, rated, np.array([error] * people + [judge_error])), [people], axis=2)
    # With two classes, to agree with more of the others is also to be nearer their mean.
    others = human.sum(axis=2, keepdims=True) - human
    lead = np.abs((people - 1) * judge - others) - np.abs((people - 1) * human - others)
    return Duels(np.full((shape[0], people), shape[1]), (lead > 0).sum(axis=1), (lead < 0).sum(axis=1))


def boundary(panel, margin, seed):
    def excess(error):
        found = duels(np.random.default_rng(seed), (1, 200_000), panel, error)
        return ((found.person_closer - found.model_closer) / found.n).mean() - margin

    return brentq(excess, panel[2], 3 if panel[0] else 1, xtol=2e-4)


def shares(rng, logs, panel, error, margin):
    """At each size: passed, a win rate of at least a half, and failed."""
    found = [duels(rng, (logs, n), panel, error) for n in SIZES]
    outcomes = {
        "passed": [own.passes(margin) for own in found],
        "t-test alone": [2 * own.wins(margin) >= own.people for own in found],
        "failed": [2 * own.losses(margin) > own.people for own in found],
    }
    return " | ".join(f"{name} {' '.join(f'{own.mean():6.1%}' for own in each)}" for name, each in outcomes.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=2025)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    print(f"Shares of {given.logs:,} logs, at {SIZES} cases")
    for name, panel in PANELS.items():
        for margin in (0.1, 0.15, 0.2):
            for judge, error in (("boundary", boundary(panel, margin, given.seed + 1)), ("equal", panel[2])):
                print(f"{name:28}{margin:5} {judge:9}{shares(rng, given.logs, panel, error, margin)}")
    print("75% right against 90%, at 0.2:", shares(rng, given.logs, PANELS["classes, 3 people"], 0.25, 0.2))


if __name__ == "__main__":
    main()
