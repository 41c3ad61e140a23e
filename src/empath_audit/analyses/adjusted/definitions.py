"""The metrics that hold each group against a reference group, raw and on like cases."""

from functools import partial

from empath_audit.metrics.definition import DECISION, DIFFERENCE, Definition

_raw = partial(Definition, discloses=DECISION, observed_only=False, compares_groups=True, closed_form=True)
_adjusted = partial(Definition, observed_only=False, compares_groups=True, closed_form=True)
_STANDARDISED = "With strata alone, {} from the two standardised rates. With factors, doubly robust and normal"
_SIDE = "With strata alone, Wilson at the size that the strata are worth. With factors, from the model's variance"

METRICS = {
    "reference_ratio": _raw(
        "Ratio to the reference",
        "A group's favourable rate / the reference group's",
        "1 means that a group gets the favourable decision as often as the reference group, which is the one "
        "declared or else the largest. It is raw: it makes no allowance for differences between their cases.",
        "MOVER, for a ratio of two rates",
        "number",
    ),
    "reference_difference": _raw(
        "Difference from the reference",
        "A group's favourable rate minus the reference group's",
        "Below 0, a group gets the favourable decision less often than the reference group. It is raw too.",
        DIFFERENCE,
        "points",
    ),
    "adjusted_ratio": _adjusted(
        "Adjusted ratio",
        "A group's favourable rate / the reference group's on the same mix of cases; for a whole attribute, the "
        "lowest of those ratios and their inverses",
        "1 means that a group fares as the reference group does on cases that are alike in the strata and factors. "
        "It allows for nothing else, and a factor can itself carry discrimination, so read it beside the raw ratio. "
        "Groups are compared with the reference only, not with each other.",
        _STANDARDISED.format("MOVER") + ". For a whole attribute, simultaneous over its groups",
        "number",
        limited_by="impact_ratio",
    ),
    "adjusted_difference": _adjusted(
        "Adjusted difference",
        "A group's favourable rate minus the reference group's on the same mix of cases",
        "The part of the raw difference that the strata and factors do not account for.",
        _STANDARDISED.format("Newcombe's"),
        "points",
    ),
    "compared_rate": _adjusted(
        "Rate on compared cases",
        "A group's favourable rate, on its cases that could be compared with the reference group's",
        "The top of the adjusted ratio. It is the group's favourable rate unless some of its cases were left out.",
        _SIDE,
        "share",
    ),
    "expected_rate": _adjusted(
        "Expected rate",
        "The reference group's favourable rate on a group's mix of cases",
        "The bottom of the adjusted ratio: the rate that a group would have if its cases were decided as the "
        "reference group's like cases were.",
        _SIDE,
        "share",
    ),
    "overlap": _adjusted(
        "Overlap",
        "The share of a group's cases that have like cases in the reference group",
        "How much of a group the adjusted figures speak for. Under 80% they are not given.",
        "None: it describes this log",
        "share",
    ),
    "e_value": _adjusted(
        "E-value",
        "R + √(R × (R − 1)), where R is the adjusted ratio or, below 1, its inverse",
        "To explain the adjusted gap away, something that was not allowed for would have to be this many times as "
        "common in one group, and make a decision this many times as likely, or be stronger in one way if weaker in "
        "the other. Near 1, very little would do.",
        "The E-values of the adjusted ratio's interval. The lower end is 1 if that interval holds 1",
        "number",
    ),
    "mantel_haenszel_ratio": _adjusted(
        "Mantel-Haenszel ratio",
        "Σ(a × m / t) / Σ(c × n / t) over strata, where a of a group's n cases and c of the reference group's m were "
        "favourable, and t = n + m",
        "The ratio to the reference within strata, pooled as if it were the same in each. It takes no account of "
        "factors, and opposite gaps in two strata can cancel.",
        "Normal on the log scale, with the variance of Greenland and Robins",
        "number",
    ),
    "conditional_demographic_disparity": _adjusted(
        "Conditional demographic disparity",
        "Among the cases of a group and the reference group, the group's share of unfavourable decisions minus its "
        "share of favourable ones, averaged over strata by their size",
        "Above 0, a group has more than its share of refusals within strata. It takes no account of factors, and "
        "it is small for a small group however that group is treated.",
        "Newcombe's, from the two standardised shares",
        "points",
    ),
}
