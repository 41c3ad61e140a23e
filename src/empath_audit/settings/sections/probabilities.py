"""The rules that hold between groups known by probability and the other settings."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from empath_audit.text import fold_name

if TYPE_CHECKING:
    from empath_audit.settings.model import Settings


def rounding_allowance(columns: int) -> float:
    """How far from 1 a row's probabilities can add up, if each was rounded to a whole percent."""
    return 0.005 * columns + 1e-6


def probability_problems(settings: "Settings") -> Iterator[str]:
    roles = {fold_name(column.name): f"columns.{role}" for role, column in settings.columns.mapped().items()}
    describing = {"features": settings.features, "strata": settings.strata, "factors": settings.factors}
    for name, group in settings.probable_groups.items():
        place = f"groups.{name}"
        if group.name != name:
            yield f"{place}: give `name`, a column of groups, or `probabilities`, not both"
        if settings.layout:
            yield f"{place}: `probabilities` are for decisions among classes, and the log holds ratings. Remove it"
        elif not settings.favourable:
            yield f"{place}: groups known by probability need `favourable`, the class that a person would want"
        chances = {fold_name(column.name) for column in group.probabilities.values()}
        for column in filter(None, (*group.probabilities.values(), group.area)):
            if role := roles.get(fold_name(column.name)):
                yield f"{place}: '{column.name}' is already the column of {role}. Map each column once"
        for key, columns in describing.items():
            for column in (own for own in columns if fold_name(own.name) in chances):
                yield f"{key}: '{column.name}' is a probability of {place}, so it cannot describe a case. Remove it"
        if (asked := settings.thresholds) and name in (asked.per_group, *asked.across):
            yield f"thresholds: a cut needs each row's group, and {place} has only probabilities. Leave it out"
