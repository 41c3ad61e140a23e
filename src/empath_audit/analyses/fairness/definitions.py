"""The metrics that compare groups."""

from functools import partial

from empath_audit.metrics.definition import DECISION, GAP, OUTCOME, Definition, gap

_outcome_gap = partial(gap, discloses=OUTCOME)
_error_gap = partial(gap, discloses=OUTCOME, artefact_for="human")

METRICS = {
    "impact_ratio": Definition(
        "Impact ratio",
        "A group's favourable rate / the highest group's; for a whole attribute, the lowest / the highest",
        "1 means that a group gets the favourable decision as often as the best-treated group. A low ratio is a "
        "reason to investigate. It does not prove discrimination, and a high one does not prove compliance.",
        "Simultaneous MOVER intervals for the ratios of all pairs of groups",
        "number",
        discloses=DECISION,
        observed_only=False,
        compares_groups=True,
        closed_form=True,
    ),
    "selection_rate_gap": gap(
        "Selection rate gap",
        "selection rate",
        "How differently groups are selected. It makes no allowance for real differences between their cases.",
        discloses=DECISION,
        observed_only=False,
    ),
    "accuracy_gap": _outcome_gap(
        "Accuracy gap",
        "accuracy",
        "How much more often one group gets a wrong decision than another. Equal accuracy can hide opposite errors.",
    ),
    "tpr_gap": _error_gap(
        "True positive rate gap",
        "true positive rate",
        "How much more often truly positive cases are missed in one group than in another.",
    ),
    "fpr_gap": _error_gap(
        "False positive rate gap",
        "false positive rate",
        "How much more often truly negative cases are called positive in one group than in another.",
    ),
    "ppv_gap": _outcome_gap(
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
        discloses=OUTCOME,
        artefact_for="human",
        closed_form=True,
    ),
}
