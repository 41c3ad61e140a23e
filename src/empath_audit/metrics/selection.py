"""Whether having an outcome depends on the decision, and which figures that makes meaningless."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from empath_audit.metrics.ageing import TOLERATED
from empath_audit.metrics.counts import Tally
from empath_audit.metrics.definition import Definition
from empath_audit.metrics.design import FINAL, Design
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
FEWEST_MATURE = 30
#: What the accuracy difference could be, whatever the outcomes that are not known.
BOUNDS = ("accuracy_difference_min", "accuracy_difference_max")

_TOO_FEW_MATURE = f"Fewer than {FEWEST_MATURE} cases are old enough for their outcomes to count."
WITH_YOUNG = "Cases younger than outcome_matures_after count here as having no outcome."
_ARTEFACT = (
    'Outcomes are known only where {} decision was "{}", so this figure would reflect that rule and not the quality '
    "of the decisions."
)
_HUMAN, _MODEL = pl.col("human"), pl.col("model")
_TOOK_EFFECT = pl.when(_HUMAN >= 0).then(_HUMAN).otherwise(_MODEL)


def rests_on_outcomes(metric: str, definition: Definition) -> bool:
    """On what they were, and not merely on whether they are known."""
    return definition.observed_only or metric in BOUNDS


def is_void(reason: pl.Expr) -> pl.Expr:
    """Whether this is a reason that `Observation.screen` gives, to every group alike, for a figure to be undefined."""
    return (reason == _TOO_FEW_MATURE) | reason.str.starts_with(_ARTEFACT.partition("{")[0])


@dataclass(frozen=True)
class Observation:
    selection: Selection | None = None
    only_decision: str | None = None  # the one human decision that outcomes are known for, if there is just one
    #: Each subject whose decision is fixed wherever an outcome is known, with the reason to give.
    fixed: Mapping[str, str] = field(default_factory=dict)
    few_mature: bool = False
    some_young: bool = False

    def screen(self, figure: FigureSet, definition: Definition) -> FigureSet:
        """Undefined, if the figure would only reflect which outcomes can be seen.

        What is an artefact for people is one for any other subject whose decision is fixed in the same way.
        """
        if self.few_mature and rests_on_outcomes(figure.metric, definition):
            return figure.undefined(_TOO_FEW_MATURE)
        if self.some_young and figure.metric == "outcome_coverage":
            return replace(figure, note=WITH_YOUNG)
        of_pair = figure.subject == "pair"
        reason = self.fixed.get("human" if of_pair else figure.subject)
        if reason is None or definition.artefact_for != ("pair" if of_pair else "human"):
            return figure
        return figure.undefined(reason)


def observe(design: Design, decisions: Tally, funnel: Mapping[str, Tally] | None = None) -> Observation:
    """`funnel` is that of the `Counts`. Without it, a funnel's outcomes are selective only if that is declared."""
    found = replace(_by_decision(design, decisions, funnel), few_mature=design.few_mature)
    if decisions.mature:  # a case that is too young for an outcome does not lack one
        everyone, mature = (own.cells.filter(slicing=0) for own in (decisions, decisions.mature))
        found = replace(found, some_young=mature["n"].sum() < everyone["n"].sum())
        if not found.fixed:
            stages = {subject: own.mature or own for subject, own in (funnel or {}).items()}
            found = replace(found, selection=_by_decision(design, decisions.mature, stages).selection)
        lacking = mature.filter(outcome=-1)["n"].sum() > TOLERATED * int(mature["n"].sum())
        if lacking and not (found.selection or design.few_mature):
            found = replace(found, selection="incomplete")
    return replace(found, selection="pending") if design.outcomes_pending and found.selection == "detected" else found


def _by_decision(design: Design, decisions: Tally, funnel: Mapping[str, Tally] | None) -> Observation:
    if not design.has_outcome or design.labelled:  # chance chose the cases of a labelled sample
        return Observation()
    coverage = {subject: _coverage(design, own, pl.col("decision")) for subject, own in (funnel or {}).items()}
    if "human" in design.deciders:
        coverage["human"] = _coverage(design, decisions, _HUMAN)
    if not design.stages and (design.automatic or design.outcome_observed_when):
        coverage[FINAL] = _coverage(design, decisions, _TOOK_EFFECT)
    deciding = [coverage[subject] for subject in ("human", FINAL) if subject in coverage]
    if not (design.outcome_observed_when or any(map(_is_uneven, deciding))):
        return Observation()
    only = {
        subject: design.classes[int(rate.events.argmax())]
        for subject, rate in coverage.items()
        if np.count_nonzero(rate.events) == 1
    }
    whose = {"human": "the human", FINAL: "the final"}
    fixed = {subject: _ARTEFACT.format(whose.get(subject, "this stage's"), name) for subject, name in only.items()}
    if FINAL in fixed and _model_decided(design, decisions):
        fixed["model"] = fixed[FINAL]
    return Observation("declared" if design.outcome_observed_when else "detected", only.get("human"), fixed)


def _is_uneven(coverage: Rate) -> bool:
    made, observed = np.flatnonzero(coverage.precision.n), np.flatnonzero(coverage.events)
    if len(made) < 2 or not len(observed):
        return False
    return len(observed) == 1 or ratio_intervals(coverage, made, made[:0])[1].min() < _CLEARLY_LOWER


def _model_decided(design: Design, decisions: Tally) -> bool:
    """Whether the model's own decision chose most of the cases that have an outcome.

    Where people saw them all, its error rates are those on the cases that people let through. Where it decided alone,
    none of its refusals is ever seen, and the rates would mostly measure how few cases were referred.
    """
    seen = decisions.cells.filter(pl.col("outcome") >= 0, _MODEL >= 0, slicing=0)
    if design.stages:
        return seen["model"].n_unique() == 1
    size = "weight" if "weight" in seen.columns else "n"
    return 2 * seen.filter(_HUMAN < 0)[size].sum() > seen[size].sum()


def _coverage(design: Design, counted: Tally, decision: pl.Expr) -> Rate:
    """The share of outcomes known, with the classes of this decision as the groups."""
    cells = counted.cells.filter(decision >= 0, slicing=0).with_columns(key=decision).sort("key", *counted.columns)
    profiles = {kind: own.filter(decision >= 0).with_columns(key=decision) for kind, own in counted.profiles.items()}
    size = len(design.classes)
    groups = Groups(0, "decision", design.classes, np.arange(size), np.ones(size, dtype=bool), {"key": 1})
    by_class = Cells(groups, replace(counted, cells=cells, profiles=profiles))
    return Rate.of(by_class, (by_class["outcome"] >= 0, np.ones(len(by_class.n), dtype=bool)))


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
