"""Rows that stand for more than themselves: a count of cases, or a sampling weight."""

from collections.abc import Iterator, Sequence

from empath_audit import sql
from empath_audit.ingest.fields import Field
from empath_audit.ingest.formats.margins import TOTAL
from empath_audit.prose import counted, percent, quoted
from empath_audit.settings.sections.multipliers import HEAVIEST, LIGHTEST, MOST_CASES, MULTIPLIERS
from empath_audit.text import fold_name

_SQL = sql.macros("ingest/staging/multipliers")
_COUNT_NAMES = ("n", "count", "counts", "freq", "frequency", "cases")


def faults(role: str, value: str) -> list[tuple[str, str]]:
    """Each test that quarantines a row whose number was readable, with its reason."""
    if role == "count":
        return [
            (_SQL.blank(value), "count is empty"),
            (_SQL.below(value, 0), "count is negative"),
            (_SQL.fraction(value), "count is not a whole number"),
            (_SQL.above(value, MOST_CASES), f"count is over {MOST_CASES:,}, the most cases in one audit"),
        ]
    return [
        (_SQL.blank(value), "weight is empty"),
        (_SQL.not_positive(value), "weight is not above 0"),
        (_SQL.below(value, LIGHTEST), f"weight is too extreme: under {LIGHTEST:g}"),
        (_SQL.above(value, HEAVIEST), f"weight is too extreme: over {HEAVIEST:g}"),
    ]


def total_fault(field: Field, text: str) -> tuple[str, str]:
    """A margin of a pivot table would count its cases a second time."""
    return _SQL.says_total(text, TOTAL), f"{field.place} marks a total of other rows"


def decimal_of_counts(con: sql.Connection, relation: str, text: str) -> str | None:
    """A count has no fraction, which settles that 1,234 is over a thousand."""
    return "." if sql.fetch(con, "ingest/staging/grouped_counts", relation=relation, cell=text)[0][0] else None


def bad_share(con: sql.Connection, fields: Sequence[Field], malformed: int) -> tuple[float, str]:
    """What the quarantined rows stand for, as a share and in words. It is 0 where each row is one case."""
    role = next((field.stored for field in fields if field.stored in MULTIPLIERS), None)
    if role is None:
        return 0.0, ""
    [(share, unknown)] = sql.fetch(con, "ingest/staging/bad_share", {"malformed": malformed}, role=role)
    guess = f" (taking {counted(unknown, 'row')} with no usable {role} to be as large as the largest)" * bool(unknown)
    return share, f" and stand for {percent(share)} of the {'cases' if role == 'count' else 'weight'}{guess}"


def unmapped_count(con: sql.Connection, fields: Sequence[Field], header: Sequence[str], label: str) -> Iterator[str]:
    """A log of single cases repeats its combinations of decisions and groups. A counted table never does."""
    mapped = {fold_name(field.column.name) for field in fields}
    names = [name for name in header if fold_name(name) in _COUNT_NAMES and fold_name(name) not in mapped]
    columns = [field.stored for field in fields if field.kind in ("label", "group")]
    if not (names and columns) or any(field.stored in (*MULTIPLIERS, "case_id") for field in fields):
        return
    if sql.fetch(con, "ingest/staging/all_differ", columns=columns)[0][0]:
        yield (
            f"{label}: no two rows have the same decisions and groups, and there is a column {quoted(names[0])}. Each "
            "row is counted as one case. If that column says how many a row stands for, map it as `columns.count`."
        )
