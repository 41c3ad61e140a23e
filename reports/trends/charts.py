"""Lines over days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from empath_audit.reports.charts.canvas import NARROW, Canvas, Look, clipped, ticks
from empath_audit.reports.charts.svg import Pen

_MOST_MARKED = 40  # points; with more, a line's dash tells it apart
_LEGEND_ROOM = 62  # characters, of which each entry's swatch takes six
_LEAST_SPAN = 0.1  # of a share's axis, so that noise does not look like a cliff


@dataclass(frozen=True)
class Point:
    day: date
    value: float
    n: int


@dataclass(frozen=True)
class Line:
    label: str
    look: Look
    points: Sequence[Point]


def trend(lines: Sequence[Line], days: Sequence[date], unit: str, min_group: int) -> str:
    """`days` has every step of the axis. A line breaks where it has no point. `unit` is share, number or count."""
    values = [point.value for line in lines for point in line.points]
    low, high = 0 if unit == "count" else min(values), max(values)
    pad = max(0, _LEAST_SPAN - (high - low)) / 2 if unit == "share" or low == high else 0
    low, high = (max(0, low - pad), min(1, high + pad)) if unit == "share" else (low - pad, high + pad)
    scale = ticks(low, high, "share" if unit == "share" else "number", most=4, whole=unit == "count")
    if unit == "count":
        scale = [(at, f"{at:,.0f}") for at, _ in scale]
    places = {day: place for place, day in enumerate(days)}
    left = 12 + 6 * max(4, *(len(text) for _, text in scale))
    canvas = Canvas(NARROW, 170, left=left, top=26, right=28, bottom=22)
    marks = sorted({round(part * (len(days) - 1) / 3) for part in range(4)})
    canvas.x_axis([(at, days[at].isoformat()) for at in marks])
    canvas.y_axis(scale, "")
    legend = []
    for line in lines:
        style = Pen(line.look.colour, 1.2, line.look.dash)
        mark = replace(style, marker=line.look.marker, size=3.5, edge=0.8)
        heights = {places[point.day]: point.value for point in line.points}
        canvas.plot(range(len(days)), [heights.get(at) for at in range(len(days))], style)
        for hollow in (False, True):
            marked = [
                at
                for point in line.points
                if (point.n < min_group and unit != "count") == hollow
                for at in [places[point.day]]
                if hollow or len(days) <= _MOST_MARKED or not {at - 1, at + 1} & heights.keys()
            ]
            canvas.plot(
                marked, [heights[at] for at in marked], replace(mark, dash=None, fill="white" if hollow else None)
            )
        legend.append((clipped(line.label, _LEGEND_ROOM // len(lines) - 6), mark))
    canvas.legend(legend)
    return canvas.svg()
