"""The metrics of ratings on a scale."""

from functools import partial

from empath_audit.metrics.definition import Definition

_JACKKNIFE = "Jackknife over cases, and over reviewers where there are enough"
_scale = partial(Definition, interval=_JACKKNIFE, unit="number")

METRICS = {
    "weighted_kappa": _scale(
        "Weighted kappa",
        "1 − mean squared difference between two ratings of a case / the same if they were paired by chance",
        "Agreement on a scale beyond chance: 1 is complete and 0 is none. Large misses and a steady offset both count.",
    ),
    "icc": _scale(
        "Intraclass correlation",
        "ICC(2,1): two-way random effects, one rater, absolute agreement",
        "The share of the variation in ratings that comes from the cases, not from who rated them.",
    ),
    "pearson": _scale(
        "Pearson correlation",
        "Covariance of the two ratings / the product of their standard deviations",
        "Whether the ratings rise and fall together. It can be 1 although one side always rates higher.",
    ),
    "spearman": _scale(
        "Spearman correlation",
        "Pearson correlation of the ranks, with ties at their mid-rank",
        "Whether both sides put the cases in the same order.",
    ),
    "mae": _scale(
        "Mean absolute error",
        "Mean size of the difference between the two ratings",
        "How many points apart the two ratings are, on average.",
    ),
    "mean_difference": _scale(
        "Mean difference",
        "Mean of model minus person, or of rater minus reference",
        "A steady offset, in points of the scale. Errors in opposite directions cancel.",
    ),
    "lower_limit_of_agreement": _scale(
        "Lower limit of agreement",
        "Mean difference − 1.96 standard deviations of the differences",
        "About 95% of single differences lie between the two limits, if differences are bell-shaped.",
    ),
    "upper_limit_of_agreement": _scale(
        "Upper limit of agreement",
        "Mean difference + 1.96 standard deviations of the differences",
        "With the lower limit, how far off the rating of one case can be.",
    ),
    "spread_ratio": _scale(
        "Spread ratio",
        "Standard deviation of the model's ratings / of people's, or of the rater's / of the reference",
        "Below 1, ratings crowd together and the extremes are missed. A less noisy rater is also a little below 1.",
    ),
    "inter_rater_kappa": _scale(
        "Weighted kappa among people",
        "1 − mean squared difference within a case / the same between any two ratings by different people",
        "How far two people agree on one case. It is the yardstick for the model's weighted kappa with a person.",
    ),
    "inter_rater_icc": _scale(
        "Intraclass correlation among people",
        "ICC(2,1) over the cases that several people rated; not everyone need rate every case",
        "How reliable one person's rating is. It is the yardstick for the model's ICC with a person.",
    ),
    "krippendorff_alpha_interval": _scale(
        "Krippendorff's alpha, interval level",
        "1 − mean squared difference between people on the same case / the same between any two of their ratings",
        "How far people agree on a case, in points of the scale. The ordinal alpha uses only the ratings' order.",
    ),
    "construct_collapse": _scale(
        "Construct collapse",
        "R(model, person) − R(person, person), where R is the mean correlation between two raters on different "
        "constructs / that on the same construct",
        "Above 0, the model blurs states that people tell apart into one signal.",
    ),
    "generation_gap": _scale(
        "Generation gap",
        "The model's mean absolute error on texts that people wrote − that on texts that a model wrote",
        "Above 0, the model recognises a model's portrayals of a state better than it measures people.",
    ),
    "mae_human_texts": _scale(
        "Error on texts that people wrote",
        "Mean absolute error against the reference, in the bands of the reference that have texts of both origins",
        "An input of the generation gap.",
    ),
    "mae_model_texts": _scale(
        "Error on texts that a model wrote",
        "Mean absolute error against the reference, reweighted to the bands of the texts that people wrote",
        "An input of the generation gap.",
    ),
}
