"""Each group against the reference, raw and on like cases, side by side."""

from collections.abc import Iterator, Sequence

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import STAGE_PREFIX
from empath_audit.prose import listed, quoted
from empath_audit.reports.adjusted import like, strata
from empath_audit.reports.blocks import Block, Chart, Omission, Panel, Section, Table, Text, cell, notes, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence

TITLE, WHAT = "Like for like", "the comparison of like cases"
LARGEST = 8  # groups shown for an attribute, besides those that are in breach or that a finding names

_SIDE_BY_SIDE = {
    "reference_ratio": "Raw ratio",
    "adjusted_ratio": "Adjusted ratio",
    "reference_difference": "Raw difference",
    "adjusted_difference": "Adjusted difference",
    "overlap": "Overlap",
    "e_value": "E-value",
}
_POOLED = ("mantel_haenszel_ratio", "conditional_demographic_disparity")
_OVERLAP = "Overlap is the share of a group's cases that have like cases in the reference group."
_POOLED_NOTE = (
    "Two customary summaries within strata, which take no account of factors. The first reads as the adjusted ratio "
    "does. The second is above 0 where a group has more than its share of refusals."
)


def section(evidence: Evidence) -> Section:
    if evidence.design.ratings:
        return Section("adjusted", TITLE, [Omission(WHAT, "It is not available for ratings on a scale.")])
    if not evidence.design.adjusts:
        why = "The settings do not say which cases are alike, so every gap between groups here is raw."
        return Section("adjusted", TITLE, [Omission(WHAT, why, "Set `factors` or `strata`.")])
    if evidence.hides_like:
        return Section("adjusted", TITLE, [withheld(WHAT), *strata.blocks(evidence)])
    shown = {name: groups for name in evidence.attributes if (groups := _shown(evidence, name))}
    blocks: list[Block] = [Text(_opening(evidence)), *(Text(text, caution=True) for text in _cautions(evidence))]
    if shown:
        blocks.append(_chart(evidence, shown))
    for name in evidence.attributes:
        if name not in shown:
            reason = evidence.figures.get(like.METRIC, evidence.subjects[0], name).reason
            blocks.append(Omission(f"{WHAT} by {name}", reason or "No two groups could be compared."))
    blocks += strata.blocks(evidence)
    pooled = {metric: DEFINITIONS[metric].title for metric in _POOLED if metric in evidence.figures.metrics}
    if pooled and evidence.design.strata:
        blocks += [
            _table(evidence, f"Pooled within strata, by {name}", name, groups, pooled, _POOLED_NOTE)
            for name, groups in shown.items()
        ]
    return Section("adjusted", TITLE, blocks)


def _opening(evidence: Evidence) -> str:
    names = like.alike_in(evidence)
    return (
        f"Cases count as alike when they agree in {listed(names, most=len(names))}. An adjusted figure holds a group's "
        f"rate of {evidence.favourable} against the rate that the reference group has on the same mix of cases."
    )


def _cautions(evidence: Evidence) -> Iterator[str]:
    yield (
        f"{like.TAINTED} If it reflects past unfair treatment, or stands in for the group, allowing for it hides the "
        "gap that it causes. Anything that matters and is not listed is not allowed for."
    )
    if like.circular(evidence, "model") and "model" in evidence.subjects:
        yield like.SCORE_AS_FACTOR
    if evidence.design.automatic and "human" in evidence.subjects:
        yield "People's figures are on referred cases only, so they cannot be set against the model's."


def _shown(evidence: Evidence, name: str) -> list[str]:
    """In the table's order, and without the reference."""
    references = {like.reference(evidence, subject, name) for subject in evidence.subjects} - {None}
    return [group for group in _kept(evidence, name)[0] if references and group not in references]


def _kept(evidence: Evidence, name: str) -> tuple[list[str], list[str]]:
    """With the reference, and a note if any group is left out."""
    gaps = [gap for subject in evidence.subjects for gap in like.gaps(evidence, subject, name) if gap.material]
    named = [like.reference(evidence, subject, name) for subject in evidence.subjects]
    named += [group for gap in gaps for group in (gap.group, gap.against)]
    return evidence.figures.shown(name, LARGEST, also=named)


def _chart(evidence: Evidence, shown: dict[str, list[str]]) -> Chart:
    drawn = [subjects for subjects in evidence.populations if not subjects[0].startswith(STAGE_PREFIX)]
    panels = [_panel(evidence, name, groups, subjects) for name, groups in shown.items() for subjects in drawn]
    tables = [
        _table(
            evidence, f"Raw and adjusted, by {name}", name, groups, _SIDE_BY_SIDE, _OVERLAP, _e_value(evidence, name)
        )
        for name, groups in shown.items()
    ]
    return Chart(
        "Raw and adjusted ratios",
        f"Each group's rate of {evidence.favourable} over the reference group's, raw and on like cases."
        + "".join(f" {note}" for name in shown for note in _kept(evidence, name)[1]),
        f"1 is no gap. Where the adjusted marker has moved to 1, {like.basis(evidence)} account for the raw gap. Where "
        "it stays away from 1 the gap remains, and where it has moved away they were hiding one. Above 1, it is the "
        "reference group that fares worse.",
        "Where a gap remains, read like cases that were decided differently. Where it goes, check that each factor is "
        "justified.",
        panels,
        tables,
    )


def _panel(evidence: Evidence, name: str, groups: Sequence[str], subjects: list[str]) -> Panel:
    rows = [
        (f"{group}: {kind}", [evidence.figures.get(metric, subject, name, group) for subject in subjects])
        for group in groups
        for metric, kind in (("reference_ratio", "raw"), (like.METRIC, "adjusted"))
    ]
    limit = evidence.figures.limits.level(like.METRIC, *subjects)
    title = f"By {name}, against {_reference(evidence, name)}{evidence.scope(subjects[0])}"
    return interval_panel(title, rows, None if limit is None else (limit, "Screening level"))


def _reference(evidence: Evidence, name: str) -> str:
    return quoted(next(filter(None, (like.reference(evidence, subject, name) for subject in evidence.subjects))))


def _table(
    evidence: Evidence, caption: str, name: str, groups: Sequence[str], columns: dict[str, str], *remarks: str
) -> Table:
    rows = [
        (group, subject, [evidence.figures.get(metric, subject, name, group) for metric in columns])
        for group in groups
        for subjects in evidence.populations
        for subject in subjects
    ]
    return Table(
        f"{caption}, against {_reference(evidence, name)}",
        ["Group", *columns.values()],
        [
            [words(group, evidence.label(subject)), *(cell(own, n=own.metric.endswith("ratio")) for own in figures)]
            for group, subject, figures in rows
        ],
        [
            *filter(None, remarks),
            *_kept(evidence, name)[1],
            *notes(figure for *_, figures in rows for figure in figures),
        ],
        dense=len(columns) > 4,
    )


def _e_value(evidence: Evidence, name: str) -> str:
    """What the E-value means, on the attribute's clearest gap."""
    gaps = [gap for subject in evidence.subjects for gap in like.gaps(evidence, subject, name) if gap.material]
    general = "The E-value says how strong an unlisted factor would have to be to explain an adjusted gap away."
    if not gaps:
        return f"{general} Where its interval reaches 1, no gap is shown."
    gap = min(gaps, key=lambda own: own.ratio.high)
    strength = evidence.figures.get("e_value", gap.ratio.subject, name, gap.against if gap.mirrored else gap.group)
    if not strength.known:
        return general
    return (
        f"{general} For {quoted(gap.group)} and {evidence.who(gap.ratio.subject)}, it would have to be "
        f"{strength.point:.1f} times as common in one group and change the chance of {evidence.favourable} as many "
        f"times over, or be stronger in one way if weaker in the other. At {strength.low:.1f}, the gap "
        "would no longer be clear."
    )
