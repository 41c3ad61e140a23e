"""Deciding on proposals in real Chromium, and how every page looks on a phone."""

import re

import pytest

from empath_audit.proposals.approval import decisions
from empath_audit.proposals.proposal import Proposal, write_proposal
from empath_audit.proposals.thresholds.proposal import propose
from empath_audit.settings.model import Settings
from support.browser import browsing, scrolls_sideways, serious_violations
from support.dashboard import TOKEN, serving
from support.logs import full_settings
from support.thresholds import log

MOVE = Proposal("thresholds", "Fairer thresholds", "Use a cut of 0.4 for everyone.", {"single": 0.4})
PAGE = "/proposals/thresholds"


@pytest.fixture(scope="module")
def browser():
    with browsing() as page:
        yield page.context.browser


@pytest.fixture
def tab(browser, settings):
    """Opens an address in a new tab of one phone."""
    write_proposal(settings, MOVE)
    with serving(settings) as address:
        context = browser.new_context(base_url=address, viewport={"width": 360, "height": 740})
        context.new_page().goto(f"/?token={TOKEN}")

        def opened(path):
            page = context.new_page()
            page.goto(path)
            return page

        yield opened
        context.close()


def fill(page, name, decision=None, reason=""):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Reason").fill(reason)
    if decision:
        page.get_by_label(decision, exact=True).check()


def send(page):
    with page.expect_navigation():
        page.get_by_role("button").click()


def test_an_older_tab_cannot_approve_what_was_rejected(tab, settings):
    older, newer = tab(PAGE), tab(PAGE)
    fill(newer, "Ada", "Reject", "<i>Too costly.</i>")
    send(newer)
    assert re.search("Rejected by Ada.*“<i>Too costly.</i>”", newer.get_by_role("status").inner_text())
    fill(older, "Bo", "Approve")
    send(older)
    assert "already rejected by Ada" in (refusal := older.get_by_role("alert").inner_text()) and "`" not in refusal
    assert [own["approved"] for own in decisions(settings)] == [False]

    fill(newer, "Bo", reason="The costs have fallen.")
    send(newer)
    assert "Approved by Bo" in newer.get_by_role("status").inner_text()


def test_a_form_that_is_sent_twice_decides_once_and_shows_no_failure(tab, settings):
    page = tab(PAGE)
    fill(page, "Ada", "Approve")
    first = page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
    assert page.request.post(PAGE, form=first).ok  # the first click, whose answer the browser drops
    send(page)
    assert "Approved by Ada" in page.get_by_role("status").inner_text()
    assert [own["policy"] for own in decisions(settings)] == ["thresholds-v1.json"]


def test_a_damaged_proposal_leaves_the_others_readable(tab, settings):
    (settings.paths.proposals / "thresholds.json").write_text('{"kind": "thresh')
    listed = tab("/proposals").locator("main").inner_text()
    assert "thresholds.json, is damaged" in listed and "Trust by segment" in listed
    page = tab(PAGE)
    assert "is damaged" in page.locator("main").inner_text() and not page.get_by_role("button").count()


@pytest.mark.slow
def test_per_group_cuts_carry_their_warning_and_every_page_fits_a_phone(tab, settings):
    asked = Settings.model_validate(full_settings(thresholds={"constraint": "equalized_odds", "per_group": "sex"}))
    write_proposal(settings, propose(log(12_000, penalty=1), asked))
    page = tab("/proposals")
    listed = page.get_by_role("listitem").filter(has_text="Fairer thresholds").inner_text()
    assert listed.startswith("Not advised") and "Take legal advice" in listed
    paths = page.locator("nav a, main h3 a").evaluate_all("links => links.map(link => link.pathname)")

    page.goto(PAGE)
    assert page.get_by_role("table", name="Each group's rates before and after").get_by_role("row").count() == 7
    assert not serious_violations(page)
    fill(page, "A" * 100, "Approve", "B" * 300)
    send(page)
    for path in (*paths, "/validation", "/proposals/none"):
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
        assert not scrolls_sideways(page), path
        assert "`" not in page.locator("body").inner_text(), path
