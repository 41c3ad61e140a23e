"""The register's pages in real Chromium."""

import pytest

from empath_audit.monitoring.register.entries import read_entries
from support.browser import browsing, scrolls_sideways, serious_violations
from support.dashboard import TOKEN, Visitor, serving

pytestmark = pytest.mark.slow

ACTION = '</textarea><script>document.title="x"</script> ' + "W" * 200


@pytest.fixture(scope="module")
def browser():
    with browsing() as page:
        yield page.context.browser


@pytest.fixture
def tab(browser, settings):
    with serving(settings) as address, browser.new_context(viewport={"width": 375, "height": 700}) as context:

        def opened(path):
            page = context.new_page()
            page.set_default_timeout(120_000)
            page.goto(f"{address}/?token={TOKEN}")
            page.goto(address + path)
            return page

        yield opened


def plan(page, due):
    form = page.get_by_role("form", name="Plan an action")
    for label, text in {"Owner": "Olga", "What will be done": ACTION, "Due date": due, "Your name": "Rita"}.items():
        form.get_by_label(label).fill(text)
    return form.get_by_role("button")


def accept(page):
    form = page.get_by_role("form", name="Or accept the risk")
    form.get_by_label("Reason").fill("A pilot")
    form.get_by_label("Your name").fill("Abe")
    with page.expect_navigation():
        form.get_by_role("button").click()


def test_a_double_click_on_a_phone_records_once_and_its_text_stays_text(tab, settings, gap):
    page = tab("/")
    page.get_by_role("navigation").get_by_role("link", name="Findings").click()
    page.get_by_role("link", name="People chose “approve” less often for sex “F”").click()
    button = plan(page, "2020-01-31")
    # The first click's request is taken before the second replaces it, as on a slow line.
    fields = button.evaluate("own => Object.fromEntries(new FormData(own.form))")
    assert page.request.post(page.url, form=fields).ok
    button.dblclick()
    assert page.get_by_role("status").inner_text() == "Recorded."
    assert len(read_entries(settings)[gap]) == 1
    for shown in (page, tab("/findings")):
        assert all(text in shown.locator("main").inner_text() for text in ("Action overdue", ACTION))
        assert shown.locator("script").count() == 0
        assert not scrolls_sideways(shown)
        assert serious_violations(shown) == []


def test_an_older_tab_does_not_undo_a_later_entry_and_loses_no_typing(tab, settings, gap):
    older, newer = tab(f"/findings/{gap}"), tab(f"/findings/{gap}")
    with newer.expect_navigation():
        plan(newer, "2999-01-31").click()
    accept(older)
    assert "Nothing was saved" in older.get_by_role("alert").inner_text()
    assert "Action planned" in older.locator("#standing").inner_text()
    assert older.get_by_label("Reason").input_value() == "A pilot"
    assert len(read_entries(settings)[gap]) == 1
    accept(older)
    assert "Risk accepted" in older.locator("#standing").inner_text()
    assert ["superseded" in own for own in older.locator("#entries li").all_inner_texts()] == [False, True]


def test_a_form_that_showed_a_warning_does_not_accept_a_serious_finding(tab, settings, as_of, gap):
    as_of(1)
    page = tab(f"/findings/{gap}")
    as_of(2)
    accept(page)
    assert "another rating" in page.get_by_role("alert").inner_text()
    assert read_entries(settings) == {}


def test_the_pages_stand_behind_the_guard(settings, gap):
    form = {"kind": "accepted", "reason": "A pilot", "by": "Abe", "seen": "0-serious"}
    with serving(settings) as address, Visitor(address) as visitor:
        assert visitor.get("/findings").status_code == 403
        visitor.get("/", params={"token": TOKEN}, follow_redirects=False)
        assert visitor.post(f"/findings/{gap}", data=form).status_code == 403
        assert visitor.get("/findings/unknown").status_code == 404
    assert read_entries(settings) == {}
