"""The rules that hold between groups known by probability and the other settings."""

from collections.abc import Iterator, Mapping, Sequence

from empath_audit.settings.columns import Column, Columns, GroupColumn
from empath_audit.text import fold_name


def rounding_allowance(columns: int) -> float:
    """How far from 1 a row's probabilities can add up, if each was rounded to a whole percent."""
    return 0.005 * columns + 1e-6


def probability_problems(
    groups: Mapping[str, GroupColumn], columns: Columns, describing: Mapping[str, Sequence[Column]]
) -> Iterator[str]:
    """`describing` has the columns that describe a case, by their key in the settings."""
    roles = {fold_name(column.name): f"columns.{role}" for role, column in columns.mapped().items()}
    for name, group in groups.items():
        place = f"groups.{name}"
        if group.name != name:
            yield f"{place}: give `name`, a column of groups, or `probabilities`, not both"
        chances = {fold_name(column.name) for column in group.probabilities.values()}
        for column in filter(None, (*group.probabilities.values(), group.area)):
            role = roles.get(fold_name(column.name))
            if role and not (column is group.area and role == "columns.unit"):
                yield f"{place}: '{column.name}' is already the column of {role}. Map each column once"
        for key, listed in describing.items():
            for column in (own for own in listed if fold_name(own.name) in chances):
                yield f"{key}: '{column.name}' is a probability of {place}, so it cannot describe a case. Remove it"
