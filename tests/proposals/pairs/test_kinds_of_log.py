"""Which cases are paired, in logs small enough to pair by hand."""

import polars as pl
import pytest

from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.staging.parts import stage_once
from empath_audit.proposals.pairs import table
from empath_audit.proposals.pairs.files import why_none
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from empath_audit.warehouse.promote import mount, record
from empath_audit.warehouse.store import temporary_warehouse
from support import logs

WORDS = {"-": None, "no": "decline", "yes": "approve"}


def settings_of(columns=None, **top):
    given = {"groups": {"sex": {"name": "sex", "reference": "M"}}, "strata": ["job"], "min_group": 1} | top
    return validate(Settings, logs.settings({"case_id": "id"} | (columns or {}), **given), "settings")


def pairs_of(text, columns=None, **top):
    header, *rows = (line.split() for line in text.strip().splitlines())
    log = pl.DataFrame([[WORDS.get(cell, cell) for cell in row] for row in rows], header, orient="row")
    settings = settings_of(columns, **top)
    with temporary_warehouse(settings) as warehouse:
        [staged] = stage_once(settings, "decisions", warehouse.secret, warehouse.scratch, [], log)
        assert staged.status == "loaded", staged.message
        mount(
            warehouse, "decisions", {record(warehouse, staged, fingerprints_of(settings).by_kind["decisions"]): staged}
        )
        return table.find_pairs(warehouse, None, {"decisions": False})


def found(pairs, *more):
    return sorted(pairs.rows.select("refused_case_id", "approved_case_id", *more).rows())


def test_people_decide_in_both_directions_and_nothing_unknown_is_paired():
    pairs = pairs_of("""
        id sex job human model
        a  F   x   no    yes
        b  M   x   yes   no
        c  M   y   no    no
        d  F   y   yes   yes
        e  F   -   no    no
        f  M   -   yes   yes
        g  -   z   no    no
        h  F   z   -     no
        i  M   z   yes   yes
    """)
    assert found(pairs, "direction", "refused_group", "refused_decided_by", "refused_model") == [
        ("a", "b", "member refused", "F", "human", "approve"),
        ("c", "d", "reference refused", "M", "human", "decline"),
    ]
    assert "A blank matches nothing, which leaves out 2 cases." in pairs.notes


def test_a_case_counts_once_by_what_its_reviewers_agree_on_or_else_by_the_model_if_none_saw_it():
    log = """
        id who sex job human model
        a  kim F   x   no    yes
        a  lee F   x   no    yes
        a  max F   x   -     yes
        b  kim M   x   yes   yes
        c  kim M   x   -     no
        d  kim F   y   no    no
        d  lee F   y   yes   no
        e  kim M   y   yes   yes
        f  kim F   x   yes   yes
    """
    pairs = pairs_of(log, {"reviewer": "who"}, key=["case_id", "reviewer"], automatic="blank")
    assert found(pairs, "refused_decided_by") == [("a", "b", "human"), ("c", "f", "model")]


def test_with_a_column_for_each_reviewer_a_case_keeps_its_id():
    log = "id sex job one two model\na F x no no no\nb M x yes - no\nc M x yes no no\nd F x no - no"
    assert [approved for _, approved in found(pairs_of(log, {"human": ["one", "two"]}))] == ["b"]


def test_a_funnel_names_the_stage_that_refused_and_a_case_that_is_still_waiting_is_no_refusal():
    stages = [{"name": name, "by": by, "decision": name} for name, by in (("screen", "model"), ("talk", "human"))]
    log = "id sex job screen talk\na F x no -\nb M x yes yes\nc F y yes -\nd M y yes yes"
    pairs = pairs_of(log, {"human": None, "model": None}, stages=stages)
    assert found(pairs, "refused_decided_by", "approved_decided_by") == [("a", "b", "stage:screen", "stage:talk")]


def test_without_factors_the_score_of_one_version_serves_and_the_file_says_so():
    log = """
        id sex p    v model
        a  F   0.49 1 no
        b  M   0.51 1 yes
        c  M   0.50 2 yes
        d  M   0.95 1 yes
        e  F   0.05 1 no
    """
    pairs = pairs_of(log, {"human": None, "score": "p", "model_version": "v"}, strata=None)
    assert found(pairs, "refused_decided_by", "matched_on") == [("a", "b", "model", "the model's score alone")]
    assert "`factors` or `strata`" in pairs.notes[1]


def test_any_favourable_class_is_an_approval_and_the_reference_is_the_largest_group():
    log = "id sex job human\na F x defer\nb M x offer\nc F y decline"
    top = {"classes": ["decline", "defer", "offer", "approve"], "favourable": ["offer", "approve"], "positive": None}
    pairs = pairs_of(log, {"model": None}, groups={"sex": "sex"}, **top)
    assert found(pairs, "reference", "direction", "refused_decision") == [("a", "b", "F", "reference refused", "defer")]


def test_a_log_over_the_limit_keeps_its_latest_cases(monkeypatch):
    monkeypatch.setattr(table, "MOST_CASES", 2)
    log = "id on sex job human\na 2026-01-01 F x no\nb 2026-01-01 M x yes\nc 2026-01-02 F y no\nd 2026-01-03 M y yes"
    pairs = pairs_of(log, {"model": None, "decided_at": "on"})
    assert found(pairs) == [("c", "d")]
    assert "the most that are matched" in pairs.notes[0]


def test_no_twin_gives_an_empty_table_and_no_reference_or_factor_gives_the_reason():
    assert pairs_of("id sex job human model\na F x no no\nb M y yes no").rows.is_empty()
    assert pairs_of("id sex job human model\na M x no no\nb M x yes no").rows.is_empty()
    lone = pairs_of("id sex job human model\na F x no no\nb F x yes no")
    assert lone.rows is None
    assert "lacks a reference group" in lone.notes[0]
    log = "id sex age p human model\na F N/A 0.5 no no\nb M N/A 0.5 yes no"
    unusable = pairs_of(log, {"score": "p"}, strata=None, factors=["age"])
    assert unusable.rows is None
    assert "No factor could be used" in unusable.notes[0]


@pytest.mark.parametrize(
    ("columns", "top", "said"),
    [
        ({}, {"strata": None}, "`factors` or `strata`"),
        ({"case_id": None}, {}, "`columns.case_id`"),
        ({"count": "n"}, {}, "`columns.count`"),
        ({}, {"groups": {"race": {"probabilities": {"A": "pa", "B": "pb"}}}, "strata": None}, "each case's group"),
    ],
)
def test_settings_that_allow_no_pairs_say_what_to_declare(columns, top, said):
    assert said in why_none(settings_of(columns, **top))
