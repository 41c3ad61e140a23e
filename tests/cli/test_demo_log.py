"""The audit finds what docs/demo.md says is planted in the demo log, whatever the seed."""

import polars as pl
import pytest

import empath_audit
from empath_audit.cli.demo.lending import write_log


@pytest.fixture(scope="module", params=[{}, {"seed": 1}, {"seed": 2}], ids=["default", "seed 1", "seed 2"])
def result(request, tmp_path_factory):
    return empath_audit.audit(None, write_log(tmp_path_factory.mktemp("demo"), **request.param))


def figure(result, metric, subject, attribute=None, group=None):
    identity = {"metric": metric, "subject": subject, "attribute": attribute, "group": group}
    matches = (pl.col(name).eq_missing(value) for name, value in identity.items())
    return result.metrics.row(by_predicate=pl.all_horizontal(matches), named=True)


def test_the_same_seed_writes_the_same_files(tmp_path):
    def files(folder):
        write_log(folder)
        return {path.name: path.read_bytes() for path in folder.rglob("*.*")}

    first = files(tmp_path / "a")
    assert first == files(tmp_path / "b")
    assert sorted(first) == ["audit.yaml", *(f"synthetic-loans-2026-0{month}.csv" for month in (1, 2, 3))]


def test_bad_rows_blanks_and_pending_outcomes_are_accounted_for(result):
    assert (result.rows["read"], result.rows["quarantined"]) == (24_000, 12)
    assert figure(result, "selection_rate", "model", "sex", "(unknown)")["n"] == 240
    assert figure(result, "accuracy", "model")["n"] == 24_000 - 12 - 480


def test_the_serious_findings_are_the_two_planted_disparities(result):
    assert {finding.title for finding in result.findings if finding.severity == "serious"} == {
        "People chose “approve” less often for region “North”",
        "The model chose “approve” less often for age “under 25”",
    }
    assert figure(result, "impact_ratio", "model", "region")["verdict"] == "within"
    assert figure(result, "impact_ratio", "human", "age")["verdict"] == "within"


def test_the_overrides_in_the_north_are_mostly_wrong(result):
    assert figure(result, "override_accuracy", "pair", "region", "North")["ci_high"] < 0.5


def test_elsewhere_people_know_something_that_the_model_does_not(result):
    for region in ("East", "South", "West"):
        assert figure(result, "accuracy_difference", "pair", "region", region)["verdict"] == "human_better"


def test_people_are_overcautious(result):
    assert "People wrongly chose “decline” more often than the model" in [finding.title for finding in result.findings]


def test_nothing_is_found_for_sex(result):
    about_sex = [(finding.severity, finding.attribute) for finding in result.findings if "sex" in finding.attribute]
    assert about_sex == [("clear", "sex")]


def test_very_short_reviews_let_the_models_errors_through(result):
    assert "Very short reviews almost never caught the model's errors" in [finding.title for finding in result.findings]
    assert figure(result, "quick_agreement_when_model_wrong", "pair")["value"] == 1
    assert figure(result, "agreement_when_model_wrong", "pair")["ci_high"] < 0.7


def test_people_are_overconfident_and_the_model_is_not(result):
    assert "People were surer than their results warrant" in [finding.title for finding in result.findings]
    assert abs(figure(result, "overconfidence", "model")["value"]) < 0.02


def test_nothing_is_found_for_the_time_of_day_or_for_drift(result):
    assert not [
        f for f in result.findings if f.attribute in ("trace:hour", "trace:day_position") or "drift" in f.metric
    ]
