"""Which batches of a database's table a night may leave unchecked, under `look_back_days`.

The record of past checks is a file beside the warehouse. It can only spare work: where it is lost, or does not end
with the warehouse's last load, as after a crash, a withdrawal or a restore, the night checks everything.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel

from empath_audit import sql
from empath_audit.ingest.connectors.protocol import BatchedTable, Settled
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import SourceFingerprint, source_of
from empath_audit.periods import DAY, period_of
from empath_audit.settings.model import digest
from empath_audit.storage import write_atomically
from empath_audit.warehouse.listings import listing_warnings
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.withdrawals import key_shape

_UNCHECKED = "Older rows of "


@dataclass(frozen=True)
class NightlyCheck:
    day: date
    full_check: bool = False


class _PastChecks(BaseModel):
    name: str
    series: str
    basis: str  # how the table was found and read
    last_load: str
    can_skip: bool
    full_on: date
    batches: dict[date, int]  # how many had been cut by each night


class LookBack:
    """One run's check of one source. Without the setting or a night, it skips nothing and records nothing."""

    def __init__(
        self, warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, night: NightlyCheck | None
    ) -> None:
        self._warehouse, self._kind, self._source = warehouse, kind, source_of(warehouse.settings, kind)
        self._night = night if self._source.look_back_days else None
        self._path = warehouse.settings.paths.look_back(kind)
        self._basis = digest([self._source.url, self._source.table, self._source.cursor, fingerprint.whole])
        self._past = self._read() if self._night else None

    def _read(self) -> _PastChecks | None:
        try:
            past = _PastChecks.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return past if past.last_load in self._marks() else None

    def _marks(self) -> list[str]:
        found = sql.fetch(self._warehouse.con, "warehouse/look_back/marks", {"kind": self._kind})
        return ["", *(mark for (mark,) in found)]

    def _next_full(self, past: _PastChecks) -> date:
        """A closed period's report is kept for good, so one of a month or more is first made from a full check."""
        kinds = set(self._warehouse.settings.periods) - {"day", "week"}
        closings = [period_of(kind, past.full_on + DAY).last for kind in kinds]
        return min([past.full_on + timedelta(self._source.full_check_days), *closings])

    def _aged(self, batches: Mapping[date, int]) -> date | None:
        """The last night whose batches have been checked for long enough. It counts back from the last check, and
        not from tonight, so that missed nights shorten no batch's time."""
        start = max(batches) - timedelta(self._source.look_back_days or 0)
        return max((day for day in batches if day <= start), default=None)

    def settled(self, last_loads: Mapping[str, Mapping[str, Any]]) -> Settled | None:
        """They end before the first blocked batch, whose repair must be seen, and before the last batch of all: new
        rows fall in that one while they tie with its cut, or while a stray high value is its cut."""
        night, past = self._night, self._past
        if not (night and past and past.can_skip) or night.full_check or night.day >= self._next_full(past):
            return None
        if (past.basis, past.last_load) != (self._basis, self._marks()[-1]) or not (aged := self._aged(past.batches)):
            return None
        batches = rows = 0
        for number in range(1, min(past.batches[aged] + 1, max(past.batches.values()))):
            load = last_loads.get(f"{past.name}#{number}", {})
            if load.get("status") in ("blocked", "held"):
                break
            batches, rows = number, rows + load.get("rows_read", 0)
        return Settled(past.series, batches, rows) if rows else None

    def warnings(self, table: BatchedTable, settled: Settled | None) -> list[str]:
        place = f"sources.{self._kind}.look_back_days"
        if self._night and not table.can_skip:
            return [
                f"{place} has no effect, and all of {table.name} is read: its server may not order the cursor as the "
                "audit does. Choose a cursor with a numeric type, or one that holds only times and nulls."
            ]
        if not (table.skipped and settled and self._past):
            return []
        return [
            f"{_UNCHECKED}{table.name} that this run did not check for changes: {settled.rows:,}. A correction, "
            f"deletion or late row among them since the night for {self._past.full_on} may be missing from the "
            f"figures. Under {place}, the next full check is the night for {self._next_full(self._past)}; "
            "`empath run --full-check` makes one now."
        ]

    def is_in_doubt(self, table: BatchedTable) -> bool:
        """Whether what was loaded can be judged only with the skipped batches: a row that has gone may have moved into
        one, and a row that the query filters out may have come from one."""
        con, run, shape = self._warehouse.con, self._warehouse.run, key_shape(self._warehouse, self._kind)
        skipped = {"sources": table.skipped_labels}
        any_left = con.execute("from retirements where by_load >= ? limit 1", [run]).fetchall()
        if any_left and sql.fetch(con, "warehouse/look_back/lost", skipped | {"run": run}, **shape):
            return True
        sql.execute(con, "warehouse/promote/filtered", keys=None, **shape)
        any_filtered = sql.count(con, f"_filtered_{self._kind}")
        return bool(any_filtered and sql.fetch(con, "warehouse/look_back/filtered", skipped, **shape))

    def record(self, table: BatchedTable | None) -> None:
        """Call it once all that the check found is stored."""
        if not (self._night and table):
            return
        past = self._past if self._past and self._past.series == table.series else None
        batches = dict(past.batches) if past else {}
        day = max([self._night.day, *batches])  # a night for an old day still reads the table as it is now
        batches[day] = len(table.cuts)
        oldest = self._aged(batches) or date.min
        checks = _PastChecks(
            name=table.name,
            series=table.series,
            basis=self._basis,
            last_load=self._marks()[-1],
            can_skip=table.can_skip,
            full_on=past.full_on if past and table.skipped else day,
            batches={own: n for own, n in batches.items() if own >= oldest},
        )
        write_atomically(self._path, checks.model_dump_json().encode())


def unchecked(warehouse: Warehouse) -> list[str]:
    """A sentence for each table that the last run did not check in full."""
    return [warning for warning in listing_warnings(warehouse) if warning.startswith(_UNCHECKED)]
