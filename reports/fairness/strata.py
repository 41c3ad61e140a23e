"""Which gaps within single strata need a finding, and which only repeat one on all cases."""

from dataclasses import replace

import polars as pl

from empath_audit.reports.evidence import Evidence
from empath_audit.reports.fairness.stories import MOST_APART, Story
from empath_audit.reports.ratios import MATERIAL_RATIO, Shortfall, shortfalls, widened


def in_breach(evidence: Evidence, subject: str, attribute: str) -> list[str]:
    rows = evidence.figures.strata.filter(metric="impact_ratio", subject=subject, attribute=attribute, verdict="breach")
    return rows["stratum"].unique(maintain_order=True).to_list()


def with_strata(evidence: Evidence, subject: str, attribute: str, stories: list[Story]) -> list[Story]:
    """The stories on all cases, and those of the strata that they do not tell."""
    by_group: dict[str, list[Shortfall]] = {}
    for stratum in in_breach(evidence, subject, attribute):
        for gap in shortfalls(evidence, subject, attribute, stratum):
            if gap.breach:
                by_group.setdefault(gap.group, []).append(gap)
    stories, added = list(stories), []
    for group, gaps in by_group.items():
        gaps.sort(key=lambda gap: (-gap.rows_short, gap.ratio.high))
        place = next(
            (at for at, story in enumerate(stories) if group in story.groups and _tells(evidence, story)), None
        )
        apart = gaps if place is None else [gap for gap in gaps if _stands_out(evidence, gap)]
        # Where many stand out, the gap is a general one after all.
        if place is not None and len(apart) > MOST_APART and stories[place].severity == "serious":
            apart = apart[:1]
        if place is not None and stories[place].gap.group == group:
            stories[place] = replace(stories[place], strata=_names([gap for gap in gaps if gap not in apart]))
        if apart:
            *first, last = (Story("stratum", "serious", gap) for gap in apart[:MOST_APART])
            added += [*first, replace(last, others=_names(apart[MOST_APART:]))]
    # A lesser gap on all cases is the same one, thinned out by the other strata. A raw breach is still mentioned.
    groups = {story.gap.group for story in added}
    told = [story for story in stories if story.gap.breach or story.others or story.gap.group not in groups] + added
    return told + _lesser(evidence, subject, attribute, {group for story in told for group in story.groups})


def _lesser(evidence: Evidence, subject: str, attribute: str, told: set[str]) -> list[Story]:
    """Gaps short of a breach that cancel out over the strata. With factors, such raw gaps are to be expected."""
    rows = evidence.figures.strata.filter(metric="impact_ratio", subject=subject, attribute=attribute, status="ok")
    rows = rows.drop_nulls("group")
    low = rows.filter(pl.col("ci_high") <= MATERIAL_RATIO, ~pl.col("group").is_in(list(told)))
    by_group: dict[str, list[Shortfall]] = {}
    for stratum in () if evidence.design.factors else low["stratum"].unique(maintain_order=True):
        for gap in shortfalls(evidence, subject, attribute, stratum):
            if gap.group not in told and widened(gap.ratio, rows.height).high <= MATERIAL_RATIO:
                by_group.setdefault(gap.group, []).append(gap)
    ranked = (sorted(gaps, key=lambda gap: -gap.rows_short) for gaps in by_group.values())
    return [Story("stratum", "warning", first, others=_names(rest)) for first, *rest in ranked]


def _tells(evidence: Evidence, story: Story) -> bool:
    """A stratum's ratio makes no allowance for factors, so a gap that they explain shows in each stratum too."""
    return story.severity == "serious" or (story.explained and story.gap.breach and bool(evidence.design.factors))


def _stands_out(evidence: Evidence, gap: Shortfall) -> bool:
    """Whether the group fares clearly worse in this stratum than in the others."""
    ratio = gap.ratio
    every = evidence.figures.strata.filter(metric="impact_ratio", subject=ratio.subject, attribute=ratio.attribute)
    compared = every.filter(pl.col("group").is_null(), status="ok")["stratum"].to_list()  # alone, a group's ratio is 1
    rows = every.filter(group=ratio.group, status="ok")
    others = rows.filter(pl.col("stratum") != ratio.stratum, pl.col("stratum").is_in(compared))
    if others.is_empty():
        return False
    elsewhere = float((others["value"] * others["n"]).sum()) / float(others["n"].sum())
    return widened(ratio, rows.height).high < elsewhere


def _names(gaps: list[Shortfall]) -> tuple[str, ...]:
    return tuple(gap.ratio.stratum or "" for gap in gaps)
