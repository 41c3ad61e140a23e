"""Each analysis's report, in the order that a reader meets them."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from empath_audit.analyses.registry import ANALYSES
from empath_audit.analyses.seam import Analysis
from empath_audit.reports.seam import Report


def reports(first: Sequence[str] = ()) -> list[tuple[Analysis[Any], Report]]:
    """Those named come first, and the others follow as they are listed."""
    ordered = sorted(ANALYSES, key=lambda analysis: [*first, analysis.name].index(analysis.name))
    return [(own, import_module(f"empath_audit.reports.{own.name}.report").REPORT) for own in ordered]
