"""A small chart of a few bars, each with its interval and its value in writing."""

from math import isfinite

from empath_audit.prose import measure, plain
from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.canvas import INK, MUTED, RULE, Canvas, clipped, columns
from empath_audit.reports.charts.svg import Pen
from empath_audit.reports.picture import Picture

WIDTH, STEP = 220, 17  # points
_LONGEST, _CHARACTER = 16, 5.5
_MARKED, _OTHER = "#5b9bd0", "#c5cdd6"


def bar_panel(picture: Picture) -> Panel:
    said = "; ".join(f"{bar.label}: {picture.text(bar)}" for bar in picture.bars)
    return Panel(picture.caption, _draw(picture), f"{picture.caption}. {said}.")


def _span(picture: Picture) -> tuple[float, float]:
    """Either side of 0 for a difference. Else to 1, unless that would leave the bars too short to compare."""
    ends = [end for bar in picture.bars for end in (bar.value, bar.low, bar.high) if end is not None and isfinite(end)]
    low, high = min(0, *ends, picture.limit or 0), max(0, *ends, picture.limit or 0)
    if picture.unit == "points" or low < 0:
        return -(most := max(-low, high) or 1), most
    return 0, max(high, 1) if high > 0.2 or not high or len(picture.bars) == 1 else high * 1.1


def _draw(picture: Picture) -> str:
    labels = [clipped(bar.label, _LONGEST) for bar in picture.bars]
    texts = [picture.text(bar) for bar in picture.bars]
    left, right = (max(map(columns, own)) * _CHARACTER + 10 for own in (labels, texts))
    bottom = 2 if picture.limit is None else 13
    height = STEP * len(labels) + 2 + bottom
    canvas = Canvas(WIDTH, height, left=left, top=2, right=right, bottom=bottom)
    canvas.x_span = low, high = _span(picture)
    for place, bar in enumerate(picture.bars):
        y, aside = canvas.top + STEP * (place + 0.5), not bar.marked and any(own.marked for own in picture.bars)
        canvas.lines([((low, y), (high, y))], Pen("#f3f5f8", 11))
        if not bar.bound:
            canvas.lines([((0, y), (bar.value, y))], Pen(_OTHER if aside else _MARKED, 11))
        if bar.low is not None and bar.high is not None:
            canvas.lines([((max(bar.low, low), y), (min(bar.high, high), y))], Pen(INK, 1.3))
        canvas.text(left - 6, y, labels[place], size=10, align="right")
        canvas.text(canvas.right + 5, y, texts[place], size=10, font="normal" if aside else "bold")
    canvas.lines([((0, canvas.top), (0, canvas.bottom))], Pen(MUTED if low < 0 else RULE, 0.8))
    if (limit := picture.limit) is not None:
        canvas.lines([((limit, canvas.top), (limit, canvas.bottom + 2))], Pen(INK, 1, ":"))
        shown = plain(limit) if picture.unit == "number" else measure(limit, picture.unit)
        canvas.text(canvas.x_of(limit), canvas.bottom + 7, f"limit {shown}", size=8.5, align="center", colour=MUTED)
    return canvas.svg()
