"""Published ratings through the whole pipeline, against figures that were worked out elsewhere."""

import json
from pathlib import Path

import pytest

from empath_audit import audit

EXAMPLES = Path(__file__).parents[3] / "examples"


def run_example(folder, name, studies, old="", new=""):
    (folder / "audit.yaml").write_text((EXAMPLES / name / "audit.yaml").read_text().replace(old, new))
    (folder / "data").symlink_to(studies / "phq9-gpt4")
    return audit(None, folder / "audit.yaml")


def overall(result, metric, subject):
    """The metric's row for each construct."""
    rows = result.metrics.filter(metric=metric, subject=subject).iter_rows(named=True)
    return {row["construct"]: row for row in rows if row["attribute"] is None}


@pytest.fixture
def expected(studies):
    return json.loads((studies / "phq9-gpt4" / "expected.json").read_text())["recomputed_only"]


def test_gpt4_totals_against_self_report(tmp_path, studies, expected):
    result = run_example(tmp_path, "phq9-totals", studies)
    figures = {"pearson": 0.714919, "icc": 0.643503, "weighted_kappa": 0.643263, "mean_difference": -2.934031}
    found = {metric: overall(result, metric, "model")["PHQ-9"] for metric in figures}
    assert {metric: row["value"] for metric, row in found.items()} == pytest.approx(figures, abs=1e-6)
    assert {row["n"] for row in found.values()} == {955}
    tn, fp, fn, tp = expected["total_gpt4_vs_self_report"]["value"]["cutoff_10_tn_fp_fn_tp"]
    screen = [overall(result, metric, "model")["PHQ-9"] for metric in ("tpr", "tnr")]
    assert [(row["events"], row["n"]) for row in screen] == [(tp, tp + fn), (tn, tn + fp)]
    assert any("differs from the sum of its items in 143 of 955" in own.sentence for own in result.findings)


@pytest.mark.slow
@pytest.mark.parametrize("expert", ["expert1", "expert2"])
def test_gpt4_items_against_one_expert(tmp_path, studies, expected, expert):
    result = run_example(tmp_path, "phq9-items", studies, "expert1", expert)
    kappas = {item: own[f"gpt4_{expert}"] for item, own in expected["item_quadratic_kappa"]["value"].items()}
    found = {item: row["value"] for item, row in overall(result, "weighted_kappa", "pair").items()}
    assert found == pytest.approx(kappas, abs=1e-6)


@pytest.mark.slow
def test_gpt4_does_not_collapse_the_items(tmp_path, studies, expected):
    result = run_example(tmp_path, "phq9-experts", studies)
    collapse = overall(result, "construct_collapse", "pair")[None]
    assert [collapse[name] for name in ("value", "ci_low", "ci_high")] == pytest.approx([0.03, -0.02, 0.08], abs=0.01)
    assert collapse["verdict"] != "collapsed"
    kappas = {item: own["expert1_expert2"] for item, own in expected["item_quadratic_kappa"]["value"].items()}
    found = overall(result, "inter_rater_kappa", "human")
    assert {item: found[item]["value"] for item in kappas} == pytest.approx(kappas, abs=1e-6)


def textbook(studies, name, query=None, **settings):
    sources = {"decisions": {"query": query}} if query else {}
    return audit(studies / "textbook-agreement" / f"{name}.csv", {"system": name, "sources": sources, **settings})


def test_shrout_and_fleiss(studies):
    judges = {"rating": {"scale": {"min": 1, "max": 10}, "human": ["J1", "J2", "J3", "J4"]}}
    result = textbook(studies, "shrout_fleiss1979", constructs=judges)
    assert overall(result, "icc", "human")[None]["value"] == pytest.approx(0.289764, abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "alpha"), [({"classes": [1, 2, 3, 4, 5]}, 0.743421), ({"scale": {"min": 1, "max": 5}}, 0.815388)]
)
def test_krippendorff(studies, kind, alpha):
    columns = {"case_id": "unit", "reviewer": "observer", "human": {"name": "rating", "missing": "."}}
    settings = {"key": ["case_id", "reviewer"], "columns": columns, **kind}
    units = ", ".join(f'"{unit}"' for unit in range(1, 13))
    query = f"select * from log unpivot (rating for unit in ({units}))"
    result = textbook(studies, "krippendorff2011", query, **settings)
    assert overall(result, "krippendorff_alpha", "human")[None]["value"] == pytest.approx(alpha, abs=1e-6)


def test_stuart(studies):
    grades = {f"{place} grade": place[0] for place in ("1st", "2nd", "3rd", "4th")}
    columns = {"human": {"name": "r.eye", "values": grades}, "model": {"name": "l.eye", "values": grades}}
    result = textbook(studies, "stuart1953_vision", scale={"min": 1, "max": 4}, columns=columns)
    assert overall(result, "weighted_kappa", "pair")[None]["value"] == pytest.approx(0.702334, abs=1e-6)
