"""The examples and a textbook table, against the figures that others published or worked out."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.analyses.traces.alpha import alpha_figure
from support.logs import figure

EXAMPLES = Path(__file__).parents[3] / "examples"


def run_example(folder, name, data):
    (folder / "audit.yaml").write_text((EXAMPLES / name / "audit.yaml").read_text())
    (folder / "data").symlink_to(data)
    return audit(None, folder / "audit.yaml")


@pytest.mark.slow
def test_reliance_in_the_card_game(tmp_path, studies):
    metrics = run_example(tmp_path, "card-game", studies / "card-game-advice").metrics
    expected = {
        "switch_rate": (0.4335, 2053),
        "relative_ai_reliance": (0.4600, 1239),
        "relative_self_reliance": (0.6069, 814),
        "weight_of_advice": (0.2058, 8041),
        "advice_effect": (0.0228, 8160),
    }
    for metric, (value, n) in expected.items():
        row = figure(metrics, metric, "pair")
        assert (round(row["value"], 4), row["n"]) == (value, n)
        assert metrics.filter(metric=metric, attribute="arm")["n"].sum() == n
    switch = figure(metrics, "switch_rate", "pair")
    assert switch["n_effective"] < switch["n"] / 2  # some people switch often, and others never


@pytest.mark.slow
def test_showing_the_assessment_to_judges(tmp_path, studies):
    result = run_example(tmp_path, "dane-psa", studies / "dane-psa")
    expected = json.loads((studies / "dane-psa" / "expected.json").read_text())
    places = {"all": (), "white": ("race", "white"), "non_white": ("race", "non-white")}
    places |= {sex: ("sex", sex) for sex in ("female", "male")}
    found = {}
    for name, place in places.items():
        row = figure(result.metrics, "advice_agreement_effect", "pair", *place)
        found[name] = [row["value"], (row["ci_high"] - row["ci_low"]) / 2 / 1.96]
    assert found["all"] == pytest.approx([0.056, 0.020], abs=0.0005)
    for name, (value, error) in expected["recomputed"]["agreement_effect_and_se"]["value"].items():
        # The authors' error is Wald's. Newcombe's interval is a shade narrower in small groups.
        assert found[name] == [pytest.approx(value, abs=1e-6), pytest.approx(error, rel=0.01)]
    assert "Seeing the advice made people agree with the model more" in [finding.title for finding in result.findings]
    assert figure(result.metrics, "agreement_when_model_wrong", "pair")["status"] == "undefined"
    assert "Outcomes depend on the decision" in result.write(tmp_path / "out").read_text()


def test_krippendorffs_example(studies):
    wide = pl.read_csv(studies / "textbook-agreement" / "krippendorff2011.csv", null_values=".")
    log = wide.unpivot(index="observer").drop_nulls()
    columns = {"case_id": "variable", "reviewer": "observer", "human": "value"}
    given = {"system": "s", "classes": [1, 2, 3, 4, 5], "key": ["case_id", "reviewer"], "columns": columns}
    nominal = figure(audit(log, given).metrics, "krippendorff_alpha", "human")
    assert (nominal["value"], nominal["n"]) == (pytest.approx(0.743421, abs=1e-6), 40)


@pytest.mark.parametrize(("ratings", "reason"), [([[1, 0], [0, 1]], "No case"), ([[2, 0], [3, 0]], "same one class")])
def test_alpha_needs_pairs_and_variety(ratings, reason):
    alpha = alpha_figure(np.array(ratings), np.array([4, 4]))
    assert np.isnan(alpha.value[0])
    assert reason in alpha.why_undefined
