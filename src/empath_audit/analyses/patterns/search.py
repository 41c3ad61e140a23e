"""Finds patterns on one half of a window's cases, and confirms and measures them on the other."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.analyses.patterns import wording
from empath_audit.analyses.patterns.confirmation import Confirmed, Judge
from empath_audit.analyses.patterns.cuts import Choices, choices_of
from empath_audit.analyses.patterns.discovery import Rule, propose, shape
from empath_audit.analyses.patterns.rules import Pattern, Search, SegmentRates
from empath_audit.analyses.patterns.sample import Sample, draw
from empath_audit.analyses.patterns.targets import Target, targets_of
from empath_audit.analyses.patterns.variables import factors_of, variables_of
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import Observation, observe
from empath_audit.stats.arrays import Mask

_FEWEST_ROWS = 30
_UNSURE = (
    "A rule on the model's uncertainty, low confidence or long reviews is not listed where people err more in both "
    "directions alike. That marks hard cases and no lean."
)
_REASON = "The feature “{}” is left out: it is the reason for an override, which follows from the decision."
_RISK = (
    "A rule is not listed where other cases at the same risk go wrong about as often, or where no other case has that "
    "risk. Even the best rule errs most where the risk misleads, and overrides gather near any cut-off."
)


def search(window: Counting) -> Search | None:
    """Reads `judgements`. None if the scope does not permit it."""
    settings, design, features, counts = window.settings, window.design, window.features, window.counts
    if not settings.scope.allows("patterns"):
        return None
    found = Search()
    if counts.judgements:
        variables = variables_of(settings, design, features)
        factors = factors_of(design, window.factors, variables)
        by_reviewer = "reviewer" in counts.decisions.profiles
        sample = draw(window.con, design, variables, by_reviewer=by_reviewer, factors=factors)
        found = search_sample(design, sample, observe(design, counts.decisions))
    reasons = [_REASON.format(own.name) for own in settings.features if settings.is_reason(own.name)]
    return replace(found, feature_notes=(*reasons, *(feature.note for feature in features if feature.note)))


def search_sample(design: Design, sample: Sample, observation: Observation) -> Search:
    finding, fewest = sample.finding, max(design.min_group, _FEWEST_ROWS)
    choices = [
        own for name, values in sample.values.items() if (own := choices_of(sample.variables[name], values[finding]))
    ]
    targets, notes = targets_of(design, sample, observation)
    proposed = []
    for target in targets:
        if usable := [own for own in choices if own.variable.source not in target.barred]:
            proposed.append((target, _rules(target, usable, finding, fewest)))
    judge = Judge(sample, proposed, fewest)
    patterns = [_measure(own, design, observation) for own in judge.confirmed()]
    patterns = [own for own in patterns if not any(_retells(own, other) for other in patterns)]
    return Search(
        patterns=tuple(sorted(patterns, key=lambda pattern: (-_weight(pattern), pattern.sentence))),
        variables=tuple(own.variable.name for own in choices),
        kinds=tuple(dict.fromkeys(target.kind for target, _ in proposed)),
        found_on=int(finding.sum()),
        confirmed_on=int((~finding).sum()),
        notes=(*notes, *[_UNSURE] * judge.only_hard_when_unsure, *[_RISK] * judge.only_risk),
    )


def _rules(target: Target, choices: Sequence[Choices], finding: Mask, fewest: int) -> list[Rule]:
    """Sought at like risk too, where the risk's own slope cannot take up every round."""
    rules: dict[frozenset[object], Rule] = {}
    for rate in (target.rate, *([target.at_like_risk(finding).rate] if target.risk else [])):
        for rule in propose(choices, rate.rows[finding], rate.event[finding], rate.strata[finding], fewest):
            rules.setdefault(shape(rule), rule)
    return list(rules.values())


def _measure(found: Confirmed, design: Design, observation: Observation) -> Pattern:
    target = found.target
    figures, other, advised = (
        found.contrast(rate).comparison() if rate else None
        for rate in (target.rate, target.other_party, target.against_advice)
    )
    assert figures
    both_err = target.subject == "human" and other is not None and _keeps_pace(other, figures)
    leans = both_err and found.leans()
    # With one decision observed, people's errors are just the outcomes. With referral, people saw other cases.
    comparable = observation.only_decision is None and not (design.automatic and target.subject == "model")
    pattern = Pattern(
        sentence="",
        kind=target.kind,
        conditions=found.rule,
        subject=target.subject,
        among=target.among,
        figures=figures,
        other_party=other if comparable else None,
        against_advice=advised,
        predicted=found.predicted,
        hard_cases=both_err and not leans,
        observed_only=observation.selection is not None and target.kind != "override",
        p_value=found.p_value,
        chose=target.chose,
    )
    like_scores = "model" in design.scores and target.subject != "human"
    outside = "elsewhere" + (" at like risk" if target.matched else " at like scores" * like_scores)
    referred = design.automatic and target.subject != "model"
    return replace(
        pattern, sentence=wording.sentence(pattern, outside, leans=leans, referred=referred), outside=outside
    )


def _keeps_pace(other: SegmentRates, own: SegmentRates) -> bool:
    """Whether the other party's rate is clearly raised, by at least half as many points."""
    clear = other.ci_low > other.elsewhere if other.ratio_low is None else other.ratio_low > 1
    return clear and other.rate - other.elsewhere >= (own.rate - own.elsewhere) / 2


def _retells(own: Pattern, other: Pattern) -> bool:
    """Hard cases can be described in endless ways, and the simplest will do."""
    shared = {condition.feature for condition in own.conditions} & {condition.feature for condition in other.conditions}
    simpler = len(other.conditions) < len(own.conditions)
    return own.hard_cases and other.hard_cases and own.kind == other.kind and simpler and bool(shared)


def _weight(pattern: Pattern) -> float:
    return pattern.figures.excess / (4 if pattern.hard_cases else 1)
