"""Each challenger against the model. Its figures are held against no limit, since it decided nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from empath_audit.analyses.challengers.changes import favoured
from empath_audit.analyses.challengers.counting import CHALLENGER_COUNTS, FAULTY, cells_of, count_challengers
from empath_audit.analyses.challengers.definitions import METRICS
from empath_audit.analyses.challengers.figures import challenger_figures
from empath_audit.analyses.seam import Analysis, Derived, Recount, SharedCounts


@dataclass(frozen=True)
class Challenged:
    """What the report needs besides figures, by subject. Cases are counted whatever their weights."""

    faulty: Mapping[str, int] = field(default_factory=dict)  # cases whose value cannot be used
    unopposed: Mapping[str, int] = field(default_factory=dict)  # cases that it decided and the model did not
    #: By subject and attribute, the model's lowest ratio and the challenger's, on the cases that both decided.
    lowest: Mapping[tuple[str, str], tuple[float, float]] = field(default_factory=dict)


def _derive(shared: SharedCounts, table: pl.DataFrame) -> Derived:
    design, faulty, unopposed, lowest = shared.design, {}, {}, {}
    singles = [attribute.name for attribute in design.attributes]
    for rows, cells in cells_of(table.filter(pl.col("attribute").is_in(singles).fill_null(True))):
        subject, attribute = rows["subject"][0], cells.groups.attribute
        if attribute is None:
            faulty[subject] = int(cells.total(cells["challenger"] == FAULTY)[0])
            unopposed[subject] = int(cells.total((cells["challenger"] >= 0) & (cells["model"] < 0))[0])
            continue
        counts, _, groups = favoured(design, cells)
        old, new = counts.old[groups], counts.new[groups]
        if len(groups) > 1 and old.max() > 0 and new.max() > 0:
            lowest[subject, attribute] = float(old.min() / old.max()), float(new.min() / new.max())
    return Derived(list(challenger_figures(design, table)), Challenged(faulty, unopposed, lowest), counts=table)


ANALYSIS = Analysis[pl.DataFrame](
    "challengers",
    METRICS,
    needs=("model",),
    count=count_challengers,
    derive=_derive,
    stored={"challengers.Challenged": Challenged},
    recount=Recount(CHALLENGER_COUNTS, challenger_figures),
    weighted=True,
    by_model="reweighted",
)
