"""The one list of analyses."""

from importlib import import_module
from typing import Any

from empath_audit.analyses.seam import Analysis

#: In the order of metrics.csv. Each is a folder here, whose `analysis.py` declares `ANALYSIS`.
NAMES = (
    "decisions",
    "fairness",
    "adjusted",
    "proxies",
    "referral",
    "funnel",
    "maturity",
    "sampling",
    "scores",
    "oversight",
    "tone",
    "traces",
    "patterns",
    "leniency",
    "overrides",
    "thresholds",
    "challengers",
    "alternatives",
    "trends",
    "ratings",
    "corrected",
    "stand_in",
)

ANALYSES: list[Analysis[Any]] = [import_module(f"empath_audit.analyses.{name}.analysis").ANALYSIS for name in NAMES]
#: Every metric. The manual and each report's method are built from these.
DEFINITIONS = dict(
    sorted((item for own in ANALYSES for item in own.metrics.items()), key=lambda item: item[1].is_input)
)
