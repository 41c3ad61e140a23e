"""The columns that a user's suite checks, as text or with the types that pandas would give them.

A format that has types of its own is read again by pandas. The cells of any other go through its CSV reader, so that a
title row, a semicolon or an encoding changes no verdict.
"""

import io
import json
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq

from empath_audit import sql
from empath_audit.expectations.rules import Operand, View
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.formats.registry import format_of
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging.query import Result
from empath_audit.ingest.values import number_sql, text_sql
from empath_audit.settings.sources import Source

_ZONED = r"\d:\d\d(?:[:.]\d+)*\s?(?:Z|[+-]\d\d(?::?\d\d)?)$"


class SuiteCells:
    def __init__(self, con: sql.Connection, result: Result, table: SourceTable, part: Part, source: Source) -> None:
        self._con, self._result, self._table, self._part, self._source = con, result, table, part, source
        self._format = format_of(part.path).module if part.path else "frame"
        if result.queried or part.cursor:  # a query sees text, and a database's batch is text
            self._format = ""
        self.declares_types = self._format in ("parquet", "json_files", "frame")
        self._index = pd.Index(self._select()["_position"].to_numpy())
        self._read = {"text": cache(self._text), "typed": cache(self._typed)}

    def has(self, name: str) -> bool:
        return self._result.find(name) is not None

    def frame(self, names: Collection[str], view: View) -> Any:
        if view == "header":
            return pd.DataFrame(columns=list(self._result.header), dtype=str)
        return pd.DataFrame({name: self._read[view](self._find(name)) for name in names}, index=self._index)

    def converted(self, name: str, operand: Operand) -> tuple[Any, Any]:
        column = self._find(name)
        if operand != "number":
            text = self._read["text"](column).where(self._read["typed"](column).notna())
            times = _times(text, operand)
            return times, text.notna() & times.isna()
        relation, type_ = self._result.relation, self._result.columns[column]
        number = number_sql(self._con, relation, column, type_, label=self._part.label, decimal=self._source.decimal)
        read = self._select(number.value, number.unreadable).to_pandas().set_index(self._index)
        return read["c0"], read["c1"]

    def _find(self, name: str) -> str:
        return self._result.find(name) or name

    def _select(self, *cells: str) -> pl.DataFrame:
        shape = {"cells": cells, "position": self._result.position, "relation": self._result.relation}
        return sql.select(self._con, "ingest/staging/suite_rows", **shape)

    def _cells(self, column: str) -> pl.DataFrame:
        return self._select(text_sql(column, self._result.columns[column]))

    def _text(self, column: str) -> Any:
        return self._cells(column)["c0"].to_pandas().set_axis(self._index)

    def _typed(self, column: str) -> Any:
        values = self._from_source(column)
        if values is None or len(values) != len(self._index):
            values = self._from_cells(column)
        return values.set_axis(self._index)

    def _from_source(self, column: str) -> Any:
        """None where pandas would not find the column: a partition's, or one within a struct."""
        path, frame = self._part.path, self._part.handle
        if self._source.records:
            return None
        if self._format == "frame" and isinstance(frame, pd.DataFrame) and list(frame.columns).count(column) == 1:
            return frame[column]
        if path and self._format == "parquet":
            return _from_parquet(path, column)
        return _from_json(self._con, path, column) if path and self._format == "json_files" else None

    def _from_cells(self, column: str) -> Any:
        if self._result.columns[column] != "VARCHAR" or self._format == "frame":
            return self._select(sql.quote_name(column))["c0"].to_pandas()
        if self._format == "workbook" and self._table.holds_dates(column):
            with suppress(ValueError):  # it holds other things too
                return pd.to_datetime(self._read["text"](column), format="ISO8601")
        text = io.BytesIO(self._cells(column).write_csv().encode())
        decimal = self._source.decimal or "."
        values = pd.read_csv(text, decimal=decimal, low_memory=False)["c0"]
        if self._format == "workbook" and values.dtype == object and pd.api.types.infer_dtype(values) == "boolean":
            return values.astype(float)  # as read_excel gives booleans among blanks
        return values


def _from_parquet(path: Path, column: str) -> Any:
    with path.open("rb") as file:
        if pq.read_schema(file).names.count(column) != 1:
            return None
        frame = pd.read_parquet(file, columns=[column])
    return frame[column] if column in frame else pd.Series(frame.index.get_level_values(column))


def _from_json(con: sql.Connection, path: Path, column: str) -> Any:
    """pandas is given this key alone, so that a wide file need not fit in memory."""
    params = {"path": sql.literal_path(path), "pointer": "/" + column.replace("~", "~0").replace("/", "~1")}
    try:
        values = sql.select(con, "ingest/staging/suite_json", params)["value"]
        if values.is_null().all():
            return None
        lines = (f"{{{json.dumps(column)}:" + values.fill_null("null") + "}").str.join("\n").item()
        return pd.read_json(io.StringIO(lines), lines=True, precise_float=True).iloc[:, 0]
    except (duckdb.InvalidInputException, ValueError):  # another encoding, or a number that pandas cannot hold
        return None


def _times(text: Any, operand: Operand) -> Any:
    """ISO dates and times. A time with a zone cannot be compared with one without, so it counts as none."""
    if operand == "date":
        return pd.to_datetime(text.str[:10], format="%Y-%m-%d", errors="coerce").dt.date
    fitting = text.where(text.str.contains(_ZONED, na=False) == (operand == "instant"))
    return pd.to_datetime(fitting, format="ISO8601", errors="coerce", utc=operand == "instant")
