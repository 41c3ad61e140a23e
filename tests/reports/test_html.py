import html
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import polars as pl
import pytest

from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.reports.findings import find
from empath_audit.reports.html import render_report

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # such as a font that lacks a glyph

ORDER = (
    "answers findings question-fairness question-accuracy question-oversight question-log "
    "who-was-right empathy agreement fairness adjusted patterns influence traces ranking calibration tone "
    "rows method limits"
)
NEED_FURTHER_COLUMNS = {"adjusted", "patterns", "influence", "traces", "tone"}


def rendered(content):
    return render_report(content, find(content))


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def section(page, key):
    return re.search(f'<section id="{key}"[^>]*>(.*?)</section>', page, re.DOTALL)[1]


def text(markup):
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL)).split())


def test_a_report_stands_alone_and_its_references_resolve(report, any_log):
    page = report(any_log)
    found = elements(page)
    assert not {"script", "link", "img", "image", "iframe", "object"} & {tag for tag, _ in found}
    ids = [attributes["id"] for _, attributes in found if "id" in attributes]
    assert len(ids) == len(set(ids))
    links = [value for _, attributes in found for name, value in attributes.items() if name.endswith(("href", "src"))]
    assert set(links + re.findall(r"url\((.*?)\)", page)) <= {f"#{name}" for name in ids}
    assert not re.search(r"\b(nan|None|inf)\b|“”", text(page))


def test_every_chart_is_explained_described_and_tabulated(report, any_log):
    page = report(any_log)
    charts = re.findall(r"<figure>(.*?)</figure>\s*(.{17})", page, re.DOTALL)
    assert charts or any_log == "no rows"
    for chart, after in charts:
        assert "How to read it." in chart and "What to do next." in chart
        assert after == '<div class="table'
        alternatives = [
            attributes["aria-label"] for _, attributes in elements(chart) if attributes.get("role") == "img"
        ]
        drawings = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", chart, re.DOTALL)]
        assert len(alternatives) == len(drawings) > 0
        assert all(alternatives)


def test_a_full_log_gets_every_section_in_order_and_the_limits(report):
    page = report("fair")
    assert re.findall(r'<section id="(.*?)"', page) == ORDER.split()
    assert not any("Left out" in section(page, key) for key in set(ORDER.split()) - NEED_FURTHER_COLUMNS)
    assert "No figure here shows that a model feels or understands anything" in text(section(page, "limits"))


def test_the_same_input_gives_the_same_bytes_in_threads(content, report):
    expected = report("no human")
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(rendered, [content("no human")] * 2)) == [expected] * 2


@pytest.mark.parametrize(
    ("name", "key", "setting"),
    [
        ("no outcome", "who-was-right", "columns.outcome"),
        ("no outcome", "calibration", "columns.outcome"),
        ("no human", "agreement", "columns.human"),
        ("no human", "ranking", "columns.human"),
        ("human only", "empathy", "columns.model"),
        ("no score", "ranking", "columns.score"),
        ("no groups", "fairness", "groups"),
        ("no favourable", "fairness", "favourable"),
        ("many classes", "fairness", "positive"),
        ("twenty scores", "calibration", "probability: true"),
    ],
)
def test_what_is_left_out_names_the_setting_that_switches_it_on(report, name, key, setting):
    omissions = re.findall(r'<p class="omission">.*?</p>', section(report(name), key))
    assert any(f"<code>{setting}</code>" in omission for omission in omissions)


def test_the_rules_that_were_applied_are_printed(report):
    method = text(section(report("twenty scores"), "method"))
    assert "not treated as a probability. A score above 9 counts as “hire”, so exactly 9 counts as “reject”." in method
    assert "Positive class “hire”" in method and "Favourable class “hire”" in method and "Time zone UTC" in method


def test_merged_score_bands_keep_their_rows(content, report):
    table = text(section(report("twenty scores"), "agreement").split("Agreement and rows")[-1])
    lowest = (
        content("twenty scores")
        .results.detail(ScoreTables)
        .agreement_by_band.filter(pl.col("group").is_null(), pl.col("high") <= 1)
    )
    agreed, n = lowest.select(pl.sum("agreed", "n")).row(0)
    assert re.search(f"Group 0–1 2–3 .* 18–19 Everyone {agreed / n:.1%} {n} ", table)


def test_users_text_stays_text(report):
    page = report("awkward names")
    assert "<b>$yes$" not in page and "<i>" not in page
    assert "<code>c</code>" not in page
    drawn = {html.unescape(label) for label in re.findall(r"<text [^>]*>(.*?)</text>", page)}
    assert {"<script>alert(1)</script>", "$x_1$ & \\frac{a", "汉族和其他民族"} <= drawn
    assert "A very long name, " * 6 + "indeed" in text(section(page, "fairness"))


def test_zero_undefined_and_small_samples_look_different(report):
    assert ' class="ok"><span>0%</span>' in report("nobody hired")
    assert ' class="undefined"><span>undefined</span>' in report("nobody hired")
    assert ' class="small_sample"><span>0%</span>' in report("one row")


def test_a_withheld_figure_shows_no_number_even_if_its_row_holds_one(content):
    given = content("no favourable")
    hide = pl.col("group").eq_missing("F")
    figures = given.results.figures.with_columns(
        status=pl.when(hide).then(pl.lit("withheld")).otherwise("status"),
        value=pl.when(hide).then(0.987654).otherwise("value"),
        n=pl.when(hide).then(424_242).otherwise("n"),
    )
    bands = given.results.detail(ScoreTables).agreement_by_band.with_columns(pl.when(~hide).then(pl.col("n", "agreed")))
    details = (replace(given.results.detail(ScoreTables), agreement_by_band=bands),)
    page = rendered(replace(given, results=replace(given.results, figures=figures, details=details)))
    assert "98.8%" not in page and "424,242" not in page
    for key in ("agreement", "fairness"):
        assert ' class="withheld">' in section(page, key) and "withheld</text>" in section(page, key)


def test_figures_that_hold_for_observed_outcomes_only_are_labelled(report):
    accuracy = text(section(report("selective"), "who-was-right"))
    assert re.search(r"Accuracy [\d.]+%†", accuracy)
    assert re.search(r"Selection rate: chose “hire” [\d.]+% ", accuracy)
    assert "More rows of this kind will not decide it" in accuracy
    assert "†" not in report("fair")


def test_divergence_and_the_index_stand_beside_what_they_hide(report):
    tables = [text(table) for table in re.findall(r"<table.*?</table>", section(report("fair"), "empathy"), re.DOTALL)]
    assert re.search(r"Empathic Divergence −?\d.* Accuracy difference −?\d", tables[0])
    assert "Empathy Index People's accuracy Model's accuracy People's gap Model's gap" in tables[1]
    assert "undefined" not in tables[1]


def test_many_groups_are_cut_to_the_largest_and_those_that_stand_out(report):
    fairness = section(report("many groups"), "fairness")
    assert re.search(r"\d+ of 200 groups are shown.*metrics\.csv", fairness)
    assert ">town 7</text>" in fairness
    assert fairness.count("<tr ") < 80


def test_row_accounting_shows_quarantine_by_group(content, report):
    rows = content("uneven quarantine").accounting.rows
    shown = text(section(report("uneven quarantine"), "rows"))
    assert re.search(f"sex: F [\\d,]+ {rows.quarantined} [\\d.]+% sex: M [\\d,]+ 0 0%", shown)


def test_a_blocked_file_is_named_with_its_remedy(one_file_blocked):
    [blocked] = [source for source in one_file_blocked.accounting.inputs if source.status == "blocked"]
    shown = section(rendered(one_file_blocked), "rows")
    assert " ".join(blocked.message.split()) in text(re.sub("</?code>", "`", shown))


def test_caveats_warnings_and_the_synthetic_label_are_shown(content, report):
    given = content("human only")
    page = rendered(
        replace(
            given,
            synthetic=True,
            results=replace(given.results, caveats=("A caveat.",)),
            accounting=replace(given.accounting, warnings=("A warning.",)),
        )
    )
    assert "A warning. A caveat." in text(section(page, "question-log"))
    assert "This log is made up" in page and "SYNTHETIC DATA" in page
    assert "Synthetic data" not in report("human only")
