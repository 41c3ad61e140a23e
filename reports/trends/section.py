"""The headline figures over time, and by model version. Reports and the index page share these blocks."""

from collections.abc import Iterator, Sequence

import polars as pl

from empath_audit.analyses.trends.daily import Days, score_quantile
from empath_audit.prose import amount, plain
from empath_audit.reports.blocks import (
    Block,
    Chart,
    Panel,
    Section,
    Text,
)
from empath_audit.reports.charts.canvas import LOOKS, Look
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.trends.charts import Line, Point, trend
from empath_audit.reports.trends.series import STEPS, TrendRate, headline_rates, step_for, steps_in
from empath_audit.reports.trends.tables import time_table, version_table

MOST_VERSIONS_DRAWN = 3
_LOOKS = (LOOKS["model"], LOOKS["human"], LOOKS["human_initial"])


def section(evidence: Evidence) -> Section | None:
    daily = evidence.detail(Days).counts
    if daily.is_empty() or evidence.design.weighted:
        return None
    design, selective = evidence.design, evidence.results.selection is not None
    shown = blocks(daily, evidence.positive, design.min_group, automatic=design.automatic, selective=selective)
    return Section("trends", "Trends", shown)


def blocks(
    daily: pl.DataFrame, positive: str, min_group: int, *, automatic: bool = False, selective: bool | None = None
) -> list[Block]:
    """Where nobody says whether outcomes are `selective`, they count as such if many are missing."""
    daily = daily.filter(pl.col("attribute").is_null())
    rates = headline_rates(daily, positive, automatic=automatic, selective=selective)
    volume = daily.filter(metric="volume")
    versions = (
        volume.group_by("version")
        .agg(first=pl.min("day"), last=pl.max("day"), n=pl.sum("n"))
        .sort("last", "n", "version", descending=True)
    )
    by_version = [version_table(daily, rates, versions, min_group)] if versions["version"].count() else []
    if volume["day"].n_unique() < 2:
        return [Text("Every decision here was made on one day, so there is no trend to draw."), *by_version]
    step = step_for(volume, min_group)
    pooled = daily.with_columns(pl.col("day").dt.truncate(STEPS[step]))
    drawn = _Drawing(pooled, step, min_group)
    panels = [drawn.panel("Decisions", [drawn.volume()], "count")]
    for title in dict.fromkeys(rate.panel for rate in rates):
        lines = [rate_line(rate.rows(pooled), rate.label, rate.look) for rate in rates if rate.panel == title]
        panels.append(drawn.panel(title, lines))
    if (scores := pooled.filter(metric="score")).height:
        panels.append(drawn.panel("The model's score", list(_score_lines(scores)), "number"))
    chart = Chart(
        f"{step.capitalize()} by {step}",
        f"The headline figures for each {step}, from {volume['day'].min()!s} to {volume['day'].max()!s}.",
        "Look for a step or a drift that lasts: single points move by chance. Most axes do not start at zero. Hollow "
        f"points rest on fewer than {min_group} decisions, and a break in a line means no data. Recent accuracy may "
        "still move as outcomes arrive.",
        "Where a line steps, ask what changed then: the model, the staff, the guidance or the cases.",
        panels,
        [time_table(daily, rates, step, min_group)],
    )
    named = versions["version"].drop_nulls().head(MOST_VERSIONS_DRAWN).reverse().to_list()
    if len(named) < 2 or not (by_model := list(drawn.by_version(rates, named))):
        return [chart, *by_version]
    comparison = Chart(
        "By model version",
        f"The same figures, with a line for each of the {len(named)} model versions that were used last"
        + f", of {versions['version'].count():,}" * (versions["version"].count() > len(named))
        + ".",
        "Versions that ran at different times saw different cases, so a difference need not be the model's doing.",
        "If a new version moved a figure, check that the move was meant.",
        by_model,
        by_version,
    )
    return [chart, comparison]


def rate_line(rows: pl.DataFrame, label: str, look: Look) -> Line:
    totals = rows.group_by("day").agg(pl.sum("events", "n")).sort("day")
    return Line(label, look, [Point(day, events / n, n) for day, events, n in totals.iter_rows()])


def _score_lines(scores: pl.DataFrame) -> Iterator[Line]:
    shares = {"Median": 0.5, "10% are below": 0.1, "90% are below": 0.9}
    for (label, share), look in zip(shares.items(), _LOOKS, strict=True):
        points = scores.group_by("day").agg(score_quantile(share), pl.sum("n")).sort("day")
        yield Line(label, look, [Point(*row) for row in points.iter_rows()])


class _Drawing:
    def __init__(self, pooled: pl.DataFrame, step: str, min_group: int) -> None:
        self._pooled, self._step, self._min_group = pooled, step, min_group
        self._days = steps_in(pooled["day"], step).to_list()

    def volume(self) -> Line:
        totals = dict(self._pooled.filter(metric="volume").group_by("day").agg(pl.sum("n")).rows())
        label = f"In each {self._step}" + " (the ends may be partial)" * (self._step != "day")
        return Line(label, LOOKS["pair"], [Point(day, totals.get(day, 0), totals.get(day, 0)) for day in self._days])

    def by_version(self, rates: Sequence[TrendRate], versions: Sequence[str]) -> Iterator[Panel]:
        for rate in rates:
            rows = rate.rows(self._pooled)
            lines = [
                rate_line(rows.filter(version=name), name, look) for name, look in zip(versions, _LOOKS, strict=False)
            ]
            if rate.subject != "human" and rate.metric != "accuracy" and any(line.points for line in lines):
                yield self.panel(f"{rate.heading}, by version", [line for line in lines if line.points])

    def panel(self, title: str, lines: Sequence[Line], unit: str = "share") -> Panel:
        def stated(value: float) -> str:
            return amount(value, unit) if unit == "share" else plain(value)

        courses = [
            f"{line.label}: from {stated(values[0])} to {stated(values[-1])}, "
            f"lowest {stated(min(values))}, highest {stated(max(values))}."
            for line in lines
            for values in [[point.value for point in line.points]]
        ]
        svg = trend(lines, self._days, unit, self._min_group)
        return Panel(title, svg, " ".join([f"Line chart by {self._step}.", *courses]))
