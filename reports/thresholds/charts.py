"""What each cut of the score gains in equality and loses in accuracy."""

from collections.abc import Sequence

from empath_audit.analyses.thresholds import wording
from empath_audit.analyses.thresholds.study import Study
from empath_audit.prose import capital
from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.canvas import LOOKS, MUTED, NARROW, Canvas, Ticks, marker, ticks
from empath_audit.reports.charts.svg import Pen

_MARKS = {
    "current": ("Logged", marker("human", size=9)),
    "single": ("Single", marker("model", size=8)),
    "per_group": ("Per group", marker("human_initial", size=10)),
}
_MARGINS = {"left": 58, "top": 28, "right": 16, "bottom": 38}
_LIMIT = Pen(MUTED, 1.2, "--")
_CUTS = Pen("#7f9db9", 0.9, marker="o", size=2.5)


def panels(study: Study) -> list[Panel]:
    if not study.curve:
        return []
    measured, worth = wording.measured(study), "cost per case" if wording.priced(study) else "accuracy"
    return [
        Panel(f"{capital(worth)} against the {measured}", _trade_off(study, worth), f"The trade-off. {study.sentence}"),
        Panel(f"The {measured} at each single cut", _by_cut(study), f"The {measured} at each single cut."),
    ]


def _trade_off(study: Study, worth: str) -> str:
    priced, scale = wording.priced(study), _scale(study)
    xs, ys = [point[3] * scale for point in study.curve], [point[2 if priced else 1] for point in study.curve]
    marks = {
        name: (worst.value * scale, option.cost if priced else option.accuracy.value)
        for name, option in study.options.items()
        if (worst := study.worst(option))
    }
    canvas = Canvas(NARROW, 300, **_MARGINS)
    across = _ticks([*xs, *(x for x, _ in marks.values()), study.allowed * scale], "number")
    up = _ticks([*ys, *(y for _, y in marks.values())], "number" if priced else "share")
    canvas.x_axis(across, _axis(study))
    canvas.y_axis(up, capital(worth))
    canvas.plot([study.allowed * scale] * 2, [up[0][0], up[-1][0]], _LIMIT)
    canvas.plot(xs, ys, _CUTS)
    for name, (x, y) in marks.items():
        canvas.plot([x], [y], _MARKS[name][1])
    canvas.legend([*(_MARKS[name] for name in marks), ("Allowed", _LIMIT)])
    return canvas.svg()


def _by_cut(study: Study) -> str:
    scale = _scale(study)
    cuts, values = [point[0] for point in study.curve], [point[3] * scale for point in study.curve]
    canvas = Canvas(NARROW, 300, **_MARGINS)
    across, up = _ticks(cuts, "number"), _ticks([0, *values, study.allowed * scale], "number")
    canvas.x_axis(across, "Cut of the score")
    canvas.y_axis(up, _axis(study))
    canvas.plot([across[0][0], across[-1][0]], [study.allowed * scale] * 2, _LIMIT)
    canvas.plot(cuts, values, Pen(LOOKS["model"].colour, 1.4))
    chosen = [(cut, value) for cut, value in zip(cuts, values, strict=True) if cut == study.single]
    canvas.plot([x for x, _ in chosen], [y for _, y in chosen], _MARKS["single"][1])
    canvas.legend([_MARKS["single"], ("Allowed", _LIMIT)])
    return canvas.svg()


def _scale(study: Study) -> int:
    return 1 if study.by_ratio else 100


def _axis(study: Study) -> str:
    return capital(wording.measured(study)) + " (points)" * (not study.by_ratio)


def _ticks(values: Sequence[float], unit: str) -> Ticks:
    low, high = min(values), max(values)
    return ticks(low, high if high > low else low + 0.01, unit)
