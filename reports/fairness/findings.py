"""Findings on who is treated worse."""

from empath_audit.prose import capital, counted, listed, measure, plain, quoted, uncapital
from empath_audit.reports.disparities import Disparity, breaching, contrast, disparities, rate_behind
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.fairness import quiet, withheld
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding

MOST_TOLD = 4  # further disparities share one finding

_ACTIONS = {
    "human": "Have a sample of this group's cases decided again with the attribute hidden, and check the guidance that "
    "people follow.",
    "model": "Ask the model's owner which inputs cause the difference and whether they are justified, and have people "
    "check this group's cases meanwhile.",
    "both": "Look for a cause that people and the model share, such as an input or a rule. Human review alone will "
    "not remove it.",
}
_GAP_NAMES = {"fpr_gap": "false-positive ", "tpr_gap": "false-negative "}


def find(evidence: Evidence) -> list[Finding]:
    if evidence.design.ratings and evidence.attributes and not evidence.deciders:
        return []  # the findings on ratings compare the groups
    if not evidence.attributes or not evidence.deciders:
        return [_not_checked(evidence)]
    by_group: dict[tuple[str | None, str], list[Disparity]] = {}
    for story in disparities(evidence):
        by_group.setdefault((story.lead.attribute, story.group), []).append(story)
    stories = list(by_group.values())
    findings = [_told(evidence, *own) for own in stories[:MOST_TOLD]]
    if untold := [own[0] for own in stories[MOST_TOLD:]]:
        findings.append(_others(untold))
    in_part = withheld.attributes(evidence)
    findings += [withheld.finding(evidence, name) for name in in_part]
    named = {attribute for attribute, _ in by_group} | set(in_part)
    return findings + quiet.find(evidence, [name for name in evidence.attributes if name not in named])


def _told(evidence: Evidence, story: Disparity, echo: Disparity | None = None) -> Finding:
    """`echo` is the other decision-maker's story, if it is about the same group."""
    lead = story.lead
    alike = echo is not None and echo.lead.metric == lead.metric
    sentences = [_lead(evidence, story)]
    for other in evidence.deciders:
        counterpart = evidence.figures.get(lead.metric, other, lead.attribute)
        if other != lead.subject and counterpart.known and (alike or not echo):
            kind = "lowest ratio" if lead.metric == "impact_ratio" else "widest gap"
            sentences.append(f"For {NAMES[other]} the {kind} is {counterpart.stated}.")
    sentences += [_gap(evidence, gap) for gap in story.figures[1:3]]
    if echo and not alike:
        sentences.append(_lead(evidence, echo))
    action = _ACTIONS["both" if echo else lead.subject]
    if lead.metric in ("selection_rate_gap", "ppv_gap"):
        action = f"Check first whether the groups' cases really differ, which this figure does not allow for. {action}"
    elif lead.metric == "impact_ratio":
        action += " A low ratio calls for an explanation; it is not a legal finding."
    title = _title(evidence, story, "People and the model" if alike else capital(NAMES[lead.subject]))
    finding = Finding("serious" if story.breach else "warning", title, " ".join(sentences), action, "fairness")
    return finding.on(lead, story.group)


def _title(evidence: Evidence, story: Disparity, who: str) -> str:
    lead = story.lead
    rate = "favourable_rate" if lead.metric == "impact_ratio" else rate_behind(evidence, lead.metric)
    if rate is None:
        return f"{who} went past a limit on differences by {lead.attribute}"
    if evidence.harmful_error is None and [gap.metric for gap in story.figures] == ["fpr_gap", "tpr_gap"]:
        return f"{who} made errors unevenly by {lead.attribute}"  # nothing says which error is the worse one
    often = "more often" if rate in ("fpr", "fnr") else "less often"
    return f"{who} {uncapital(evidence.heading(rate))} {often} for {lead.attribute} {quoted(story.group)}"


def _lead(evidence: Evidence, story: Disparity) -> str:
    return _ratio(evidence, story) if story.lead.metric == "impact_ratio" else _gap(evidence, story.lead)


def _ratio(evidence: Evidence, story: Disparity) -> str:
    lead, get = story.lead, evidence.figures.get
    # The lowest group may be one that chance put there, so quote the lowest that is clearly below the limit.
    ratio = lead if story.group == lead.low_group else get("impact_ratio", lead.subject, lead.attribute, story.group)
    rate, best = (get("favourable_rate", lead.subject, lead.attribute, name) for name in (story.group, lead.high_group))
    others = [quoted(group) for group in breaching(evidence, lead) if group != story.group]
    return (
        f"For {lead.attribute} {quoted(story.group)}, {NAMES[lead.subject]} chose {evidence.favourable} in "
        f"{rate.text} of cases, against {best.text} for {quoted(lead.high_group or '')}: "
        f"an impact ratio of {ratio.stated}, below the screening level of {plain(lead.limit or 0)}."
        + (f" Also below it: {listed(others, most=3)}." if others else "")
    )


def _gap(evidence: Evidence, gap: Figure) -> str:
    past = f", above your limit of {measure(gap.limit or 0, gap.unit)}" if gap.verdict == "breach" else ""
    rate, rates = rate_behind(evidence, gap.metric), contrast(evidence, gap)
    if rate is None or rates is None:
        return f"{gap.title} by {gap.attribute}, for {NAMES[gap.subject]}: {gap.stated}{past}."
    first, second = rates if rate in ("fpr", "fnr") else reversed(rates)
    ends = {first.group, second.group} == {gap.high_group, gap.low_group}
    return (
        f"For {gap.attribute} {quoted(first.group or '')}, {NAMES[gap.subject]} {uncapital(evidence.heading(rate))} in "
        f"{first.text} of {evidence.among(rate)}, against {second.text} for {quoted(second.group or '')}"
        f"{': a' if ends else '; across all groups there is a'} "
        f"{_GAP_NAMES.get(gap.metric, '')}gap of {gap.stated}{past}."
    )


def _others(stories: list[Disparity]) -> Finding:
    parts = [
        f"{story.lead.attribute}, for {NAMES[story.lead.subject]}: {story.lead.title.lower()} {story.lead.stated}"
        for story in stories[:3]
    ]
    rest = f"; and {len(stories) - 3} more" if len(stories) > 3 else ""
    return Finding(
        "serious" if any(story.breach for story in stories) else "warning",
        f"{counted(len(stories), 'further difference')} between groups",
        f"By {'; by '.join(parts)}{rest}.",
        "Go through the fairness tables once the findings above are in hand.",
        "fairness",
    )


def _not_checked(evidence: Evidence) -> Finding:
    lacking, remedy = (
        ("The log has scores but no decisions", "Map a decision, or give the score a threshold with `at_least`.")
        if evidence.attributes
        else ("No protected attributes are set", "List them under `groups` in the settings.")
    )
    sentence = f"{lacking}, so this audit cannot say whether any group is treated worse."
    return Finding("undecided", "Fairness was not checked", sentence, remedy, "fairness")
