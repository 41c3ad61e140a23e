"""Runs only with `labelled`."""

import polars as pl

from empath_audit.analyses.corrected.counting import LABEL_SUMS, Labelling, count_labels
from empath_audit.analyses.corrected.definitions import METRICS
from empath_audit.analyses.corrected.figures import corrected_figures
from empath_audit.analyses.seam import Analysis, Derived, Recount, SharedCounts


def _derive(shared: SharedCounts, counted: tuple[pl.DataFrame, Labelling]) -> Derived:
    table, labelling = counted
    figures = {
        name: list(corrected_figures(shared.design, rows))
        for (name,), rows in table.group_by("construct", maintain_order=True)
    }
    return Derived(figures.pop(None, ()), labelling, list(figures.items()), counts=table)


ANALYSIS = Analysis[tuple[pl.DataFrame, Labelling]](
    "corrected",
    METRICS,
    count=count_labels,
    derive=_derive,
    stored={"corrected.Labelling": Labelling},
    # `verify` redoes no figure of one construct among several.
    recount=Recount(
        LABEL_SUMS, lambda design, table: corrected_figures(design, table.filter(pl.col("construct").is_null()))
    ),
    by_model="own",
)
