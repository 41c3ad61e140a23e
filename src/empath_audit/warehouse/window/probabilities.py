"""The columns of `judgements` for groups known by probability."""

from empath_audit import sql
from empath_audit.ingest.fields import probability_fields
from empath_audit.metrics.design import ProbableAttribute
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.places import NO_PLACE

#: A probability is held as a whole number of these. It fits four bytes, and the product of two fits eight.
CERTAIN = 10**9


def probable_attributes(settings: Settings) -> tuple[ProbableAttribute, ...]:
    return tuple(
        ProbableAttribute(name, tuple(own.probabilities), own.reference, own.area is not None)
        for name, own in settings.probable_groups.items()
    )


def probability_columns(settings: Settings) -> dict[str, str]:
    """With the SQL of each: p0_0, p0_1... for the first such attribute's groups, and p0_area."""
    columns, macros = {}, sql.macros("proxies/macros")
    for index, name in enumerate(settings.probable_groups):
        for place, field in enumerate(probability_fields(settings, name)):
            if field.probability_of:
                columns[f"p{index}_{place}"] = macros.held(field.stored, CERTAIN)
            else:
                columns[f"p{index}_area"] = macros.area_code(field.stored, sorted(NO_PLACE))
    return columns
