"""Findings on overrides: in a unit, over all units, and on their reasons."""

from collections.abc import Iterator, Sequence

import polars as pl

from empath_audit.analyses.overrides.review import FILE, HIGH, NO_REASON, OverrideReview
from empath_audit.prose import capital, counted, listed, measure, percent, quoted, share
from empath_audit.reports.disparities import people
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.overrides import wording
from empath_audit.reports.overrides.wording import IN_UNIT, POOLED, SECTION, OverrideGap

IN_A_UNIT, EVERYWHERE = "overrides_in_unit", "overrides_against_group"
SERIOUS_GAP, MANY_WITHOUT_REASON = 0.05, 0.05
MOST_UNITS = 10

_PULL = "Pull the matched files"
_NO_PAIRS = "The audit lists them only for a log with `columns.case_id`, no `count`, and a score, factors or strata."
_READ = "and ask why like cases were decided differently"


def find(evidence: Evidence) -> list[Finding]:
    review = evidence.results.detail(OverrideReview)
    if review is None:
        return []
    stories = sorted(_stories(review, IN_UNIT), key=lambda sides: -sum(own.harmed for own in sides))
    units = [_of_unit(evidence, review, sides) for sides in stories]
    units = units if len(units) <= MOST_UNITS + 1 else [*units[:MOST_UNITS], _further(units[MOST_UNITS:])]
    pooled = [_of_all(evidence, review, sides) for sides in _stories(review, POOLED)]
    return [*units, *pooled, *_without_reason(review), *_uneven(evidence, review), *_untested(evidence, review)]


def _stories(review: OverrideReview, which: pl.Expr) -> Iterator[list[OverrideGap]]:
    """The flagged sides of one unit and group, the graver first."""
    found: dict[tuple[str | None, str, str], list[OverrideGap]] = {}
    for gap in wording.gaps(review.table, which, "flagged"):
        found.setdefault((gap.unit, gap.attribute, gap.group), []).append(gap)
    return (sorted(sides, key=lambda own: -own.harmed) for sides in found.values())


def _did(sides: Sequence[OverrideGap]) -> str:
    whom = sides[0].whom
    if any(own.side == HIGH for own in sides):
        return f"overrode the model against {whom} more often"
    return f"overrode the model in favour of {whom} less often"


def _where(evidence: Evidence) -> str:
    design = evidence.design
    alike = design.factors or design.strata or design.has("score")
    return f"For the list, {evidence.where_pairs}." if evidence.has_files and alike else _NO_PAIRS


def _told(evidence: Evidence, review: OverrideReview, sides: Sequence[OverrideGap], where: str) -> str:
    first, *others = (wording.stated(evidence, review, own) for own in sides)
    return " ".join([f"{where}, {first}" if where else capital(first), *map(capital, others)])


def _of_unit(evidence: Evidence, review: OverrideReview, sides: Sequence[OverrideGap]) -> Finding:
    lead = sides[0]
    where, title = f"In unit {quoted(lead.unit or '')}", f"Unit {quoted(lead.unit or '')} {_did(sides)}"
    shrunk = f"Shrunk toward the other units, the {'first ' * (len(sides) > 1)}gap is"
    sentence = (
        f"{_told(evidence, review, sides, where)} {shrunk} {measure(lead.shrunk_gap or 0, 'points')}. The unit stands "
        f"out after allowing for the number of units, groups and directions. {wording.basis(evidence, review)}"
    )
    return Finding(
        "serious" if any(abs(own.gap) >= SERIOUS_GAP for own in sides) else "warning",
        title,
        sentence,
        f"{_PULL} of this unit, {_READ}. {_where(evidence)}",
        SECTION,
        subject="human",
        attribute=lead.attribute,
        group=lead.group,
        unit=lead.unit or "",
        affected=people(evidence, "human", sum(max(own.harmed, 0) for own in sides)),
        topic=IN_A_UNIT,
        question="fairness",
        answer=title,
        step=f"{_PULL} of this unit, {_READ}.",
        picture=wording.picture(evidence, review, lead),
    )


def _further(findings: Sequence[Finding]) -> Finding:
    names = [f"{quoted(own.unit)} ({own.attribute} {quoted(own.group)})" for own in findings]
    return Finding(
        "serious" if any(own.severity == "serious" for own in findings) else "warning",
        "Further units overrode the model unevenly between groups",
        f"They are {listed(names, most=10)}.",
        f"Go through the flagged rows of `{FILE}` once the units above are in hand.",
        SECTION,
        topic="overrides_in_further_units",
        question="fairness",
        step="Go through the table of units once those above are in hand.",
    )


def _of_all(evidence: Evidence, review: OverrideReview, sides: Sequence[OverrideGap]) -> Finding:
    lead, title = sides[0], f"People {_did(sides)}"
    told = _told(evidence, review, sides, "Over all units" * (review.units > 1))
    guidance = "Review the guidance on overrides."
    return Finding(
        "warning",
        title,
        f"{told} {wording.basis(evidence, review)}",
        f"{guidance} {_PULL}, {_READ}. {_where(evidence)}",
        SECTION,
        subject="human",
        attribute=lead.attribute,
        group=lead.group,
        affected=people(evidence, "human", sum(max(own.harmed, 0) for own in sides)),
        topic=EVERYWHERE,
        question="fairness",
        answer=title if wording.has_basis(review) else f"{title}; like cases were not compared",
        step=f"{guidance} {_PULL}, {_READ}.",
        picture=wording.picture(evidence, review, lead),
    )


def _without_reason(review: OverrideReview) -> Iterator[Finding]:
    tally = review.table.filter(pl.col("reason").is_not_null(), pl.col("attribute").is_null())
    whole, units = tally.filter(pl.col("unit").is_null()), tally.drop_nulls("unit")
    lacking, overrides = (int(own["events"].sum()) for own in (whole.filter(reason=NO_REASON), whole))
    if not lacking:
        return
    sentence = (
        f"No reason was logged for {lacking:,} of {counted(overrides, 'override')} ({share(lacking, overrides)})."
    )
    units = units.group_by("unit").agg(pl.sum("events", "n")).sort(["events", "unit"], descending=[True, False])
    if units.height > 1 and units["events"][0] >= max(lacking / 4, 10):
        unit, events, n = units.row(0)
        sentence += f" Unit {quoted(unit)} has the most: {events:,} of its {n:,}."
    yield Finding(
        "warning" if lacking >= MANY_WITHOUT_REASON * overrides else "note",
        f"{'Some' if lacking < overrides else 'All'} overrides have no reason",
        sentence,
        "Require a reason for every override, and ask for those that are missing.",
        SECTION,
        subject="human",
        topic="overrides_without_reason",
        shared=True,
    )


def _uneven(evidence: Evidence, review: OverrideReview) -> Iterator[Finding]:
    """One for each attribute: a reason that one group gets more often leaves the other reasons to the other groups."""
    found = wording.gaps(review.table, pl.col("reason").is_not_null(), "flagged")
    for attribute in evidence.attributes:
        if not (own := [gap for gap in found if gap.attribute == attribute]):
            continue
        # With two groups each gap has its mirror, and the smaller group's is the one to tell.
        sizes = dict(review.table.filter(POOLED, attribute=attribute).group_by("group").agg(pl.sum("n")).rows())
        lead = min(own, key=lambda gap: (sizes.get(gap.group, 0), -gap.harmed))
        given = "no reason was given" if lead.reason == NO_REASON else f"the reason was {quoted(lead.reason or '')}"
        others = "like overrides" if wording.has_basis(review) else "overrides"
        yield Finding(
            "warning",
            f"Reasons for overrides differ by {attribute}",
            f"Of {counted(lead.n, 'override')} to {wording.direction(evidence, lead.side)[1]} for {lead.whom}, {given} "
            f"in {percent(lead.rate)}, against {percent(lead.expected_rate)} in {others} for other groups: a gap of "
            f"{measure(lead.gap, 'points')} (95% interval {lead.interval}). A reason can rightly follow facts that "
            "differ between groups.",
            "Read a sample of these overrides from each group, and check that the same facts get the same reason.",
            SECTION,
            subject="human",
            attribute=attribute,
            topic=f"uneven_override_reasons | {lead.group} | {lead.side} | {lead.reason}",
            picture=wording.picture(evidence, review, lead),
            shared=True,
        )


def _untested(evidence: Evidence, review: OverrideReview) -> Iterator[Finding]:
    """Silence about units could be read as a pass."""
    tested = review.table.filter(IN_UNIT, pl.col("p_value").is_not_null())["unit"].n_unique()
    if "unit" in evidence.roles and evidence.attributes and review.units != 1 and tested < max(review.units / 2, 1):
        private = f" Units with one reviewer, whose figures are private: {review.one_person_units:,}."
        yield Finding(
            "undecided",
            "Most units' overrides could not be compared",
            f"Of {counted(review.units, 'unit')}, {tested:,} could be tested. A test needs "
            f"{counted(evidence.design.min_group, 'case')} of a group in the unit, and like cases of other groups."
            + private
            * bool(review.one_person_units),
            "Audit a longer period, or map a larger unit as `columns.unit`.",
            SECTION,
            topic="units_untested",
            step="Do not read this as a pass.",
        )
