"""The columns of which nothing is needed but the number or time that each cell holds."""

from collections.abc import Sequence
from typing import Literal

from empath_audit.ingest.fields import Field
from empath_audit.settings.columns import TimeColumn
from empath_audit.text import fold_name

Measure = Literal["number", "time"]


def measures_of(fields: Sequence[Field], decimal: str | None) -> dict[str, Measure]:
    """By folded name. A `format`, a word for `missing` or a second kind of role needs the column's text."""
    uses: dict[str, set[Measure | None]] = {}
    for field in fields:
        name = fold_name(field.column.name)
        uses.setdefault(name, set()).add(None if field.column.missing else _measure(field, decimal))
        if "." in name:  # it may be a path into another column
            uses.setdefault(name.partition(".")[0], set()).add(None)
    return {name: measure for name, (measure, *others) in uses.items() if measure and not others}


def _measure(field: Field, decimal: str | None) -> Measure | None:
    if isinstance(field.column, TimeColumn):
        return "time" if field.kind == "time" and field.column.format is None else None
    return "number" if field.kind == "number" and decimal != "," else None
