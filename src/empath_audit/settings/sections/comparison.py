"""The columns by which cases count as alike: strata and factors."""

from collections.abc import Iterator, Mapping, Sequence

from empath_audit.settings.columns import BandedColumn, Column, Columns, GroupColumn
from empath_audit.text import fold_name

MAX_STRATA = 4
MAX_FACTORS = 20

#: The roles whose column may describe the case too. The rest are ids, the decisions under study, or need a legal basis.
_SHARED_ROLES = ("score", "model_version", "unit")


def comparison_problems(
    strata: Sequence[BandedColumn], factors: Sequence[Column], columns: Columns, groups: Mapping[str, GroupColumn]
) -> Iterator[str]:
    taken = {
        fold_name(column.name): f"the column of columns.{role}"
        for role, column in columns.mapped().items()
        if role not in _SHARED_ROLES
    }
    taken |= {fold_name(column.name): f"the column of groups.{name}" for name, column in groups.items()}
    for key, listed in (("strata", strata), ("factors", factors)):
        for column in listed:
            if use := taken.get(fold_name(column.name)):
                yield f"{key}: '{column.name}' is already {use}, so it cannot say which cases are alike. Remove it"
            taken[fold_name(column.name)] = f"listed under {key}"
