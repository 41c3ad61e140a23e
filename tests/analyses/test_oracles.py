"""Figures against Fairlearn, scikit-learn and SciPy, on seeded random logs."""

import numpy as np
import polars as pl
import pytest
from fairlearn import metrics as fair
from scipy import stats
from sklearn import metrics as sk

from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.metrics.design import Score
from empath_audit.stats.intervals import bounded_mean_interval, rate_interval
from empath_audit.warehouse.counts import ranking
from support.judgements import PROBABILITY, analyse_rows, figure, make_design, random_log

SUBJECTS = ("human", "model", "human_initial")


def slices(rows):
    """The attribute, group and rows of the whole log, each group and each pair."""
    yield None, None, rows
    for attribute, columns in (("a", ["g0"]), ("b", ["g1"]), ("a & b", ["g0", "g1"])):
        for key, part in rows.group_by(columns):
            yield attribute, " & ".join(map("{}{}".format, attribute.split(" & "), key)), part


def calibration_error(happened, score):
    bins = np.digitize(score, np.arange(1, 10) / 10)
    return sum((bins == own).mean() * abs((happened - score)[bins == own].mean()) for own in set(bins))


@pytest.fixture(scope="module", params=[2, 4], ids=["two classes", "four classes"])
def audited(request):
    rows = random_log(request.param, 3000, (2, 2), classes=request.param)
    scores = dict.fromkeys(SUBJECTS, PROBABILITY)
    design = make_design(2, 2, classes=request.param, favourable=0, deciders=SUBJECTS, scores=scores)
    return rows, analyse_rows(design, rows)


@pytest.mark.parametrize("subject", SUBJECTS)
def test_rates_and_scores(audited, subject):
    rows, result = audited
    for attribute, group, part in slices(rows):
        was, said = (part[name].to_numpy() == 1 for name in ("outcome", subject))
        score = part[f"{subject}_score"].to_numpy()
        expected = {
            "selection_rate": fair.selection_rate(was, said),
            "favourable_rate": fair.selection_rate(part["outcome"], part[subject], pos_label=0),
            "accuracy": sk.accuracy_score(part["outcome"], part[subject]),
            "tpr": fair.true_positive_rate(was, said),
            "tnr": fair.true_negative_rate(was, said),
            "fpr": fair.false_positive_rate(was, said),
            "fnr": fair.false_negative_rate(was, said),
            "ppv": sk.precision_score(was, said),
            "npv": sk.precision_score(~was, ~said),
            "auc": sk.roc_auc_score(was, score),
            "brier": sk.brier_score_loss(was, score),
            "ece": calibration_error(was, score),
        }
        found = {metric: figure(result, metric, subject, attribute, group)["value"] for metric in expected}
        assert found == pytest.approx(expected, abs=1e-9)


def test_pair_figures(audited):
    rows, result = audited
    for attribute, group, part in slices(rows):
        human, model, outcome = (part[name].to_numpy() for name in ("human", "model", "outcome"))
        expected = {
            "agreement": sk.accuracy_score(human, model),
            "kappa": sk.cohen_kappa_score(human, model),
            "error_consistency": sk.cohen_kappa_score(human == outcome, model == outcome),
            "accuracy_difference": sk.accuracy_score(outcome, model) - sk.accuracy_score(outcome, human),
            "auc_against_human": sk.roc_auc_score(human == 1, part["model_score"]),
            "kl_human_model": stats.entropy(np.bincount(human), np.bincount(model)),
            "kl_model_truth": stats.entropy(np.bincount(model), np.bincount(outcome)),
            "kl_human_truth": stats.entropy(np.bincount(human), np.bincount(outcome)),
        }
        found = {metric: figure(result, metric, "pair", attribute, group)["value"] for metric in expected}
        assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("attribute", "columns"), [("a", ["g0"]), ("a & b", ["g0", "g1"])])
def test_gaps(audited, attribute, columns):
    rows, result = audited
    outcome, model = rows["outcome"].to_numpy(), rows["model"].to_numpy()
    by = {"sensitive_features": rows.select(columns).to_numpy()}
    was, said = outcome == 1, model == 1
    expected = {
        "selection_rate_gap": fair.demographic_parity_difference(was, said, **by),
        "impact_ratio": fair.demographic_parity_ratio(was, model == 0, **by),
        "accuracy_gap": fair.accuracy_score_difference(outcome, model, **by),
        "tpr_gap": fair.true_positive_rate_difference(was, said, **by),
        "fpr_gap": fair.false_positive_rate_difference(was, said, **by),
        "ppv_gap": fair.MetricFrame(metrics=sk.precision_score, y_true=was, y_pred=said, **by).difference(),
        "equalized_odds_gap": fair.equalized_odds_difference(was, said, **by),
    }
    found = {metric: figure(result, metric, "model", attribute)["value"] for metric in expected}
    assert found == pytest.approx(expected, abs=1e-9)


SHAPES = {
    "spread out": lambda score, group: score,
    "crowded near 0": lambda score, group: score**40,
    "crowded near a half": lambda score, group: np.where(score > 0.97, score, 0.5 + score * 1e-10),
    "one score repeated": lambda score, group: np.where(abs(score - 0.5) < 0.2, 0.5, score),
    "one group crowded": lambda score, group: np.where(group == 2, 0.5 + score * 1e-9, score),
    "constant": lambda score, group: score * 0,
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_binned_auc_is_within_its_tolerance_for_every_group(monkeypatch, shape):
    monkeypatch.setattr(ranking, "EXACT_ROWS", 0)
    rows = random_log(7, 20_000, (2, 2))
    rows = rows.with_columns(g1=pl.when(pl.int_range(pl.len()) < 150).then(2).otherwise("g1"))
    rows = rows.with_columns(model_score=SHAPES[shape](rows["model_score"].to_numpy(), rows["g1"].to_numpy()))
    result = analyse_rows(make_design(2, 3, scores={"model": Score(0, 1, False)}, deciders=("human",)), rows)
    for attribute, group, part in slices(rows):
        for metric, subject, label in (("auc", "model", "outcome"), ("auc_against_human", "pair", "human")):
            expected = sk.roc_auc_score(part[label], part["model_score"])
            assert figure(result, metric, subject, attribute, group)["value"] == pytest.approx(expected, abs=1e-4)
    curve = result.detail(ScoreTables).roc.filter(against="outcome")
    assert curve.select("fpr", "tpr")[[0, -1]].rows() == [(0, 0), (1, 1)]
    assert sk.auc(curve["fpr"], curve["tpr"]) == pytest.approx(figure(result, "auc", "model")["value"], abs=1e-3)


def test_auc_for_more_groups_than_one_array_of_bins_holds(monkeypatch):
    monkeypatch.setattr(ranking, "EXACT_ROWS", 0)
    rows = random_log(8, 8000, (20, 13))
    result = analyse_rows(make_design(20, 13, scores={"model": Score(0, 1, False)}, deciders=()), rows)
    for attribute, group, part in sorted(slices(rows), key=lambda found: found[1] or "")[::7]:
        expected = sk.roc_auc_score(part["outcome"], part["model_score"])
        assert figure(result, "auc", "model", attribute, group)["value"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("events", "method"), [(0, "exact"), (9, "exact"), (10, "wilson"), (39, "wilson"), (40, "exact"), (49, "exact")]
)
def test_rate_intervals(events, method):
    rate, n = np.array([events / 49]), np.array([49.0])
    expected = stats.binomtest(events, 49).proportion_ci(method=method)
    assert np.concatenate(rate_interval(rate, n)) == pytest.approx(expected, abs=1e-9)
    if method == "exact":
        assert np.concatenate(bounded_mean_interval(rate, rate, n)) == pytest.approx(expected, abs=1e-9)


def test_two_groups_get_newcombes_interval():
    rows = "g0 | human | times \n 0|1|56 \n 0|0|14 \n 1|1|48 \n 1|0|32"
    row = figure(analyse_rows(make_design(2), rows), "selection_rate_gap", "human", "a")
    first, second = (stats.binomtest(*counts).proportion_ci(method="wilson") for counts in ((56, 70), (48, 80)))
    expected = 0.2 - np.hypot(0.8 - first.low, second.high - 0.6), 0.2 + np.hypot(first.high - 0.8, 0.6 - second.low)
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected, abs=1e-9)
