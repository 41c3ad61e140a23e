"""Trend charts from the snapshot's daily counts."""

from datetime import timedelta
from functools import lru_cache
from pathlib import Path

import polars as pl

from empath_audit.metrics.design import FINAL
from empath_audit.monitoring.front_page import DAYS_DRAWN
from empath_audit.prose import capital, percent, quoted
from empath_audit.reports.blocks import Block, Chart, Panel
from empath_audit.reports.charts.canvas import LOOKS, Look
from empath_audit.reports.evidence import NAMES
from empath_audit.reports.trends.charts import trend
from empath_audit.reports.trends.section import blocks, rate_line
from empath_audit.settings.model import Settings
from empath_audit.text import fold

_EVERYONE = Look("#7c8796", "^", ":")  # unlike any decider that it is drawn beside


def trends(settings: Settings, group: tuple[str, str] | None = None) -> list[Block]:
    """Of the last year: the headline figures, or one attribute's group against everyone."""
    path = settings.paths.daily
    if not path.exists():
        return []
    positive, automatic = quoted(settings.positive_name or ""), bool(settings.automatic)
    return _drawn(
        path, path.stat().st_mtime_ns, positive, settings.min_group, group, automatic, bool(settings.labelled)
    )


@lru_cache(maxsize=32)
def _drawn(
    path: Path,
    _written: int,
    positive: str,
    min_group: int,
    group: tuple[str, str] | None,
    automatic: bool,
    labelled: bool,
) -> list[Block]:
    daily = pl.read_parquet(path.read_bytes()).filter(pl.col("day") > pl.max("day") - timedelta(DAYS_DRAWN))
    if group:
        return _of_group(daily, *group, positive, min_group, automatic)
    return (
        blocks(daily, positive, min_group, automatic=automatic, selective=False if labelled else None)
        if daily.height
        else []
    )


def _of_group(
    daily: pl.DataFrame, attribute: str, group: str, positive: str, min_group: int, automatic: bool
) -> list[Block]:
    weekly = daily.filter(metric="selection_rate").with_columns(pl.col("day").dt.truncate("1w")).sort("day")
    own = weekly.filter(attribute=attribute)
    own = own.filter(pl.col("group").is_in([name for name in own["group"].unique() if fold(name) == fold(group)]))
    if own["day"].n_unique() < 2:
        return []
    everyone = weekly.filter(pl.col("attribute").is_null())
    weeks = pl.date_range(weekly["day"][0], weekly["day"][-1], "1w", eager=True).to_list()
    panels = []
    for subject in (FINAL, "human", "model"):
        who = "People, on referred cases," if automatic and subject == "human" else capital(NAMES[subject])
        lines = [
            rate_line(own.filter(subject=subject), group, LOOKS[subject]),
            rate_line(everyone.filter(subject=subject), "Everyone", _EVERYONE),
        ]
        if lines[0].points:
            ends = (
                f"{line.label}: from {' to '.join(percent(line.points[at].value) for at in (0, -1))}." for line in lines
            )
            svg = trend(lines, weeks, "share", min_group)
            panels.append(Panel(f"{who} chose {positive}", svg, " ".join(["Line chart by week.", *ends])))
    chart = Chart(
        "Week by week",
        f"How often {positive} was chosen for this group and for everyone, over the last year whatever the period.",
        f"Look for a gap that lasts: single points move by chance. Hollow points rest on fewer than {min_group} "
        "decisions, and the axes may not start at zero.",
        "Where a gap opens, ask what changed then, and read that period's report.",
        panels,
        [],
    )
    return [chart]
