"""Judges proposed rules on the half of the cases that had no part in finding them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from empath_audit.analyses.patterns.contrast import CLEAR, LEAST_RATIO, Contrast
from empath_audit.analyses.patterns.discovery import Rule, shape
from empath_audit.analyses.patterns.like_risk import fair_comparison
from empath_audit.analyses.patterns.rules import Condition
from empath_audit.analyses.patterns.sample import Sample
from empath_audit.analyses.patterns.targets import Target, TargetRate
from empath_audit.stats.arrays import Mask, ratio

#: The chance of reporting any false pattern, shared among all rules and their shorter forms.
FALSE_ALARMS = 0.01
_FEWEST_EVENTS = 10
_NESTED, _SHARPER, _ALIKE = 0.75, 1.5, 0.6
#: The conditions that hard cases meet anyway, by the source of their variable.
_DOUBT = {("score", "uncertainty", ">"), ("trace", "confidence", "<="), ("trace", "response_seconds", ">")}


@dataclass(frozen=True, eq=False)
class Confirmed:
    target: Target
    rule: Rule
    segment: Mask
    rows: Mask  # those held out, where the rule can be told
    statistic: float
    p_value: float
    predicted: float | None

    def contrast(self, rate: TargetRate) -> Contrast:
        return Contrast(rate.among(self.rows), self.segment)

    def leans(self) -> bool:
        """Whether people err more in this direction only, where the model errs more in the other one too.

        The model always errs more where it is unsure, so its rate alone would make every such rule a hard case.
        """
        target = self.target
        if not (target.mirror and target.model_mirror and self.contrast(target.model_mirror).raised(LEAST_RATIO)):
            return False
        own, mirror = self.contrast(target.rate), self.contrast(target.mirror)
        return not mirror.raised() and own.log_ratio().exceeds(mirror.log_ratio()) <= CLEAR


class Judge:
    def __init__(self, sample: Sample, proposed: Sequence[tuple[Target, Sequence[Rule]]], fewest: int) -> None:
        self._sample, self._proposed, self._fewest = sample, proposed, fewest
        self._tests = sum(2 ** len(rule) - 1 for _, rules in proposed for rule in rules)
        self.only_hard_when_unsure = False  # a rule on doubt was set aside for that reason
        self.only_risk = False  # a rule was set aside because the cases' risk accounts for it

    def confirmed(self) -> list[Confirmed]:
        found: list[Confirmed] = []
        for target, rules in self._proposed:
            shortened = dict.fromkeys(filter(None, (self._shorten(target, rule) for rule in rules)))
            found += _merge(self._sample, [own for rule in shortened if (own := self._test(target, rule))])
        return _merge_blind_spots(found)

    def _held_out(self, rule: Rule) -> Mask:
        return self._sample.knows(rule) & ~self._sample.finding

    def _marks_doubt(self, condition: Condition) -> bool:
        return (self._sample.variables[condition.feature].source, condition.feature, condition.op) in _DOUBT

    def _compared(self, target: Target, rule: Rule, rows: Mask, segment: Mask) -> Target | None:
        variables = [self._sample.variables[condition.feature] for condition in rule]
        found = fair_comparison(target, {own.source for own in variables}, rows, segment, self._fewest)
        if found is None and Contrast(target.rate.among(rows), segment).raised(LEAST_RATIO):
            self.only_risk = True
        return found

    def _shorten(self, target: Target, rule: Rule) -> Rule:
        """Without the conditions that add nothing to the others, or only trim a few rows from them."""
        sample, doubts = self._sample, []
        for condition in rule:
            others = tuple(other for other in rule if other != condition)
            rows, segment = self._held_out(rule) & sample.meets(others), sample.meets([condition])
            own = Contrast(target.rate.among(rows), segment)
            trims = bool(others) and own.n > _NESTED * (own.n + own.n_elsewhere)
            compared = None if trims else self._compared(target, (condition,), rows, segment)
            fair = Contrast(compared.rate.among(rows), segment) if compared else None
            doubt = fair.test()[1] if fair and fair.ratio >= LEAST_RATIO else 1.0
            unsure = self._marks_doubt(condition)
            mirror = target.mirror if unsure and own.raised(LEAST_RATIO) else None
            if mirror and _both_ways(own, mirror.among(rows), segment):
                self.only_hard_when_unsure, doubt = True, 1.0
            doubts.append((doubt, others))
        doubt, others = max(doubts, key=lambda pair: pair[0])
        if doubt <= CLEAR:
            return rule
        return self._shorten(target, others) if others else ()

    def _test(self, target: Target, rule: Rule) -> Confirmed | None:
        rows, segment = self._held_out(rule), self._sample.meets(rule)
        if not (compared := self._compared(target, rule, rows, segment)):
            return None
        target = compared
        own = Contrast(target.rate.among(rows), segment)
        statistic, p_value = own.test()
        enough = min(own.n, own.n_elsewhere) >= self._fewest and own.events >= _FEWEST_EVENTS
        if not enough or own.ratio < LEAST_RATIO or p_value * self._tests > FALSE_ALARMS:
            return None
        if not all(Contrast(part.among(rows), segment).raised() for part in target.parts):
            return None
        predicted = None
        if target.predicted is not None:
            inside = target.rate.rows & rows & segment
            chances = target.predicted[inside]
            excess = target.rate.event[inside].sum() - chances.sum()
            if excess <= 0 or ndtr(-ratio(excess, np.sqrt((chances * (1 - chances)).sum()), np.inf)) > CLEAR:
                return None
            predicted = float(chances.mean())
        return Confirmed(target, rule, segment, rows, statistic, p_value * self._tests, predicted)


def _both_ways(own: Contrast, mirror_rate: TargetRate, segment: Mask) -> bool:
    """Whether the opposite error rises about as much, which is difficulty and not a lean."""
    mirror = Contrast(mirror_rate, segment)
    if mirror.test()[1] > CLEAR:
        return False
    return max(own.difference().exceeds(mirror.difference()), own.log_ratio().exceeds(mirror.log_ratio())) > CLEAR


def _merge(sample: Sample, found: Sequence[Confirmed]) -> list[Confirmed]:
    """Drop a rule that another explains, and then one that only narrows a simpler one."""
    kept = sorted(found, key=lambda own: (own.statistic, -len(own.rule)))
    strongest = {shape(own.rule): own for own in kept}
    kept = [own for own in kept if own in strongest.values()]
    for own in list(kept):
        others = [other for other in kept if other is not own]
        if not all(own.contrast(own.target.rate.given(other.segment)).raised(LEAST_RATIO) for other in others):
            kept.remove(own)
    return [
        own for own in kept if not _narrows(sample, own, [other for other in kept if len(other.rule) < len(own.rule)])
    ]


def _narrows(sample: Sample, own: Confirmed, simpler: Sequence[Confirmed]) -> bool:
    wider = [other for other in simpler if (other.segment & own.segment).sum() >= _NESTED * own.segment.sum()]
    told = {condition.feature for other in wider for condition in other.rule}
    if all(condition.feature in told for condition in own.rule):
        return True
    # What is new must sharpen it. A tighter cut on the same feature does not count.
    rate = own.target.rate.among(sample.meets([condition for condition in own.rule if condition.feature in told]))
    return any(not own.contrast(rate.among(other.segment)).raised(_SHARPER) for other in wider)


def _merge_blind_spots(found: Sequence[Confirmed]) -> list[Confirmed]:
    """A blind spot is told once: for all decisions, unless it lies in only one of them."""
    spots = [own for own in found if own.target.kind == "model_blind_spot"]
    sided = [own for own in spots if own.target.chose]
    dropped = []
    for whole in (own for own in spots if not own.target.chose):
        alike = [
            own for own in sided if (own.segment & whole.segment).sum() >= _ALIKE * (own.segment | whole.segment).sum()
        ]
        one_sided = len({own.target.chose for own in alike}) == 1 and alike[0].statistic >= whole.statistic
        dropped += [whole] if one_sided else alike
    return [own for own in found if own not in dropped]
