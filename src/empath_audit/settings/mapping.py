"""How the log's columns were read, in words, so that a reader of the report can check it."""

from collections.abc import Iterator

from empath_audit.settings.columns import BandedColumn, Column, DecisionColumn, LabelColumn
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.referral import RouteColumn


def mapping_of(settings: Settings) -> dict[str, list[str]]:
    """For each role and attribute, the column that fills it, then the rules for reading its values."""
    groups: dict[str, Column] = {f"group: {name}": column for name, column in settings.observed_groups.items()}
    for name, group in settings.probable_groups.items():
        groups |= {f"group: {name}, probability of {label}": column for label, column in group.probabilities.items()}
        groups |= {f"group: {name}, area": group.area} if group.area else {}
    features = {f"feature: {column.name}": column for column in settings.searched_features}
    slots = settings.layout.slots if settings.layout and settings.layout.wide else []
    rated = {f"{s.construct}: {s.role}{f' {s.rater + 1}' if s.rater else ''}": s.column for s in slots}
    mapped = settings.columns.mapped() | rated | groups | features
    mapped |= {f"stratum: {column.name}": column for column in settings.strata}
    mapped |= {f"factor: {column.name}": column for column in settings.factors}
    mapped |= {f"stage: {stage.name}": stage.decision for stage in settings.stages}
    for name, challenger in settings.challengers.items():
        mapped |= {f"challenger: {name}, {key}": column for key, column in challenger.columns.items()}
    mapped |= {"automatic": settings.automatic} if isinstance(settings.automatic, RouteColumn) else {}
    totals = {
        f"{name}: items": [", ".join(total.sum_of), f"blanks: {total.blanks}"]
        for name, total in settings.constructs.items()
        if total.sum_of
    }
    return {role: list(_rules(column)) for role, column in mapped.items()} | totals


def _rules(column: Column) -> Iterator[str]:
    yield column.name
    if isinstance(column, LabelColumn):
        yield from (f"“{value}” read as “{meaning}”" for value, meaning in column.values.items())
        yield from (f"“{value}” read as missing" for value in column.missing)
    if isinstance(column, RouteColumn):
        yield from (f"“{value}” read as seen by no person" for value in column.values)
    if isinstance(column, DecisionColumn) and column.clip:
        yield "clipped to its scale"
    if isinstance(column, BandedColumn) and column.bins:
        yield f"cut at {', '.join(f'{edge:g}' for edge in column.bins)}"
