"""A source's rows, ready to be queried."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from empath_audit.ingest.values.measures import Measure
from empath_audit.ingest.values.value_labels import LabelReading


@dataclass(frozen=True)
class ReadOptions:
    """What a user may declare where a file does not make it plain."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    header: tuple[str, ...] = ()
    records: str | None = None
    labelled: Mapping[str, LabelReading] = field(default_factory=dict)  # by folded column name
    measures: Mapping[str, Measure] = field(default_factory=dict)  # likewise. A reader may give these a type


def _no_lines(rows: Collection[int]) -> dict[int, int]:
    return {}


@dataclass(frozen=True)
class SourceTable:
    """A temporary table or view in file order: the source's columns, then `_file` and `_row`.

    `_row` counts data rows from 1, without the header, titles and blank rows. Blank cells are null.
    """

    name: str
    columns: Mapping[str, str]  # name -> DuckDB type; VARCHAR for formats that have no types, but for `measures`
    rows: int  # in the table; `malformed` ones come on top
    ambiguous: frozenset[str] = frozenset()  # header names that repeat with different values, so left out
    malformed: tuple[tuple[int, str], ...] = ()  # (line, reason) of rows that could not be split into cells
    lines: Callable[[Collection[int]], dict[int, int]] = field(default=_no_lines)  # `_row` -> line or sheet row
    holds_dates: Callable[[str], bool] = field(default=lambda _: False)  # whether cells of a column were typed as dates
    header: tuple[str, ...] = ()  # every column name in the source, kept or not
    warnings: tuple[str, ...] = ()  # what was set aside or may have been misread; each starts with the file's label
    hint: str | None = None  # a setting to suggest if mapped columns turn out to be absent
    records: int = 0  # how many gave the rows, if each row is an item of a list
    repeated: frozenset[str] = frozenset()  # the columns that are then the record's, and not the item's
    is_document: bool = False  # the file is one JSON object, as a manifest or a schema is
