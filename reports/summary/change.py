"""How each answer's number has moved since the period before."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.metrics.results import IDENTITY
from empath_audit.prose import share
from empath_audit.reports.content import Earlier, ReportInput
from empath_audit.reports.figures import Figure, read_figures
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.summary.answer import Answer

#: Where one of these differs between two periods, a figure of the same name measures something else.
MEANING = (
    "classes",
    "positive",
    "favourable",
    "factors",
    "automatic",
    "stages",
    "weighted",
    "matures_after",
    "by_model",
)


def with_earlier(content: ReportInput, answers: Sequence[Answer], before: ReportInput) -> ReportInput:
    """With just those figures of the period before that these answers are compared with."""
    if not (before.period and before.results.judgements):
        return content
    if any(getattr(content.design, name) != getattr(before.design, name) for name in MEANING):
        return content
    figures = for_claims(before).results.figures
    bias = figures.filter(pl.col("attribute").is_null(), metric="judge_bias")  # for the answer on drift
    kept = pl.concat([bias, *(row_of(figures, own.figure) for own in answers if own.figure)])
    return replace(content, earlier=Earlier(before.period, kept.unique(maintain_order=True), before.accounting.rows))


def change_of(content: ReportInput, answer: Answer) -> str:
    """It is called a rise or a fall only if the two intervals lie apart."""
    earlier = content.earlier
    if earlier is None or not answer.number or (answer.key == "errs" and not answer.figure):
        return ""
    if answer.key == "log":
        return f"{share(earlier.rows.accepted, earlier.rows.accepted + earlier.rows.quarantined)} in {earlier.period}"
    now, limits = answer.figure, LimitBook.of_design(content.design)
    if now is None:  # such as one unit's rate: the period before may well have it, but not among its figures
        return ""
    stated = read_figures(row_of(for_claims(content).results.figures, now))
    # A finding may leave out small groups, or turn a ratio round. The period before holds no such figure.
    found = read_figures(row_of(earlier.figures, now), limits) if stated and stated[0].value == now.value else []
    if not (found and found[0].known and same_yardstick(now, found[0])):
        return f"No like figure in {earlier.period}"
    before = type(now)(**vars(found[0]))  # so that both are written in one unit
    if now.group and now.metric == "impact_ratio" and before.high_group == now.group:
        return f"This group had the highest rate in {earlier.period}"  # so its ratio of 1 says nothing of parity
    ends, earlier_ends = ((own.low_group, own.high_group) for own in (now, before))
    if not now.group and ends != earlier_ends:
        whose = "the other way round" if ends == earlier_ends[::-1] else "between other groups"
        return f"{before.text} in {earlier.period}, {whose}"
    return f"{_moved(now, before)} {before.text} in {earlier.period}"


def _moved(now: Figure, before: Figure) -> str:
    negative = max(now.point, before.point) < 0
    up, down = ("Nearer zero than", "Further from zero than") if negative else ("Up from", "Down from")
    return up if now.low > before.high else down if now.high < before.low else "No clear change from"


def same_yardstick(now: Figure, before: Figure) -> bool:
    if now.texts != before.texts:
        return False
    return not (now.group and now.metric == "adjusted_ratio") or now.high_group == before.high_group


def row_of(figures: pl.DataFrame, figure: Figure) -> pl.DataFrame:
    return figures.filter(*(pl.col(name).eq_missing(pl.lit(getattr(figure, name), pl.String)) for name in IDENTITY))
