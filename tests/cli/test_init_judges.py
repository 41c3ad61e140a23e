import polars as pl
import pytest

from empath_audit.cli.demo.judge import graded_log
from empath_audit.settings.load import load_settings
from support.init import answer, init, proposed, questions
from support.judge import judge_log
from support.leniency import ratings


def started(folder, log):
    log.write_csv(folder / "log.csv")
    return init(folder / "log.csv", folder)


@pytest.mark.parametrize(
    ("model", "label", "role", "by_model", "coded"),
    [
        ("judge", "human", "human", False, False),
        ("judge", "human", "human", False, True),
        ("llm_verdict", "gold", "outcome", True, False),
        ("judge_verdict", "human_label", "human", True, False),
        ("grader", "label", "human", False, False),
    ],
)
def test_a_judges_log_gets_its_roles_its_features_and_labelled(tmp_path, model, label, role, by_model, coded):
    log = judge_log(2000, 200, by_model=by_model, length_bias=True).drop("truth")
    log = log.with_columns((pl.col("judge", "human") == "pass").cast(int)) if coded else log
    log = log.with_columns(tokens=pl.col("length") // 4, text_length=pl.col("length") * 5)
    config = started(tmp_path, log.rename({"judge": model, "human": label}))
    assert proposed(config)[0] == {"case_id": "id", "model": model, role: label}
    assert "200 of 2,000 rows read have a label" in questions(config)["labelled"]
    assert "automatic:" not in config.read_text()
    assert "outcome_matures_after" not in config.read_text()
    settings = load_settings(answer(config, {"labelled": None, "features": None}))
    assert settings.labelled == ("by_model" if by_model else "random")
    assert {own.name for own in settings.features} == {"length", "position", "tokens", "text_length", "language"}


def test_numbered_labels_are_several_peoples_and_no_challengers(tmp_path):
    config = started(tmp_path, graded_log())
    assert proposed(config)[0].items() >= {"model": "judge", "human": ["label_1", "label_2", "label_3"]}.items()
    assert "labelled" in questions(config) and "challengers" not in questions(config)


def test_a_judges_ratings(tmp_path):
    config = started(tmp_path, ratings(0, 200, 2000).drop("truth").rename({"judge": "judge_score"}))
    assert proposed(config)[0].items() >= {"model": "judge_score", "human": "human"}.items()
    assert questions(config)["labelled"].startswith("# labelled: random")


def test_labels_for_one_verdict_alone_are_neither_way_of_sampling(tmp_path):
    log = judge_log(2000).with_columns(human=pl.when(judge="fail").then("truth")).drop("truth")
    log = log.rename({"judge": "llm_verdict"})
    assert questions(started(tmp_path, log))["labelled"].startswith("# labelled: HOW")


def test_a_lenders_referrals_are_no_sample(tmp_path):
    text = started(tmp_path, judge_log(2000, 400).drop("truth").rename({"judge": "model"})).read_text()
    assert "# automatic: blank" in text
    assert "labelled:" not in text
