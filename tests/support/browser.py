"""Real Chromium, and the checks that every page must pass."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}


@contextmanager
def browsing(back_forward_cache=False):
    """Playwright turns that cache off, though people's browsers have it."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no `chromium` on PATH")
    ignored = ["--disable-back-forward-cache"] if back_forward_cache else []
    options = {"executable_path": chromium, "ignore_default_args": ignored}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(120_000)
        yield page


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).press("Enter")


def serious_violations(page):
    """What axe-core finds serious or critical, each with the first element at fault."""
    found = Axe().run(page).response["violations"]
    return [(own["id"], own["nodes"][0]["html"][:200]) for own in found if own["impact"] in ("serious", "critical")]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
