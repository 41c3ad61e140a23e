"""Names the unit of each row, and its reason for an override. A whole window settles the spelling."""

from collections import Counter
from collections.abc import Collection, Mapping

import polars as pl

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.metrics.design import UNKNOWN
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.overrides import MAX_UNITS, OVERRIDE_ROLES
from empath_audit.text import MISSING_WORDS, fold, tidy

#: What stands for a blank where a place is named. "NA" can be a region.
NO_PLACE = (MISSING_WORDS - {"na"}) | {"-", "--", "–", "—", "?", ".", UNKNOWN}
_BLANK = {
    "unit": NO_PLACE,
    "override_reason": NO_PLACE | {"na", "no reason", "not given", "unknown"},
}


def store_names(con: sql.Connection, settings: Settings) -> list[str]:
    """Store the name of each spelling in `_unit_names` and `_override_reason_names`. Returns the mapped roles."""
    mapped = settings.columns.mapped()
    roles = [role for role in OVERRIDE_ROLES if role in mapped]
    for role in roles:
        found = dict(sql.fetch(con, "warehouse/window/spelt", column=role))
        names = names_of(found, _BLANK[role] | set(map(fold, mapped[role].missing)))
        if role == "unit" and len(set(names.values())) > MAX_UNITS:
            raise SettingsError(
                f"columns.unit: column '{mapped[role].name}' has over {MAX_UNITS:,} different values, as an id has. "
                "Map a larger unit, such as the region, or remove the role."
            )
        table = pl.DataFrame(list(names.items()), {"spelling": pl.String, "name": pl.String}, orient="row")
        sql.store(con, f"_{role}_names", table)
    return roles


def names_of(found: Mapping[str, int], blank: Collection[str]) -> dict[str, str]:
    """For each spelling that is not blank, the commonest that differs from it only in case or spaces."""
    rows: Counter[str] = Counter()
    for spelling, n in found.items():
        rows[tidy(spelling)] += n
    shown: dict[str, str] = {}
    for spelling in sorted(rows, key=lambda own: (-rows[own], own)):
        shown.setdefault(fold(spelling), spelling)
    return {spelling: shown[folded] for spelling in found if (folded := fold(spelling)) not in blank}
