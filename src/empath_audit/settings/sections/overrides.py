"""What the columns of `columns.unit` and `columns.override_reason` may be, and their limits."""

from collections.abc import Iterator, Mapping

from empath_audit.settings.columns import Columns, GroupColumn
from empath_audit.text import fold_name

OVERRIDE_ROLES = ("unit", "override_reason")
#: With more units than this in a period, the column is taken for an id.
MAX_UNITS = 10_000
#: A longer reason is free text. Only `FREE_TEXT` is stored in its place.
MAX_REASON_LENGTH = 80
FREE_TEXT = "(free text)"


def override_problems(columns: Columns, groups: Mapping[str, GroupColumn], *, rated: bool) -> Iterator[str]:
    mapped = columns.mapped()
    taken = {fold_name(own.name): role for role, own in mapped.items() if role not in OVERRIDE_ROLES}
    for role in filter(mapped.__contains__, OVERRIDE_ROLES):
        other = taken.get(fold_name(mapped[role].name))
        if rated:
            yield f"columns.{role}: this is for decisions among classes, and the log holds ratings. Remove it"
        elif other == "reviewer":
            yield (
                f"columns.{role}: this is the reviewer column, whose ids are never stored or shown. Remove it. For "
                "private results on each reviewer, list per_reviewer under scope.analyses"
            )
        elif other:
            yield f"columns.{role}: this is the column of {columns.place_of(other)} too. Map each column once"
        taken[fold_name(mapped[role].name)] = role
    for name, group in groups.items():
        if columns.override_reason and fold_name(group.name) == fold_name(columns.override_reason.name):
            yield f"groups.{name}: this is the column of columns.override_reason, which follows the decision. Remove it"
