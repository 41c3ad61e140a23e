"""What each candidate gains in the impact ratio and loses in accuracy."""

from collections.abc import Sequence

from empath_audit.analyses.alternatives.record import Family, SearchRecord, Tried
from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.canvas import MUTED, NARROW, Canvas, marker, ticks
from empath_audit.reports.charts.svg import Pen

_MARGINS = {"left": 58, "top": 28, "right": 16, "bottom": 38}
_LIMIT = Pen(MUTED, 1.2, "--")
_LOGGED = marker("human", size=9)
_REFIT = ("Refit", "model")
_LOOKS: dict[Family, tuple[str, str]] = {
    "cut": ("Cut", "human_initial"),
    "refit": _REFIT,
    "refit_without_proxy": _REFIT,
    "challenger": ("Challenger", "pair"),
}


def panels(record: SearchRecord) -> list[Panel]:
    drawn = [Panel("Every candidate, on the cases used to choose", _choosing(record), "Accuracy against impact ratio.")]
    if record.tested:
        alt = "The tested candidate's accuracy and impact ratio, with intervals, beside the model's."
        drawn.append(Panel("The chosen one, on the test cases", _tested(record, record.tested), alt))
    return drawn


def _choosing(record: SearchRecord) -> str:
    tried, chosen = record.candidates, record.tested and record.tested.name
    canvas = Canvas(NARROW, 300, **_MARGINS)
    _frame(canvas, record, tried[0], [own.ratio.after for own in tried], [own.accuracy.after for own in tried])
    for own in tried:
        style = marker(_LOOKS[own.family][1], hollow=bool(own.misses), size=10 if own.name == chosen else 5)
        canvas.plot([own.ratio.after], [own.accuracy.after], style)
    looks = dict(_LOOKS[own.family] for own in tried)
    canvas.legend([("Model", _LOGGED), *((label, marker(look)) for label, look in looks.items())])
    return canvas.svg()


def _tested(record: SearchRecord, tested: Tried) -> str:
    xs, ys = ([own.before + own.low, own.before + own.high] for own in (tested.ratio, tested.accuracy))
    x, y, style = (
        tested.ratio.after,
        tested.accuracy.after,
        marker(_LOOKS[tested.family][1], hollow=bool(tested.misses)),
    )
    canvas = Canvas(NARROW, 300, **_MARGINS)
    _frame(canvas, record, tested, xs, ys)
    canvas.lines([[(end, y) for end in xs], [(x, end) for end in ys]], Pen(MUTED, 1.4))
    canvas.plot([x], [y], style)
    canvas.legend([("Model", _LOGGED), ("Candidate", style), ("Limit, tolerance", _LIMIT)])
    return canvas.svg()


def _frame(canvas: Canvas, record: SearchRecord, any_one: Tried, xs: Sequence[float], ys: Sequence[float]) -> None:
    """The axes, the two limits and the logged decisions."""
    x, y = any_one.ratio.before, any_one.accuracy.before
    least = y - record.tolerance
    across = ticks(min(x, record.limit, *xs) - 0.005, max(x, record.limit, *xs) + 0.005, "number")
    up = ticks(min(least, *ys) - 0.001, max(y, *ys) + 0.001, "share")
    canvas.x_axis(across, "Lowest impact ratio")
    canvas.y_axis(up, "Accuracy")
    canvas.plot([record.limit] * 2, [up[0][0], up[-1][0]], _LIMIT)
    canvas.plot([across[0][0], across[-1][0]], [least] * 2, _LIMIT)
    canvas.plot([x], [y], _LOGGED)
