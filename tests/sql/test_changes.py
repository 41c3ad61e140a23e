"""What a load repeats, which days it reopens, and why a period has changed."""

from datetime import date

import pytest

from empath_audit.ingest.staging.repeated import note_repeated
from empath_audit.periods import parse_period


def set_aside(run_sql, rows):
    run_sql.put("_rows", rows)
    note_repeated(run_sql.con, "_repeated", "_rows", ["case_id"])
    run_sql.con.execute("create table _set_aside_rows (_position integer, fate varchar, reason varchar)")
    shape = {"key": ["case_id"], "rank": ["case_id", "updated"], "meanings": ["human"], "spelled": [], "features": []}
    return run_sql("ingest/staging/repeats", {"reason": "contradicts"}, shape, "_set_aside_rows").rows()


def test_a_copy_is_a_duplicate_a_contradiction_takes_both_rows_and_an_update_is_neither(run_sql):
    rows = """
        _position | _row | case_id | updated | human
        1         | 1    | copied  | 1       | 1
        2         | 2    | copied  | 1       | 1
        3         | 3    | clashes | 1       | 1
        4         | 4    | clashes | 1       | 0
        5         | 5    | updated | 1       | 1
        6         | 6    | updated | 2       | 0
        7         | 7    | alone   | 1       | 1
    """
    assert set_aside(run_sql, rows) == [
        (2, "duplicate", None),
        (3, "quarantined", "contradicts"),
        (4, "quarantined", "contradicts"),
    ]


def test_an_empty_load_repeats_nothing(run_sql):
    assert set_aside(run_sql, "_position | _row | case_id | updated | human") == []


@pytest.mark.parametrize(("since", "stale"), [(1, {2: 2, 3: 2, 4: 3, 5: 4}), (3, {5: 4}), (4, {})])
def test_a_day_is_stale_from_a_correction_an_outcome_or_a_withdrawal(run_sql, since, stale):
    found = run_sql(
        "warehouse/stale_days",
        {"since": since},
        decisions_versions="""
            load_id | position | case_id   | decided_at
            1       | 1        | untouched | 2026-01-01
            1       | 2        | moved     | 2026-01-02
            2       | 1        | moved     | 2026-01-03
            1       | 3        | repaid    | 2026-01-04
            1       | 4        | withdrawn | 2026-01-05
            1       | 5        | vanished  | 2026-01-06
        """,
        outcomes_versions="""
            load_id | position | case_id
            3       | 1        | repaid
            3       | 2        | unknown
        """,
        retirements="""
            load_id | position | fate      | by_load
            1       | 4        | withdrawn | 4
            1       | 5        | vanished  | 4
        """,
    )
    assert dict(found.rows()) == {date(2026, 1, day): load for day, load in stale.items()}


def causes(run_sql, **tables):
    """Of January, since the first load."""
    loads = """
        load_id | source  | source_rank
        1       | b.csv   | b
        2       | c.csv   | c
        3       | a.csv   | a
        4       | out.csv | out
    """
    shape = {"window": parse_period("2026-01"), "kinds": ["decisions", "outcomes"], "updated": False, "outcomes": []}
    shape |= {"key": ["case_id"], "case_key": ["case_id"], "said": ["case_id", "decided_at", "human"]}
    return run_sql("pipeline/causes", {"since": 1}, shape, loads=loads, **tables).rows()


def test_each_change_has_one_cause_and_names_its_source(run_sql):
    found = causes(
        run_sql,
        decisions_versions="""
            load_id | position | case_id   | decided_at | human
            1       | 1        | corrected | 2026-01-05 | 0
            2       | 1        | corrected | 2026-01-05 | 1
            1       | 2        | moved out | 2026-01-05 | 0
            2       | 2        | moved out | 2026-02-05 | 0
            2       | 3        | late      | 2026-01-05 | 1
            1       | 3        | repaid    | 2026-01-05 | 1
            1       | 4        | withdrawn | 2026-01-05 | 1
        """,
        outcomes_versions="load_id | position | case_id | outcome \n 4 | 1 | repaid | good",
        retirements="load_id | position | fate | by_load \n 1 | 4 | withdrawn | 3",
    )
    assert found == [
        ("added", 1, ["c.csv"]),
        ("corrected", 2, ["c.csv"]),
        ("outcome", 1, ["out.csv"]),
        ("withdrawn", 1, ["a.csv"]),
    ]


def test_a_row_sent_again_outranked_or_of_another_month_is_no_cause(run_sql):
    versions = """
        load_id | position | case_id   | decided_at | human
        1       | 1        | again     | 2026-01-05 | 0
        2       | 1        | again     | 2026-01-05 | 0
        1       | 2        | outranked | 2026-01-05 | 0
        3       | 1        | outranked | 2026-01-05 | 1
        2       | 2        | february  | 2026-02-05 | 1
    """
    assert causes(run_sql, decisions_versions=versions) == []


def test_an_empty_warehouse_has_no_stale_day_and_no_cause(run_sql):
    assert causes(run_sql, decisions_versions="human") == []
    assert run_sql("warehouse/stale_days", {"since": 0}).is_empty()
