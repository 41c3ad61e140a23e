"""Figures on the whole scale. Those at a cut-off come from the other analyses."""

from empath_audit.analyses.ratings.counting import RatingCounts, count
from empath_audit.analyses.ratings.definitions import METRICS
from empath_audit.analyses.ratings.figures import analyse_ratings
from empath_audit.analyses.ratings.tables import RatingTables
from empath_audit.analyses.seam import Analysis

ANALYSIS = Analysis[RatingCounts](
    "ratings",
    METRICS,
    count=lambda window: count(window.con, window.design),
    derive=lambda shared, counts: analyse_ratings(shared.design, counts),
    stored={"ratings.tables.RatingTables": RatingTables},
)
