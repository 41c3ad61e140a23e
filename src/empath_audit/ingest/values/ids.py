"""Ids that a spreadsheet took for numbers, of which it keeps 15 digits and shows fewer."""

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.values.cells import text_sql

_SHEET_ROWS = 1_048_576  # no spreadsheet saves more


def check_rounding(con: sql.Connection, relation: str, column: str, type: str, *, place: str) -> list[str]:
    """Refuses shared ids that were surely rounded. Other rounded ids get a warning: another file may share them."""
    if "INT" in type:
        return []
    shape = {"relation": relation, "cell": text_sql(column, type), "most": _SHEET_ROWS}
    shared, scientific, padded = con.sql(sql.render("ingest/values/rounded_ids", **shape)).fetchall()[0]
    harm = "so different ids may have become one"
    if shared:
        raise DataError(
            f"{place}: {shared:,} rows share ids that were rounded as numbers, like 1.23E+17, {harm}. "
            "Export the file again with that column as text."
        )
    warning = (
        f"{place} has ids {'like 1.23E+17' if scientific else 'with only zeros past the 15th digit'}. A spreadsheet "
        f"rounds ids that way, {harm}. If one saved the file, export it again with that column as text."
    )
    return [warning] if scientific or padded else []
