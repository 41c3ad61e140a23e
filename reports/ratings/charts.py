"""The band heatmap, the Bland-Altman plot and the multitrait-multimethod matrix, all from small tables."""

from collections.abc import Sequence

import polars as pl

from empath_audit.analyses.ratings.agreement import LIMITS
from empath_audit.prose import MINUS
from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.canvas import INK, LOOKS, NARROW, Canvas, clipped, ticks
from empath_audit.reports.charts.heatmap import Tile, heatmap
from empath_audit.reports.charts.svg import Pen
from empath_audit.reports.ratings.constructs import SIDES, ConstructFigures, versus

_SIZES = 8
_NAMED_COLUMNS = 5


def band_heatmap(own: ConstructFigures, subject: str, table: pl.DataFrame) -> Panel:
    counts = {(first, second): n for first, second, n in table.select("first", "second", "n").rows()}
    labels, most = own.bands(), max(counts.values())
    rows = [
        (label, [Tile(f"{n:,}", n / most if n else None) for x in range(len(labels)) for n in [counts.get((x, y), 0)]])
        for y, label in enumerate(labels)
    ]
    first, second = SIDES[subject]
    said = "; ".join(f"{second} {label}: {', '.join(tile.text for tile in tiles)}" for label, tiles in rows)
    alt = f"Ratings by band, from the lowest up. {said}."
    return heatmap(versus(subject), alt, (first, labels), second.capitalize(), rows)


def bland_altman(own: ConstructFigures, subject: str, table: pl.DataFrame) -> Panel:
    mean, lower, upper = (own.figures.get(metric, subject) for metric in ("mean_difference", *LIMITS))
    limits = [figure.point for figure in (lower, upper) if figure.known]
    low, high = own.construct.low, own.construct.high
    reach = max(abs(value) for value in (*table["difference"], *limits)) or own.span / 10
    solid, dashed = Pen(INK, 1.3), Pen(INK, 1, (4, 2))
    canvas = Canvas(NARROW, 280, left=50, top=26, right=16, bottom=38)
    across = [tick for tick in ticks(low, high, "number", most=6) if low <= tick[0] <= high]
    canvas.x_axis(across, "Mean of the two ratings", (low - own.span / 30, high + own.span / 30))
    canvas.y_axis(ticks(-reach * 1.05, reach * 1.05, "number", most=7), " minus ".join(SIDES[subject]))
    largest = min(24, 9 * (200 / table.height) ** 0.4)
    dots = table.with_columns(size=((pl.col("n") / pl.max("n")).sqrt() * _SIZES).ceil())
    colour = LOOKS["human" if subject == "human" else "model"].colour
    for (size,), same in dots.sort("size", maintain_order=True).group_by("size", maintain_order=True):
        dot = Pen(colour, dash=None, marker="o", size=max(2.6, largest * size / _SIZES), edge=0, opacity=0.6)
        canvas.plot(same["mean"].to_list(), same["difference"].to_list(), dot)
    canvas.lines([((low, mean.point), (high, mean.point))], solid)
    canvas.lines([((low, at), (high, at)) for at in limits], dashed)
    canvas.legend([("Mean difference", solid), ("Limits of agreement", dashed)])
    svg = canvas.svg()
    alt = f"Bland-Altman plot. The mean difference is {mean.stated}, with limits of {lower.text} and {upper.text}."
    return Panel(versus(subject), svg, alt)


def matrix_panel(title: str, sides: tuple[str, str], shown: Sequence[ConstructFigures], table: pl.DataFrame) -> Panel:
    """One block of the matrix. `sides` names the rater of the rows and that of the columns."""
    found = {(row, column): r for row, column, r in table.select("row", "column", "r").rows()}
    numbered = len(shown) > _NAMED_COLUMNS
    labels = [str(place) if numbered else own.name for place, own in enumerate(shown, 1)]
    names = [f"{clipped(own.name, 25)} ({place})" for place, own in enumerate(shown, 1)] if numbered else labels
    tiles = [[_correlation(found[own.index, other.index]) for other in shown] for own in shown]
    rows = list(zip(names, tiles, strict=True))
    same = "; ".join(f"{own.name}: {tiles[place][place].text}" for place, own in enumerate(shown))
    alt = f"Correlations between constructs. On the same construct, {same}. The table below gives the means."
    return heatmap(title, alt, (sides[1], labels), sides[0], rows)


def _correlation(r: float | None) -> Tile:
    return (
        Tile("n/a") if r is None else Tile(f"{round(r, 2) + 0.0:.2f}".replace("0.", ".").replace("-", MINUS), max(r, 0))
    )
