"""What every format shares: from cells by position to a view with names, `_file` and `_row`."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats.header import is_figure, name_columns
from empath_audit.ingest.formats.limits import check_columns, check_skipped_rows
from empath_audit.ingest.formats.table import ReadOptions, SourceTable
from empath_audit.ingest.values.cells import is_number, text_sql
from empath_audit.text import fold_name

#: From positions among a source's records, counted from 1, to the lines that a user sees.
Locate = Callable[[Collection[int]], dict[int, int]]

#: Starts the name of a record's own field, where the items of `records` have one of that name too.
OWN = "$."

_COPY = ".cells.parquet"


@dataclass(frozen=True)
class Request:
    """The view that a caller asked for."""

    con: sql.Connection
    name: str
    label: str
    expected: Collection[str]
    only: bool
    options: ReadOptions
    scratch: Path | None = None  # where copies of a file may be made

    @property
    def comma(self) -> bool:
        """Whether the source declares decimal commas, so that a typed number that becomes text must have one."""
        return self.options.decimal == ","

    @property
    def store(self) -> str:
        return part_name(self.name, "cells")

    @property
    def copy(self) -> Path | None:
        """Where a large file's cells may lie in place of `store`, until the next is read or `discard_copies`."""
        return self.scratch / f"{self.name}{_COPY}" if self.scratch else None

    def columns(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The columns to keep, each with its positions in the header."""
        check_columns(len(header), self.label)
        needed = self.needed(header) if self.only else ()
        return {name: at for name, at in name_columns(header).items() if not self.only or fold_name(name) in needed}

    def needed(self, header: Sequence[str] = ()) -> set[str]:
        """The expected names, folded, and the columns in which those that the header lacks may be nested."""
        names = {fold_name(name) for name in (*self.expected, self.options.records) if name}
        paths = [name.removeprefix(OWN).split(".") for name in names.difference(map(fold_name, header))]
        return names | {".".join(path[: at + 1]) for path in paths for at in range(len(path))}


def part_name(name: str, part: str) -> str:
    """Of a table or view behind the view `name`."""
    return f"{name}__{part}"


def set_apart(request: Request) -> str:
    """Rename the view, so that another can be made over it."""
    renamed = part_name(request.name, "outer")
    sql.execute(request.con, "ingest/formats/set_apart", view=request.name, renamed=renamed)
    return renamed


def release(con: sql.Connection, name: str) -> None:
    """Drop the view `name` and free the rows behind it."""
    unregister(con, name)
    stores = [part_name(name, part) for part in ("cells", "items", "flat")]
    sql.execute(con, "ingest/formats/release", views=[name, part_name(name, "outer")], stores=stores)


def discard_copies(scratch: Path) -> None:
    """Once no view is needed. They hold cells as they were written, such as reviewers' ids."""
    for path in scratch.glob(f"*{_COPY}"):
        path.unlink()


def register(request: Request, table: object) -> str:
    """A query for the rows of an Arrow table, which is held until `release` or `unregister`."""
    request.con.register(f"{request.store}_arrow", table)
    return sql.render("ingest/formats/arrow", table=f"{request.store}_arrow")


def unregister(con: sql.Connection, name: str) -> None:
    con.unregister(part_name(name, "cells_arrow"))


def past_gaps(gaps: Sequence[int]) -> Locate:
    """From positions counted without the ascending `gaps` to positions counted with them."""
    kept_before = [gap - count for count, gap in enumerate(gaps, start=1)]
    return lambda positions: {at: at + bisect_right(kept_before, at - 1) for at in positions}


def empty(request: Request) -> SourceTable:
    """The table of a source that has not even a header."""
    return create_view(request, sql.render("ingest/formats/empty"), [], rows=0)


def kept_positions(request: Request, header: Sequence[str]) -> list[int]:
    return sorted(at for positions in request.columns(header).values() for at in positions)


def _names(header: Sequence[str]) -> dict[int, str]:
    return {at: cell.strip() for at, cell in enumerate(header) if cell.strip()}


def header_probe(header: Sequence[str]) -> tuple[int | None, list[str]]:
    """The column in which a repeated header is sought, and what it may hold there.

    It is the last, since the first cell of a repeated header can carry its file's byte-order mark.
    """
    names = _names(header)
    spellings = {form for name in names.values() for form in (name, name.lower(), name.upper(), name.title())}
    return max((at for at, name in names.items() if not is_figure(name)), default=None), sorted(spellings)


def store_cells(request: Request, source: str, header: Sequence[str], *, keyed: bool = False) -> int:
    """Copy text columns `c0`, `c1`... of the query `source`, marking the records that are not data, and count all.

    A `keyed` source names its cells in every record, so has no header rows, and has a column `broken`.
    """
    named = () if keyed else header
    probe, spellings = header_probe(named)
    statement = sql.render(
        "ingest/formats/cells",
        store=request.store,
        source=source,
        width=len(header),
        kept=kept_positions(request, header),
        keyed=keyed,
        names=_names(named),
        probe=probe,
        spellings=spellings,
    )
    return int(request.con.sql(statement).fetchall()[0][0])


def create_cells_view(request: Request, header: Sequence[str], locate: Locate, *, keyed: bool = False) -> SourceTable:
    """The view over what `store_cells` copied, without blank rows, repeated headers and broken records."""
    records, skipped, first = request.con.sql(sql.render("ingest/formats/extent", store=request.store)).fetchall()[0]
    check_skipped_rows(skipped, records - skipped, request.label)
    marked = request.con.sql(sql.render("ingest/formats/marked", store=request.store, first=first)).fetchall()
    if reordered := [record for record, mark in marked if mark == "reordered"][:1]:
        raise DataError(
            f"{request.label}, line {locate(reordered)[reordered[0]]}: the header is repeated with its columns in "
            "another order. Keep each export in a file of its own; files are united by column name."
        )
    reasons = {record: "not a JSON object" for record, mark in marked if mark == "broken"}
    records_of = past_gaps([record for record, _ in marked])

    def lines(rows: Collection[int]) -> dict[int, int]:
        record_of = records_of(rows)
        line_of = locate(record_of.values())
        return {row: line_of[record] for row, record in record_of.items()}

    rows = records - len(marked)
    source = sql.render(
        "ingest/formats/numbered", store=request.store, first=first, gaps=bool(marked) and marked[0][0] <= rows
    )
    table = create_view(request, source, header, rows=rows, keyed=keyed)
    malformed = tuple((line, reasons[record]) for record, line in locate(reasons).items())
    return replace(table, lines=lines, malformed=malformed)


def create_view(
    request: Request,
    source: str,
    header: Sequence[str],
    *,
    rows: int,
    keyed: bool = False,
    cells: Mapping[int, str] | None = None,
) -> SourceTable:
    """The view over a query with columns `c0`, `c1`... and `_row`. `cells` gives expressions to read instead."""
    columns = {
        name: [(cells or {}).get(at, f"c{at}") for at in positions]
        for name, positions in request.columns(header).items()
    }
    ambiguous = frozenset(
        name
        for name, copies in columns.items()
        if len(copies) > 1
        and request.con.sql(sql.render("ingest/formats/conflict", source=source, copies=copies, keyed=keyed)).fetchall()
    )
    kept = {name: copies if keyed else copies[:1] for name, copies in columns.items() if name not in ambiguous}
    sql.execute(request.con, "ingest/formats/view", view=request.name, source=source, columns=kept, label=request.label)
    types = request.con.table(sql.quote_name(request.name)).types
    return SourceTable(
        name=request.name,
        columns=dict(zip(kept, map(str, types), strict=False)),
        rows=rows,
        ambiguous=ambiguous,
        header=tuple(name_columns(header)),
    )


def create_typed_view(
    request: Request, source: str, header: Sequence[str], *, rows: int, keyed: bool = False
) -> SourceTable:
    """As `create_view`, for a source whose columns have types of their own and are read in place."""
    relation = request.con.sql(source)
    text = [name for name, kind in zip(relation.columns, relation.types, strict=True) if str(kind) == "VARCHAR"]
    cells = {int(name[1:]): text_sql(name, "VARCHAR") for name in text}
    if request.comma and not request.only:  # a query sees text
        for name, kind in zip(relation.columns, map(str, relation.types), strict=True):
            if is_number(kind) and "INT" not in kind:
                cells[int(name[1:])] = text_sql(name, kind, comma=True)
    table = create_view(request, source, header, rows=rows, keyed=keyed, cells=cells)
    return replace(table, lines=lambda numbers: {number: number for number in numbers})
