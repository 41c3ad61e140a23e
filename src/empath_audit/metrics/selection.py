"""Whether having an outcome depends on the human decision, and which figures that makes meaningless."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from empath_audit.metrics.counts import Tally
from empath_audit.metrics.definition import Definition
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.results import Selection
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.stats.arrays import Ints, Mask
from empath_audit.stats.contrasts import ratio_intervals
from empath_audit.stats.intervals import rate_interval

#: Coverage differs clearly when one decision's is, beyond chance, less than this share of another's.
_CLEARLY_LOWER = 0.95
_STRICT = 0.01


@dataclass(frozen=True)
class Observation:
    selection: Selection | None = None
    only_decision: str | None = None  # the one human decision that outcomes are known for, if there is just one

    def screen(self, figure: FigureSet, definition: Definition) -> FigureSet:
        """Undefined, if the figure would only reflect which outcomes can be seen."""
        if self.only_decision is None or figure.subject != definition.artefact_for:
            return figure
        return figure.undefined(
            f'Outcomes are known only where the human decision was "{self.only_decision}", '
            "so this figure would reflect that rule and not the quality of the decisions."
        )


def observe(design: Design, decisions: Tally) -> Observation:
    if not design.has_outcome or "human" not in design.deciders:
        return Observation("declared" if design.has_outcome and design.outcome_observed_when else None)
    coverage = _coverage(design, decisions)
    made, observed = np.flatnonzero(coverage.precision.n), np.flatnonzero(coverage.events)
    only = design.classes[observed[0]] if len(observed) == 1 else None
    if design.outcome_observed_when:
        return Observation("declared", only)
    if len(made) < 2 or not len(observed):
        return Observation()
    _, high = ratio_intervals(coverage, made, made[:0])
    return Observation("detected", only) if only is not None or high.min() < _CLEARLY_LOWER else Observation()


def _coverage(design: Design, decisions: Tally) -> Rate:
    """The share of outcomes known, with the human decisions as the groups."""
    size, tally = len(design.classes), decisions.keyed_by("human")
    cells = Cells(Groups(0, "human", design.classes, np.arange(size), np.ones(size, dtype=bool), {"human": 1}), tally)
    return Rate.of(cells, (cells["outcome"] >= 0, cells["human"] >= 0))


def depends_on_decision(deciders: Iterable[Ints], known: Mask, n: Ints) -> bool:
    """One decision's cases clearly have fewer outcomes than another's.

    Unlike `observe`, it looks at any decider and takes cases as independent, as proposals do.
    The arrays are by cell, of `n` cases each. A decider's holds a code for each class, and -1 for no decision.
    """
    for decided in deciders:
        sizes, seen = (np.bincount(decided + 1, own)[1:] for own in (n, n * known))
        if (made := sizes > 0).any():
            low, high = rate_interval(seen[made] / sizes[made], sizes[made], _STRICT)
            if high.min() < _CLEARLY_LOWER * low.max():
                return True
    return False
