"""Finds patterns on one half of a window's cases, and confirms and measures them on the other."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit import sql
from empath_audit.analyses.patterns import wording
from empath_audit.analyses.patterns.confirmation import Confirmed, Judge
from empath_audit.analyses.patterns.cuts import choices_of
from empath_audit.analyses.patterns.discovery import propose
from empath_audit.analyses.patterns.rules import Pattern, Search, SegmentRates
from empath_audit.analyses.patterns.sample import Sample, draw
from empath_audit.analyses.patterns.targets import targets_of
from empath_audit.analyses.patterns.variables import variables_of
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import Observation, observe
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.features import Feature

_FEWEST_ROWS = 30
_UNSURE = (
    "A rule on the model's uncertainty, low confidence or long reviews is not listed where people err more in both "
    "directions alike. That marks hard cases and no lean."
)


def search(
    con: sql.Connection, settings: Settings, design: Design, features: Sequence[Feature], counts: Counts
) -> Search | None:
    """Reads `judgements`. None if the scope does not permit it."""
    if not settings.scope.allows("patterns"):
        return None
    found = Search()
    if counts.judgements:
        variables = variables_of(settings, design, features)
        sample = draw(con, design, variables, by_reviewer="reviewer" in counts.decisions.profiles)
        found = search_sample(design, sample, observe(design, counts.decisions))
    return replace(found, feature_notes=tuple(feature.note for feature in features if feature.note))


def search_sample(design: Design, sample: Sample, observation: Observation) -> Search:
    finding, fewest = sample.finding, max(design.min_group, _FEWEST_ROWS)
    choices = [
        own for name, values in sample.values.items() if (own := choices_of(sample.variables[name], values[finding]))
    ]
    targets, notes = targets_of(design, sample, observation)
    proposed = []
    for target in targets:
        if usable := [own for own in choices if own.variable.source not in target.barred]:
            rate = target.rate
            proposed.append(
                (target, propose(usable, rate.rows[finding], rate.event[finding], rate.strata[finding], fewest))
            )
    judge = Judge(sample, proposed, fewest)
    patterns = [_measure(own, design, observation) for own in judge.confirmed()]
    patterns = [own for own in patterns if not any(_retells(own, other) for other in patterns)]
    return Search(
        patterns=tuple(sorted(patterns, key=lambda pattern: (-_weight(pattern), pattern.sentence))),
        variables=tuple(own.variable.name for own in choices),
        kinds=tuple(dict.fromkeys(target.kind for target, _ in proposed)),
        found_on=int(finding.sum()),
        confirmed_on=int((~finding).sum()),
        notes=(*notes, *[_UNSURE] * judge.only_hard_when_unsure),
    )


def _measure(found: Confirmed, design: Design, observation: Observation) -> Pattern:
    target = found.target
    figures, other, advised = (
        found.contrast(rate).comparison() if rate else None
        for rate in (target.rate, target.other_party, target.against_advice)
    )
    assert figures
    both_err = target.subject == "human" and other is not None and _keeps_pace(other, figures)
    leans = both_err and found.leans()
    pattern = Pattern(
        sentence="",
        kind=target.kind,
        conditions=found.rule,
        subject=target.subject,
        among=target.among,
        figures=figures,
        # With one decision observed, people's errors are just the outcomes.
        other_party=other if observation.only_decision is None else None,
        against_advice=advised,
        predicted=found.predicted,
        hard_cases=both_err and not leans,
        observed_only=observation.selection is not None and target.kind != "override",
        p_value=found.p_value,
        chose=target.chose,
    )
    return replace(pattern, sentence=wording.sentence(pattern, scored="model" in design.scores, leans=leans))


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
    """The events beyond the rate elsewhere, at the cautious end of the interval. Hard cases count a quarter."""
    figures = pattern.figures
    excess = figures.events * (1 - 1 / figures.ratio_low if figures.ratio_low else 1)
    return excess / 4 if pattern.hard_cases else excess
