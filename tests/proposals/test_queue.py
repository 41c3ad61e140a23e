"""The review queue and its verdicts, through nights."""

import shutil

import polars as pl
import pytest

from empath_audit.errors import SettingsError
from empath_audit.governance import trail
from empath_audit.governance.deletion import erase, open_warehouse
from empath_audit.ingest.pseudonyms import pseudonym
from empath_audit.ingest.tombstones import read_tombstones, tombstone_for
from empath_audit.proposals import refresh
from empath_audit.proposals.review.inbox import author_named
from empath_audit.proposals.review.queue import QUEUE
from empath_audit.proposals.review.verdicts import read_given, standing_verdicts
from support.learning import Loans, month_of_loans
from support.privacy import empath, holding, stored

NIGHT = "2026-01-31"
TOP = {"columns": {"rationale": "reasons"}, "behaviour": {"basis": "legal_obligation"}}
LOG = month_of_loans(1200, 0).with_columns(
    reasons="reasons for " + pl.col("id"), outcome=pl.when(pl.int_range(pl.len()) % 3 > 0).then("outcome")
)


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    project = Loans(tmp_path_factory.mktemp("queue"), **TOP)
    project.put("january.csv", LOG)
    project.night(NIGHT)
    return project


@pytest.fixture
def project(first_night, tmp_path):
    shutil.copytree(first_night.folder, tmp_path, dirs_exist_ok=True)
    return Loans(tmp_path, **TOP)


def overall(project):
    return project.proposal("trust").figures["overall"]


def test_the_queue_mixes_unclear_disagreements_with_a_random_sample(first_night):
    queue = first_night.queue()
    assert queue.schema == QUEUE and queue["item"].n_unique() == 50
    assert dict(queue["why"].value_counts().rows()) == {"informative": 34, "random": 16}
    picked, drawn = queue.filter(why="informative"), queue.filter(why="random")
    assert (picked["human"] != picked["model"]).all() and (drawn["human"] == drawn["model"]).any()
    assert LOG.filter(pl.col("id").is_in(queue["case_id"].to_list()))["outcome"].is_null().all()
    assert queue["rationale"].equals("reasons for " + queue["case_id"])

    body = first_night.proposal("correction").figures["model"]
    log_odds = (queue["model_score"] / (1 - queue["model_score"])).log()
    sums = [sum(part["value"] for part in parts) for parts in queue["contributions"].to_list()]
    assert sums == pytest.approx((body["intercept"] + body["score"]["coefficient"] * log_odds).to_list())


@pytest.mark.slow
def test_a_verdict_moves_trust_once_and_nothing_published(project, monkeypatch):
    before, table, files = overall(project), project.proposal("trust").tables[0], project.files()
    item = project.queue().row(0, named=True)
    project.give(item, item["human"])
    project.night(NIGHT)
    after = overall(project)
    assert (after["outcomes"], after["verdicts"]) == (before["outcomes"], 1)
    assert after["person_right"] > before["person_right"]
    assert project.proposal("trust").tables[0]["rows"][0][4] != table["rows"][0][4]
    assert item["item"] not in project.queue()["item"] and project.files() == files

    with monkeypatch.context() as unchanged:
        unchanged.delattr(refresh, "read_rows")
        project.night(NIGHT)
    assert stored(project, "select count(*) from verdicts") == [(1,)]

    project.settings.paths.inbox.unlink()  # a new inbox starts its ids again
    project.give(item, item["model"], at="2026-06-02T09:00:00Z")
    project.night(NIGHT)
    assert stored(project, "select count(*) from verdicts") == [(2,)]
    assert overall(project)["verdicts"] == 1 and overall(project)["person_right"] < before["person_right"]


@pytest.mark.slow
def test_erasure_reaches_verdicts_the_queue_and_the_weights(project):
    erased, kept, third = project.queue().head(3).to_dicts()
    project.give(erased, "approve")
    project.give(kept, "approve")
    project.give(third, "approve", author="staff-007")
    project.night(NIGHT)
    assert {"inbox.sqlite", "warehouse.duckdb"} <= set(holding(project, kept["case_id"][:8]))
    assert empath(project, "erase", "--case", erased["case_id"], "--yes") == 0
    assert empath(project, "erase", "--reviewer", "staff-007", "--yes") == 0
    assert not holding(project, erased["case_id"]) and not holding(project, "staff-007")
    assert stored(project, "select case_id from verdicts") == [(kept["case_id"],)]

    project.give(erased, "decline")  # from a page that was still open
    project.night(NIGHT)
    assert not holding(project, erased["case_id"]) and len(project.queue()) == 50
    assert erased["case_id"] not in pl.read_parquet(project.settings.paths.weights)["case_id"]
    assert stored(project, "select case_id from verdicts") == [(kept["case_id"],)]


@pytest.mark.slow
def test_retention_reaches_them_too(project):
    old = project.queue().sort("day").row(0, named=True)
    project.give(old, "approve")
    project.night(NIGHT)
    assert stored(project, "select case_id from verdicts") == [(old["case_id"],)]
    project.configure(**TOP, groups={"region": "region"}, retention={"days": 31 - old["day"].day})
    project.night(NIGHT)
    assert not holding(project, old["case_id"]) and stored(project, "from verdicts") == []
    assert project.queue()["day"].min() > old["day"]


@pytest.mark.slow
def test_learning_settings_restate_nothing_and_a_broken_inbox_stops_nothing(project):
    files, effective = project.files(), project.settings.effective
    project = Loans(project.folder, **TOP, learning={"queue_size": 6, "window_days": 7})
    project.settings.paths.inbox.write_bytes(b"not a database" * 100)
    project.night(NIGHT)
    assert project.settings.effective == effective and project.files() == files
    assert len(project.queue()) == 6 and project.queue()["day"].min().day >= 25
    assert "inbox.sqlite cannot be read" in project.proposal("trust").warnings[0]


@pytest.mark.slow
def test_a_large_window_is_sampled_but_keeps_its_verdicts(project, monkeypatch):
    monkeypatch.setattr("empath_audit.proposals.rows.MOST_ROWS", 100)
    for item in project.queue().filter(why="informative").head(5).to_dicts():
        project.give(item, "approve")
    project.night(NIGHT)
    assert 60 < overall(project)["judgements"] < 150 and overall(project)["verdicts"] == 5


@pytest.mark.slow
def test_a_log_without_human_decisions_is_told_what_is_missing(tmp_path):
    project = Loans(tmp_path, {"human": None, "outcome": None})
    project.put("january.csv", LOG.head(40))
    project.night(NIGHT)
    assert "need both a human decision" in project.proposal("trust").sentence
    assert "and outcomes" in project.proposal("correction").sentence
    assert not project.settings.paths.queue.exists()


@pytest.mark.slow
def test_reviewed_cases_keep_their_details_and_one_that_nobody_could_tell_stays_queued(project):
    decided, untold = project.queue().sort("day").head(2).to_dicts()
    project.give(decided, "approve")
    project.give(untold, None)
    project.night(NIGHT)
    assert untold["item"] in project.queue()["item"]
    assert decided["item"] not in project.queue()["item"] and len(project.queue()) == 50

    project = Loans(project.folder, **TOP, learning={"window_days": 7})  # which both have left
    project.night(NIGHT)
    details = pl.DataFrame([untold, decided], QUEUE).drop("contributions")
    assert pl.read_parquet(project.settings.paths.reviewed).drop("contributions").equals(details)

    project.settings.paths.queue.write_bytes(b"damaged")
    project.night(NIGHT)
    assert len(project.queue()) == 50


def as_an_earlier_release_stored_them(project):
    """Under the pseudonym of each name as it was typed."""
    with open_warehouse(project.settings) as warehouse:
        for row in read_given(project.settings.paths.inbox).to_dicts():
            warehouse.insert("verdicts", row | {"author": pseudonym(warehouse.secret, row["author"])})


@pytest.mark.slow
def test_other_capitals_make_no_second_reviewer_in_verdicts_that_are_stored_or_new(project):
    item = project.queue().row(0, named=True)
    project.give(item, item["model"], "Ada McLee")
    project.give(item, item["model"], "aDA MCLEE")
    as_an_earlier_release_stored_them(project)
    project.give(item, item["human"], "ADA MCLEE", at="2026-06-02T09:00:00Z")
    project.night(NIGHT)
    assert stored(project, "select count(*), count(distinct author) from verdicts") == [(3, 1)]
    with open_warehouse(project.settings) as warehouse:
        assert standing_verdicts(warehouse)["verdict"].to_list() == [item["human"]]


@pytest.mark.slow
def test_an_erasure_counts_every_verdict_that_goes_and_spares_a_log_s_reviewer_in_other_capitals(project, capsys):
    first, second, third = project.queue().head(3).to_dicts()
    project.give(first, "approve", "STAFF-007")
    project.give(second, "approve", "sTaFf-007")
    project.give(first, "decline", "Bo")
    as_an_earlier_release_stored_them(project)
    project.give(third, "approve", "staff-007")  # which no run has imported
    reviewers = "select reviewer, count(*) from decisions_versions group by all order by all"
    before = stored(project, reviewers)

    assert empath(project, "erase", "--reviewer", "Staff-007", "--yes") == 0
    said = capsys.readouterr().out
    assert "This will delete 3 verdicts" in said and "Erased" in said and "No reviewer" not in said
    assert stored(project, "select verdict from verdicts") == [("decline",)]
    assert read_given(project.settings.paths.inbox)["author"].to_list() == ["Bo"]
    assert stored(project, reviewers) == before and not read_tombstones(project.settings).holds("reviewer", "staff-007")
    with pytest.raises(SettingsError, match="has been erased"):
        author_named(project.settings, "stAFF-007")

    assert empath(project, "erase", "--case", first["case_id"], "--yes") == 0
    assert "It will also delete 1 verdict," in capsys.readouterr().out
    assert [(own["rows"], own["verdicts"]) for own in trail.every(project.settings, "erasure")] == [(0, 3), (1, 1)]


def test_an_earlier_release_s_erasure_is_completed_by_repeating_it_but_not_past_a_damaged_inbox(project, capsys):
    project.give(project.queue().row(0, named=True), "approve", "ADA")
    with open_warehouse(project.settings) as warehouse:
        erase(warehouse, tombstone_for(warehouse.secret, "reviewer", "Ada"))
    inbox = project.settings.paths.inbox
    whole = inbox.read_bytes()
    inbox.write_bytes(b"not a database" * 100)
    assert empath(project, "erase", "--reviewer", "Ada", "--yes") == 1
    assert "inbox.sqlite is damaged" in capsys.readouterr().err
    inbox.write_bytes(whole)
    assert empath(project, "erase", "--reviewer", "Ada", "--yes") == 0
    assert [own["verdicts"] for own in trail.every(project.settings, "erasure")] == [0, 1]
    assert read_given(inbox).is_empty()
