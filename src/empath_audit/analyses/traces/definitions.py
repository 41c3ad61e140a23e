"""The metrics of influence and of behavioural traces."""

from functools import partial

from empath_audit.metrics.definition import DIFFERENCE, DRAWS, MEAN, Definition, rate

_agreement_difference = partial(Definition, interval=DIFFERENCE, unit="points", observed_only=False)
_spread = partial(
    Definition, interval="Simultaneous Newcombe intervals over all pairs of bands", unit="points", closed_form=True
)

METRICS = {
    "agreement_when_model_wrong": rate(
        "Agreement when the model was wrong",
        "Rows where H = M / complete rows where M ≠ T",
        "How many of the model's errors people let through. Near 100%, review is no check: people either "
        "rubber-stamp, or go wrong on the same cases.",
    ),
    "quick_agreement_when_model_wrong": rate(
        "Agreement when the model was wrong, in very short reviews",
        "Rows where H = M / complete rows where M ≠ T and the review took under 10 seconds",
        "How many of the model's errors very short reviews let through. Cases that look easy are quick too.",
    ),
    "switch_rate": rate(
        "Switch rate",
        "Rows where H = M / rows where the first human decision differed from M",
        "How often people who first disagreed came round to the model. It does not say whether they should have.",
        observed_only=False,
    ),
    "relative_ai_reliance": rate(
        "Relative AI reliance",
        "Rows where H = M / rows where the first human decision differed from M, and M = T",
        "How often people took good advice. Higher is better, if they also refuse bad advice.",
    ),
    "relative_self_reliance": rate(
        "Relative self-reliance",
        "Rows where the first human decision stood / rows where it differed from M and matched T",
        "How often people refused bad advice. Higher is better, if they also take good advice.",
    ),
    "advice_effect": Definition(
        "Gain in accuracy after advice",
        "Accuracy of the final human decision minus that of the first, on rows with both and an outcome",
        "Above 0, people decided better after seeing the model. Second thoughts may have helped too.",
        DRAWS,
        "points",
    ),
    "weight_of_advice": Definition(
        "Weight of advice",
        "Mean of (final score − first score) / (model's score − first score), each row kept within 0 and 1, without "
        "rows where the first score equals the model's",
        "How far people moved their estimate toward the model's: 0 is not at all, and 1 is all the way.",
        MEAN,
        "number",
        observed_only=False,
    ),
    "advice_agreement_effect": _agreement_difference(
        "Agreement gained by showing the advice",
        "Agreement where the advice was shown minus agreement where it was withheld",
        "How much more people agree with the model when they see it. It shows a cause only if the split was random.",
    ),
    "agreement_drift": _agreement_difference(
        "Change in agreement",
        "Agreement in the later half of the days minus agreement in the earlier half",
        "Whether people and the model grew more alike. A better model or easier cases would also raise it.",
    ),
    "adjusted_agreement_drift": _agreement_difference(
        "Adjusted change in agreement",
        "The change in agreement within each kind of case, averaged with Mantel-Haenszel weights",
        "Above 0, people agreed more than before at the same decision and score of the model. A change in the model, "
        "the cases or the staff could still explain it.",
    ),
    "median_response_seconds": Definition(
        "Median review time, in seconds",
        "The time within which half of the reviews were done, to three significant digits",
        "How long a typical review took. It includes any time that a case was open and not looked at.",
        "Woodruff's, from the interval of a share of one half",
        "seconds",
        observed_only=False,
    ),
    "short_review_rate": rate(
        "Very short reviews",
        "Reviews that took under 10 seconds / reviews with a time",
        "How often a decision came within moments. Whether that is too fast depends on the task.",
        observed_only=False,
    ),
    "error_rate": rate(
        "Error rate",
        "Wrong decisions / human decisions with an outcome, in one band of a trace; for the model, on those rows",
        "When errors happen. The model does not tire or hurry, so if its rate rises too, the cases may be harder.",
    ),
    "error_rate_spread": _spread(
        "Spread of the error rate",
        "People's highest error rate in a band of a trace minus their lowest",
        "Whether errors go with the trace at all. It does not show that the trace causes them.",
    ),
    "override_rate": rate(
        "Override rate",
        "Rows where H ≠ M / rows with both decisions, in one band of a trace",
        "When people depart from the model. It does not say whether they were right to.",
        observed_only=False,
    ),
    "override_rate_spread": _spread(
        "Spread of the override rate",
        "The highest override rate in a band of a trace minus the lowest",
        "Whether overrides go with the trace at all. It does not show that the trace causes them.",
        observed_only=False,
    ),
    "overconfidence": Definition(
        "Overconfidence",
        "Mean stated chance that the decision is right, minus the share of those decisions that were right",
        "Above 0, surer than the results warrant; below 0, too modest. Opposite errors in different cases cancel out.",
        MEAN,
        "points",
    ),
    "leniency_spread": Definition(
        "Spread in leniency",
        "Standard deviation, between reviewers and beyond chance, of their favourable rate minus the rate expected "
        "for their kinds of case",
        "How far a typical reviewer is from the average. It allows for the model's decision and score, the outcome, "
        "and any factors, strata, features and groups. Other differences between caseloads count toward it.",
        "Q-profile, around the Paule-Mandel estimate",
        "points",
        observed_only=False,
    ),
    "krippendorff_alpha": Definition(
        "Krippendorff's alpha",
        "1 − disagreement between people on the same case / disagreement between any two of their judgements; "
        "nominal for classes, ordinal for a scale",
        "Whether a case gets the same decision whoever judges it: 1 is always, and 0 is no more than by chance. "
        "People can agree and all be wrong.",
        "Seeded Dirichlet draws over cases; for a scale, the jackknife",
        "number",
        observed_only=False,
    ),
}
