"""Warnings about a counted table or a weighted sample."""

from collections.abc import Iterator, Mapping

from empath_audit import sql
from empath_audit.ingest.fields import fields_of, stored_types
from empath_audit.metrics.design import UNKNOWN
from empath_audit.metrics.doubt import Doubt
from empath_audit.prose import counted, percent, quoted
from empath_audit.settings.model import Settings
from empath_audit.text import fold
from empath_audit.warehouse.window.groups import Census
from empath_audit.warehouse.window.multipliers import COUNTED_ROWS, multiplier_of, totals

#: What pandas, SQL's `rollup` and people call a margin. Each can be a real group too.
_MARGINS = ("all", "(all)", "overall", "sum", "both", "everyone", UNKNOWN)
_TWICE = "If so, those cases count twice: drop the totals with a `query`."
_BRIEF = "totals may have been counted as further cases"
_ROLES = ("human", "model")


def multiplier_doubts(con: sql.Connection, settings: Settings, censuses: Mapping[str, Census]) -> Iterator[Doubt]:
    """Call it after `account`."""
    if (role := multiplier_of(settings)) is None:
        return
    if role in con.table("_quarantined").columns:
        yield from _lost(con, role)
    if role == "count":
        yield from list(_margins(con, settings, censuses))[:1]


def _lost(con: sql.Connection, role: str) -> Iterator[Doubt]:
    lost, unknown, rows = totals(con, "_quarantined", role)
    if not rows:
        return
    kept = totals(con, COUNTED_ROWS if role == "count" else "current_decisions", role)[0]
    part = percent(lost / (kept + lost)) if lost else "none"
    what = f"{counted(round(lost), 'case')} ({part} of all)" if role == "count" else f"{part} of the weight"
    known = f"{counted(rows - unknown, 'quarantined row')}, standing for {what}"
    unsized = f"{counted(unknown, 'quarantined row')} with no usable {role}, which could stand for any number of cases"
    parts = [known] * (rows > unknown) + [unsized] * bool(unknown)
    yield Doubt(f"The figures leave out {', and '.join(parts)}.", "some rows were quarantined")


def _margins(con: sql.Connection, settings: Settings, censuses: Mapping[str, Census]) -> Iterator[Doubt]:
    for name, census in censuses.items():
        for group, n in census.sizes.items():
            if fold(group) in _MARGINS and len(census.sizes) > 2 and 2 * n == sum(census.sizes.values()):
                yield Doubt(
                    f"The group {quoted(group)} of {name} has exactly as many cases as the other groups together, so "
                    f"it may be their total. {_TWICE}",
                    _BRIEF,
                    _ROLES,
                    name,
                )
    columns = [name for name in stored_types(fields_of(settings, "decisions")) if name not in ("count", "case_id")]
    if any(sql.fetch(con, "warehouse/doubts/margins", columns=columns)[0]):
        said = "The largest count is exactly the sum of the others, or of those with the same decisions and groups"
        yield Doubt(f"{said}, so it may be a total. {_TWICE}", _BRIEF, _ROLES)
