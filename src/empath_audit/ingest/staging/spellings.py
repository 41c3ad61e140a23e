"""The distinct values of a label or group column. Matching them in Python keeps one spelling rule for all rows."""

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.metrics.design import UNKNOWN
from empath_audit.settings.columns import LabelColumn
from empath_audit.text import fold, tidy

MAX_GROUPS = 300  # above the number of country codes
MAX_SPELLINGS = 2_000


def spellings(con: sql.Connection, relation: str, value: str) -> dict[str, int]:
    """Each value with its rows, commonest first. It stops just past MAX_SPELLINGS."""
    return dict(sql.fetch(con, "ingest/staging/spellings", {"most": MAX_SPELLINGS + 1}, relation=relation, value=value))


def name_groups(found: dict[str, int], column: LabelColumn, place: str) -> dict[str, str]:
    """The group of each spelling, shown as `values` names it or else in its commonest spelling."""
    renamed = {fold(value): tidy(name) for value, name in column.values.items()}
    renamed |= dict.fromkeys(map(fold, ("", UNKNOWN, *column.missing)), UNKNOWN)
    rows: dict[str, int] = {}
    for spelling, n in found.items():
        rows[tidy(spelling)] = rows.get(tidy(spelling), 0) + n
    shown = {fold(name): name for name in renamed.values()} | {"": UNKNOWN}
    for spelling in sorted(rows, key=lambda spelling: (-rows[spelling], spelling)):
        shown.setdefault(fold(spelling), spelling)
    groups = {spelling: shown[fold(renamed.get(fold(spelling), spelling))] for spelling in found}
    if len(found) > MAX_SPELLINGS or len(set(groups.values())) > MAX_GROUPS:
        if place.startswith("strata."):
            raise SettingsError(
                f"{place}: column '{column.name}' has more than {MAX_GROUPS} values. If it is a number, list it under "
                "`factors` instead; if it is an id, it cannot say which cases are alike."
            )
        raise SettingsError(
            f"{place}: column '{column.name}' has more than {MAX_GROUPS} groups. If it is a number, give `bins`, as in "
            f"{{name: {column.name}, bins: [25, 45, 65]}}; if it is an id, it cannot be a group."
        )
    return groups
