"""The alert for a source that the gate has blocked.

The gate's message can quote a cell, so here it only chooses among fixed phrases. None of its text is copied: a cause
holds those phrases, counts, and names from the settings.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from empath_audit import sql
from empath_audit.ingest.fields import Field, fields_of
from empath_audit.ingest.staging.staged import Staged
from empath_audit.monitoring.alerts import Event, Night, while_standing
from empath_audit.prose import counted, listed, quoted
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse
from empath_audit.workspace import VALIDATION

_EVIDENCE = f"{VALIDATION}#blocked"
_MOST_REASONS = 3
_DETAILS = "`empath status` has the gate's full message."

#: By a cue in the reason for which a row was quarantined: what such a row has.
_ROW_FAULTS = {
    "not a declared class": "a label that is not a declared class",
    "fails your rule": "a breach of a rule in your own suite",
    "same key": "the key of another row but other values",
    "readable date": "an unreadable date or time",
    "readable number": "an unreadable number",
    "declared range": "a number outside its declared range",
    "outside 0 to 1": "a probability outside 0 to 1",
    "add up to more": "probabilities that add up to more than 1",
    "off its scale": "a rating that is off its scale",
    "where the header has": "more or fewer cells than the header",
    "marks a total": "a total in place of a group",
    "count is": "a count that cannot be used",
    "weight is": "a weight that cannot be used",
    "is blank": "a blank",
}
#: By a cue in the message of a file that was refused whole: the cause and the next step.
_EXPORT_AGAIN = "Copy or export it again."
_FILE_FAULTS = {
    ("as a whole fails your rule",): ("As a whole it fails a rule of your own suite.", "Correct it, or the rule."),
    ("damaged", "not a whole", "cut short"): ("It is damaged or cut short.", _EXPORT_AGAIN),
    ("cannot be read",): ("The machine cannot read it.", "Check its permissions and the disk."),
    ("despite its name", "and not CSV", "are not read"): ("It is not in the format that its name says.", _EXPORT_AGAIN),
    ("encoding", "is not text", "mixes two"): ("Its text cannot be decoded.", "Export it as UTF-8, or set `encoding`."),
    ("dates such as", "date format"): ("Its dates cannot be read in one way.", "Give that column's `format`."),
    ("a number written like",): ("Its numbers can be read in two ways.", "Set `decimal`."),
    ("rounded as numbers",): ("A spreadsheet has rounded its ids.", "Export the ids as text."),
    ("query",): ("The source's `query` fails on it.", "Correct the query, or the export."),
    ("different values", "has more than", "unzips to"): ("It exceeds a limit on its size or values.", "Correct it."),
    ("header", "quote", "delimiter"): ("Its header or rows cannot be told apart.", _EXPORT_AGAIN),
    ("sheet",): ("No one sheet of it can be read as the log.", "Set `sheet`."),
    ("rule",): ("A rule of your own suite cannot be run on it.", "Correct the suite."),
}


def blocked_events(night: Night, warehouse: Warehouse) -> Iterator[Event]:
    standing = []
    for source, (cause, action) in blocked_causes(warehouse).items():
        sentence = f"{source} is blocked, so its new rows are left out."
        standing.append(Event("blocked", source, "fired", sentence, {}, cause, f"{action} {_DETAILS}", _EVIDENCE))
    return while_standing(night, "blocked", standing, "{} is no longer blocked.")


def blocked_causes(warehouse: Warehouse) -> dict[str, tuple[str, str]]:
    """The cause and the next step for each source that stands blocked."""
    return {
        own["source"]: _told(
            fields_of(warehouse.settings, own["kind"]), own["message"], own["rows_read"], own["reasons"]
        )
        for own in sql.records(warehouse.con, "monitoring/blocked")
    }


def cause_of_staged(settings: Settings, staged: Staged) -> str:
    """The same cause, for a blocked file that the warehouse has yet to record."""
    reasons = []
    if staged.set_aside_path and staged.set_aside_path.exists():
        bad = pl.read_parquet(staged.set_aside_path).filter(fate="quarantined")
        reasons = bad.group_by("reason").len("n").to_dicts()
    return _told(fields_of(settings, staged.kind), staged.message or "", staged.rows.read, reasons)[0]


def _told(
    fields: Sequence[Field], message: str, read: int, reasons: Sequence[dict[str, str]] | None
) -> tuple[str, str]:
    if not reasons:
        return refusal(message, fields)
    action = "Correct the export, or the settings for that column. The workspace's quarantine.csv has the rows."
    return _bad_rows(reasons, read, fields), action


def _bad_rows(reasons: Sequence[dict[str, str]], read: int, fields: Sequence[Field]) -> str:
    faults: Counter[str] = Counter()
    for own in reasons:
        reason = own["reason"] or ""
        fault = next((said for cue, said in _ROW_FAULTS.items() if cue in reason), "a value that does not fit")
        field = next((f for f in fields if reason.startswith((f"{f.stored} ", f"{f.place} "))), None)
        faults[fault + (f" in {quoted(field.column.name)}" if field else "")] += int(own["n"])
    worst = sorted(faults.items(), key=lambda own: (-own[1], own[0]))
    parts = [f"{n:,} with {fault}" for fault, n in worst]
    bad = f"{counted(faults.total(), 'bad row')} of {read:,} read"
    return f"It has {bad}, more than `max_bad_share` allows: {listed(parts, most=_MOST_REASONS)}."


def lacking(message: str, fields: Sequence[Field]) -> str:
    """The mapped columns that a message says are missing, as the settings name them. Empty if there are none."""
    absent = [quoted(f.column.name) for f in fields if f"{f.place}: there is no column" in message]
    return listed(list(dict.fromkeys(absent)))


def refusal(message: str, fields: Sequence[Field]) -> tuple[str, str]:
    """The cause and the next step for a file that was refused before its rows were judged."""
    if absent := lacking(message, fields):
        return f"It lacks mapped columns: {absent}.", "Map their new names, or take it out of the source."
    known = (told for cues, told in _FILE_FAULTS.items() if any(cue in message for cue in cues))
    return next(known, ("It cannot be read as a table with the mapped columns.", "Correct it, or take it away."))
