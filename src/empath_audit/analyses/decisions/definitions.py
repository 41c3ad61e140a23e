"""The rates of one decision-maker."""

from empath_audit.metrics.definition import DECISION, OUTCOME, rate

METRICS = {
    "selection_rate": rate(
        "Selection rate",
        "Positive decisions / decisions",
        "How often the positive class was chosen. It does not say whether those choices were right.",
        discloses=DECISION,
        observed_only=False,
    ),
    "favourable_rate": rate(
        "Favourable rate",
        "Favourable decisions / decisions",
        "How often people got the decision that they would want.",
        discloses=DECISION,
        observed_only=False,
    ),
    "accuracy": rate(
        "Accuracy",
        "Decisions that match the outcome / decisions with a known outcome",
        "How often the decision proved right. When one outcome is rare, never predicting it also scores well.",
        discloses=OUTCOME,
    ),
    "tpr": rate(
        "True positive rate",
        "Positive decisions / cases with a positive outcome",
        "How many of the truly positive cases were caught. Also called recall or sensitivity.",
        discloses=OUTCOME,
        artefact_for="human",
    ),
    "tnr": rate(
        "True negative rate",
        "Negative decisions / cases with a negative outcome",
        "How many of the truly negative cases were recognised as such. Also called specificity.",
        discloses=OUTCOME,
        artefact_for="human",
    ),
    "fpr": rate(
        "False positive rate",
        "Positive decisions / cases with a negative outcome",
        "How many of the truly negative cases were wrongly called positive.",
        discloses=OUTCOME,
        artefact_for="human",
    ),
    "fnr": rate(
        "False negative rate",
        "Negative decisions / cases with a positive outcome",
        "How many of the truly positive cases were missed.",
        discloses=OUTCOME,
        artefact_for="human",
    ),
    "ppv": rate(
        "Positive predictive value",
        "Positive outcomes / positive decisions with a known outcome",
        "How far a positive decision can be trusted. Also called precision. It falls as positive cases get rarer.",
        discloses=OUTCOME,
    ),
    "npv": rate(
        "Negative predictive value",
        "Negative outcomes / negative decisions with a known outcome",
        "How far a negative decision can be trusted. It rises as positive cases get rarer.",
        discloses=OUTCOME,
    ),
    "outcome_coverage": rate(
        "Outcome coverage",
        "Decisions with a known outcome / decisions",
        "How much of the log the error rates rest on. They may not hold for the cases without an outcome.",
        discloses=OUTCOME,
        observed_only=False,
    ),
}
