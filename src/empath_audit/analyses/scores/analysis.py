"""Scores are counted with the decisions: where rows are clustered, one costly count serves both."""

from empath_audit.analyses.scores.definitions import METRICS
from empath_audit.analyses.scores.figures import score_figures
from empath_audit.analyses.scores.tables import ScoreTables, score_tables
from empath_audit.analyses.seam import Analysis, Derived
from empath_audit.metrics.counts import Counts

ANALYSIS = Analysis[Counts](
    "scores",
    METRICS,
    figures=lambda by: score_figures(by.design, by.shared.counts, by.groups),
    count=lambda window: window.counts,
    derive=lambda shared, counts: Derived(detail=score_tables(shared.design, counts, shared.slicings)),
    stored={"scores.ScoreTables": ScoreTables},
)
