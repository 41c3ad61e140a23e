"""Logistic models of the outcome, with a penalty on the gap between groups' mean scores. Groups enter the fit only."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10
from typing import Any

import numpy as np

from empath_audit.analyses.alternatives.cases import Cohort, Offered
from empath_audit.analyses.alternatives.rule import number_points
from empath_audit.metrics.design import UNKNOWN
from empath_audit.stats.arrays import Floats, Ints, Mask
from empath_audit.stats.logistic import Terms, fit_penalised

PENALTIES = (0, 0.01, 0.03, 0.1, 0.3, 1, 3)
#: On every slope of a standardised number and every level, as scikit-learn has it by default.
_RIDGE = 1.0
_MOST_LEVELS, _FEWEST_IN_LEVEL = 50, 30
_TAIL = 0.001  # of a number's values at each end count as the nearest other, so that a wild one cannot tilt the fit


@dataclass(frozen=True)
class NumberInput:
    source: Offered
    low: float
    high: float
    mean: float
    deviation: float
    blanks: bool  # enough are missing for a weight of their own

    def columns(self, cases: Cohort) -> Floats:
        values = cases.numbers(self.source.column)
        scaled = np.nan_to_num((values.clip(self.low, self.high) - self.mean) / self.deviation)
        return np.column_stack([scaled, *[np.isnan(values)] * self.blanks])

    def term(self, weights: Floats) -> dict[str, Any]:
        return {
            "column": self.source.name,
            "low": self.low,
            "high": self.high,
            "centre": self.mean,
            "weight": _short(weights[0] / self.deviation),
            "if_missing": _short(weights[1]) if self.blanks else 0.0,
        }

    def points(self, term: Mapping[str, Any], cases: Cohort) -> Floats:
        return number_points(term, cases.numbers(self.source.column))


@dataclass(frozen=True)
class CategoryInput:
    source: Offered
    levels: tuple[str, ...]  # the rare ones share one more

    def codes(self, cases: Cohort) -> Ints:
        place = {name: code for code, name in enumerate(self.levels)}
        codes = np.array([place.get(name, len(place)) for name in (*self.source.categories, UNKNOWN)])
        return codes[cases.codes(self.source.column)]

    def term(self, weights: Floats) -> dict[str, Any]:
        *own, other = map(_short, weights)
        return {"column": self.source.name, "levels": dict(zip(self.levels, own, strict=True)), "otherwise": other}

    def points(self, term: Mapping[str, Any], cases: Cohort) -> Floats:
        return np.array([*term["levels"].values(), term["otherwise"]])[self.codes(cases)]


Encoded = NumberInput | CategoryInput


@dataclass(frozen=True)
class Refit:
    penalty: float
    inputs: tuple[Encoded, ...]
    terms: tuple[Mapping[str, Any], ...]  # for each input, as a policy holds it
    #: By input and then by gap, how much of that gap in mean log-odds it makes.
    shares: Mapping[str, Floats]
    intercept: float  # with the score, the log-odds of the favourable outcome

    def score(self, cases: Cohort) -> Floats:
        """From the rounded weights, so that what is tested is what a policy applies."""
        points: Floats = np.sum([own.points(term, cases) for own, term in zip(self.inputs, self.terms, strict=True)], 0)
        return points.round(9)


def encode(source: Offered, cases: Cohort) -> Encoded | None:
    """None if it hardly varies among these cases."""
    if source.categories:
        names = np.array([*source.categories, UNKNOWN])[cases.codes(source.column)]
        levels, sizes = np.unique(names, return_counts=True)
        commonest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_LEVELS])
        kept = tuple(str(levels[place]) for place in commonest if sizes[place] >= _FEWEST_IN_LEVEL)
        return CategoryInput(source, kept) if kept and len(levels) > 1 else None
    values = cases.numbers(source.column)
    known = values[~np.isnan(values)]
    if len(known) < _FEWEST_IN_LEVEL:
        return None
    low, high = np.quantile(known, [_TAIL, 1 - _TAIL]).tolist()
    if not low < high:
        return None
    known = known.clip(low, high)
    digits = 1 - floor(log10(deviation := float(known.std())))  # so that no end is one person's value
    low, high, mean = (round(own, digits) for own in (low, high, float(known.mean())))
    return NumberInput(source, low, high, mean, deviation, len(values) - len(known) >= _FEWEST_IN_LEVEL)


def refits(inputs: Sequence[Encoded], cases: Cohort, gaps: Sequence[tuple[Mask, Mask]]) -> Iterator[Refit]:
    """For each of `PENALTIES` λ, the least summed log-loss plus nλ Σ (d′β)² / 2.

    Each of `gaps` marks the cases of a better and a worse treated group, and d is the difference of their mean inputs.
    """
    numbers = [own for own in inputs if isinstance(own, NumberInput)]
    categories = [own for own in inputs if isinstance(own, CategoryInput)]
    columns = np.column_stack([np.ones(len(cases)), *(own.columns(cases) for own in numbers)])
    terms = Terms(columns, [own.codes(cases) for own in categories], [len(own.levels) + 1 for own in categories])
    apart = np.array([terms.total(better / better.sum() - worse / worse.sum()) for better, worse in gaps])
    ends = np.cumsum([1, *(1 + own.blanks for own in numbers), *terms.levels]).tolist()
    ordered: tuple[Encoded, ...] = (*numbers, *categories)
    blocks = list(zip(ordered, map(slice, ends, ends[1:]), strict=False))
    ridge = np.diag([0.0, *[_RIDGE] * (ends[-1] - 1)])
    seen, event, weights = terms.take(cases.known), cases.deserved[cases.known], np.zeros(ends[-1])
    for penalty in PENALTIES:
        matrix = ridge + len(event) * penalty * apart.T @ apart
        weights = fit_penalised(seen, event, np.ones(len(event)), matrix, weights)
        shares = {own.source.name: apart[:, block] @ weights[block] for own, block in blocks}
        yield Refit(
            penalty, ordered, tuple(own.term(weights[block]) for own, block in blocks), shares, _short(weights[0])
        )


def _short(value: float) -> float:
    """Without the last bits of the arithmetic, which can differ between machines."""
    return float(f"{value:.5g}") if abs(value) > 1e-300 else 0.0
