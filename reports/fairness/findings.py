"""Findings on who is treated worse: one for each story, however many figures and subjects tell it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

from empath_audit.metrics.design import FINAL, STAGE_PREFIX
from empath_audit.prose import counted, listed, quoted
from empath_audit.reports.disparities import rate_behind
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.fairness import errors, quiet, small, stories, withheld, wording
from empath_audit.reports.fairness.errors import Disparity
from empath_audit.reports.fairness.stories import Story
from empath_audit.reports.fairness.strata import with_strata
from empath_audit.reports.finding import Finding, Severity, rank

MOST_TOLD: dict[Severity, int] = {"serious": 20, "warning": 6}  # the rest of each share one finding
Told = TypeVar("Told")


def find(evidence: Evidence) -> list[Finding]:
    if evidence.design.ratings and evidence.attributes and not evidence.subjects:
        return []  # the findings on ratings compare the groups
    if not evidence.attributes or not evidence.subjects:
        return _not_checked(evidence)
    findings: list[Finding] = []
    for name in (*evidence.attributes, *evidence.pairs):
        findings += _of_attribute(evidence, name, findings)
    in_part = withheld.attributes(evidence)
    named = {finding.attribute for finding in findings if finding.severity != "note"} | set(in_part)
    explained = {finding.attribute for finding in findings}
    rest = quiet.find(evidence, [name for name in evidence.attributes if name not in named], explained)
    return [*_shortened(findings), *(withheld.finding(evidence, name) for name in in_part), *rest]


def _of_attribute(evidence: Evidence, name: str, earlier: list[Finding]) -> list[Finding]:
    ratios = {subject: _stories(evidence, subject, name) for subject in evidence.subjects}
    everyone = [story for own in ratios.values() for story in own]
    findings = []
    for subjects in evidence.populations:
        gaps = {subject: gap for subject in subjects if (gap := _disparity(evidence, subject, name))}
        told = [story for subject in subjects for story in ratios[subject] if not _outdone(story, gaps.get(subject))]
        for story, *echoes in _merged(told, _matter, _precedence):
            gap = gaps.get(story.subject)
            more = [errors.sentence(evidence, gaps.pop(story.subject).lead)] if gap and _joins(story, gap) else []
            findings.append(wording.told(evidence, story, echoes, [*more, *_falls_out(story, everyone)]))
        alone = [gap for gap in gaps.values() if gap.breach or not _restates(evidence, gap, told)]
        for gap, *others in _merged(alone, lambda own: (own.lead.metric, own.group), lambda own: not own.breach):
            findings.append(errors.told(evidence, gap, others))
    if any(finding.severity != "note" for finding in findings):
        findings = [finding for finding in findings if finding.severity != "note"]
    parents = evidence.pairs.get(name, ())
    if not any(own.attribute in parents and own.severity != "note" for own in earlier):
        unsaid = [subject for subject, own in ratios.items() if not any(story.gap.breach for story in own)]
        findings += _first(small.favoured(evidence, subject, name) for subject in unsaid)
    if not parents and all(finding.severity == "note" for finding in findings):
        findings += _first(small.turned_down(evidence, subject, name) for subject in evidence.subjects)
    return findings


def _stories(evidence: Evidence, subject: str, name: str) -> list[Story]:
    if name in evidence.pairs:
        return stories.of_pair(evidence, subject, name)
    return with_strata(evidence, subject, name, stories.of_attribute(evidence, subject, name))


def _disparity(evidence: Evidence, subject: str, name: str) -> Disparity | None:
    found = errors.disparity(evidence, subject, name)
    if found is None or (name in evidence.pairs and not errors.adds_to(evidence, found, evidence.pairs[name])):
        return None
    # An outcome judges the whole funnel, and not one stage of it.
    return found if found.breach or not subject.startswith(STAGE_PREFIX) else None


def _matter(story: Story) -> Hashable:
    return story.gap.group, story.gap.ratio.stratum, story.explained or story.case


def _precedence(story: Story) -> tuple[int, ...]:
    """Where the factors account for one subject's gap only in part, the headline claims no more for the other."""
    return rank(story.severity), story.subject != FINAL, story.case == "accounted"


def _merged(told: list[Told], matter: Callable[[Told], Hashable], order: Callable[[Told], Any]) -> Iterator[list[Told]]:
    """Those on one matter together, the gravest first, and otherwise in the order of the subjects."""
    found: dict[Hashable, list[Told]] = {}
    for own in told:
        found.setdefault(matter(own), []).append(own)
    return (sorted(own, key=order) for own in found.values())


def _outdone(story: Story, gap: Disparity | None) -> bool:
    """A lesser raw ratio adds nothing to the same group's breach of another limit."""
    lesser = story.case == "raw" and story.severity == "warning"
    return lesser and gap is not None and gap.breach and gap.group == story.gap.group


def _joins(story: Story, gap: Disparity) -> bool:
    """Whether an error gap is a sentence in this story. Beside adjusted figures, a raw one would only blur them."""
    return story.case == "raw" and story.like is None and gap.group == story.gap.group and not gap.breach


def _restates(evidence: Evidence, gap: Disparity, told: list[Story]) -> bool:
    """A group that gets the favourable decision less often has more errors of one kind, and fewer of the other."""
    own = [story for story in told if story.subject == gap.lead.subject]
    harmful = rate_behind(evidence, gap.lead.metric) == evidence.harmful_error
    same = any(gap.group in story.groups for story in told)
    return same or bool(own and not harmful) or errors.follows_case_mix(evidence, gap)


def _falls_out(story: Story, everyone: list[Story]) -> list[str]:
    stages = [
        NAMES[own.subject]
        for own in sorted(everyone, key=lambda own: own.gap.ratio.point)
        if own.subject.startswith(STAGE_PREFIX) and story.gap.group in own.groups and own.case == story.case
    ]
    names = listed(list(dict.fromkeys(stages)), most=3)
    return [f"The group falls behind at {names}."] if stages and story.subject == FINAL else []


def _first(findings: Iterable[Finding | None]) -> list[Finding]:
    return next(([finding] for finding in findings if finding), [])


def _shortened(findings: list[Finding]) -> list[Finding]:
    kept = [finding for finding in findings if finding.severity not in MOST_TOLD]
    for severity, most in MOST_TOLD.items():
        own = sorted((one for one in findings if one.severity == severity), key=lambda one: -one.affected)
        kept += own if len(own) <= most + 1 else [*own[:most], _others(own[most:])]
    return kept


def _others(findings: list[Finding]) -> Finding:
    names = dict.fromkeys(f"{own.attribute} {quoted(own.group)}" if own.group else own.attribute for own in findings)
    return Finding(
        findings[0].severity,
        f"{counted(len(findings), 'further difference')} between groups",
        f"They concern {listed(list(names), most=10)}.",
        "Go through the tables by group once the findings above are in hand.",
        "fairness",
        topic=f"further_{findings[0].severity}_differences",
        shared=True,
    )


def _not_checked(evidence: Evidence) -> list[Finding]:
    if evidence.design.probable and evidence.subjects:
        return []  # groups that are known by probability have findings of their own
    lacking, remedy = (
        ("The log has scores but no decisions", "Map a decision, or give the score a threshold with `at_least`.")
        if evidence.attributes or evidence.design.probable
        else ("No protected attributes are set", "List them under `groups` in the settings.")
    )
    if evidence.design.labelled and not evidence.attributes:
        remedy = "If its decisions affect people, list their protected attributes under `groups` in the settings."
    sentence = f"{lacking}, so this audit cannot say whether any group is treated worse."
    return [
        Finding(
            "note" if evidence.design.labelled else "undecided",  # what a judge grades is often no person
            "Fairness was not checked",
            sentence,
            remedy,
            "fairness",
            topic="fairness_not_checked",
            step="Do not read this as a pass.",
        )
    ]
