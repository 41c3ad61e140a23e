"""The report as a reader meets it in Chromium: on a laptop, on a phone and on paper."""

import re
import shutil
from datetime import date

import pytest

from empath_audit.cli.demo.lending import write_log
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.settings.load import load_settings
from support.browser import LAPTOP, PHONE, browsing, scrolls_sideways, serious_violations
from support.reading import lengths, printed

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")


@pytest.fixture(scope="module")
def page():
    with browsing() as page:
        yield page


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    settings = load_settings(write_log(tmp_path_factory.mktemp("demo")))
    return run_cycle(settings, None, date(2026, 3, 31)).latest.report.read_text()


@pytest.fixture
def opened(page, demo, report, tmp_path):
    def show(name, size=LAPTOP):
        (tmp_path / "report.html").write_text(demo if name == "demo" else report(name))
        page.set_viewport_size(size)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return show


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "many groups", "six disparities"])
def test_it_is_read_in_five_minutes(opened, tmp_path, name):
    first_screen, before_appendix, pages = lengths(opened(name), tmp_path / "report.pdf")
    assert 80 < first_screen <= 250 and first_screen < before_appendix <= 2500 and pages <= 8


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("name", ["demo", "six disparities"])
def test_the_answers_fill_the_first_screen_and_print_with_the_findings_on_one_page(opened, tmp_path, name, paper):
    page = opened(name)
    box = page.locator("#answers").bounding_box()
    assert box["y"] + box["height"] <= LAPTOP["height"]
    first, second, *_ = printed(page, tmp_path / "report.pdf", paper)
    assert "Can this log be trusted?" in first and "cautious end" in first and "1 Is anyone treated worse?" in second


@pytest.mark.slow
def test_a_link_opens_the_appendix_which_prints_only_when_asked_with_its_page_numbers(opened, tmp_path):
    page, pdf = opened("biased people"), tmp_path / "report.pdf"
    short = printed(page, pdf)
    page.get_by_role("link", name="See the evidence").first.click()
    target = page.locator("td:target")
    assert target.is_visible() and 0 < target.bounding_box()["y"] < LAPTOP["height"]
    assert printed(page, pdf) == short and "Row accounting" not in " ".join(short)

    page.get_by_label("Print the appendix too").check()
    whole = printed(page, pdf)
    number = re.search(r"Row accounting (A\d+)-1", whole[len(short)])[1]
    [there] = [text for text in whole if text.endswith(f"Page {number}-1")]
    assert there.startswith(f"{number} Row accounting")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "awkward names"])
def test_it_fits_a_phone_and_passes_axe(opened, name):
    page = opened(name, PHONE)
    page.locator("#appendix > summary").click()
    assert not scrolls_sideways(page)
    assert serious_violations(page) == []
