"""A chart's plot area, with its axes and legend."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10, nan
from xml.etree.ElementTree import Element

from empath_audit.prose import plain
from empath_audit.reports.charts import svg
from empath_audit.reports.charts.svg import Pen, Place

NARROW, WIDE = 340, 700  # points; a narrow panel fits a phone without shrinking
INK, MUTED, RULE = "#1b2430", "#566170", "#dde2e8"
CHARACTER = 5.9  # points that a Latin character takes, on the generous side
Ticks = list[tuple[float, str]]  # each place on an axis, and its label

_GRID = Pen(RULE, 0.7)
_ROUND_STEPS = (1, 2, 2.5, 5, 10)


@dataclass(frozen=True)
class Look:
    """Okabe-Ito colours, each with a shape and a dash of its own so that colour is never needed."""

    colour: str
    marker: str
    dash: str


LOOKS = {
    "human": Look("#c4530a", "o", "--"),
    "model": Look("#0072b2", "s", "-"),
    "human_initial": Look("#007a5a", "^", ":"),
    "pair": Look("#39424e", "D", "-"),
    "final": Look("#39424e", "D", "-"),
}


class Canvas:
    """One plot area with margins. Text is placed in points from the top left, and all else by its values.

    Set both spans, or draw both axes, before anything else is drawn. Text lies on top, and the rest as it was drawn.
    """

    def __init__(self, width: float, height: float, *, left: float, top: float, right: float, bottom: float) -> None:
        self.width, self.height = width, height
        self.left, self.top, self.right, self.bottom = left, top, width - right, height - bottom
        self.x_span: tuple[float, float] = (self.left, self.right)  # the values at the left and right edges
        self.y_span: tuple[float, float] = (self.bottom, self.top)  # at the bottom and top. Both start as points
        self._shapes: list[Element] = []
        self._labels: list[Element] = []

    def x_of(self, value: float) -> float:
        low, high = self.x_span
        return self.left + (value - low) / ((high - low) or 1) * (self.right - self.left)

    def y_of(self, value: float) -> float:
        low, high = self.y_span
        return self.bottom - (value - low) / ((high - low) or 1) * (self.bottom - self.top)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 11,
        align: str = "left",
        colour: str = INK,
        font: str = "normal",
    ) -> None:
        """Text whose middle is at height `y`."""
        if text:
            look = {"align": align, "colour": colour, "font": font}
            self._labels.append(svg.label((x, y + size * 0.35), text, size=size, upright=False, **look))

    def legend(self, entries: Sequence[tuple[str, Pen]]) -> None:
        """One line above the plot."""
        x = 4.0
        for label, pen in entries:
            self._shapes += [*svg.line([(x, 9), (x + 16, 9)], pen), *svg.markers([(x + 8, 9)], pen)]
            self.text(x + 20, 9, label, size=10, colour=MUTED)
            x += 28 + columns(label) * 5.2

    def x_axis(self, ticks: Ticks, label: str = "", span: tuple[float, float] | None = None) -> None:
        self.x_span = span or (ticks[0][0], ticks[-1][0])
        self.lines([[(at, end) for end in self.y_span] for at, _ in ticks], _GRID)
        for at, text in ticks:
            self.text(self.x_of(at), self.bottom + 11, text, size=10, align="center", colour=MUTED)
        self.text((self.left + self.right) / 2, self.bottom + 28, label, size=10, align="center", colour=MUTED)

    def y_axis(self, ticks: Ticks, label: str) -> None:
        self.y_span = ticks[0][0], ticks[-1][0]
        self.lines([[(end, at) for end in self.x_span] for at, _ in ticks], _GRID)
        for at, text in ticks:
            self.text(self.left - 6, self.y_of(at), text, size=10, align="right", colour=MUTED)
        if label:
            place = (10, (self.top + self.bottom) / 2)
            self._labels.append(
                svg.label(place, label, size=10, align="center", colour=MUTED, font="normal", upright=True)
            )

    def lines(self, segments: Iterable[Sequence[Place]], pen: Pen) -> None:
        """Many separate lines as one path."""
        self._shapes += svg.line(self._placed(point for one in segments for point in (*one, (nan, nan))), pen)

    def plot(self, xs: Iterable[float | None], ys: Iterable[float | None], pen: Pen) -> None:
        """A line breaks where a value is missing."""
        places = self._placed(zip(xs, ys, strict=True))
        self._shapes += [*svg.line(places, pen), *svg.markers(places, pen)]

    def box(self, xs: tuple[float, float], ys: tuple[float, float], fill: str, edge: Pen) -> None:
        corners = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
        self._shapes.append(svg.polygon(self._placed(corners), fill, edge))

    def svg(self) -> str:
        return svg.document(self.width, self.height, [*self._shapes, *self._labels])

    def _placed(self, values: Iterable[tuple[float | None, float | None]]) -> list[Place]:
        return [(nan, nan) if x is None or y is None else (self.x_of(x), self.y_of(y)) for x, y in values]


def marker(subject: str, *, hollow: bool = False, size: float = 6) -> Pen:
    look = LOOKS[subject]
    return Pen(look.colour, dash=None, marker=look.marker, size=size, fill="white" if hollow else None)


def ticks(low: float, high: float, unit: str, *, most: int = 5, whole: bool = False) -> Ticks:
    """Round values from at most `low` to at least `high`, about `most` steps apart, with their labels."""
    scale = 1 if unit == "number" else 100
    low, high = low * scale, high * scale
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        low, high = low - (margin := abs(low) / 20 or 1), high + margin
    least = (high - low) / most
    power = 10.0 ** floor(log10(least))
    steps = [step * power for step in _ROUND_STEPS]
    if whole and floor(high) > ceil(low):
        steps = [step for step in steps if step >= 1 and step == round(step)] or [1]
    step = next(step for step in steps if step >= least * (1 - 1e-9))
    values = (step * number for number in range(floor(low / step + 1e-9), ceil(high / step - 1e-9) + 1))
    return [(at / scale, plain(round(at, 12) + 0.0) + "%" * (unit == "share")) for at in values]


def columns(text: str) -> int:
    """The width of text in Latin characters."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def clipped(text: str, room: int) -> str:
    """Text shortened in the middle, since long names tend to differ at one end. Tables hold the whole name."""
    if columns(text) <= room:
        return text
    keep = room // 2
    while keep > 1 and columns(text[:keep] + text[-keep:]) >= room:
        keep -= 1
    return f"{text[:keep]}…{text[-keep:]}"
