"""Every way in which a night can fail is told once, with its cause and no cell, and the heartbeat stops meanwhile."""

import errno
import json
import os
import re
import shutil
from datetime import date

import polars as pl
import pytest

from empath_audit import DataError, SettingsError
from empath_audit.cli import main
from empath_audit.pipeline import alerting, cycle
from empath_audit.pipeline.failures import report_failure
from empath_audit.pipeline.steps import Steps
from empath_audit.settings.load import load_settings
from support.logs import random_log
from support.nights import Project

LOG, DAY = random_log(120, days=10), "2026-01-10"
ALERTS = {"alerts": {"urls": "${HOOK}", "heartbeat": "${BEAT}"}}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sound"))
    project.put("1.csv", LOG)
    assert project.night(DAY).fired == ()
    return project


@pytest.fixture
def project(sound, tmp_path, webhook):
    project = sound.copy(tmp_path)
    project.configure(**ALERTS)
    return project


def status(project, capsys, *flags, exits=0):
    capsys.readouterr()
    assert main(["status", "-c", str(project.config), *flags]) == exits
    return capsys.readouterr().out


def raising(error):
    def fail(*_, **__):
        raise error()

    return fail


class Watching(Steps):
    failed = None

    def run(self, step, about, work, *args):
        try:
            return work(*args)
        except Exception:
            self.failed = step
            raise


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "step"),
    [
        (cycle, "expire", "expire"),
        (alerting, "deliver", "alert"),
        (cycle, "write_overview", "publish"),
        (cycle, "refresh", "propose"),
        (cycle, "summarise", None),
    ],
)
def test_unexpected_error_is_sent_once_without_its_text_and_resolves(project, webhook, capsys, owner, name, step):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, raising(lambda: KeyError("Ada Byron")))
        for _ in range(2):
            with pytest.raises(KeyError) as raised:
                cycle.run_cycle(load_settings(project.config), None, date.fromisoformat(DAY), steps := Watching())
    report_failure(load_settings(project.config), date.fromisoformat(DAY), raised.value)
    [message], text = webhook.messages, status(project, capsys)
    assert steps.failed == step and (step is None or f"At the step “{step} " in message) and not webhook.beats
    for told in (message, text):
        assert "An unexpected KeyError, in pipeline/" in told and "Next: " in told and "Ada" not in told
    assert json.loads((project.output / "overview.json").read_text())["failed"]
    assert not any(b"KeyError" in content for content in project.files().values())

    assert project.night(DAY).resolved == ("Nightly runs work again.",)
    assert project.night(DAY).resolved == ()
    assert (webhook.messages[1:], webhook.beats) == ([f"Resolved, {DAY}: Nightly runs work again."], 2)
    assert "Open alerts: none" in status(project, capsys)
    assert "No alert is open" in (project.output / "index.html").read_text()


def test_cut_warehouse_shows_before_and_after_a_run_and_no_page_is_rewritten(project, webhook, capsys):
    path, before = project.folder / ".empath/warehouse.duckdb", project.files()
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 3])
    assert "Open alerts: 1\n  Run failed" in status(project, capsys, exits=1)
    for day in (DAY, "2026-01-11"):
        with pytest.raises(DataError):
            project.night(day)
    [message], state = webhook.messages, json.loads(status(project, capsys, "--json", exits=1))
    [alert] = state["alerts"]
    assert "warehouse.duckdb" in alert["cause"] and alert["cause"] in message and state["last_run"]["failure"]
    assert (alert["fired_on"], alert["latest_on"]) == (DAY, "2026-01-11")
    assert {name for name, content in project.files().items() if content != before[name]} == {"overview.json"}
    assert b"duckdb" not in project.files()["overview.json"]

    path.write_bytes(whole)
    assert len(project.night(DAY).resolved) == 1 and len(webhook.messages) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "named"), [("wrong key", "pseudonym.key"), ("stale workspace", "published")])
def test_workspace_that_is_refused_is_told_once_and_writes_no_page(sound, project, webhook, fault, named):
    workspace = project.folder / ".empath"
    if fault == "wrong key":
        key = workspace / "keys/pseudonym.key"
        key.write_bytes(key.read_bytes().strip()[::-1])
    else:
        project.night("2026-01-31")
        shutil.rmtree(workspace)
        shutil.copytree(sound.folder / ".empath", workspace)
    webhook.messages.clear()
    before = project.files()
    for _ in range(2):
        with pytest.raises(DataError):
            project.night("2026-02-01")
    [message] = webhook.messages
    assert "At the step “open the warehouse”" in message and named in message.partition("Next: ")[0]
    assert {name for name, content in project.files().items() if content != before[name]} == {"overview.json"}
    latest = [json.loads(files["overview.json"])["latest"] for files in (before, project.files())]
    assert latest[0] == latest[1]


def test_full_disk_is_sent_though_nothing_can_be_recorded(project, webhook, monkeypatch):
    project.put("2.csv", LOG.with_columns(human=pl.lit("approve")))
    monkeypatch.setattr(os, "fsync", raising(lambda: OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(DataError, match="disk is full") as raised:
        project.night(DAY)
    report_failure(load_settings(project.config), date.fromisoformat(DAY), raised.value)
    assert not (project.folder / ".empath/failure.json").exists()
    assert ["The disk is full" in own for own in webhook.messages if "failed" in own] == [True]


def test_error_that_quotes_a_label_gives_its_cause_without_it(project, webhook, capsys):
    (project.folder / "logs/1.csv").unlink()
    project.configure(classes=["refuse", "approve"], **ALERTS)
    with pytest.raises((SettingsError, DataError), match="decline"):
        project.night(DAY)
    [message] = webhook.messages
    assert "a label that the settings no longer list" in message and "`columns." in message
    assert "decline" not in message and "'decline'" in status(project, capsys)
    index = (project.output / "index.html").read_text()
    assert "The last nightly run failed" in index and "no longer list" not in index


def test_a_librarys_own_words_are_not_sent_even_from_a_step_that_reads_no_cell(project, webhook, monkeypatch):
    monkeypatch.setattr(cycle, "fingerprints_of", raising(lambda: OSError("Could not parse 'Ada Byron'")))
    with pytest.raises(DataError, match="Ada"):
        project.night(DAY)
    assert "A file could not be read" in webhook.messages[0] and "Ada" not in webhook.messages[0]


def test_database_that_is_not_there_is_named(project, webhook, monkeypatch):
    monkeypatch.setenv("DATABASE", "sqlite:///gone.db")
    project.configure(sources={"decisions": {"url": "${DATABASE}", "table": "log", "cursor": "decided"}}, **ALERTS)
    with pytest.raises((SettingsError, DataError)):
        project.night(DAY)
    assert "At the step “fetch sources.decisions”: sources.decisions.url: there is no file" in webhook.messages[0]


@pytest.mark.slow
def test_failure_before_any_warehouse_is_retried_and_does_not_hinder_the_first_night(tmp_path, webhook, capsys):
    project = Project(tmp_path, **ALERTS)
    project.put("1.csv", LOG)
    webhook.status = 500
    report_failure(load_settings(project.config), date.fromisoformat(DAY), DataError("The server did not start."))
    assert "Cause: The server did not start." in status(project, capsys)
    webhook.status = 200
    project.night(DAY)
    [message] = webhook.messages
    assert "Cause: The server did not start." in message and message.endswith("Nightly runs work again.")


@pytest.mark.slow
def test_blocked_night_gives_its_cause_without_the_label_and_beats_but_a_backfill_does_not(project, webhook):
    project.put("2.csv", LOG.with_columns(human=pl.when(pl.int_range(120) < 50).then(pl.lit("Ada")).otherwise("human")))
    project.put("3.csv", LOG.rename({"decided": "Ada"}))
    summary = project.night(DAY)
    labels, columns = summary.opened
    assert "50 with a label that is not a declared class in “human”" in labels.cause
    assert columns.cause == "It lacks mapped columns: “decided”." and columns.link.endswith("/validation.html#blocked")
    assert all("ada" in reason.lower() for _, reason in summary.blocked)
    told = repr(summary.opened) + webhook.messages[0] + (project.output / "index.html").read_text()
    assert not re.search(r"(?i)\bada\b", told)
    project.backfill("2026-01-01", DAY)
    assert webhook.beats == 1


@pytest.mark.slow
@pytest.mark.parametrize(("url", "fault"), [(None, "status 500"), ("", "not set"), ("hush-token", "starts with http")])
def test_failed_heartbeat_is_reported_without_its_url(project, webhook, monkeypatch, capsys, url, fault):
    webhook.status = 500
    if url is not None:
        monkeypatch.setenv("BEAT", url)
    [problem] = project.night(DAY).undelivered
    assert problem.startswith("alerts.heartbeat: BEAT") and fault in problem and "hush" not in problem
    assert problem in status(project, capsys)
