"""Alerts, their delivery and the status, through whole nights."""

import html
import json
import logging

import filelock
import polars as pl
import pytest

from empath_audit import SettingsError
from empath_audit.cli import main
from empath_audit.settings.load import load_settings
from support.logs import random_log

LOG = random_log(600, days=20)
UNFAIR = LOG.with_columns(human=pl.when(sex="F").then(pl.lit("decline")).otherwise("human"))
DAY = "2026-01-20"


def status(project, capsys, *flags):
    assert main(["status", "-c", str(project.config), *flags]) == 0
    return capsys.readouterr().out


def test_breach_is_sent_once_by_a_night_retried_and_resolved_and_its_url_is_nowhere(project, webhook, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    project.configure(alerts={"urls": "${HOOK}"})
    project.put("1.csv", UNFAIR)
    assert (project.backfill("2026-01-01", DAY).fired, webhook.messages) == ((), [])

    webhook.status = 500
    first = project.night(DAY)
    [alert], [problem] = first.fired, first.undelivered
    assert "Impact ratio of people by sex is 0 " in alert and "Worse off: “F”" in alert
    assert "HOOK refused" in problem and problem in status(project, capsys)
    assert alert in (project.output / "index.html").read_text()

    webhook.status = 200
    assert project.backfill("2026-01-01", DAY).undelivered and not webhook.messages
    for _ in range(2):
        again = project.night(DAY)
        [message] = webhook.messages
        assert (again.fired, again.undelivered) == ((), ()) and message.startswith(f"Alert, {DAY}: {alert}\nCause: ")

    project.put("2.csv", LOG.with_columns(human=pl.lit("approve")))
    assert len(project.night(DAY).resolved) == 1
    assert webhook.messages[1].startswith(f"Resolved, {DAY}: Within the limit again.")
    assert "No alert is open" in (project.output / "index.html").read_text()
    stored = b"".join(path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert b"hush-token" not in stored and "hush-token" not in caplog.text + repr(first) + capsys.readouterr().err


@pytest.mark.slow
def test_one_faulty_destination_does_not_hold_up_another(project, webhook, monkeypatch):
    monkeypatch.delenv("UNSET", raising=False)
    monkeypatch.setenv("WRONG", "hush-token")
    project.configure(alerts={"urls": ["${UNSET}", "${WRONG}", "${HOOK}"]})
    project.put("1.csv", UNFAIR)
    unset, wrong = project.night(DAY).undelivered
    assert "UNSET is not set" in unset and "WRONG does not hold" in wrong and "hush" not in wrong
    assert len(webhook.messages) == 1


def test_url_in_the_settings_is_refused_unquoted_and_alerts_change_no_hash(project):
    before = load_settings(project.config).hash
    project.configure(alerts={"urls": ["${HOOK}"], "silent_days": 3})
    assert load_settings(project.config).hash == before
    project.configure(alerts={"urls": ["json://127.0.0.1/hush-token"]})
    with pytest.raises(SettingsError, match="environment variable") as raised:
        load_settings(project.config)
    assert "hush" not in str(raised.value)


@pytest.mark.slow
def test_planted_shift_is_found_in_its_group_and_followed_to_its_end(project, capsys):
    project.configure({"outcome": None, "reviewer": None}, periods=["year"], favourable=None)
    planted = pl.col("decided").is_between(pl.lit("2026-03-10"), pl.lit("2026-03-17")) & (pl.col("sex") == "F")
    project.put(
        "1.csv",
        random_log(9000, days=100).with_columns(human=pl.when(planted).then(pl.lit("decline")).otherwise("human")),
    )
    assert project.night("2026-03-09").fired == ()
    detectable, text = json.loads(status(project, capsys, "--json"))["detectable"], status(project, capsys)
    index = html.unescape((project.output / "index.html").read_text())
    assert any(own["shift"] for own in detectable)
    assert all(own["sentence"] in text and own["sentence"] in index for own in detectable)
    fired = project.night("2026-03-16").fired
    assert any("people chose “approve”, for sex “F”, fell" in sentence for sentence in fired)
    assert not any("“M”" in sentence or "model chose" in sentence or "scores" in sentence for sentence in fired)
    last = project.night("2026-04-10")
    assert (last.fired, len(last.resolved)) == ((), len(fired))


@pytest.mark.slow
def test_status_shows_silence_a_block_and_a_failure_while_the_lock_is_held(project, capsys):
    assert "no run has finished yet" in status(project, capsys)
    before = json.loads(status(project, capsys, "--json"))
    assert not (project.folder / ".empath").exists()
    project.put("good.csv", LOG.filter(~pl.col("decided").str.starts_with("2026-01-07")))
    project.put("notes.csv", pl.DataFrame({"note": ["hello"]}))
    assert len(project.night("2026-01-31").fired) == 2
    with filelock.FileLock(project.folder / ".empath/lock"):
        state, text = json.loads(status(project, capsys, "--json")), status(project, capsys)
    assert (state.keys(), state["cursor"], state["loads"]) == (before.keys(), "2026-01-31", 2)
    assert [(gap["first"], gap["days"]) for gap in state["gaps"]] == [("2026-01-07", 1), ("2026-01-21", 11)]
    assert [alert["kind"] for alert in state["alerts"]] == ["blocked", "silence"]
    assert "2026-01: r1, " in text and "Blocked sources: 1\n  logs/notes.csv: " in text

    project.configure(groups=["sx"])
    for _ in range(2):
        with pytest.raises(SettingsError):
            project.night("2026-02-01")
    state = json.loads(status(project, capsys, "--json"))
    assert "no column" in state["last_run"]["failure"] and state["cursor"] == "2026-01-31"
    assert [alert["kind"] for alert in state["alerts"]] == ["failure", "blocked", "silence"]

    project.configure()
    (project.folder / "logs/notes.csv").unlink()
    project.put("more.csv", random_log(30, start="2026-02-01", days=1, first_id=1000))
    assert len(project.night("2026-02-01").resolved) == 3
