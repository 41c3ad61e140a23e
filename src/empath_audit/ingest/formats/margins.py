"""Rows that are no cases: a survey tool's labels under the header, and totals and averages at the foot."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from empath_audit.ingest.formats.header import is_figure
from empath_audit.prose import counted, listed, quoted
from empath_audit.text import MISSING_WORDS, fold

Row = Sequence[str]

#: How many rows at the foot are looked at, to see what is usual in each column.
FOOT_ROWS = 1_000
_MOST_NOTES = 5  # below a summary

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
_RESPONSE = {"response", "open-ended response"}  # SurveyMonkey's second row
_NUMBER = re.compile(r"[-+(]?[$€£]?\d[\d.,' \u00a0\u202f]*(e[-+]?\d+)? ?[%€)]?|-?\.\d+|#[a-z/0!?]+|[-–—]|n/?a")
_DECIMAL = re.compile(r"-?[0-9]*[.,][0-9]+")
TOTAL = r"(grand |sub-?)?totals?|totale|totaal|gesamt|summe"
_PLAIN = (
    rf"{TOTAL}|sum|averages?|avg|mean|median|(standard|std?)\.? ?(dev(iation)?|err(or)?)|variance|"
    "mittelwert|durchschnitt|moyenne|écart[- ]type|promedio|gemiddelde"
)
#: These are also names, states and codes, so on their own they prove nothing.
_SHORT = r"n|count|s\.?d|std|se|sem|min(imum)?|max(imum)?|mode|range|overall"
_SUMMARY = re.compile(rf"(?P<word>(?P<plain>{_PLAIN})|{_SHORT})\.?(?(plain)([ :(].{{0,30}})?|( ?[:=])?)", re.IGNORECASE)


@dataclass(frozen=True)
class Margin:
    rows: int = 0  # to leave out
    notes: tuple[str, ...] = ()

    def warnings(self, label: str) -> tuple[str, ...]:
        return tuple(f"{label}: {note}" for note in self.notes)


def under_header(rows: Sequence[Row], *, declared: bool) -> Margin:
    """The first rows below a header, if they label the columns again; or, if it is only `declared`, are titles."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    titles = next((count for count, width in enumerate(widths) if width > 1), 0)
    if declared and any(widths[:titles]) and widths[titles] > 2 and 1 not in widths[titles:]:
        return Margin(titles, (f"set aside, as a title: {_first(titles)}, with no more than one cell filled.",))
    for count, row in enumerate(rows[:3], start=1):
        filled = [cell.strip() for cell in row if cell.strip()]
        if (
            filled
            and all(map(_IMPORT_ID.match, filled))
            and not any(is_figure(c) for r in rows[: count - 1] for c in r)
        ):
            what = "the questions and their ImportId" if count > 1 else "each question's ImportId"
            return Margin(count, (f"set aside, as a survey tool's header: {_first(count)}, with {what}.",))
    for count in (2, 1):
        below = [row for row in rows[count:] if any(row)]
        if below and all(_labels_columns(row, below) for row in rows[:count]):
            note = (
                f"set aside, as a further header: {_first(count)}, with questions or labels in place of values. "
                "If that is a case, move it further down."
            )
            return Margin(count, (note,))
    return Margin()


def _first(count: int) -> str:
    return "the first row of the table" if count == 1 else f"the first {count} rows of the table"


def _column(rows: Sequence[Row], at: int) -> list[str]:
    return [fold(row[at]) if at < len(row) else "" for row in rows]


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", cell)


def _labels_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether no cell is like those under it, and several stand over numbers or a few repeated words."""
    cells = {at: cell for at, cell in enumerate(map(fold, row)) if cell not in MISSING_WORDS}
    if not (monkey := _RESPONSE.intersection(cells.values())) and any(map(is_figure, cells.values())):
        return False
    columns = {at: [cell for cell in _column(below, at) if cell not in MISSING_WORDS] for at in cells}
    if monkey and 0 not in cells and all(_column(below, 0)):
        return not any(monkey.intersection(column) for column in columns.values())
    if len(below) < 3 or any(_shape(cells[at]) in map(_shape, column) for at, column in columns.items()):
        return False
    numeric = [at for at, column in columns.items() if column and all(map(is_figure, column))]
    coded = [at for at, column in columns.items() if column and 2 * len(set(column)) <= len(column)]
    # A case whose numbers are all "pending" has one word for them all, and labels differ.
    distinct = {cells[at] for at in (*numeric, *coded)}
    asks = any(cells[at].endswith(("?", ":")) for at in (*numeric, *coded))  # free text may well hold a question
    wordy = 2 * sum(" " in cell for cell in cells.values()) >= len(cells)
    return len(distinct) > 1 and (asks or len({cells[at] for at in numeric}) > 1 or (bool(numeric) and wordy))


@dataclass(frozen=True)
class _Summary:
    """A row that starts with a word such as Average, and goes on with numbers."""

    index: int
    at: int  # the word's column
    word: str
    plain: bool  # the word seldom means anything else
    alone: bool  # it is all of its cell, unlike in "Mean score" and "Total knee replacement"


def ends_in_summary(last: Row) -> bool:
    """A quick test of the last row that is not blank, which spares a clean file any further look."""
    return _summary(0, last) is not None or _is_note(last)


def _is_note(row: Row) -> bool:
    """Such as "Source: payroll", on its own in a row."""
    return len(row) > 2 and sum(bool(cell.strip()) for cell in row) == 1 and not _summary(0, row)


def at_foot(rows: Sequence[Row]) -> Margin:
    """The last of these rows of data, if they summarise the others. One that could be a case is kept, and named."""
    filled = [index for index, row in enumerate(rows) if "".join(row).strip()]
    notes = len(list(takewhile(lambda index: _is_note(rows[index]), reversed(filled[-_MOST_NOTES:]))))
    filled = filled[: len(filled) - notes]
    found: dict[str, _Summary] = {}
    for one in takewhile(bool, (_summary(index, rows[index]) for index in reversed(filled[1:]))):
        assert one
        if found.setdefault(fold(rows[one.index][one.at]), one) is not one:
            break
    block = [*reversed(found.values())]
    above = filled[: len(filled) - len(block)]
    data = [rows[index] for index in above]
    spaced = len(above) > 1 and all(later - earlier > 1 for earlier, later in pairwise(above))
    doubtful = []
    for position, one in enumerate(block):
        row, after_gap = rows[one.index], not spaced and not "".join(rows[one.index - 1]).strip()
        new_blank = any(not cell.strip() and all(_column(data, at)) for at, cell in enumerate(row))
        # A real case's score is new to its column too, so only a word such as Average on its own makes that a sign.
        usual = _is_usual if one.plain and one.alone else _could_be
        odd = not all(usual(fold(cell), _column(data, at)) for at, cell in enumerate(row) if at != one.at)
        if fold(row[one.at]) in _column(data, one.at):  # a group or a class of that name
            sure = (after_gap and odd) or (_is_total(one.word) and new_blank)
        else:
            blank_total = _is_total(one.word) and one.alone and not all(cell.strip() for cell in row)
            sure = after_gap or blank_total or (odd and any(later.plain for later in block[position:]))
            doubtful += [] if sure or len(data) < 3 else [one]
        if sure:
            return Margin(len(rows) - one.index, (*_kept(doubtful), _set_aside(block[position:], notes)))
    return Margin(0, _kept(doubtful))


def _is_total(word: str) -> bool:
    return re.fullmatch(TOTAL, fold(word)) is not None


def _summary(index: int, row: Row) -> _Summary | None:
    cells = [(at, cell.strip()) for at, cell in enumerate(row) if cell.strip()]
    if not cells or not (named := _SUMMARY.fullmatch(cells[0][1])):
        return None
    numbers = all(_NUMBER.fullmatch(cell.lower()) or _SUMMARY.fullmatch(cell) for _, cell in cells[1:])
    if not (numbers or (_is_total(cells[0][1]) and len(cells) < len(row))):
        return None
    alone = not any(map(str.isalnum, cells[0][1][named.end("word") :]))
    return _Summary(index, cells[0][0], named["word"], bool(named["plain"]), alone)


def _is_usual(cell: str, column: Sequence[str]) -> bool:
    """Whether the column has this value, or whole numbers that reach about as far."""
    whole = [int(one) for one in column if one.isdecimal() and len(one) < 20]
    if cell in column or not (whole and cell.isdecimal() and len(cell) < 20):
        return cell in column
    return min(whole) <= int(cell) <= max(whole) + (len(set(whole)) == len(whole))


def _could_be(cell: str, column: Sequence[str]) -> bool:
    """Whether it is usual, or a decimal within the range of a column of decimals."""
    decimals = [float(one.replace(",", ".")) for one in (cell, *column) if _DECIMAL.fullmatch(one)]
    within = _DECIMAL.fullmatch(cell) and decimals[1:] and min(decimals[1:]) <= decimals[0] <= max(decimals[1:])
    return bool(within) or _is_usual(cell, column)


def _words(rows: Sequence[_Summary]) -> str:
    return f"the {'rows' if rows[1:] else 'row'} {listed([quoted(one.word) for one in rows], most=12)} at its foot"


def _set_aside(rows: Sequence[_Summary], notes: int) -> str:
    below = f", and {counted(notes, 'note')} below" if notes else ""
    return f"set aside, as a summary of the others: {_words(rows)}{below}. If that is a case, move it further up."


def _kept(rows: Sequence[_Summary]) -> tuple[str, ...]:
    note = "If that is a summary, delete it or put a blank row above it. If it is a case, move it further up."
    return (f"read like any other: {_words(rows)}. {note}",) if rows else ()
