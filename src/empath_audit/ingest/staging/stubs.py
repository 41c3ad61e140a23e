"""Notices a last line that may have been cut short by a writer who had not finished.

Only delimited text can be cut and still be read, and then only in its last cell: any other cut leaves too few cells.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

from empath_audit import sql
from empath_audit.ingest.formats.registry import CSV, format_of
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.paths import ends_line
from empath_audit.text import fold_name


def stub_doubts(
    con: sql.Connection, table: SourceTable, label: str, path: Path, used: Collection[str]
) -> Iterator[str]:
    if format_of(path) is not CSV or path.suffix.lower() == ".gz" or table.rows < 2:
        return
    column = table.header[-1]
    if column not in table.columns or fold_name(column) not in map(fold_name, used):
        return
    if ends_line(path, path.stat().st_size):
        return
    line = table.lines([table.rows])[table.rows]
    is_last = all(bad < line for bad, _ in table.malformed)
    if is_last and sql.select(con, "ingest/staging/stub", {"last": table.rows}, log=table.name, column=column).item():
        yield (
            f"{label}: its last line (line {line}) has no line end, and a value of '{column}' that occurs nowhere "
            "else, so it may have been cut short. It counts as it stands. If the file is whole, end it with a line "
            "break; if not, run again once it is."
        )
