"""Nights that stop once the rows are stored, for tests of sources. A report costs several times as much."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from empath_audit import sql
from empath_audit.governance.deletion import open_warehouse
from empath_audit.ingest.fields import fields_of
from empath_audit.pipeline import cycle, intake
from empath_audit.pipeline.steps import Steps
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.history import history_warnings
from empath_audit.warehouse.listings import listing_warnings
from empath_audit.warehouse.look_back import NightlyCheck
from empath_audit.warehouse.publications import blocked_sources
from empath_audit.warehouse.quarantine import write_quarantine
from empath_audit.warehouse.window.judgements import find_all_repeated, select_current
from support.nights import Project

_AUDITED = {}


@dataclass(frozen=True)
class Loaded:
    loads: list
    blocked: tuple
    warnings: list
    changed: bool  # the rows that count are not those of the load before


class LoadingProject(Project):
    _rows = None

    def load(self, day="2026-01-31", *, full_check=False):
        """As a night does or, with no day, a backfill."""
        night = day and NightlyCheck(date.fromisoformat(day), full_check)
        with open_warehouse(load_settings(self.config)) as warehouse:
            con, settings, before = warehouse.con, warehouse.settings, self._rows
            fingerprints = cycle._fingerprint(warehouse)
            staged, notices = cycle._load(warehouse, fingerprints, Steps(), night)
            write_quarantine(con, settings)
            intake.refuse_unfit_settings(warehouse, fingerprints.by_kind["decisions"])
            repeats = find_all_repeated(warehouse)
            for kind in fingerprints.by_kind:
                select_current(warehouse, kind, None, repeats=repeats[kind])
            self._rows = _current(warehouse)
            if differ := before is not None and not self._rows.equals(before):
                assert sql.select(con, "warehouse/stale_days", {"since": warehouse.run - 1}).height, "none is restated"
            warnings = [*notices, *listing_warnings(warehouse), *history_warnings(warehouse, None, repeats)]
            warnings += [warning for item in staged for warning in item.warnings]
            return Loaded(staged, tuple(blocked_sources(warehouse)), list(dict.fromkeys(warnings)), differ)

    def one_off(self, rows):
        """Many tests end with the same rows, so each set of them is audited once."""
        key = str([own for own in self.given.items() if own[0] != "sources"]), rows.sort("id").write_json()
        if key not in _AUDITED:
            _AUDITED[key] = super().one_off(rows)
        return _AUDITED[key]

    def counts(self, rows):
        """Whether these are the rows that count since the last `load`, in every mapped cell."""
        expected = rows.with_columns(pl.col("decided").str.to_datetime(time_unit="us")).select(self._rows.columns)
        assert self._rows.rows() == _comparable(expected).rows()
        return True


def changed(rows, numbers, **values):
    """With these values in the rows whose `n` is one of `numbers`."""
    chosen = pl.col("n").is_in(numbers)
    return rows.with_columns(pl.when(chosen).then(pl.lit(v)).otherwise(name).alias(name) for name, v in values.items())


def _current(warehouse):
    """Under the names of the log's columns."""
    rows = warehouse.con.table("current_decisions").pl()
    if warehouse.settings.sources.outcomes:
        late = warehouse.con.table("current_outcomes").pl().select("case_id", late="outcome")
        rows = rows.join(late, "case_id", "left").with_columns(outcome=pl.coalesce("late", "outcome"))
    names = {own.column.name.rpartition(".")[2]: own.stored for own in fields_of(warehouse.settings, "decisions")}
    return _comparable(rows.select(**names))


def _comparable(rows):
    """Reviewers are stored as pseudonyms, so each is named after their first case."""
    return rows.with_columns(reviewer=pl.col("id").min().over("reviewer")).sort("id")
