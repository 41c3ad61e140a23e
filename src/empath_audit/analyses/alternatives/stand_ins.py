"""How well one input alone tells two groups apart."""

from collections.abc import Iterator

import numpy as np

from empath_audit.analyses.alternatives.cases import Cohort, Offered, ThreeParts
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.stats.arrays import Floats, Mask
from empath_audit.stats.logistic import separation

#: From this AUC an input counts as a proxy, and from the second as the attribute under another name.
PROXY, COPY = 0.6, 0.95
_FEWEST = 20


def strength(source: Offered, parts: ThreeParts, column: str, group: int, other: int | None = None) -> float | None:
    """The AUC for `group` against `other` or all the rest, from 0.5 to 1. None with too few cases.

    A number is read both as it is and in bands, since a group may lie in the middle of it. The share of the group in
    each band or category is learned on the fitted cases and judged on the next, so that many levels prove nothing.
    """
    learned, judged = (_sides(cases, column, group, other) for cases in (parts.fit, parts.choose))
    if min(side.sum() for side in (*learned, *judged)) < _FEWEST:
        return None
    among = judged[0] | judged[1]
    found = [
        separation(score[among], judged[0][among], np.ones(among.sum())) for score in _scores(source, parts, *learned)
    ]
    return round(max(max(found), 1 - min(found)), 3)


def copied(source: Offered, parts: ThreeParts, design: Design) -> str | None:
    """The attribute, if any, of which this input all but gives a group away."""
    for place, attribute in enumerate(design.attributes):
        named = [code for code, name in enumerate(attribute.groups) if name != UNKNOWN]
        pairs = [(named[0], named[1])] if len(named) == 2 else [(code, None) for code in named]
        if any((strength(source, parts, f"g{place}", *pair) or 0) >= COPY for pair in pairs):
            return attribute.name
    return None


def _sides(cases: Cohort, column: str, group: int, other: int | None) -> tuple[Mask, Mask]:
    codes = cases.codes(column)
    return codes == group, codes != group if other is None else codes == other


def _scores(source: Offered, parts: ThreeParts, inside: Mask, outside: Mask) -> Iterator[Floats]:
    if source.categories:
        size = len(source.categories) + 1
        learned, judged = (cases.codes(source.column) + 1 for cases in (parts.fit, parts.choose))
    else:
        early, late = (cases.numbers(source.column) for cases in (parts.fit, parts.choose))
        known = early[~np.isnan(early)]
        yield np.nan_to_num(late, nan=float(np.median(known)))
        edges = np.append(np.quantile(known, np.linspace(0.05, 0.95, 19)), np.inf)  # what is missing falls past the end
        size, learned, judged = len(edges) + 1, np.searchsorted(edges, early), np.searchsorted(edges, late)
    within, without = (np.bincount(learned[side], minlength=size) for side in (inside, outside))
    yield ((within + inside.sum() / (inside | outside).sum()) / (within + without + 1))[judged]
