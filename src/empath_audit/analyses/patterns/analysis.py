"""The search reads a bounded sample of rows. What it confirms is no row of metrics.csv, and has its own file."""

from empath_audit.analyses.patterns.rules import Condition, Pattern, Search, SegmentRates
from empath_audit.analyses.patterns.search import search
from empath_audit.analyses.seam import Analysis

ANALYSIS = Analysis[Search](
    "patterns",
    count=search,
    stored={
        "patterns.rules.Comparison": SegmentRates,
        "patterns.rules.Condition": Condition,
        "patterns.rules.Pattern": Pattern,
        "patterns.rules.Search": Search,
    },
    file=("patterns.json", Search.as_json),
    all_texts=True,
)
