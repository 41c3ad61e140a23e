"""The examples, on the public logs as published, against the figures that their authors published."""

import json
from pathlib import Path

import pytest

from empath_audit import audit
from support.logs import figure

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(folder, name, data, *replacements):
    text = (EXAMPLES / name / "audit.yaml").read_text()
    for old, new in replacements:
        text = text.replace(old, new)
    (folder / "audit.yaml").write_text(text)
    (folder / "data").symlink_to(data)
    return audit(None, folder / "audit.yaml")


def test_compas_error_rates_by_race(tmp_path, studies):
    metrics = run_example(tmp_path, "compas", studies / "broward-compas").metrics
    rates = [
        round(100 * figure(metrics, rate, "model", "race", race)["value"], 2)
        for rate in ("fpr", "fnr")
        for race in ("African-American", "Caucasian")
    ]
    assert rates == [44.85, 23.45, 27.99, 47.72]
    assert figure(metrics, "auc", "model")["value"] == pytest.approx(0.702166, abs=1e-6)
    assert metrics.filter(metric="brier").is_empty()
    # The positive class is the harmful one, so the ratio is of those rated low risk.
    assert figure(metrics, "favourable_rate", "model", "race", "African-American")["events"] == 990 + 532


@pytest.mark.slow
def test_crowd_against_compas(tmp_path, studies):
    result = run_example(tmp_path, "compas-crowd", studies / "broward-compas")
    assert (result.rows["read"], result.rows["accepted"]) == (9639, 2700)
    expected = {
        ("agreement", "pair"): 0.63,
        ("kappa", "pair"): 0.259634,
        ("accuracy", "human"): 0.618148,
        ("auc", "human"): 0.648496,
        ("brier", "human"): 0.258706,
        ("ece", "human"): 0.134819,
    }
    assert {name: figure(result.metrics, *name)["value"] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("label", ["1dAVb", "RBBB", "LBBB", "SB", "AF", "ST"])
@pytest.mark.parametrize(("file", "reader"), [("cardiology_residents", "cardio."), ("emergency_residents", "emerg.")])
def test_ecg_scores_of_the_network_and_the_residents(tmp_path, studies, label, file, reader):
    data = studies / "ecg-code-test"
    published = json.loads((data / "expected.json").read_text())["published"]
    metrics = run_example(tmp_path, "ecg", data, ("1dAVb", label), ("cardiology_residents", file)).metrics
    for metric, title in {"ppv": "Precision", "tpr": "Recall", "tnr": "Specificity"}.items():
        for subject, name in {"model": "DNN", "human": reader}.items():
            assert (
                round(figure(metrics, metric, subject)["value"], 3) == published["scores"]["value"][title][name][label]
            )
    assert round(figure(metrics, "kappa", "pair")["value"], 3) == published["kappa"]["value"][f"DNN vs {reader}"][label]
