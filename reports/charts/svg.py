"""Lines, markers, polygons and text as small, repeatable SVG in which text stays text. Positions are in points."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isfinite
from xml.etree.ElementTree import Element, tostring

Place = tuple[float, float]

_FONTS = "'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_DASHES = {"-": (), "--": (3.7, 1.6), ":": (1, 1.65)}  # in line widths
_CORNERS = {  # of a marker of size 2
    "s": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
    "^": ((0, -1), (1, 1), (-1, 1)),
    "D": ((0, -1.41), (1.41, 0), (0, 1.41), (-1.41, 0)),
}


@dataclass(frozen=True)
class Pen:
    """How a series is drawn: a line unless `dash` is None, and markers if it names one."""

    colour: str
    width: float = 1.5
    dash: str | tuple[float, float] | None = "-"
    marker: str | None = None  # "o", or one of `_CORNERS`
    size: float = 6
    fill: str | None = None  # of the markers, if not `colour`
    edge: float = 1
    opacity: float = 1


def line(places: Iterable[Place], pen: Pen) -> list[Element]:
    """It breaks at a place that is not finite."""
    runs = [_through(run) for known, run in groupby(places, _is_finite) if known]
    if pen.dash is None or not runs:
        return []
    style = {"stroke": pen.colour, "stroke-width": _short(pen.width), "stroke-linejoin": "round", "fill": "none"}
    if dashes := _DASHES[pen.dash] if isinstance(pen.dash, str) else pen.dash:
        style["stroke-dasharray"] = " ".join(_short(length * pen.width) for length in dashes)
    return [Element("path", style, d="".join(runs))]


def markers(places: Iterable[Place], pen: Pen) -> list[Element]:
    if not pen.marker or not (shown := list(filter(_is_finite, places))):
        return []
    half = pen.size / 2
    group = Element("g", {"stroke": pen.colour, "stroke-width": _short(pen.edge), "fill": pen.fill or pen.colour})
    if pen.opacity < 1:
        group.set("fill-opacity", _short(pen.opacity))
    for x, y in shown:
        if pen.marker == "o":
            group.append(Element("circle", cx=_short(x), cy=_short(y), r=_short(half)))
        else:
            corners = [(x + across * half, y + down * half) for across, down in _CORNERS[pen.marker]]
            group.append(Element("path", d=_through(corners) + "Z"))
    return [group]


def polygon(corners: Sequence[Place], fill: str, pen: Pen) -> Element:
    return Element("path", {"stroke-width": _short(pen.width)}, d=_through(corners) + "Z", fill=fill, stroke=pen.colour)


def label(place: Place, text: str, *, size: float, align: str, colour: str, font: str, upright: bool) -> Element:
    """`place` is on the baseline. `font` is normal, bold or italic."""
    style = {"font-size": f"{_short(size)}px", "font-family": _FONTS, "text-anchor": _ANCHORS[align], "fill": colour}
    if font != "normal":
        style["font-weight" if font == "bold" else "font-style"] = font
    x, y = map(_short, place)
    element = Element("text", style="; ".join(f"{name}: {value}" for name, value in style.items()), x=x, y=y)
    if upright:
        element.set("transform", f"rotate(-90 {x} {y})")
    element.text = re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)  # XML cannot hold control characters
    return element


def document(width: float, height: float, elements: Iterable[Element]) -> str:
    across, down = _short(width), _short(height)
    svg = Element("svg", width=f"{across}pt", height=f"{down}pt", viewBox=f"0 0 {across} {down}")
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    svg.extend(elements)
    return tostring(svg, encoding="unicode")


def _through(places: Iterable[Place]) -> str:
    return "M" + "L".join(f"{_short(x)} {_short(y)}" for x, y in places)


def _is_finite(place: Place) -> bool:
    return isfinite(place[0]) and isfinite(place[1])


def _short(number: float) -> str:
    return f"{round(number, 2) + 0.0:g}"
