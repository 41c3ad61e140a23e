"""The counts by stratum as a table of names, from which `verify` works the figures of strata out again."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from empath_audit.analyses.adjusted.stratified import FAVOURABLE, POSITIVE, Stratified
from empath_audit.metrics.counts import WEIGHT_SUMS
from empath_audit.metrics.design import UNKNOWN
from empath_audit.metrics.reference import Reference
from empath_audit.metrics.slices import Groups

#: Cells that hold rows. Those of everyone have no attribute or group.
STRATUM_COUNTS = pl.Schema(
    {
        **dict.fromkeys(("subject", "attribute", "group", "stratum"), pl.String),
        "is_reference": pl.Boolean,
        **dict.fromkeys(("favourable", "positive"), pl.Boolean),  # null where the subject made no decision
        "n": pl.Int64,
        **dict.fromkeys(WEIGHT_SUMS, pl.Float64),  # null without sampling weights
    }
)


def by_name(counted: Sequence[Stratified], references: Mapping[str, Reference]) -> pl.DataFrame:
    decision = pl.when(pl.col("decision") >= 0).then("decision")
    tables = []
    for own in counted:
        attribute = own.groups.attribute
        group = pl.Series(own.groups.names, dtype=pl.String).gather(own.cells["key"])
        table = own.cells.with_columns(
            *(pl.lit(None).alias(name) for name in WEIGHT_SUMS if name not in own.cells.columns),
            subject=pl.lit(own.subject),
            attribute=pl.lit(attribute),
            group=group,
            stratum=pl.Series(own.strata).gather(own.cells["stratum"]),
            is_reference=pl.col("key").is_in(_place(own.groups, references[attribute]) if attribute else []),
            favourable=decision & FAVOURABLE > 0,
            positive=decision & POSITIVE > 0,
        )
        tables.append(table.sort("key", maintain_order=True).select(STRATUM_COUNTS.names()).cast(STRATUM_COUNTS))
    return pl.concat(tables)


def _place(groups: Groups, reference: Reference) -> list[int]:
    return [index for index, name in enumerate(groups.names) if name == reference.name]


def from_names(table: pl.DataFrame) -> Iterator[tuple[Stratified, Reference]]:
    decision = (pl.col("favourable") * FAVOURABLE + pl.col("positive") * POSITIVE).cast(pl.Int64).fill_null(-1)
    sums = [name for name in WEIGHT_SUMS if table[name].is_not_null().any()]
    for (subject, attribute), rows in table.partition_by("subject", "attribute", as_dict=True).items():
        names, strata = (tuple(rows[name].unique(maintain_order=True)) for name in ("group", "stratum"))
        known = np.array([name != UNKNOWN for name in names])
        groups = Groups(0, attribute, names, np.arange(len(names)), known, {})
        cells = rows.select(
            "n",
            *sums,
            stratum=pl.Series(list(map({name: index for index, name in enumerate(strata)}.get, rows["stratum"]))),
            key=pl.Series(list(map({name: index for index, name in enumerate(names)}.get, rows["group"]))),
            decision=decision,
        )
        reference = Reference(next(iter(rows.filter("is_reference")["group"]), None))
        yield Stratified(subject, groups, strata, cells.sort("stratum", "key", "decision")), reference
