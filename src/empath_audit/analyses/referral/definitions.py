"""The metrics on cases that no person saw."""

from functools import partial

from empath_audit.metrics.definition import COMPLETE, DRAWS, PAIRED, Definition, gap, rate

_rate = partial(rate, discloses=PAIRED, observed_only=False)

METRICS = {
    "automatic_share": _rate(
        "Automatic share",
        "Cases that no person saw / cases",
        "How much of the process runs without people. Figures on people say nothing about these cases.",
    ),
    "unreviewed_unfavourable_share": _rate(
        "Refused with no person involved",
        "Cases that no person saw and the model refused / cases",
        "How many of all cases were refused by the model alone. It does not say whether those refusals were right.",
    ),
    "unreviewed_unfavourable_gap": gap(
        "Gap in refusals with no person involved",
        "share refused with no person involved",
        "How much more often one group is refused by the model alone. It makes no allowance for real differences "
        "between their cases.",
        discloses=PAIRED,
        observed_only=False,
    ),
    "referred_favourable_rate": _rate(
        "Favourable rate on referred cases",
        "Favourable decisions / referred rows with both a human and a model decision",
        "People and the model on the very same cases. Where the two differ by group, the review made the difference.",
    ),
    "review_effect": Definition(
        "Effect of review on accuracy",
        "(Only the human right − only the model right) / all cases with a model decision and an outcome",
        "What review of the referred cases adds to the accuracy of the whole process, against leaving every case to "
        "the model. It does not say what reviewing more cases would add.",
        DRAWS,
        "points",
        discloses=COMPLETE,
        artefact_for="pair",
    ),
}
