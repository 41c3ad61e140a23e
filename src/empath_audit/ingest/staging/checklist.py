"""What each check and rule has found in one file. All start as not run, so that a file that stops early says so."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from empath_audit.errors import AbsentColumnsError, EmpathError
from empath_audit.expectations.results import RuleResult, row_counts

#: The checks that are made outside Great Expectations, in order.
READING = {
    "readable": "The file can be read as a table",
    "query": "The `query` runs",
    "columns": "The required columns are there",
    "parsable": "Each column can be read in its role",
    "whole_rows": "Each line is a whole row",
    "no_conflicts": "Rows with the same key agree",
}


@dataclass(frozen=True)
class ReadingCheck:
    name: str
    description: str
    success: bool | None = None  # None if it did not run
    result: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Checklist:
    reading: dict[str, ReadingCheck]
    built_in: dict[str, RuleResult]  # by column
    own: dict[int, RuleResult]  # by number in the user's suite
    share: RuleResult

    @property
    def rules(self) -> tuple[RuleResult, ...]:
        return (*self.built_in.values(), *self.own.values(), self.share)

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """A check on the whole file, which fails if the block raises. The error's words may quote a cell."""
        try:
            yield
        except EmpathError as error:
            names = error.names if isinstance(error, AbsentColumnsError) else ()
            self._note(name, False, {"details": {"missing_columns": list(names)}} if names else {})
            raise
        self._note(name, True, {})

    def count(self, name: str, rows: int, unexpected: int) -> None:
        self._note(name, not unexpected, row_counts(rows, unexpected))

    def pass_reading(self, rows: int) -> None:
        """For a file of whole rows that has been parsed."""
        for name in ("readable", "columns", "parsable"):
            self._note(name, True, {})
        self.count("whole_rows", rows, 0)

    def _note(self, name: str, success: bool, result: Mapping[str, Any]) -> None:
        if name in self.reading:
            self.reading[name] = replace(self.reading[name], success=success, result=result)


def reading_checks(*, queried: bool, keyed: bool) -> dict[str, ReadingCheck]:
    applies = {"query": queried, "no_conflicts": keyed}
    return {name: ReadingCheck(name, words) for name, words in READING.items() if applies.get(name, True)}
