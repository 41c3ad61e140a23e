"""Sentences on how one set of figures must be read."""

from collections.abc import Iterator

from empath_audit.metrics.counts import MIN_REVIEWERS, Counts
from empath_audit.metrics.results import Selection
from empath_audit.prose import counted

#: Past this share of cases that contradict themselves, `case_id` may not name a case at all.
INCONSISTENT_SHARE = 0.01

_SELECTION = {
    "declared": "Outcomes are known only after certain human decisions.",
    "detected": "Outcomes are known clearly more often after some human decisions than after others.",
}


def caveats(counts: Counts, selection: Selection | None) -> Iterator[str]:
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
        yield f"{_SELECTION[selection]} Every figure that involves the outcome holds for the observed cases only."
