"""What people record on a finding. It goes in the tamper-evident log, and needs neither the warehouse nor its lock."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

import filelock
from pydantic import ValidationError

from empath_audit.clock import timestamp
from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import trail
from empath_audit.reports.register.item import EntryKind, RegisterEntry, RegisterItem
from empath_audit.settings.model import Settings
from empath_audit.text import MAX_NAME, MAX_REASON, is_name, is_reason, tidy

_EVENT = "finding"


def read_entries(settings: Settings) -> dict[str, list[RegisterEntry]]:
    """By finding, oldest first. A line that has been spoilt is passed over: the log's own check tells of it."""
    found: dict[str, list[RegisterEntry]] = {}
    for facts in trail.every(settings, _EVENT):
        with suppress(ValidationError):
            entry = RegisterEntry.model_validate(facts)
            found.setdefault(entry.finding, []).append(entry)
    return found


def overdue(settings: Settings, today: date) -> list[RegisterEntry]:
    """Longest overdue first. An action stays due until a later entry, whatever becomes of its finding."""
    late = [own[-1] for own in read_entries(settings).values() if own[-1].is_overdue(today)]
    return sorted(late, key=lambda own: own.due or today)


def record(
    settings: Settings, item: RegisterItem, kind: EntryKind, typed: Mapping[str, str], seen: str | None = None
) -> bool:
    """False if the latest entry says just this already, so that nothing was added.

    `typed` has `by`, and `owner`, `action` and `due` or else `reason`. `seen` is the `version_of` that a form showed.
    """
    facts = {"finding": item.id, "kind": kind, "severity": item.severity, "at": timestamp(), **_checked(kind, typed)}
    facts["decider"] = item.decider if kind == "accepted" else ""
    with filelock.FileLock(settings.paths.trail.with_name("register.lock")):
        entries = read_entries(settings).get(item.id, [])
        latest = entries[-1] if entries else None
        if kind == "done" and latest:
            facts |= latest.model_dump(include={"owner", "action", "due"})
        entry = RegisterEntry.model_validate(facts)
        if latest and latest.model_dump(exclude={"at"}) == entry.model_dump(exclude={"at"}):
            return False
        if seen is not None and seen != _version(len(entries), item):
            raise DataError(
                "Nothing was saved: this finding has a later entry or another rating than that form showed. Read "
                "where it stands now, and send yours again if it still holds."
            )
        if kind == "done" and not (latest and latest.kind == "action"):
            raise DataError(f"Nothing was saved: finding {item.id} has no open action. Record the action first.")
        trail.record(settings, _EVENT, **entry.model_dump(mode="json", exclude_defaults=True))
    return True


def version_of(item: RegisterItem) -> str:
    return _version(len(item.entries), item)


def _version(entries: int, item: RegisterItem) -> str:
    return f"{entries}-{item.severity}"


def _checked(kind: EntryKind, typed: Mapping[str, str]) -> dict[str, Any]:
    names = {"action": ("owner", "action", "due", "by"), "accepted": ("reason", "by"), "done": ("by",)}[kind]
    given = {name: tidy(typed.get(name) or "") for name in names}
    if faults := [fault for name, text in given.items() if (fault := _fault(name, text))]:
        raise SettingsError(" ".join(["Nothing was saved.", *faults]))
    return given


def _fault(name: str, text: str) -> str:
    if name == "due":
        return _fault_of_day(text)
    if name in ("by", "owner"):
        who = "your name" if name == "by" else "the owner's name"
        return "" if is_name(text) else f"Give {who}, in at most {MAX_NAME} printable characters."
    what = "Say what will be done" if name == "action" else "Give the reason for accepting the risk"
    return "" if is_reason(text) else f"{what}, in at most {MAX_REASON} printable characters."


def _fault_of_day(text: str) -> str:
    how = "year first, as 2026-03-14."
    with suppress(ValueError):
        if re.fullmatch(r"2\d{3}-\d\d-\d\d", text, re.ASCII) and date.fromisoformat(text):
            return ""
    if not text:
        return f"Give the day on which the action is due, {how}"
    parts = re.fullmatch(r"(\d\d?)[-/. ](\d\d?)[-/. ]\d{2,4}", text)
    if parts and int(parts[1]) != int(parts[2]) and max(int(parts[1]), int(parts[2])) <= 12:
        return f"The due date '{text}' could have the day or the month first. Write it {how}"
    return f"The due date '{text[:40]}' is not a day that can be used. Write it {how}"
