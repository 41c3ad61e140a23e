"""Says how a sample was labelled, and holds the labelled cases against the settings. It changes no figure."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from empath_audit import sql
from empath_audit.analyses.sampling.likeness import follows_a_rule, leans, unlike_in_decision
from empath_audit.analyses.seam import Analysis, Counting, Derived, SharedCounts
from empath_audit.metrics.design import Design
from empath_audit.metrics.doubt import WHOLE_SCALE, Doubt, advising
from empath_audit.metrics.selection import observe
from empath_audit.metrics.slices import column
from empath_audit.prose import counted, listed, quoted, share
from empath_audit.warehouse.window.labels import label_shares

_FEW = 0.5  # without the setting, a sample is under this share of the cases
_SCORE_SHIFT, _DAY_SHIFT = 0.3, 0.5  # in standard deviations. The first half of the days alone gives 0.87
_MOST_NAMED = 4


@dataclass(frozen=True)
class LabelledCases:
    """Of the reference. Empty without `labelled`, unless the labels look like a sample."""

    cases: int = 0
    labelled: int = 0
    by_decision: tuple[tuple[str, int, int], ...] = ()  # each decision of the model: its cases, and those labelled
    unlike: bool = False  # in the model's decisions
    by_score: bool = False  # within a decision, they have other scores
    by_day: bool = False  # or come from other days

    @property
    def lacking(self) -> list[str]:
        return [name for name, _, labelled in self.by_decision if not labelled]

    @property
    def fractions(self) -> str:
        parts = [f"{n:,} of {cases:,} ({share(n, cases)}) for {quoted(name)}" for name, cases, n in self.by_decision]
        return listed(parts, most=_MOST_NAMED)


def _count(window: Counting) -> LabelledCases | None:
    con, design = window.con, window.design
    if not (design.labels and window.counts.judgements and (design.labelled or _may_be_a_sample(window))):
        return None
    every = label_shares(con, [design.reference])
    shifts = sql.select(con, "sampling/leans", labels=[design.reference])
    table = every.join(shifts, "model", maintain_order="left")
    cases, labelled = column(table, "cases"), column(table, "labelled")
    if table.is_empty():
        return None
    found = LabelledCases(
        int(every["cases"].sum()),
        int(every["labelled"].sum()),
        tuple((design.classes[model], *sizes) for model, *sizes in table.select("model", "cases", "labelled").rows()),
        unlike=bool(labelled.any()) and unlike_in_decision(cases, labelled),
        by_score=leans(table["score"].to_numpy(), labelled, _SCORE_SHIFT),
        by_day=leans(table["day"].to_numpy(), labelled, _DAY_SHIFT),
    )
    routed = found.by_score or (found.unlike and follows_a_rule(cases, labelled))
    return found if design.labelled or (0 < found.labelled < _FEW * found.cases and not routed) else None


def _may_be_a_sample(window: Counting) -> bool:
    """Many rows lack the reference, and neither a setting nor another warning says why."""
    design, counts = window.design, window.counts
    explained = design.automatic or design.stages or design.weighted or design.matures_after or design.unripe
    blank = counts.decisions.cells.filter(pl.col(design.reference) < 0, slicing=0)["n"].sum()
    if explained or int(blank) <= (1 - _FEW) * counts.cases:
        return False
    return observe(design, counts.decisions, counts.funnel).selection is None


def _derive(shared: SharedCounts, own: LabelledCases) -> Derived:
    design = shared.design
    return Derived(detail=own, doubts=list(_doubts(design, own)), caveats=[_how(design, own)] * bool(design.labelled))


def _how(design: Design, own: LabelledCases) -> str:
    said = f"{own.labelled:,} of {counted(own.cases, 'case')} were labelled"
    if not (design.sampled and own.labelled):
        return f"{said}."
    if not design.by_model:
        return f"{said}, drawn at random. Figures that use the labels rest on those, and the model's own on all cases."
    return (
        f"{said}, drawn within each of the model's decisions: {own.fractions}. Figures that use the labels are "
        "weighted to estimate those of all cases. Their n counts labelled rows, so such a rate is not a share of n."
    )


def _doubts(design: Design, own: LabelledCases) -> Iterator[Doubt]:
    roles = (design.reference, WHOLE_SCALE)
    what = "a label" if design.labelled else "an outcome" if design.has_outcome else "a human decision"
    if own.unlike and not design.by_model:
        other = "If the decision hides the outcome, set `outcome_observed_when`."
        other = other if design.has_outcome else "If the others took effect with no person, set `automatic`."
        yield advising(
            f"Whether a case has {what} goes with the model's decision: {own.fractions}. Figures that use "
            f"{'the labels' if design.labelled else 'them'} can be far from those of all cases.",
            "If a sample was drawn within each decision, set `labelled: by_model`."
            + f" {other}" * (not design.labelled),
            f"the cases with {what} are unlike the rest",
            roles,
        )
    if design.labelled and own.by_score:
        yield advising(
            "Within one of the model's decisions, the labelled cases have plainly other scores than the rest. Figures "
            "that use the labels assume that chance alone chose them there, and can be far from those of all cases.",
            "Label a sample that is drawn with no regard to the score.",
            "the labelled cases have other scores than the rest",
            roles,
        )
    if design.labelled and own.by_day:
        yield advising(
            "Some days' cases were labelled far more often than others'. Figures that use the labels hold for all "
            "cases only if the model and its cases stayed the same.",
            "Audit each stretch of labelling as a period of its own.",
            "the labels come mostly from some of the days",
            roles,
        )


ANALYSIS = Analysis[LabelledCases](
    "sampling",
    needs=("model",),
    count=_count,
    derive=_derive,
    stored={"sampling.LabelledCases": LabelledCases},
    weighted=True,
    by_model="own",
)
