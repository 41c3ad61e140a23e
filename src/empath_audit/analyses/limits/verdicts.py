"""Verdicts on the metrics other than impact ratios and their gaps. They follow from the table of figures alone."""

import polars as pl

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import UNKNOWN, Limit
from empath_audit.stats.intervals import ALPHA, normal_quantile

BREACH, WITHIN, OPEN = VERDICTS = ("breach", "within", "insufficient_evidence")
#: It ends the `reason` of a figure that meets its limit, but is no evidence that the limit is met.
UNLIKE = "The cases that it rests on are plainly unlike the rest, so it may be far from the figure of all cases."
IS_UNFIT = pl.col("reason").fill_null("").str.ends_with(UNLIKE)

_GROUP, _STATUS, _VALUE = pl.col("group"), pl.col("status"), pl.col("value")
_FIGURE = ("metric", "subject", "construct")
#: 0 for all cases, 1 across an attribute's groups, 2 for one group. A limit covers the widest rows that there are.
_DEPTH = pl.col("attribute").is_not_null().cast(pl.Int8) + _GROUP.is_not_null().cast(pl.Int8)
_COMPARABLE = (
    (_STATUS != "small_sample")
    & _VALUE.is_not_null()
    & ~_GROUP.str.split(" & ").list.contains(UNKNOWN)
    & _GROUP.ne_missing(pl.col("high_group"))  # the reference, against itself
)


def with_verdicts(figures: pl.DataFrame, book: LimitBook, *, overrule: bool = False) -> pl.DataFrame:
    """A figure that has a verdict of another kind, such as `model_better`, keeps it unless it is to be overruled."""
    metrics = book.further_metrics
    if not metrics:
        return figures
    figures = without_verdicts(figures, book)
    rows = figures.with_row_index().filter(pl.col("metric").is_in(metrics), pl.col("stratum").is_null())
    rows = rows.filter(_DEPTH.eq(_DEPTH.min().over(_FIGURE)), (_DEPTH < 2) | _COMPARABLE, _STATUS != "withheld")
    verdicts = figures["verdict"].clone()
    for (metric, subject, _), own in rows.partition_by(_FIGURE, as_dict=True).items():
        if limit := book.find(metric, subject):
            kept = pl.col("verdict").is_not_null() & (not overrule)
            judged = own.select(pl.when(kept).then("verdict").otherwise(_verdict(limit, own.height)))
            verdicts.scatter(own["index"], judged.to_series())
    return figures.with_columns(verdicts)


def without_verdicts(figures: pl.DataFrame, book: LimitBook) -> pl.DataFrame:
    """As they were before `with_verdicts`."""
    given = pl.col("metric").is_in(book.further_metrics) & pl.col("verdict").is_in(VERDICTS)
    return figures.with_columns(verdict=pl.when(~given).then("verdict"))


def left_open(figures: pl.DataFrame, unfit: pl.DataFrame) -> pl.DataFrame:
    """No figure of these pairs of `metric` and `subject` is within its limit. One that would be says why it is not."""
    named = pl.struct("metric", "subject").is_in(unfit.select("metric", "subject").to_struct().implode())
    which = named & pl.col("verdict").eq_missing(WITHIN)
    said = pl.concat_str("reason", pl.lit(UNLIKE), separator=" ", ignore_nulls=True)
    return figures.with_columns(
        verdict=pl.when(which).then(pl.lit(OPEN)).otherwise("verdict"),
        reason=pl.when(which).then(said).otherwise("reason"),
    )


def by_interval_alone(figures: pl.DataFrame) -> pl.DataFrame:
    """With the verdicts that they had before `left_open`."""
    was_within = IS_UNFIT & pl.col("verdict").eq_missing(OPEN)
    return figures.with_columns(verdict=pl.when(was_within).then(pl.lit(WITHIN)).otherwise("verdict"))


def _verdict(limit: Limit, rows: int) -> pl.Expr:
    """Any one of several rows can make a breach, so for that each interval is widened to a Bonferroni level.

    A limit is met only if every row is within it, which needs no such allowance.
    """
    exact = DEFINITIONS[limit.metric].interval.startswith("None")
    low, high = (_VALUE, _VALUE) if exact else (pl.col("ci_low"), pl.col("ci_high"))
    least, most = low, high
    if rows > 1:
        wider = float(normal_quantile(ALPHA / rows) / normal_quantile(ALPHA))
        least, most = _VALUE - (_VALUE - low) * wider, _VALUE + (high - _VALUE) * wider
    floor, ceiling = limit.ends
    return (
        pl.when(_STATUS != "ok")
        .then(pl.lit(OPEN))
        .when((most < floor) | (least > ceiling))
        .then(pl.lit(BREACH))
        .when((low >= floor) & (high <= ceiling) & ~IS_UNFIT)
        .then(pl.lit(WITHIN))
        .otherwise(pl.lit(OPEN))
    )
