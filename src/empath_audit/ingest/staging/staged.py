"""What staging makes of one file. It holds paths and counts, never rows, so it can pass between processes."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from empath_audit.expectations.results import RuleResult
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.staging.checklist import ReadingCheck


@dataclass(frozen=True)
class Staged:
    kind: SourceKind
    source: str
    sha256: str
    status: Literal["loaded", "empty", "duplicate", "blocked", "held", "removed", "withdrawn", "trimmed", "restored"]
    rows: Rows = field(default_factory=Rows)
    message: str | None = None
    settings_at_fault: bool = False  # it was blocked because the settings do not fit it
    warnings: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()  # the settings that name a column which the file lacks
    checks: tuple[ReadingCheck, ...] = ()  # with `rules`, what the gate found; both are empty if it judged nothing
    rules: tuple[RuleResult, ...] = ()
    header: tuple[str, ...] = ()
    stamp: str | None = None
    size: int | None = None  # in bytes
    modified_ns: int | None = None  # of a local file
    completes: bool = False  # it is what was last stored, whose last line had no end, and more
    keys_repeat: bool = False
    tombstoned: int = 0  # erased and expired rows, which `rows` counts as filtered
    first_day: date | None = None
    last_day: date | None = None
    rows_path: Path | None = None  # every parsed row, with `_position`
    #: Its number among the files that share `rows_path`, if it was staged with others.
    member: int | None = None
    set_aside_path: Path | None = None  # the rows that are not accepted, with `fate` and `reason`
    keys_path: Path | None = None  # the keys in the file before the query, if it has the key's columns
