"""Matplotlib set up to give small, repeatable SVG in which text stays text."""

import io
import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, BboxTransform, BboxTransformTo, TransformedBbox, blended_transform_factory

from empath_audit.prose import plain

NARROW, WIDE = 340, 700  # points; a narrow panel fits a phone without shrinking
INK, MUTED, RULE = "#1b2430", "#566170", "#dde2e8"
CHARACTER = 5.9  # points that a Latin character takes, on the generous side
Ticks = list[tuple[float, str]]  # each place on an axis, and its label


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

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],  # ships with Matplotlib, so layout is the same on every machine
    "font.size": 11,
    "text.color": INK,
}
_FONTS = "'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"
_SETTINGS_LOCK = threading.Lock()  # Matplotlib's settings and Python's warning filters belong to the whole process


class Canvas:
    """One plot area with margins. Positions outside it are in points from the top left.

    It has no Matplotlib axes: with their ticks and legends, charts take over twice the time, and a fifth more SVG.
    """

    def __init__(self, width: float, height: float, *, left: float, top: float, right: float, bottom: float) -> None:
        self.width, self.height = width, height
        self.left, self.top, self.right, self.bottom = left, top, width - right, height - bottom
        self.figure = Figure(figsize=(width / 72, height / 72), dpi=72, frameon=False)
        box = (left / width, bottom / height, (self.right - left) / width, (self.bottom - top) / height)
        area = TransformedBbox(Bbox.from_bounds(*box), self.figure.transFigure)
        self.view = Bbox.unit()  # the values at the edges of the plot area
        self._values, shares = BboxTransform(self.view, area), BboxTransformTo(area)
        self.across = blended_transform_factory(shares, self._values)  # x runs from 0 to 1
        self._up = blended_transform_factory(self._values, shares)

    def text(self, x: float, y: float, text: str, *, size: float = 11, ha: str = "left", **style: Any) -> None:
        """Text whose middle is at height `y`."""
        where = (x / self.width, 1 - (y + (0 if "rotation" in style else size * 0.35)) / self.height)
        self.figure.text(*where, _printable(text), size=size, ha=ha, va="baseline", rotation_mode="anchor", **style)

    def legend(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
        """One line above the plot; each entry is a label and the style of its line or marker."""
        x = 4.0
        for label, style in entries:
            xs = [(x + offset) / self.width for offset in (0, 8, 16)]
            self.figure.add_artist(Line2D(xs, [1 - 9 / self.height] * 3, markevery=[1], **style))
            self.text(x + 20, 9, label, size=10, color=MUTED)
            x += 28 + columns(label) * 5.2

    def x_axis(self, ticks: Ticks, label: str = "", span: tuple[float, float] | None = None) -> None:
        self.view.intervalx = low, high = span or (ticks[0][0], ticks[-1][0])
        self.lines([((at, 0), (at, 1)) for at, _ in ticks], color=RULE, linewidth=0.7, transform=self._up, zorder=0)
        for at, text in ticks:
            x = self.left + (at - low) / (high - low) * (self.right - self.left)
            self.text(x, self.bottom + 11, text, size=10, ha="center", color=MUTED)
        if label:
            self.text((self.left + self.right) / 2, self.bottom + 28, label, size=10, ha="center", color=MUTED)

    def y_axis(self, ticks: Ticks, label: str) -> None:
        self.view.intervaly = low, high = ticks[0][0], ticks[-1][0]
        self.lines([((0, at), (1, at)) for at, _ in ticks], color=RULE, linewidth=0.7, transform=self.across, zorder=0)
        for at, text in ticks:
            y = self.bottom - (at - low) / (high - low) * (self.bottom - self.top)
            self.text(self.left - 6, y, text, size=10, ha="right", color=MUTED)
        self.text(10, (self.top + self.bottom) / 2, label, size=10, ha="center", color=MUTED, rotation=90)

    def lines(self, segments: Sequence[Sequence[tuple[float, float]]], **style: Any) -> None:
        """Many separate lines as one path."""
        points = [point for segment in segments for point in (*segment, (float("nan"), float("nan")))]
        self.plot([x for x, _ in points], [y for _, y in points], solid_capstyle="butt", **style)

    def plot(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        if len(xs):
            self.figure.add_artist(Line2D(xs, ys, **{"transform": self._values, **style}))

    def polygons(self, corners: Sequence[Sequence[tuple[float, float]]], **style: Any) -> None:
        self.figure.add_artist(PolyCollection(corners, transform=self._values, **style))

    def svg(self) -> str:
        text = io.StringIO()
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        FigureCanvasSVG(self.figure).print_svg(text, metadata=blank)  # type: ignore[no-untyped-call]
        svg = text.getvalue()
        # Groups are numbered afresh in every chart, and nothing refers to them.
        svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])
        return re.sub(r"(<text [^>]*?)'DejaVu Sans', sans-serif", rf"\1{_FONTS}", svg)


@contextmanager
def drawing(key: str, width: float, height: float, **margins: float) -> Iterator[Canvas]:
    """One panel's canvas, unmoved by the user's own settings. Its ids derive from `key`, which must be unique."""
    with _SETTINGS_LOCK, mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update({**_STYLE, "svg.hashsalt": key})
        # The reader's browser supplies the glyphs; Matplotlib only measures the text.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        yield Canvas(width, height, **margins)


def marker(subject: str, *, hollow: bool = False, size: float = 6) -> dict[str, Any]:
    look = LOOKS[subject]
    face = "white" if hollow else look.colour
    return {"marker": look.marker, "markersize": size, "color": look.colour, "markerfacecolor": face, "linestyle": ""}


def ticks(low: float, high: float, unit: str, *, most: int = 5, whole: bool = False) -> Ticks:
    """Round values from at most `low` to at least `high`, with their labels."""
    scale = 1 if unit == "number" else 100
    values = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], integer=whole).tick_values(low * scale, high * scale)
    return [(float(at) / scale, plain(round(float(at), 12) + 0.0) + "%" * (unit == "share")) for at in values]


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


def _printable(text: str) -> str:
    """XML cannot hold control characters."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)
