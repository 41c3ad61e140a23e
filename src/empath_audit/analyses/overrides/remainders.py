"""Whether a gap over all units goes when those that are flagged for it are left out."""

from collections.abc import Iterator, Mapping
from math import sqrt

import polars as pl

from empath_audit.analyses.overrides.compare import CLEAR_Z, measure_sides
from empath_audit.analyses.overrides.counting import WHOLE
from empath_audit.analyses.overrides.review import Remainder
from empath_audit.metrics.design import Attribute

_NOTHING = 0.005  # a gap this small has gone, whatever it was before


def remainders(cells: Mapping[str, pl.DataFrame], attribute: Attribute, table: pl.DataFrame) -> Iterator[Remainder]:
    """`table` comes from `judged`."""
    own = table.filter(attribute=attribute.name)
    flagged = own.filter("flagged").drop_nulls("place")
    for group in sorted(set(flagged["group"])):
        outside = ~pl.col("unit").is_in(flagged.filter(group=group)["place"].to_list()).fill_null(False)
        rest = {side: rows.filter(outside) for side, rows in cells.items()}
        before, after = (
            rows.filter(pl.col("place").is_null(), group=group) for rows in (own, measure_sides(rest, attribute))
        )
        index = attribute.groups.index(group)
        (rate, others, z), whole = _raw(rest, index), _raw(cells, index)
        if after.height:
            overrides_go = _goes(_gap(before), _gap(after), max(after["z"]))
            raw_goes = _goes(whole[1] - whole[0], others - rate, z)
            yield Remainder(attribute.name, group, overrides_go, raw_goes, round(rate, 6), round(others, 6))


def _goes(before: float, after: float, z: float) -> bool:
    return before > 0 and after <= before / 2 and (z < CLEAR_Z or after < _NOTHING)


def _gap(sides: pl.DataFrame) -> float:
    return float(sides.select(((pl.col("rate") - pl.col("expected")) * pl.col("n")).sum() / pl.sum("n")).item())


def _raw(cells: Mapping[str, pl.DataFrame], group: int) -> tuple[float, float, float]:
    """People's rate of favourable decisions for the group and for the others, and the deviate of its shortfall."""
    rows, rates, variance = pl.concat(cells.values()), [], 0.0
    for own in (rows.filter(group=group), rows.filter(pl.col("group") != group)):
        n = max(int(own["n"].sum()), 1)
        rates.append(rate := 1 - int(own["events"].sum()) / n)
        variance += rate * (1 - rate) * WHOLE / n
    return rates[0], rates[1], (rates[1] - rates[0]) / sqrt(variance + 1e-12)
