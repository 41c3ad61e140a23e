"""An alternative's policy: what it holds, and the decisions that it gives. It reads no protected attribute."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.alternatives.rule import number_points
from empath_audit.errors import DataError
from empath_audit.proposals.log_columns import categories, labels, numbers, spec_of
from empath_audit.settings.columns import Column, LabelColumn, ScoreColumn
from empath_audit.settings.labels import UNRECOGNISED, Vocabulary
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Floats
from empath_audit.text import fold


def body_of(rule: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    [favourable] = settings.favourable_indexes
    body = {"favourable": settings.class_names[favourable], "unfavourable": settings.class_names[1 - favourable]}
    if "terms" in rule:
        columns: dict[str, Column] = {own.name: own for own in (*settings.features, *settings.factors)}
        terms = [spec_of(columns[term["column"]], settings) | dict(term) for term in rule["terms"]]
        return body | {"terms": terms, "cut": rule["cut"]}
    challenger = settings.challengers.get(rule.get("challenger", ""))
    if challenger and "score" not in rule:
        assert challenger.decision_column
        return body | {"decision": spec_of(challenger.decision_column, settings)}
    score: ScoreColumn | None = challenger.score_column if challenger else settings.columns.score
    assert score
    spec = spec_of(score, settings) | ({"range": list(score.bounds)} if score.bounds else {})
    return body | {"score": spec, "sign": rule["sign"], "cut": rule["cut"]}


def apply(body: Mapping[str, Any], frame: pl.DataFrame) -> pl.Series:
    """The favourable class at or above the cut. Null without a score or a decision, where the model's own stands."""
    if "decision" in body:
        approved = _decided(body, frame)
    elif "score" in body:
        approved = body["sign"] * numbers(body["score"], frame) >= body["cut"]
    else:
        approved = pl.Series(np.sum([_points(term, frame) for term in body["terms"]], 0).round(9) >= body["cut"])
    classes = {True: body["favourable"], False: body["unfavourable"]}
    return approved.replace_strict(classes, default=None, return_dtype=pl.String).alias("decision")


def _points(term: Mapping[str, Any], frame: pl.DataFrame) -> Floats:
    if "levels" not in term:
        return number_points(term, numbers(term, frame).cast(pl.Float64).to_numpy())
    levels = {fold(name): weight for name, weight in term["levels"].items()}
    # A table may hold a code as 7 or as 7.0, whichever the log did.
    twins = {
        name.removesuffix(".0") + end: own for name, own in levels.items() if _is_whole(name) for end in ("", ".0")
    }
    read = categories(term, frame)
    return read.replace_strict(twins | levels, default=term["otherwise"], return_dtype=pl.Float64).to_numpy()


def _is_whole(name: str) -> bool:
    return name.removeprefix("-").removesuffix(".0").isdecimal()


def _decided(body: Mapping[str, Any], frame: pl.DataFrame) -> pl.Series:
    spec = body["decision"]
    column = LabelColumn(name=spec["column"], values=spec.get("values", {}), missing=spec.get("missing", ()))
    vocabulary, read = Vocabulary((body["unfavourable"], body["favourable"]), column), labels(spec, frame)
    meanings = {label: vocabulary.meaning(label or None) for label in read.unique()}
    if UNRECOGNISED in meanings.values():
        raise DataError(f"Column '{column.name}' has values that are neither class. Correct or blank them.")
    return read.replace_strict(meanings, default=None, return_dtype=pl.Int8) == 1
