"""Which end of a difference between groups is the worse one to be at."""

from typing import Literal

from empath_audit.metrics.design import Design

End = Literal["low", "high"]

#: Where a positive decision is wanted, where it is unwanted, and where the settings do not say.
_WORSE: dict[str, tuple[End | None, End | None, End | None]] = {
    "impact_ratio": ("low", "low", "low"),
    "adjusted_ratio": ("low", "low", "low"),
    "accuracy_gap": ("low", "low", "low"),
    "selection_rate_gap": ("low", "high", None),
    "tpr_gap": ("low", "high", "low"),
    "fpr_gap": ("low", "high", "high"),
    "ppv_gap": (None, "low", "low"),
}


def worse_end(design: Design, metric: str) -> End | None:
    """Of the rate that the metric compares. None if the log cannot say."""
    wanted, unwanted, unsaid = _WORSE.get(metric, (None, None, None))
    positive = (design.positive,)
    return wanted if design.favourables == positive else unwanted if design.unfavourables == positive else unsaid
