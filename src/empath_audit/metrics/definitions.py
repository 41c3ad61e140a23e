"""Each metric, defined once. The manual and every report's method section are built from these."""

from empath_audit.metrics.definition import AUC, DRAWS, GAP, MEAN, Definition, gap, rate
from empath_audit.metrics.definitions_behaviour import BEHAVIOUR_METRICS
from empath_audit.metrics.definitions_ratings import JACKKNIFE, RATING_METRICS


def _term(title: str, first: str, second: str, reading: str) -> Definition:
    formula = f"KL({first}‖{second}) = Σ {first} · ln({first} / {second}) over classes, in nats, on complete rows"
    return Definition(title, formula, reading, DRAWS, "number")


#: In the order of `metrics.csv`. H, M and T are the human decision, the model's and the outcome.
DEFINITIONS: dict[str, Definition] = {
    "selection_rate": rate(
        "Selection rate",
        "Positive decisions / decisions",
        "How often the positive class was chosen. It does not say whether those choices were right.",
    ),
    "favourable_rate": rate(
        "Favourable rate",
        "Favourable decisions / decisions",
        "How often people got the decision that they would want.",
    ),
    "accuracy": rate(
        "Accuracy",
        "Decisions that match the outcome / decisions with a known outcome",
        "How often the decision proved right. When one outcome is rare, never predicting it also scores well.",
    ),
    "tpr": rate(
        "True positive rate",
        "Positive decisions / cases with a positive outcome",
        "How many of the truly positive cases were caught. Also called recall or sensitivity.",
    ),
    "tnr": rate(
        "True negative rate",
        "Negative decisions / cases with a negative outcome",
        "How many of the truly negative cases were recognised as such. Also called specificity.",
    ),
    "fpr": rate(
        "False positive rate",
        "Positive decisions / cases with a negative outcome",
        "How many of the truly negative cases were wrongly called positive.",
    ),
    "fnr": rate(
        "False negative rate",
        "Negative decisions / cases with a positive outcome",
        "How many of the truly positive cases were missed.",
    ),
    "ppv": rate(
        "Positive predictive value",
        "Positive outcomes / positive decisions with a known outcome",
        "How far a positive decision can be trusted. Also called precision. It falls as positive cases get rarer.",
    ),
    "npv": rate(
        "Negative predictive value",
        "Negative outcomes / negative decisions with a known outcome",
        "How far a negative decision can be trusted. It rises as positive cases get rarer.",
    ),
    "outcome_coverage": rate(
        "Outcome coverage",
        "Decisions with a known outcome / decisions",
        "How much of the log the error rates rest on. They may not hold for the cases without an outcome.",
    ),
    "impact_ratio": Definition(
        "Impact ratio",
        "A group's favourable rate / the highest group's; for a whole attribute, the lowest / the highest",
        "1 means that a group gets the favourable decision as often as the best-treated group. A low ratio is a "
        "reason to investigate. It does not prove discrimination, and a high one does not prove compliance.",
        "Simultaneous MOVER intervals for the ratios of all pairs of groups",
        "number",
    ),
    "selection_rate_gap": gap(
        "Selection rate gap",
        "selection rate",
        "How differently groups are selected. It makes no allowance for real differences between their cases.",
    ),
    "accuracy_gap": gap(
        "Accuracy gap",
        "accuracy",
        "How much more often one group gets a wrong decision than another. Equal accuracy can hide opposite errors.",
    ),
    "tpr_gap": gap(
        "True positive rate gap",
        "true positive rate",
        "How much more often truly positive cases are missed in one group than in another.",
    ),
    "fpr_gap": gap(
        "False positive rate gap",
        "false positive rate",
        "How much more often truly negative cases are called positive in one group than in another.",
    ),
    "ppv_gap": gap(
        "Predictive value gap",
        "positive predictive value",
        "Whether a positive decision means the same in every group. Where groups' outcomes differ, an imperfect "
        "decision-maker cannot close both this gap and the error rate gaps.",
    ),
    "equalized_odds_gap": Definition(
        "Equalized odds gap",
        "The larger of the true positive rate gap and the false positive rate gap",
        "The widest difference between groups in either kind of error. 0 means that cases with the same outcome "
        "are treated alike in every group.",
        f"{GAP}, for both rates at once",
        "points",
    ),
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
    ),
    "agreement": rate(
        "Agreement",
        "Rows where H = M / rows with both decisions",
        "How often people and the model decide alike. A good model gives high agreement, and so does rubber-stamping.",
    ),
    "kappa": Definition(
        "Cohen's kappa",
        "(Agreement − chance agreement) / (1 − chance agreement), with chance from each side's class shares",
        "Agreement beyond what two unrelated decision-makers would reach: 0 is none and 1 is total.",
        DRAWS,
        "number",
    ),
    "override_to_favourable": rate(
        "Overrides in the person's favour",
        "Favourable human decisions / the model's unfavourable decisions",
        "How often people said yes where the model said no. Compare groups to see who gets the benefit of the doubt.",
    ),
    "override_to_unfavourable": rate(
        "Overrides against the person",
        "Unfavourable human decisions / the model's favourable decisions",
        "How often people said no where the model said yes. Compare groups to see who is doubted.",
    ),
    "override_accuracy": rate(
        "Override accuracy",
        "Rows where H = T / complete rows where H ≠ M",
        "How often people were right when they departed from the model. With two classes, under half means that "
        "overrides added more errors than they removed.",
    ),
    "both_right": rate(
        "Both right",
        "Rows where H = T and M = T / complete rows",
        "Cases that either would have got right alone.",
    ),
    "contextual_gap": rate(
        "Contextual gap",
        "Rows where H = T and M ≠ T / complete rows",
        "Only the person was right, perhaps from knowing something that the model is not given, perhaps by luck.",
    ),
    "cognitive_correction": rate(
        "Cognitive correction",
        "Rows where M = T and H ≠ T / complete rows",
        "Only the model was right: following it would have avoided a human error.",
    ),
    "structural_error": rate(
        "Structural error",
        "Rows where H ≠ T and M ≠ T / complete rows",
        "Both were wrong, so neither can catch these for the other. The log cannot tell a shared bias from an "
        "unpredictable case.",
    ),
    "error_consistency": Definition(
        "Error consistency",
        "Cohen's kappa between H = T and M = T, on complete rows",
        "Whether both fail on the same cases. Near 1, one is no check on the other; near 0, their errors are "
        "unrelated.",
        DRAWS,
        "number",
    ),
    "accuracy_difference": Definition(
        "Accuracy difference",
        "The model's accuracy minus the humans', on the same complete rows",
        "Above 0 the model was right more often, below 0 people were. Every kind of error weighs the same.",
        DRAWS,
        "points",
    ),
    "accuracy_difference_min": Definition(
        "Accuracy difference, at worst for the model",
        "(Only the model right − only the human right − disagreements with no outcome) / rows with both decisions",
        "The accuracy difference if people were right in every disagreement whose outcome is unknown.",
        DRAWS,
        "points",
    ),
    "accuracy_difference_max": Definition(
        "Accuracy difference, at best for the model",
        "(Only the model right − only the human right + disagreements with no outcome) / rows with both decisions",
        "The accuracy difference if the model was right in every disagreement whose outcome is unknown.",
        DRAWS,
        "points",
    ),
    "empathic_divergence": Definition(
        "Empathic Divergence",
        "KL(H‖M) + KL(M‖T) − KL(H‖T) = Σ (M − H) · ln(M / T), in nats, over the class shares of complete rows",
        "Below 0, the model's mix of decisions is nearer to the mix of outcomes than the humans' is. Above 0, the "
        "model has a lean, and the verdict says whether it runs with the humans' or against it. It compares totals, "
        "not cases, so read it with the accuracy difference.",
        DRAWS,
        "number",
    ),
    "kl_human_model": _term(
        "Divergence of humans from the model",
        "H",
        "M",
        "How far the humans' mix of decisions is from the model's. It can be 0 while they differ on many cases.",
    ),
    "kl_model_truth": _term(
        "Divergence of the model from outcomes",
        "M",
        "T",
        "How far the model's mix of decisions is from the mix of outcomes. 0 does not mean that it is accurate.",
    ),
    "kl_human_truth": _term(
        "Divergence of humans from outcomes",
        "H",
        "T",
        "How far the humans' mix of decisions is from the mix of outcomes. 0 does not mean that they are accurate.",
    ),
    "empathy_index": Definition(
        "Empathy Index",
        "(1 − |difference in accuracy|) × (1 − |difference in accuracy gap|) between humans and model, on complete "
        "rows; overall, the lowest over the single attributes",
        "How alike people and the model are in accuracy and in how evenly it is spread over groups. Two equally "
        "poor and equally unfair decision-makers score 1, so read it with its four inputs. It shows no feeling or "
        "understanding.",
        "The extremes that the intervals of its inputs allow",
        "number",
    ),
    **BEHAVIOUR_METRICS,
    "complete_accuracy": rate(
        "Accuracy on complete rows",
        "Decisions that match the outcome / complete rows",
        "Accuracy of each side on exactly the same judgements. An input of the Empathy Index.",
    ),
    "complete_accuracy_gap": gap(
        "Accuracy gap on complete rows",
        "accuracy on complete rows",
        "The accuracy gap of each side on exactly the same judgements. An input of the Empathy Index.",
    ),
    **{name: Definition(*texts, JACKKNIFE, "number") for name, texts in RATING_METRICS.items()},
}
