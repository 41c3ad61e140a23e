"""A threshold policy: what it holds, and the decisions that it gives."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from empath_audit.analyses.thresholds.study import Study
from empath_audit.ingest.paths import natural_key
from empath_audit.proposals.log_columns import meets, numbers, spec_of
from empath_audit.settings.model import Settings
from empath_audit.text import fold


def body_of(study: Study, settings: Settings) -> dict[str, Any]:
    score, positive = settings.columns.score, settings.positive_index
    assert score is not None and positive is not None
    body: dict[str, Any] = {
        "score": spec_of(score, settings) | ({"range": list(score.bounds)} if score.bounds else {}),
        "positive": settings.class_names[positive],
        "negative": settings.class_names[1 - positive],
        "single": study.single,
    }
    if study.recommended == "per_group" and study.attribute and study.per_group:
        body["group"] = spec_of(settings.groups[study.attribute], settings)
        # A proposal's id follows from this order, and approvals are recorded by id.
        names = sorted(study.per_group, key=lambda name: (natural_key(fold(name)), name))
        body["per_group"] = {name: study.per_group[name] for name in names if name not in study.on_single}
    return body


def apply(body: Mapping[str, Any], frame: pl.DataFrame) -> pl.Series:
    """The positive class at or above the row's cut, and null without a score."""
    scores = numbers(body["score"], frame)
    positive: pl.Series = scores >= body["single"]
    for name, cut in body.get("per_group", {}).items():
        renamed = {value: fold(own) for value, own in body["group"].get("values", {}).items()}
        test = body["group"] | {"group": True, "values": renamed, "op": "==", "value": fold(name)}
        positive = (scores >= cut).zip_with(meets([test], frame), positive)
    classes = {True: body["positive"], False: body["negative"]}
    return positive.replace_strict(classes, default=None, return_dtype=pl.String).alias("decision")
