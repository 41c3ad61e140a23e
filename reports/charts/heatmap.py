"""A grid of shaded cells, each with its number, so that shade is never the only clue."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.canvas import (
    CHARACTER,
    INK,
    MUTED,
    NARROW,
    RULE,
    WIDE,
    Canvas,
    clipped,
    columns,
)
from empath_audit.reports.charts.svg import Pen

_BLUES = np.array([(235, 243, 251), (190, 216, 236), (117, 180, 216), (50, 130, 190), (8, 74, 145)])  # light to dark


@dataclass(frozen=True)
class Tile:
    text: str
    shade: float | None = None  # from 0, light, to 1, dark; None leaves the tile white


def heatmap(
    title: str, alt: str, across: tuple[str, Sequence[str]], down: str, rows: Sequence[tuple[str, list[Tile]]]
) -> Panel:
    """`across` is the title and labels of the columns, and `down` the title of the rows' labels."""
    heading, labels = across
    many = len(labels) > 3
    names = [clipped(name, 30 if many else 16) for name, _ in rows]
    left = max(columns(name) for name in (*names, down)) * CHARACTER + 12
    widest = max(map(columns, (*labels, *(tile.text for _, tiles in rows for tile in tiles))))
    needed = max(len(labels) * (widest * 5.2 + 6), columns(heading) * 5.2)
    wide = many and left + needed > NARROW - 4  # a wide panel has to scroll on a phone
    step = 22 if many else 46
    canvas = Canvas(WIDE if wide else NARROW, 42 + step * len(rows), left=left, top=38, right=4, bottom=4)
    width = (canvas.right - left) / len(labels)
    canvas.text((left + canvas.right) / 2, 9, heading, size=10, align="center", colour=MUTED)
    canvas.text(left - 8, 28, down, size=10, align="right", colour=MUTED)
    for column, label in enumerate(labels):
        canvas.text(left + (column + 0.5) * width, 28, clipped(label, int(width / 5.2)), size=10, align="center")
    for row, name in enumerate(names):
        canvas.text(left - 8, canvas.top + (row + 0.5) * step, name, align="right")
    _tiles(canvas, [tiles for _, tiles in rows], width, step, size=10 if many else 13)
    return Panel(title, canvas.svg(), alt, wide)


def _tiles(canvas: Canvas, rows: Sequence[Sequence[Tile]], width: float, step: float, size: float) -> None:
    canvas.x_span, canvas.y_span = (0, len(rows[0])), (len(rows), 0)
    placed = [(x, y, tile) for y, row in enumerate(rows) for x, tile in enumerate(row)]
    for x, y, tile in placed:
        canvas.box((x, x + 1), (y, y + 1), "white" if tile.shade is None else _blue(tile.shade), Pen(RULE, 0.6))
        colour = MUTED if tile.shade is None else "white" if tile.shade > 0.76 else INK
        where = (canvas.left + (x + 0.5) * width, canvas.top + (y + 0.5) * step)
        canvas.text(*where, tile.text, size=size, align="center", colour=colour)


def _blue(shade: float) -> str:
    stops = np.linspace(0, 1, len(_BLUES))
    return "#" + "".join(f"{round(np.interp(shade, stops, channel)):02x}" for channel in _BLUES.T)
