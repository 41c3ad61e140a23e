"""The metrics on where a judge errs. Their `attribute` is `feature:<name>`."""

from functools import partial

from empath_audit.metrics.definition import Definition

_TREND = "Student's t, from every case's verdict and the labels' residuals"
_RATE = "Wilson or Clopper-Pearson, on the number of cases that the labels are worth"
_NO_CAUSE = "Cases with the same reference can still differ in merit, so it shows no cause."

_own = partial(Definition, observed_only=False)

METRICS = {
    "leniency_trend": _own(
        "Leniency by a feature",
        "Among cases with the same reference, the rise in the model's rate of passing from the lowest third of a "
        "feature to the highest, on a straight line through its ranks. For a category, its most distinct level against "
        "the rest. To pass is to choose the favourable class, or else the positive one",
        f"Above 0, the model is more lenient at the high end. {_NO_CAUSE}",
        _TREND,
        "points",
    ),
    "false_pass_rate": _own(
        "False passes",
        "Cases that the model passes / cases that the reference fails, in one part of a feature's range",
        "Where the model is lenient. With `labelled`, it is an estimate for all cases.",
        _RATE,
        "share",
    ),
    "false_fail_rate": _own(
        "False fails",
        "Cases that the model fails / cases that the reference passes, in one part of a feature's range",
        "Where the model is severe. With `labelled`, it is an estimate for all cases.",
        _RATE,
        "share",
    ),
    "rating_trend": _own(
        "Rating by a feature",
        "As `leniency_trend`, for the model's rating, in points of the scale",
        f"Above 0, the model rates higher at the high end than the reference accounts for. {_NO_CAUSE}",
        _TREND,
        "number",
    ),
    "rating_residual": _own(
        "Rating against the usual",
        "Mean of the model's rating minus its usual rating of cases with that reference, in one part of a feature's "
        "range",
        "Where the model rates high or low. A bias that it has everywhere does not show here.",
        _TREND,
        "number",
    ),
}
