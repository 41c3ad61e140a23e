"""What a run did. It holds counts and sentences, never rows, though `blocked` and `warnings` may quote a label."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

import polars as pl

from empath_audit.errors import DataError
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.staging.staged import Staged
from empath_audit.metrics.results import FIGURES
from empath_audit.monitoring.alerts import Event, ending
from empath_audit.monitoring.blocks import blocked_causes
from empath_audit.monitoring.notices import Notice, topics
from empath_audit.monitoring.revealed import RevealedBreach
from empath_audit.periods import PROVISIONAL, parse_period, period_before
from empath_audit.pipeline.publishing import Built, output_of
from empath_audit.proposals.approval import standing
from empath_audit.proposals.proposal import read_proposals
from empath_audit.reports.finding import Finding
from empath_audit.reports.limits.gate import LimitsChecked, checked
from empath_audit.warehouse.listings import listing_warnings
from empath_audit.warehouse.publications import blocked_sources, last_checks, latest_publications
from empath_audit.warehouse.store import Warehouse

_MOST_ALERTS = 2


@dataclass(frozen=True)
class Loaded:
    source: str
    status: str
    rows: Rows


@dataclass(frozen=True)
class Publication:
    period: str
    revision: str
    report: Path
    breaches: int
    findings: tuple[Finding, ...]
    limits: LimitsChecked | None = None  # None if the settings state none


@dataclass(frozen=True)
class Opened:
    """An alert that this run raised. It quotes no cell."""

    kind: str
    key: str
    sentence: str
    cause: str
    action: str
    link: str


@dataclass(frozen=True)
class Summary:
    system: str
    day: date
    loads: tuple[Loaded, ...]
    blocked: tuple[tuple[str, str], ...]  # every source that stands blocked, with why
    blocked_causes: tuple[tuple[str, str], ...]  # the same, in words that quote no cell
    published: tuple[Publication, ...]  # by this run
    latest: Publication | None  # the most recent period through `day`, whenever it was published
    empty_day: bool
    quarantine: Path
    fired: tuple[str, ...]  # alerts, by this run, worst first
    resolved: tuple[str, ...]
    undelivered: tuple[str, ...]  # a sentence for each destination that is at fault or is still owed something
    proposed: tuple[str, ...]  # the kinds of proposal that await a decision
    warnings: tuple[str, ...] = ()  # about the sources, and the data of the periods that this run counted
    revealed: tuple[str, ...] = ()  # breaches that this run's restatements brought to light
    opened: tuple[Opened, ...] = ()  # the alerts of `fired`, in the same order

    @property
    def alert_lines(self) -> list[str]:
        """What the terminal says of alerts: the worst few in full, and a line for what else is new."""
        links = {(own.kind, own.key): own.link for own in self.opened}
        new = topics(Notice.model_validate(asdict(own) | {"fired_on": self.day}) for own in self.opened)
        untold = [breach for breach in self.revealed if not any(breach in alert for alert in self.fired)]
        lines = []
        for told in (
            ["\n  ".join(own.lines("Alert", links[own.first.kind, own.first.key], 0)) for own in new],
            [f"Restated into a breach: {sentence}" for sentence in untold],
            [f"Closed: {sentence}" for sentence in self.resolved if ending(sentence) == "Closed"],
            [f"Resolved: {sentence}" for sentence in self.resolved if ending(sentence) == "Resolved"],
        ):
            lines += told[:_MOST_ALERTS]
            if len(told) > _MOST_ALERTS:
                lines.append(f"And {len(told) - _MOST_ALERTS:,} more: see `empath status`.")
        return lines

    @property
    def foremost(self) -> Publication | None:
        """The period to speak of: the latest closed one if this run published it, since the next has barely begun."""
        if self.latest is None or self.latest.revision != PROVISIONAL:
            return self.latest
        before = period_before(parse_period(self.latest.period)).name
        return next((own for own in self.published if own.period == before), self.latest)

    @property
    def breached(self) -> bool:
        return any(publication.breaches for publication in (*self.published, self.latest) if publication)

    @property
    def unmet(self) -> list[str]:
        """The periods that `breached` looks at, where some limit is not shown to be met."""
        every = filter(None, (*self.published, self.latest))
        return sorted({own.period for own in every if own.breaches or not (own.limits and own.limits.met)})


class BlockedError(DataError):
    """The run did all that it could, but some source is blocked."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return "\n".join(f"{source} is blocked: {message}" for source, message in self.summary.blocked)


def summarise(
    warehouse: Warehouse,
    day: date,
    staged: list[Staged],
    built: list[Built],
    *,
    empty_day: bool,
    events: list[Event],
    revealed: Sequence[RevealedBreach],
) -> Summary:
    settings, checks, folders = warehouse.settings, last_checks(warehouse), latest_publications(warehouse)

    def publication(period: str) -> Publication:
        findings = tuple(Finding(**finding) for finding in json.loads(checks[period]["findings"]))
        report = output_of(settings) / period / folders[period] / "report.html"
        limits = None
        if settings.limits:
            stored = report.with_name("metrics.parquet")
            figures = pl.read_parquet(stored.read_bytes()) if stored.exists() else FIGURES.to_frame()
            limits = checked(figures, findings, settings.stated_limits)
        return Publication(period, folders[period], report, checks[period]["breaches"], findings, limits)

    # A file that gave no rows opens no period, so no report may speak for it tonight.
    told: Sequence[Built | Staged] = built or [item for item in staged if item.status == "empty"]
    periods = [p for p in map(parse_period, folders) if p.start <= day and p.kind in settings.periods]
    published = tuple(publication(item.due.period.name) for item in built if item.revision)
    restated = {(own.period, own.revision) for own in published if own.revision not in (PROVISIONAL, "r1")}
    return Summary(
        system=settings.system,
        day=day,
        loads=tuple(Loaded(item.source, item.status, item.rows) for item in staged),
        blocked=tuple(blocked_sources(warehouse)),
        blocked_causes=tuple((source, cause) for source, (cause, _) in blocked_causes(warehouse).items()),
        published=published,
        latest=publication(max(periods).name) if periods else None,
        empty_day=empty_day,
        quarantine=settings.paths.quarantine,
        fired=tuple(event.sentence for event in events if event.state == "fired"),
        resolved=tuple(event.sentence for event in events if event.state == "resolved"),
        undelivered=(),
        proposed=tuple(
            own.kind + " (not advised: it tests a protected attribute)" * own.protected
            for own in read_proposals(settings)
            if own.body and not standing(settings, own)
        ),
        warnings=tuple(dict.fromkeys([*listing_warnings(warehouse), *(one for item in told for one in item.warnings)])),
        revealed=tuple(own.sentence for own in revealed if (own.period, own.revision) in restated),
        opened=tuple(
            Opened(own.kind, own.key, own.sentence, own.cause, own.action, settings.link(own.evidence))
            for own in events
            if own.state == "fired"
        ),
    )
