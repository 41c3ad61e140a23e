"""The headline figures as tables: by stretch of days, and by model version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import counted
from empath_audit.reports.blocks import (
    Cell,
    Table,
    cell,
    count,
    notes,
    words,
)
from empath_audit.reports.figures import Figure
from empath_audit.reports.trends.series import STEPS, TrendRate, steps_in
from empath_audit.stats.intervals import rate_interval

MOST_ROWS, MOST_VERSIONS = 14, 12
_INDEPENDENT = "These intervals treat decisions as independent, so they are too narrow where cases or reviewers repeat."


def _cells(rows: pl.DataFrame, rates: Sequence[TrendRate], min_group: int) -> Iterator[Cell]:
    totals = rows.group_by("metric", "subject").agg(pl.sum("events", "n"))
    low, high = rate_interval((totals["events"] / totals["n"]).fill_nan(0).to_numpy(), totals["n"].to_numpy())
    found = {row[:2]: (*row[2:], *ends) for row, *ends in zip(totals.iter_rows(), low, high, strict=True)}
    for rate in rates:
        figure = Figure(rate.metric, rate.subject)
        if (rate.metric, rate.subject) in found:
            events, n, *ends = found[rate.metric, rate.subject]
            status = "ok" if n >= min_group else "small_sample"
            figure = Figure(rate.metric, rate.subject, None, None, events / n, ends[0], ends[1], n, status)
        yield cell(replace(figure, observed_only=rate.observed_only))


def time_table(daily: pl.DataFrame, rates: Sequence[TrendRate], drawn: str, min_group: int) -> Table:
    coarser = list(STEPS)[list(STEPS).index(drawn) :]
    step = next((step for step in coarser if len(steps_in(daily["day"], step)) <= MOST_ROWS), "year")
    parts = daily.with_columns(start=pl.col("day").dt.truncate(STEPS[step])).sort("day").partition_by("start")
    rows = [(_span(part["day"][0], part["day"][-1]), part) for part in parts[-MOST_ROWS:]]
    cut = [f"The {MOST_ROWS} latest of {len(parts):,} {step}s are shown."] * (len(parts) > MOST_ROWS)
    return _table(step, "Days", rows, rates, min_group, cut)


def _span(first: object, last: object) -> list[str]:
    return [str(first), *[f"to {last}"] * (first != last)]


def version_table(daily: pl.DataFrame, rates: Sequence[TrendRate], versions: pl.DataFrame, min_group: int) -> Table:
    rows = [
        ([version or UNKNOWN, *_span(first, last)], daily.filter(pl.col("version").eq_missing(version)))
        for version, first, last, _ in versions.head(MOST_VERSIONS).reverse().iter_rows()
    ]
    cut = [f"The {MOST_VERSIONS} latest of {versions.height:,} versions are shown."] * (versions.height > len(rows))
    return _table("model version", "Version", rows, rates, min_group, cut)


def _table(
    by: str,
    heading: str,
    parts: Sequence[tuple[list[str], pl.DataFrame]],
    rates: Sequence[TrendRate],
    min_group: int,
    cut: list[str],
) -> Table:
    """Each part is the lines of a row's heading, and its counts. Ratings may have no rate, and then it counts rows."""
    sized = [(lines, own, int(own.filter(metric="volume")["n"].sum())) for lines, own in parts]
    if not rates:
        return Table(
            f"Decisions by {by}", [heading, "Decisions"], [[words(*own), count(n)] for own, _, n in sized], cut
        )
    rows = [[words(*lines, counted(n, "decision")), *_cells(own, rates, min_group)] for lines, own, n in sized]
    known = " Accuracy counts only the outcomes that are known." * any(rate.metric == "accuracy" for rate in rates)
    remarks = [*cut, _INDEPENDENT + known, *notes(entry.figure for row in rows for entry in row if entry.figure)]
    return Table(f"Headline figures by {by}", [heading, *(rate.heading for rate in rates)], rows, remarks, dense=True)
