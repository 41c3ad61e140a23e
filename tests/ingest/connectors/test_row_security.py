"""Row-level security hides rows without an error, so the audit must say when it applies."""

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.ingest.connectors.postgres import Postgres
from empath_audit.ingest.connectors.protocol import TableRequest
from empath_audit.settings.sources import Source
from support.logs import random_log
from support.nights import published

LOG = random_log(120, days=31).with_columns(n=pl.int_range(1, 121))
END = "2026-01-31"


def secure(table):
    return f"alter table {table} enable row level security; create policy quarter on {table} using (n % 4 = 0)"


@pytest.fixture
def secured(database):
    database.insert("log", LOG)
    database.execute("drop role if exists steward", "create role steward", secure("log"))
    yield database
    database.execute("alter role auditor nobypassrls")


def says(warnings):
    return any("Row-level security applies to public.log" in warning for warning in warnings)


@pytest.mark.slow
def test_every_run_warns_until_the_policy_stops_applying(secured, project):
    result = audit(None, project.config)
    assert result.rows["read"] == 30 and says(result.warnings)
    first, quiet = project.night(END), project.night(END)
    assert says(first.warnings) and says(quiet.warnings) and not quiet.loads
    assert says([(project.latest("2026-01") / "report.html").read_text()])
    secured.execute("alter role auditor bypassrls")
    whole = project.night(END)
    assert published(whole) == ["2026-01/r2"] and not says(whole.warnings)
    assert not says([(project.latest("2026-01") / "report.html").read_text()])
    assert project.metrics("2026-01") == project.one_off(LOG)


VIEW = "create view t as select * from log"
PARTITIONED = (
    "create table t (n bigint) partition by range (n); create table part partition of t default; "
    "insert into t select n from log"
)
FUNCTION = (
    "create function f() returns setof log language plpgsql as 'begin return query select * from log; end'; "
    "create view t as select * from f()"
)
CASES = {
    "owner": ("log", "alter table log owner to auditor", 120),
    "forced on the owner": ("log", "alter table log owner to auditor, force row level security", 30),
    "bypassrls": ("log", "alter role auditor bypassrls", 120),
    "no policy": ("log", "drop policy quarter on log", 0),
    "policy, but disabled": ("log", "alter table log disable row level security", 120),
    "view of an exempt owner": ("t", VIEW, 120),
    "view of another owner": ("t", f"{VIEW}; grant select on log to steward; alter view t owner to steward", 30),
    "view with the invoker's rights": ("t", f"{VIEW}; alter view t set (security_invoker)", 30),
    "view over a function": ("t", FUNCTION, 30),
    "partitioned table": ("t", f"{PARTITIONED}; {secure('t')}", 30),
    "only a partition's own policy": ("t", f"{PARTITIONED}; {secure('part')}", 120),
}


@pytest.mark.parametrize(("table", "setup", "visible"), CASES.values(), ids=CASES)
def test_it_warns_exactly_when_rows_are_hidden(secured, tmp_path, table, setup, visible):
    secured.execute(setup)
    source = Source(url="${DATABASE_URL}", table=table, cursor="n")
    request = TableRequest(source, "here", None, {}, lambda _: True, b"key", tmp_path, tmp_path)
    found = Postgres().list_batches(secured.url(), request)
    assert sum(batch.rows for batch in found.batches) == visible
    assert bool(found.warnings) == (visible < 120)
