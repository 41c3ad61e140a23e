"""The metrics of a score."""

from empath_audit.metrics.definition import AUC, MEAN, Definition

METRICS = {
    "auc": Definition(
        "Area under the ROC curve",
        "Share of pairs of a positive and a negative case in which the positive one scores higher; ties count half",
        "How well the score ranks cases: 0.5 is chance and 1 is perfect. It says nothing of where the cut is set.",
        AUC,
        "number",
    ),
    "brier": Definition(
        "Brier score",
        "Mean of (probability − outcome)², with the outcome as 1 or 0",
        "How far the stated probabilities were from what happened; 0 is perfect. It is low for any rare outcome, "
        "so compare it only between cases with a similar share of positive outcomes.",
        MEAN,
        "number",
    ),
    "ece": Definition(
        "Expected calibration error",
        "Distance between mean probability and share positive in each of ten equal bins, averaged by bin count",
        "Whether a stated 70% comes true 70% of the time. Chance alone lifts it above 0 in a small sample, so "
        "only an interval that excludes 0 shows miscalibration.",
        "Normal bounds, with the lower one allowing for the noise that every bin adds",
        "number",
    ),
    "auc_against_human": Definition(
        "Score against the human decision",
        "Area under the ROC curve of the model's score, with the human decision in place of the outcome",
        "How closely the model ranks cases the way people decide them. Both could be wrong together.",
        AUC,
        "number",
        observed_only=False,
    ),
}
