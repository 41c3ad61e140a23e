"""A table's needed columns, copied to the scratch folder in one pass and cut into batches there.

Databases share no hash function, and no order: a collation can hold `a` equal to `A`. So the server is only asked for
the rows, and every comparison is made here. Where batches are settled, it is asked for somewhat more than the rest.
"""

import math
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from empath_audit import progress, sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors.batches import find_cursor, needed_columns, window_start
from empath_audit.ingest.connectors.databases.dialects import Dialect
from empath_audit.ingest.connectors.databases.drivers import Session, Since
from empath_audit.ingest.connectors.databases.spelling import spell
from empath_audit.ingest.connectors.protocol import TableRequest


class TableCopy:
    def __init__(
        self,
        session: Session,
        dialect: Dialect,
        parts: Sequence[tuple[str, bool]],
        request: TableRequest,
        con: sql.Connection,
        path: Path,
    ) -> None:
        table = ".".join(session.quote(*part) for part in parts)
        self.name = ".".join(name for name, _ in parts)
        self.columns: Sequence[str] = session.columns(table)
        if (cursor := find_cursor(request, self.columns)) is None:
            raise SettingsError(
                f"{request.place}.cursor: {self.name} has no column '{request.source.cursor}'. "
                f"Choose from: {', '.join(self.columns)}."
            )
        self.cursor, self._con = cursor, con
        self.layout: Sequence[Any] = needed_columns(request, self.columns, cursor)
        self._cells = {name: f"c{at}" for at, name in enumerate(self.layout)}
        progress.say(f"Reading {self.name}")
        self._shape = {"copy": sql.parquet(path), "cursor": self._cells[cursor]}
        mark = request.source.decimal or "."
        self.start: str | None = None
        for order in ("number", "time"):
            if start := window_start(request, self.name, cursor, order):
                self._copy(session, table, (session.quote(cursor), _just_before(start, order, dialect)), mark, path)
                # A row from before the window shows that the server did not take the bound for a later one.
                if self.order == order and self._reach(start)[0]:
                    self.start = start
        if self.start is None:
            self._copy(session, table, None, mark, path)
        ordered_alike = self.order == "time" or (self.order == "number" and not self._came_as_text)
        self.can_skip = ordered_alike and self._reach(None)[1]
        self.warnings: list[str] = []
        if self.order == "text":
            self.warnings.append(
                f"The cursor of {self.name} holds text that is neither numbers nor ISO times, so it is ordered by "
                "character, with A10 before A9. Of several rows for one case, the wrong one may count as the latest. "
                f"Set {request.place}.cursor to a number or a time."
            )

    def _copy(self, session: Session, table: str, since: Since, mark: str, path: Path) -> None:
        self._came_as_text, at = False, self.layout.index(self.cursor)
        schema = pa.schema((cell, pa.large_string()) for cell in self._cells.values())
        with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
            for columns in session.read(table, self.layout, since):
                self._came_as_text |= str in set(map(type, columns[at]))
                writer.write_table(
                    pa.table([[spell(value, mark) for value in values] for values in columns], schema=schema)
                )
        self.order: str = sql.fetch(self._con, "ingest/database/order", **self._shape)[0][0]

    def _reach(self, start: str | None) -> tuple[bool, bool]:
        [(reaches, ranked)] = sql.fetch(
            self._con, "ingest/database/reach", {"start": start}, **self._shape, order=self.order
        )
        return reaches, ranked

    def cuts_after(self, cuts: Sequence[str], size: int) -> list[str]:
        params = {"last": cuts[-1] if cuts else None, "size": size}
        return [cut for (cut,) in sql.fetch(self._con, "ingest/database/cuts", params, **self._shape, order=self.order)]

    def checksums(self, cuts: Sequence[str]) -> list[tuple[int, int, str]]:
        sql.execute(self._con, "ingest/database/batched", {"cuts": list(cuts)}, **self._shape, order=self.order)
        return sql.fetch(self._con, "ingest/database/checksums", kept=self._cells.values())

    def rows(self, cuts: Sequence[str], number: int) -> Any:
        query = sql.render("ingest/database/batch", columns=self.columns, cells=self._cells)
        return self._con.sql(query, params={"number": number}).to_arrow_reader()


def _just_before(cut: str, order: str, dialect: Dialect) -> str:
    """A literal that is less than the cut in any time zone."""
    if order == "number":
        return str(math.floor(Decimal(cut.replace(",", "."))) - 1)
    return dialect.day.format(date.fromordinal(max(date.fromisoformat(cut[:10]).toordinal() - 2, 1)))
