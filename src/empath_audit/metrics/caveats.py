"""Sentences on how one set of figures must be read."""

from collections.abc import Iterator

from empath_audit.metrics.counts import AUTOMATIC, MIN_REVIEWERS, Counts
from empath_audit.metrics.design import FINAL, Design
from empath_audit.metrics.results import Selection
from empath_audit.prose import counted, share

#: Past this share of cases that contradict themselves, `case_id` may not name a case at all.
INCONSISTENT_SHARE = 0.01

_SELECTION = {
    "declared": "Outcomes are known only after certain {} decisions.",
    "detected": "Outcomes are known clearly more often after some {} decisions than after others.",
    "pending": "Outcomes are still arriving, and so far more of them after some {} decisions than after others.",
    "incomplete": "Many cases that are old enough for an outcome have none.",
}


def selection_in_brief(selection: Selection | None) -> str:
    heads = {"pending": "Outcomes are still arriving", "incomplete": "Many outcomes are missing"}
    return heads.get(selection or "", "Outcomes depend on the decision")


def caveats(design: Design, counts: Counts, selection: Selection | None) -> Iterator[str]:
    if design.automatic and counts.cases:
        yield from _referred(design, counts)
    if design.weighted:
        uneven = " A case whose rows differ in weight has the smallest." * design.cases_repeat
        yield (
            "The log is a weighted sample, and every figure estimates that of all cases. n counts sampled rows, so a "
            "rate is not a share of n. Intervals, and what is a small sample, follow the size that the rows are worth "
            f"once their weights are allowed for.{uneven}"
        )
    if counts.cases < counts.judgements:
        yield (
            f"The {counts.judgements:,} judgements concern {counted(counts.cases, 'case')}. Figures of the model alone "
            "count each case once. The others count each judgement, and their intervals allow for shared cases."
        )
    if "reviewer" in counts.decisions.profiles:
        yield (
            f"Intervals of figures that involve people allow for differences between the {counts.reviewers:,} "
            "reviewers, so they also hold for other reviewers like them."
        )
    elif counts.reviewers:
        yield (
            f"The log has {counted(counts.reviewers, 'reviewer')}, and it takes the equal of {MIN_REVIEWERS} evenly "
            "loaded ones to tell how reviewers vary. Intervals of figures that involve people hold for these "
            "reviewers only."
        )
    if counts.inconsistent_cases:
        yield (
            f"In {counted(counts.inconsistent_cases, 'case')}, the rows disagree on the model's decision, its score, a "
            "group or the outcome. Figures of the model alone count each version of such a case, and treat "
            "conflicting outcomes as unknown."
        )
    if selection:
        cause = _SELECTION[selection].format(FINAL if FINAL in design.subjects or not design.has("human") else "human")
        yield f"{cause} Every figure that involves the outcome holds for the observed cases only."


def _referred(design: Design, counts: Counts) -> Iterator[str]:
    referred = counts.cases - int(counts.decisions.cells.filter(slicing=0, human=AUTOMATIC)["n"].sum())
    extent = "in the sample" if design.weighted else f"({share(referred, counts.cases)})"
    yield (
        f"People saw {referred:,} of {counted(counts.cases, 'case')} {extent}. They are compared with the model on "
        "these referred cases only, which says nothing of how they would decide the others. The model's own figures "
        "cover all cases, so they are not comparable with people's."
    )
    if counts.cases < counts.judgements:
        yield (
            "The log does not say whose decision took effect where several people judged a case. Rates of the final "
            "decision count each judgement, so such a case weighs more than an automatic one."
        )
