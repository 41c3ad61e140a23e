"""Applies a trust policy: whom to follow in each case, should the person and the model disagree."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from empath_audit.proposals.log_columns import labels, meets, numbers

FOLLOW_MODEL, FOLLOW_PERSON, SECOND_REVIEW = "follow the model", "follow the person", "second review"


def apply(body: Mapping[str, Any], frame: pl.DataFrame) -> pl.Series:
    """Each row's advice, from the first rule that it meets. A row that meets none gets a second review."""
    advised = (pl.when(_met(body, rule, frame)).then(pl.lit(rule["advice"])) for rule in body["rules"])
    return pl.select(advice=pl.coalesce(*advised, pl.lit(SECOND_REVIEW))).to_series()


def _met(body: Mapping[str, Any], rule: Mapping[str, Any], frame: pl.DataFrame) -> pl.Series:
    met = meets(rule["conditions"], frame)
    return met & _chose(body["human"], rule["person_chose"], frame) if "person_chose" in rule else met


def _chose(human: Mapping[str, Any], name: str, frame: pl.DataFrame) -> pl.Series:
    if "values" in human:
        return labels(human, frame).replace_strict(human["values"], default="") == name
    score = numbers(human, frame)
    positive = score >= human["at_least"] if "at_least" in human else score > human["above"]
    return pl.Series(positive == (name == human["positive"])).fill_null(False)
