"""Counts by day are never stored in a snapshot, since one day could point to one case."""

from dataclasses import replace

import polars as pl

from empath_audit.analyses.seam import Analysis, Counting
from empath_audit.analyses.trends.daily import DAILY, IDENTITY, Days, count_days
from empath_audit.analyses.trends.feed import count_feed


def _count(window: Counting) -> Days | None:
    # Days by group serve alerts only, which a one-off audit has none of.
    watched = replace(window.design, attributes=()) if window.one_off else window.design
    if not window.dated:
        return None
    daily = count_days(window.con, watched)
    # Rates by day would ignore the weights. Whether rows still arrive can be told without them.
    daily = daily.filter(metric="volume") if window.design.weighted else daily
    if window.design.reweights("human"):
        daily = daily.filter(pl.col("subject").is_null() | (pl.col("subject") == "model"))
    if window.design.reweights("outcome"):
        daily = daily.filter(pl.col("metric") != "accuracy")
    if window.design.labellers:
        daily = daily.filter(~pl.col("metric").str.starts_with("override_"))
    if window.one_off:
        return Days(daily)
    return Days(pl.concat([daily, count_feed(window).cast(DAILY)]).sort(IDENTITY))


ANALYSIS = Analysis[Days]("trends", count=_count, weighted=True, by_model="own", all_texts=True)
