"""empath status"""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from empath_audit.cli import terminal
from empath_audit.clock import today_in
from empath_audit.errors import DataError
from empath_audit.governance import trail
from empath_audit.governance.deletion import open_warehouse
from empath_audit.governance.safeguards import retention_warnings
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.ingest.withdrawn import read_withdrawn
from empath_audit.monitoring.alerts import Alert, ending
from empath_audit.monitoring.failure import KEY
from empath_audit.monitoring.notices import topics
from empath_audit.monitoring.register.entries import overdue
from empath_audit.monitoring.status import entries, open_notices, read_status
from empath_audit.pipeline.integrity import damaged_revisions
from empath_audit.prose import counted
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from empath_audit.warehouse.health import fault_of

_MOST = 6  # lines under a heading that is only history
_EVENTS = {
    "held": "held back, since it changed while it was read",
    "removed": "no longer in the source",
    "withdrawn": "withdrawn, or moved to another path",
    "trimmed": "rows that had left it were withdrawn",
    "restored": "restored",
}


def status(arguments: Namespace) -> None:
    settings = load_settings(arguments.config)
    fault = fault_of(settings)
    if (tombstones := read_tombstones(settings)).unfinished and not fault:
        with open_warehouse(settings):
            terminal.complain("An erasure was under way. It is now finished.")
    log = trail.check(settings)
    privacy = {"log": asdict(log), "frozen_before": tombstones.before and str(tombstones.before)}
    withdrawn = [
        {"source": one.source, "rows": one.versions, "reason": one.reason, "sentence": one.sentence}
        for one in read_withdrawn(settings)
    ]
    state: dict[str, Any] = read_status(settings) | privacy | {"withdrawn": withdrawn}
    state |= {"fault": fault, "damaged": damaged_revisions(settings)}
    state["overdue"] = [own.model_dump(mode="json") for own in overdue(settings, today_in(settings.timezone))]
    if fault and not any(own.kind == "failure" for own in open_notices(state)):
        state["alerts"].insert(0, _unusable(settings, fault))
    terminal.show(json.dumps(state, indent=2) if arguments.json else "\n".join(_lines(state)))
    for warning in retention_warnings(settings):
        terminal.complain(warning)
    if fault:
        raise DataError(fault)
    if log.fault:
        raise DataError(
            f"{settings.paths.trail} is not intact: {log.fault}. Find out who changed it, and put back what it "
            "held from a backup."
        )


def _unusable(settings: Settings, fault: str) -> dict[str, Any]:
    """The alert that the next night will raise, for damage that no run has met yet."""
    sentence, action = "The workspace cannot be used, so the next run will fail.", "Put that right before it starts."
    alert = Alert("failure", KEY, today_in(settings.timezone), sentence, {}, cause=fault, action=action)
    return entries([alert])[0] | {"fired_on": str(alert.fired_on), "link": ""}


def _alerts(state: dict[str, Any]) -> list[str]:
    links = {(own["kind"], own["key"]): own["link"] for own in state["alerts"] if not own["resolved_on"]}
    return [
        "\n".join(own.lines(f"{own.label}, since {own.first.fired_on}", links[own.first.kind, own.first.key]))
        for own in topics(open_notices(state))
    ]


def _lines(state: dict[str, Any]) -> Iterator[str]:
    if (run := state["last_run"]) is None:
        yield f"{state['system']}: no run has finished yet. Start one with `empath run` or `empath backfill`."
        yield from _part("Open alerts", _alerts(state)) if state["alerts"] else ()
        return
    yield f"{state['system']}, as of the {run['kind']} through {run['day']}, which ended at {run['ended_at']}."
    if run["failure"]:
        yield f"That run failed: {run['failure']}"
    yield f"Nightly cursor: {state['cursor'] or 'none, since no nightly run has finished'}."
    log = state["log"]
    intact = f"intact, {log['entries']:,} {'entry' if log['entries'] == 1 else 'entries'}, last seal {log['seal']}"
    yield f"Tamper-evident log: {'NOT INTACT' if log['fault'] else intact}."
    if state["frozen_before"]:
        yield f"Rows before {state['frozen_before']} have expired, so periods that start before then are frozen."
    resolved = sorted((alert for alert in state["alerts"] if alert["resolved_on"]), key=lambda a: a["resolved_on"])
    yield from _part("Open alerts", _alerts(state))
    if state["overdue"]:
        lines = [
            f"Finding {own['finding']}, due {own['due']}, {own['owner']}: {own['action']}" for own in state["overdue"]
        ]
        yield from _part("Overdue actions", lines)
    if state["damaged"]:
        yield from _part("Damaged revisions", state["damaged"])
    if state["revealed"]:
        lines = [f"In {own['revision']}: {own['sentence']}" for own in state["revealed"]]
        yield from _part("Breaches that a restatement revealed", lines, _MOST)
    if state["undelivered"]:
        yield from _part("Delivery problems", state["undelivered"])
    yield from _part("Blocked sources", [f"{item['source']}: {item['reason']}" for item in state["blocked"]])
    if state["vanished"]:
        yield from _part("Vanished rows", state["vanished"])
    if state["unchecked"]:
        yield from _part("Tables not checked in full", state["unchecked"])
    if state["withdrawn"]:
        yield from _part("Withdrawn", [item["sentence"] for item in state["withdrawn"]])
    if state["detectable"]:
        yield ""
        yield "Smallest detectable shifts:"
        yield from (f"  {own['sentence']}" for own in state["detectable"])
    yield from _part("Gaps with no data", [_gap(gap) for gap in reversed(state["gaps"])], _MOST)
    yield from _part("Periods", [_period(period) for period in state["periods"]], 2 * _MOST)
    yield from _part("Loads", [_load(load) for load in state["recent_loads"]], _MOST, state["loads"])
    if resolved:
        lines = [f"{ending(own['resolution'])} on {own['resolved_on']}: {own['resolution']}" for own in resolved[::-1]]
        yield from _part("Alerts that have ended", lines, _MOST)


def _part(title: str, lines: Sequence[str], most: int | None = None, total: int = 0) -> Iterator[str]:
    total, shown = total or len(lines), lines[:most]
    yield ""
    yield f"{title}: {f'{total:,}' if total else 'none'}" + f" (the latest {len(shown)})" * (total > len(shown))
    yield from (f"  {line}".replace("\n", "\n    ") for line in shown)


def _gap(gap: dict[str, Any]) -> str:
    return str(gap["first"]) if gap["days"] == 1 else f"{gap['first']} to {gap['last']} ({gap['days']:,} days)"


def _period(period: dict[str, Any]) -> str:
    among = f"{period['breaches']:,} of {counted(period['limited'], 'figure')}" if period.get("limited") else ""
    figures = f"{among} with a limit" if among else counted(period["breaches"], "figure")
    breaches = f", {figures} in breach" if period["breaches"] else ""
    return f"{period['period']}: {period['revisions'][-1]}, {counted(period['decisions'], 'decision')}{breaches}"


def _load(load: dict[str, Any]) -> str:
    if event := _EVENTS.get(load["status"]):
        return f"{load['source']}: {event}"
    quarantined = f", {load['rows_quarantined']:,} quarantined" if load["rows_quarantined"] else ""
    return f"{load['source']}: {load['status']}, {counted(load['rows_read'], 'row')} read{quarantined}"
