"""What a database's faults lead to, and that no secret gets out."""

import logging
import sys

import polars as pl
import pytest

from empath_audit import progress
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.postgres import Postgres
from empath_audit.settings.load import load_settings
from support.logs import random_log
from support.nights import published
from support.servers import PASSWORD, holds_secret

LOG = random_log(60, days=31).with_columns(n=pl.int_range(1, 61))
TABLE = {"url": "${DATABASE_URL}", "table": "log", "cursor": "n"}


def test_permanent_faults_are_named_and_not_retried(database, refusal, monkeypatch):
    database.insert("log", LOG)
    database.execute(
        "create view private as select 1 as n",
        "revoke all on private from auditor",
        "create view broken as select n, reviewer::integer as score from log",
        "create view misspelt as select n, id as idd from log",
    )
    assert "sources.decisions.table: the database has no table or view logs" in refusal(table="logs")
    assert "as in SQL" in refusal(table="log; drop table log")
    assert "Choose from: n, decided, score, age" in refusal(cursor="sex")
    assert "access is denied" in refusal(table="private")
    assert "SQLSTATE 22P02" in (message := refusal(table="broken")) and "staff" not in message
    assert "Did you mean 'idd'?" in refusal(table="misspelt")
    assert "OTHER_URL is not set" in refusal(url="${OTHER_URL}")
    for url, cause in {
        database.url(password="wrong-canary"): "refused the user or the password",
        database.url(database="absent"): "no such database",
        database.url().replace("%40", "%zz"): "could not be read",
        database.url().replace("postgresql", "jdbc:postgresql"): "not a database's URL",
    }.items():
        monkeypatch.setenv("DATABASE_URL", url)
        assert cause in refusal()
    monkeypatch.setenv("DATABASE_URL", database.url())
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    assert "empath-audit[postgres]" in refusal()


def test_a_statement_timeout_is_not_retried_and_names_its_remedy(database, refusal, monkeypatch):
    database.execute("create view slow as select 1 as n from pg_sleep(60)")
    monkeypatch.setenv("DATABASE_URL", f"{database.url()}?options=-cstatement_timeout%3D500")
    assert "set statement_timeout" in refusal(table="slow")
    in_mid_stream = OSError("[libpq] ERROR:  canceling statement due to statement timeout")  # it has no SQLSTATE
    assert isinstance(Postgres().explain(in_mid_stream, "here"), DataError)


@pytest.mark.parametrize(
    "source",
    [
        TABLE | {"url": "postgresql://auditor:canary@127.0.0.1/db"},
        TABLE | {"url": "postgresql://${USER}:can/ary#canary@127.0.0.1/db"},
        TABLE | {"url": "postgresql://127.0.0.1/db?user=a&password=canary"},
        TABLE | {"url": "mssql:///?odbc_connect=Server%3D127.0.0.1%3BPWD%3Dcanary"},
        TABLE | {"url": "databricks://127.0.0.1?access_token=canary"},
        TABLE | {"url": "host=127.0.0.1 password=canary"},
        "postgresql://auditor:canary@127.0.0.1/db",
        "s3://key:canary@bucket/logs",
        {"url": "${DATABASE_URL}", "table": "log"},
        TABLE | {"path": "logs"},
    ],
    ids=range(10),
)
def test_typed_secrets_and_half_given_sources_are_refused(project, source):
    project.configure(sources={"decisions": source})
    with pytest.raises(SettingsError, match=r"line \d+: sources\.decisions") as caught:
        load_settings(project.config)
    assert not holds_secret(str(caught.value))


@pytest.mark.slow
def test_a_server_that_stays_down_stops_the_run_and_one_that_returns_is_read(database, project, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("AUDIT_PASSWORD", PASSWORD)
    url = f"postgresql://auditor:${{AUDIT_PASSWORD}}@127.0.0.1:{database.port}/postgres"
    project.configure(sources={"decisions": TABLE | {"url": url}})
    database.insert("log", LOG)
    database.stop()
    try:
        with pytest.raises(DataError, match="does not answer, at each of 3 attempts") as caught:
            project.night("2026-01-31")
    finally:
        database.start()
    assert project.files() == {}
    say, restarts = progress.say, [database]

    def restart_in_mid_read(message):
        say(message)
        if message.startswith("Fetching") and restarts:
            restarts.pop().stop()
            database.start()

    monkeypatch.setattr(progress, "say", restart_in_mid_read)
    assert published(project.night("2026-02-01")) == ["2026-01/r1"]
    assert caplog.text.count("Trying again") == 3
    assert project.metrics("2026-01") == project.one_off(LOG)
    assert not holds_secret(project.folder, caplog.text, str(caught.value))
    assert b"staff-0" not in b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
