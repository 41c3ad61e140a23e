"""Groups compared within strata, against published values and other libraries."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from empath_audit.errors import SettingsError
from empath_audit.stats.sensitivity import e_value, e_value_bounds
from support.strata import BERKELEY, audit_strata, numbers, row, rows_of


@pytest.fixture(scope="module")
def berkeley():
    return audit_strata(BERKELEY)


def test_berkeley_favours_men_overall_and_not_within_departments(berkeley):
    assert row(berkeley, "reference_ratio", "women")["value"] == pytest.approx((557 / 1835) / (1198 / 2691))
    assert row(berkeley, "impact_ratio")["verdict"] == "breach"
    expected = sum(own["women"][1] * own["men"][0] / own["men"][1] for own in BERKELEY.values()) / 1835
    assert row(berkeley, "expected_rate", "women")["value"] == pytest.approx(expected)
    assert row(berkeley, "compared_rate", "women")["value"] == pytest.approx(557 / 1835)
    adjusted = row(berkeley, "adjusted_ratio", "women")
    assert adjusted["value"] == pytest.approx(557 / 1835 / expected)
    assert (adjusted["verdict"], adjusted["high_group"], adjusted["n"]) == ("within", "men", 1835)
    assert row(berkeley, "overlap", "women")["value"] == 1
    assert row(berkeley, "e_value", "women")["ci_low"] == 1


def test_berkeley_gives_the_published_pooled_figures(berkeley):
    tables = [[[yes, n - yes] for yes, n in (own["women"], own["men"])] for own in BERKELEY.values()]
    pooled = row(berkeley, "mantel_haenszel_ratio", "women")["value"]
    assert pooled == pytest.approx(StratifiedTable(tables).riskratio_pooled)
    assert pooled == pytest.approx(1.058307, abs=5e-7)
    assert row(berkeley, "conditional_demographic_disparity", "women")["value"] == pytest.approx(-0.019283, abs=5e-7)


def test_the_adjusted_difference_has_newcombes_interval_at_the_sizes_that_the_strata_are_worth(berkeley):
    mix = np.array([own["women"][1] for own in BERKELEY.values()]) / 1835
    sides = []
    for sex in ("women", "men"):
        yes, n = np.transpose([own[sex] for own in BERKELEY.values()])
        rate = mix @ (yes / n)
        size = rate * (1 - rate) / (mix**2 @ (yes / n * (1 - yes / n) / (n - 1)))
        sides += [rate * size, size]
    ends = confint_proportions_2indep(*sides, method="newcomb")
    assert numbers(row(berkeley, "adjusted_difference", "women"))[1:] == pytest.approx(ends)


def test_with_one_stratum_the_pooled_ratio_has_the_usual_log_interval():
    result = audit_strata({"A": {"men": (60, 100), "women": (30, 80)}})
    ends = confint_proportions_2indep(30, 80, 60, 100, compare="ratio", method="log")
    assert numbers(row(result, "mantel_haenszel_ratio", "women")) == pytest.approx((0.625, *ends))
    assert numbers(row(result, "compared_rate", "women"))[1:] == pytest.approx(
        proportion_confint(30, 80, 0.05, "wilson")
    )


def test_e_values():
    assert e_value(np.array([3.9, 1 / 3.9, 1])) == pytest.approx([7.26, 7.26, 1], abs=0.005)
    nearer, _ = e_value_bounds(np.array([1.8, 0.2, 0.9]), np.array([8.7, 0.5, 1.4]))
    assert nearer == pytest.approx([3, 2 + np.sqrt(2), 1])


def test_a_stratum_has_the_figures_of_an_audit_of_it_alone(berkeley):
    alone = audit_strata(
        rows_of(BERKELEY).filter(job="C"), strata=[], groups={"sex": {"name": "sex", "reference": "men"}}
    )
    within = berkeley.metrics.filter(stratum="C")
    assert set(within["metric"]) == {
        *("favourable_rate", "selection_rate", "impact_ratio", "reference_ratio", "reference_difference")
    }
    expected = alone.metrics.filter(pl.col("metric").is_in(within["metric"].to_list()))
    assert_frame_equal(within.drop("stratum", "verdict"), expected.drop("stratum", "verdict"), check_row_order=False)


def test_a_breach_in_one_stratum_shows_though_the_pooled_ratio_is_fine():
    jobs = {"clerk": {"men": (400, 1000), "women": (600, 1000)}, "driver": {"men": (500, 1000), "women": (300, 1000)}}
    result = audit_strata(jobs)
    assert row(result, "impact_ratio")["verdict"] == row(result, "adjusted_ratio")["verdict"] == "within"
    driver = row(result, "impact_ratio", stratum="driver")
    assert (driver["value"], driver["verdict"], driver["low_group"]) == (pytest.approx(0.6), "breach", "women")


def test_a_stratums_verdict_allows_for_the_number_of_strata_and_its_interval_does_not():
    marginal, fair = {"men": (300, 500), "women": (205, 500)}, {"men": (50, 100), "women": (50, 100)}
    tiny = {f"tiny {index}": {"men": (2, 4), "women": (2, 4)} for index in range(9)}
    few = row(audit_strata({"A": marginal} | tiny), "impact_ratio", stratum="A")
    many = row(audit_strata({"A": marginal} | dict.fromkeys("BCDEFGHIJ", fair)), "impact_ratio", stratum="A")
    assert numbers(few) == numbers(many)
    assert (few["verdict"], many["verdict"]) == ("breach", "insufficient_evidence")


def test_the_attributes_ratio_looks_both_ways():
    result = audit_strata({job: {"men": (300, 1000), "women": (300, 500)} for job in "AB"})
    assert row(result, "adjusted_ratio", "women")["value"] == pytest.approx(2)
    lowest = row(result, "adjusted_ratio")
    assert (lowest["value"], lowest["verdict"]) == (pytest.approx(0.5), "breach")
    assert (lowest["low_group"], lowest["high_group"]) == ("men", "women")
    assert lowest["ci_high"] == pytest.approx(1 / row(result, "adjusted_ratio", "women")["ci_low"])


def test_a_reference_that_is_never_approved_is_a_breach_though_no_group_has_a_ratio():
    result = audit_strata({"A": {"men": (0, 300), "women": (100, 200)}})
    assert row(result, "adjusted_ratio", "women")["status"] == row(result, "e_value", "women")["status"] == "undefined"
    assert (row(result, "adjusted_ratio")["value"], row(result, "adjusted_ratio")["verdict"]) == (0, "breach")


@pytest.mark.parametrize(("apart", "status"), [(20, "ok"), (21, "undefined")])
def test_a_group_with_too_few_like_cases_is_refused_and_the_attribute_is_not_cleared(apart, status):
    shared = {"men": (1000, 2000), "women": (750, 1500), "other": (400, 800)}
    result = audit_strata({"A": shared, "B": {"other": (0, 10 * apart)}})
    assert row(result, "overlap", "other")["value"] == pytest.approx(80 / (80 + apart))
    for metric in ("adjusted_ratio", "e_value", "mantel_haenszel_ratio", "conditional_demographic_disparity"):
        assert row(result, metric, "other")["status"] == status
    assert row(result, "adjusted_ratio")["value"] == 1
    assert row(result, "adjusted_ratio")["verdict"] == ("within" if status == "ok" else "insufficient_evidence")


def test_thirty_rows_a_side_are_needed_in_the_strata_that_the_two_share():
    result = audit_strata({"A": {"men": (15, 29), "women": (50, 100)}, "B": {"men": (100, 200)}})
    assert "fewer than 30 decisions" in row(result, "adjusted_ratio", "women")["reason"]
    assert row(result, "adjusted_ratio")["status"] == "undefined"


def test_several_columns_make_one_stratum_and_blanks_make_another():
    rows = rows_of({job: {"men": (30, 60), "women": (20, 50)} for job in ("A", "B", None)})
    result = audit_strata(
        rows.with_columns(site=pl.when(job="A").then(pl.lit("York")).otherwise(pl.lit("Hull"))), strata=["job", "site"]
    )
    assert result.metrics["stratum"].drop_nulls().unique(maintain_order=True).to_list() == [
        *("A & York", "B & Hull", "(unknown) & Hull")
    ]
    assert row(result, "adjusted_ratio", "women")["n"] == 150
    assert any("33.3% of cases have no value in a column of `strata`" in warning for warning in result.warnings)


@pytest.mark.parametrize(("job", "status"), [(None, "undefined"), ("A", "ok")])
def test_a_lone_stratum_is_pointed_out_and_a_blank_one_makes_no_cases_alike(job, status):
    result = audit_strata({job: {"men": (2000, 4000), "women": (2000, 4000)}})
    assert row(result, "adjusted_ratio")["status"] == status
    assert any(own.severity == "clear" for own in result.findings) is (status == "ok")
    assert any("allows for no difference" in warning for warning in result.warnings)


def test_an_attribute_that_is_not_compared_at_all_gives_its_groups_reason():
    result = audit_strata({"A": {"men": (50, 100)}, "B": {"women": (40, 80)}})
    assert row(result, "adjusted_ratio", "women")["reason"] in row(result, "adjusted_ratio")["reason"]


def test_too_many_strata_are_refused():
    rows = rows_of({"A": {"men": (300, 600), "women": (300, 600)}}).with_row_index()
    rows = rows.with_columns(job=pl.col("index") % 30, site=pl.col("index") // 30)
    with pytest.raises(SettingsError, match=r"more than 500 strata.*`factors`"):
        audit_strata(rows, strata=["job", "site"])
    with pytest.raises(SettingsError, match=r"more than 300 values.*`factors`"):
        audit_strata(rows, strata=["index"])


@pytest.mark.parametrize(
    ("column", "warning"),
    [({"name": "income", "bins": [2, 4]}, "into 3 bands"), ("income", "finely graded"), ("grade", None)],
)
def test_a_number_used_as_strata_is_warned_of(column, warning):
    rows = rows_of({"A": {"men": (300, 600), "women": (300, 600)}}).with_row_index()
    result = audit_strata(
        rows.with_columns(income=pl.col("index") % 25 / 4, grade=pl.col("index") % 5), strata=[column]
    )
    assert [warning in own for own in result.warnings if "`factors`" in own] == [True] * bool(warning)


def test_ratings_are_refused():
    with pytest.raises(SettingsError, match="strata: ratings on a `scale`"):
        audit_strata(BERKELEY, scale={"min": 1, "max": 5, "cutoff": 3}, classes=None, positive=None, favourable=None)
