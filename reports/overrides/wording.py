"""The rows of the override review, and how they are put into words."""

from dataclasses import dataclass

import polars as pl

from empath_audit.analyses.overrides.review import HIGH, OverrideReview
from empath_audit.prose import amount, listed, measure, percent, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.picture import Bar, Picture

SECTION = "override-review"
#: Which rows of the table compare groups' overrides: in a unit, and over all units.
BY_GROUP = pl.col("reason").is_null()
IN_UNIT, POOLED = BY_GROUP & pl.col("unit").is_not_null(), BY_GROUP & pl.col("unit").is_null()
#: The gap in the direction that harms the group.
HARM = pl.when(pl.col("side") == HIGH).then(1).otherwise(-1)


@dataclass(frozen=True)
class OverrideGap:
    """A row of the table that has an expected rate."""

    unit: str | None
    reason: str | None
    attribute: str
    group: str
    side: str
    n: int
    events: int
    rate: float
    expected_rate: float
    gap: float
    ci_low: float
    ci_high: float
    shrunk_gap: float | None
    p_value: float | None
    flagged: bool

    @property
    def whom(self) -> str:
        return f"{self.attribute} {quoted(self.group)}"

    @property
    def interval(self) -> str:
        return f"{amount(self.ci_low, 'points')} to {amount(self.ci_high, 'points')}"

    @property
    def harmed(self) -> float:
        """The least number of judgements that the interval allows."""
        return self.n * (self.ci_low if self.side == HIGH or self.reason else -self.ci_high)


def gaps(table: pl.DataFrame, *which: pl.Expr | str) -> list[OverrideGap]:
    rows = table.filter(pl.col("expected_rate").is_not_null(), *which)
    return [OverrideGap(**row) for row in rows.iter_rows(named=True)]


def has_basis(review: OverrideReview) -> bool:
    return review.scored or bool(review.alike_in)


def basis(evidence: Evidence, review: OverrideReview) -> str:
    """What “like” rested on."""
    same = ["unit"] * bool(review.units) + ["reviewer"] * evidence.design.has_reviewer
    if has_basis(review):
        alike = list(dict.fromkeys([*["the model's score"] * review.scored, *review.alike_in]))
        where = f", with the same {listed(same)}" if same else ""
        return f"Like cases are alike in {listed(alike, most=6)}{where}."
    shared = listed(["the model's decision", *(f"the {own}" for own in same)])
    return (
        f"The cases compared share only {shared}. With no score, strata or factors, the groups' cases may differ in "
        "ways that would explain a gap."
    )


def direction(evidence: Evidence, side: str) -> tuple[str, str]:
    """What the model chose, and what the person did."""
    return (
        (evidence.favourable, evidence.unfavourable) if side == HIGH else (evidence.unfavourable, evidence.favourable)
    )


def stated(evidence: Evidence, review: OverrideReview, gap: OverrideGap) -> str:
    model, person = direction(evidence, gap.side)
    others = "like cases of other groups" if has_basis(review) else "other groups"
    rows = "judgements" if evidence.design.cases_repeat else "cases"
    return (
        f"where the model chose {model} for {gap.whom}, people chose {person} in {percent(gap.rate)} of {gap.n:,} "
        f"{rows}, against {percent(gap.expected_rate)} for {others}: a gap of {measure(gap.gap, 'points')} (95% "
        f"interval {gap.interval})."
    )


def picture(evidence: Evidence, review: OverrideReview, gap: OverrideGap) -> Picture:
    others = "Like cases" if has_basis(review) else "Other groups"
    bars = (Bar(gap.group, gap.rate, marked=True), Bar(others, gap.expected_rate))
    where = f" in {quoted(gap.unit)}" if gap.unit else ""
    caption = "Overrides with this reason" if gap.reason else f"Overridden to {direction(evidence, gap.side)[1]}{where}"
    return Picture(caption, "share", bars)
