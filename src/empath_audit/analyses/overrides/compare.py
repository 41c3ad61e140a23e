"""Holds each group against the others in cells of like cases, and says which gaps are clear."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy.special import ndtr

from empath_audit.analyses.overrides.counting import FINE, WHOLE
from empath_audit.analyses.overrides.review import COMPARISONS, HIGH, LOW
from empath_audit.metrics.design import Attribute
from empath_audit.stats.intervals import rate_interval

#: The chance of flagging anything where nothing is amiss. Only gaps against a group are flagged.
ALLOWED = 0.025
MATERIAL = 0.02
MOST_GROUPS = 12
CLEAR_Z = 1.96
#: A reviewer with fewer cases in a unit has no level of their own there, and a side needs this many cases of each kind.
_OWN_LEVEL, _FEWEST = 15, 5
_SUMS = ("judgements", "adverse_judgements", "n", "events", "odds", "score")
_MEASURES = ("n", "rate", "expected", "others", "information", "z", "z_beyond", "shrunk")
_KEY = ("place", "attribute", "group")

#: One row for each place, or null for all, and group. Rates are of adverse decisions, and `cases` counts each once.
MEASURED = pl.Schema(
    {
        **dict.fromkeys((*_KEY, "side"), pl.String),
        **dict.fromkeys(("judgements", "adverse_judgements"), pl.Int64),
        **dict.fromkeys(_MEASURES, pl.Float64),
    }
)


def measure(cells: pl.DataFrame, attribute: Attribute, side: str, by: str = "unit") -> pl.DataFrame:
    """`by` is `unit` or `reviewer`. Cases without one count in the whole alone."""
    from empath_audit.stats.within import Alike, excesses  # slow to import, and most audits do not need it

    sizes = cells.group_by("group").agg(pl.sum("n")).sort(["n", "group"], descending=[True, False])
    named = sizes["group"].head(MOST_GROUPS).to_list()
    if len(named) < 2:
        return MEASURED.to_frame()
    cells = _coded(cells, named, by)
    n = cells["n"].to_numpy().astype(float)
    place, block, band, group = (
        cells[name].cast(pl.Int64).to_numpy() for name in ("place_code", "block", "band", "group")
    )
    numbers = [cells[name].to_numpy() / n / FINE for name in ("odds", "score")]
    found = excesses(Alike(place, block, band, numbers, group, n / WHOLE, cells["events"].to_numpy() / WHOLE))
    names = cells.unique("place_code").sort("place_code")["place"]
    tables = []
    for code, (index, pair) in enumerate(zip(named, found, strict=False)):
        for excess, places, at in zip(pair, (names, pl.Series([None])), (place, np.zeros_like(place)), strict=True):
            table = pl.DataFrame(
                {"place": places.cast(pl.String)}
                | {name: np.bincount(at, cells[name].to_numpy() * (group == code)) for name in _SUMS[:2]}
                | {name: getattr(excess, name) for name in _MEASURES}
            ).with_columns(attribute=pl.lit(attribute.name), group=pl.lit(attribute.groups[index]), side=pl.lit(side))
            table = table.select(MEASURED.names()).cast(MEASURED).filter(pl.col("judgements") > 0)
            tables.append(table.drop_nulls("place") if at is place else table)
    return pl.concat(tables)


def measure_sides(cells: Mapping[str, pl.DataFrame], attribute: Attribute, by: str = "unit") -> pl.DataFrame:
    return pl.concat([MEASURED.to_frame(), *(measure(own, attribute, side, by) for side, own in cells.items())])


def _coded(cells: pl.DataFrame, named: Sequence[int], by: str) -> pl.DataFrame:
    """In an order that follows from the counts alone, since a reviewer's code is arbitrary."""
    cells = cells.with_columns(
        pl.col("group").replace_strict(named, range(len(named)), default=len(named)), place=pl.col(by).cast(pl.String)
    )
    within = "reviewer" if by == "unit" else "unit"
    large = pl.col("n").sum().over("place", within) >= _OWN_LEVEL * WHOLE
    cells = cells.with_columns(within=pl.when(large).then(within))
    keys = ("band", "score_band", "group")
    cells = cells.group_by("place", "within", *keys).agg(pl.col(_SUMS).sum())
    contents = (pl.col("n"), pl.col("events"), *(pl.col("judgements") * pl.col(key) for key in keys))
    marks = {f"mark{number}": own.sum().over("place", "within") for number, own in enumerate(contents)}
    cells = cells.with_columns(**marks).sort("place", *marks, "within", *keys)
    return cells.with_columns(place_code=pl.col("place").rle_id(), block=pl.struct("place", "within").rle_id())


def judged(measured: pl.DataFrame, min_group: int, *, both_sides: bool = True) -> pl.DataFrame:
    """With `gap`, its interval, `p_value` and `flagged`. The places share one allowance, and the whole has another.

    A place must go against the group, and further than the other places do, both in log odds and in points. Its two
    sides are also tested together.
    """
    pooled, gap, side = pl.col("place").is_null(), pl.col("gap"), ("attribute", "group", "side")
    compared = (pl.col("others") >= _FEWEST) & (pl.col("n") >= _FEWEST)
    table = measured.with_columns(gap=pl.when(compared).then(pl.col("rate") - pl.col("expected")))
    weight = pl.when(~pooled & compared).then("n").otherwise(0)
    part = weight * gap.fill_null(0)
    rest = weight.sum().over(side) - weight
    elsewhere = pl.when(pooled).then(0).otherwise(((part.sum().over(side) - part) / rest).clip(lower_bound=0))
    enough = (pl.col("n").sum().over(_KEY) >= min_group - 1e-6) & compared & (pooled | (rest > 1e-6))
    table = table.with_columns(beyond=gap - elsewhere, tested=enough)
    in_points = pl.col("z") * pl.when(gap > 0).then((pl.col("beyond") / gap).clip(0, 1)).otherwise(1)
    table = table.with_columns(
        z=pl.when("tested").then(pl.min_horizontal(in_points, "z_beyond")),
        information=pl.col("information") * pl.col("tested"),
    )
    z, information = pl.col("z"), pl.col("information")
    together = (z * information.sqrt()).sum().over(_KEY) / (information.sum().over(_KEY) + 1e-12).sqrt()
    paired = (pl.col("tested").sum().over(_KEY) == 2) & both_sides
    tests = (pl.col("tested") + paired / 2).sum().over(pooled)
    table = table.with_columns(best=pl.when(paired & (z >= CLEAR_Z)).then(pl.max_horizontal(z, together)).otherwise(z))
    table = table.with_columns(tail=pl.Series(ndtr(-table["best"].to_numpy()), nan_to_null=True))
    table = table.with_columns(p_value=(pl.col("tail") * tests).clip(upper_bound=1))
    flagged = (pl.col("p_value") < ALLOWED) & (pl.col("beyond") >= MATERIAL)
    return _with_interval(table.with_columns(flagged=flagged.fill_null(False)))


def _with_interval(table: pl.DataFrame) -> pl.DataFrame:
    """Newcombe's."""
    rate, expected = (table[name].to_numpy().clip(0, 1) for name in ("rate", "expected"))
    low, high = rate_interval(rate, table["n"].to_numpy())
    least, most = rate_interval(expected, np.maximum(table["others"].to_numpy(), 1))
    down, up = np.hypot(rate - low, most - expected), np.hypot(high - rate, expected - least)
    return table.with_columns(ci_low=pl.col("gap") - pl.Series(down), ci_high=pl.col("gap") + pl.Series(up))


def as_overrides(table: pl.DataFrame, *, turn: bool = True) -> pl.DataFrame:
    """In the columns of COMPARISONS. On the low side an override is the decision that is not adverse."""
    low, known = (pl.col("side") == LOW) & turn, pl.col("gap").is_not_null()

    def turned(own: str, other: pl.Expr) -> pl.Expr:
        return pl.when(low).then(other).otherwise(own)

    table = table.with_columns(
        unit="place",
        reason=pl.col("reason") if "reason" in table.columns else pl.lit(None),
        n="judgements",
        events=turned("adverse_judgements", pl.col("judgements") - pl.col("adverse_judgements")),
        rate=turned("rate", 1 - pl.col("rate")),
        expected_rate=pl.when(known).then(turned("expected", 1 - pl.col("expected"))),
        gap=turned("gap", -pl.col("gap")),
        ci_low=turned("ci_low", -pl.col("ci_high")),
        ci_high=turned("ci_high", -pl.col("ci_low")),
        shrunk_gap=pl.when(known & pl.col("place").is_not_null()).then(turned("shrunk", -pl.col("shrunk"))),
    )
    table = table.select(COMPARISONS.names()).cast(COMPARISONS)
    digits = {name: pl.col(name).round(6) for name, kind in COMPARISONS.items() if kind == pl.Float64}
    # No negative zero.
    table = table.with_columns(**{name: pl.when(own == 0).then(0.0).otherwise(own) for name, own in digits.items()})
    return table.sort("unit", "reason", "attribute", "group", pl.col("side") != HIGH)
