import numpy as np
import polars as pl
import pytest
from scipy import stats

from support.judgements import PROBABILITY, analyse_rows, figure, make_design, random_log

SCORES = dict.fromkeys(("human", "model"), PROBABILITY)


def lenient_reviewers(reviewers, each=400):
    """Reviewers approve between 20% and 80%, and treat both groups alike."""
    random = np.random.default_rng(4)
    reviewer = np.repeat(np.arange(reviewers), each)
    human = random.random(len(reviewer)) < np.linspace(0.2, 0.8, reviewers)[reviewer]
    return pl.DataFrame({"reviewer": reviewer, "human": human, "model": human, "g0": np.arange(len(human)) % 2})


def test_copies_of_a_judgement_add_nothing():
    rows = random_log(5, 1000, (2,)).with_row_index("case_id")
    once = analyse_rows(make_design(2, scores=SCORES), rows).figures
    copied = analyse_rows(make_design(2, scores=SCORES, cases_repeat=True), pl.concat([rows] * 5)).figures
    assert copied["value"].to_numpy() == pytest.approx(once["value"].to_numpy(), abs=1e-9)
    clustered = copied["n_effective"].is_not_null()
    assert set(copied.filter(~clustered)["subject"]) == {"model"}
    assert copied.filter(clustered)["n_effective"].to_numpy() == pytest.approx(once.filter(clustered)["n"], rel=0.02)
    width = pl.col("ci_high") - pl.col("ci_low")
    assert copied.select(width).to_numpy() == pytest.approx(once.select(width).to_numpy(), rel=0.15)


def test_a_rate_over_equally_busy_reviewers_is_as_precise_as_a_t_interval_of_their_rates():
    rows = lenient_reviewers(12)
    row = figure(analyse_rows(make_design(2, has_reviewer=True), rows), "selection_rate", "human")
    margin = stats.t.ppf(0.975, 11) * stats.sem(rows.group_by("reviewer").agg(pl.mean("human"))["human"])
    expected = row["value"] * (1 - row["value"]) * (stats.norm.ppf(0.975) / margin) ** 2
    assert row["n_effective"] == pytest.approx(expected, rel=1e-3)


def test_leniency_that_lifts_all_groups_alike_hardly_widens_their_gap():
    result = analyse_rows(make_design(2, has_reviewer=True), lenient_reviewers(12))
    rate, gap = figure(result, "selection_rate", "human", "a", "a0"), figure(result, "selection_rate_gap", "human", "a")
    assert rate["ci_high"] - rate["value"] > 0.1
    assert gap["ci_high"] - gap["value"] < 0.05
    assert figure(result, "selection_rate", "model")["n_effective"] is None


def test_too_few_reviewers_are_not_clustered_and_the_caveat_says_so():
    result = analyse_rows(make_design(2, has_reviewer=True), lenient_reviewers(3))
    assert figure(result, "selection_rate", "human")["n_effective"] is None
    assert "hold for these reviewers only" in result.caveats[0]


def test_clusters_that_balance_out_are_never_worth_more_than_their_rows():
    rows = pl.select(case_id=pl.int_range(400) // 2, human=pl.int_range(400) % 2)
    assert figure(analyse_rows(make_design(cases_repeat=True), rows), "selection_rate", "human")["n_effective"] <= 400


def test_with_no_events_a_case_is_worth_one_row():
    rows = pl.select(case_id=pl.int_range(400) // 10, human=0)
    row = figure(analyse_rows(make_design(cases_repeat=True), rows), "selection_rate", "human")
    assert row["n_effective"] == pytest.approx(40)
