"""Reads a bundle's tables, and works its figures out again from its counts."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.registry import ANALYSES
from empath_audit.analyses.reweighting import reweighted, sample_design, samples_of, stored_as
from empath_audit.analyses.run import shared_figures, tabulate
from empath_audit.analyses.seam import SharedCounts
from empath_audit.bundles.bounds import as_read
from empath_audit.bundles.counts import COUNTS, NO_PERSON, STAGE_COUNTS, STAGES, VARIABLES, file_of, with_weights
from empath_audit.bundles.design import read_design
from empath_audit.bundles.public.bands import BANDS
from empath_audit.bundles.public.figures import derive
from empath_audit.metrics.counts import AUTOMATIC, Counts, Tally
from empath_audit.metrics.design import UNKNOWN
from empath_audit.metrics.results import FIGURES, with_todays_columns
from empath_audit.metrics.slices import Groups
from empath_audit.storage import csv_bytes


def read_figures(data: bytes) -> pl.DataFrame:
    return _typed(with_todays_columns(as_read(pl.read_csv(io.BytesIO(data), infer_schema=False))), FIGURES)


def read_table(data: bytes, schema: pl.Schema) -> pl.DataFrame:
    cells = pl.read_csv(io.BytesIO(data), infer_schema=False)
    return _typed(cells, with_weights(schema, cells.columns))


def _typed(cells: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    return cells.select(
        pl.col(name) == "true" if kind == pl.Boolean else pl.col(name).cast(kind) for name, kind in schema.items()
    )


def from_counts(described: Mapping[str, Any], files: Mapping[str, Path]) -> pl.DataFrame:
    """Every figure that a bundle's counts allow, under the manifest's `design`, as if no rows were clustered."""
    table = read_table(files["counts.csv"].read_bytes(), COUNTS)
    if table.is_empty():
        return FIGURES.to_frame()
    shared = _shared(described, table, files)
    samples = {}
    for name in samples_of(shared.design):
        if path := files.get(file_of(stored_as(name))):
            own = _shared(described, read_table(path.read_bytes(), COUNTS), files)
            design = sample_design(shared.design, shared.counts, shared.slicings)
            weighted = SharedCounts(design, own.counts, own.slicings, selective=own.selective)
            samples[name] = _recounted(weighted, files, partial(stored_as, name))
    return reweighted(shared.design, _recounted(shared, files, str), samples, {})


def _shared(described: Mapping[str, Any], table: pl.DataFrame, files: Mapping[str, Path]) -> SharedCounts:
    written = read_table(csv_bytes(pl.DataFrame({"class": described["classes"]})), pl.Schema({"class": pl.String}))
    codes = {name: index for index, name in enumerate(written["class"])}
    codes |= {NO_PERSON: AUTOMATIC} if described.get("automatic") else {}
    places = table.select("attribute", "group").unique(maintain_order=True)
    slicings, coded = [], []
    for index, ((attribute,), own) in enumerate(places.group_by("attribute", maintain_order=True)):
        names = tuple(own["group"])
        known = np.array([UNKNOWN not in (name or "").split(" & ") for name in names])
        slicings.append(Groups(index, attribute, names, np.arange(len(names)), known, {}))
        coded.append(own.with_row_index("key").with_columns(slicing=index))

    def tallies(named: pl.DataFrame, by: str, variables: tuple[str, ...]) -> dict[str, Tally]:
        cells = named.join(pl.concat(coded), ["attribute", "group"], nulls_equal=True).with_columns(
            pl.col(variables).replace_strict(codes, return_dtype=pl.Int64).fill_null(-1)
        )
        parts = cells.sort("slicing", "key", *variables).partition_by(by, as_dict=True)
        return {name: Tally(variables, own) for (name,), own in parts.items()}

    singles = [own.attribute for own in slicings if own.attribute and " & " not in own.attribute]
    design, units = read_design(described, singles), tallies(table, "unit", VARIABLES)
    counts = Counts(0, 0, units["judgements"], units.get("cases", units["judgements"]))
    if path := files.get(file_of(STAGES)):
        stages = read_table(path.read_bytes(), STAGE_COUNTS)
        counts = replace(counts, funnel=tallies(stages, "subject", ("decision", "outcome")))
    elif design.stages:  # a public version of format 2, which shows no figure of a funnel
        design = replace(design, stages=())
    # The bounds on accuracy are over the mature cases, which the counts do not tell apart.
    return SharedCounts(design, counts, slicings, selective=not design.matures_after)


def _recounted(shared: SharedCounts, files: Mapping[str, Path], named: Callable[[str], str]) -> pl.DataFrame:
    """`named` gives the name that an analysis's own counts are stored under."""
    design = shared.design
    further = [
        figure
        for analysis in ANALYSES
        if analysis.recount and (path := files.get(file_of(named(analysis.name))))
        for figure in analysis.recount.figures(design, read_table(path.read_bytes(), analysis.recount.schema))
    ]
    return tabulate(shared, [*shared_figures(shared), *further])


def from_bands(described: Mapping[str, Any], counts: bytes, step: int) -> pl.DataFrame:
    """Every figure that the counts of a public version allow."""
    table = read_table(counts, BANDS)
    if table.filter((pl.col("at_most") % step > 0) | (pl.col("at_most") - pl.col("at_least") < step - 1)).height:
        raise ValueError("a band is not of this rounding")
    singles = [name for name in table["attribute"].drop_nulls().unique(maintain_order=True) if " & " not in name]
    return derive(read_design(described, singles), table, step)
