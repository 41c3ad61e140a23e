"""Answers on the queue's random sample come back as labels, and nothing else does."""

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.proposals.review.inbox import open_inbox
from support.browser import browsing, follow, press, serious_violations
from support.dashboard import TOKEN, serving
from support.judge import judge_log
from support.labelling import DAY, PERIOD, Labelling, from_truth, holding
from support.nights import published

LOG = judge_log(600, 20).with_columns(why=pl.lit("TELLING"), p=pl.lit(0.4321))
COLUMNS = {"case_id": "id", "decided_at": "day", "model": "judge", "human": "human", "rationale": "why", "score": "p"}
TOP = {"columns": COLUMNS, "features": ["length", "p"], "behaviour": {"basis": "legal_obligation"}}


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    project = Labelling(tmp_path_factory.mktemp("labelling"), **TOP)
    project.put("log.csv", LOG)
    project.night(DAY)
    return project


@pytest.fixture
def project(first_night, tmp_path):
    return first_night.copy(tmp_path / "project")


def test_answers_give_the_figures_of_a_log_that_held_them_until_labelled_is_removed(project, capsys):
    sheet = project.sheet()
    said = capsys.readouterr().out
    assert "will count as labels" in said and "At worst, a margin of 3 points wants 1,048 more." in said
    assert sheet.columns == ["item", "verdict", "case", "day", "feature: length", "item check"]
    assert sheet["case"].to_list() == project.queued() and len(sheet) == 50
    assert project.send_back(from_truth(sheet, LOG)) == 0
    assert "Answers that count as labels: 50." in capsys.readouterr().out
    project.command("backfill", "--from", "2026-01-01", "--to", "2026-01-31", "--dry-run")
    assert "Answers from the review queue: 50" in capsys.readouterr().out

    assert published(project.backfill("2026-01-01", "2026-01-31")) == [f"{PERIOD}/r2"]
    assert project.metrics(PERIOD) == project.one_off(holding(LOG, sheet["case"]))
    assert project.report().count("Labels from the review queue: 50.") == 2  # the reason, and the row accounting
    assert published(project.night(DAY)) == []
    figures = pl.read_csv(project.metrics(PERIOD)).filter(pl.col("attribute").is_null())
    assert figures.filter(metric="corrected_rate").drop_nulls("value")["n"].to_list() == [70]
    project.sheet()
    assert "had 70 labels at the last run. It has too few cases for a margin of 3 points" in capsys.readouterr().out
    assert len(project.queued()) == 50 and not set(project.queued()) & set(sheet["case"])
    assert "does not count: 50." in " ".join(audit(LOG, project.config).warnings)

    project.configure(**TOP, labelled=None)
    project.night(DAY)
    assert project.metrics(PERIOD) == project.one_off(LOG)


@pytest.mark.slow
def test_ordinary_verdicts_and_those_that_were_not_blind_change_no_byte(project, capsys):
    sample, before = project.sheet(), project.metrics(PERIOD)
    with open_inbox(project.settings) as inbox:
        inbox.offer(
            {"item": f"old{at}", "case_id": case, "why": why}
            for at, (case, why) in enumerate(zip(sample["case"], ["random", "informative"] * 25, strict=True))
        )
        assert {inbox.add(f"old{at}", "fail", "Ada") for at in range(50)} == {"added"}
        inbox.reveal([{"case_id": sample["case"][0]}])
    assert "is not a label" in project.sheet()["note"][0]
    project.send_back(sample.head(1).with_columns(verdict=pl.lit("fail")))
    assert "Not labels, since the model's verdict had been shown: 1." in capsys.readouterr().out
    assert published(project.night(DAY)) == [] and project.metrics(PERIOD) == before

    project.send_back(sample[1:3].with_columns(verdict=pl.lit("fail")))  # what Ada said before, but now as a label
    project.night(DAY)
    assert "Labels from the review queue: 2." in project.report()


@pytest.mark.slow
def test_skipped_disputed_and_untold_cases_are_counted_and_a_logged_label_wins(project):
    sheet = from_truth(project.sheet(), LOG)
    other = sheet.with_columns(pl.col("verdict").replace({"pass": "fail", "fail": "pass"}))
    project.send_back(pl.concat([sheet[3:30], sheet[30:32].with_columns(verdict=pl.lit("cannot tell"))]))
    project.send_back(other[3:5], "Ben")
    project.send_back(sheet[4:5], "Cy")
    project.send_back(other[5:6], "Ben")
    project.send_back(other[5:6], "Cy")
    project.put("more.csv", holding(LOG, [sheet["case"][5]]).filter(id=sheet["case"][5]))
    warnings = " ".join(project.night(DAY).warnings)
    assert "Of 52 cases in the random sample, 6 have no label: 3 that reviewers did not settle, and 3 that" in warnings
    assert project.metrics(PERIOD) == project.one_off(holding(LOG, sheet["case"][4:30]))
    assert project.queued()[:21] == [*sheet["case"][:3], *sheet["case"][32:]]
    assert set(project.sheet("--reviewed")["case"][:3]) == {sheet["case"][3], *sheet["case"][30:32]}


@pytest.mark.slow
def test_labels_outlast_a_rebuild_and_keying_and_go_with_their_author(project):
    sheet = from_truth(project.sheet(), LOG)
    project.send_back(sheet[:10])
    project.send_back(sheet[10:20], "Ben")
    project.night(DAY)
    project.settings.paths.warehouse.unlink()
    assert project.command("reconcile") == 0
    project.configure(**TOP | {"columns": COLUMNS | {"case_id": {"name": "id", "keyed": True}}})
    assert published(project.night(DAY)) == []
    assert project.sheet()["item"][:30].to_list() == sheet["item"][20:].to_list()

    assert project.command("erase", "--reviewer", "ben", "--yes") == 0
    assert published(project.night(DAY)) == []
    project.send_back(sheet[20:25])
    assert published(project.night(DAY)) == [f"{PERIOD}/r3"]
    assert project.metrics(PERIOD) == project.one_off(holding(LOG, [*sheet["case"][:10], *sheet["case"][20:25]]))
    assert "Labels from the review queue: 5." in project.report() and "has been erased since" in project.report()


@pytest.mark.slow
def test_a_log_with_no_label_column_is_sampled_within_each_decision_of_its_last_closed_period(tmp_path):
    log = judge_log(600, 0).with_columns(human=pl.lit(None, pl.String))
    later = log.head(40).with_columns(id="b" + pl.col("id"), day=pl.date(2026, 2, 1))
    project = Labelling(tmp_path, labelled="by_model", learning={"queue_size": 60})
    project.put("log.csv", pl.concat([log, later]).drop("human"))
    project.night(DAY)
    sheet = project.sheet()
    judged = from_truth(sheet, log, verdict="judge")["verdict"]
    assert (judged == "pass").sum() == 30 and 15 < (judged != judged.shift()).sum() < 45  # no place gives it away
    project.send_back(from_truth(sheet, log)[:55])
    assert not any("random sample" in warning for warning in project.night(DAY).warnings)
    assert project.metrics(PERIOD) == project.one_off(holding(log, sheet["case"][:55]))

    project.configure(labelled="random")
    project.night(DAY)
    assert project.metrics(PERIOD) == project.one_off(log)


@pytest.mark.slow
def test_labelling_in_chromium_never_shows_the_judge(project):
    cases, truth = project.queued()[:3], dict(LOG.select("id", "truth").rows())
    with serving(project.settings) as address, browsing() as page:
        page.goto(f"{address}/?token={TOKEN}")
        page.goto(f"{address}/review")
        assert "will count as labels" in page.content() and "2026-01, which had 20 labels" in page.content()
        page.get_by_label("Your name").fill("Ada")
        press(page, "Start")
        for case, link in zip(cases, ["Review the next case", "Next case", "Next case"], strict=True):
            follow(page, link)
            for verdict in ("cannot tell", truth[case]):
                page.get_by_label(verdict).check()
                press(page, "Save the answer")
            assert case in page.content() and "The next run counts it." in page.content()
            assert "TELLING" not in page.content() and "0.4321" not in page.content()
        assert serious_violations(page) == []
    project.night(DAY)
    assert project.metrics(PERIOD) == project.one_off(holding(LOG, cases))


def test_a_misspelt_label_column_is_not_taken_for_one_that_the_queue_will_fill(tmp_path, capsys):
    (tmp_path / "logs").mkdir()
    judge_log(500).rename({"human": "humans"}).write_csv(tmp_path / "logs" / "log.csv")
    assert Labelling(tmp_path).command("run", "--date", DAY) != 0
    assert "Did you mean 'humans'?" in capsys.readouterr().err
