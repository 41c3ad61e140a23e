"""Scores are counted with the decisions: where rows are clustered, one costly count serves both."""

from empath_audit.analyses.scores.definitions import METRICS
from empath_audit.analyses.scores.figures import score_figures
from empath_audit.analyses.scores.tables import ScoreTables, score_tables
from empath_audit.analyses.seam import Analysis, Derived

ANALYSIS = Analysis[None](
    "scores",
    METRICS,
    figures=lambda by: score_figures(by.design, by.shared.counts, by.groups),
    derive=lambda shared, _: Derived(detail=score_tables(shared.design, shared.counts, shared.slicings)),
    stored={"scores.ScoreTables": ScoreTables},
    weighted=True,
    by_model="reweighted",
)
