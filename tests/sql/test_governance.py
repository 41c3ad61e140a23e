"""What erasure and retention delete, and what they leave."""

from datetime import date

import pytest

from empath_audit.ingest.tombstones import mark
from empath_audit.periods import Window

STORED = {
    "decisions_versions": """
        case_id | reviewer | decided_at | confidence
        a       | kim      | 2026-01-05 | 0.5
        a       | lee      | 2026-01-06 | 0.6
        b       | kim      | 2026-01-07 | 0.7
    """,
    "outcomes_versions": "case_id \n a \n b",
    "set_aside": "case_id | reviewer \n a | lee \n c | kim",
}


def erase(run_sql, kind, name, *, whole_rows):
    """Returns how many decisions, outcomes and set-aside rows were found."""
    column = "case_id" if kind == "case" else "reviewer"
    gone = run_sql("governance/gone", {"mark": mark(b"secret", name)}, {"column": column}, "_gone", **STORED)
    shape = {"kind": kind, "whole_rows": whole_rows, "behaviour": ["confidence"], "consent": False}
    run_sql("governance/erase", shape=shape)
    return gone.drop("stored").rows()


def test_an_erased_case_leaves_every_table_and_its_days_are_noted(run_sql):
    assert erase(run_sql, "case", "a", whole_rows=True) == [(2, 1, 1)]
    assert [run_sql.rows(table, "case_id") for table in STORED] == [[("b",)], [("b",)], [("c",)]]
    assert run_sql.rows("erased_days") == [(date(2026, 1, 5),), (date(2026, 1, 6),)]


def test_an_erased_reviewer_leaves_decisions_without_a_name_or_behaviour(run_sql):
    assert erase(run_sql, "reviewer", "kim", whole_rows=False) == [(2, 0, 1)]
    assert run_sql.rows("decisions_versions", "case_id, reviewer, confidence, untraced") == [
        ("a", "lee", 0.6, None),
        ("a", None, None, True),
        ("b", None, None, True),
    ]
    assert run_sql.rows("set_aside", "case_id, reviewer") == [("a", "lee"), ("c", None)]


def test_where_the_reviewer_is_part_of_the_key_their_rows_go_and_outcomes_stay(run_sql):
    erase(run_sql, "reviewer", "kim", whole_rows=True)
    assert run_sql.rows("decisions_versions", "case_id, reviewer") == [("a", "lee")]
    assert run_sql.rows("outcomes_versions", "case_id") == [("a",), ("b",)]


def test_an_unknown_id_erases_nothing(run_sql):
    assert erase(run_sql, "case", "z", whole_rows=True) == []
    assert [len(run_sql.rows(table)) for table in (*STORED, "erased_days")] == [3, 2, 2, 0]


def expire(run_sql, expired_current, **tables):
    """Everything before February. `expired_current` are the cases whose current version is that old."""
    shape = {"window": Window(date(2000, 1, 1), date(2026, 2, 1)), "key": ["case_id"]}
    run_sql("governance/expiring", shape=shape, current_decisions="\n".join(["case_id", *expired_current]), **tables)
    run_sql("governance/expire", shape={"late_outcomes": True})


def test_expiry_takes_a_whole_case_unless_its_current_version_is_kept(run_sql):
    versions = """
        load_id | position | case_id    | decided_at
        1       | 1        | old        | 2026-01-31
        1       | 2        | new        | 2026-02-01
        1       | 3        | moved back | 2026-02-10
        2       | 1        | moved back | 2026-01-10
        1       | 4        | moved on   | 2026-01-10
        2       | 2        | moved on   | 2026-02-10
    """
    outcomes = "case_id \n old \n new \n moved back \n moved on"
    expire(run_sql, ["old", "moved back"], decisions_versions=versions, outcomes_versions=outcomes)
    assert run_sql.rows("decisions_versions", "case_id, load_id") == [("moved on", 2), ("new", 1)]
    assert run_sql.rows("outcomes_versions", "case_id") == [("moved on",), ("new",)]
    assert run_sql.rows("expired_cases") == sorted((mark(b"secret", case),) for case in ("old", "moved back"))
    extent = run_sql("governance/expiring_extent", {"first_kept": date(2026, 2, 1)})
    assert extent.rows() == [(4, date(2026, 1, 31))]


def test_nothing_expires_from_an_empty_warehouse(run_sql):
    expire(run_sql, [])
    assert run_sql.rows("_expiring") == run_sql.rows("expired_cases") == []


@pytest.mark.parametrize(("day", "kept"), [(10, [1, 2, 3]), (11, [2, 3]), (21, [3]), (26, [])])
def test_a_set_aside_row_without_a_date_goes_with_its_file(run_sql, day, kept):
    run_sql(
        "governance/expire_set_aside",
        {"first_kept": date(2026, 1, day)},
        loads="""
            load_id | last_day   | loaded_at
            1       | 2026-01-20 | 2026-01-25
            2       |            | 2026-01-25
        """,
        set_aside="""
            position | load_id | decided_at
            1        | 1       | 2026-01-10
            2        | 1       |
            3        | 2       |
        """,
    )
    assert [position for (position,) in run_sql.rows("set_aside", "position")] == kept
