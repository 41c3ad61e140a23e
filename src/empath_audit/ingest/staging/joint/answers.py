"""Answers a query about one file's rows, from one statement that asks it of every file of a joint table.

The code that infers a column's decimal mark or order of dates thus runs unchanged, and sees that file alone.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from empath_audit import sql
from empath_audit.errors import DataError

#: Rows lose their order here. That could matter only where a long answer is cut short.
_MOST_ROWS = 50


@dataclass(frozen=True)
class _Answer:
    columns: Sequence[str]
    rows: list[tuple[Any, ...]]

    def fetchall(self) -> list[tuple[Any, ...]]:
        return self.rows


class AnswersByFile:
    """In a query, the name `relation` stands for one file's rows of `table`."""

    def __init__(self, con: sql.Connection, relation: str, table: str, members: Sequence[int]) -> None:
        self._con, self._shape = con, {"relation": relation, "table": table, "members": list(members)}
        self._known: dict[tuple[str, str], tuple[list[str], dict[int, list[tuple[Any, ...]]]]] = {}

    def connection(self, member: int) -> sql.Connection:
        """It can only fetch rows."""
        return cast(sql.Connection, _OneFile(self, member))

    def answer(self, member: int, query: str, params: Mapping[str, Any] | None) -> _Answer:
        if (key := (query, repr(params))) not in self._known:
            result = self._con.sql(sql.render("ingest/staging/joint/each", query=query, **self._shape), params=params)
            rows = defaultdict(list)
            for own, *row in result.fetchall():
                rows[own].append(tuple(row))
            self._known[key] = result.columns[1:], rows
        columns, by_member = self._known[key]
        if len(by_member[member]) > _MOST_ROWS:
            raise DataError("This file must be read alone.")
        return _Answer(columns, by_member[member])


@dataclass(frozen=True)
class _OneFile:
    answers: AnswersByFile
    member: int

    def sql(self, query: str, params: Mapping[str, Any] | None = None) -> _Answer:
        return self.answers.answer(self.member, query, params)

    execute = sql
