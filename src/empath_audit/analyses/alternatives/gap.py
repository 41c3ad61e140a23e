"""Whether the cases allow a search, and which gap it is to narrow."""

from dataclasses import dataclass

import numpy as np

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.cases import Cohort, ThreeParts
from empath_audit.analyses.alternatives.measures import approvals, large_groups
from empath_audit.analyses.alternatives.record import FEWEST_APPROVALS, WORTH_CLOSING
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import depends_on_decision
from empath_audit.stats.arrays import Ints
from empath_audit.stats.intervals import rate_interval

_FEWEST_OUTCOMES = 30  # of each class, in each part


class Refusal(Exception):
    """Its arguments are the reason and the remedy."""


@dataclass(frozen=True)
class TargetGap:
    attribute: int
    groups: Ints  # those that the ratio is taken among
    best: int
    behind: tuple[int, ...]  # clearly, the lowest first
    ratio: float


def find_gap(design: Design, parts: ThreeParts, wanted: str | None, limit: float) -> TargetGap | None:
    """The lowest ratio before the test cases. Of those, only the logged decisions' counts are looked at."""
    if not len(parts.test):
        raise Refusal(*wording.FEW_OUTCOMES)
    places = [place for place, own in enumerate(design.attributes) if wanted in (None, own.name)]
    bar, cases = max(WORTH_CLOSING, limit), parts.earlier
    large = {place: large_groups(design, place, cases) for place in places}
    if all(len(groups) < 2 for groups in large.values()):
        raise Refusal(*wording.FEW_GROUPS)
    if not any(_gap(cases, place, groups, bar) for place, groups in large.items()):
        return None
    _check_outcomes(design, parts)
    gaps = [_gap(cases, place, _testable(design, parts, place), bar) for place in places]
    if not any(gaps):
        raise Refusal(*wording.FEW_APPROVALS)
    return min(filter(None, gaps), key=lambda own: own.ratio)


def _gap(cases: Cohort, attribute: int, groups: Ints, bar: float) -> TargetGap | None:
    if len(groups) < 2:
        return None
    counts = approvals(cases, attribute, groups, cases.approved)
    rates, best = counts.old, int(counts.old.argmax())
    low, high = rate_interval(rates, counts.n)
    order = np.argsort(rates, kind="stable")
    behind = [int(groups[at]) for at in order if rates[at] < bar * rates[best] and high[at] < low[best]]
    return TargetGap(attribute, groups, int(groups[best]), tuple(behind), rates.min() / rates[best]) if behind else None


def _testable(design: Design, parts: ThreeParts, attribute: int) -> Ints:
    groups = large_groups(design, attribute, parts.fit, parts.choose, parts.test)
    approved = parts.test.codes(f"g{attribute}")[parts.test.approved]
    return groups[np.flatnonzero((approved[:, None] == groups).sum(axis=0) >= FEWEST_APPROVALS)]


def _check_outcomes(design: Design, parts: ThreeParts) -> None:
    everyone = parts.everyone
    if design.outcomes_pending:
        raise Refusal(*wording.PENDING)
    deciders = (everyone.codes("human"), everyone.codes("model"))
    declared = len(design.outcome_observed_when) == 1
    if declared or depends_on_decision(deciders, everyone.known, np.ones(len(everyone), np.int64)):
        raise Refusal(*wording.UNSEEN)
    for cases in (parts.fit, parts.choose, parts.test):
        if min(cases.deserved.sum(), (cases.known & ~cases.deserved).sum()) < _FEWEST_OUTCOMES:
            raise Refusal(*wording.FEW_OUTCOMES)
