"""The rows of `metrics.csv` for one subject and one attribute that is known by probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from empath_audit.analyses.proxies.definitions import CEILING, ESTIMATORS, FLOOR, R_SQUARED, SPAN
from empath_audit.analyses.proxies.estimates import LEAST_INFORMATION, LEAST_R_SQUARED, ProxyEstimates
from empath_audit.analyses.proxies.summary import ProxySummary
from empath_audit.metrics.design import Design, nearest_limit
from empath_audit.metrics.figures import FigureSet, Text, choose
from empath_audit.prose import listed, quoted
from empath_audit.stats.arrays import Floats, Mask, ratio
from empath_audit.stats.intervals import ALPHA

_VAGUE = f"The probabilities say too little about who is in this group: R² is under {LEAST_R_SQUARED}."
_SCARCE = f"The probabilities single out too few cases of this group: n × var(b) is under {LEAST_INFORMATION}."
_STRAY = "The linear estimator gives this group no rate between 0 and 1, so its assumption may not hold."
_NOBODY = "Nobody is estimated to be in this group."


def proxy_figures(
    design: Design, summary: ProxySummary, subject: str, found: ProxyEstimates | None
) -> Iterator[FigureSet]:
    if found is None:
        why = "No row has both this decision and the probabilities."
        yield FigureSet.single(SPAN, subject, summary.attribute, [np.nan] * 3, 0, why)
    else:
        yield from _ProxyFigures(design, summary, subject, found).all()


@dataclass(frozen=True)
class _ProxyFigures:
    design: Design
    summary: ProxySummary
    subject: str
    found: ProxyEstimates

    def all(self) -> Iterator[FigureSet]:
        found = self.found
        compared = ~found.vague & ~found.scarce & (found.n >= self.design.min_group)
        pairs = int(compared.sum() * (compared.sum() - 1) // 2)
        simultaneous = []
        for name, rates in zip(ESTIMATORS, (found.weighted, found.linear), strict=True):
            why = self._refusals(linear=name == "linear")
            worth = ratio(found.n, rates.effect) if found.clustered else None
            yield self._by_group(f"proxy_{name}_rate", (rates.value, *rates.ends()), why, n_effective=worth)
            simultaneous.append(rates.ratios(ALPHA / max(pairs, 1)))
            yield self._lowest(f"proxy_{name}_ratio", simultaneous[-1], compared & ~np.isnan(rates.value))
            yield self._against_reference(f"proxy_{name}_ratio", rates.ratios(), why, compared)
            yield self._against_reference(f"proxy_{name}_difference", rates.differences(), why, compared)
        values, lows, highs = zip(*simultaneous, strict=True)
        span = (np.mean(values, axis=0), np.min(lows, axis=0), np.max(highs, axis=0))
        whole = self._lowest(SPAN, span, compared & ~found.stray)
        # A group without a linear rate may be the worst treated of all, so the others cannot clear the attribute.
        yield replace(whole, low=np.zeros(1)) if (compared & found.stray).any() else whole
        yield self._against_reference(SPAN, span, self._refusals(linear=True), compared)
        yield self._by_group(FLOOR, found.floor, _NOBODY)
        yield self._by_group(CEILING, found.ceiling, _NOBODY)
        yield self._by_group(R_SQUARED, (found.r_squared, *np.full((2, len(found.n)), np.nan)), None)

    def _refusals(self, *, linear: bool) -> list[str | None]:
        return choose((self.found.vague, _VAGUE), (self.found.scarce, _SCARCE), (self.found.stray & linear, _STRAY))

    def _by_group(self, metric: str, numbers: Sequence[Floats], why: Text, **more: Any) -> FigureSet:
        value, low, high = numbers
        names = self.summary.groups
        return FigureSet(
            metric, self.subject, self.summary.attribute, names, value, low, high, self.found.n, why, **more
        )

    def _against_reference(
        self, metric: str, pairwise: Sequence[Floats], refusals: Sequence[str | None], compared: Mask
    ) -> FigureSet:
        names, name = self.summary.groups, self.summary.reference
        reference = names.index(name)
        others = np.flatnonzero(np.arange(len(names)) != reference)
        value, low, high = (own[others, reference] for own in pairwise)
        lacking = f"The reference, {quoted(name)}, has {'no estimate' if refusals[reference] else 'a rate of 0'}."
        return FigureSet(
            metric,
            self.subject,
            self.summary.attribute,
            [names[index] for index in others],
            value,
            low,
            np.where(np.isinf(high), np.nan, high),
            self.found.n[others],
            [refusals[int(index)] or lacking for index in others],
            high_group=name,
            testable=compared[others] & compared[reference],
        )

    def _lowest(self, metric: str, pairwise: Sequence[Floats], usable: Mask) -> FigureSet:
        """Over every pair of groups. It names the lowest pair among those that are clearly below the limit, if any."""
        value, low, high = pairwise
        names, attribute = self.summary.groups, self.summary.attribute
        pairs = np.outer(usable, usable) & ~np.eye(len(names), dtype=bool) & ~np.isnan(value)
        if not pairs.any():
            why = (
                "No group has a favourable decision." if usable.sum() > 1 else "Fewer than two groups have an estimate."
            )
            return FigureSet.single(metric, self.subject, attribute, [np.nan] * 3, self.found.rows, why)
        stated = nearest_limit(self.design.stated_limits, [SPAN, "impact_ratio"], [self.subject, None])
        floor = stated.ends[0] if stated else self.design.limits.get("impact_ratio", 0)
        breaching = pairs & (high < floor)
        named = np.where(breaching if breaching.any() else pairs, value, np.inf)
        bottom, top = np.unravel_index(named.argmin(), named.shape)
        numbers = [min(own, 1) for own in (value[bottom, top], low[pairs].min(), high[pairs].min())]
        absent = [quoted(names[index]) for index in np.flatnonzero(~usable)]
        return FigureSet.single(
            metric,
            self.subject,
            attribute,
            numbers,
            int(self.found.n[usable].sum()),
            None,
            note=f"It leaves out {listed(absent, most=len(absent))}." if absent else None,
            low_group=names[bottom],
            high_group=names[top],
        )
