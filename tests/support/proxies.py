"""Logs whose groups are known by probability, with a known truth, and their sums in NumPy."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit.analyses.proxies.bounds import BANDS, ProbabilityBands
from empath_audit.analyses.proxies.errors import ProxyMoves, ReviewerMoves
from empath_audit.analyses.proxies.estimates import estimate
from empath_audit.analyses.proxies.fit import ProxyMoments
from support.logs import settings

NAMES = ("White", "Black", "Hispanic", "Asian", "Native", "Mixed")
TWO, SIX = (0.7, 0.3), (0.5, 0.18, 0.15, 0.08, 0.05, 0.04)
AREAS = 20


@dataclass(frozen=True)
class World:
    """A decision is favourable with the chance `base`, less these effects, which all fall on the second group."""

    shares: tuple[float, ...] = TWO
    rows: int = 4_000
    base: float = 0.65
    by_group: float = 0.0  # of belonging to it
    by_probability: float = 0.0  # of a name and an area that point to it
    by_area: float = 0.0  # of living where it is common
    sharpness: float = 2.6  # of names
    overconfidence: float = 1.0  # the logged probabilities are the true ones to this power
    reviewers: int = 0  # each with a leniency
    per_case: int = 1  # rows, which mostly agree
    sampled: bool = False  # all refusals and a quarter of the rest, with weights

    def draw(self, rng, cases=None):
        cases, groups = cases or self.rows // self.per_case, len(self.shares)
        mix = _shares(self.shares * np.random.default_rng(0).lognormal(0, 0.9, (AREAS, groups)))
        area = rng.integers(AREAS, size=cases)
        group = (rng.random(cases)[:, None] > mix.cumsum(axis=1)[area]).sum(axis=1)
        name = rng.normal(size=(cases, groups)) + self.sharpness * np.eye(groups)[group]
        b = _shares(mix[area] * np.exp(self.sharpness * name))
        chance = self.base - self.by_group * (group == 1) - self.by_probability * b[:, 1] - self.by_area * mix[area, 1]
        case = np.repeat(np.arange(cases), self.per_case)
        reviewer, luck = rng.integers(max(self.reviewers, 1), size=len(case)), rng.random(cases)[case]
        # Each reviewer is also harsher or milder with the second group in particular.
        leniency = rng.uniform(-0.12, 0.12, (2, self.reviewers)) if self.reviewers else np.zeros((2, 1))
        luck = np.where(rng.random(len(case)) < 0.8, luck, rng.random(len(case)))
        y = luck < chance[case] + leniency[0, reviewer] + leniency[1, reviewer] * b[case, 1]
        w = np.where(y & self.sampled, 4.0, 1.0)
        kept = rng.random(len(case)) < 1 / w
        logged = b if self.overconfidence == 1 else _shares(b**self.overconfidence)
        case = case[kept]
        return Sample(logged[case], y[kept], w[kept], area[case], group[case], chance[case], reviewer[kept], case)

    def truth(self):
        """Each group's favourable rate."""
        plain = World(**vars(self) | {"sampled": False, "per_case": 1}).draw(np.random.default_rng(1), 600_000)
        return np.bincount(plain.group, plain.chance) / np.bincount(plain.group)

    def estimate(self, sample, *, by_area=False):
        return estimate(NumpySums(sample, by_area, self.per_case > 1, self.reviewers > 0))


@dataclass(frozen=True)
class Sample:
    b: np.ndarray
    y: np.ndarray
    w: np.ndarray
    area: np.ndarray
    group: np.ndarray
    chance: np.ndarray
    reviewer: np.ndarray
    case: np.ndarray

    def log(self):
        columns = {f"p_{name}": own for name, own in zip(NAMES, self.b.T, strict=False)}
        columns |= {"id": self.case, "reviewer": self.reviewer, "w": self.w, "area": self.area}
        return pl.DataFrame(columns | {"human": np.where(self.y, "approve", "decline")})


def race(groups=2, **more):
    return {"probabilities": {name: f"p_{name}" for name in NAMES[:groups]}} | more


def proxy_settings(attribute=None, columns=None, **top):
    return settings({"model": None} | (columns or {}), groups={"race": attribute or race()}, **top)


class NumpySums:
    """What the queries give, fast enough for thousands of replicates. A test holds the two together."""

    def __init__(self, sample, by_area=False, by_case=False, by_reviewer=False):
        self.sample, self.by_case, self.by_reviewer = sample, by_case, by_reviewer
        self.b, self.y, self.w = sample.b, sample.y.astype(int), sample.w / sample.w.max()
        largest_first = np.argsort(np.argsort(-np.bincount(sample.area)))
        self.place = (largest_first[sample.area] + 1) * by_area
        self.places = [np.flatnonzero(self.place == place) for place in range(self.place.max() + 1)]

    def moments(self):
        b, wb = self.b, self.b * self.w[:, None]
        sums = [(len(at), b[at].sum(axis=0), self.y[at] @ wb[at], wb[at].T @ b[at]) for at in self.places]
        return ProxyMoments(*(np.array(own, float) for own in zip(*sums, strict=True)))

    def moves(self, moments, found):
        b, y, w = self.b, self.y, self.w[:, None]
        linear = b * found.drift[self.place]
        for place, at in enumerate(self.places):
            linear[at] += (y[at] - b[at] @ found.local[place])[:, None] * (b[at] @ found.gradient[place].T)
        u = w * np.hstack([b * (y[:, None] - found.weighted) / found.mass, linear])
        by_row, by_case = u.T @ u, _summed(u, self.sample.case) if self.by_case else None
        reviewers = None
        if self.by_reviewer:
            shares = np.tile(_summed(w * b, self.sample.reviewer) / found.mass, 2)
            reviewers = ReviewerMoves(_summed(u, self.sample.reviewer), shares, by_row)
        return ProxyMoves(by_row, by_case.T @ by_case - by_row if self.by_case else None, reviewers)

    def bands(self):
        w, sums = self.w, []
        for b in self.b.T:
            cell = 2 * np.rint(b * BANDS).astype(int) + self.y
            terms = (w, w * b, w * w, w * w * b, (w * b) ** 2)
            sums.append([np.bincount(cell, term, 2 * BANDS + 2).reshape(-1, 2) for term in terms])
        return ProbabilityBands(*np.swapaxes(sums, 0, 1))


def _shares(odds):
    return odds / (odds @ np.ones(odds.shape[1]))[:, None]


def _summed(values, cluster):
    return np.stack([np.bincount(cluster, column) for column in values.T], axis=1)


def coverage(world, replicates, seed, *, by_area=False):
    """The share of replicates in which each interval holds the truth, for the group that it holds least often.

    A refusal gives no interval and is not counted. `span` and `bounds` must hold for all groups at once.
    """
    rng, truth, held = np.random.default_rng(seed), world.truth(), {}
    ratios, pairs = truth[:, None] / truth, len(truth) * (len(truth) - 1) // 2

    def note(name, value, low, high, true):
        held.setdefault(name, []).append(np.where(np.isnan(value), np.nan, (low <= true) & (true <= high)))

    for _ in range(replicates):
        found = world.estimate(world.draw(rng), by_area=by_area)
        for name, rates in (("weighted", found.weighted), ("linear", found.linear)):
            note(f"{name} rate", rates.value, *rates.ends(), truth)
            note(f"{name} ratio", *(own[1:, 0] for own in rates.ratios()), ratios[1:, 0])
            note(f"{name} difference", *(own[1:, 0] for own in rates.differences()), truth[1:] - truth[0])
        _, lows, highs = zip(found.weighted.ratios(0.05 / pairs), found.linear.ratios(0.05 / pairs), strict=True)
        missed = (ratios < np.min(lows, axis=0) - 1e-9) | (ratios > np.max(highs, axis=0) + 1e-9)
        held.setdefault("span", []).append([not missed.any()])
        held.setdefault("bounds", []).append([((found.floor[1] <= truth) & (truth <= found.ceiling[2])).all()])
    given = {name: np.ma.masked_invalid(np.array(own, float)) for name, own in held.items()}
    return {name: float(own.mean(axis=0).min()) for name, own in given.items()}
