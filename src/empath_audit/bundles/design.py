"""The manifest's `design`: what `verify` needs to work figures out from counts."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from empath_audit.metrics.design import Attribute, Design, FunnelStage, Limit

_FORMAT_1 = (
    *("classes", "positive", "favourable", "deciders", "has_outcome"),
    *("outcome_observed_when", "min_group", "limits"),
)


def described(design: Design) -> dict[str, Any]:
    """A key that format 1 lacks is there only where it is set."""
    later = {
        "references": {own.name: own.reference for own in design.attributes if own.reference},
        "strata": [own.name for own in design.strata],
        "factors": design.factors,
        "automatic": design.automatic,
        "stages": [asdict(stage) for stage in design.stages],
        "challengers": design.challengers,
        "labelled": design.labelled,
        "sampled": design.sampled,
        "weighted": design.weighted,
        "matures_after": design.matures_after,
        "few_mature": design.few_mature,
        "further_limits": [asdict(limit) for limit in design.further_limits],
    }
    return {name: getattr(design, name) for name in _FORMAT_1} | {name: own for name, own in later.items() if own}


def format_of(design: Design) -> int:
    """The oldest that can hold it, so that the earliest release can verify as much as possible."""
    return 2 if len(design.favourables) > 1 or len(described(design)) > len(_FORMAT_1) else 1


def read_design(given: Mapping[str, Any], attributes: Iterable[str]) -> Design:
    """Its attributes and strata have no groups: the counts name those."""
    own = dict(given)
    references = own.pop("references", {})
    own["attributes"] = tuple(Attribute(name, (), references.get(name)) for name in attributes)
    own["strata"] = tuple(Attribute(name, ()) for name in own.get("strata", ()))
    own["stages"] = tuple(FunnelStage(**stage) for stage in own.get("stages", ()))
    own["stated_limits"] = tuple(Limit(**limit) for limit in own.pop("further_limits", ()))
    return Design(**own)
