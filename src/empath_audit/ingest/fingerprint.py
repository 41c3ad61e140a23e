"""Fingerprints of how a source is read, derived from the settings' model.

Every setting counts unless it is listed here, so one that is added has its source read again by default. Defaults stay
out, so that a release which adds a setting leaves stored fingerprints as they were.
"""

from collections.abc import Collection, Mapping
from typing import Any

from empath_audit.ingest.fields import CHALLENGER, Field, SourceKind, fields_of, key_of
from empath_audit.ingest.scales import off_scale
from empath_audit.settings.columns import SettingsModel
from empath_audit.settings.model import Settings, digest
from empath_audit.settings.sources import PLACE_KEYS, Source

# Of a column: what is applied to the stored values when a period is counted, and what also decides which rows are bad.
# Stored ids are keyed where they lie, so that needs no source either.
_COLUMN_LATER = {"at_least", "above", "bins", "kind", "randomised", "reference", "keyed"}
_COLUMN_RULES = {"values", "range", "probability"}

# Of a source: how its bytes are found, decoded and kept. Any other key may change which rows there are.
_SOURCE_OPTIONS = {"encoding", "delimiter", "sheet", "mode"}
_SOURCE_COVERED = {*PLACE_KEYS, *_SOURCE_OPTIONS, "query", "decimal", "tables", "expectations"}

# Of the audit: what bears on no stored row, and what `digests` covers through the fields or by name.
_LATER = {
    *("system", "synthetic", "workspace", "output", "periods", "outcome_observed_when", "min_group", "limits"),
    *("thresholds", "tone", "retention", "schedule", "alerts", "exports", "learning", "declarations", "dask"),
    "outcome_matures_after",
}
_COVERED = {
    *("sources", "classes", "positive", "favourable", "key", "columns", "groups", "features", "behaviour", "scope"),
    *("scale", "constructs", "timezone", "max_bad_share", "strata", "factors", "automatic", "stages"),
    "challengers",
}
_SCALE_KNOWN = {"min", "max", "bands", "cutoff"}
_CONSTRUCT_KNOWN = {"scale", "human", "model", "outcome", "sum_of", "blanks", "reliability"}


def digests(
    settings: Settings, kind: SourceKind, source: Source, sides: Mapping[str, str]
) -> tuple[str, str, str, str]:
    """The `identity`, `lineage`, `mapping` and `whole` of a `SourceFingerprint`."""
    fields = fields_of(settings, kind)

    def parsing(*roles: str) -> list[Any]:
        return [(field.stored, _parsing(field)) for field in fields if not roles or field.role in roles]

    identity = digest(parsing(*key_of(settings, kind)))
    lineage = digest([identity, source.query, parsing("updated_at", "outcome"), *_others(source, _SOURCE_COVERED)])
    mapping = digest([lineage, parsing(), source.decimal])
    gated = [field for field in fields if field.role != CHALLENGER]
    rules = [field.column.model_dump(include=_COLUMN_RULES, exclude_defaults=True) for field in gated]
    if layout := settings.layout:
        rules.append({"scales": off_scale(layout, [field.stored for field in fields], kind)})
    options = source.model_dump(include=_SOURCE_OPTIONS, exclude_defaults=True)
    whole = [mapping, rules, options, sides, settings.class_names, settings.timezone, settings.max_bad_share]
    whole += _others(settings, _LATER | _COVERED) + _others(settings.scale, _SCALE_KNOWN)
    for name, rated in settings.constructs.items():
        whole += [(name, own) for own in _others(rated, _CONSTRUCT_KNOWN) + _others(rated.scale, _SCALE_KNOWN)]
    if any(field.kind == "flag" for field in fields):
        # Format 1 left `shown` and `withheld` out, so what it stored may have been read under any values.
        whole.append("shown")
    return identity, lineage, mapping, digest(whole)


def _parsing(field: Field) -> dict[str, Any]:
    applied = {"values"} if field.kind in ("rating", "word") else set()  # these are stored with `values` applied
    return field.column.model_dump(exclude=_COLUMN_LATER | (_COLUMN_RULES - applied), exclude_defaults=True)


def _others(model: SettingsModel | None, listed: Collection[str]) -> list[Any]:
    """The keys that are set and not `listed`, as a list that is empty if there are none."""
    others = model and model.model_dump(mode="json", exclude=set(listed), exclude_defaults=True)
    return [others] if others else []
