"""The portfolio, `history.parquet` and the index page, on folders that real runs have published."""

import json
import re
import shutil
import tarfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.errors import SettingsError
from empath_audit.monitoring import figure_history
from empath_audit.monitoring.portfolio import read_systems
from empath_audit.monitoring.published import leading_period
from empath_audit.reports.questions import QUESTIONS
from support.browser import PHONE, browsing, scrolls_sideways, serious_violations
from support.logs import random_log
from support.nights import Project, in_month, published

LOG = random_log(3000, days=60).with_columns(human=pl.lit("approve"), model=pl.lit("approve"))
REFUSED = in_month(LOG, "2026-01").filter(sex="F").with_columns(human=pl.lit("decline"))
NIGHT, MORNING = "2026-03-01", datetime(2026, 3, 2, 9, tzinfo=UTC)
PLAIN = {"columns": {"score": None, "outcome": None, "reviewer": None}, "groups": ["sex"]}


def run(folder, system):
    project = Project(folder, **PLAIN, system=system)
    project.put("1.csv", LOG)
    project.night(NIGHT)
    return project


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    """January and February are closed, and March has one day."""
    return run(tmp_path_factory.mktemp("fair"), "loans")


@pytest.fixture(scope="module")
def restated(fair, tmp_path_factory):
    """A correction has put January in breach. February is still within the limit."""
    project = fair.copy(tmp_path_factory.mktemp("restated"))
    project.put("2.csv", REFUSED)
    summary = project.night("2026-03-02")
    assert (published(summary), len(summary.fired), len(summary.resolved)) == (["2026-01/r2"], 1, 1)
    return project


@pytest.fixture(scope="module")
def unfair(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("un fair #1"), **PLAIN, system="<b>triage</b>")
    project.put("1.csv", LOG.with_columns(human=pl.when(sex="F").then(pl.lit("decline")).otherwise("human")))
    project.night(NIGHT)
    return project


@pytest.fixture
def own(fair, tmp_path):
    return fair.copy(tmp_path / "own")


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path / "released")
    return tmp_path / "released/audit.yaml"


def row_of(config, now=MORNING):
    [row] = read_systems([config], now)
    return row


def portfolio(out, *configs):
    assert main(["portfolio", *map(str, configs), "--out", str(out)]) == 0
    return (out / "index.html").read_text(encoding="utf-8")


def words(html):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]*>", " ", html, flags=re.DOTALL).split())


def section(project, key):
    found = re.search(f'<section id="{key}">(.*?)</section>', (project.output / "index.html").read_text(), re.DOTALL)
    return found and found[1]


def test_history_has_the_rows_of_each_latest_csv(restated):
    history = pl.read_parquet(restated.output / "history.parquet")
    latest = [("loans", "2026-01", "r2"), ("loans", "2026-02", "r1"), ("loans", "2026-03", "provisional")]
    assert history.select("system", "period", "revision").unique(maintain_order=True).rows() == latest
    for _, period, _ in latest:
        rows = history.filter(period=period).drop("system", "period", "revision")
        assert rows.write_csv().encode() == restated.metrics(period)


def test_a_night_that_changes_nothing_gathers_nothing_and_a_damaged_history_comes_back(own, monkeypatch):
    path = own.output / "history.parquet"
    before, written = path.read_bytes(), path.stat().st_mtime_ns
    with monkeypatch.context() as patch:
        patch.delattr(figure_history, "gather")
        own.night("2026-03-02")
    assert path.stat().st_mtime_ns == written
    path.write_bytes(before[:100])
    own.night("2026-03-02")
    assert path.read_bytes() == before


def test_a_damaged_revision_is_named_and_someone_elses_history_is_kept(own):
    (own.output / "2026-01/r1/metrics.parquet").write_bytes(b"spoilt")  # a night would put an empty one back
    own.night(NIGHT)
    assert set(pl.read_parquet(own.output / "history.parquet")["period"]) == {"2026-02", "2026-03"}
    assert row_of(own.config).faults == ["2026-01/r1/metrics.parquet is damaged."]
    pl.DataFrame({"mine": [1]}).write_parquet(own.output / "history.parquet")
    own.night(NIGHT)
    assert pl.read_parquet(own.output / "history.parquet").columns == ["mine"]


@pytest.mark.slow
def test_the_runs_own_files_are_no_logs_where_all_share_a_folder(tmp_path):
    project = Project(tmp_path, **PLAIN, output=".", sources={"decisions": "."})
    project.put("1.csv", LOG[:50], into=".")
    project.night("2026-01-01")
    again = project.night("2026-01-01")
    assert (tmp_path / "history.parquet").exists() and (again.loads, again.blocked) == ((), ())


@pytest.mark.parametrize(
    ("latest", "expected"),
    [
        ({"2026-01": "r2", "2026-02": "r1", "2026-03": "provisional"}, "2026-02"),
        ({"2026": "provisional", "2026-03": "provisional"}, "2026-03"),
        ({"2026-Q1": "r1", "2026-02": "r1", "2026-04": "provisional"}, "2026-Q1"),
        ({}, None),
    ],
)
def test_the_leading_period_is_the_closed_one_that_ended_last(latest, expected):
    assert leading_period(latest.items()) == expected


def test_index_opens_on_the_latest_closed_periods_answers_and_says_of_what(unfair):
    lead = section(unfair, "period-answers")
    assert re.findall('href="(.*?)"', lead) == ["2026-02/r1/report.html"]
    answers = json.loads((unfair.output / "2026-02/r1/answers.json").read_text())["answers"]
    assert re.findall(r'class="chip is-(\w+)"', lead) == [answer["status"] for answer in answers]
    verdicts = pl.read_csv(unfair.metrics("2026-02")).filter(pl.col("metric").str.ends_with("_ratio"))["verdict"]
    assert f" {(verdicts == 'breach').sum()} of {verdicts.count()} r1 " in words(section(unfair, "reports"))
    assert (verdicts == "breach").sum() == 2  # women's ratio, and the attribute's


@pytest.mark.slow
def test_a_revealed_breach_shows_for_as_long_as_it_stands(fair, unfair, restated, tmp_path):
    assert section(fair, "revealed") is None and section(unfair, "revealed") is None
    assert "No alert is open" in section(restated, "alerts")
    project = restated.copy(tmp_path)
    project.put("3.csv", LOG[:1].with_columns(id=pl.lit("late")))
    assert published(project.night("2026-03-03")) == ["2026-01/r3"]
    shown = section(project, "revealed")
    assert "Impact ratio of people by sex is 0" in shown and 'href="2026-01/r2/report.html#changes"' in shown
    assert [(one.period, one.revision) for one in row_of(project.config).run.revealed] == [("2026-01", "r2")]
    project.put("4.csv", REFUSED.with_columns(human=pl.lit("approve")))
    project.night("2026-03-04")
    assert section(project, "revealed") is None


def test_a_backfill_reveals_a_breach_too(own):
    own.put("2.csv", REFUSED)
    own.backfill("2026-01-01", "2026-01-31")
    assert "in 2026-01, against a limit of 0.8" in section(own, "revealed")
    assert row_of(own.config).health == "running"  # the nights have gone further than this backfill


def test_a_row_needs_no_workspace_source_or_variable(own, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    for name in (".empath", "logs"):
        shutil.rmtree(own.folder / name)
    (own.folder / "declared.yaml").write_text("next_review: 2026-03-01, or on a new model")
    source = {"decisions": {"url": "${DATABASE_URL}", "table": "log", "cursor": "decided"}}
    own.configure(**PLAIN, sources=source, declarations="declared.yaml", alerts={"urls": "${HOOK}"})
    row = row_of(own.config)
    assert (row.faults, row.delays, row.shown.name, str(row.run.day)) == ([], [], "2026-02/r1", NIGHT)
    assert [answer.key for answer in row.answers] == list(QUESTIONS)
    assert (row.next_review, row.review_overdue) == ("2026-03-01, or on a new model", True)
    assert not (own.folder / ".empath").exists()


@pytest.mark.parametrize(
    ("schedule", "now", "health"),
    [
        ("0 4 * * *", "2026-03-04T03:59", "running"),
        ("0 4 * * *", "2026-03-04T04:01", "stale"),
        ("0 4 * * 1", "2026-03-10T03:59", "running"),  # it ran on Monday the 2nd
        ("0 4 * * 1", "2026-03-10T04:01", "stale"),
        ("whenever", "2026-03-04T04:01", "stale"),
    ],
)
def test_stale_once_a_scheduled_run_is_a_day_late(own, schedule, now, health):
    own.configure(**PLAIN, schedule=schedule)
    assert row_of(own.config, datetime.fromisoformat(f"{now}Z")).health == health


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("audit.yaml", None, "cannot be read"),
        ("audit.yaml", "system: [", "not valid YAML"),
        ("published", None, "Nothing is published"),
        ("published", "a file", "Nothing is published"),
        ("published/2026-02", None, "2026-02/r1 is gone"),
        ("published/overview.json", "[]", "overview.json is damaged"),
        ("published/2026-02/r1/manifest.json", "[]", "manifest.json is damaged"),
        ("published/2026-02/r1/answers.json", None, "answers.json is missing"),
        ("published/2026-02/r1/findings.json", "[]", "findings.json is damaged"),
        ("published/2026-02/r1/report.html", None, "report.html is missing"),
    ],
)
def test_a_broken_system_comes_first_and_stops_no_other(own, unfair, tmp_path, name, content, fault):
    path = own.folder / name
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    if content:
        path.write_text(content)
    broken, other = read_systems([unfair.config, own.config], MORNING)
    assert (broken.health, other.health) == ("broken", "running")
    page = words(portfolio(tmp_path / "out", unfair.config, own.config))
    assert fault in page and "earlier release" not in page
    history = pl.read_parquet(tmp_path / "out/history.parquet")
    assert history.filter(system=other.name).equals(pl.read_parquet(unfair.output / "history.parquet"))


def test_a_blocked_source_and_a_failed_run_show_without_their_reasons(own):
    own.put("notes.csv", pl.DataFrame({"private": ["hello"]}))
    own.backfill("2026-01-01", NIGHT)
    own.configure(**PLAIN | {"groups": ["private-too"]})
    with pytest.raises(SettingsError):
        own.night("2026-03-02")
    row = row_of(own.config)
    assert [fault.split(".")[0] for fault in row.faults] == [
        "The last run failed",
        "1 source blocked, so rows are left out",
    ]
    assert row.answers and "private" not in (own.output / "overview.json").read_text()


def test_namesakes_and_a_shared_folder_are_not_mixed_up(fair, own, unfair):
    rows = read_systems([fair.config, fair.config, own.config], MORNING)
    assert [(row.health, bool(row.figures.height)) for row in rows] == [("broken", False), ("running", True)]
    own.configure(**PLAIN, output=str(unfair.output))
    row = row_of(own.config)
    assert (row.health, row.answers, row.run, row.figures.height) == ("broken", None, None, 0)


def test_a_released_folder_gets_a_row_and_its_history(released, unfair, tmp_path):
    row = row_of(released, datetime(2026, 2, 1, 9, tzinfo=UTC))
    assert (row.health, row.shown.name, row.answers, row.findings) == ("running", "2026-01/r2", None, None)
    assert row_of(released).delays == ["Nothing is published for any day after 2026-01-31."]
    page = words(portfolio(tmp_path / "out", released))
    assert "an earlier release published this revision" in page and "Nothing found" not in page
    portfolio(tmp_path / "out", released, unfair.config)
    old = pl.read_parquet(released.parent / "published/2026-01/r2/metrics.parquet")
    history = pl.read_parquet(tmp_path / "out/history.parquet").filter(system=row.name)
    assert "stratum" not in old.columns and history.select(old.columns).equals(old) and not history["stratum"].count()


def test_it_overwrites_no_page_but_its_own(own, tmp_path):
    before = own.files()
    (tmp_path / "index.html").write_text("mine")
    assert [main(["portfolio", str(own.config), "--out", str(out)]) for out in (own.output, tmp_path)] == [2, 2]
    assert own.files() == before and (tmp_path / "index.html").read_text() == "mine"


def test_worst_first_with_names_as_text_and_links_that_lead_somewhere(fair, unfair, tmp_path):
    page = portfolio(tmp_path, fair.config, unfair.config)
    assert re.findall('<b dir="auto">(.*?)</b>', page) == ["&lt;b&gt;triage&lt;/b&gt;", "loans"]
    links = [tmp_path / unquote(link) for link in re.findall('href="(.*?)["#]', page)]
    assert links[0].samefile(unfair.output / "2026-02/r1/report.html") and all(link.is_file() for link in links)


@pytest.mark.slow
def test_the_pages_are_accessible_and_fit_a_phone(restated, unfair, released, tmp_path):
    portfolio(tmp_path / "out", restated.config, unfair.config, released, tmp_path / f"{'long' * 30}.yaml")
    with browsing() as page:
        laptop = page.viewport_size
        for folder in (tmp_path / "out", restated.output, unfair.output):
            page.goto((folder / "index.html").as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
            for size in (laptop, PHONE):
                page.set_viewport_size(size)
                assert (serious_violations(page), scrolls_sideways(page)) == ([], False), (folder, size)
