"""A quick cut of benchmarks/maturity.py, and what it leaves out."""

import runpy
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import pytest

from empath_audit.metrics.ageing import falls_with_age, judged_against

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "maturity.py"))


def days(*runs):
    """Each run is a number of days with 100 cases each, and how many of those have an outcome."""
    known = [own for length, own in runs for _ in range(length)]
    dates = [date(2025, 1, 1) + timedelta(index) for index in range(len(known))]
    return pl.DataFrame({"day": dates, "kind": "", "n": 100, "known": known})


@pytest.mark.slow
def test_it_tells_age_from_outcomes_that_are_missing_otherwise():
    rates = {own.pending: [] for own in BENCHMARK["SCENARIOS"]}
    for scenario in BENCHMARK["SCENARIOS"]:
        rates[scenario.pending] += list(BENCHMARK["noticed"](scenario, 10 if scenario.pending else 50))
    assert sum(rates[False]) / len(rates[False]) <= BENCHMARK["MOST_FALSE"]
    assert sum(rates[True]) / len(rates[True]) >= BENCHMARK["LEAST_FOUND"]


def test_intervals_cover_on_mature_cases_and_not_on_all_known_outcomes():
    assert BENCHMARK["covered"](2, BENCHMARK["WAIT"], 1_000).min() >= 0.93
    assert BENCHMARK["covered"](2, 0, 50).max() < 0.5


@pytest.mark.parametrize(("blank", "pending"), [(4, False), (6, True)])
def test_a_few_last_days_without_outcomes_are_tolerated(blank, pending):
    assert (falls_with_age(days((100 - blank, 100), (blank, 0))) is not None) == pending


def test_a_month_is_young_only_if_no_later_one_has_its_outcomes():
    young, lost = days((59, 100), (61, 20)), days((59, 100), (31, 20), (30, 100))
    february, march = (young.filter(pl.col("day").dt.month() == month) for month in (2, 3))
    fall = judged_against(march, young)
    assert (fall.old, fall.young, fall.young_from) == (1, 0.2, date(2025, 3, 1))
    assert falls_with_age(march) is judged_against(february, young) is judged_against(march, lost) is None
