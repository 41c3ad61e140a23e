"""Ids that a spreadsheet took for numbers, of which it keeps 15 digits and shows fewer."""

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.sources.cells import text_sql

_SHEET_ROWS = 1_048_576  # no spreadsheet saves more


def refuse_rounded_ids(con: sql.Connection, relation: str, column: str, type: str, *, place: str) -> None:
    """Where rounded ids are still all different, no two cases or people have become one."""
    if "INT" in type:
        return
    query = sql.render("read/rounded_ids", relation=relation, cell=text_sql(column, type), most=_SHEET_ROWS)
    if rows := con.sql(query).fetchall()[0][0]:
        raise DataError(
            f"{place}: {rows:,} rows share ids that were rounded as numbers, like 1.23E+17 or to 15 digits, so "
            "different ids may have become one. Export the file again with that column as text."
        )
