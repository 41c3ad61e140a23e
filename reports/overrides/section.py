"""Overrides on like cases: over all units, in the units that stand out most, and by reason."""

from collections.abc import Iterator, Sequence

import polars as pl

from empath_audit.analyses.overrides.compare import MOST_GROUPS
from empath_audit.analyses.overrides.reasons import FEWEST_CASES, MOST_REASONS
from empath_audit.analyses.overrides.review import FILE, HIGH, SIDES, OverrideReview
from empath_audit.prose import counted, quoted
from empath_audit.reports.blocks import Block, Cell, Chart, Section, Table, Text, count, number, unbroken, words
from empath_audit.reports.blocks.omissions import lacking, no_rows, withheld
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.overrides import wording
from empath_audit.reports.overrides.wording import HARM, IN_UNIT, POOLED, SECTION, OverrideGap

TITLE, WHAT = "Override review", "the review of overrides"
MOST_UNITS, MOST_ROWS = 8, 40
_COLUMNS = ("Side", "Cases", "Overridden", "Expected", "Gap, in points")
_NAMES = {"high": "High side", "low": "Low side"}


class _GapFigure(Figure):
    """A gap that is no row of `metrics.csv`."""

    @property
    def unit(self) -> str:
        return "points"


def section(evidence: Evidence) -> Section | None:
    if evidence.roles.isdisjoint(("unit", "override_reason")):
        return None
    return Section(SECTION, TITLE, list(_blocks(evidence)))


def _blocks(evidence: Evidence) -> Iterator[Block]:
    review = evidence.results.detail(OverrideReview)
    if review is None:
        yield lacking(evidence, WHAT, "human", "model", "favourable") or withheld(WHAT)
        return
    yield Text(
        f"In a high-side override the model chose {evidence.favourable} and a person did not. In a low-side one it "
        "was the other way round. “Expected” is the group's rate had its cases been treated as like cases of the "
        "other groups were. More high-side overrides, or fewer low-side ones, go against the group."
    )
    if omission := lacking(evidence, "overrides by group", "groups"):
        yield omission
    elif pooled := wording.gaps(review.table, POOLED):
        yield Text(wording.basis(evidence, review), caution=not wording.has_basis(review))
        shown = sorted(pooled, key=lambda own: not own.flagged)[:MOST_ROWS]
        rows = [[words(own.whom), *_cells(own)] for own in pooled if own in shown]
        yield Table("Overrides over all units", ["Group", *_COLUMNS], rows, list(_notes(evidence)), dense=True)
        yield from _units(evidence, review)
    else:
        yield no_rows("overrides by group", "both decisions, for enough like cases of two groups")
    yield from _reasons(evidence, review)


def _cells(gap: OverrideGap) -> list[Cell]:
    return [
        words(_NAMES[gap.side]),
        count(gap.n),
        number(gap.rate, "share"),
        number(gap.expected_rate, "share"),
        number(gap.gap, "points", unbroken(gap.interval), *[unbroken("stands out")] * gap.flagged),
    ]


def _notes(evidence: Evidence) -> Iterator[str]:
    yield "Intervals are 95%, for one gap at a time, and hold for these units and reviewers."
    if evidence.design.cases_repeat:
        yield "The counts are of judgements. In rates and intervals a case counts once, however many people judged it."
    if any(len(own.groups) > MOST_GROUPS for own in evidence.design.attributes):
        yield f"Only the {MOST_GROUPS} largest groups of an attribute are compared with the rest."


def _units(evidence: Evidence, review: OverrideReview) -> Iterator[Block]:
    if "unit" not in evidence.roles:
        return
    tested = review.table.filter(IN_UNIT, pl.col("p_value").is_not_null())
    flagged = tested.filter("flagged")["unit"].n_unique()
    said = [f"Of {counted(review.units, 'unit')}, {tested['unit'].n_unique():,} could be tested."]
    said += [f"Units that stand out: {flagged:,}." if flagged else "None stands out, which is no proof of fairness."]
    said += [f"Judgements with no unit count only in the whole: {review.without_unit:,}."] * bool(review.without_unit)
    if review.one_person_units:
        said += [f"Units with one reviewer are not shown singly: {review.one_person_units:,}."]
    yield Text(" ".join(said if tested.height else [said[0], *said[2:]]))
    ranked = tested.sort("flagged", HARM * pl.col("shrunk_gap"), descending=True, maintain_order=True)
    sides = {side: wording.gaps(ranked.filter(side=side).head(MOST_UNITS)) for side in SIDES}
    if not (shown := [own for gaps in sides.values() for own in gaps]):
        return
    rows = [[words(own.unit or "", own.whom), *_cells(own), number(own.shrunk_gap, "points")] for own in shown]
    yield Chart(
        "The units whose overrides go furthest against a group",
        "How much more or less often each overrode the model for the group than expected, with 95% intervals.",
        "These are the extremes of many comparisons, so some intervals miss 0 by chance. Only a unit that is marked "
        "stands out after allowing for that, and for what all units do. The shrunk gap discounts chance too.",
        "Pull the matched files of a unit that stands out.",
        [interval_panel(_heading(evidence, side), _drawn(gaps), (0, "No gap")) for side, gaps in sides.items() if gaps],
        [Table("Overrides in these units", ["Unit", *_COLUMNS, "Shrunk"], rows, [f"{FILE} has every unit."], True)],
    )


def _heading(evidence: Evidence, side: str) -> str:
    against = "higher" if side == HIGH else "lower"
    return f"Overrides to {wording.direction(evidence, side)[1]}: {against} is against the group"


def _drawn(gaps: Sequence[OverrideGap]) -> list[tuple[str, list[Figure]]]:
    return [
        (
            f"{'Stands out: ' * own.flagged}{own.unit}, {own.attribute} {own.group}",
            [_GapFigure("gap", "pair", value=own.gap, ci_low=own.ci_low, ci_high=own.ci_high, status="ok")],
        )
        for own in gaps
    ]


def _reasons(evidence: Evidence, review: OverrideReview) -> Iterator[Block]:
    given = review.table.filter(pl.col("reason").is_not_null(), pl.col("unit").is_null())
    tally = given.filter(pl.col("attribute").is_null()).sort(
        ["side", "events", "reason"], descending=[False, True, False]
    )
    if not tally.height:
        return
    fewest = max(evidence.design.min_group, FEWEST_CASES)
    note = f"A reason is named only if it is a short label given in {fewest:,} cases, and at most {MOST_REASONS} are."
    if review.free_text:
        note = "The reasons read as free text, which can name people. None is named, or compared between groups."
    rows = [
        [words(reason), words(_NAMES[side]), count(events), number(rate, "share")]
        for reason, side, events, rate in tally.select("reason", "side", "events", "rate").rows()
    ]
    yield Table("Reasons for overrides", ["Reason", "Side", "Overrides", "Share of that side's"], rows, [note])
    if uneven := wording.gaps(given, "flagged")[:MOST_ROWS]:
        rows = [[words(quoted(own.reason or ""), own.whom), *_cells(own)] for own in uneven]
        columns = ["Reason", "Side", "Overrides", "With this reason", *_COLUMNS[-2:]]
        yield Table("Reasons that one group is given more often", columns, rows, dense=True)
