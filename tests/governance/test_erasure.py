import io
import json
import signal
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.governance import deletion
from empath_audit.ingest.pseudonyms import pseudonym
from empath_audit.keys import pseudonym_key
from empath_audit.pipeline.one_off import audit_once
from empath_audit.proposals.review.inbox import open_inbox
from empath_audit.settings.load import load_settings
from support.nights import Project, published
from support.privacy import BEHAVIOUR, CASE, WORDS, behaviour_log, empath, erase_until, holding, stored

SOURCES = {"decisions": {"path": "logs/*.csv"}, "outcomes": {"path": "outcomes/*.csv"}}
GIVEN = {"behaviour": {"basis": "legal_obligation"}, "sources": SOURCES, "max_bad_share": 0.1}
LOG = behaviour_log(days=31)
OTHERS = f"from decisions_versions where case_id <> '{CASE}' order by position"


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    """Published, with the case in the decisions, the outcomes and the quarantine."""
    project = Project(tmp_path_factory.mktemp("january"), BEHAVIOUR, **GIVEN)
    project.put("a.csv", pl.concat([LOG, LOG[5].with_columns(human=pl.lit("maybe"))]))
    project.put("late.csv", LOG.select("id", "outcome"), into="outcomes")
    project.night("2026-01-31")
    return project


@pytest.fixture
def project(january, tmp_path):
    return january.copy(tmp_path)


def events(project):
    return [json.loads(line)["event"] for line in (project.folder / ".empath/trail.jsonl").read_text().splitlines()]


def trend(project):
    return stored(project, "from daily order by all")


def test_a_case_leaves_the_bytes_and_no_reread_restates_or_restores_it(project, capsys):
    others, files, days = stored(project, OTHERS), project.figures(), trend(project)
    assert holding(project, CASE) and holding(project, WORDS)

    assert empath(project, "erase", "--case", CASE, "--yes") == 0
    assert "1 stored decision, 1 later outcome and 1 quarantined" in capsys.readouterr().out
    assert not holding(project, CASE) and not holding(project, WORDS)
    assert stored(project, "from decisions_versions order by position") == others
    assert "maybe" not in (project.folder / ".empath/quarantine.csv").read_text()

    project.put("b-sent-again.csv", LOG)
    project.configure(BEHAVIOUR, **GIVEN | {"max_bad_share": 0.2})
    summary = project.night("2026-01-31")
    assert [(load.rows.filtered, load.rows.accepted) for load in summary.loads] == [(2, 119), (1, 119), (1, 119)]
    assert not holding(project, CASE) and not holding(project, WORDS)
    assert (published(summary), project.figures(), trend(project)) == ([], files, days)
    assert empath(project, "status") == 0
    assert main(["verify", str(project.latest("2026-01"))]) == 0
    assert audit_once(load_settings(project.config)).content.accounting.rows.accepted == 119

    project.put("c.csv", LOG[100].with_columns(id=pl.lit("late")))
    assert published(project.night("2026-01-31")) == ["2026-01/r2"]
    report = (project.latest("2026-01") / "report.html").read_text()
    assert "erased since is left out" in report
    assert "<svg" in report and "3 to 10 s" in report  # what is searched has its charts, and its figures on behaviour
    assert not holding(project, CASE) and not holding(project, WORDS)
    rows = json.loads((project.latest("2026-01") / "manifest.json").read_text())["rows"]
    assert rows == {"read": 239, "added": 0, "filtered": 0, "accepted": 120, "duplicate": 119, "quarantined": 0}


def test_the_search_reaches_reports_and_compressed_files(project):
    assert {"report.html", "metrics.csv", "metrics.parquet"} <= set(holding(project, "3 to 10 s"))


def test_the_byte_search_fails_without_the_rewrite(project, monkeypatch):
    monkeypatch.setattr(deletion, "purge", lambda warehouse: None)
    empath(project, "erase", "--case", CASE, "--yes")
    assert stored(project, f"from decisions_versions where case_id = '{CASE}'") == []
    assert holding(project, CASE) == ["warehouse.duckdb"]


@pytest.mark.slow
def test_an_erased_reviewer_leaves_the_decisions_behind(project):
    code = pseudonym(pseudonym_key(load_settings(project.config)), "kim")
    cases = project.folder / ".empath/cases"
    cases.mkdir(exist_ok=True)
    (cases / "queue.csv").write_text(f"{code},{WORDS}")
    with closing(sqlite3.connect(cases / "inbox.sqlite")) as inbox, inbox:
        inbox.execute("create table verdicts (case_id text, reviewer text)")
        inbox.executemany("insert into verdicts values (?, ?)", [(CASE, "other"), ("case-000006", code)])
    assert "warehouse.duckdb" in holding(project, code)  # the quarantined row's is alone in its block

    assert empath(project, "erase", "--reviewer", "kim", "--yes") == 0
    project.put("b.csv", LOG)
    assert published(project.night("2026-01-31")) == []
    assert not holding(project, code) and not holding(project, WORDS)
    unlinked = "select distinct response_seconds, confidence, rationale from decisions_versions where reviewer is null"
    assert stored(project, unlinked) == [(None, None, None)]
    assert stored(project, "select count(distinct case_id) from decisions_versions") == [(120,)]

    empath(project, "erase", "--case", CASE, "--yes")
    assert not holding(project, CASE)
    with closing(sqlite3.connect(cases / "inbox.sqlite")) as inbox:
        assert inbox.execute("select * from verdicts").fetchall() == [("case-000006", None)]


@pytest.mark.slow
def test_where_several_judge_a_case_only_the_erased_reviewers_judgements_go(tmp_path):
    project = Project(tmp_path, key=["case_id", "reviewer"])
    rows = pl.concat([LOG, LOG.with_columns(reviewer=pl.lit("second"))])
    project.put("a.csv", rows)
    project.night("2026-01-31")
    days = trend(project)
    empath(project, "erase", "--reviewer", "kim", "--yes")
    project.put("b.csv", rows)
    assert published(project.night("2026-01-31")) == []
    assert stored(project, "select count(distinct (case_id, reviewer)) from decisions_versions") == [(237,)]
    assert trend(project) == days


def test_it_asks_first_and_bars_an_id_that_it_does_not_find(project, monkeypatch, capsys):
    for answer, status in (("n\n", 1), ("", 2)):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        assert empath(project, "erase", "--case", CASE) == status
    assert holding(project, CASE) and events(project) == ["policy"]

    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert empath(project, "erase", "--case", "zzz'soon") == 0
    assert "No case with this id was found" in capsys.readouterr().out
    (project.folder / ".empath/barred.json").unlink()  # the warehouse has the tombstones too
    project.put("b.csv", LOG[0].with_columns(id=pl.lit(" zzz'soon ")))
    assert [load.rows.filtered for load in project.night("2026-01-31").loads] == [1]
    assert not holding(project, "zzz'soon")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "call"),
    [
        ("empath_audit.governance.deletion:enter", 1),  # within the transaction
        ("empath_audit.governance.trail:_write_head", 1),  # the log is ahead of its head
        ("shutil:copymode", 1),  # the fresh file is whole, and not in place
        ("empath_audit.warehouse.store:_connect", 3),  # it is in place
    ],
)
def test_a_kill_loses_nobody_else_and_the_next_command_finishes(project, target, call):
    others = stored(project, OTHERS)
    assert erase_until(project, target, call) == -signal.SIGKILL
    assert empath(project, "status") == 0
    assert not holding(project, CASE)
    assert stored(project, "from decisions_versions order by position") == others
    assert events(project) == ["policy", "erasure"]


@pytest.mark.slow
def test_verdicts_on_a_case_that_goes_with_its_only_reviewer_are_counted(tmp_path, capsys):
    project = Project(tmp_path, key=["case_id", "reviewer"])
    log = behaviour_log(20)  # of her three cases, one has a second reviewer
    project.put("a.csv", pl.concat([log, log[6:7].with_columns(reviewer=pl.lit("lee"))]))
    project.night("2026-01-31")
    settings = load_settings(project.config)
    with open_inbox(settings) as inbox:
        for case in (CASE, "case-000006"):
            inbox.offer([{"item": case, "case_id": case, "why": "random"}])
            inbox.add(case, "approve", "Bo")
    assert empath(project, "erase", "--reviewer", "kim", "--yes") == 0
    assert "It will also delete 1 verdict," in capsys.readouterr().out
    with open_inbox(settings) as inbox:
        assert list(inbox.verdicts()) == ["case-000006"]
