"""The whole loop in real Chromium, on a real night's queue and proposals."""

import re

import polars as pl
import pytest

from empath_audit import load_policy
from empath_audit.settings.load import load_settings
from support.browser import browsing, follow, press
from support.dashboard import TOKEN, serving, verdicts


@pytest.fixture
def page():
    with browsing() as page:
        yield page


def trust(page):
    """The verdicts counted and the person's share of right calls, as the page shows them."""
    follow(page, "Proposals")
    follow(page, "Trust by segment")
    table = page.get_by_role("table", name="Who is right when the two disagree")
    shown = dict(zip(*(row.locator("th, td").all_inner_texts() for row in table.locator("tr").all()), strict=True))
    assert re.fullmatch(r"\d+\.\d%", shown["Person right"])
    return int(shown["Settled by a verdict"]), float(shown["Person right"].rstrip("%"))


@pytest.mark.slow
def test_a_blind_verdict_moves_trust_on_the_next_night(page, project):
    settings, requested = load_settings(project.config), []
    page.on("request", lambda request: requested.append(request.url))
    with serving(settings) as address:
        assert page.goto(address).status == 403
        page.goto(f"{address}/?token={TOKEN}")
        assert TOKEN not in page.url
        assert page.locator("#period-findings li").count() > 0
        assert page.locator("#trends svg").count() > 2

        follow(page, "Figures")
        page.get_by_label("Period").select_option("2026-01")
        page.get_by_label("Group").select_option(label="sex: F")
        press(page, "Show")
        log = pl.read_csv(project.folder / "logs" / "log.csv")
        women = log.filter(pl.col("decided").str.starts_with("2026-01"), sex="F")
        shown = page.get_by_role("row", name=re.compile("^Selection rate")).locator("td span").all_inner_texts()
        assert shown[:2] == [f"{(women[who] == 'approve').mean():.1%}" for who in ("human", "model")]

        follow(page, "Revisions")
        follow(page, "2026-01, r1")
        assert page.title() == "Decision audit of loans, 2026-01"
        page.go_back()

        case = pl.read_parquet(settings.paths.queue).filter(why="informative").row(0, named=True)
        follow(page, "Review")
        page.get_by_label("Your name").fill("Ada")
        press(page, "Start")
        follow(page, case["case_id"])
        blind = page.locator("main").inner_html()
        assert "Please consider my application." in blind
        assert not any(telling in blind for telling in (case["rationale"], str(case["model_score"]), "informative"))
        page.get_by_label(case["human"]).press("Space")
        press(page, "Save the verdict")
        assert case["rationale"] in page.locator("#decisions").inner_text()
        assert verdicts(settings) == [(case["case_id"], case["human"], 1, "Ada")]

        counted, before = trust(page)
        page.get_by_label("Approve").check()
        press(page, "Record the decision")
        assert "Approved by Ada" in page.get_by_role("status").inner_text()
        assert load_policy(project.folder / ".empath" / "policies" / "trust-v1.json").approved_by == "Ada"

        project.night("2026-02-15")  # with no new rows, so only the verdict can move it
        counted_since, after = trust(page)
        assert (counted, counted_since) == (0, 1)
        assert after > before
    assert all(url.startswith(address) for url in requested)
