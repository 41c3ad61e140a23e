"""Makes a counted table look like its rows, so that nothing that follows need know of counts."""

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.prose import counted
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.multipliers import MOST_CASES, MULTIPLIERS

#: With `columns.count`, the current rows as they were logged. `current_decisions` then has a row for each case.
COUNTED_ROWS = "counted_rows"


def multiplier_of(settings: Settings) -> str | None:
    return next((role for role in MULTIPLIERS if getattr(settings.columns, role)), None)


def totals(con: sql.Connection, rows: str, role: str) -> tuple[float, int, int]:
    """The sum of these rows' counts or weights, the rows that have no usable one, and all rows."""
    [(total, unknown, n)] = sql.fetch(con, "warehouse/window/multiplier_totals", rows=rows, role=role)
    return total, unknown, n


def apply_multiplier(con: sql.Connection, settings: Settings) -> None:
    """Call it once `current_decisions` has been selected."""
    if (role := multiplier_of(settings)) is None:
        return
    total, unknown, _ = totals(con, "current_decisions", role)
    if unknown:
        raise SettingsError(
            f"columns.{role}: the warehouse holds {counted(unknown, 'row')} with no {role}, from before it was mapped. "
            "Their source is gone or blocked, so they cannot be read again. Restore it, or withdraw it."
        )
    if role != "count":
        return
    if total > MOST_CASES:
        raise DataError(
            f"columns.count: the rows stand for {total:,.0f} cases, and one audit or period can hold {MOST_CASES:,}. "
            "Check that the column is a count of cases. If it is, audit shorter periods."
        )
    con.execute(f"drop view if exists {COUNTED_ROWS}; alter view current_decisions rename to {COUNTED_ROWS}")
    shape = {"size": '"count"::bigint', "keyed": settings.columns.case_id is not None}
    sql.execute(con, "warehouse/window/each_case", rows=COUNTED_ROWS, cases="current_decisions", **shape)


def quarantined_cases(con: sql.Connection) -> str:
    """A view of the cases that quarantined rows stand for. A row whose count was at fault is one case."""
    size = f'if("count" between 0 and {MOST_CASES}, ceil("count"), 1)::bigint'
    shape = {"rows": "_quarantined", "cases": "_quarantined_cases", "size": size, "keyed": False}
    sql.execute(con, "warehouse/window/each_case", **shape)
    return "_quarantined_cases"
