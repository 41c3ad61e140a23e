"""What the dashboard opens on, and how every page fares in real Chromium."""

import json
import re

import polars as pl
import pytest

from empath_audit.proposals.proposal import read_proposals
from support.browser import LAPTOP, PHONE, browsing, scrolls_sideways, serious_violations
from support.dashboard import TOKEN, Visitor, serving
from support.nights import in_month


def section(page, key):
    return re.search(f'<section id="{key}">(.*?)</section>', page, re.DOTALL)[1]


def test_it_opens_on_the_closed_period_and_each_finding_leads_to_itself(visitor, project):
    visitor.enter()
    page, folder = visitor.get("/").text, project.output / "2026-01/r1"
    answers = json.loads((folder / "answers.json").read_text())["answers"]
    assert re.findall(r'class="chip is-(\w+)"', section(page, "period-answers")) == [own["status"] for own in answers]
    anchors = re.findall(r'href="/published/2026-01/r1/report.html#(.*?)"', section(page, "period-findings"))
    assert anchors == [f"finding-{own['id']}" for own in json.loads((folder / "findings.json").read_text())]
    assert set(anchors) <= set(re.findall(r' id="(.*?)"', (folder / "report.html").read_text()))
    assert "Everyone, 2026-01" in visitor.get("/figures").text
    assert "Provisional." not in page and "Provisional." in visitor.get("/?period=2026-02").text


@pytest.mark.slow
def test_a_breach_that_a_backfill_reveals_shows_whichever_period_is_chosen(visitor, project):
    women = in_month(pl.read_csv(project.folder / "logs/log.csv"), "2026-01").filter(sex="F")
    project.put("log-v2.csv", women.with_columns(model=pl.lit("decline")))
    project.backfill("2026-01-01", "2026-01-31")
    visitor.enter()
    shown = section(visitor.get("/?period=2026-02").text, "revealed")
    assert "Impact ratio of the model by sex is 0 " in shown and "/published/2026-01/r2/report.html#changes" in shown


def test_a_revision_and_a_snapshot_of_the_released_version_claim_nothing(settings, project):
    manifest = project.output / "2026-01/r1/manifest.json"
    listed, status = json.loads(manifest.read_text()), json.loads(settings.paths.status.read_text())
    del listed["outputs"]["answers.json"], listed["outputs"]["findings.json"], status["revealed"]
    for period in status["periods"]:
        del period["limited"]
    manifest.write_text(json.dumps(listed))
    settings.paths.status.write_text(json.dumps(status))
    with serving(settings) as address, Visitor(address) as visitor:
        visitor.enter()
        page = visitor.get("/").text
        assert visitor.get("/revisions").status_code == 200
    assert "has no summary" in section(page, "period-answers") and "chip" not in section(page, "period-answers")
    assert "report.html#" in section(page, "period-findings") and "#finding-" not in page


@pytest.mark.slow
def test_after_back_the_selectors_agree_with_the_page(settings):
    with serving(settings) as address, browsing(back_forward_cache=True) as page:
        page.goto(f"{address}/?token={TOKEN}")
        for path, field, label in (("/figures", "Group", "sex: F"), ("/", "Period", "2026-02, provisional")):
            page.goto(address + path)
            before = page.get_by_label(field, exact=True).input_value(), page.locator("h2").first.inner_text()
            page.get_by_label(field, exact=True).select_option(label=label)
            with page.expect_navigation():
                page.get_by_role("button", name="Show").click()
            assert page.locator("h2").first.inner_text() != before[1]
            page.go_back()
            assert (page.get_by_label(field, exact=True).input_value(), page.locator("h2").first.inner_text()) == before


@pytest.mark.slow
def test_every_page_is_accessible_and_fits_a_phone(settings):
    faults = {}

    def check(name):
        page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
        for size in (LAPTOP, PHONE):
            page.set_viewport_size(size)
            faults[name, size["width"]] = serious_violations(page) + ["scrolls sideways"] * scrolls_sideways(page)

    proposals = [f"/proposals/{proposal.kind}" for proposal in read_proposals(settings)]
    with serving(settings) as address, browsing() as page:
        page.goto(f"{address}/?token={TOKEN}")
        for path in ("/", "/figures", '/figures?group=["sex","F"]', "/revisions", "/proposals", *proposals, "/none"):
            page.goto(address + path)
            check(path)
        page.goto(f"{address}/review")
        page.get_by_label("Your name").fill("Ada")
        page.get_by_label("Show the decisions").check()
        with page.expect_navigation():
            page.get_by_role("button", name="Start").click()
        check("queue")
        with page.expect_navigation():
            page.get_by_role("link", name="Review the next case").click()
        assert page.locator("#decisions").is_visible()
        check("case")
    assert len(proposals) == 4 and {name: found for name, found in faults.items() if found} == {}
