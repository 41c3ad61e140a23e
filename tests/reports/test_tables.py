"""What the tables of a report show, leave out and say, on paper and on a phone."""

import re
from dataclasses import replace
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from empath_audit.analyses.trends.daily import Days
from empath_audit.monitoring.breaches import check_limits
from empath_audit.pipeline.one_off import audit_once
from empath_audit.pipeline.restatement import compare
from empath_audit.reports import sections
from empath_audit.reports.blocks import Chart, Section, Text
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.exports.parts import Parts
from empath_audit.reports.fairness import ends
from empath_audit.reports.findings import find
from empath_audit.reports.html import render_report
from empath_audit.reports.record import changes
from empath_audit.reports.trends import section as trends
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.browser import LAPTOP, PHONE, browsing, scrolls_sideways, serious_violations

DECIDERS = {name: name for name in ("human", "model", "outcome")}
LUCK, GOOD = pl.col("luck"), pl.col("outcome") == "hire"
TOWNS = [f"town {number:02}" for number in range(40)]
#: The smallest towns: six that people turn down, three where the model misses good cases, two held back in one job.
REFUSED, MISSED, HELD_BACK = TOWNS[:6], TOWNS[6:9], TOWNS[9:11]


def log_of(rows, **groups):
    """Both are right in 90% of cases, whatever the group."""
    random = np.random.default_rng(0)
    outcome = random.random(rows) < 0.7
    calls = {"human": outcome ^ (random.random(rows) < 0.1), "model": outcome ^ (random.random(rows) < 0.1)}
    return pl.DataFrame(
        {
            **{name: random.choice(names, rows) for name, names in (groups or {"sex": ["F", "M"]}).items()},
            **{name: np.where(own, "hire", "reject") for name, own in (calls | {"outcome": outcome}).items()},
            "score": (calls["model"] + random.random(rows)) / 2,
            "luck": random.random(rows),
            "day": [date(2026, 1, 1) + timedelta(int(days)) for days in random.integers(0, 28, rows)],
        }
    )


def put(log, column, value, *conditions):
    return log.with_columns(pl.when(*conditions).then(pl.lit(value)).otherwise(column).alias(column))


def audited(log, **changed):
    given = {"system": "hiring", "classes": ["reject", "hire"], "positive": "hire", "favourable": "hire"}
    given |= {"columns": DECIDERS, "groups": ["sex"]} | changed
    settings = validate(Settings, {key: value for key, value in given.items() if value is not None}, "settings")
    return audit_once(settings, frame=log).content


def built(content):
    return {section.key: section for section in sections.build(Evidence(content))}


def words_of(table):
    return " ".join(" ".join([cell.text, *cell.details]) for row in table.rows for cell in row)


def table_of(section, caption):
    [table] = (table for table in section.tables if table.caption.startswith(caption))
    return table


def cautions(section):
    return [block.text for block in section.blocks if isinstance(block, Text) and block.caution]


@pytest.fixture(scope="module")
def towns():
    log, town = log_of(40_000, town=TOWNS[:11] * 2 + TOWNS[11:] * 3, job=["clerk", "driver"]), pl.col("town")
    log = put(log, "human", "reject", town.is_in(REFUSED), LUCK < 0.7)
    log = put(log, "model", "reject", town.is_in(MISSED), GOOD, LUCK < 0.25)
    log = put(log, "model", "hire", town.is_in(MISSED), ~GOOD, LUCK < 0.65)  # so their rate of hiring is the usual one
    log = put(log, "human", "reject", town.is_in(HELD_BACK), pl.col("job") == "clerk", LUCK < 0.6)
    columns = DECIDERS | {"score": {"name": "score", "range": [0, 1]}}
    limits = {"impact_ratio": 0.8, "tpr_gap": 0.1}
    return audited(log, columns=columns, groups=["town"], strata=["job"], limits=limits)


@pytest.fixture(scope="module")
def town_sections(towns):
    return built(towns)


def test_no_table_or_chart_by_group_cuts_a_group_in_breach_and_each_says_that_it_is_cut(towns, town_sections):
    export = Section("groups", "", Parts(SimpleNamespace(content=towns)).groups())
    parts = [*town_sections.values(), export]
    tables = [
        own for part in parts for own in part.tables if any("town " in row[0].text + row[1].text for row in own.rows)
    ]
    tables = [own for own in tables if not own.caption.startswith("Every confirmed")]
    assert len(tables) >= 7
    for table in tables:
        assert all(town in words_of(table) for town in TOWNS[:11]), table.caption
        assert not all(town in words_of(table) for town in TOWNS)
        assert any("metrics.csv" in note and "in breach" in note for note in table.notes), table.caption
    charts = [own for part in parts for own in part.blocks if isinstance(own, Chart) and own.tables[0] in tables]
    assert len(charts) >= 3
    for chart in charts:
        assert "in breach" in chart.shows
        assert all(town in panel.svg for panel in chart.panels for town in TOWNS[:11])


def test_every_group_in_breach_within_a_stratum_has_a_row(towns, town_sections):
    rows = towns.results.figures.filter(verdict="breach", metric="impact_ratio").drop_nulls(["stratum", "group"])
    expected = set(rows.select("stratum", "subject", "group").rows())
    assert {("clerk", "human", town) for town in REFUSED + HELD_BACK} <= expected
    table = table_of(town_sections["adjusted"], "Within each stratum")
    shown = [(row[0].text, row[2].figure.subject, row[2].figure.group) for row in table.rows]
    assert expected <= set(shown) and len(shown) == len(set(shown))


@pytest.fixture(scope="module")
def women_missed():
    return audited(put(log_of(3000), "human", "reject", pl.col("sex") == "F", LUCK < 0.5), limits={"tpr_gap": 0.05})


def test_a_gap_has_one_name_and_says_who_is_worse_off(women_missed):
    table = table_of(built(women_missed)["fairness"], "Widest raw differences")
    told = {row[0].text: row[1].details[0] for row in table.rows}
    missed = "orse off: “F” (wrongly given “reject” more often than “M”)"
    assert told["True positive rate gap"] == told["Equalized odds gap"] == f"w{missed}"
    assert told["Accuracy gap"] == "worse off: “F” (decided wrongly more often than “M”)"
    assert all("perhaps by chance" in row[2].details[0] for row in table.rows if row[0].text == "Accuracy gap")
    assert any("the true positive rate gap is" in finding.sentence for finding in find(women_missed))
    alerts = [own.sentence for own in check_limits(women_missed, "2026-01", True) if own.verdict == "breach"]
    assert any(own.startswith("True positive rate gap of people") and f"W{missed}." in own for own in alerts)


@pytest.mark.parametrize(
    ("favourables", "metric", "worse"),
    [((0,), "tpr_gap", "M"), ((0,), "selection_rate_gap", "M"), ((), "tpr_gap", "F"), ((), "selection_rate_gap", None)],
)
def test_who_is_worse_off_follows_from_what_a_person_would_want(women_missed, favourables, metric, worse):
    figures = Evidence(women_missed).figures
    design = replace(women_missed.design, favourable=favourables[0] if favourables else None)
    assert design.favourables == favourables
    found = ends.ends(design, figures, figures.get(metric, "human", "sex"))
    assert (found and found.worse) == worse


def on_outcomes(content):
    return [finding for finding in find(content) if finding.metric == "outcome_coverage"]


def test_few_outcomes_are_a_finding_and_a_caution_beside_the_figures_that_rest_on_them(women_missed):
    content = audited(put(log_of(3000), "outcome", None, pl.int_range(pl.len()) >= 210))
    [finding] = on_outcomes(content)
    assert (finding.topic, finding.severity, finding.section) == ("few_outcomes", "warning", "rows")
    assert "Only 7.0% of the decisions of people have an outcome that counts (210 of 3,000)" in finding.sentence
    shown = built(content)
    assert all(finding.sentence in cautions(shown[key]) for key in ("who-was-right", "fairness"))
    assert not cautions(shown["method"])
    assert not on_outcomes(women_missed) and not cautions(built(women_missed)["fairness"])


def test_selective_outcomes_are_told_once_and_marked_in_trends():
    log = put(log_of(3000), "outcome", None, LUCK > 0.3)
    content = audited(log, columns=DECIDERS | {"decided_at": "day"}, outcome_observed_when="hire")
    assert [finding.topic for finding in on_outcomes(content)] == ["selective_outcomes"]
    daily = content.results.detail(Days).counts
    for blocks in (built(content)["trends"].blocks, trends.blocks(daily, "“hire”", 30)):  # the report and the index
        [chart] = (block for block in blocks if isinstance(block, Chart))
        [table] = chart.tables
        marked = {name for name, cell in zip(table.columns, table.rows[0], strict=True) if cell.text.endswith("†")}
        assert marked == {"People's accuracy", "Model's accuracy"}
        assert any(note.startswith("†") for note in table.notes)
        assert [panel.title[:8] for panel in chart.panels if "†" in panel.title] == ["Accuracy"]


def test_a_trend_without_rates_counts_its_rows():
    log = log_of(200).with_columns(human=(LUCK * 27).round(), model=(pl.col("score") * 27).round())
    columns = {"human": "human", "model": "model", "decided_at": "day"}
    unclassed = dict.fromkeys(("classes", "positive", "favourable"))
    content = audited(log, columns=columns, scale={"min": 0, "max": 27}, **unclassed)
    [table] = trends.section(Evidence(content)).tables
    assert table.columns == ["Days", "Decisions"]
    assert sum(row[1].digits for row in table.rows) == 200


def test_what_changed_opens_with_breaches_and_then_the_headline_figures(women_missed):
    fair = audited(log_of(3000), limits={"tpr_gap": 0.05})

    def restated(before, after):
        earlier = SimpleNamespace(number=1, figures=before.results.figures)
        restatement = compare(earlier, after.results.figures, ("Rows were corrected.",))
        return changes.section(Evidence(replace(after, restatement=restatement)))

    section = restated(fair, women_missed)
    opening, breaches, headlines = section.blocks[:3]
    assert "It reveals a breach by sex" in opening.text and "is gone" not in opening.text
    assert len(breaches.rows) == women_missed.results.figures.filter(verdict="breach").height
    assert "worse off: “F”" in words_of(breaches)
    moved = [(row[2].figure.metric, row[2].figure.subject) for row in headlines.rows]
    assert {("favourable_rate", "human"), ("accuracy", "human"), ("agreement", "pair")} <= set(moved)
    assert moved[0] == ("impact_ratio", "human") and ("accuracy", "model") not in moved
    assert "A breach is gone by sex" in restated(women_missed, fair).blocks[0].text


@pytest.mark.slow
def test_tables_fit_a_phone_a_laptop_and_paper_whatever_the_names_and_stay_tables():
    names = ["x" * 200, "汉族和其他民族" * 28, "A long name, " * 15 + "indeed"]
    attribute, yes = "a" * 60, "h" * 60
    log = put(log_of(1500, **{attribute: names}), "human", "reject", pl.col(attribute) == names[0], LUCK < 0.6)
    log = log.with_columns(
        pl.col(*DECIDERS).replace("hire", yes), job=(pl.col("day").dt.day() % 2).cast(str) + "j" * 99
    )
    columns = DECIDERS | {"score": {"name": "score", "range": [0, 1]}, "decided_at": "day"}
    content = audited(
        log, columns=columns, groups=[attribute], strata=["job"], classes=["reject", yes], positive=yes, favourable=yes
    )
    overflowing = """[...document.querySelectorAll('.table .scroll')]
        .filter(own => own.scrollWidth > own.clientWidth + 1).map(own => own.ariaLabel.slice(0, 40))"""
    with browsing() as page:
        page.set_content(render_report(content, find(content)))
        page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
        page.check("#print-appendix")
        for media, size in (("print", {"width": 673, "height": 986}), ("screen", LAPTOP), ("screen", PHONE)):
            page.emulate_media(media=media)
            page.set_viewport_size(size)
            assert page.locator(".table:visible").count() > 30
            assert (page.evaluate(overflowing), scrolls_sideways(page)) == ([], False), (media, size)
        cards = page.locator("#fairness .stack").first
        assert cards.locator("tbody tr").first.evaluate("own => getComputedStyle(own).display") == "grid"
        assert re.search(r'- table .*- columnheader "Group".*- rowheader .*- cell ', cards.aria_snapshot(), re.DOTALL)
        assert serious_violations(page) == []
