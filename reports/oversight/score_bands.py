"""The heatmap of agreement by group and band of the model's score."""

from math import ceil

import polars as pl

from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.prose import band, share
from empath_audit.reports.blocks import Block, Cell, Chart, Table, words
from empath_audit.reports.blocks.omissions import lacking, no_rows, withheld
from empath_audit.reports.charts.heatmap import Tile, heatmap
from empath_audit.reports.evidence import Evidence

MOST_BANDS = 11  # as many as a page is wide, and enough for a scale of 0 to 10
MOST_GROUPS = 20  # shared between the attributes
DARKEST = 0.7  # the share of disagreements that gets the darkest shade

Band = tuple[float, float]
Count = tuple[int, int] | None  # rows that agree and all rows, or None if they are withheld
Row = tuple[str, list[Count]]


def chart(evidence: Evidence) -> Block:
    what = "agreement by group and score band"
    if omission := lacking(evidence, what, "score"):
        return omission
    if evidence.content.protected:
        return withheld(what)
    table = evidence.detail(ScoreTables).agreement_by_band.filter(pl.col("n").ne_missing(0))
    if table.is_empty():
        return no_rows(what, "both decisions and the model's score")
    columns = _columns(table)
    labels = [band(column[0][0], column[-1][1]) for column in columns]
    rows, hidden = _rows(evidence, table, columns)
    least = evidence.design.min_group
    tiles = [(label, [_tile(count, least) for count in counts]) for label, counts in rows]
    cells = [[words(label), *(_cell(count, least) for count in counts)] for label, counts in rows]
    cut = [
        f"The largest groups and any in breach are shown, and {hidden:,} others are not; metrics.csv has each one's "
        "overall agreement."
    ] * bool(hidden)
    return Chart(
        "Agreement by group and score band",
        " ".join(["How often people chose what the model chose, for each group and band of the model's score.", *cut]),
        "Darker cells have less agreement. A dark column near the model's threshold is normal, as those cases are "
        f"close. Numbers in brackets rest on fewer than {least} rows; a dash means no rows.",
        "If a row is darker than the others, read that group's cases. A single cell can be dark by chance.",
        [heatmap("Agreement", _alt(rows, labels, least), ("Model's score", labels), "", tiles)],
        [Table("Agreement and rows, by score band", ["Group", *labels], cells, cut, dense=True)],
    )


def _columns(table: pl.DataFrame) -> list[list[Band]]:
    """The bands in each column: one, unless there are too many."""
    bands: list[Band] = table.select("low", "high").unique().sort("low", "high").rows()
    each = ceil(len(bands) / MOST_BANDS)
    return [bands[start : start + each] for start in range(0, len(bands), each)]


def _rows(evidence: Evidence, table: pl.DataFrame, columns: list[list[Band]]) -> tuple[list[Row], int]:
    """Everyone, then each attribute's largest groups and those in breach; and the number of groups left out."""
    rows, hidden = [("Everyone", _counts(table.filter(pl.col("attribute").is_null()), columns))], 0
    for attribute in evidence.design.attributes:
        own = table.filter(attribute=attribute.name)
        sizes = own.group_by("group").agg(pl.col("n").sum()).sort("n", "group", descending=[True, False])
        kept, _ = evidence.figures.shown(attribute.name, max(2, MOST_GROUPS // len(evidence.attributes)), sizes)
        hidden += sizes.height - len(kept)
        shown = [group for group in attribute.groups if group in kept]
        rows += [(f"{attribute.name}: {group}", _counts(own.filter(group=group), columns)) for group in shown]
    return rows, hidden


def _counts(rows: pl.DataFrame, columns: list[list[Band]]) -> list[Count]:
    found = {(low, high): (agreed, n) for low, high, agreed, n in rows.select("low", "high", "agreed", "n").rows()}
    counts: list[Count] = []
    for column in columns:
        agreed, n = zip(*(found.get(ends, (0, 0)) for ends in column), strict=True)
        counts.append(None if None in agreed + n else (sum(agreed), sum(n)))
    return counts


def _cell(count: Count, least: int) -> Cell:
    if count is None:
        return Cell("withheld", state="withheld")
    agreed, n = count
    if not n:
        return Cell("no rows", state="undefined")
    if n < least:
        return Cell(f"({share(agreed, n)})", (f"{n:,}",), "small_sample")
    return Cell(share(agreed, n), (f"{n:,}",))


def _tile(count: Count, least: int) -> Tile:
    cell = _cell(count, least)
    if count is None or cell.state != "ok":
        return Tile("–" if cell.state == "undefined" else cell.text)
    return Tile(cell.text, min(1.0, (1 - count[0] / count[1]) / DARKEST))


def _alt(rows: list[Row], labels: list[str], least: int) -> str:
    solid = [
        (count[0] / count[1], f"It is lowest, {share(*count)}, for {name} at scores of {label}.")
        for name, counts in rows
        for label, count in zip(labels, counts, strict=True)
        if count and count[1] >= max(least, 1)
    ]
    return f"Heatmap of agreement by group and score band. {min(solid)[1] if solid else 'No cell has enough rows.'}"
