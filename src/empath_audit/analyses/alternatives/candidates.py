"""Other ways of deciding. None reads a protected attribute."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from empath_audit.analyses.alternatives.cases import Cohort
from empath_audit.analyses.alternatives.record import Family
from empath_audit.analyses.alternatives.refit import Encoded, Refit, refits
from empath_audit.metrics.design import Design
from empath_audit.prose import listed, plain, quoted
from empath_audit.stats.arrays import Floats, Mask

_MOVES = (-0.1, -0.05, 0.05, 0.1)  # of the approval rate
_MOST_PROXIES = 3
#: In log-odds. A refit offsets a gap if a proxy lifts the worse treated group by the first beyond what it has earned.
#: It has earned what the plain refit gives it, if that is at least the second.
_OFFSET, _EARNED = 0.02, 0.1


@dataclass(frozen=True)
class Contender:
    name: str
    family: Family
    #: Higher is nearer approval. Where it is NaN, the logged decision stands.
    score: Callable[[Cohort], Floats]
    rule: Mapping[str, Any]  # without its cut
    move: float = 0.0
    fixed: bool = False  # the score is a decision, 1 or 0
    refit: Refit | None = None
    offsets: bool = False

    def decide(self, cases: Cohort) -> tuple[Mask, float]:
        """Who is approved, and the cut. The cut rests on how many the model approved, never on outcomes or groups."""
        score = self.score(cases)
        scored = ~np.isnan(score)
        cut = 0.5 if self.fixed else cut_for(score[scored], cases.approved[scored].sum() + self.move * scored.sum())
        return np.where(scored, score >= cut, cases.approved), cut


def cut_for(scores: Floats, approvals: float) -> float:
    """A short number between two scores, at or above which as near this many lie as ties allow."""
    distinct, sizes = np.unique(scores, return_counts=True)
    if len(distinct) < 2:
        return float(distinct.min(initial=0))
    place = int(np.abs(len(scores) - sizes.cumsum()[:-1] - approvals).argmin())
    below, above = distinct[place : place + 2].tolist()
    middle = below / 2 + above / 2
    return next(
        cut for digits in count(1) if abs((cut := float(f"{middle:.{digits}g}")) - middle) <= (above - below) / 4
    )


def oriented(column: str, design: Design) -> Callable[[Cohort], Floats]:
    """A score predicts the positive class, which need not be the favourable one."""
    return lambda cases: _sign(design) * cases.numbers(column)


def cuts(design: Design) -> Iterator[Contender]:
    """Where the decision is the score's side of a cut, the same approval rate would only repeat it."""
    rule, score = {"score": "model", "sign": _sign(design)}, oriented("model_score", design)
    if design.scores["model"].threshold is None:
        yield Contender("The model's score (cut at the same approval rate)", "cut", score, rule)
    for move in _MOVES:
        name = f"A cut moved to approve {abs(move) * 100:.0f} points {'more' if move > 0 else 'fewer'}"
        yield Contender(name, "cut", score, rule, move)


def challengers(design: Design, cases: Cohort) -> Iterator[Contender]:
    for place, name in enumerate(design.challengers):
        column, label = f"challenger_{place}", f"The challenger {quoted(name)}"
        if cases.rows[f"{column}_score"].count() and design.positive is not None:
            rule = {"score": "challenger", "challenger": name, "sign": _sign(design)}
            yield Contender(
                f"{label} (cut at the same approval rate)", "challenger", oriented(f"{column}_score", design), rule
            )
        elif cases.rows[column].count():
            yield Contender(label, "challenger", _decision(column), {"challenger": name}, fixed=True)


def refitted(
    inputs: Sequence[Encoded], proxies: Sequence[str], cases: Cohort, gaps: Sequence[tuple[Mask, Mask]]
) -> Iterator[Contender]:
    """On all inputs; without each of the strongest `proxies`, which come first; and without those together."""
    strongest = tuple(proxies[:_MOST_PROXIES])
    for dropped in dict.fromkeys([(), *((name,) for name in strongest), strongest]):
        if not (kept := [own for own in inputs if own.source.name not in dropped]):
            continue
        name = f"A refit without {listed([*map(quoted, dropped)])}" if dropped else "A refit on all usable inputs"
        fits = list(refits(kept, cases, gaps))
        earned = {own: share * (share <= -_EARNED) for own, share in fits[0].shares.items() if own in proxies}
        for fit in fits:
            yield Contender(
                name + f" (penalty {plain(fit.penalty)})" * bool(fit.penalty),
                "refit_without_proxy" if dropped else "refit",
                fit.score,
                {"terms": fit.terms},
                refit=fit,
                offsets=any((fit.shares[own] < share - _OFFSET).any() for own, share in earned.items()),
            )


def _sign(design: Design) -> int:
    return 1 if design.favourables == (design.positive,) else -1


def _decision(column: str) -> Callable[[Cohort], Floats]:
    return lambda cases: np.where(cases.codes(column) < 0, np.nan, cases.codes(column) == cases.favourable)
