"""Overrides without a reason, and reasons that one group is given more often than like cases of the others."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from empath_audit.analyses.overrides.compare import MEASURED, as_overrides, judged, measure
from empath_audit.analyses.overrides.counting import WHOLE
from empath_audit.analyses.overrides.review import COMPARISONS, NO_REASON, OTHER_REASON
from empath_audit.metrics.design import Attribute
from empath_audit.settings.sections.overrides import FREE_TEXT

MOST_REASONS, FEWEST_CASES = 20, 10
#: A column is taken for free text if it has more rare values than this, and they make up this share of its reasons.
_MANY_RARE, _RARE_SHARE = 30, 0.1
#: An address, or a number as long as a phone's or an account's.
_PERSONAL = re.compile(r"@|\d(\W?\d){6}")


def nameable(given: pl.DataFrame, min_group: int) -> tuple[list[str], bool]:
    """The reasons that may be published, commonest first, and whether the column is free text.

    A code recurs. What someone typed can name a person, and among typed text so can a phrase that recurs.
    """
    cases = given.drop_nulls("reason").group_by("reason").agg(pl.sum("cases") / WHOLE)
    cases = cases.sort(["cases", "reason"], descending=[True, False])
    rare = cases.filter(pl.col("cases") < FEWEST_CASES)
    if rare.height > _MANY_RARE and rare["cases"].to_numpy().sum() > _RARE_SHARE * cases["cases"].to_numpy().sum():
        return [], True
    common = cases.filter(pl.col("cases") >= max(min_group, FEWEST_CASES))["reason"]
    return [own for own in common if own != FREE_TEXT and not _PERSONAL.search(own)][:MOST_REASONS], False


def published(named: Sequence[str]) -> pl.Expr:
    reason = pl.col("reason")
    other = pl.when(reason.is_null()).then(pl.lit(NO_REASON)).otherwise(pl.lit(OTHER_REASON))
    return pl.when(reason.is_in(list(named))).then(reason).otherwise(other).alias("reason")


def tally(given: pl.DataFrame, named: Sequence[str]) -> pl.DataFrame:
    """Each reason's share of each side's overrides, and in each unit the share without one."""
    given = given.with_columns(published(named), side=pl.when("high").then(pl.lit("high")).otherwise(pl.lit("low")))
    whole = given.group_by("side", "reason").agg(events=pl.sum("n")).with_columns(n=pl.sum("events").over("side"))
    lacking = pl.col("n").filter(pl.col("reason") == NO_REASON).sum()
    units = given.drop_nulls("unit").group_by("unit", "side").agg(pl.sum("n"), events=lacking, reason=pl.lit(NO_REASON))
    table = pl.concat([COMPARISONS.to_frame(), whole, units], how="diagonal_relaxed").cast(COMPARISONS)
    table = table.with_columns(rate=(pl.col("events") / pl.col("n")).round(6), flagged=False)
    return table.sort("unit", "reason", "side")


def uneven(
    cells: Sequence[tuple[Attribute, Mapping[str, pl.DataFrame]]], named: Sequence[str], min_group: int
) -> pl.DataFrame:
    """Among overrides in one direction, in the same unit and by the same reviewer."""
    tables = [MEASURED.to_frame().with_columns(reason=pl.lit(None, pl.String))]
    for attribute, sides in cells:
        for side, own in sides.items():
            own = own.with_columns(published(named))
            for reason in sorted(set(own["reason"]) - {OTHER_REASON}):
                gave = pl.col("reason") == reason
                one = own.with_columns(events=pl.col("n") * gave, adverse_judgements=pl.col("judgements") * gave)
                whole = measure(one, attribute, side).filter(pl.col("place").is_null(), pl.col("n") >= min_group)
                tables.append(whole.with_columns(reason=pl.lit(reason)))
    return as_overrides(judged(pl.concat(tables), min_group, both_sides=False), turn=False)
