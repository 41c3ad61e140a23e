"""Ids that a spreadsheet took for numbers, of which it keeps 15 digits and shows fewer."""

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.sources.cells import text_sql

_SHEET_ROWS = 1_048_576  # no spreadsheet saves more


def check_rounding(con: sql.Connection, relation: str, column: str, type: str, *, place: str) -> list[str]:
    """Refuses shared ids that were surely rounded, and warns of those that may be so by design.

    Where rounded ids are still all different, no two cases or people have become one.
    """
    if "INT" in type:
        return []
    shape = {"relation": relation, "cell": text_sql(column, type), "most": _SHEET_ROWS}
    scientific, padded = con.sql(sql.render("read/rounded_ids", **shape)).fetchall()[0]
    harm = "so different ids may have become one"
    if scientific:
        raise DataError(
            f"{place}: {scientific:,} rows share ids that were rounded as numbers, like 1.23E+17, {harm}. "
            "Export the file again with that column as text."
        )
    doubt = (
        f"{place}: rows share long ids that have only zeros past the 15th digit. A spreadsheet rounds ids that way, "
        f"{harm}. If one saved the file, export it again with that column as text."
    )
    return [doubt] if padded else []
