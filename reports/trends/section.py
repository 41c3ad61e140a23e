"""The headline figures over time, and by model version. Reports and the index page share these blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from empath_audit.analyses.trends.daily import Days, score_quantile
from empath_audit.metrics.ageing import TOLERATED
from empath_audit.metrics.design import FINAL, UNKNOWN
from empath_audit.prose import amount, counted, plain
from empath_audit.reports.blocks import (
    OBSERVED_ONLY,
    Block,
    Cell,
    Chart,
    Panel,
    Section,
    Table,
    Text,
    cell,
    count,
    notes,
    words,
)
from empath_audit.reports.charts.canvas import LOOKS, Look
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.trends.charts import Line, Point, trend
from empath_audit.stats.intervals import rate_interval

MOST_VERSIONS_DRAWN, MOST_VERSIONS = 3, 12
MOST_POINTS, FEWEST_POINTS, MOST_ROWS = 120, 4, 14

_STEPS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_LOOKS = (LOOKS["model"], LOOKS["human"], LOOKS["human_initial"])
_INDEPENDENT = "These intervals treat decisions as independent, so they are too narrow where cases or reviewers repeat."


@dataclass(frozen=True)
class _Rate:
    metric: str
    subject: str
    panel: str
    label: str  # of its line
    heading: str  # of its column
    look: Look
    observed_only: bool = False

    def rows(self, daily: pl.DataFrame) -> pl.DataFrame:
        return daily.filter(metric=self.metric, subject=self.subject)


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
    rates = [_apart(rate) if automatic else rate for rate in _rates(positive) if rate.rows(daily).height]
    if _lacks_outcomes(daily) if selective is None else selective:
        rates = [_observed(rate) if rate.metric == "accuracy" else rate for rate in rates]
    volume = daily.filter(metric="volume")
    versions = (
        volume.group_by("version")
        .agg(first=pl.min("day"), last=pl.max("day"), n=pl.sum("n"))
        .sort("last", "n", "version", descending=True)
    )
    by_version = [_version_table(daily, rates, versions, min_group)] if versions["version"].count() else []
    if volume["day"].n_unique() < 2:
        return [Text("Every decision here was made on one day, so there is no trend to draw."), *by_version]
    step = _step(volume, min_group)
    pooled = daily.with_columns(pl.col("day").dt.truncate(_STEPS[step]))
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
        [_time_table(daily, rates, step, min_group)],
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


def _rates(positive: str) -> list[_Rate]:
    chose, reversed_ = f"Chose {positive}", "People reversed the model"
    human, model, pair = LOOKS["human"], LOOKS["model"], LOOKS["pair"]
    return [
        _Rate("agreement", "pair", "Agreement", "People and model", "Agreement", pair),
        _Rate("selection_rate", FINAL, chose, "Final decision", f"Final decision was {positive}", LOOKS[FINAL]),
        _Rate("selection_rate", "human", chose, "People", f"People chose {positive}", human),
        _Rate("selection_rate", "model", chose, "Model", f"Model chose {positive}", model),
        _Rate("override_to_favourable", "pair", reversed_, "To favourable", "Reversed to favourable", pair),
        _Rate("override_to_unfavourable", "pair", reversed_, "To unfavourable", "Reversed to unfavourable", _LOOKS[2]),
        _Rate("accuracy", "human", "Accuracy on known outcomes", "People", "People's accuracy", human),
        _Rate("accuracy", "model", "Accuracy on known outcomes", "Model", "Model's accuracy", model),
    ]


def _apart(rate: _Rate) -> _Rate:
    """People saw other cases than the model, so their lines never share a panel."""
    cases = "all cases" if rate.subject in ("model", FINAL) else "referred cases"
    return replace(rate, panel=f"{rate.panel}, on {cases}", heading=f"{rate.heading}, on {cases}")


def _observed(rate: _Rate) -> _Rate:
    return replace(rate, panel=f"{rate.panel} {OBSERVED_ONLY} observed outcomes only", observed_only=True)


def _lacks_outcomes(daily: pl.DataFrame) -> bool:
    """Up to the last day that has any, since later cases may just be too young."""
    judged = daily.filter(metric="accuracy")
    if judged.is_empty():
        return False
    known = max(judged.group_by("subject").agg(pl.sum("n"))["n"])
    made = daily.filter(pl.col("day") <= judged["day"].max(), metric="volume")["n"].sum()
    return bool(known < (1 - TOLERATED) * int(made))


def _steps_in(days: pl.Series, step: str) -> pl.Series:
    starts = days.dt.truncate(_STEPS[step]).sort()
    return pl.date_range(starts[0], starts[-1], _STEPS[step], eager=True)


def _step(volume: pl.DataFrame, min_group: int) -> str:
    """Days, unless there are too many to draw, or so few decisions in each that longer steps show more."""
    chosen = "day"
    for step in list(_STEPS)[1:]:
        sizes = volume.group_by(pl.col("day").dt.truncate(_STEPS[chosen])).agg(pl.sum("n"))
        sparse = (
            sizes.select(pl.median("n")).item() < min_group and len(_steps_in(volume["day"], step)) >= FEWEST_POINTS
        )
        if not sparse and len(_steps_in(volume["day"], chosen)) <= MOST_POINTS:
            break
        chosen = step
    return chosen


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
        self._days = _steps_in(pooled["day"], step).to_list()

    def volume(self) -> Line:
        totals = dict(self._pooled.filter(metric="volume").group_by("day").agg(pl.sum("n")).rows())
        label = f"In each {self._step}" + " (the ends may be partial)" * (self._step != "day")
        return Line(label, LOOKS["pair"], [Point(day, totals.get(day, 0), totals.get(day, 0)) for day in self._days])

    def by_version(self, rates: Sequence[_Rate], versions: Sequence[str]) -> Iterator[Panel]:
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
        svg = trend(f"trend {title}", lines, self._days, unit, self._min_group)
        return Panel(title, svg, " ".join([f"Line chart by {self._step}.", *courses]))


def _cells(rows: pl.DataFrame, rates: Sequence[_Rate], min_group: int) -> Iterator[Cell]:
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


def _time_table(daily: pl.DataFrame, rates: Sequence[_Rate], drawn: str, min_group: int) -> Table:
    coarser = list(_STEPS)[list(_STEPS).index(drawn) :]
    step = next((step for step in coarser if len(_steps_in(daily["day"], step)) <= MOST_ROWS), "year")
    parts = daily.with_columns(start=pl.col("day").dt.truncate(_STEPS[step])).sort("day").partition_by("start")
    rows = [(_span(part["day"][0], part["day"][-1]), part) for part in parts[-MOST_ROWS:]]
    cut = [f"The {MOST_ROWS} latest of {len(parts):,} {step}s are shown."] * (len(parts) > MOST_ROWS)
    return _table(step, "Days", rows, rates, min_group, cut)


def _span(first: object, last: object) -> list[str]:
    return [str(first), *[f"to {last}"] * (first != last)]


def _version_table(daily: pl.DataFrame, rates: Sequence[_Rate], versions: pl.DataFrame, min_group: int) -> Table:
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
    rates: Sequence[_Rate],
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
