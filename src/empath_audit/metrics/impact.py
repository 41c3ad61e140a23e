"""Impact ratios, each group's rate over the highest, and with them the gaps in one subject's rates."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.gaps import across, eligible, equalized_odds_gap, gap
from empath_audit.metrics.rates import Rate
from empath_audit.stats.arrays import ratio
from empath_audit.stats.contrasts import ratio_intervals
from empath_audit.stats.intervals import ALPHA

_GAPS = ("selection_rate", "accuracy", "tpr", "fpr", "ppv")
_NOBODY_FAVOURED = "No group that is large enough to be the reference had a favourable decision."


def fairness_figures(design: Design, subject: str, rates: Mapping[str, Rate]) -> Iterator[FigureSet]:
    for name in _GAPS:
        if name in rates:
            yield gap(f"{name}_gap", subject, rates[name], design.min_group)
    if "tpr" in rates:
        yield equalized_odds_gap(subject, rates["tpr"], rates["fpr"], design.min_group)
    if "favourable_rate" in rates:
        yield lowest_impact_ratio(subject, rates["favourable_rate"], design.min_group)
        yield impact_ratios(subject, rates["favourable_rate"], design.min_group)


def lowest_impact_ratio(subject: str, rate: Rate, min_group: int, alpha: float = ALPHA) -> FigureSet:
    """The lowest over the highest rate among the eligible groups."""
    groups = eligible(rate, min_group)
    figure = across("impact_ratio", subject, rate, groups, min_group)
    if len(groups) < 2:
        return figure
    values = rate.value[groups]
    low, high = (ends.min(keepdims=True) for ends in ratio_intervals(rate, groups, groups[:0], alpha))
    value = ratio(values.min(keepdims=True), values.max())
    return replace(figure, value=value, low=low, high=high, why_undefined=_NOBODY_FAVOURED)


def impact_ratios(subject: str, rate: Rate, min_group: int, alpha: float = ALPHA) -> FigureSet:
    """Every group's rate over the highest eligible one. A group that is not eligible can be above 1."""
    references, n = eligible(rate, min_group), rate.precision.n
    value, low, high = np.full((3, len(n)), np.nan)
    reference, why = None, f"No known group has the {max(min_group, 1)} decisions needed to be the reference."
    if len(references):
        best = references[rate.value[references].argmax()]
        value, reference, why = ratio(rate.value, rate.value[best]), rate.groups.names[best], _NOBODY_FAVOURED
        others = np.setdiff1d(np.flatnonzero(n), references)
        shown = np.concatenate([references, others])
        low[shown], high[shown] = ratio_intervals(rate, references, others, alpha)
    compared = np.isin(np.arange(len(n)), references)
    return replace(
        rate.figure("impact_ratio", subject),
        value=value,
        low=low,
        high=high,
        why_undefined=choose((n == 0, "No row has this decision."), otherwise=why),
        note=choose((compared & (len(references) == 1), "No other group is large enough to compare with.")),
        events=None,
        high_group=reference,
        testable=compared & (len(references) > 1),
    )
