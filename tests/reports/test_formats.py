import pytest
from hypothesis import given
from hypothesis import strategies as st

from empath_audit.prose import amount, band, listed, measure, uncapital
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.figures import Figure


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (0.1234, "share", "12.3%"),
        (0.0, "share", "0%"),
        (1.0, "share", "100%"),
        (0.00004, "share", "0.004%"),
        (0.99996, "share", "99.996%"),
        (-0.0002, "points", "−0.02 points"),
        (-0.0, "points", "0 points"),
        (-1e-17, "number", "0"),
        (0.99996, "number", "0.99996"),
    ],
)
def test_figures_are_written_in_their_unit(value, unit, text):
    assert measure(value, unit) == text


@given(st.floats(1e-10, 1 - 1e-10))
def test_only_none_is_0_percent_and_only_all_is_100(share):
    assert 0 < float(amount(share, "share").rstrip("%")) < 100


def test_a_ratio_is_not_rounded_onto_its_limit():
    assert amount(0.79996, "number", limit=0.8) == "0.79996"


def test_a_band_keeps_its_ends_apart():
    assert [band(3, 3), band(0.1 + 0.2, 0.4), band(1000, 1001)] == ["3", "0.3–0.4", "1000–1001"]


def test_a_long_list_is_cut_and_counted():
    assert listed(list("abcde"), most=2) == "a, b and 3 more"


def test_a_name_keeps_its_capital_within_a_sentence():
    kept = ["Cohen's kappa", "Empathy Index", "Mantel-Haenszel ratio", "AUC of the model"]
    assert list(map(uncapital, kept)) == kept
    assert uncapital("Relative AI reliance") == "relative AI reliance"


def test_a_value_is_written_though_its_interval_fills_the_chart():
    ends = [(0.012, -0.19, 0.19), (0.034, 0.02, 0.05)]
    gaps = [
        Figure("accuracy_difference", "pair", value=value, ci_low=low, ci_high=high, status="ok")
        for value, low, high in ends
    ]
    svg = interval_panel("Gaps", [("A unit", [gap]) for gap in gaps]).svg
    assert ">1.2 points<" in svg and ">3.4 points<" in svg
