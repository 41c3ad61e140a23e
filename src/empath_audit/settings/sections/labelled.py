"""How the cases that have a human label or an outcome were chosen, where only a sample has one."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from empath_audit.settings.columns import Columns
from empath_audit.settings.scales import Layout
from empath_audit.settings.typed import AS_KEYWORD

#: The keys under which something other than chance decides which cases have a label, and what that is.
NOT_BY_CHANCE = {
    "outcome_observed_when": "the decision decides which cases have an outcome",
    "outcome_matures_after": "a case's age decides whether its outcome counts",
    "automatic": "routing decides which cases a person sees",
    "stages": "earlier stages decide which cases a person sees",
}


Labelled = Annotated[Literal["random", "by_model"] | None, AS_KEYWORD]


def labelled_problems(
    labelled: str, columns: Columns, layout: Layout | None, others: Mapping[str, object]
) -> Iterator[str]:
    """`others` holds the settings of `NOT_BY_CHANCE`."""
    has_model = "model" in layout.raters if layout else columns.decides("model")
    has_labels = set(layout.raters) - {"model"} if layout else columns.decides("human") or columns.outcome
    if not has_model:
        yield "labelled: it needs the model's decision or rating. Map `model`, or give columns.score a threshold"
    if not has_labels:
        yield "labelled: it needs the labels. Map `human` or `outcome` to their column, which is blank on other rows"
    for key in filter(others.get, NOT_BY_CHANCE):
        yield f"labelled: it says that chance chose the cases, but under `{key}` {NOT_BY_CHANCE[key]}. Remove one"
    if columns.weight:
        yield "labelled: it needs a log of all cases, and columns.weight says that this one is a sample. Remove one"
    if layout and labelled == "by_model":
        scales = filter(None, [layout.scale, *(rated.scale for rated in layout.constructs.values())])
        if all(scale.cutoff is None for scale in scales):
            yield "labelled: for ratings, `by_model` means on each side of the cut-off. Give the scale a `cutoff`"
