import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from support.judge import judge_settings
from support.leniency import FEATURES, examined, passes, planted, ratings
from support.logs import figure
from support.referral import rows

COLUMNS = {"case_id": "id", "model": "judge", "human": "human"}
OWN = pl.col("attribute").str.starts_with("feature:")


def run(log, columns=COLUMNS, **top):
    return audit(log, judge_settings(**({"columns": columns, "features": FEATURES} | top)))


def told(result):
    return [own for own in result.findings if own.section == "leniency"]


def assert_same_figures(result, expected):
    for _, figures in expected.values():
        for own in figures:
            found = result.metrics.filter(metric=own.metric, attribute=own.attribute)
            assert list(found["group"]) == list(own.groups)
            np.testing.assert_allclose(found.select("value", "ci_low", "ci_high"), np.c_[own.value, own.low, own.high])


@pytest.mark.parametrize("labelled", ["random", "by_model"])
def test_a_bias_by_length_is_told_in_the_logs_own_classes(labelled):
    log = planted(0, 1000, n=6000, length_bias=True, by_model=labelled == "by_model")
    result = run(log, labelled=labelled)
    [finding] = told(result)
    assert (finding.severity, finding.title) == (
        "warning",
        "The judge wrongly chooses “pass” more often at higher length",
    )
    assert finding.sentence.startswith("Of cases that people label “fail”, the judge chooses “pass” for ")
    assert "shows no cause" in finding.sentence
    assert_same_figures(result, examined(log, labelled))


@pytest.mark.parametrize("labelled", ["random", "by_model"])
def test_ratings_are_held_against_the_references_level(labelled):
    log = ratings(0, n=3000, bias=0.5, by_model=labelled == "by_model")
    settings = {"columns": COLUMNS, "scale": {"min": 1, "max": 5, "cutoff": 4}, "features": FEATURES}
    result = audit(log, settings | {"system": "judge", "labelled": labelled})
    [finding] = told(result)
    assert finding.title == "The judge rates cases higher at higher length, for the same reference"
    assert_same_figures(result, examined(log, labelled))


def test_each_construct_has_its_own_test():
    log = ratings(1, n=1500, bias=0.6).with_columns(fair_human="human")
    log = log.with_columns(fair_judge=(pl.col("truth") + pl.col("id") % 3 - 1).clip(1, 5))
    constructs = {
        "style": {"human": "human", "model": "judge"},
        "facts": {"human": "fair_human", "model": "fair_judge"},
    }
    settings = {"system": "judge", "scale": {"min": 1, "max": 5}, "labelled": "random", "features": ["length"]}
    result = audit(log, settings | {"columns": {"case_id": "id"}, "constructs": constructs})
    assert [(own.construct, own.severity) for own in told(result)] == [("style", "warning")]
    assert set(result.metrics.filter(metric="rating_trend")["construct"]) == {"style", "facts"}


BY_HAND = rows("""
    position | human | judge | times
    1        | fail  | pass  | 10
    1        | fail  | fail  | 90
    2        | fail  | pass  | 10
    2        | fail  | fail  | 90
    1        | pass  | fail  | 60
    1        | pass  | pass  | 140
    2        | pass  | fail  | 5
    2        | pass  | pass  | 95
             | pass  | fail  | 7
""").with_row_index("id")


def test_severity_that_can_be_counted_by_hand_and_a_case_counts_once():
    three = BY_HAND.with_columns(second="human", third="human")
    for log, human in ((BY_HAND, "human"), (three, ["human", "second", "third"])):
        result = run(log, COLUMNS | {"human": human}, features=["position"], labelled="random")
        [finding] = told(result)
        assert finding.title == "The judge wrongly chooses “fail” more often at lower position"
        rates = result.metrics.filter(metric="false_fail_rate").select("group", "value", "n")
        assert rates.rows() == [("low", pytest.approx(0.3), 200), ("high", pytest.approx(0.05), 100)]
        # Mantel and Haenszel's difference: each class weighs n1 n2 / (n1 + n2).
        trend = figure(result.metrics, "leniency_trend", "pair", "feature:position")
        assert (trend["value"], trend["n"]) == (pytest.approx(0.25 * (200 / 3) / (200 / 3 + 50)), 500)


def test_a_category_is_one_test_and_names_no_small_level():
    log = passes(0, n=6000).with_columns(
        judge=pl.when(topic="law", truth="fail").then(pl.lit("pass")).otherwise("judge")
    )
    result = run(log, labelled="random", features=["topic"])
    assert [own.title for own in told(result)] == ["The judge wrongly chooses “pass” more often for topic “law”"]
    assert set(result.metrics.filter(OWN)["group"]) == {None, "law", "(the rest)"}


def test_a_fair_judge_gets_the_size_that_could_have_been_shown():
    [finding] = told(run(passes(0, n=6000, better=0.5), labelled="random"))
    assert finding.severity == "clear"
    assert "would usually show a difference of" in finding.sentence


def test_without_labelled_only_a_log_with_few_labels_is_tested_and_silence_is_no_finding():
    few, many = (run(passes(0, labels, n=2500)) for labels in (400, 2500))
    assert few.metrics.filter(OWN).height
    assert not (many.metrics.filter(OWN).height or told(few) or told(many))


def test_a_pattern_is_not_told_twice():
    log = passes(0, 2000, n=2000, bias=lambda rank: np.where(rank > 0.5, 0.9, 0.05))
    for labelled, section in ((None, "patterns"), ("random", "leniency")):
        result = run(log, features=["length"], labelled=labelled)
        assert {own.section for own in result.findings if "length" in own.title} == {section}


def test_selective_outcomes_are_left_out():
    log = passes(0, 1000, n=1000).with_columns(outcome=pl.when(judge="pass").then("truth"), human="judge")
    assert run(log, COLUMNS | {"outcome": "outcome"}).metrics.filter(OWN).is_empty()


def test_seeded_logs():
    def flagged(log):
        return any(trend.found for trend, _ in examined(log).values())

    assert sum(flagged(planted(seed, n=8000, length_bias=True)) for seed in range(20)) >= 16
    assert sum(flagged(passes(seed, n=8000, better=0.5)) for seed in range(20)) <= 1


def test_labels_drawn_by_verdict_give_the_error_rates_of_all_cases():
    logs = (planted(seed, n=8000, length_bias=True, by_model=True) for seed in range(30))
    rates = [examined(log, "by_model", ["length"])["length"][1][1].value for log in logs]
    # Unweighted, these labels would give about 7% and 27%.
    assert np.mean(rates, axis=0) == pytest.approx([0.22, 0.405, 0.59], abs=0.04)
