"""Blind review, append-only verdicts, erasure, and deciding on a proposal."""

import re
import sqlite3
from contextlib import closing

import pytest

from empath_audit.cli import main
from empath_audit.proposals.approval import decisions
from empath_audit.proposals.proposal import Proposal, write_proposal
from support.dashboard import verdicts

TELLING = re.compile(r"TELLING|0\.4321|0\.87|informative|random|The person<")


def judge(visitor, item, verdict, name="Ada"):
    visitor.get(f"/review/{item}")
    return visitor.send_form(f"/review/{item}", name=name, verdict=verdict)


def test_a_blind_page_holds_nothing_telling_until_the_verdict(visitor, settings):
    listing, case = visitor.enter("Ada").text, visitor.get("/review/09e1").text
    assert re.findall(r">case-00000(\d)<", listing) == list("3210")  # by item, and not as queued
    assert "<dd>41</dd>" in case
    assert "&lt;script&gt;" in case
    assert not TELLING.search(listing + case)
    revealed = judge(visitor, "09e1", "1").text
    assert set(TELLING.findall(revealed)) == {"TELLING", "0.4321", "0.87", "informative", "The person<"}
    assert "<script" not in revealed
    assert verdicts(settings) == [("case-000000", "approve", 1, "Ada")]


def test_a_verdict_is_blind_only_if_its_author_was_never_shown_the_case(visitor, settings):
    visitor.enter("ADA", "open")
    assert "TELLING" in visitor.get("/review/09e1").text
    visitor.enter("Ada", "blind")
    assert "will not count as blind" in visitor.get("/review/09e1").text
    judge(visitor, "09e1", "1")
    judge(visitor, "08e1", "2")
    visitor.enter("<i>Bo</i>", "blind")
    assert "&lt;i&gt;Bo" in judge(visitor, "09e1", "0", "<i>Bo</i>").text
    assert [row[1:] for row in verdicts(settings)] == [
        ("approve", 0, "Ada"),
        (None, 1, "Ada"),
        ("decline", 1, "<i>Bo</i>"),
    ]


def test_a_change_of_mind_is_added_and_a_double_click_is_not(visitor, settings):
    visitor.enter("Ada")
    for verdict in "1101":
        judge(visitor, "09e1", verdict)
    assert [row[1:3] for row in verdicts(settings)] == [("approve", 1), ("decline", 0), ("approve", 0)]
    with closing(sqlite3.connect(settings.paths.inbox)) as inbox, pytest.raises(sqlite3.Error, match="append-only"):
        inbox.execute("update verdicts set blind = 1")


def test_a_verdict_is_kept_though_the_queue_went_while_its_page_was_open(visitor, settings):
    visitor.enter("Ada")
    visitor.get("/review/09e1")
    settings.paths.queue.unlink()
    assert "Your verdict is saved" in visitor.send_form("/review/09e1", name="Ada", verdict="0").text
    assert verdicts(settings) == [("case-000000", "decline", 1, "Ada")]


@pytest.mark.slow
def test_erasure_reaches_the_inbox_and_an_open_page_brings_nothing_back(visitor, settings, project):
    for name, item in [("staff-003", "08e1"), ("Ada", "09e1"), ("Ada", "08e1")]:
        visitor.enter(name)
        judge(visitor, item, "1", name)
    assert b"case-000000" in settings.paths.inbox.read_bytes()
    for whom in (["--case", "case-000000"], ["--reviewer", "staff-003"]):
        assert main(["erase", "-c", str(project.config), *whom, "--yes"]) == 0
    assert "No case is waiting" in visitor.get("/review").text
    assert "Nothing was saved" in visitor.send_form("/review/09e1", name="Ada", verdict="0").text
    assert "has been erased" in visitor.send_form("/review/08e1", name="staff-003", verdict="0").text
    assert verdicts(settings) == [("case-000001", "approve", 1, "Ada")]
    for path in settings.paths.inbox.parent.iterdir():
        assert not re.search(b"case-000000|staff-003", path.read_bytes())


def test_only_the_proposal_that_was_read_can_be_decided(visitor, settings):
    visitor.enter()
    read, newer = (Proposal("thresholds", "Thresholds", "<b>Move it.</b>", {"single": cut}) for cut in (0.4, 0.6))
    write_proposal(settings, newer)
    stale = visitor.send_form("/proposals/thresholds", id=read.id, name="Ada", decision="approve")
    assert "has changed since you read it" in stale.text
    page = visitor.send_form("/proposals/thresholds", id=newer.id, name="Ada", decision="reject").text
    assert "<b>Rejected</b> by Ada" in page
    assert "&lt;b&gt;Move it." in page
    assert [(own["proposal_id"], own["approved"]) for own in decisions(settings)] == [(newer.id, False)]
