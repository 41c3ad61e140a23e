"""What a report is built of, in no particular format. Every string is plain text, except a panel's SVG."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import ClassVar

from empath_audit.metrics.results import AT_LEAST, AT_MOST, LEFT_OPEN
from empath_audit.prose import amount, rounded
from empath_audit.reports.figures import Figure, Row, bound_text

OBSERVED_ONLY = "†"
_BOUNDS = "“At most” and “at least” mark a bound, not a value: it rests on a withheld count."
_ROUNDING = "Exact counts may settle a verdict that is open here."


@dataclass(frozen=True)
class Cell:
    text: str
    details: tuple[str, ...] = ()  # smaller lines under the text
    state: str = "ok"  # a figure's status, "breach", or "text" for words
    figure: Figure | None = field(default=None, compare=False)  # behind the text, for files that hold full precision
    digits: Decimal | None = None  # of the text if it is one number, which a workbook then holds as a number
    unit: str = "number"  # of the digits
    precision: str = ""  # a figure's interval and rows
    observed_only: bool = False
    topic: str = ""  # of the finding that it is the evidence for, where that rests on no figure
    anchor: str = ""  # its id in a page, where a finding links to it
    weakness: str = ""  # the one of `details` which says that it rests on too little evidence
    mark: str = ""  # in an export, it stands for that detail, and a note under the table explains it

    @property
    def lines(self) -> list[str]:
        """All that stands in small print."""
        return list(filter(None, (self.precision, *self.details)))


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # each starts with its heading
    notes: Sequence[str] = ()
    dense: bool = False

    def as_text(self) -> dict[str, object]:
        """As a proposal holds it."""
        rows = [[own.text + "".join(f" ({detail})" for detail in own.details) for own in row] for row in self.rows]
        return {"caption": self.caption, "columns": list(self.columns), "rows": rows}


@dataclass(frozen=True)
class Panel:
    title: str
    svg: str  # a whole SVG document
    alt: str
    wide: bool = False  # else two fit side by side


@dataclass(frozen=True)
class Chart:
    kind: ClassVar[str] = "chart"
    title: str
    shows: str
    reading: str
    action: str
    panels: Sequence[Panel]
    tables: Sequence[Table]  # the numbers that the panels draw


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    caution: bool = False
    title: str = ""


@dataclass(frozen=True)
class Points:
    kind: ClassVar[str] = "points"
    title: str
    items: Sequence[tuple[str, str]]  # a lead-in, which may be empty, and its text


@dataclass(frozen=True)
class Omission:
    """Something that the log or the settings do not allow."""

    kind: ClassVar[str] = "omission"
    what: str
    why: str
    remedy: str = ""  # our own words only, with settings in backticks


@dataclass(frozen=True)
class Declared:
    """The organisation's own words, which no log can check. They never look like computed evidence."""

    kind: ClassVar[str] = "declared"
    key: str  # in the declarations file
    label: str
    text: str | None  # None if it has not been declared
    thin: bool = False  # too short to answer its question


@dataclass(frozen=True)
class Signature:
    """Room to sign. The software cannot know that anyone has."""

    kind: ClassVar[str] = "signature"
    lines: Sequence[str] = ("Signature", "Date signed")  # what to write on each
    text: str = "This document is unsigned until someone signs here. A name or date that is declared is no signature."
    remark: str = ""  # what the signer should look at first


Block = Table | Chart | Text | Points | Omission | Declared | Signature


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]
    annex: bool = False  # in a filing it then stands after the signature, and has a letter

    @property
    def tables(self) -> Iterator[Table]:
        """The charts' too."""
        for block in self.blocks:
            yield from block.tables if isinstance(block, Chart) else [block] if isinstance(block, Table) else []

    @property
    def cells(self) -> list[Cell]:
        return [entry for table in self.tables for row in table.rows for entry in row]


def with_tables(block: Block, change: Callable[[Table], Table]) -> Block:
    """The block with that change made to it if it is a table, or to its tables if it is a chart."""
    if isinstance(block, Chart):
        return replace(block, tables=list(map(change, block.tables)))
    return change(block) if isinstance(block, Table) else block


def words(text: str, *details: str) -> Cell:
    return Cell(text, details, "text")


def count(n: int | None) -> Cell:
    return Cell("withheld", state="withheld") if n is None else Cell(f"{n:,}", digits=Decimal(n))


def number(value: float | None, unit: str, *details: str) -> Cell:
    """An amount that is no row of `metrics.csv`."""
    if value is None:
        return Cell("undefined")
    return Cell(amount(value, unit), details, digits=rounded(value, unit), unit=unit)


def unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def cell(figure: Figure, *details: str, n: bool = True, interval: bool = True) -> Cell:
    """A figure with its interval, its rows and whatever qualifies it."""
    if not figure.known:
        return Cell(figure.text, state=figure.status, figure=figure)
    rows = f"n = {figure.n:,}" if n and figure.n is not None else ""
    verdict = "small sample" if figure.status == "small_sample" else _verdict(figure)
    return Cell(
        figure.text + OBSERVED_ONLY * figure.observed_only,
        tuple(filter(None, (*details, verdict))),
        "breach" if figure.verdict == "breach" else figure.status,
        figure,
        None if figure.bound else rounded(figure.point, figure.unit, limit=figure.limit),
        figure.unit,
        ", ".join(unbroken(part) for part in (figure.interval * interval, rows) if part),
        figure.observed_only,
        weakness=verdict if figure.status == "small_sample" or figure.verdict == "insufficient_evidence" else "",
    )


def _verdict(figure: Figure) -> str:
    if figure.limit is None:
        return ""
    limit = figure.limit_text
    floored = figure.limit == figure.bounds.at_least if figure.bounds else figure.floored
    breach, within = ("below", "above") if floored else ("above", "below")
    verdicts = {"breach": f"clearly {breach} {limit}", "within": f"clearly {within} {limit}"}
    if figure.bounds and None not in (figure.bounds.at_least, figure.bounds.at_most):
        band = " to ".join(bound_text(end, figure.unit) for end in figure.bounds.ends)
        verdicts = {"breach": f"clearly outside {band}", "within": f"clearly within {band}"}
        verdicts["insufficient_evidence"] = f"may be outside {band}"
    return verdicts.get(figure.verdict or "", f"may be either side of {limit}" if figure.verdict else "")


def notes(figures: Iterable[Figure]) -> list[str]:
    """What a table of these figures must say under itself: the dagger, and each reason once."""
    figures = list(figures)
    observed = any(figure.observed_only and figure.known for figure in figures)
    reasons = dict.fromkeys(note for figure in figures for note in _reasons(figure))
    return [f"{OBSERVED_ONLY} Holds only for cases whose outcome was observed."] * observed + list(reasons)


def _reasons(figure: Figure) -> list[str]:
    """What a public version adds to a reason stands apart from it, so that a table says each thing once."""
    if not figure.reason or figure.status == "small_sample":
        return [_BOUNDS] * bool(figure.bound)
    own = figure.reason.removeprefix(AT_MOST).removeprefix(AT_LEAST).removesuffix(LEFT_OPEN).strip()
    lead = "Note" if figure.known else figure.status.capitalize()
    said = ((figure.bound, _BOUNDS), (own, f"{lead}: {own.rstrip('.')}."), (LEFT_OPEN in figure.reason, _ROUNDING))
    return [note for applies, note in said if applies]


def grid(caption: str, columns: Sequence[str], rows: Sequence[Row], *remarks: str, n: bool = True) -> Table:
    """A table with a heading and some figures in each row."""
    cells = [[words(heading), *(cell(figure, n=n) for figure in figures)] for heading, figures in rows]
    footnotes = [*filter(None, remarks), *notes(figure for _, figures in rows for figure in figures)]
    return Table(caption, columns, cells, footnotes, dense=len(columns) > 5)


def listing(caption: str, rows: Sequence[Figure | tuple[Figure, str]], whose: Mapping[str, str] = {}) -> Table:
    """A table with one figure in each row, and what it means: as given, or else as it is defined.

    `whose` has a line to go under the figure's name, by subject.
    """
    explained = [(row, row.reading) if isinstance(row, Figure) else row for row in rows]
    cells = [
        [
            words(figure.title, *filter(None, [whose.get(figure.subject)])),
            cell(figure, n=False, interval=False),
            Cell(figure.interval),
            Cell("") if figure.n is None else count(figure.n),
            words(meaning),
        ]
        for figure, meaning in explained
    ]
    columns = ["Figure", "Value", "95% interval", "n", "Meaning"]
    return Table(caption, columns, cells, notes(figure for figure, _ in explained))
