"""JSON Lines: every key of every record becomes a text column."""

import re

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.limits import MAX_COLUMNS, MAX_ROW_BYTES, check_skipped_rows
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.textfile import TextFile, text_reader

_ARRAY = re.compile(r"\s*\[\s*\{.*\},[ \t]*\n")


@text_reader
def read(request: view.Request, text: TextFile) -> SourceTable:
    path = sql.literal_path(text.path)
    keys = request.con.sql(sql.render("ingest/formats/json_keys", path=path, most=MAX_COLUMNS + 1)).fetchall()
    with text.open() as file:
        is_array = _ARRAY.match(file.read(MAX_ROW_BYTES))
    if is_array or (not keys and text.holds_more_than("{}[]")):
        raise DataError(
            f"{request.label} is not JSON Lines, in which each line holds a whole object. "
            "Write one {...} on each line, with no brackets around them or commas between them."
        )
    if not keys:
        return view.empty(request)
    _check_repeats(request, keys)
    header = [key for key, _ in keys]
    pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in header]
    source = sql.render("ingest/formats/json_cells", path=path, pointers=pointers, comma=request.comma)
    records = view.store_cells(request, source, header, keyed=True)
    check_skipped_rows(text.lines - records, records, request.label)
    blank = [] if records == text.lines else _blank_lines(text)
    return view.create_cells_view(request, header, view.past_gaps(blank), keyed=True)


def _check_repeats(request: view.Request, keys: list[tuple[str, bool]]) -> None:
    """Only the first value of a key that one record has twice would be seen."""
    kept = {at for positions in request.columns([key for key, _ in keys]).values() for at in positions}
    for at, (key, repeated) in enumerate(keys):
        if repeated and at in kept:
            raise DataError(f"{request.label}: a record has the key {key!r} twice. Export each key once.")


def _blank_lines(text: TextFile) -> list[int]:
    with text.path.open("rb") as file:
        return [number for number, line in enumerate(file, start=1) if line.isspace()]
