"""How each stated limit stands for each subject, over all the rows that it covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from empath_audit.analyses.limits.book import FIRST_OPINION, LimitBook, screens_groups
from empath_audit.analyses.limits.verdicts import BREACH, IS_UNFIT, OPEN, UNLIKE, VERDICTS, WITHIN, with_verdicts
from empath_audit.metrics.design import Limit

State = Literal["breached", "unchecked", "undecided", "met"]


@dataclass(frozen=True)
class LimitStanding:
    limit: Limit
    subject: str  # empty if the limit names none, and no subject has the figure
    state: State
    rows: pl.DataFrame  # of metrics.csv: those that put it in this state, the worst first. None if there is no figure
    covered: int = 0  # all the rows that it rests on
    in_points: bool = False  # the bias of a rate, whose metric also holds that of a mean
    unfit: str = ""  # why it does not count as met, though its figures meet it


def standings(figures: pl.DataFrame, limits: Sequence[Limit]) -> list[LimitStanding]:
    """Every limit has at least one."""
    book = LimitBook.of({}, limits)
    table = with_verdicts(figures.filter(pl.col("metric").is_in(book.metrics)), book, overrule=True)
    parts = table.partition_by("metric", "subject", as_dict=True)
    found = (own for limit in limits for own in _of_limit(limit, book, parts, table.clear()))
    return [replace(own, in_points=is_bias_of_a_rate(own.limit.metric, figures)) for own in found]


def is_bias_of_a_rate(metric: str, figures: pl.DataFrame) -> bool:
    given = figures["metric"]
    return metric.startswith("judge_bias") and "corrected_rate" in given and "corrected_mean" not in given


def _of_limit(
    limit: Limit, book: LimitBook, parts: dict[tuple[str, ...], pl.DataFrame], none: pl.DataFrame
) -> Iterator[LimitStanding]:
    by_subject: dict[str, list[pl.DataFrame]] = {}
    for (metric, subject), rows in parts.items():
        if book.find(metric, subject) == limit and (subject != FIRST_OPINION or limit.subject):
            by_subject.setdefault(subject, []).append(_telling(rows))
    for subject, own in by_subject.items():
        yield _standing(limit, subject, pl.concat(own))
    if not by_subject:
        yield LimitStanding(limit, limit.subject or "", "unchecked", none)


def _telling(rows: pl.DataFrame) -> pl.DataFrame:
    """Of one metric and subject. An attribute's row stands for its groups."""
    if rows["construct"].count():  # the rows without one repeat those of one construct
        rows = rows.drop_nulls("construct")
    judged = pl.col("verdict").is_in(VERDICTS).fill_null(False)
    if screens_groups(rows["metric"][0]):
        narrow = pl.col("attribute").str.contains(" & ", literal=True) | pl.col("stratum").is_not_null()
        return rows.filter(pl.col("group").is_null(), ~narrow | pl.col("value").is_not_null())
    # Where nothing of a construct has a verdict, one of its rows says why.
    first = pl.int_range(pl.len()) == pl.col("status").eq("ok").cast(pl.Int8).arg_min()
    return rows.filter((judged | (first & ~judged.any())).over("construct"))


def _standing(limit: Limit, subject: str, rows: pl.DataFrame) -> LimitStanding:
    floor, ceiling = limit.ends
    margin = pl.min_horizontal(pl.col("value") - floor, ceiling - pl.col("value"))
    rows, verdict = rows.sort(margin, nulls_last=True, maintain_order=True), pl.col("verdict")
    usable = pl.col("status").eq("ok") & pl.col("verdict").is_in(VERDICTS).fill_null(False)
    states: dict[State, pl.Expr] = {
        "breached": verdict == BREACH,
        "unchecked": ~usable,
        "undecided": (verdict == OPEN) & ~IS_UNFIT,
        "met": (verdict == WITHIN) | IS_UNFIT,
    }
    for state, which in states.items():
        if (own := rows.filter(which)).height:
            if state == "met" and own.filter(IS_UNFIT).height:
                return LimitStanding(limit, subject, "unchecked", own, rows.height, unfit=UNLIKE)
            return LimitStanding(limit, subject, state, own, rows.height)
    return LimitStanding(limit, subject, "unchecked", rows)
