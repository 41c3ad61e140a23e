"""The daily series, the index page, and the report's sections on trends and changes."""

import re

import polars as pl
import pytest

from empath_audit.analyses.trends.daily import Days
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.html import render_report
from empath_audit.settings.model import Settings
from support.logs import full_settings, random_log
from support.nights import in_month

VERSION = pl.when(pl.col("decided") < "2026-01-20").then(pl.lit("v1")).otherwise(pl.lit("<b>v2</b>"))
LOG = random_log(2400).with_columns(version=VERSION)


def text(page, key):
    section = re.search(f'<section id="{key}">(.*?)</section>', page, re.DOTALL)[1]
    return " ".join(re.sub(r"<[^>]*>", " ", section).split())


def snapshot(project):
    return pl.read_parquet(project.folder / ".empath/snapshot/daily.parquet")


@pytest.mark.slow
def test_days_add_up_to_the_published_figures_after_a_correction_and_with_overlapping_periods(project):
    project.configure({"model_version": "version"}, periods=["month", "quarter"])
    project.put("1.csv", LOG)
    project.night("2026-02-28")
    project.put("2.csv", LOG.head(100).with_columns(decided=pl.lit("2026-02-02T08:00:00"), sex=pl.lit("f")))
    project.night("2026-02-28")
    daily = snapshot(project).filter(~pl.col("metric").str.starts_with("feed_"))
    identity = ["metric", "subject", "attribute", "group"]
    sums = (
        daily.filter(pl.col("day").dt.month() == 2).drop_nulls("events").group_by(identity).agg(pl.sum("events", "n"))
    )
    figures = pl.read_parquet(project.latest("2026-02") / "metrics.parquet")
    assert sums.join(figures, [*identity, "events", "n"], "semi", nulls_equal=True).height == sums.height == 11
    volume = daily.filter(metric="volume")
    assert dict(volume.group_by("version").agg(pl.sum("n")).rows()) == dict(LOG["version"].value_counts().rows())
    assert volume["day"].min().isoformat() == LOG["decided"][100][:10]


def test_scores_are_banded_down_to_two_digits(project):
    project.configure({"score": {"name": "score", "range": [-5, 900]}})
    project.put("1.csv", LOG.head(7).with_columns(score=pl.Series([0.0, 0.29, 0.299, 0.001234, 1, 857, -1.25])))
    project.night("2026-01-01")
    bands = snapshot(project).filter(metric="score").select("band", "n").rows()
    assert bands == [(-1.3, 1), (0, 1), (0.0012, 1), (0.29, 2), (1, 1), (850, 1)]
    assert "no trend to draw" in (project.output / "index.html").read_text()


@pytest.mark.slow
def test_index_links_every_revision_draws_trends_and_is_left_alone_when_nothing_is_new(project):
    project.configure({"model_version": "version"})
    project.put("1.csv", LOG)
    project.night("2026-02-10")
    project.put("2.csv", LOG.head(50).with_columns(human=pl.lit("approve")))
    project.night("2026-02-10")
    index = project.output / "index.html"
    page, written = index.read_text(), index.stat().st_mtime_ns
    links = set(re.findall(r'(?:href|src)="([^#].*?)"', page))
    assert {f"{folder}/report.html" for folder in ("2026-01/r1", "2026-01/r2", "2026-02/provisional")} <= links
    assert all((project.output / link).is_file() for link in links)
    report = (project.latest("2026-01") / "report.html").read_text()
    for own in (page, report):
        assert "Agreement, by version" in own and "<b>v2" not in own and "<script" not in own
        [trends] = re.findall(r'<section id="trends">.*?</section>', own, re.DOTALL)
        assert trends.count('role="img" aria-label="Line chart by day.') == trends.count("<svg") > 6
        ids = re.findall(r' id="(.*?)"', own)
        assert len(ids) == len(set(ids))
    first = (
        LOG.filter(version="v1")
        .with_row_index()
        .with_columns(human=pl.when(pl.col("index") < 50).then(pl.lit("approve")).otherwise("human"))
    )
    agreement = (first["human"] == first["model"]).mean()
    assert f"v1 2026-01-01 to 2026-01-19 {first.height} decisions {agreement:.1%}" in text(report, "trends")
    project.night("2026-02-10")
    assert index.stat().st_mtime_ns == written


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "days", "step"), [(100, 59, "week"), (9000, 200, "week"), (5, 3, "day")])
def test_sparse_and_long_logs_are_drawn_in_longer_steps(project, rows, days, step):
    project.configure(periods=["year"])
    project.put("1.csv", random_log(rows, days=days))
    project.night("2026-12-31")
    assert f"Line chart by {step}." in (project.latest("2026") / "report.html").read_text()


@pytest.mark.slow
def test_revision_says_what_changed_with_verdicts_first(project):
    january = in_month(LOG, "2026-01")
    project.put("1.csv", january)
    project.night("2026-01-31")
    assert 'id="changes"' not in (project.latest("2026-01") / "report.html").read_text()
    project.put("2.csv", january.filter(sex="F", human="approve").with_columns(human=pl.lit("decline")))
    project.night("2026-01-31")
    changes = text((project.latest("2026-01") / "report.html").read_text(), "changes")
    corrected = january.filter(sex="F", human="approve").height
    assert "takes the place of r1" in changes and f"corrected: {corrected}, from logs/2.csv" in changes
    assert re.search(r"In r1 Now Change Impact ratio People, sex[^−]* 0 [^−]* breach −[01]", changes)


FEW = LOG.gather_every(40)
STRAY = pl.when(id="case-000000").then(pl.lit("1971-01-01T00:00:00")).otherwise("decided")
UNCLASSED = {"classes": ["decline", "approve", "refer"], "positive": None, "favourable": None}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("log", "columns", "top", "expected"),
    [
        (FEW.with_columns(score=0.5), {"human": None, "model": None}, {}, "score"),
        (FEW, {"model": None, "score": None, "outcome": None}, {}, "People chose “approve”"),
        (FEW, {"score": None}, UNCLASSED, "Agreement"),
        (FEW.with_columns(decided=STRAY), {}, {}, "Year by year"),
    ],
    ids=["constant score only", "human only", "no positive class", "stray date"],
)
def test_one_off_audit_draws_what_its_log_allows(project, log, columns, top, expected):
    done = audit_once(Settings.model_validate(full_settings(columns, **top)), frame=log)
    trends = text(render_report(done.content, done.findings), "trends")
    assert expected in trends and not re.search(r"\b(nan|None)\b|“”", trends)


def test_model_counts_a_case_once_however_many_people_judged_it(project):
    log = pl.concat([FEW, FEW.with_columns(reviewer=pl.lit("another"))])
    daily = (
        audit_once(Settings.model_validate(full_settings(key=["case_id", "reviewer"])), frame=log)
        .content.results.detail(Days)
        .counts
    )
    sizes = daily.filter(metric="selection_rate").group_by("subject").agg(pl.sum("n"))
    assert dict(sizes.rows()) == {"human": 2 * FEW.height, "model": FEW.height}
