"""Gaps and impact ratios between the groups of an attribute."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import gap
from empath_audit.metrics.impact import impact_ratios, lowest_impact_ratio
from empath_audit.metrics.rates import Rate
from empath_audit.stats.intervals import ALPHA

_GAPS = ("selection_rate", "accuracy", "tpr", "fpr", "ppv")


def fairness_figures(design: Design, subject: str, rates: Mapping[str, Rate]) -> Iterator[FigureSet]:
    for name in _GAPS:
        if name in rates:
            yield gap(f"{name}_gap", subject, rates[name], design.min_group)
    if "tpr" in rates:
        yield equalized_odds_gap(subject, rates["tpr"], rates["fpr"], design.min_group)
    if "favourable_rate" in rates:
        yield lowest_impact_ratio(subject, rates["favourable_rate"], design.min_group)
        yield impact_ratios(subject, rates["favourable_rate"], design.min_group)


def equalized_odds_gap(subject: str, tpr: Rate, fpr: Rate, min_group: int) -> FigureSet:
    """The larger of the two gaps. Undefined if either is, since the missing one could be the larger."""
    first, second = (gap("equalized_odds_gap", subject, rate, min_group, ALPHA / 2) for rate in (tpr, fpr))
    sizes = [part.n_effective for part in (first, second) if part.n_effective is not None]
    return replace(
        second if second.value[0] > first.value[0] else first,
        value=np.maximum(first.value, second.value),
        low=np.maximum(first.low, second.low),
        high=np.maximum(first.high, second.high),
        n=first.n + second.n,
        n_effective=np.sum(sizes, axis=0) if sizes else None,
    )
