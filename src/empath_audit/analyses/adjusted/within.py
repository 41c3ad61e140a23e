"""Compares each group with the reference within strata, and pools those comparisons."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from empath_audit.analyses.adjusted.comparison import Comparison
from empath_audit.analyses.adjusted.figures import adjusted_figures, by_group, none_compared, not_compared
from empath_audit.analyses.adjusted.stratified import Stratified
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.reference import Reference
from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.intervals import Bounds
from empath_audit.stats.pairs import Bounded
from empath_audit.stats.standardisation import (
    Standardised,
    demographic_disparity,
    each_side,
    mantel_haenszel,
    mostly_bias,
    own_mix,
    standardise,
)
from empath_audit.stats.strata_table import StrataTable, unweighted_size

LEAST_OVERLAP = 0.8
LEAST_ROWS = 30
POOLED = {
    "mantel_haenszel_ratio": "The reference group had no favourable decision in the strata that the two share.",
    "conditional_demographic_disparity": "No stratum has both favourable and unfavourable decisions.",
}
_NO_STRATUM = "No case has a value in a column of `strata`, so nothing says which cases are alike. Fill in the values."


def pooled_figures(design: Design, counted: Stratified, reference: Reference, raw: Rate) -> Iterator[FigureSet]:
    """With any factor, the adjusted figures come from the regression instead."""
    subject, (own, why) = counted.subject, reference.place(raw, design.min_group)
    if own is not None and all(set(name.split(" & ")) == {UNKNOWN} for name in counted.strata):
        own, why = None, _NO_STRATUM
    if own is None:
        yield from () if design.factors else none_compared(subject, raw, why)
        yield from (not_compared(metric, subject, raw, why) for metric in POOLED)
        return
    comparison, pooled = compare_within(subject, counted.groups.attribute or "", counted.table, own)
    yield from () if design.factors else adjusted_figures(comparison, raw, reference, design.min_group)
    for metric, found in pooled.items():
        yield by_group(metric, comparison, raw, own, found.value, (found.low, found.high), POOLED[metric])


def compare_within(
    subject: str, attribute: str, table: StrataTable, reference: int
) -> tuple[Comparison, dict[str, Bounded]]:
    """And the metrics of POOLED, for every group."""
    groups = len(table.n)
    shared = table.total[reference] > 0
    overlap = ratio((table.total * shared).sum(axis=1), table.total.sum(axis=1))
    refused: list[str | None] = [None] * groups
    ratios: dict[int, Standardised] = {}
    differences: dict[int, Standardised] = {}
    values, lows, highs = np.full((3, 2, groups), np.nan)
    pooled = np.full((len(POOLED), 3, groups), np.nan)
    size = np.full(groups, np.nan)
    for group in np.setdiff1d(np.arange(groups), reference).tolist():
        pair = table.pair(group, reference)
        refused[group] = _refusal(pair, overlap[group])
        if refused[group]:
            continue
        ratios[group], differences[group] = (standardise(pair, own_mix(pair), as_ratio=way) for way in (True, False))
        values[:, group], size[group] = ratios[group].value, ratios[group].effective()[0]
        lows[:, group], highs[:, group] = each_side(pair)
        for row, own in zip(pooled, (mantel_haenszel(pair), demographic_disparity(pair)), strict=True):
            row[:, group] = np.concatenate([own.value, own.low, own.high]) if own else np.nan
    comparison = Comparison(
        subject,
        attribute,
        rate=values[0],
        expected=values[1],
        overlap=overlap,
        n=table.n[:, shared].sum(axis=(1, 2)).astype(np.int64),
        n_effective=size if table.weighted or table.members else None,
        refused=refused,
        rate_bounds=(lows[0], highs[0]),
        expected_bounds=(lows[1], highs[1]),
        ratio_bounds=_at_any_level({group: own.ratio_bounds for group, own in ratios.items()}, groups),
        difference_bounds=_at_any_level({group: own.difference_bounds for group, own in differences.items()}, groups),
    )
    return comparison, {name: Bounded(*row) for name, row in zip(POOLED, pooled, strict=True)}


def _at_any_level(by_group: Mapping[int, Callable[[float], Sequence[Floats]]], size: int) -> Callable[[float], Bounds]:
    def bounds(alpha: float) -> Bounds:
        low, high = np.full((2, size), np.nan)
        for group, own in by_group.items():
            low[group], high[group] = np.concatenate(own(alpha))
        return low, high

    return bounds


def _refusal(pair: StrataTable, overlap: float) -> str | None:
    if round(overlap, 12) < LEAST_OVERLAP:
        return (
            f"Under {LEAST_OVERLAP:.0%} of this group's cases are in strata where the reference group has any, so "
            "there are too few like cases to compare with."
        )
    used = own_mix(pair) > 0
    if unweighted_size(pair.weight[:, used].sum(axis=1), pair.squares[:, used].sum(axis=1)).min() < LEAST_ROWS:
        allowance = ", once unequal weights are allowed for" if pair.weighted else ""
        return f"This group or the reference has fewer than {LEAST_ROWS} decisions in the strata they share{allowance}."
    if pair.weighted and mostly_bias(pair):
        return (
            "The weights go with the decision, and the reference group has too few sampled cases in each stratum for "
            "that: its rates there would be biased. Use fewer strata, or a larger sample."
        )
    return None
