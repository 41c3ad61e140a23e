"""Compares each group of one attribute with its reference, for the subjects that decided the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import expit

from empath_audit.analyses.adjusted.factor_models import FactorModels, Fitted
from empath_audit.analyses.adjusted.factor_sample import Decided, chance
from empath_audit.analyses.adjusted.factor_sums import FactorScan
from empath_audit.analyses.adjusted.factor_use import REVEALING
from empath_audit.analyses.seam import Counting
from empath_audit.stats.arrays import Floats, Ints, Mask
from empath_audit.stats.doubly_robust import DoublyRobust, Side

FEWEST_ROWS = 30
_DECISIONS_A_TERM, _FEWEST_EFFECTIVE, _LEAST_OVERLAP = 10, 100, 0.8

FEW_ROWS = f"The group has fewer than {FEWEST_ROWS} of these decisions to compare. Audit a longer period."
_FEW_DECISIONS = (
    f"The reference group has too few of its rarer decision to allow for the factors: it needs {_DECISIONS_A_TERM} "
    "for each of the model's {} coefficients. Audit a longer period, or use fewer `factors` and `strata`."
)
_ONE_DECISION = "The reference group got the same decision in every case, so no factor can account for a gap."
_UNSETTLED = "A model of the factors did not converge. Use fewer `factors`, or cut one into bands under `strata`."
_LITTLE_OVERLAP = (
    f"Under {_LEAST_OVERLAP:.0%} of the group's cases have like cases in the reference group. Check whether one of the "
    "`factors` or `strata` gives away the group, or choose another `reference`."
)
_FEW_ALIKE = (
    f"The reference group's like cases are worth fewer than {_FEWEST_EFFECTIVE} rows. Audit a longer period, or use "
    "fewer `factors` and `strata`."
)


@dataclass(frozen=True)
class PairResult:
    """One subject's decisions on one group, against the reference."""

    n: int
    overlap: float = np.nan
    estimate: DoublyRobust | None = None
    refused: str | None = None


@dataclass(frozen=True)
class AttributePairs:
    window: Counting
    decided: Decided
    models: FactorModels
    attribute: int
    reference: int
    sizes: Ints  # by group
    chances: Floats  # of being sampled, by group
    groups: Sequence[int]  # those to compare

    def compare(self) -> Iterator[tuple[str, int, PairResult]]:
        """What was found for each subject and group."""
        decisions = {place: fit.model for place, fit in self._fits.items() if isinstance(fit, Fitted)}
        found: dict[int, Mapping[int, PairResult]] = {}
        if memberships := {group: fit.model for group, fit in self._memberships.items()}:
            models = (self.models.splines, decisions, memberships)
            scan = FactorScan(self.window.con, self.attribute, self.reference, *models)
            found = {group: self._results(scan, group, overlap, sides) for group, overlap, sides in scan.sides()}
        for place, subject in enumerate(self.decided.subjects):
            why = fit if isinstance(fit := self._fits[place], str) else _UNSETTLED
            for group in self.groups:
                yield subject, group, found.get(group, {}).get(place, PairResult(int(self.sizes[group]), refused=why))

    def aucs(self) -> Iterator[tuple[str | None, float]]:
        """How well all columns together (None) tell each group from the reference, and each column that might alone."""
        for group, membership in self._memberships.items():
            together = self.models.auc(*self._pair(group), membership)
            yield None, together
            if not together < REVEALING:
                yield from ((column, self.models.auc(*self._pair(group), column)) for column in self.models.columns)

    def _pair(self, group: int) -> tuple[Mask, Floats, Floats]:
        own = self._rows(group)
        return own > 0, own + self._rows(self.reference), (self.sizes * self.chances)[[self.reference, group]]

    @cached_property
    def _memberships(self) -> dict[int, Fitted]:
        if not any(isinstance(fit, Fitted) for fit in self._fits.values()):
            return {}
        return {group: fit for group in self.groups if (fit := self.models.membership(*self._pair(group)))}

    def _rows(self, group: int) -> Floats:
        """How many of a group's rows each line of the sample stands for."""
        sample = self.models.sample
        return sample.stands_for((sample[f"g{self.attribute}"] == group) * self.chances[group])

    @cached_property
    def _classes(self) -> Sequence[Ints]:
        return [self.decided.classes(self.attribute, self.reference, subject) for subject in self.decided.subjects]

    @cached_property
    def _fits(self) -> dict[int, Fitted | str]:
        """Each subject's model of the reference's decisions, or why there is none."""
        sample, found = self.models.sample, dict[int, Fitted | str]()
        inside = sample[f"g{self.attribute}"] == self.reference
        terms = self.models.terms.take(inside).rank
        for place, classes in enumerate(self._classes):
            if classes.min() < _DECISIONS_A_TERM * terms:
                found[place] = _FEW_DECISIONS.format(terms) if classes.min() else _ONE_DECISION
                continue
            chances, decision = chance(classes), sample[f"y{place}"]
            rows = sample.stands_for(inside * chances[decision])
            found[place] = self.models.decision(decision == 1, rows, (classes * chances).min()) or _UNSETTLED
        return found

    def _results(
        self, scan: FactorScan, group: int, overlap: float, sides: Mapping[int, tuple[Side, Side]]
    ) -> dict[int, PairResult]:
        own, others = next(iter(sides.values()))
        n = int(own.n.sum())
        flaws = (
            (overlap < _LEAST_OVERLAP, _LITTLE_OVERLAP),
            (n < FEWEST_ROWS, FEW_ROWS),
            (others.size < _FEWEST_EFFECTIVE, _FEW_ALIKE),
        )
        if why := next((why for holds, why in flaws if holds), None):
            return dict.fromkeys(sides, PairResult(n, overlap, refused=why))
        estimates = {place: self._estimate(group, place, *both) for place, both in sides.items()}
        # The model decides each case once, and no reviewer sways it.
        judged = {place: one for place, one in estimates.items() if list(self.decided.subjects)[place] != "model"}
        by_kind = {kind: scan.clusters(group, kind, judged) for kind in self.window.counts.decisions.profiles if judged}
        for place, one in judged.items():
            estimates[place] = replace(one, clusters={kind: sums[place] for kind, sums in by_kind.items()})
        return {place: PairResult(n, overlap, estimate) for place, estimate in estimates.items()}

    def _estimate(self, group: int, place: int, members: Side, reference: Side) -> DoublyRobust:
        """With each side's variance raised by what its residuals cannot show."""
        membership, fit = self._memberships[group], cast(Fitted, self._fits[place])
        residual = self.models.sample[f"y{place}"] - expit(fit.log_odds)
        own = self.models.inflation(self._rows(group), residual, membership, reference=False)
        others = self.models.inflation(self._rows(self.reference), residual, membership, reference=True)
        # The estimate errs by the product of the two fits' errors. With a sample, that does not shrink as rows grow.
        both = [self.reference, group]
        unsampled = ((1 / self.chances[both] - 1) / self.sizes[both]).sum()
        product = fit.coefficients * unsampled / chance(self._classes[place]).min()
        others *= fit.optimism * (1 + float(product))
        return DoublyRobust(replace(members, inflation=own), replace(reference, inflation=others))
