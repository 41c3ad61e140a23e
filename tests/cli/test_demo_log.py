"""The audit finds what docs/reference/demo.md says is planted in the demo log, whatever the seed."""

import polars as pl
import pytest

import empath_audit
from empath_audit.cli.demo.lending import write_log
from support.sweeps import slow_but


@pytest.fixture(
    scope="module", params=slow_but([{}, {"seed": 1}, {"seed": 2}], {}), ids=["default", "seed 1", "seed 2"]
)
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


def test_bad_rows_and_blanks_are_accounted_for(result):
    assert (result.rows["read"], result.rows["quarantined"]) == (24_000, 12)
    assert figure(result, "selection_rate", "model", "sex", "(unknown)")["n"] == 240


def test_the_one_serious_finding_is_the_gap_that_the_factors_do_not_explain(result):
    serious = [(own.metric, own.subject, own.group) for own in result.findings if own.severity == "serious"]
    assert serious == [("adjusted_ratio", "human", "North")]
    assert figure(result, "adjusted_ratio", "model", "region")["verdict"] == "within"


def test_the_factors_explain_the_gap_by_age(result):
    about_age = [own for own in result.findings if own.attribute == "age" and own.metric.endswith("_ratio")]
    assert [(own.severity, own.metric, own.group) for own in about_age] == [("warning", "impact_ratio", "under 25")]
    assert figure(result, "impact_ratio", "final", "age")["verdict"] == "breach"
    assert figure(result, "adjusted_ratio", "final", "age", "under 25")["ci_low"] > 0.9


def test_most_refusals_have_no_person_involved(result):
    refused = 1 - figure(result, "favourable_rate", "final")["value"]
    assert figure(result, "unreviewed_unfavourable_share", "final")["ci_low"] > refused / 2
    assert "unreviewed_unfavourable_share" in [finding.metric for finding in result.findings]


def test_young_loans_are_set_aside_and_accuracy_is_left_open(result):
    assert figure(result, "outcomes_too_young", "final")["value"] > 0
    assert [own.severity for own in result.findings if own.metric == "accuracy_difference"] == ["undecided"]


def test_nothing_is_found_for_sex(result):
    assert [finding.severity for finding in result.findings if "sex" in finding.attribute] == ["clear"]


def test_very_short_reviews_never_override_the_model(result):
    assert "response_seconds" in [own.feature for pattern in result.patterns for own in pattern.conditions]


def test_nothing_is_found_for_the_time_of_day_or_for_drift(result):
    assert not [
        f for f in result.findings if f.attribute in ("trace:hour", "trace:day_position") or "drift" in f.metric
    ]
