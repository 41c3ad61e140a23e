"""The metrics of a labelled sample. None follows from rounded counts, so a public version withholds them all."""

from functools import partial

from empath_audit.metrics.definition import RATE, Definition

_CORRECTED = "Wilson at the size that its variance is worth, allowing for errors too rare to be in the sample"
_BIAS = "The corrected figure's, turned round and rescaled to the variance of the difference"
_METHOD = "by PPI++ for a random sample, or else by weighting the labels within each of the model's decisions"

_figure = partial(Definition, closed_form=True, observed_only=False)

METRICS = {
    "corrected_rate": _figure(
        "Corrected rate",
        f"The share positive that labels would give on all cases that the model rated, {_METHOD}",
        "The true rate, if the labels are right, chance chose them, and none was used to tune the model.",
        _CORRECTED,
        "share",
    ),
    "corrected_mean": _figure(
        "Corrected mean",
        f"The mean rating that labels would give on all cases that the model rated, {_METHOD}",
        "The true mean, if the labels are right, chance chose them, and none was used to tune the model.",
        _CORRECTED,
        "number",
    ),
    "judge_bias": _figure(
        "Judge's bias",
        "The model's rate, or for ratings its mean, minus the corrected one",
        "Above 0, the model overstates. Errors in both directions cancel, so 0 does not mean that it is accurate.",
        _BIAS,
        "number",
    ),
    "judge_bias_at_cutoff": _figure(
        "Judge's bias at the cut-off",
        "The model's share of ratings at or above the cut-off, minus the corrected rate",
        "Above 0, the model screens too many cases as positive.",
        _BIAS,
        "points",
    ),
    "judge_bias_change": _figure(
        "Change in the judge's bias",
        "The bias in the later half of the cases, by day, minus that in the earlier half",
        "Away from 0, a trend in the model's own figure misleads. The model, the cases or the labellers have changed.",
        "Newcombe's, from the two halves' intervals",
        "number",
    ),
    "labels_only_rate": _figure(
        "Rate from the labels alone",
        "Positive labels / labelled cases that the model rated",
        "What the sample says with no help from the model.",
        RATE,
        "share",
    ),
    "labels_only_mean": _figure(
        "Mean from the labels alone",
        "The mean label of the labelled cases that the model rated",
        "What the sample says with no help from the model. Its interval can be too narrow for a very skewed scale.",
        "Student's t",
        "number",
    ),
    "labels_saved": _figure(
        "Labels that the judge was worth",
        "The variance of one label / the variance of the corrected figure, minus the labels; at least 0",
        "About how many further random labels would be as precise without the model.",
        "None",
        "count",
    ),
    "labels_needed": _figure(
        "Further labels needed",
        "Labels to add, drawn as these were, until the corrected interval would be twice the set precision wide",
        "A plan, from the errors seen so far. With few labels it is rough.",
        "None",
        "count",
    ),
}
