"""Prediction-powered inference: the mean that labels would give on all cases, from a sample and a model's guess at each."""

import math

from empath_audit.stats.intervals import Z

#: With fewer, nothing is estimated.
MIN_LABELS = 50


def more_labels_needed(labels: int, half_width: float | None, precision: float, floor: float = 0.0) -> int | None:
    """How many further labels, drawn like these, would bring an interval's half-width down to `precision`.

    `floor` is the half-width that would remain with no error from the labels; None is returned if it is too wide.
    Without a `half_width`, the plan is for the worst case: a rate of one half, and a judge that is no help.
    """
    if half_width is None:
        return max(math.ceil((Z / 2 / precision) ** 2), MIN_LABELS, labels) - labels
    if half_width <= precision:
        return 0
    if floor >= precision:
        return None
    return math.ceil(labels * (half_width**2 - floor**2) / (precision**2 - floor**2)) - labels
