"""Logs small enough to count by hand, through the real SQL."""

import math

import polars as pl
import pytest

from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.metrics.design import UNKNOWN, Score
from support.judgements import PROBABILITY, analyse_rows, figure, make_design

TWENTY = """
    human | model | outcome | times
    1     | 1     | 1       | 5
    0     | 0     | 0       | 4
    1     | 0     | 1       | 3
    0     | 1     | 1       | 1
    1     | 0     | 0       | 1
    1     | 1     | 0       | 2
    0     | 1     |         | 1
    1     | 1     |         | 1
          | 1     | 0       | 2
"""


@pytest.fixture(scope="module")
def twenty():
    return analyse_rows(make_design(favourable=0), TWENTY)


@pytest.mark.parametrize(
    ("metric", "subject", "events", "n"),
    [
        ("selection_rate", "human", 12, 18),
        ("favourable_rate", "human", 6, 18),
        ("selection_rate", "model", 12, 20),
        ("outcome_coverage", "human", 16, 18),
        ("accuracy", "model", 11, 18),
        ("complete_accuracy", "model", 11, 16),
        ("tpr", "human", 8, 9),
        ("fpr", "model", 4, 9),
        ("npv", "model", 5, 8),
        ("agreement", "pair", 12, 18),
        ("override_to_favourable", "pair", 2, 10),
        ("override_to_unfavourable", "pair", 4, 8),
        ("override_accuracy", "pair", 3, 5),
        ("both_right", "pair", 9, 16),
        ("contextual_gap", "pair", 3, 16),
        ("cognitive_correction", "pair", 2, 16),
        ("structural_error", "pair", 2, 16),
    ],
)
def test_each_rate_uses_the_rows_that_have_what_it_needs(twenty, metric, subject, events, n):
    row = figure(twenty, metric, subject)
    assert (row["events"], row["n"], row["value"], row["status"]) == (events, n, events / n, "small_sample")


def test_accuracy_difference_is_model_minus_human_on_complete_rows(twenty):
    row = figure(twenty, "accuracy_difference")
    assert (row["value"], row["n"], row["verdict"]) == (-1 / 16, 16, "inconclusive")


def test_decision_table_leaves_out_rows_without_both_decisions(twenty):
    assert twenty.decision_table.rows() == [("c0", "c0", 4), ("c0", "c1", 2), ("c1", "c0", 4), ("c1", "c1", 8)]


@pytest.mark.parametrize(
    ("shares", "value", "verdict"),
    [
        ((0.7, 0.6, 0.5), -0.040547, "corrective"),
        ((0.7, 0.8, 0.5), 0.138629, "amplifying"),
        ((0.8, 0.45, 0.5), 0.070235, "opposing"),
        ((0.5, 0.7, 0.5), 0.169460, "model_skew"),
        ((0.7, 0.5, 0.5), 0, "inconclusive"),
        ((0.7, 0.7, 0.5), 0, "inconclusive"),
    ],
)
def test_divergence_verdicts(shares, value, verdict):
    place = pl.int_range(2000)
    rows = pl.select(
        (place < 2000 * share).alias(name) for name, share in zip(("human", "model", "outcome"), shares, strict=True)
    )
    row = figure(analyse_rows(make_design(), rows), "empathic_divergence")
    assert (row["value"], row["verdict"], row["reason"]) == (pytest.approx(value, abs=1e-6), verdict, None)


def test_a_class_that_one_side_never_uses_is_smoothed():
    result = analyse_rows(make_design(), "human | model | outcome | times \n 1|1|1|3 \n 0|1|0|1")
    row = figure(result, "kl_model_truth")
    assert row["value"] == pytest.approx(0.9 * math.log(0.9 / 0.7) + 0.1 * math.log(0.1 / 0.3))
    assert "½" in row["reason"]


GROUPED = """
    g0 | g1 | human | model | outcome | times
    0  | 0  | 1     | 1     | 1       | 320
    0  | 0  | 0     | 0     | 1       | 80
    1  | 0  | 1     | 1     | 1       | 160
    1  | 0  | 0     | 1     | 1       | 160
    1  | 0  | 0     | 0     | 1       | 80
    2  | 0  | 1     | 1     | 1       | 5
    3  | 1  | 0     | 0     | 1       | 50
"""


@pytest.fixture(scope="module")
def grouped():
    limits = {"impact_ratio": 0.8, "selection_rate_gap": 0.1, "accuracy_gap": 0.4, "fpr_gap": 0.1}
    return analyse_rows(make_design(("big", "low", "tiny", UNKNOWN), ("x", "y"), limits=limits), GROUPED)


def test_small_and_unknown_groups_are_shown_but_never_compared(grouped):
    gap = figure(grouped, "selection_rate_gap", "human", "a")
    assert (gap["value"], gap["n"], gap["high_group"], gap["low_group"]) == (pytest.approx(0.4), 800, "big", "low")
    ratios = grouped.figures.filter(metric="impact_ratio", subject="human", attribute="a")
    assert ratios.select("group", "value", "status", "verdict", "high_group").rows() == [
        (None, 0.5, "ok", "breach", "big"),
        ("big", 1.0, "ok", "within", "big"),
        ("low", 0.5, "ok", "breach", "big"),
        ("tiny", 1.25, "small_sample", "insufficient_evidence", "big"),
        (UNKNOWN, 0.0, "ok", "insufficient_evidence", "big"),
    ]


def test_a_pair_with_an_unknown_part_is_left_out_of_gaps(grouped):
    assert figure(grouped, "selection_rate", "human", "a & b", f"{UNKNOWN} & y")["n"] == 50
    assert figure(grouped, "selection_rate_gap", "human", "a & b")["low_group"] == "low & x"


def test_a_verdict_needs_the_whole_interval_on_one_side(grouped):
    assert figure(grouped, "selection_rate_gap", "human", "a")["verdict"] == "breach"
    assert figure(grouped, "selection_rate_gap", "model", "a")["verdict"] == "within"
    assert figure(grouped, "accuracy_gap", "human", "a")["verdict"] == "insufficient_evidence"
    assert figure(grouped, "tpr_gap", "human", "a")["verdict"] is None


@pytest.mark.parametrize("metric", ["fpr_gap", "equalized_odds_gap"])
def test_a_group_is_eligible_by_the_denominator_of_the_rate(grouped, metric):
    row = figure(grouped, metric, "human", "a")
    assert (row["value"], row["status"]) == (None, "undefined")
    assert "Fewer than two" in row["reason"]


def test_empathy_index_follows_from_its_published_inputs(grouped):
    index = (1 - 160 / 855) * (1 - 0.4)
    assert figure(grouped, "empathy_index", attribute="a")["value"] == pytest.approx(index)
    for attribute in ("a", "b", "a & b"):
        human, model = (figure(grouped, "complete_accuracy", who)["value"] for who in ("human", "model"))
        gaps = [figure(grouped, "complete_accuracy_gap", who, attribute)["value"] for who in ("human", "model")]
        expected = (1 - abs(human - model)) * (1 - abs(gaps[0] - gaps[1]))
        assert figure(grouped, "empathy_index", attribute=attribute)["value"] == pytest.approx(expected)
    assert figure(grouped, "empathy_index")["value"] == pytest.approx(index)


def test_impact_ratio_is_undefined_when_nobody_is_favoured():
    design = make_design(2, limits={"impact_ratio": 0.8})
    rows = analyse_rows(design, "g0 | human | times \n 0|0|40 \n 1|0|40").figures
    found = rows.filter(metric="impact_ratio", subject="human").select("status", "verdict").rows()
    assert found == [("undefined", "insufficient_evidence")] * 3


@pytest.mark.parametrize("top", [1, 100])
def test_a_probability_on_an_edge_goes_in_the_upper_bin(top):
    rows = pl.DataFrame({"model_score": [step * top / 10 for step in range(11)], "outcome": 1})
    result = analyse_rows(make_design(scores={"model": Score(0, top, probability=True)}, deciders=()), rows)
    assert result.detail(ScoreTables).reliability.select("low", "n").rows() == [
        (step / 10, 1 + (step == 9)) for step in range(10)
    ]


def test_deciles_get_an_area_and_bands_of_one_value_but_no_calibration():
    result = analyse_rows(
        make_design(scores={"model": Score(1, 10, probability=False)}),
        """
        model_score | outcome | human | model
        1           | 0       | 0     | 0
        4           | 0       | 1     | 0
        4           | 1       | 0     | 0
        10          | 1       | 1     | 1
        10          |         |       | 1
        """,
    )
    assert figure(result, "auc", "model")["value"] == 3.5 / 4
    assert not {"brier", "ece"} & set(result.figures["metric"])
    assert result.detail(ScoreTables).roc.filter(against="outcome").select("fpr", "tpr").rows() == [
        (0, 0),
        (0, 0.5),
        (0.5, 1),
        (1, 1),
    ]
    assert result.detail(ScoreTables).agreement_by_band.drop("attribute", "group").rows() == [
        (1, 1, 1, 1),
        (4, 4, 2, 1),
        (10, 10, 1, 1),
    ]
    assert result.detail(ScoreTables).score_histogram.filter(low=10).select("high", "positive", "n").rows() == [
        (10, None, 1),
        (10, True, 1),
    ]


def test_the_model_counts_each_case_once():
    result = analyse_rows(
        make_design(cases_repeat=True, scores={"model": PROBABILITY}),
        """
        case_id | human | model | model_score | outcome
        1       | 1     | 1     | 0.9         | 1
        1       | 0     | 1     | 0.9         |
        1       | 1     | 1     | 0.9         | 1
        2       | 0     | 0     | 0.2         | 0
        2       | 0     | 0     | 0.2         | 1
        3       | 0     | 0     | 0.4         | 0
        3       | 0     | 1     | 0.6         |
        """,
    )
    assert (result.judgements, result.cases) == (7, 3)
    for metric, subject, events, n in [("selection_rate", "model", 2, 4), ("accuracy", "model", 2, 3)]:
        assert (figure(result, metric, subject)["events"], figure(result, metric, subject)["n"]) == (events, n)
    assert figure(result, "brier", "model")["value"] == pytest.approx((0.01 + 0.16 + 0.36) / 3)
    assert [figure(result, metric)["n"] for metric in ("agreement", "auc_against_human")] == [7, 7]
    assert figure(result, "accuracy_difference")["n"] == 5
    assert any(caveat.startswith("In 2 cases") for caveat in result.caveats)
