"""The words for people who labelled a sample. Nothing took effect by their word, so they overrode nothing."""

from collections.abc import Mapping
from dataclasses import replace

from empath_audit.metrics.definition import Definition

_WORDS = {
    "agreement": {"reading": "How often the label is the model's decision. A common class lifts it by chance."},
    "override_to_favourable": {
        "title": "Labelled favourable, where the model was not",
        "reading": "How often the model's unfavourable decision was too severe, if the labels are right.",
    },
    "override_to_unfavourable": {
        "title": "Labelled unfavourable, where the model was not",
        "reading": "How often the model's favourable decision was too lenient, if the labels are right.",
    },
    "override_accuracy": {
        "title": "People right when they differed",
        "reading": "How often the label matched the outcome where it differed from the model's decision.",
    },
    "override_rate": {"title": "Disagreement rate"},
    "override_rate_spread": {
        "title": "Spread of the disagreement rate",
        "formula": "The highest disagreement rate in a band of a trace minus the lowest",
        "reading": "Whether disagreements go with the trace at all. It does not show that the trace causes them.",
    },
}


def definition_of(definitions: Mapping[str, Definition], metric: str, *, labellers: bool) -> Definition:
    own = definitions[metric]
    return replace(own, **_WORDS[metric]) if labellers and metric in _WORDS else own  # type: ignore[arg-type]
