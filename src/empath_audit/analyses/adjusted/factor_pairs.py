"""Compares each group of one attribute with its reference, for the subjects that decided the same rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from empath_audit.analyses.adjusted.factor_models import FactorModels, Fitted
from empath_audit.analyses.adjusted.factor_sample import Decided, chance
from empath_audit.analyses.adjusted.factor_sums import PairScan
from empath_audit.analyses.adjusted.factor_use import REVEALING
from empath_audit.analyses.seam import Counting
from empath_audit.stats.arrays import Floats, Ints
from empath_audit.stats.doubly_robust import DoublyRobust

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

    def compare(self, group: int) -> tuple[Mapping[str, PairResult], Mapping[str | None, float]]:
        """By subject, what was found. By column, and None for all of them, the AUC of telling the group apart."""
        subjects, size = list(self.decided.subjects), int(self.sizes[group])
        found = {
            subjects[place]: PairResult(size, refused=why) for place, why in self._fits.items() if isinstance(why, str)
        }
        fits = {place: fit for place, fit in self._fits.items() if isinstance(fit, Fitted)}
        if not fits:
            return found, {}
        own, others = self._rows(group), self._rows(self.reference)
        told = (own > 0, own + others, (self.sizes * self.chances)[[self.reference, group]])
        if not (membership := self.models.membership(*told)):
            return {subject: PairResult(size, refused=_UNSETTLED) for subject in subjects} | found, {}
        found |= {subjects[place]: result for place, result in self._summed(group, membership, fits)}
        aucs: dict[str | None, float] = {None: self.models.auc(*told, membership)}
        if aucs[None] >= REVEALING or aucs[None] == 0.5:  # else no column can reach it alone
            aucs |= {column: self.models.auc(*told, column) for column in self.models.columns}
        return found, aucs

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

    def _summed(self, group: int, membership: Fitted, fits: Mapping[int, Fitted]) -> Iterator[tuple[int, PairResult]]:
        decisions = {place: fit.model for place, fit in fits.items()}
        scan = PairScan(
            self.window.con, self.attribute, group, self.reference, self.models.splines, membership.model, decisions
        )
        overlap, sides = scan.sides()
        own, others = next(iter(sides.values()))
        n = int(own.n.sum())
        flaws = (
            (overlap < _LEAST_OVERLAP, _LITTLE_OVERLAP),
            (n < FEWEST_ROWS, FEW_ROWS),
            (others.size < _FEWEST_EFFECTIVE, _FEW_ALIKE),
        )
        if why := next((why for holds, why in flaws if holds), None):
            yield from ((place, PairResult(n, overlap, refused=why)) for place in fits)
            return
        estimates = {}
        for place, (own, others) in sides.items():
            inflation = self._inflation(group, membership, place, fits[place])
            estimates[place] = DoublyRobust(
                replace(own, inflation=inflation[0]), replace(others, inflation=inflation[1])
            )
        # The model decides each case once, and no reviewer sways it.
        judged = {
            place: estimates[place]
            for place, name in enumerate(self.decided.subjects)
            if name != "model" and place in fits
        }
        clusters = scan.clusters(list(self.window.counts.decisions.profiles), judged)
        for place, estimate in estimates.items():
            yield place, PairResult(n, overlap, replace(estimate, clusters=clusters.get(place, {})))

    def _inflation(self, group: int, membership: Fitted, place: int, fit: Fitted) -> tuple[float, float]:
        """Of the group's variance and of the reference's."""
        residual = self.models.sample[f"y{place}"] - expit(fit.log_odds)
        own = self.models.inflation(self._rows(group), residual, membership, reference=False)
        others = self.models.inflation(self._rows(self.reference), residual, membership, reference=True)
        # The estimate errs by the product of the two fits' errors. With a sample, that does not shrink as rows grow.
        both = [self.reference, group]
        unsampled = ((1 / self.chances[both] - 1) / self.sizes[both]).sum()
        product = fit.coefficients * unsampled / chance(self._classes[place]).min()
        return own, others * fit.optimism * (1 + float(product))
