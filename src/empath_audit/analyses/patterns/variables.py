"""Everything that a rule may test."""

from collections.abc import Sequence

from empath_audit import sql
from empath_audit.analyses.patterns.rules import Variable
from empath_audit.metrics.design import Design
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name
from empath_audit.warehouse.window.features import Feature
from empath_audit.warehouse.window.judgements import TRACES

_OF_THE_CASE = ("tone",)


def variables_of(settings: Settings, design: Design, features: Sequence[Feature]) -> list[Variable]:
    """Of two with one name the user's comes first, and a number comes before its bands."""
    groups = [Variable(own.name, f"g{index}", own.groups, "group") for index, own in enumerate(design.attributes)]
    protected = {fold_name(column.name): bool(column.bins) for column in settings.observed_groups.values()}
    found = [
        Variable(own.name, f"f{index}", own.categories, "group" if fold_name(own.name) in protected else "feature")
        for index, own in enumerate(features)
        if own.value and protected.get(fold_name(own.name), True)
    ]
    found += groups
    if uncertainty := uncertainty_sql(design):
        found.append(Variable("uncertainty", uncertainty, source="score"))
    found += [Variable(name, name) for name in _OF_THE_CASE]
    found += [Variable(name, name, source="trace") for name in TRACES if settings.scope.allows("traces")]
    named: dict[str, Variable] = {}
    for variable in found:
        named.setdefault(fold_name(variable.name), variable)
    return list(named.values())


def factors_of(design: Design, factors: Sequence[Feature], variables: Sequence[Variable]) -> list[Variable]:
    """The factors and strata that are not features as well."""
    found = [Variable(own.name, f"x{index}", own.categories) for index, own in enumerate(factors) if own.value]
    found += [Variable(own.name, f"s{index}", own.groups) for index, own in enumerate(design.strata)]
    features = {fold_name(own.name) for own in variables if own.source == "feature"}
    return [own for own in found if fold_name(own.name) not in features]


def probability_sql(design: Design) -> str | None:
    """The model's chance of the positive class, if its score is one."""
    score = design.scores.get("model")
    return sql.macros("warehouse/counts/macros").scaled(design, "model") if score and score.probability else None


def uncertainty_sql(design: Design) -> str | None:
    return probability_sql(design) and sql.macros("patterns/macros").uncertainty(design)
