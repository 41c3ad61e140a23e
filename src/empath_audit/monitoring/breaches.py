"""Alerts for breached limits: one for each figure and kind of period, however many periods the breach lasts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from empath_audit.monitoring.alerts import Alert, Event, Night
from empath_audit.periods import Period, parse_period
from empath_audit.prose import quoted
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import NAMES
from empath_audit.reports.figures import Figures


@dataclass(frozen=True)
class LimitReading:
    period: str
    closed: bool
    figure: str
    verdict: str
    sentence: str
    revealed: bool = False  # a restatement has turned it into a breach since the last night

    @property
    def span(self) -> Period:
        return parse_period(self.period)


def read_limits(content: ReportInput, period: str, closed: bool) -> Iterator[LimitReading]:
    """The figure across an attribute's groups is in breach whenever one group's is, so it stands for them all."""
    limits = content.design.limits
    judged = content.analysis.figures.filter(pl.col("metric").is_in(list(limits)), pl.col("group").is_null())
    judged = judged.filter(pl.col("subject") != "human_initial")  # a first opinion takes no effect
    if judged["construct"].count():  # the rows without one repeat those of one construct
        judged = judged.drop_nulls("construct")
    figures = {construct: Figures(content, construct) for construct in judged["construct"].unique()}
    rows = judged.drop_nulls(["verdict", "value"]).select("construct", "metric", "subject", "attribute")
    for construct, *identity in rows.iter_rows():
        figure = figures[construct].get(*identity)
        sentence = (
            f"{figure.title} of {NAMES[figure.subject]} by {figure.attribute} is {figure.stated} in {period}"
            f"{'' if closed else ' so far'}, against a limit of {figure.limit_text}."
        )
        if figure.verdict == "breach" and figure.low_group and figure.high_group:
            sentence += f" The rate is lowest for {quoted(figure.low_group)}, highest for {quoted(figure.high_group)}."
        if construct:
            identity.append(construct)
            sentence += f" This is at the cut-off of {quoted(construct)}."
        yield LimitReading(period, closed, json.dumps(identity), str(figure.verdict), sentence)


def breach_events(night: Night, readings: Sequence[LimitReading], kinds: Sequence[str]) -> Iterator[Event]:
    past = night.past("breach")
    by_key: dict[str, list[LimitReading]] = {key: [] for key in past}
    for reading in sorted(readings, key=lambda reading: (reading.span, reading.figure)):
        if reading.span.kind in kinds:
            by_key.setdefault(f"{reading.span.kind} {reading.figure}", []).append(reading)
    implied = _implied(readings)
    for key, own in by_key.items():
        yield from _follow(night, key, own, past.get(key, []), implied)


def _implied(readings: Sequence[LimitReading]) -> set[LimitReading]:
    """Breaches by a pair of attributes, where one of the two is in breach alone and raises the alert."""
    breaches = {(r.period, *json.loads(r.figure)): r for r in readings if r.verdict == "breach"}
    return {
        reading
        for (period, metric, subject, attribute, *construct), reading in breaches.items()
        if " & " in attribute
        and any((period, metric, subject, single, *construct) in breaches for single in attribute.split(" & "))
    }


def _follow(
    night: Night, key: str, readings: Sequence[LimitReading], past: Sequence[Alert], implied: set[LimitReading]
) -> Iterator[Event]:
    """A period raises an alert once at most, so a figure that hovers at its limit does not raise one every night."""
    told = [parse_period(alert.detail["period"]) for alert in past]
    untold = [r for r in reversed(readings) if r.verdict == "breach" and r.span not in told and r not in implied]
    breach = next((r for r in untold if not told or r.span > max(told)), None)
    current = breach and (night.is_new(breach.span.last) or not _clearing(readings, breach.span, night.day))
    revealed = next((r for r in untold if r.revealed and night.previous), None)
    if past and (alert := past[-1]).is_open:
        since, period = alert.fired_on, breach.span if breach else told[-1]
        if not any(reading.span >= period for reading in readings):
            sentence = f"This is no longer measured against a limit: {alert.sentence}"
            yield Event("breach", key, "resolved", sentence, {"period": period.name})
            return
    elif news := breach if current else revealed:
        since, period = night.day, news.span
        yield Event("breach", key, "fired", f"A limit is breached. {news.sentence}", {"period": period.name})
    else:
        return
    if cleared := _clearing(readings, period, since):
        lead = "Within the limit again." if cleared.verdict == "within" else "No longer clearly in breach."
        yield Event("breach", key, "resolved", f"{lead} {cleared.sentence}", {"period": period.name})


def _clearing(readings: Sequence[LimitReading], breached: Period, since: date) -> LimitReading | None:
    """Too little evidence clears nothing while a period is young, nor in one that had ended before the alert."""
    for reading in reversed(readings):
        settled = reading.closed and (reading.span == breached or reading.span.last > since)
        if reading.span >= breached and (reading.verdict == "within" or (settled and reading.verdict != "breach")):
            return reading
    return None
