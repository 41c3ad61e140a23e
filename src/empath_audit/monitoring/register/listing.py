"""The register: published findings, joined to the entries on them."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.clock import today_in
from empath_audit.errors import SettingsError
from empath_audit.governance import trail
from empath_audit.monitoring.register.course import follow
from empath_audit.monitoring.register.entries import read_entries
from empath_audit.monitoring.register.readings import Reading, by_id, read_readings
from empath_audit.periods import Period
from empath_audit.prose import listed
from empath_audit.reports.finding import PRESSING, Finding, rank
from empath_audit.reports.register.item import Register, RegisterEntry, RegisterItem, place_of
from empath_audit.settings.model import Settings


def read_register(settings: Settings) -> Register:
    """Every finding that has ever called for action or has an entry, and the others for as long as they stand."""
    readings, entries = read_readings(settings), read_entries(settings)
    newest_first = sorted(readings, key=lambda own: (not own.is_open, own.period.end, not own.superseded), reverse=True)
    found = [finding for reading in newest_first for finding in (reading.findings or {}).values()]
    kept = {own.id for own in found if own.severity in PRESSING} | set(entries)
    latest = {(own.period.kind, own.is_open): own for own in readings}.values()
    current = {key for reading in latest for key in reading.findings or ()}
    items = []
    for key in dict.fromkeys([*(own.id for own in found), *entries]):
        if key in kept or key in current:
            item = follow(key, readings, settings.periods) or _unpublished(entries[key][-1])
            items += [replace(item, entries=entries.get(key, []))] * (item.stands or key in kept)
    items.sort(key=lambda own: (place_of(own), rank(own.severity)))
    return Register(today_in(settings.timezone), items, trail.check(settings).fault)


def register_of(settings: Settings, period: Period, revision: str, findings: Sequence[Finding]) -> Register:
    """Of one period's findings: their states as of that period, and their entries as of today."""
    earlier = [own for own in read_readings(settings) if own.period.end < period.end]
    readings, entries = [*earlier, Reading(period, revision, by_id(findings))], read_entries(settings)
    items = [
        replace(item, entries=entries.get(own.id, []), severity=own.severity)
        for own in findings
        if own.severity in PRESSING and (item := follow(own.id, readings, [period.kind]))
    ]
    return Register(today_in(settings.timezone), items, trail.check(settings).fault)


def _unpublished(entry: RegisterEntry) -> RegisterItem:
    remark = "It was in a provisional report that has been replaced, or in a folder that has been moved."
    title = "A finding that no published period holds now"
    return RegisterItem(entry.finding, entry.severity, title, "", "", "", "unconfirmed", "", "not_published", remark)


def item_named(register: Register, typed: str) -> RegisterItem:
    """By its id, or any start of it that no other has."""
    start = typed.strip().lower()
    found = [own for own in register.items if start and own.id.startswith(start)]
    if not found:
        raise SettingsError(f"No finding in the register has the id '{typed[:40]}'. `empath findings` lists them.")
    if found[1:]:
        raise SettingsError(f"'{start}' starts more than one id: {listed([own.id for own in found])}. Give more of it.")
    return found[0]
