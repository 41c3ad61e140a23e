"""What a labeller is asked, and which of the stored verdicts are answers to it."""

import json
from collections.abc import Mapping

from empath_audit.metrics.design import reference_role
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import Scale
from empath_audit.text import fold

#: A verdict's `why`, by how its case was drawn.
DRAWN = {"random": "label_random", "by_model": "label_by_model"}


def reference_of(settings: Settings) -> str:
    return reference_role(settings.layout.raters if settings.layout else settings.columns.mapped())


def why_no_sample(settings: Settings) -> str | None:
    """For settings that have `labelled`."""
    columns, layout = settings.columns, settings.layout
    if not columns.case_id or columns.count:
        return "It needs one id for each case: map `columns.case_id`, and not `columns.count`."
    if reference_of(settings) not in (layout.raters if layout else columns.mapped()):
        return "Map `columns.human`, even if the log has no such column yet."
    if layout and columns.construct_ and not layout.constructs:
        return "List what is to be rated under `constructs`."
    return None


def counting(settings: Settings) -> tuple[str, ...]:
    """The `why` of the verdicts that are labels. A uniform sample is also one within each decision."""
    if not settings.labelled or why_no_sample(settings):
        return ()
    return tuple(dict.fromkeys([DRAWN[settings.labelled], DRAWN["random"]]))


def scales_asked(settings: Settings) -> dict[str, Scale]:
    """By construct, which is "" if it has no name. A total is added up from its items. Empty for classes."""
    if (layout := settings.layout) is None:
        return {}
    if not layout.constructs:
        return {"": layout.scale_of(None)}
    role = reference_of(settings)
    held = [name for name, own in layout.constructs.items() if own.columns(role) or not layout.wide]
    return {name: layout.scale_of(name) for name in held if not set(layout.constructs[name].sum_of) & set(held)}


def as_verdict(ratings: Mapping[str, float]) -> str:
    return json.dumps({fold(name): value + 0.0 for name, value in ratings.items()}, sort_keys=True)


def ratings_in(verdict: str, scales: Mapping[str, Scale]) -> dict[str, float]:
    """Those that today's scales ask for and allow."""
    try:
        given = json.loads(verdict)
        found = {name: float(given[fold(name)]) for name in scales if fold(name) in given}
    except (ValueError, TypeError):  # a class, from before the log held ratings
        return {}
    return {name: value for name, value in found.items() if scales[name].min <= value <= scales[name].max}
