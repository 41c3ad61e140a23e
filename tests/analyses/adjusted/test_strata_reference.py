"""Which group the others are held against."""

import polars as pl
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from support.strata import audit_strata, numbers, row, rows_of

GROUPS = {"F": (60, 200), "M": (150, 300), "X": (5, 10), None: (100, 400)}


def against(groups=GROUPS, **column):
    return audit_strata({"A": groups}, groups={"sex": {"name": "sex", **column}})


def test_it_is_the_largest_known_group():
    result = against()
    assert row(result, "reference_ratio", "F")["value"] == pytest.approx(0.6)
    difference = row(result, "reference_difference", "F")
    assert numbers(difference) == pytest.approx((-0.2, *confint_proportions_2indep(60, 200, 150, 300, "newcomb")))
    assert difference["high_group"] == "M"
    assert numbers(row(result, "reference_ratio", "M")) == numbers(row(result, "adjusted_ratio", "M")) == (1, 1, 1)
    assert numbers(row(result, "reference_difference", "M")) == (0, 0, 0)
    assert row(result, "reference_ratio", "X")["status"] == "small_sample"
    assert row(result, "adjusted_ratio", "(unknown)")["verdict"] == "insufficient_evidence"
    assert row(result, "adjusted_ratio")["low_group"] == "F"


def test_a_tie_goes_by_name():
    assert row(against({"b": (10, 50), "C": (20, 50)}), "reference_ratio", "C")["high_group"] == "b"


@pytest.mark.parametrize("declared", [" female ", "f"])
def test_a_declared_one_is_matched_before_or_after_renaming(declared):
    result = against(values={"F": "Female"}, reference=declared)
    assert row(result, "reference_ratio", "M")["value"] == pytest.approx(0.5 / 0.3)
    assert row(result, "adjusted_ratio", "M")["high_group"] == "Female"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ("X", "fewer than 30 cases"),
        ("Femal", "If that means “Female”"),
        ("Woman", "Its groups are"),
        ("(unknown)", "missing"),
    ],
)
def test_a_declared_one_that_cannot_serve_is_never_replaced(declared, cause):
    result = against(values={"F": "Female"}, reference=declared)
    held = result.metrics.filter(pl.col("metric").str.contains("^reference_|^adjusted_|^mantel"))
    assert set(held["status"]) == {"undefined"}
    assert all("declared reference" in reason for reason in held["reason"])
    assert any("`groups.sex.reference`" in warning and cause in warning for warning in result.warnings)


def test_every_subject_has_the_same_one_even_if_it_decided_few_of_its_cases():
    rows = rows_of({"A": {"F": (60, 200), "M": (150, 300)}}).with_columns(
        model="human", human=pl.when((pl.col("sex") == "F") | (pl.int_range(pl.len()) % 30 == 0)).then("human")
    )
    result = audit_strata(rows, {"model": "model"})
    assert row(result, "adjusted_ratio", "F", subject="model")["high_group"] == "M"
    for metric in ("reference_ratio", "adjusted_ratio"):
        assert row(result, metric, "F")["reason"] == "The reference group has fewer than 30 of these decisions."
