"""What gets published when, and what a change makes of it."""

import json
import shutil

import polars as pl
import pytest

from empath_audit import SettingsError
from support.logs import random_log
from support.nights import Project, in_month, published

LOG = random_log(300)
JANUARY, FEBRUARY = in_month(LOG, "2026-01"), in_month(LOG, "2026-02")
FLIPPED = pl.col("human").replace({"approve": "decline", "decline": "approve"})


def after_a_night(folder, name, rows, day):
    project = Project(folder)
    project.put(name, rows)
    project.night(day)
    return project


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    return after_a_night(tmp_path_factory.mktemp("january"), "jan.csv", JANUARY, "2026-01-31")


@pytest.fixture(scope="module")
def february(tmp_path_factory):
    return after_a_night(tmp_path_factory.mktemp("february"), "1.csv", LOG, "2026-02-28")


def report(project, period):
    return (project.latest(period) / "report.html").read_text()


def test_open_period_is_provisional_until_it_ends_and_missed_nights_are_caught_up(project):
    project.put("all.csv", LOG)
    assert published(project.night("2026-01-10")) == ["2026-01/provisional"]
    assert project.metrics("2026-01") == project.one_off(LOG.filter(pl.col("decided") < "2026-01-11"))
    assert published(project.night("2026-02-28")) == ["2026-01/r1", "2026-02/r1"]
    assert [path.name for path in (project.output / "2026-01").iterdir()] == ["r1"]
    assert published(project.night("2026-01-05")) == []


@pytest.mark.slow
def test_nothing_new_and_a_resent_file_publish_nothing(project):
    project.put("a.csv", JANUARY)
    project.night("2026-01-31")
    before = project.files()
    project.put("a.csv", JANUARY)
    assert project.night("2026-01-31").loads == () and project.files() == before
    before = project.figures()
    project.put("a-again.csv", JANUARY.reverse())
    assert published(project.night("2026-01-31")) == []
    assert project.figures() == before


def test_late_outcome_restates_only_its_period_and_leaves_the_earlier_revision(project):
    project.configure(sources={"decisions": "logs/*.csv", "outcomes": "outcomes/*.csv"})
    project.put("early.csv", FEBRUARY.select("id", "outcome"), into="outcomes")
    project.put("all.csv", LOG.drop("outcome"))
    project.night("2026-02-28")
    before = {name: data for name, data in project.files().items() if "/" in name}
    project.put("late.csv", JANUARY.select("id", "outcome"), into="outcomes")
    assert published(project.night("2026-03-01")) == ["2026-01/r2"]
    assert before.items() <= project.files().items()
    assert (project.metrics("2026-01"), project.metrics("2026-02")) == tuple(map(project.one_off, (JANUARY, FEBRUARY)))
    assert f"Outcomes that arrived or changed: {JANUARY.height}, from outcomes/late.csv" in report(project, "2026-01")


@pytest.mark.slow
def test_correction_that_moves_a_decision_restates_both_periods(february, tmp_path):
    project = february.copy(tmp_path)
    moved = LOG.head(1).with_columns(decided=pl.lit("2026-02-02T08:00:00"))
    project.put("2.csv", moved)
    assert published(project.night("2026-02-28")) == ["2026-01/r2", "2026-02/r2"]
    assert project.metrics("2026-01") == project.one_off(JANUARY[1:])
    assert project.metrics("2026-02") == project.one_off(pl.concat([FEBRUARY, moved]))
    assert "Decisions that were corrected: 1, from logs/2.csv" in report(project, "2026-01")


@pytest.mark.slow
def test_versions_rank_by_path_and_not_by_arrival(project):
    project.put("10.csv", JANUARY)
    project.night("2026-01-31")
    project.put("9.csv", JANUARY.with_columns(FLIPPED))
    assert published(project.night("2026-01-31")) == []


@pytest.mark.slow
def test_rewritten_file_outranks_itself_keeps_vanished_rows_and_blanks_no_outcome(project):
    project.put("log.csv", JANUARY)
    project.night("2026-01-31")
    project.put("log.csv", JANUARY[50:].with_columns(FLIPPED, outcome=None))
    project.night("2026-01-31")
    assert project.metrics("2026-01") == project.one_off(pl.concat([JANUARY[:50], JANUARY[50:].with_columns(FLIPPED)]))
    project.put("log.csv", JANUARY)
    project.night("2026-01-31")
    assert project.metrics("2026-01") == (project.output / "2026-01/r1/metrics.csv").read_bytes()


@pytest.mark.slow
def test_row_that_the_query_comes_to_filter_is_withdrawn(project):
    def query(text):
        project.configure(sources={"decisions": {"path": "logs/*.csv", "query": text}})

    query("select * from log where status = 'ok'")
    project.put("log.csv", JANUARY.with_columns(status=pl.lit("ok")))
    project.night("2026-01-31")
    project.put(
        "log.csv", JANUARY[10:].with_columns(status=pl.when(sex="F").then(pl.lit("void")).otherwise(pl.lit("ok")))
    )
    project.night("2026-01-31")
    assert project.metrics("2026-01") == project.one_off(pl.concat([JANUARY[:10], JANUARY[10:].filter(sex="M")]))
    query("select * from log where status = 'void'")
    project.night("2026-01-31")
    assert project.metrics("2026-01") == project.one_off(pl.concat([JANUARY[:10], JANUARY[10:].filter(sex="F")]))
    assert "10 stored decisions were read under earlier settings" in report(project, "2026-01")


@pytest.mark.slow
def test_changed_side_table_and_new_group_read_the_sources_again(project):
    source = {"path": "logs/*.csv", "tables": {"p": "side/p.csv"}, "query": "from log left join p using (id)"}
    project.configure(sources={"decisions": source})
    project.put("log.csv", LOG.drop("sex"))
    project.put("p.csv", FEBRUARY.select("id", "sex"), into="side")
    project.night("2026-02-28")
    project.put("p.csv", LOG.select("id", "sex"), into="side")
    assert published(project.night("2026-02-28")) == ["2026-01/r2"]
    project.configure(sources={"decisions": source}, groups={"sex": "sex", "age": {"bins": [40]}})
    assert published(project.night("2026-02-28")) == ["2026-01/r3", "2026-02/r2"]
    assert project.metrics("2026-02") == project.one_off(FEBRUARY)
    assert "Settings changed: groups.age." in report(project, "2026-02")
    assert "corrected" not in report(project, "2026-02").split("Settings changed")[1][:300]
    rows = json.loads((project.latest("2026-02") / "manifest.json").read_text())["rows"]
    assert (rows["accepted"], rows["duplicate"]) == (FEBRUARY.height, 0)


@pytest.mark.slow
def test_threshold_and_zone_change_without_the_sources_and_an_idle_setting_restates_nothing(project):
    def configure(cut, **top):
        project.configure({"model": None, "score": {"name": "score", "at_least": cut}}, **top)

    log = LOG.with_columns(pl.col("decided") + "Z")
    configure(0.5)
    project.put("log.csv", log)
    project.night("2026-03-31")
    shutil.rmtree(project.folder / "logs")
    configure(0.5, max_bad_share=0.02)
    assert published(project.night("2026-03-31")) == []
    configure(0.7, timezone="Pacific/Honolulu")
    project.night("2026-03-31")
    january = log.filter(pl.col("decided").is_between(pl.lit("2026-01-01T10"), pl.lit("2026-02-01T10")))
    assert project.metrics("2026-01") == project.one_off(january)


@pytest.mark.slow
def test_days_follow_the_audits_zone_across_a_clock_change(project):
    times = ["2026-03-28T22:59:59Z", "2026-03-28T23:00:00Z", "2026-03-29T23:59:59+02:00", "2026-03-29T22:00:00Z"]
    project.configure(timezone="Europe/Berlin", periods=["day"])
    project.put("log.csv", LOG.head(5).with_columns(decided=pl.Series([*times, "2026-03-29 23:30"])))
    project.night("2026-03-31")
    manifests = sorted(project.output.glob("*/r1/manifest.json"))
    accepted = {path.parts[-3]: json.loads(path.read_text())["rows"]["accepted"] for path in manifests}
    assert accepted == {"2026-03-28": 1, "2026-03-29": 3, "2026-03-30": 1}


@pytest.mark.slow
def test_blocked_file_changes_nothing_holds_up_nothing_and_is_retried(january, tmp_path):
    project = january.copy(tmp_path)
    project.put("jan.csv", JANUARY.with_columns(human=FLIPPED.replace({"decline": "refuse"})))
    project.put("feb.csv", FEBRUARY)
    summary = project.night("2026-02-28")
    assert (published(summary), [source for source, _ in summary.blocked]) == (["2026-02/r1"], ["logs/jan.csv"])
    assert "'refuse'" in summary.quarantine.read_text()
    again = project.night("2026-02-28")
    assert (again.loads, len(again.blocked)) == ((), 1)
    project.configure({"human": {"name": "human", "values": {"refuse": "decline"}}})
    fixed = project.night("2026-02-28")
    assert (published(fixed), fixed.blocked) == (["2026-01/r2"], ())


@pytest.mark.slow
def test_blocked_file_that_is_taken_away_stops_blocking(project):
    project.put("jan.csv", JANUARY)
    project.put("notes.csv", pl.DataFrame({"note": ["hello"]}))
    assert project.night("2026-01-31").blocked
    (project.folder / "logs/notes.csv").unlink()
    assert not project.night("2026-01-31").blocked


@pytest.mark.parametrize("mistake", [{"groups": ["sx"]}, {"columns": {"case_id": "nope"}}])
def test_mistake_in_the_settings_restates_nothing(january, tmp_path, mistake):
    project = january.copy(tmp_path)
    before = project.files()
    project.configure(**mistake)
    with pytest.raises(SettingsError, match="there is no column"):
        project.night("2026-01-31")
    project.configure()
    assert published(project.night("2026-01-31")) == []
    assert project.files() == before


@pytest.mark.slow
def test_backfill_publishes_its_range_as_the_nights_would_and_leaves_them_their_work(project):
    project.put("all.csv", LOG)
    assert published(project.backfill("2026-02-10", "2026-02-28")) == ["2026-02/r1"]
    assert project.metrics("2026-02") == project.one_off(FEBRUARY)
    assert published(project.backfill("2026-02-10", "2026-02-12")) == []
    assert published(project.night("2026-01-20")) == ["2026-01/provisional"]


@pytest.mark.slow
def test_change_that_a_backfill_loaded_outside_its_range_is_restated_by_the_next_night(february, tmp_path):
    project = february.copy(tmp_path)
    project.put("2.csv", JANUARY.with_columns(FLIPPED))
    assert published(project.backfill("2026-02-01", "2026-02-28")) == []
    assert published(project.night("2026-02-28")) == ["2026-01/r2"]


@pytest.mark.slow
def test_lost_revision_is_published_again_under_a_new_number(january, tmp_path):
    project = january.copy(tmp_path)
    shutil.rmtree(project.output)
    assert published(project.night("2026-01-31")) == ["2026-01/r2"]


@pytest.mark.slow
def test_a_night_tells_the_warnings_of_the_periods_that_it_counted(project):
    project.put("a.csv", JANUARY.with_columns(pl.col("sex").replace({"F": "n-b", "M": "n–b"})))
    [doubt] = project.night("2026-01-31").warnings
    assert "of sex differ only" in doubt and "of sex differ only" in report(project, "2026-01")
