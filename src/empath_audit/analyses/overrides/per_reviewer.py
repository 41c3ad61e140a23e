"""The same comparison for single reviewers. It is personal data, so no report or revision holds it."""

import polars as pl

from empath_audit import sql
from empath_audit.analyses.overrides.compare import as_overrides, judged, measure_sides
from empath_audit.analyses.overrides.counting import select_reviewed
from empath_audit.metrics.design import Design
from empath_audit.settings.model import Settings


def overrides_per_reviewer(con: sql.Connection, settings: Settings, design: Design) -> pl.DataFrame | None:
    """From the window that was counted last. None unless the scope allows it, and the log has what it needs."""
    usable = design.has("human") and design.has("model") and design.has("favourable") and design.has("groups")
    if not (settings.scope.allows("per_reviewer") and design.has_reviewer and usable) or design.weighted:
        return None
    reviewed = select_reviewed(con, design, traceable_only=True)
    pseudonyms = dict(con.sql("select code, spelling from _reviewer_codes").fetchall())
    named = pl.col("reviewer").replace_strict(pseudonyms, default=None, return_dtype=pl.String)
    measured = [
        measure_sides({side: own.with_columns(named) for side, own in reviewed.cells(index).items()}, one, "reviewer")
        for index, one in enumerate(design.attributes)
    ]
    table = as_overrides(judged(pl.concat(measured), design.min_group))
    return table.drop_nulls("unit").drop("reason").rename({"unit": "reviewer"})
