"""What the pipeline does about erasures, so that none restates a period or moves a trend by itself."""

import json
from collections.abc import Iterator
from dataclasses import replace

from empath_audit import progress
from empath_audit.governance.recounts import day_digests, is_erasure_only
from empath_audit.governance.retention import unfrozen
from empath_audit.ingest.inputs import Fingerprints
from empath_audit.monitoring.history import read_limit_checks
from empath_audit.periods import PROVISIONAL, parse_period
from empath_audit.pipeline.assess import count_window, derive
from empath_audit.pipeline.outputs import figures_hash
from empath_audit.pipeline.publishing import Built, find_lost
from empath_audit.reports.finding import Finding
from empath_audit.warehouse.publications import Due, find_due, last_checks, latest_publications
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_all_repeated


def note_what_remains(warehouse: Warehouse, fingerprints: Fingerprints) -> None:
    """Count again, out of sight, the periods that erasures have touched. Call it before anything new is loaded."""
    days = [day for (day,) in warehouse.con.sql("select distinct day from erased_days").fetchall()]
    if not days:
        return
    checks, notes = last_checks(warehouse), []
    repeats = find_all_repeated(warehouse)
    for due in _up_to_date(warehouse):
        if touched := [str(day) for day in days if due.period.start <= day <= due.through]:
            name = due.period.name
            progress.say(f"Checking {name}")
            counted = count_window(warehouse, due.window, fingerprints, repeats)
            daily = day_digests(counted.daily)
            notes += [("day", day, None, daily.get(day, "")) for day in touched]
            notes.append(("period", name, checks[name]["figures_hash"], figures_hash(derive(counted))))
    with warehouse.transaction():
        for note in notes:
            warehouse.con.execute("insert into unmoved values (?, ?, ?, ?)", note)
        warehouse.con.execute("delete from erased_days")


def _up_to_date(warehouse: Warehouse) -> Iterator[Due]:
    """The published periods that nothing but an erasure has changed."""
    checks = last_checks(warehouse)
    published = [Due(parse_period(name), checks[name]["through_day"]) for name in latest_publications(warehouse)]
    if published:
        changed = {due.period for due in find_due(warehouse, None, max(due.through for due in published), ())}
        yield from unfrozen(warehouse.settings, (due for due in published if due.period not in changed))


def unless_erasure_alone(warehouse: Warehouse, built: Built) -> Built:
    """`built`, or the publication as it stands if only erasures tell the two apart."""
    name = built.due.period.name
    check = last_checks(warehouse).get(name)
    hashes = (built.figures_hash, built.earlier_hash)
    if not (check and any(is_erasure_only(warehouse.con, name, check["figures_hash"], own) for own in hashes)):
        return built
    if name in find_lost(warehouse) or (built.due.closed and latest_publications(warehouse)[name] == PROVISIONAL):
        return built
    return replace(
        built,
        revision=None,
        figures_hash=check["figures_hash"],
        judgements=check["judgements"],
        breaches=check["breaches"],
        findings=tuple(Finding(**finding) for finding in json.loads(check["findings"])),
        limits=tuple(limit for limit in read_limit_checks(warehouse) if limit.period == name),
    )
