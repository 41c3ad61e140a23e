"""ROC curves, the reliability diagram and the score histogram."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import polars as pl

from empath_audit.reports.charts.canvas import LOOKS, MUTED, NARROW, Canvas, clipped, marker, ticks
from empath_audit.reports.charts.svg import Pen
from empath_audit.reports.evidence import LABELS
from empath_audit.reports.figures import Figure

_DIAGONAL = Pen(MUTED, 0.9, ":")
_FILLS = ("#1d4f7c", "#8fbbdc", "#ffffff")  # far apart in lightness, so they survive grey print
_AXIS_ROOM = 50


def roc(curves: Mapping[str, pl.DataFrame], points: Sequence[tuple[Figure, Figure]], labels: tuple[str, str]) -> str:
    """One curve per subject, and each decision-maker's (FPR, TPR) with a cross of its intervals."""
    canvas = _unit_square(*labels)
    legend = []
    for subject, curve in curves.items():
        line = Pen(LOOKS[subject].colour, 1.8, LOOKS[subject].dash)
        canvas.plot(curve["fpr"].to_list(), curve["tpr"].to_list(), line)
        legend.append(("Model score" if subject == "model" else "Human score", line))
    for x, y in points:
        cross = [((x.low, y.point), (x.high, y.point)), ((x.point, y.low), (x.point, y.high))]
        canvas.lines(cross, Pen(LOOKS[x.subject].colour, 1.2))
        canvas.plot([x.point], [y.point], marker(x.subject, hollow="small_sample" in (x.status, y.status), size=8))
        legend.append((LABELS[x.subject], marker(x.subject)))
    canvas.legend([*legend, ("Chance", _DIAGONAL)][:4])
    return canvas.svg()


def reliability(subject: str, bins: pl.DataFrame, label: str, min_group: int) -> str:
    canvas = _unit_square("Chance that the score gave", label)
    colour = LOOKS[subject].colour
    spans = bins.select("mean_score", "ci_low", "ci_high").drop_nulls().rows()
    canvas.lines([((x, low), (x, high)) for x, low, high in spans], Pen(colour, 1.4))
    legend = [("Score band", marker(subject)), ("Perfect", _DIAGONAL)]
    for small in (False, True):
        own = bins.filter((pl.col("n") < min_group) == small)
        canvas.plot(own["mean_score"].to_list(), own["observed"].to_list(), marker(subject, hollow=small))
        legend += [("Small sample", marker(subject, hollow=True))] * (small and own.height > 0)
    canvas.legend(legend)
    return canvas.svg()


def histogram(bands: Sequence[tuple[float, float]], stacks: Sequence[tuple[str, Sequence[int]]]) -> str:
    """Up to three stacks, each with a label and a count for every band. A band may be a single value."""
    spans = _spans(bands)
    low, high = spans[0][0], spans[-1][1]
    totals = [sum(counts) for counts in zip(*(counts for _, counts in stacks), strict=True)]
    heights = [(at, f"{at:,.0f}") for at, _ in ticks(0, max(1, *totals), "number", whole=True)]
    canvas = Canvas(NARROW, 300, left=26 + 6 * len(heights[-1][1]), top=24, right=16, bottom=38)
    whole = all(start == end == int(start) for start, end in bands)
    scale = [tick for tick in ticks(low, high, "number", whole=whole) if low - 1e-12 <= tick[0] <= high + 1e-12]
    canvas.x_axis(scale, "Score", (low, high))
    canvas.y_axis(heights, "Rows")
    floors, legend = [0] * len(bands), []
    for (label, counts), fill in zip(stacks, _FILLS, strict=False):
        bars = [(span, (floor, floor + n)) for span, floor, n in zip(spans, floors, counts, strict=True) if n]
        for across, up in bars:
            canvas.box(across, up, fill, Pen(_FILLS[0], 0.5))
        floors = [floor + n for floor, n in zip(floors, counts, strict=True)]
        swatch = Pen(_FILLS[0], dash=None, marker="s", size=9, fill=fill)
        legend += [(clipped(label, 16), swatch)] * bool(bars)
    canvas.legend(legend)
    return canvas.svg()


def _spans(bands: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Where each bar starts and ends: one for a single value is widened until it nearly meets its neighbour."""
    starts = [start for start, _ in bands]
    steps = [after - before for before, after in pairwise(starts) if after > before]
    half = 0.42 * min(steps, default=1.0)
    return [(start - half, end + half) if start == end else (start, end) for start, end in bands]


def _unit_square(x_label: str, y_label: str) -> Canvas:
    canvas = Canvas(NARROW, 300, left=50, top=24, right=16, bottom=38)
    canvas.x_axis(ticks(0, 1, "share"), clipped(x_label, _AXIS_ROOM))
    canvas.y_axis(ticks(0, 1, "share"), clipped(y_label, _AXIS_ROOM))
    canvas.plot([0, 1], [0, 1], _DIAGONAL)
    return canvas
