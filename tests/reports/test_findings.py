import json
from pathlib import Path

import pytest
import yaml

import empath_audit
from empath_audit.reports.fairness.findings import MOST_TOLD
from empath_audit.reports.finding import SEVERITIES, stored
from empath_audit.reports.findings import find


@pytest.fixture
def about_groups(content):
    return lambda name: [finding for finding in find(content(name)) if finding.section == "fairness"]


def summary(findings):
    return [(finding.severity, finding.attribute) for finding in findings]


def test_findings_are_few_plain_and_worst_first(content, any_log):
    findings = find(content(any_log))
    ranks = [list(SEVERITIES).index(finding.severity) for finding in findings]
    assert ranks == sorted(ranks)
    assert 1 <= len(findings) <= 6
    for finding in findings:
        [kept] = json.loads(stored([finding]))
        assert all(isinstance(part, str) for name, part in kept.items() if name not in ("affected", "undermines"))
        assert not {"nan", "None", "“”"} & set(f"{finding.title} {finding.sentence}".replace(".", " ").split())


def test_a_large_fair_log_has_nothing_found_and_a_small_one_too_little_evidence(content):
    assert {finding.severity for finding in find(content("fair"))} == {"clear"}
    assert {finding.severity for finding in find(content("few rows"))} == {"undecided"}


@pytest.mark.parametrize("name", ["one row", "nobody hired", "no groups", "score only"])
def test_what_could_not_be_checked_is_not_a_pass(about_groups, name):
    assert [finding.severity for finding in about_groups(name)] == ["undecided"]


def test_one_disparity_is_one_finding_although_its_gaps_and_its_pair_show_it_too(about_groups):
    findings = about_groups("biased people")
    assert summary(findings) == [("serious", "sex"), ("clear", "site")]
    assert findings[0].title == "People chose “hire” less often for sex “F”"
    assert "screening level of 0.8" in findings[0].sentence


def test_a_finding_quotes_its_row_of_metrics(content, about_groups):
    figures = content("biased people").results.figures.filter(metric="impact_ratio", subject="human", attribute="sex")
    row = figures.filter(figures["group"].is_null()).row(0, named=True)
    quoted = f"{row['value']:.3f} (95% interval {row['ci_low']:.3f} to {row['ci_high']:.3f})"
    assert quoted in about_groups("biased people")[0].sentence


def test_a_disparity_that_people_and_the_model_share_is_told_once(about_groups):
    findings = about_groups("both biased")
    assert summary(findings) == [("serious", "sex"), ("clear", "site")]
    assert findings[0].title.startswith("People and the model")


def test_a_pair_is_named_when_neither_attribute_shows_it(about_groups):
    assert summary(about_groups("crossed")) == [("serious", "sex & site"), ("clear", "sex, site")]


def test_without_a_favourable_class_both_errors_are_told_and_no_ratio(about_groups):
    [finding] = about_groups("no favourable")
    assert "false positive rate gap" in finding.sentence and "true positive rate gap" in finding.sentence
    assert "ratio" not in finding.sentence


def test_a_breach_of_the_users_own_limit_is_serious(about_groups):
    finding = about_groups("own limit")[0]
    assert (finding.severity, finding.metric) == ("serious", "tpr_gap")
    assert "above your limit of 5.0 points" in finding.sentence


def test_among_200_groups_only_the_one_that_is_turned_down_is_named(about_groups):
    [finding] = [finding for finding in about_groups("many groups") if finding.severity in ("serious", "warning")]
    assert "“town 7”" in finding.title
    assert "Also below" not in finding.sentence


def test_each_serious_disparity_is_named(about_groups):
    assert sorted(summary(about_groups("six disparities"))) == [("serious", name) for name in "abcdef"]


def test_very_many_disparities_share_a_finding_that_is_as_serious_as_they_are(about_groups, monkeypatch):
    monkeypatch.setitem(MOST_TOLD, "serious", 4)
    *told, rest = about_groups("six disparities")
    assert (len(told), rest.severity, rest.title) == (4, "serious", "2 further differences between groups")
    assert all(f"{name} “rare”" in rest.sentence for name in set("abcdef") - {own.attribute for own in told})


def test_an_amplifying_model_is_told_with_the_accuracy_difference(content):
    findings = {finding.metric: finding for finding in find(content("amplifying"))}
    assert "accuracy minus people's is −" in findings["empathic_divergence"].sentence
    assert findings["fnr"].title == "The model wrongly chose “reject” more often than people"


def test_hidden_outcomes_overrule_a_clear_difference_among_the_observed(content):
    findings = {finding.metric: finding for finding in find(content("selective"))}
    assert findings["outcome_coverage"].severity == "warning"
    difference = findings["accuracy_difference"]
    assert difference.severity == "undecided"
    assert "observed outcomes only" in difference.sentence
    assert "More rows of this kind will not decide it" in difference.action


def test_quarantine_is_a_finding_only_where_it_is_concentrated(content):
    assert find(content("uneven quarantine"))[0].title == "Unusable rows are concentrated in sex “F”"
    assert content("even quarantine").accounting.rows.quarantined > 100
    assert "rows" not in {finding.section for finding in find(content("even quarantine"))}


def test_a_blocked_file_comes_first(one_file_blocked):
    first = find(one_file_blocked)[0]
    assert first.severity == "serious"
    assert "bad.csv" in first.sentence and "200 rows" in first.sentence


def test_missing_data_is_said(content):
    assert [(finding.severity, finding.title) for finding in find(content("no rows"))] == [("serious", "No data")]
    assert find(content("blank outcome"))[0].title == "No outcome is known"


@pytest.mark.parametrize("favourable", [True, False])
def test_compas_shows_the_false_positive_gap_by_race(studies, favourable):
    settings = yaml.safe_load((Path(__file__).parents[2] / "examples/compas/audit.yaml").read_text())
    if not favourable:
        del settings["favourable"]
    findings = empath_audit.audit(studies / "broward-compas/compas-scores-two-years.csv", settings).findings
    [race] = [finding for finding in findings if "race" in finding.attribute]
    told = "For race “African-American”, the model wrongly chose “high risk” in 44.8% of cases where “low risk” was"
    assert told in race.sentence
    assert ("chose “low risk” less often for race “African-American”" in race.title) == favourable
