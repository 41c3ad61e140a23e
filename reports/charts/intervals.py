"""Figures as markers on their intervals, one row for each label."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.reports.blocks import OBSERVED_ONLY, Panel
from empath_audit.reports.charts.canvas import (
    CHARACTER,
    INK,
    LOOKS,
    MUTED,
    NARROW,
    Canvas,
    clipped,
    columns,
    marker,
    ticks,
)
from empath_audit.reports.charts.svg import Pen
from empath_audit.reports.evidence import LABELS
from empath_audit.reports.figures import Figure, Row

LONGEST_BESIDE = 17  # longer labels go above their row
LONGEST_ABOVE = 54
LINE = 11  # points between one subject's marker and the next
_MARGIN = 18  # on the right, unless a value needs more


def interval_panel(title: str, rows: Sequence[Row], reference: tuple[float, str] | None = None) -> Panel:
    """All figures share one unit. `reference` is the position and name of a dashed line."""
    figures = [figure for _, row in rows for figure in row]
    svg = _draw(rows, figures, reference)
    observed = any(figure.observed_only and figure.known for figure in figures)
    return Panel(title + f" {OBSERVED_ONLY} observed outcomes only" * observed, svg, _alt(title, rows))


def _draw(rows: Sequence[Row], figures: Sequence[Figure], reference: tuple[float, str] | None) -> str:
    longest = max(columns(label) for label, _ in rows)
    above = 14 if longest > LONGEST_BESIDE else 0
    step = above + LINE * max(len(row) for _, row in rows) + 12
    left = 14 if above else longest * CHARACTER + 16
    unit = figures[0].unit
    bottom = 36 if unit == "points" else 20
    drawn = [figure for figure in figures if not figure.bound]
    ends = [0.0, *(end for f in drawn for end in (f.value, f.ci_low, f.ci_high) if end is not None)]
    ends += [reference[0]] if reference else []
    scale = ticks(min(ends), max(ends) if any(ends) else 1, unit, most=4 if 0 < max(map(abs, ends)) < 0.01 else 5)
    written = [figure for figure in figures if _is_written(figure)]
    cramped = any(_place(figure, (scale[0][0], scale[-1][0]), left, NARROW - _MARGIN) is None for figure in written)
    right = max(map(_room, written)) + 1 if cramped else _MARGIN
    canvas = Canvas(NARROW, 22 + step * len(rows) + bottom, left=left, top=22, right=right, bottom=bottom)
    _stripes(canvas, step, len(rows))
    canvas.x_axis(scale, "percentage points" * (unit == "points"))

    placed = []
    for index, (label, row) in enumerate(rows):
        top = canvas.top + index * step
        if above:
            canvas.text(left + 3, top + 9, clipped(label, LONGEST_ABOVE))
        else:
            canvas.text(left - 9, top + step / 2, label, align="right")
        placed += [(figure, top + above + 6 + LINE * (line + 0.5)) for line, figure in enumerate(row)]
    _marks(canvas, placed)
    _values(canvas, [(figure, y) for figure, y in placed if _is_written(figure)])

    subjects = dict.fromkeys(figure.subject for figure in figures if figure.subject in LABELS)
    legend = [(LABELS[subject], marker(subject)) for subject in subjects]
    if any(figure.status == "small_sample" for figure in drawn):
        legend.append(("Small sample", replace(marker(figures[0].subject, hollow=True), colour=MUTED)))
    if reference:
        dashed = Pen(INK, 1, (3, 2))
        tops = [canvas.top + index * step for index in range(len(rows))]
        canvas.lines([((reference[0], top + above), (reference[0], top + step)) for top in tops], dashed)
        legend.append((reference[1], dashed))
    canvas.legend(legend)
    return canvas.svg()


def _stripes(canvas: Canvas, step: float, rows: int) -> None:
    middles = [canvas.top + step * (index + 0.5) for index in range(0, rows, 2)]
    canvas.lines([[(end, y) for end in canvas.x_span] for y in middles], Pen("#f3f5f8", step))


def _marks(canvas: Canvas, placed: Sequence[tuple[Figure, float]]) -> None:
    for subject in dict.fromkeys(figure.subject for figure, _ in placed):
        own = [(figure, y) for figure, y in placed if figure.subject == subject]
        drawn = [(figure, y) for figure, y in own if not figure.bound]
        colour = LOOKS[subject].colour
        canvas.lines([((f.low, y), (f.high, y)) for f, y in drawn if f.interval], Pen(colour, 1.6))
        for status in ("ok", "small_sample"):
            shown = [(figure.point, y) for figure, y in drawn if figure.status == status]
            canvas.plot([x for x, _ in shown], [y for _, y in shown], marker(subject, hollow=status != "ok"))
        for figure, y in own:
            if figure.bound or not figure.known:
                who = f"{LABELS[subject]}: " if subject in LABELS else ""
                canvas.text(canvas.left + 4, y, who + figure.text, size=9, font="italic", colour=MUTED)


def _is_written(figure: Figure) -> bool:
    return figure.subject == "pair" and bool(figure.interval) and not figure.bound


def _room(figure: Figure) -> float:
    return len(figure.text) * CHARACTER + 8


def _place(figure: Figure, span: Sequence[float], left: float, right: float) -> tuple[float, str] | None:
    """Where a value is written and how it is aligned: on whichever side of its interval has room, if either does."""
    start, end = (left + (at - span[0]) / (span[1] - span[0]) * (right - left) for at in (figure.low, figure.high))
    if end + _room(figure) < NARROW:
        return end + 8, "left"
    return (start - 8, "right") if start - _room(figure) > left else None


def _values(canvas: Canvas, placed: Sequence[tuple[Figure, float]]) -> None:
    for figure, y in placed:
        if place := _place(figure, canvas.x_span, canvas.left, canvas.right):
            canvas.text(place[0], y, figure.text, size=10, font="bold", align=place[1])


def _alt(title: str, rows: Sequence[Row]) -> str:
    def said(figure: Figure) -> str:
        return f"{LABELS.get(figure.subject, '').lower()} {figure.text}".strip()

    values = "; ".join(f"{label}: {', '.join(map(said, row))}" for label, row in rows)
    return f"{title}, with 95% intervals. {values}."
