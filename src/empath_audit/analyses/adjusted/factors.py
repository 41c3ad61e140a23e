"""The doubly robust adjustment: each group against the reference on cases that are alike in factors and strata."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from empath_audit import sql
from empath_audit.analyses.adjusted.comparison import Comparison
from empath_audit.analyses.adjusted.factor_models import FactorModels
from empath_audit.analyses.adjusted.factor_pairs import FEW_ROWS, FEWEST_ROWS, AttributePairs, PairResult
from empath_audit.analyses.adjusted.factor_sample import Covariates, Decided, chance, decided_rows, take_sample
from empath_audit.analyses.adjusted.factor_use import FactorsUsed, revealing, usable_factors
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.design import Design
from empath_audit.metrics.doubt import Doubt
from empath_audit.stats.arrays import Floats
from empath_audit.stats.doubly_robust import DIFFERENCE, EXPECTED, RATE, RATIO, DoublyRobust
from empath_audit.stats.intervals import ALPHA, Bounds

_MOST_GROUPS, _MOST_TERMS, _TERMS_A_NUMBER = 40, 300, 4
_NO_FACTOR = "None of the `factors` could be used, so cases cannot be compared. The warnings say why."
_MANY_TERMS = (
    f"The factors and strata come to over {_MOST_TERMS} terms: {_TERMS_A_NUMBER} for a number, and one for each "
    "category and stratum. Merge categories, or use fewer `factors` and `strata`."
)
_MANY_GROUPS = f"Factors are allowed for in the {_MOST_GROUPS} largest groups only. Merge groups with `values`."

#: By attribute, and by column or None for all together, the highest AUC of telling a group from the reference.
_Aucs = dict[str, dict[str | None, float]]


@dataclass(frozen=True)
class FactorSums:
    detail: FactorsUsed
    doubts: Sequence[Doubt]
    #: By subject and attribute, with a place for each group.
    results: Mapping[tuple[str, str], Sequence[PairResult]] = field(default_factory=dict)


def count_factors(window: Counting, references: Mapping[str, str]) -> FactorSums:
    """`references` names the reference group of each attribute that has one."""
    usable, doubts = usable_factors(window)
    used = tuple(window.factors[place].name for place in usable.values())
    results: dict[tuple[str, str], Sequence[PairResult]] = {}
    aucs: _Aucs = {}
    try:
        covariates = Covariates.of(window, usable)
        with threadpool_limits(1, "blas"):  # threads would change the last bits of a fit
            for decided in decided_rows(window, covariates):
                results |= _compare(window, decided, covariates, references, aucs, None if used else _NO_FACTOR)
    finally:
        sql.execute(window.con, "adjusted/factor_clean_up")
    for attribute, found in aucs.items():
        alone = {name: found.get(column, 0) for column, name in covariates.names.items()}
        doubts += revealing(attribute, found.get(None, 0), alone)
    left_out = tuple(factor.name for factor in window.factors if factor.name not in used)
    return FactorSums(FactorsUsed(used, left_out), doubts, results)


def _compare(
    window: Counting,
    decided: Decided,
    covariates: Covariates,
    references: Mapping[str, str],
    aucs: _Aucs,
    refusal: str | None,
) -> dict[tuple[str, str], list[PairResult]]:
    if _TERMS_A_NUMBER * len(covariates.numbers) + sum(covariates.categories.values()) > _MOST_TERMS:
        refusal = refusal or _MANY_TERMS
    attributes = window.design.attributes
    results: dict[tuple[str, str], list[PairResult]] = {}
    places, sizes, compared, chances = {}, {}, {}, {}
    for index, attribute in enumerate(attributes):
        if attribute.name not in references:
            continue
        reference = attribute.groups.index(references[attribute.name])
        size = sizes[index] = decided.sizes(index, len(attribute.groups))
        refused = [PairResult(int(n), refused=refusal or (FEW_ROWS if n < FEWEST_ROWS else _MANY_GROUPS)) for n in size]
        results |= {(subject, attribute.name): list(refused) for subject in decided.subjects}
        largest = np.argsort(-size, kind="stable").tolist()
        groups = [own for own in largest if own != reference and size[own] >= FEWEST_ROWS][:_MOST_GROUPS]
        if groups and size[reference] and not refusal:
            places[index], compared[index] = reference, groups
            chances[index] = chance(size, len(groups)) * np.isin(np.arange(len(size)), groups)
            chances[index][reference] = chance(size)[reference]
    if not places:
        return results
    models = FactorModels(take_sample(window, decided, covariates, chances, places), covariates)
    for index, reference in places.items():
        name = attributes[index].name
        pairs = AttributePairs(window, decided, models, index, reference, sizes[index], chances[index], compared[index])
        for subject, group, result in pairs.compare():
            results[subject, name][group] = result
        highest = aucs.setdefault(name, {})
        for column, auc in pairs.aucs():
            highest[column] = float(np.fmax(auc, highest.get(column, 0)))
    return results


def compare_factors(design: Design, sums: FactorSums) -> Iterator[Comparison]:
    for (subject, attribute), results in sums.results.items():
        yield _comparison(design, subject, attribute, results)


def _comparison(design: Design, subject: str, attribute: str, results: Sequence[PairResult]) -> Comparison:
    estimates = [own.estimate for own in results]

    def each(read: Callable[[DoublyRobust], float]) -> Floats:
        return np.array([read(own) if own else np.nan for own in estimates])

    def bounds(figure: int, alpha: float = ALPHA) -> Bounds:
        low, high = np.array([own.bounds(figure, alpha) if own else (np.nan, np.nan) for own in estimates]).T
        return low, high

    dependent = design.weighted or any(own and own.clusters for own in estimates)
    return Comparison(
        subject,
        attribute,
        rate=each(lambda own: own.rate),
        expected=each(lambda own: own.expected),
        overlap=np.array([own.overlap for own in results]),
        n=np.array([own.n for own in results]),
        n_effective=each(lambda own: own.size(RATE)) if dependent else None,
        refused=[own.refused for own in results],
        rate_bounds=bounds(RATE),
        expected_bounds=bounds(EXPECTED),
        ratio_bounds=lambda alpha: bounds(RATIO, alpha),
        difference_bounds=lambda alpha: bounds(DIFFERENCE, alpha),
    )
