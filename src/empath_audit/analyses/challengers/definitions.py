"""The metrics that set a challenger against the model. Its own rates and ratios are defined with every decider's."""

from functools import partial

from empath_audit.metrics.definition import DECISION, Definition, rate

_PAIRED = "Paired: Clopper-Pearson, generalised to the mean of each case's change"
_RATIOS = "Paired, each group's part added as Newcombe does, over every group that may be the highest"

_share = partial(rate, discloses=DECISION, observed_only=False)
_points = partial(Definition, interval=_PAIRED, unit="points", closed_form=True)
_ratio = partial(Definition, interval=_RATIOS, unit="number", closed_form=True, observed_only=False)

METRICS = {
    "scored_share": _share(
        "Scored by the challenger",
        "Cases that the model and the challenger both decided / cases that the model decided",
        "How much of the log a comparison rests on. It may not hold for the other cases.",
    ),
    "swapped_share": _share(
        "Decided otherwise",
        "Cases where the challenger and the model differ / cases that both decided",
        "How many decisions of the model the challenger would change.",
    ),
    "swapped_in_share": _share(
        "Swapped in",
        "Cases that only the challenger favours / cases that both decided",
        "Who would gain the favourable decision. Its events are their number.",
    ),
    "swapped_out_share": _share(
        "Swapped out",
        "Cases that only the model favours / cases that both decided",
        "Who would lose the favourable decision. Its events are their number.",
    ),
    "swapped_in_accuracy": rate(
        "Rightly swapped in",
        "Cases where the challenger matches the outcome / cases swapped in that have an outcome",
        "Where only approval reveals an outcome, these are just the cases that people let through against the model.",
    ),
    "swapped_out_accuracy": rate(
        "Rightly swapped out",
        "Cases where the challenger matches the outcome / cases swapped out that have an outcome",
        "How often the challenger would have been right to refuse where the model did not.",
    ),
    "favourable_rate_change": _points(
        "Change in favourable rate",
        "The challenger's favourable rate minus the model's, on the cases that both decided",
        "Swapped in less swapped out. Favouring more cases tends to lift every ratio by itself.",
        observed_only=False,
    ),
    "accuracy_change": _points(
        "Change in accuracy",
        "The challenger's accuracy minus the model's, on the cases that both decided and that have an outcome",
        "Above 0, the challenger is right more often. Undefined where having an outcome depends on a decision.",
    ),
    **{
        f"accuracy_change_{end}": _points(
            f"Change in accuracy, at {word}",
            f"The change in accuracy if the {who} were right wherever the two differ and the outcome is not known",
            "Given where outcomes depend on a decision. The true change lies between the least and the most.",
            observed_only=False,
        )
        for end, word, who in (("min", "least", "model"), ("max", "most", "challenger"))
    },
    "impact_ratio_change": _ratio(
        "Change in impact ratio",
        "The challenger's impact ratio minus the model's, on the cases that both decided, each against its own highest "
        "group. With no group, the change in the lowest ratio",
        "Above 0, the group is closer to the highest. The ratios are raw, and no limit is applied to a challenger.",
    ),
    "impact_ratio_change_at_same_rate": _ratio(
        "Change in impact ratio at the model's rate",
        "The same, with the challenger's score cut so that it favours as many cases as the model",
        "What is left of a change once approving more, or fewer, is taken out.",
    ),
}
