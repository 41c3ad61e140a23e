"""Proposes rules from one half of the cases. Nothing here is evidence: the other half decides."""

from collections.abc import Iterator, Sequence

import numpy as np

from empath_audit.analyses.patterns.cuts import Choices
from empath_audit.analyses.patterns.rules import Condition
from empath_audit.stats.arrays import Floats, Ints, Mask, compress, ratio

MOST_CONDITIONS = 3
_ROUNDS, _BEAM, _BINS_PER_BAND = 4, 4, 4
#: In chi-squared: what a rule must reach, and what each further condition must add.
_WORTH_TESTING, _PER_CONDITION = 9.0, 10.0

Rule = tuple[Condition, ...]
_Picks = tuple[tuple[int, int], ...]  # each a variable, and one of its conditions


def propose(choices: Sequence[Choices], rows: Mask, event: Mask, strata: Ints, fewest: int) -> list[Rule]:
    """Single conditions get rounds of their own, or two effects that overlap would be found only in pieces."""
    at = np.flatnonzero(rows)
    beam = _Beam(choices, at, fewest)
    rules: dict[frozenset[object], Rule] = {}
    for depth in (1, MOST_CONDITIONS):
        for picks in beam.rounds(event[at], strata[at], depth):
            rule = tuple(choices[variable].conditions[condition] for variable, condition in picks)
            rules.setdefault(shape(rule), rule)
    return list(rules.values())


def shape(rule: Rule) -> frozenset[object]:
    """A rule apart from its cuts. A second cut through the same slope is the same finding."""
    return frozenset(own if own.op in ("==", "!=") else (own.feature, own.op) for own in rule)


class _Beam:
    def __init__(self, choices: Sequence[Choices], at: Ints, fewest: int) -> None:
        self._choices, self._fewest, self._rows = choices, fewest, len(at)
        self._bins = [own.bins[at].astype(np.intp) for own in choices]  # as `bincount` wants them

    def inside(self, picks: _Picks) -> Ints:
        inside = np.ones(self._rows, dtype=bool)
        for variable, condition in picks:
            inside &= self._choices[variable].holds[condition][self._bins[variable]]
        return np.flatnonzero(inside)

    def rounds(self, event: Mask, strata: Ints, depth: int) -> Iterator[_Picks]:
        """Each round takes the best rule and then allows for it, so that the next looks for something else."""
        for _ in range(_ROUNDS):
            expected = ratio(np.bincount(strata, event), np.bincount(strata), 0)[strata]
            if not (picks := self._best(event - expected, expected * (1 - expected), depth)):
                return
            yield picks
            strata = strata * 2
            strata[self.inside(picks)] += 1
            if all(self._choices[variable].variable.source == "score" for variable, _ in picks):
                # Errors tend to rise all along the uncertainty, and that one slope would take every round.
                bands = self._bins[picks[0][0]] // _BINS_PER_BAND
                strata = compress(strata * (int(bands.max()) + 1) + bands)[1]

    def _best(self, excess: Floats, variance: Floats, depth: int) -> _Picks:
        """Nothing if no rule is worth testing."""
        everything = range(len(self._choices))
        top: tuple[float, _Picks] = (0.0, ())
        beam = [top]
        for _ in range(depth):
            grown = {
                tuple(sorted(longer)): score
                for before, picks in beam
                for score, longer in self._extend(picks, everything, excess, variance)
                if score > before - _PER_CONDITION / 2
            }
            beam = sorted(((score, picks) for picks, score in grown.items()), reverse=True)[:_BEAM]
            top = max([top, *beam])
        for _ in range(len(top[1]) * (len(top[1]) > 1)):  # an early cut was placed without knowing the later ones
            (variable, _), *others = top[1]
            top = max(self._extend(tuple(others), [variable], excess, variance))
        return tuple(sorted(top[1])) if top[0] >= _WORTH_TESTING else ()

    def _extend(
        self, picks: _Picks, variables: Sequence[int], excess: Floats, variance: Floats
    ) -> list[tuple[float, _Picks]]:
        """The best further condition on each variable, with the score of the longer rule."""
        total, at = variance.sum(), self.inside(picks) if picks else slice(None)
        excess, variance = excess[at], variance[at]
        spent = sum(self._choices[variable].costs[condition] + _PER_CONDITION for variable, condition in picks)
        found = []
        for variable in variables:
            own, bins = self._choices[variable], self._bins[variable][at]
            n, above, spread = (
                (own.holds * np.bincount(bins, weights, own.holds.shape[1])).sum(axis=1)
                for weights in (None, excess, variance)
            )
            usable = (above > 0) & (n >= self._fewest) & (self._rows - n >= self._fewest)
            scores = np.where(usable, ratio(above**2 * total, spread * (total - spread), 0), 0) - own.costs - spent
            condition = int(scores.argmax())
            found.append((float(scores[condition]), (*picks, (variable, condition))))
        return found
