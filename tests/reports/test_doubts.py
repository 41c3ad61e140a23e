"""Logs whose figures are computed correctly, and would mislead if the findings said nothing."""

from pathlib import Path

import polars as pl
import pytest

import empath_audit
from empath_audit.cli import main
from support.logs import figure, random_log, settings

LOG = random_log(1500)
SCORE, FEMALE, DECLINED = pl.col("score"), pl.col("sex") == "F", pl.col("human") == "decline"
FLIP = {"approve": "decline", "decline": "approve"}
BACKWARDS, SCALE = "A column may be read the wrong way round", "A score may be read on the wrong scale"


def findings(log, columns=None, **top):
    given = settings({"outcome": "outcome", "score": "score"} | (columns or {}), groups=["sex"], **top)
    return {finding.title: finding for finding in empath_audit.audit(log, given).findings}


@pytest.mark.parametrize(
    ("change", "columns", "title"),
    [
        (pl.col("outcome").replace(FLIP), {"score": None}, BACKWARDS),
        (pl.col("model").replace(FLIP), {"score": None, "outcome": None}, BACKWARDS),
        (SCORE.neg() + 1, {}, BACKWARDS),
        (SCORE * 100, {"model": None, "score": {"name": "score", "at_least": 0.5}}, SCALE),
        (SCORE, {"model": None, "score": {"name": "score", "at_least": 50}}, SCALE),
        (SCORE, {"score": {"name": "score", "range": [0, 100]}}, SCALE),
    ],
)
def test_a_reversed_column_or_a_wrong_scale_comes_first(change, columns, title):
    assert next(iter(findings(LOG.with_columns(change), columns))) == title


def test_a_right_scale_and_direction_raise_no_doubt():
    columns = {"model": None, "score": {"name": "score", "at_least": 50, "range": [0, 100]}}
    assert not {BACKWARDS, SCALE} & set(findings(LOG.with_columns(SCORE * 100), columns))


def test_blank_decisions_are_told_where_one_group_has_more():
    title = "Decisions by people are missing more often for sex “F”"
    uneven = findings(LOG.with_columns(pl.when(~(FEMALE & DECLINED)).then("human")))
    assert f"{LOG.filter(FEMALE, DECLINED).height} of {LOG.filter(FEMALE).height} rows" in uneven[title].sentence
    even = findings(LOG.with_columns(pl.when(pl.col("age") < 50).then("human")))
    assert not any("missing" in title for title in even)


@pytest.mark.parametrize("group", ["X", None])
def test_nothing_is_clear_while_a_small_or_unknown_group_is_always_turned_down(group):
    refused = LOG.head(28).with_columns(sex=pl.lit(group, pl.String), human=pl.lit("decline"))
    found = findings(pl.concat([random_log(8000), refused]), {"outcome": None})
    assert "in 0% of 28 cases" in found[f"People chose “approve” less often for sex “{group or '(unknown)'}”"].sentence
    assert "clear" not in {finding.severity for finding in found.values()}


def test_conflicting_outcomes_that_flatter_the_model_are_told():
    again = LOG.with_columns(reviewer=pl.lit("second"), outcome="model")
    found = findings(pl.concat([LOG, again]), {"case_id": "id", "reviewer": "reviewer"}, key=["case_id", "reviewer"])
    finding = found["Rows of one case contradict each other"]
    assert finding.severity == "serious"
    assert f"In {(LOG['model'] != LOG['outcome']).sum()} of 1,500 cases" in finding.sentence


def test_init_warns_of_a_case_id_whose_rows_contradict_each_other(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for outcome, doubted in (("outcome", False), ("model", True)):
        log = pl.concat([LOG, LOG.with_columns(reviewer=pl.lit("second"), outcome=outcome)])
        log.write_csv("log.csv")
        assert main(["init", "log.csv", "-c", f"{outcome}.yaml"]) == 0
        assert ("may not name a case" in capsys.readouterr().out) == doubted


def test_init_asks_which_way_a_yes_no_outcome_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    LOG.select(human=~DECLINED, defaulted=pl.col("outcome") == "decline").write_csv("log.csv")
    assert main(["init", "log.csv"]) == 0
    config = Path("audit.yaml")
    config.write_text(config.read_text().replace("{false: CLASS, true: CLASS}", "{false: true, true: false}"))
    accuracy = figure(empath_audit.audit(None, config).metrics, "accuracy", "human")
    assert accuracy["value"] == pytest.approx((LOG["human"] == LOG["outcome"]).mean())

    assert main(["audit", "log.csv", "--human", "human", "--out", "out"]) == 0
    assert "audit.yaml is not read" in capsys.readouterr().err


def test_a_positional_join_of_unequal_tables_is_refused(tmp_path):
    LOG.select("sex").slice(1).write_csv(tmp_path / "people.csv")
    source = {"tables": {"people": str(tmp_path / "people.csv")}, "query": "select * from log positional join people"}
    with pytest.raises(empath_audit.SettingsError, match="differ in length"):
        findings(LOG.drop("sex"), sources={"decisions": source})


def test_a_join_that_copies_rows_is_a_finding_and_the_method_shows_how_columns_were_read(tmp_path):
    pl.concat([LOG.select("id")] * 2).write_csv(tmp_path / "twice.csv")
    source = {"tables": {"twice": str(tmp_path / "twice.csv")}, "query": "select * from log join twice using (id)"}
    groups = {"age": {"bins": [25, 45]}, "sex": {"values": {"F": "Women"}}}
    result = empath_audit.audit(LOG, settings(sources={"decisions": source}, groups=groups))
    assert "The query multiplies rows" in [finding.title for finding in result.findings]
    page = result.write(tmp_path / "out").read_text()
    assert all(text in page for text in (source["query"], "age; cut at 25, 45", "“F” read as “Women”"))


def test_one_column_cannot_be_both_decisions():
    with pytest.raises(empath_audit.SettingsError, match="own column"):
        findings(LOG, {"model": "human"})
