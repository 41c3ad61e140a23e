"""Reads what a policy tests from a frame with the log's own columns, as the audit read it."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import duckdb
import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.patterns.rules import Condition
from empath_audit.errors import DataError
from empath_audit.ingest.values.numbers import number_sql
from empath_audit.metrics.design import UNKNOWN
from empath_audit.settings.columns import Column
from empath_audit.settings.model import Settings
from empath_audit.text import MISSING_WORDS, fold, fold_name
from empath_audit.warehouse.window.groups import band_names

Spec = Mapping[str, Any]


def spec_of(column: Column, settings: Settings) -> dict[str, Any]:
    """What a policy must remember in order to read this column."""
    kept = {"missing", "values", "bins"}
    spec = {"column": column.name} | column.model_dump(mode="json", include=kept, exclude_defaults=True)
    return spec | ({"decimal": decimal} if (decimal := settings.sources.decisions.decimal) else {})


def meets(conditions: Sequence[Spec], frame: pl.DataFrame) -> pl.Series:
    """A missing number meets no condition, and a missing category is `(unknown)`."""
    met = pl.repeat(True, len(frame), eager=True)
    for own in conditions:
        values = categories(own, frame) if isinstance(own["value"], str) else numbers(own, frame)
        if "range" in own:
            low, high = own["range"]
            values = (1 - (2 * ((values - low) / (high - low)) - 1).abs()).round(9)
        met &= values.to_frame("it").select(Condition("it", own["op"], own["value"]).expression()).to_series()
    return met


def numbers(spec: Spec, frame: pl.DataFrame) -> pl.Series:
    """A cell that is neither missing nor a number is refused, and so is a score outside its range."""
    column = _column(spec, frame)
    with closing(duckdb.connect()) as con:
        con.register("cells", column.to_frame().with_row_index("_row", 1))
        type_, decimal, missing = str(con.table("cells").types[1]), spec.get("decimal"), spec.get("missing", ())
        number = number_sql(con, "cells", column.name, type_, label="The table", decimal=decimal, missing=missing)
        read = sql.select(con, "proposals/numbers", number=number)
    if bad := read["bad"].sum():
        raise DataError(f"Column '{column.name}': {bad:,} of the cells are not numbers. Correct or blank them.")
    if "range" in spec and not read["value"].is_between(*spec["range"]).all():
        low, high = spec["range"]
        raise DataError(f"Column '{column.name}' has scores outside {low:g} to {high:g}. Give them on that scale.")
    return read["value"]


def labels(spec: Spec, frame: pl.DataFrame) -> pl.Series:
    """Folded, and blank where there is none."""
    text = _column(spec, frame).cast(pl.String).fill_null("")
    return text.replace({spelling: fold(spelling) for spelling in text.unique()})


def categories(spec: Spec, frame: pl.DataFrame) -> pl.Series:
    if bins := spec.get("bins"):
        values = numbers(spec, frame)
        bands = pl.Series(band_names(tuple(bins))).gather(np.searchsorted(bins, values.to_numpy(), side="right"))
        return bands.set(values.is_null(), UNKNOWN)
    absent = ["", *spec.get("missing", ()), *(() if spec.get("group") else MISSING_WORDS - {"none", "na"})]
    renamed = {fold(value): name for value, name in spec.get("values", {}).items()}
    return labels(spec, frame).replace(renamed | dict.fromkeys(map(fold, absent), UNKNOWN))


def _column(spec: Spec, frame: pl.DataFrame) -> pl.Series:
    for column in frame:
        if fold_name(column.name) == fold_name(spec["column"]):
            return column
    raise DataError(f"The policy reads the column '{spec['column']}', which the table lacks. Add it.")
