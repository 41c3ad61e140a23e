"""New York's export of a hiring funnel whose tool is unfair in one job category."""

import json
import subprocess
import zipfile
from dataclasses import replace

import polars as pl
import pytest
import yaml

from empath_audit.cli import main
from empath_audit.cli.demo.hiring import JOBS, UNFAIR_JOB, hiring_log
from empath_audit.reports.exports.nyc.counts import PeopleCounts
from empath_audit.reports.exports.nyc.notices import DUTIES
from support.hiring import DECLARATIONS, NYC, hiring_settings
from support.logs import write_settings
from support.nights import Project

LOG = hiring_log(6_000, knock_out=True)
LEFT_OUT = "application-000007"
REACHED = LOG.filter(pl.col("id") != LEFT_OUT).drop_nulls("screen")
SOURCES = {"decisions": {"path": "logs/*.csv", "query": f"select * from log where id <> '{LEFT_OUT}'"}}
EXPLAINED = NYC | {"data_restriction": "One record was made by the vendor to test the form, and is no applicant's."}


def employer(folder, log, **top):
    project = Project(folder)
    top = {"sources": SOURCES, "declarations": "declarations.yaml", "periods": ["quarter"]} | top
    write_settings(folder, hiring_settings(knock_out=True, **top))
    (folder / "declarations.yaml").write_text(yaml.safe_dump({"nyc": NYC}))
    project.put("log.csv", log)
    project.night("2026-04-01")
    return project


def export(project, name, audience, declared):
    (project.folder / "declarations.yaml").write_text(yaml.safe_dump(DECLARATIONS | {"nyc": declared}))
    out = project.folder / name
    flags = ["--period", "2026-Q1", "--format", "nyc-ll144", "--audience", audience, "--out", str(out)]
    assert main(["export", "-c", str(project.config), *flags]) == 0
    assert main(["verify", str(out)]) == 0
    return out


def pages(out):
    text = subprocess.run(["pdftotext", out / "nyc-ll144.pdf", "-"], capture_output=True, text=True, check=True).stdout
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def document(out):
    return json.loads((out / "nyc-ll144.json").read_bytes())


def women_over_men(rows, selected=pl.col("screen") == "pass"):  # noqa: B008
    rates = dict(rows.with_columns(selected=selected).group_by("sex").agg(pl.mean("selected")).rows())
    return rates["Female"] / max(rates["Male"], rates["Female"])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return employer(tmp_path_factory.mktemp("funnel"), LOG)


@pytest.fixture(scope="module")
def filed(project):
    """The restriction is not explained, and no duty of notice is answered."""
    return export(project, "filed", "regulator", {key: text for key, text in NYC.items() if key not in DUTIES})


@pytest.fixture(scope="module")
def posted(project):
    return export(project, "posted", "public", EXPLAINED)


def test_the_unfair_categorys_ratio_is_on_the_first_three_pages(filed):
    within, pooled = women_over_men(REACHED.filter(job=UNFAIR_JOB)), women_over_men(REACHED)
    assert within < 0.8 < pooled
    front = " ".join(pages(filed)[:3])
    assert f"In job “{UNFAIR_JOB}”, the selection rate of Female applicants is {within:.3f} times the highest" in front
    assert "Pooling hides an impact ratio under 0.8" in front
    assert f"Pooled, that ratio is {pooled:.3f}." in front
    assert "clearly hides one in" not in front


def test_each_stratum_has_the_figures_of_its_own_rows_at_the_tools_stage(filed):
    figures = pl.read_csv(filed / "metrics.csv", infer_schema_length=None)
    assert set(figures["subject"]) == {"stage:screen"}
    above = pl.col("score") > pl.median("score")
    for job in (None, *JOBS):
        rows = REACHED.filter(job=job) if job else REACHED
        own = figures.filter(pl.col("stratum").eq_missing(job), group="Female")
        values = dict(own.select("metric", "value").rows())
        assert set(own["n"]) == {rows.filter(sex="Female").height}
        assert values["ll144_selection_impact_ratio"] == pytest.approx(women_over_men(rows))
        assert values["ll144_scoring_impact_ratio"] == pytest.approx(women_over_men(rows, above))
    text = " ".join(pages(filed))
    assert all(f"{job}: selection and scoring rates" in text for job in JOBS)
    assert f"{REACHED.height:,} reached it and {LOG.height - 1 - REACHED.height:,} did not, having been refused" in text


def test_an_unexplained_restriction_makes_a_draft_and_unanswered_notices_do_not(filed):
    assert [own["key"] for own in document(filed)["missing"]] == ["nyc.data_restriction"]
    text = " ".join(pages(filed))
    assert "A query left out 1 row of the 6,000 read" in text
    assert f"keeps only rows where id is not “{LEFT_OUT}”" in text
    assert text.count("Not answered") == len(DUTIES)


def test_the_posted_summary_holds_what_the_rule_lists_on_two_pages(posted):
    assert len(pages(posted)) <= 2
    assert not document(posted)["draft"]
    women = REACHED.filter(sex="Female")
    rate, unknown = (women["screen"] == "pass").mean(), REACHED["sex"].null_count()
    demanded = [EXPLAINED[key] for key in ("audit_date", "distribution_date", "data_source", "data_restriction")]
    demanded += [f"{women.height:,}", f"{rate:.1%}", f"{women_over_men(REACHED):.3f}", f"sex is unknown: {unknown}."]
    html = (posted / "nyc-ll144.html").read_text(encoding="utf-8").replace("&#39;", "'")
    for text in (" ".join(pages(posted)), html):
        assert [own for own in demanded if own not in text] == []
    tables = [own for part in document(posted)["sections"] for own in part["blocks"] if own["kind"] == "table"]
    assert [len(own["rows"]) for own in tables] == [2, 7, 14]
    assert all({"Selection rate", "Scoring rate"} < set(own["columns"]) for own in tables)


def test_no_file_of_the_posted_summary_volunteers_more(posted):
    with zipfile.ZipFile(posted / "nyc-ll144.xlsx") as book:
        texts = [book.read("xl/sharedStrings.xml").decode(), *pages(posted)]
    texts += [
        path.read_text(encoding="utf-8") for path in posted.iterdir() if path.suffix in (".csv", ".json", ".html")
    ]
    for word in (*JOBS, LEFT_OUT, "ignificant", "stage:interview", NYC["auditor"], NYC["notice_method"]):
        assert not any(word in text for text in texts), word
    assert sorted(path.name for path in posted.glob("*.csv")) == ["counts.csv", "metrics.csv"]
    counts, figures = (pl.read_csv(posted / name) for name in ("counts.csv", "metrics.csv"))
    assert set(counts["table"]) == {"sex", "race/ethnicity", "sex & race/ethnicity"}
    assert counts["median"].count() == figures["ci_low"].count() == figures["ci_high"].count() == 0


@pytest.mark.slow
def test_an_earlier_releases_counts_outlast_an_erasure_and_say_what_they_lack(tmp_path, monkeypatch, capsys):
    count = PeopleCounts.count
    with monkeypatch.context() as earlier:
        earlier.setattr(
            PeopleCounts,
            "count",
            lambda self, con, design, declared: count(self, con, replace(design, stages=(), strata=()), declared),
        )
        project = employer(tmp_path, LOG[::20], groups=["sex"])
    assert main(["erase", "-c", str(project.config), "--case", "application-000020", "--yes"]) == 0
    filed, posted = (" ".join(pages(export(project, own, own, NYC))) for own in ("regulator", "public"))
    assert all("do not audit the tool's stage “screen”" in text for text in (filed, posted))
    assert "There are no tables by “job”" in filed
    assert "own stage is audited" not in filed
    assert "those who reached" not in posted
    assert "come from an earlier release" in capsys.readouterr().out
