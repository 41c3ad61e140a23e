"""With `columns.weight`, figures estimate those of all cases, and what cannot do so is left out."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import brier_score_loss, cohen_kappa_score, roc_auc_score

import empath_audit
from empath_audit.errors import DataError
from support.logs import audit_text, figure, full_settings, random_log, settings

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "weights_coverage.py"))
WEIGHTED = full_settings({"weight": "w"})
NUMBERS = ["value", "ci_low", "ci_high", "n_effective"]


@pytest.fixture(scope="module")
def log():
    rows = random_log(1200)
    skew = np.random.default_rng(1).lognormal(size=rows.height)
    return rows.with_columns(w=pl.when(pl.col("model") == "approve").then(6).otherwise(1) * pl.Series(skew))


@pytest.fixture(scope="module")
def result(log):
    return empath_audit.audit(log, WEIGHTED)


def approved(rows, column):
    return (rows[column] == "approve").to_numpy().astype(float)


def test_a_rate_is_worth_the_smaller_of_the_sandwich_size_and_kishs(log):
    metrics = empath_audit.audit(log, settings({"weight": "w", "outcome": "outcome"})).metrics
    w, smaller = log["w"].to_numpy(), set()
    kish = w.sum() ** 2 / (w**2).sum()
    rates = {"selection_rate": approved(log, "model"), "accuracy": (log["model"] == log["outcome"]).to_numpy() * 1.0}
    rates["agreement"] = (log["model"] == log["human"]).to_numpy() * 1.0
    for metric, y in rates.items():
        fit = sm.WLS(y, np.ones(len(y)), w).fit(cov_type="HC1")
        rate, found = fit.params[0], figure(metrics, metric, "pair" if metric == "agreement" else "model")
        size = rate * (1 - rate) / fit.bse[0] ** 2
        smaller.add(size < kish)
        assert (found["value"], found["n_effective"]) == pytest.approx((rate, min(size, kish)), rel=1e-9)
        ends = sm.stats.proportion_confint(rate * min(size, kish), min(size, kish), method="wilson")
        assert (found["ci_low"], found["ci_high"]) == pytest.approx(ends, rel=1e-9)
        assert (found["n"], found["events"]) == (1200, None)
    assert smaller == {True, False}


def test_a_rare_event_that_no_heavy_row_has_is_not_taken_for_precise():
    rows = pl.DataFrame({"human": ["approve"] * 8 + ["decline"] * 212, "model": ["decline"] * 200 + ["approve"] * 20})
    rows = rows.with_columns(w=pl.when(pl.col("model") == "approve").then(10).otherwise(1))
    found = figure(empath_audit.audit(rows, settings({"weight": "w"})).metrics, "selection_rate", "human")
    # Two more events of weight 10 make 28 of 420, with squared weights of 208 against 2,192.
    assert found["value"] == pytest.approx(8 / 400)
    assert found["n_effective"] == pytest.approx(28 * 392 * 420**2 / (208 * 392**2 + 2192 * 28**2))


def test_kappa_and_the_scores_figures_agree_with_scikit_learn(log, result):
    own = log.filter(sex="F")
    human, model, outcome = (approved(own, name) for name in ("human", "model", "outcome"))
    expected = {
        ("kappa", "pair"): cohen_kappa_score(human, model, sample_weight=own["w"]),
        ("auc", "model"): roc_auc_score(outcome, own["score"], sample_weight=own["w"]),
        ("auc_against_human", "pair"): roc_auc_score(human, own["score"], sample_weight=own["w"]),
        ("brier", "model"): brier_score_loss(outcome, own["score"], sample_weight=own["w"]),
    }
    assert {key: figure(result.metrics, *key, "sex", "F")["value"] for key in expected} == pytest.approx(expected)


@pytest.mark.slow
def test_whole_weights_give_every_value_that_counts_do(log):
    rows = log.with_columns(pl.col("w").ceil())
    weighted, counted = (empath_audit.audit(rows, full_settings({role: "w"})).metrics for role in ("weight", "count"))
    both = weighted.join(counted, ["metric", "subject", "attribute", "group", "stratum"], nulls_equal=True)
    assert both.height == weighted.height
    assert {"impact_ratio", "empathic_divergence", "accuracy_difference", "ece", "tpr_gap"} <= set(both["metric"])
    np.testing.assert_allclose(both["value"], both["value_right"], atol=1e-9)


def test_all_declines_and_few_approvals_give_the_true_ratio():
    random, n = np.random.default_rng(0), 60_000
    band = random.choice(["A", "B"], n)
    yes = random.random(n) < np.where(band == "A", 0.8, 0.4)
    rows = pl.DataFrame({"band": band, "model": np.where(yes, "approve", "decline"), "w": np.where(yes, 20, 1)})
    rows = rows.filter(random.random(n) < 1 / rows["w"].to_numpy())

    def ratio(weight):
        given = settings({"human": None, "weight": weight}, groups={"band": "band"})
        return figure(empath_audit.audit(rows, given).metrics, "impact_ratio", "model", "band", "B")

    assert ratio(None)["ci_high"] < 0.25
    assert ratio("w")["ci_low"] < 0.5 < ratio("w")["ci_high"] < 0.6


@pytest.mark.slow
def test_the_order_of_rows_changes_no_bit_with_weights_from_a_millionth_to_a_billion(log):
    spread = 10 ** np.random.default_rng(2).uniform(-6, 9, log.height)
    rows = log.with_columns(w=spread, id=pl.int_range(pl.len()) // 2, reviewer=pl.int_range(pl.len()) % 20)
    given = full_settings({"weight": "w"}, key=["case_id", "reviewer"])
    first, second = (
        empath_audit.audit(own, given).metrics for own in (rows, rows.sample(fraction=1, shuffle=True, seed=1))
    )
    assert first.equals(second)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1e-6, 3e7])
def test_the_scale_of_the_weights_changes_nothing(log, result, scale):
    scaled = empath_audit.audit(log.with_columns(pl.col("w") * scale), WEIGHTED).metrics
    assert scaled.drop(NUMBERS).equals(result.metrics.drop(NUMBERS))
    np.testing.assert_allclose(scaled.select(NUMBERS), result.metrics.select(NUMBERS), rtol=1e-7, atol=1e-9)


def test_a_group_that_one_row_dominates_is_small_and_enters_no_gap(log):
    heavy = pl.when(pl.int_range(pl.len()).over("sex") == 0, pl.col("sex") == "F").then(1e5).otherwise("w")
    metrics = empath_audit.audit(log.with_columns(w=heavy), WEIGHTED).metrics
    rate = figure(metrics, "selection_rate", "model", "sex", "F")
    assert rate["n"] > 500
    assert rate["status"] == "small_sample"
    assert figure(metrics, "selection_rate_gap", "model", "sex")["status"] == "undefined"


def test_what_cannot_use_weights_is_left_out_and_named(result, tmp_path):
    report = result.write(tmp_path).read_text()
    assert not (tmp_path / "patterns.json").exists()
    assert not result.metrics["metric"].str.contains("reviewer").any()
    for what in ("search for patterns", "trends and alerts", "table of decisions", "histogram of the model"):
        assert what in report
    assert "Number of decisions" not in report


def test_ratings_are_judged_at_their_cutoff_only_and_a_finding_says_so(log):
    rows = log.with_columns(human=pl.col("age") % 5 + 1, model=(pl.col("score") * 5).ceil().clip(1, 5))
    columns = {"human": "human", "model": "model", "weight": "w"}
    result = empath_audit.audit(rows, {"system": "x", "scale": {"min": 1, "max": 5, "cutoff": 3}, "columns": columns})
    assert figure(result.metrics, "selection_rate", "human")["value"] == pytest.approx(
        np.average(rows["human"] >= 3, weights=rows["w"])
    )
    assert any("whole scale of ratings" in finding.sentence for finding in result.findings)


@pytest.mark.parametrize(
    ("cell", "said"), [("", "is empty"), ("0", "not above 0"), ("-1", "not above 0"), ("1e13", "extreme")]
)
def test_a_weight_that_is_none_is_refused(tmp_path, cell, said):
    with pytest.raises(DataError, match=f"(?s){said}.*chance of being sampled"):
        audit_text(tmp_path, f"human,model,w\napprove,approve,2.5\napprove,decline,{cell}\n", {"weight": "w"})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["All declines, 1 approval in 10", "12 reviewers"])
def test_intervals_cover_the_truth(name):
    replicates, required = 100, BENCHMARK["REQUIRED"]
    coverage = BENCHMARK["measure"](next(own for own in BENCHMARK["DESIGNS"] if own.scenario.name == name), replicates)
    floor = stats.binom.ppf(0.01 / len(coverage), replicates, required) / replicates
    assert {key: share for key, share in coverage.items() if share < floor} == {}
    assert sum(coverage.values()) / len(coverage) >= required
