"""Reviewing in real Chromium, on a phone: across a night, by two people, and by spreadsheet."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.dashboard.guard import LARGEST_UPLOAD
from empath_audit.settings.load import load_settings
from support.browser import browsing, follow, press, scrolls_sideways, serious_violations
from support.dashboard import TOKEN, serving, verdicts

pytestmark = pytest.mark.slow

PERSIAN = "علی\u200cرضا"


@pytest.fixture(scope="module")
def browser():
    with browsing() as page:
        yield page.context.browser


@pytest.fixture
def page(browser, project):
    with serving(load_settings(project.config)) as address:
        page = browser.new_page(viewport={"width": 375, "height": 667}, base_url=address)
        page.set_default_timeout(120_000)
        page.goto(f"/?token={TOKEN}")
        yield page
        page.context.close()


def text(page):
    assert not scrolls_sideways(page)
    return page.locator("main").inner_text()


def sign(page, name):
    page.goto("/review")
    page.get_by_label("Your name").fill(name)
    with page.expect_navigation():
        page.get_by_label("Your name").press("Enter")


def judge(page, case, verdict):
    follow(page, "Review")
    follow(page, case["case_id"])
    page.get_by_label(verdict).check()
    press(page, "Save the verdict")


def click_twice(page, name):
    """The first click reaches the server, and the answer to the second is the one that is shown."""
    button = page.get_by_role("button", name=name)
    page.route("**/review**", lambda route: (route.fetch(max_redirects=0), route.continue_()), times=1)
    with page.expect_navigation() as arrived:
        button.click()
    assert arrived.value.status == 200 and page.get_by_role("alert").count() == 0


def test_a_verdict_outlives_the_night_and_can_be_changed_or_seconded_blind(page, project):
    settings = load_settings(project.config)
    decided, untold = pl.read_parquet(settings.paths.queue).head(2).to_dicts()
    sign(page, "Ada")
    judge(page, decided, "approve")
    judge(page, untold, "cannot tell")
    project.night("2026-02-15")

    sign(page, PERSIAN)
    assert "50 of 50 left for you" in text(page) and "Reviewed earlier: 0 of 1 by you" in text(page)
    assert untold["case_id"] in page.get_by_role("table", name="Cases", exact=True).inner_text()
    follow(page, "Give a second verdict")
    assert "Please consider my application." in text(page)
    assert not any(telling in text(page) for telling in ("Ada", "stands,", decided["rationale"]))
    page.get_by_label("decline").check()
    click_twice(page, "Save the verdict")
    assert "Reviewers disagree: 1 for “approve” and 1 for “decline”" in text(page)
    assert verdicts(settings)[2:] == [(decided["case_id"], "decline", 1, PERSIAN)]

    sign(page, "ADA")
    for said in ("You have reviewed 2 cases in all", "49 of 50 left for you", "1 of 1 by you", "1, disputed"):
        assert said in text(page)
    assert serious_violations(page) == []
    judge(page, decided, "decline")
    assert "“decline” stands, from 2 reviewers" in text(page) and decided["rationale"] in text(page)

    assert main(["erase", "-c", str(project.config), "--case", untold["case_id"], "--yes"]) == 0
    page.reload()
    assert "Your verdict is saved: decline" in text(page) and "details are not at hand" in text(page)
    assert page.goto(f"/review/{untold['item']}").status == 404


def test_a_sheet_is_downloaded_and_uploaded_with_the_command_s_checks(settings, page, tmp_path):
    def download():
        with page.expect_download() as arriving:
            page.get_by_role("button", name="Download the sheet").click()
        arriving.value.save_as(path := tmp_path / arriving.value.suggested_filename)
        return pl.read_excel(path, drop_empty_cols=False)

    def choose(path):
        page.goto("/review")
        page.get_by_label("Your filled sheet").set_input_files(path)

    page.goto("/review")
    page.get_by_label("Your name").fill("Ada")
    click_twice(page, "Start")
    blind, back = download(), tmp_path / "<b>réponses.xlsx"
    assert "model's decision" not in blind.columns
    blind.with_columns(verdict=pl.Series(["approve", "decline", None, None])).write_excel(back)
    choose(back)
    click_twice(page, "Upload the sheet")
    assert verdicts(settings) == [("case-000003", "approve", 1, "Ada"), ("case-000002", "decline", 1, "Ada")]

    judge(page, {"case_id": "case-000003"}, "decline")
    blind.with_columns(verdict=pl.Series(["approve", "decline", "cannot tell", "perhaps"])).write_excel(back)
    choose(back)
    press(page, "Upload the sheet")
    assert "Added 1 verdict for the next run; 1 already recorded, 0 left blank." in text(page)
    assert "<b>réponses.xlsx, row 2: you have given another" in text(page) and "row 5: the verdict is not" in text(page)

    for content, said in [(b"PK\x03\x04", "not a whole xlsx"), (bytes(2 * LARGEST_UPLOAD), "larger than 10 MB")]:
        back.write_bytes(content)
        choose(back)
        press(page, "Upload the sheet")
        assert said in page.locator("body").inner_text()
    assert len(verdicts(settings)) == 4

    page.goto("/review")
    page.get_by_label("Included").check()
    assert download()["model's decision"].to_list() == ["decline"] * 4


def test_an_earlier_release_s_files_open_and_damaged_ones_give_a_message(settings, page):
    queue = pl.read_parquet(settings.paths.queue).with_columns(pl.col("case_id") + "f" * 60)
    queue.write_parquet(settings.paths.queue)
    sign(page, "Ada")
    judge(page, queue.row(0, named=True), "approve")
    settings.paths.reviewed.unlink()
    with closing(sqlite3.connect(settings.paths.inbox)) as inbox:
        inbox.executescript("drop table sheets; drop table from_sheets; drop index verdicts_by_case")
    follow(page, "Review")
    assert "3 of 4 left for you" in text(page)

    for damage in (lambda path: path.write_bytes(b""), queue.drop("why").write_parquet):
        damage(settings.paths.queue)
        for address in ("/review", "/review/08e1", "/review/09e1"):
            assert page.goto(address).status < 500 and "queue.parquet is damaged" in text(page)
        assert "Your verdict is saved: approve" in text(page)
    settings.paths.inbox.write_bytes(b"not a database" * 100)
    assert page.goto("/review").status == 409 and "inbox.sqlite cannot be used" in text(page)
