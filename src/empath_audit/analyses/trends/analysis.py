"""Counts by day are never stored in a snapshot, since one day could point to one case."""

from dataclasses import replace

from empath_audit.analyses.seam import Analysis, Counting
from empath_audit.analyses.trends.daily import Days, count_days


def _count(window: Counting) -> Days | None:
    # Days by group serve alerts only, which a one-off audit has none of.
    watched = replace(window.design, attributes=()) if window.one_off else window.design
    if not window.dated:
        return None
    daily = count_days(window.con, watched)
    # Rates by day would ignore the weights. Whether rows still arrive can be told without them.
    return Days(daily.filter(metric="volume") if window.design.weighted else daily)


ANALYSIS = Analysis[Days]("trends", count=_count, weighted=True)
