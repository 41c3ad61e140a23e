"""The rates of one decision-maker."""

from functools import partial

from empath_audit.metrics.definition import DECISION, OUTCOME, rate

_decision_rate = partial(rate, discloses=DECISION, observed_only=False)
_outcome_rate = partial(rate, discloses=OUTCOME)
#: Among cases with one outcome. Where one decision alone reveals outcomes, people score 0 or 1 by that rule.
_conditional_rate = partial(rate, discloses=OUTCOME, artefact_for="human")

METRICS = {
    "selection_rate": _decision_rate(
        "Selection rate",
        "Positive decisions / decisions",
        "How often the positive class was chosen. It does not say whether those choices were right.",
    ),
    "favourable_rate": _decision_rate(
        "Favourable rate",
        "Favourable decisions / decisions",
        "How often people got the decision that they would want.",
    ),
    "accuracy": _outcome_rate(
        "Accuracy",
        "Decisions that match the outcome / decisions with a known outcome",
        "How often the decision proved right. When one outcome is rare, never predicting it also scores well.",
    ),
    "tpr": _conditional_rate(
        "True positive rate",
        "Positive decisions / cases with a positive outcome",
        "How many of the truly positive cases were caught. Also called recall or sensitivity.",
    ),
    "tnr": _conditional_rate(
        "True negative rate",
        "Negative decisions / cases with a negative outcome",
        "How many of the truly negative cases were recognised as such. Also called specificity.",
    ),
    "fpr": _conditional_rate(
        "False positive rate",
        "Positive decisions / cases with a negative outcome",
        "How many of the truly negative cases were wrongly called positive.",
    ),
    "fnr": _conditional_rate(
        "False negative rate",
        "Negative decisions / cases with a positive outcome",
        "How many of the truly positive cases were missed.",
    ),
    "ppv": _outcome_rate(
        "Positive predictive value",
        "Positive outcomes / positive decisions with a known outcome",
        "How far a positive decision can be trusted. Also called precision. It falls as positive cases get rarer.",
    ),
    "npv": _outcome_rate(
        "Negative predictive value",
        "Negative outcomes / negative decisions with a known outcome",
        "How far a negative decision can be trusted. It rises as positive cases get rarer.",
    ),
    "outcome_coverage": rate(
        "Outcome coverage",
        "Decisions with a known outcome / decisions",
        "How much of the log the error rates rest on. They may not hold for the cases without an outcome.",
        discloses=OUTCOME,
        observed_only=False,
    ),
}
