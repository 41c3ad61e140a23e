"""Which version of a row is current, and how it is coded."""

from datetime import date

import pytest

from empath_audit.ingest.staging.repeated import note_repeated
from empath_audit.periods import parse_period
from empath_audit.settings.model import Settings
from support.logs import settings

LOADS = """
    load_id | source_rank
    1       | b.csv
    2       | a.csv
    3       | b.csv
"""


def current(run_sql, versions, *, updated=False, month=None, **tables):
    run_sql("warehouse/views", loads=LOADS, decisions_versions=versions, **tables)
    repeats = note_repeated(run_sql.con, "_repeated_decisions", "live_decisions", ["case_id"])
    shape = {"kind": "decisions", "key": ["case_id"], "outcomes": [], "repeats": repeats, "updated": updated}
    run_sql("warehouse/window/current", shape=shape | {"window": month and parse_period(month)})
    return run_sql.rows("current_decisions", "case_id, load_id, outcome")


def test_the_later_source_wins_and_then_its_later_read(run_sql):
    versions = """
        case_id | load_id
        alone   | 2
        sources | 1
        sources | 2
        reads   | 1
        reads   | 3
    """
    assert current(run_sql, versions) == [("alone", 2, None), ("reads", 3, None), ("sources", 1, None)]


def test_the_time_of_an_update_comes_before_the_source_and_a_blank_one_last(run_sql):
    versions = """
        case_id | load_id | updated_at
        x       | 1       | 2026-01-05
        x       | 2       | 2026-01-06
        x       | 3       |
    """
    assert current(run_sql, versions, updated=True) == [("x", 2, None)]


def test_a_blank_outcome_erases_no_known_one(run_sql):
    versions = """
        case_id | load_id | outcome
        x       | 2       | defaulted
        x       | 1       | repaid
        x       | 3       |
    """
    assert current(run_sql, versions) == [("x", 3, "repaid")]


@pytest.mark.parametrize(("fate", "load"), [("withdrawn", 1), ("vanished", 3)])
def test_a_withdrawn_version_gives_way_and_a_vanished_one_stays(run_sql, fate, load):
    versions = """
        case_id | load_id | position
        x       | 1       | 1
        x       | 3       | 1
    """
    assert current(run_sql, versions, retirements=f"load_id | position | fate \n 3 | 1 | {fate}") == [("x", load, None)]


@pytest.mark.parametrize(("month", "cases"), [("2026-01", ["last"]), ("2026-02", ["first", "moved"]), ("2026-03", [])])
def test_a_case_is_in_the_window_of_its_current_version_alone(run_sql, month, cases):
    versions = """
        case_id | load_id | decided_at
        moved   | 1       | 2026-01-15
        moved   | 3       | 2026-02-15
        last    | 1       | 2026-01-31 23:59:59
        first   | 1       | 2026-02-01 00:00:00
    """
    assert [case for case, _, _ in current(run_sql, versions, month=month)] == cases


def test_no_versions_give_no_rows(run_sql):
    assert current(run_sql, "case_id | load_id") == []


def judgements(run_sql, columns, shape=None, top=None, **tables):
    """In the log, `human` is 1 for yes and 0 for no."""
    given = Settings.model_validate(settings({"case_id": "id", "model": None} | columns, **top or {}))
    usual = {
        "labels": ["human"],
        "scores": {},
        "derived": [],
        "categories": {},
        "numbers": {},
        "observed_when": [],
        "routes": None,
        "stages": {},
    }
    usual |= {"settings": given, "identify": True, "toned": False, "timed": False, "reviewer_names": ()}
    run_sql.con.execute("create table current_decisions as from decisions_versions")
    run_sql.con.execute("create table _human_codes as from (values ('1', 1), ('0', 0)) as codes(spelling, code)")
    run_sql.con.execute("alter table current_decisions add column human varchar")
    coded = run_sql("warehouse/window/coded", shape=usual | (shape or {}), read="_judgements", **tables)
    shape = {"table": "_judgements", "present": coded.columns}
    return run_sql("warehouse/window/judgements", shape=shape, read="judgements").sort("logged_case")


@pytest.mark.parametrize(("rule", "decisions"), [("at_least", [0, 1, 1, None]), ("above", [0, 0, 1, None])])
def test_a_decision_is_read_from_a_score_and_unmapped_roles_are_null(run_sql, rule, decisions):
    rows = """
        case_id | human | score
        a       | 1     | 0.2
        b       | 0     | 0.3
        c       |       | 0.4
        d       | 1     |
    """
    shape = {"scores": {"model": "score"}, "derived": ["model"]}
    found = judgements(run_sql, {"score": {"name": "score", rule: 0.3}}, shape, current_decisions=rows)
    assert found["model"].to_list() == decisions
    assert found["human"].to_list() == [1, 0, None, 1]
    assert found.select("outcome", "day", "reviewer", "hour").unique().rows() == [(None,) * 4]


@pytest.mark.parametrize(("observed_when", "outcomes"), [([], [1, 0, 1, None]), ([1], [1, 0, None, None])])
def test_a_late_outcome_comes_first_and_counts_only_where_it_can_be_observed(run_sql, observed_when, outcomes):
    run_sql.con.execute("create table _outcome_codes as from (values ('good', 1), ('bad', 0)) as codes(spelling, code)")
    run_sql.con.execute("create table current_outcomes as from outcomes_versions")
    found = judgements(
        run_sql,
        {"outcome": "outcome"},
        {"labels": ["human", "outcome"], "observed_when": observed_when},
        {"sources": {"decisions": {"path": "a.csv"}, "outcomes": {"path": "b.csv"}}},
        current_decisions="""
            case_id | human | outcome
            a       | 1     | bad
            b       | 1     | bad
            c       | 0     |
            d       | 1     |
        """,
        current_outcomes="""
            case_id | outcome
            a       | good
            b       |
            c       | good
            other   | good
        """,
    )
    assert found["outcome"].to_list() == outcomes


def test_a_reviewers_day_is_numbered_without_dates_alone_or_untraced_rows(run_sql):
    rows = """
        case_id | reviewer | human | decided_at          | untraced
        a       | kim      | 1     | 2026-01-05 00:00:00 |
        b       | kim      | 1     | 2026-01-05 08:00:00 | true
        c       | kim      | 1     | 2026-01-05 09:30:00 |
        d       | kim      | 0     | 2026-01-05 09:30:00 |
        e       | kim      |       | 2026-01-05 10:00:00 |
        f       | kim      | 1     | 2026-01-05 11:00:00 |
        g       | kim      | 1     | 2026-01-06 12:00:00 |
        h       | lee      | 1     | 2026-01-05 13:00:00 |
    """
    found = judgements(run_sql, {"reviewer": "who", "decided_at": "at"}, {"timed": True}, current_decisions=rows)
    assert found["hour"].to_list() == [None, None, 9, 9, 10, 11, 12, 13]
    assert found["day_position"].to_list() == [None, None, 1, 1, None, 3, 1, 1]
    assert sorted(found["reviewer"].value_counts()["count"]) == [1, 7]
    assert found["day"][0] == date(2026, 1, 5)


def test_no_decisions_give_no_judgements(run_sql):
    assert judgements(run_sql, {"reviewer": "who"}).is_empty()
