"""What is stored with a revision, so that an export shows its figures after the rows have changed or gone."""

import base64
import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from datetime import date
from typing import Any

import polars as pl

from empath_audit.analyses.registry import ANALYSES
from empath_audit.bundles.upgrades import upgraded
from empath_audit.ingest.accounting import Accounting, Clipped, Input, Rows, TotalCheck
from empath_audit.metrics.design import Attribute, Design, FunnelStage, Limit, ProbableAttribute, Score
from empath_audit.metrics.design_ratings import Construct, Ratings
from empath_audit.metrics.doubt import Doubt
from empath_audit.metrics.results import Results, with_todays_columns
from empath_audit.reports.content import Earlier, ReportInput, Restatement
from empath_audit.storage import parquet_bytes


@dataclass(frozen=True)
class Snapshot:
    """Aggregates of a whole period: no day, case or reviewer."""

    content: ReportInput
    counts: pl.DataFrame  # as in counts.csv
    #: The counts of formats that prescribe their own, by a digest of the choices that they were counted under.
    own_counts: Mapping[str, pl.DataFrame] = field(default_factory=dict)


#: Every class that a snapshot can hold, by the name that it is stored under. A class may move or be renamed, but its
#: stored name stays, and a new field needs a default.
CLASSES: dict[str, type] = {
    "filing.snapshot.Snapshot": Snapshot,
    "metrics.design.Attribute": Attribute,
    "metrics.design.Design": Design,
    "metrics.design.FunnelStage": FunnelStage,
    "metrics.design.Limit": Limit,
    "metrics.design.ProbableAttribute": ProbableAttribute,
    "metrics.design.Score": Score,
    "metrics.results.Analysis": Results,
    "ratings.design.Construct": Construct,
    "ratings.design.Ratings": Ratings,
    "reports.content.Earlier": Earlier,
    "reports.content.ReportInput": ReportInput,
    "reports.content.Restatement": Restatement,
    "warehouse.accounting.Accounting": Accounting,
    "warehouse.accounting.Clipped": Clipped,
    "warehouse.accounting.Doubt": Doubt,
    "warehouse.accounting.Input": Input,
    "warehouse.accounting.Rows": Rows,
    "warehouse.accounting.TotalCheck": TotalCheck,
    **{name: kind for analysis in ANALYSES for name, kind in analysis.stored.items()},
}
_STORED_NAMES = {kind: name for name, kind in CLASSES.items()}


def storable(content: ReportInput) -> ReportInput:
    return replace(content, results=_storable(content.results))


def _storable(results: Results) -> Results:
    details = tuple(detail for detail in results.details if type(detail) in _STORED_NAMES)
    return replace(results, details=details, people=results.people and _storable(results.people))


def pack(snapshot: Snapshot) -> bytes:
    """Compressed JSON with tables as Parquet. It follows the dataclasses, so a new field needs no code here."""
    return zlib.compress(json.dumps(_plain(snapshot)).encode())


def unpack(data: bytes) -> Snapshot:
    snapshot: Snapshot = _typed(json.loads(zlib.decompress(data), object_hook=upgraded))
    content, moved = snapshot.content, snapshot.content.restatement
    results = replace(content.results, figures=with_todays_columns(content.results.figures))
    moved = moved and replace(moved, moved=with_todays_columns(moved.moved))
    return replace(snapshot, content=replace(content, results=results, restatement=moved))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        own = {item.name: _plain(getattr(value, item.name)) for item in fields(value)}
        return {"class": _STORED_NAMES[type(value)].rsplit(".", 1), "fields": own}
    if isinstance(value, pl.DataFrame):
        return {"table": base64.b64encode(parquet_bytes(value)).decode()}
    if isinstance(value, date):
        return {"day": value.isoformat()}
    if isinstance(value, Mapping):
        return {"items": _plain(tuple(value.items()))}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value


def _typed(value: Any) -> Any:
    match value:
        case {"class": [module, name], "fields": own}:
            kind = CLASSES[f"{module}.{name}"]
            return kind(**{item.name: _typed(own[item.name]) for item in fields(kind) if item.name in own})
        case {"table": table}:
            return pl.read_parquet(io.BytesIO(base64.b64decode(table)))
        case {"day": day}:
            return date.fromisoformat(day)
        case {"items": items}:
            return dict(_typed(items))
        case list():
            return tuple(map(_typed, value))
    return value
