"""Logs on which the figure for all cases would give false comfort."""

import polars as pl

from support.strata import audit_strata, rows_of


def told(result):
    return {(own.severity, own.group, own.stratum) for own in result.findings if own.attribute == "sex"}


def test_gaps_short_of_a_breach_that_cancel_over_the_strata_are_each_told():
    log = {"j1": {"A": (3000, 5000), "B": (2520, 5000)}, "j2": {"A": (2520, 5000), "B": (3000, 5000)}}
    assert told(audit_strata(log)) == {("warning", "B", "j1"), ("warning", "A", "j2")}


def test_a_small_stratum_under_the_limit_is_told_though_its_breach_is_open():
    log = {"j1": {"A": (600, 1000), "B": (450, 1000)}, "j2": {"A": (2800, 5000), "B": (2950, 5000)}}
    assert ("warning", "B", "j1") in told(audit_strata(log))


def test_two_groups_either_side_of_the_reference_are_compared_with_each_other():
    log = {
        "j1": {"A": (7000, 10_000), "B": (4900, 8000), "C": (1570, 2000)},
        "j2": {"A": (3000, 10_000), "B": (520, 2000), "C": (2700, 8000)},
    }
    said = {own.group: own.sentence for own in audit_strata(log).findings if own.metric == "adjusted_ratio"}
    assert "Against “C”, by way of the reference, it is 0.77" in said["B"]
    assert "hide this" in said["A"] and "the gap remains" not in said["A"]


def test_alike_rates_are_no_pass_while_a_factor_is_blank():
    log = rows_of({job: {"A": (2500, 5000), "B": (2500, 5000)} for job in ("j1", "j2")})
    log = log.with_columns(x=pl.lit(None, pl.Float64))
    assert told(audit_strata(log, strata=None, factors=["job"])) == {("clear", "", "")}
    assert told(audit_strata(log, strata=None, factors=["job", "x"])) == {("undecided", "", "")}
