"""Alerts for breached limits: one for each figure and kind of period, however many periods the breach lasts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from typing import Any

import polars as pl

from empath_audit.analyses.by_texts import leading
from empath_audit.analyses.limits.book import LimitBook, is_disparity, screens_groups
from empath_audit.analyses.limits.verdicts import BREACH, OPEN, VERDICTS, WITHIN
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.results import with_todays_columns
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.monitoring.alerts import UNCLEAR, UNMEASURED, Alert, Event, Night
from empath_audit.periods import Period, parse_period
from empath_audit.prose import capital, quoted
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import NAMES
from empath_audit.reports.fairness import ends
from empath_audit.reports.figures import Figures, read_figures
from empath_audit.reports.limits import wording
from empath_audit.reports.limits.claims import claimed
from empath_audit.reports.maturity.findings import for_claims

_ADJUSTED, _STRATUM = "adjusted_ratio", "stratum:"
_DECIDERS = ("final", "human", "model")


@dataclass(frozen=True)
class LimitCheck:
    period: str
    closed: bool
    figure: str
    verdict: str
    sentence: str
    revealed: bool = False  # a restatement has turned it into a breach since the last night

    @property
    def span(self) -> Period:
        return parse_period(self.period)


def check_limits(content: ReportInput, period: str, closed: bool) -> Iterator[LimitCheck]:
    """The figure across an attribute's groups is in breach whenever one group's is, so it stands for them all."""
    content = for_claims(content)
    yield from _of_further_limits(content, period, closed)
    limits = LimitBook.of_design(content.design)
    metrics = list(filter(screens_groups, limits.metrics))
    limited = content.results.figures.filter(pl.col("metric").is_in(metrics), pl.col("group").is_null())
    if limited["construct"].count():  # the rows without one repeat those of one construct
        limited = limited.drop_nulls("construct")
    figures = read_figures(limited.drop_nulls(["verdict", "value"]), limits)
    figures = [own for own in figures if is_disparity(own.metric, own.subject)]
    adjusted = {(own.subject, own.attribute): own for own in figures if own.metric == _ADJUSTED}
    of_construct = cache(partial(Figures, content))
    for figure in figures:
        within = f" in the stratum {quoted(figure.stratum)}" if figure.stratum else ""
        sentence = (
            f"{figure.title} of {NAMES[figure.subject]} by {figure.attribute}{within} is {figure.stated} in {period}"
            f"{'' if closed else ' so far'}, against a limit of {figure.limit_text}."
        )
        if figure.verdict == "breach" and (whom := ends.told(content.design, of_construct(figure.construct), figure)):
            sentence += f" {capital(whom)}."
        if figure.construct:
            sentence += f" This is at the cut-off of {quoted(figure.construct)}."
        if figure.texts:
            sentence += " This is on the texts that people wrote."
        alike = adjusted.get((figure.subject, figure.attribute))
        if figure.metric == "impact_ratio" and alike and not figure.stratum:
            sentence += f" That is the raw ratio. Like for like, the lowest is {alike.stated}."
        if figure.subject == "human" and content.design.automatic:
            sentence += " This is on referred cases only."
        yield LimitCheck(period, closed, identity_of(vars(figure)), str(figure.verdict), sentence)


def _of_further_limits(content: ReportInput, period: str, closed: bool) -> Iterator[LimitCheck]:
    """One for each limit and subject. Where that has no value there is none, so an open alert stays open."""
    for own in claimed(content, content.design.further_limits):
        figure = wording.worst(own)
        if figure and figure.known and not is_disparity(figure.metric, own.subject):
            verdict = {"breached": BREACH, "met": WITHIN}.get(own.state, OPEN)
            sentence = wording.sentence(own, f" in {period}{'' if closed else ' so far'}")
            yield LimitCheck(period, closed, identity_of(vars(figure)), verdict, sentence)


def identity_of(figure: Mapping[str, Any]) -> str:
    """Of a disparity across an attribute's groups; any other limit names no attribute. Stored alerts hold it."""
    if not is_disparity(figure["metric"], figure["subject"]):
        return json.dumps([figure["metric"], figure["subject"], ""])
    narrower = [figure["construct"], figure["stratum"] and _STRATUM + figure["stratum"]]
    return json.dumps([figure["metric"], figure["subject"], figure["attribute"], *filter(None, narrower)])


def against_limits(figures: pl.DataFrame, breaches: int | None = None) -> pl.DataFrame:
    """The published figures that were held against a limit. If the run counted fewer `breaches` than they show, it
    had set the error rates aside while their outcomes were still arriving."""
    limited = leading(with_todays_columns(figures)).drop("texts").filter(pl.col("verdict").is_in(VERDICTS))
    if breaches is None or breaches >= limited.filter(verdict="breach").height:
        return limited
    held = [name for name, own in DEFINITIONS.items() if rests_on_outcomes(name, own)]
    return limited.filter(~pl.col("metric").is_in(held))


def attribute_of(key: str) -> str:
    """Of a breach alert's key, which is the kind of period and the figure's identity. With none, its metric."""
    metric, _, attribute, *_ = json.loads(key.partition(" ")[2])
    return str(attribute or f"metric:{metric}")


def breach_events(
    night: Night, checks: Sequence[LimitCheck], kinds: Sequence[str], settings_hash: str = ""
) -> Iterator[Event]:
    """Each has in its `detail` the period that it speaks of."""
    past = night.past("breach")
    by_key: dict[str, list[LimitCheck]] = {key: [] for key in past}
    for check in sorted(checks, key=lambda check: (check.span, check.figure)):
        if check.span.kind in kinds:
            by_key.setdefault(f"{check.span.kind} {check.figure}", []).append(check)
    implied = implied_breaches(checks)
    for key in sorted(by_key, key=_prominence):
        asked = settings_hash if key.partition(" ")[0] in kinds else None
        yield from _follow(night, key, by_key[key], past.get(key, []), implied, asked)


def _prominence(key: str) -> tuple[Any, ...]:
    """On each attribute, the figure that a reader knows best comes first, for the decision that took effect."""
    kind, _, figure = key.partition(" ")
    metric, subject, attribute, *narrower = json.loads(figure)
    decider = _DECIDERS.index(subject) if subject in _DECIDERS else len(_DECIDERS)
    return attribute, bool(narrower), kind != "month", kind, metric != "impact_ratio", metric, decider, key


def implied_breaches(checks: Sequence[LimitCheck]) -> set[LimitCheck]:
    """Breaches that another's alert tells of: a pair's, where one of its attributes is in breach alone, and a
    stratum's, where the adjusted ratio over all strata is."""
    breaches = {(r.period, *json.loads(r.figure)): r for r in checks if r.verdict == "breach"}
    return {
        check
        for (period, metric, subject, attribute, *rest), check in breaches.items()
        if (
            " & " in attribute
            and any((period, metric, subject, one, *rest) in breaches for one in attribute.split(" & "))
        )
        or (rest and rest[-1].startswith(_STRATUM) and (period, _ADJUSTED, subject, attribute) in breaches)
    }


def _follow(
    night: Night,
    key: str,
    checks: Sequence[LimitCheck],
    past: Sequence[Alert],
    implied: set[LimitCheck],
    settings_hash: str | None,
) -> Iterator[Event]:
    """A period raises an alert once at most, so a figure that hovers at its limit does not raise one every night."""
    told = [parse_period(alert.detail["period"]) for alert in past if not alert.detail.get("unmeasured")]
    untold = [r for r in reversed(checks) if r.verdict == "breach" and r.span not in told and r not in implied]
    breach = next((r for r in untold if not told or r.span > max(told)), None)
    current = breach and (night.is_new(breach.span.last) or not _clearing(checks, breach.span, night.day))
    revealed = next((r for r in untold if r.revealed and night.previous), None)
    alert = past[-1] if past and past[-1].is_open else None
    if alert:
        since, period = alert.fired_on, breach.span if breach else told[-1]
        if not any(check.span >= period for check in checks):
            yield _unmeasured(alert, period, settings_hash)
            return
    elif news := breach if current else revealed:
        since, period = night.day, news.span
        detail = {"period": period.name, "settings": settings_hash, "revealed": news.revealed}
        yield Event("breach", key, "fired", f"A limit is breached. {news.sentence}", detail)
    else:
        return
    if cleared := _clearing(checks, period, since):
        unclear = f"{UNCLEAR}, but there is too little evidence to say that it has ended."
        lead = "Within the limit again." if cleared.verdict == "within" else unclear
        yield Event("breach", key, "resolved", f"{lead} {cleared.sentence}", {"period": period.name})
    elif alert:
        yield _standing(key, [check for check in checks if check.span >= period])


def _standing(key: str, checks: Sequence[LimitCheck]) -> Event:
    """Today's figure is the latest that is in breach. A younger period that shows nothing yet does not replace it."""
    shown = next((check for check in reversed(checks) if check.verdict == "breach"), checks[-1])
    sentence = shown.sentence if shown.verdict == "breach" else f"Too little evidence either way. {shown.sentence}"
    if shown is not checks[-1]:
        sentence += f" In {checks[-1].period} there is too little evidence so far."
    return Event("breach", key, "continued", sentence, {"period": shown.period})


def _unmeasured(alert: Alert, period: Period, settings_hash: str | None) -> Event:
    """Under the settings that raised it, only the data can have taken the figure away, and that ends no breach."""
    detail = {"period": period.name, "unmeasured": True}
    if settings_hash and alert.detail.get("settings") == settings_hash:
        sentence = f"This figure can no longer be measured for {period.name}. Nothing shows that the breach has ended."
        return Event("breach", alert.key, "continued", sentence, detail)
    sentence = f"{UNMEASURED}, which does not show that the breach has ended. The alert was: {alert.sentence}"
    return Event("breach", alert.key, "resolved", sentence, detail)


def _clearing(checks: Sequence[LimitCheck], breached: Period, since: date) -> LimitCheck | None:
    """Too little evidence clears nothing while a period is young, nor in one that had ended before the alert."""
    for check in reversed(checks):
        settled = check.closed and (check.span == breached or check.span.last > since)
        if check.span >= breached and (check.verdict == "within" or (settled and check.verdict != "breach")):
            return check
    return None
