"""The columns that describe a case, which the pattern search may use."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field

from empath_audit.settings.columns import Column, Columns, GroupColumn
from empath_audit.settings.typed import AS_KEYWORD
from empath_audit.text import fold_name

MAX_FEATURES = 50

#: The roles whose column may be a feature too. The rest are ids, the decisions under study, or need a legal basis.
_SHARED_ROLES = ("score", "model_version", "unit")


class FeatureColumn(Column):
    kind: Annotated[Literal["number", "category"], AS_KEYWORD] | None = Field(
        default=None, description="By default, a number if most of its values are."
    )


def feature_problems(
    features: Sequence[FeatureColumn], columns: Columns, groups: Mapping[str, GroupColumn]
) -> Iterator[str]:
    allowed = (*_SHARED_ROLES, "override_reason")  # a reason is left out, with a note
    roles = {fold_name(column.name): role for role, column in columns.mapped().items() if role not in allowed}
    grouped = {fold_name(name): fold_name(column.name) for name, column in groups.items()}
    names = [fold_name(feature.name) for feature in features]
    for place, (name, feature) in enumerate(zip(names, features, strict=True)):
        if name in roles:
            yield f"features: '{feature.name}' is the column of columns.{roles[name]}, so it cannot be one. Remove it"
        elif name in names[:place]:
            yield f"features: '{feature.name}' is listed twice (case and spaces do not count). Keep one"
        elif grouped.get(name, name) != name:
            yield f"features: '{feature.name}' is also the name of a group from another column. Rename the group"
