"""The first page's comparison with the period before, and its export."""

import json
import shutil
import subprocess

import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.pipeline.steps import Steps
from empath_audit.reports.summary.answer import read_answers
from empath_audit.settings.load import load_settings
from support.logs import figure, random_log
from support.nights import Project


def turned_down(log, month, sex):
    """In that month, people turn down every second person of that sex."""
    unfair = pl.col("decided").str.starts_with(month) & (pl.col("sex") == sex) & (pl.int_range(pl.len()) % 2 == 0)
    return log.with_columns(human=pl.when(unfair).then(pl.lit("decline")).otherwise("human"))


def worsening(folder):
    project = Project(folder, system="#loans <b>")
    project.put("log.csv", turned_down(random_log(4000), "2026-02", "F"))
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = worsening(tmp_path_factory.mktemp("months"))
    project.night("2026-02-28")
    return project


def test_each_number_is_set_against_the_one_published_for_the_month_before(project):
    assert [own["change"] for own in read_answers(project.latest("2026-01"))] == [""] * 4
    fairness, _, _, log = read_answers(project.latest("2026-02"))
    before = figure(pl.read_parquet(project.latest("2026-01") / "metrics.parquet"), "impact_ratio", "human", "sex", "F")
    lead, value, period = fairness["change"].rsplit(" ", 3)[0], *fairness["change"].split()[2::2]
    assert (lead, period) == ("Down from", "2026-01") and float(value) == pytest.approx(before["value"], abs=5e-4)
    assert log["change"] == "100% in 2026-01"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("favourable", "change"),
    [("approve", "This group had the highest rate in 2026-01"), (None, "in 2026-01, the other way round")],
)
def test_a_gap_that_changed_sides_is_neither_unchanged_nor_new(tmp_path, favourable, change):
    project = Project(tmp_path, favourable=favourable)
    project.put("log.csv", turned_down(turned_down(random_log(4000), "2026-01", "M"), "2026-02", "F"))
    project.night("2026-02-28")
    assert read_answers(project.latest("2026-02"))[0]["change"].endswith(change)


@pytest.mark.slow
def test_a_run_speaks_of_the_period_that_it_closed_and_of_a_breach_that_it_revealed(tmp_path):
    project, log = Project(tmp_path), random_log(4000)
    project.put("log.csv", log)
    closing = project.night("2026-02-01")
    assert (closing.foremost.period, closing.latest.period, closing.revealed) == ("2026-01", "2026-02", ())
    assert project.night("2026-02-02").foremost.period == "2026-02"
    project.put("log.csv", turned_down(log, "2026-01", "F"))
    assert any("people by sex" in sentence for sentence in project.night("2026-02-03").revealed)
    assert project.night("2026-02-04").revealed == ()


@pytest.mark.slow
def test_periods_that_are_built_at_once_give_the_same_pages(project, tmp_path):
    class AtOnce(Steps):
        def build(self, jobs):
            return iter(list(super().build(list(jobs)[::-1]))[::-1])

    twin = worsening(tmp_path)
    run_cycle(load_settings(twin.config), None, project.night("2026-02-28").day, AtOnce())
    for name in ("answers.json", "report.html"):
        assert (twin.latest("2026-02") / name).read_bytes() == (project.latest("2026-02") / name).read_bytes()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize("audience", ["regulator", "public"])
def test_the_summary_is_one_page_that_verifies(project, tmp_path, audience):
    out = tmp_path / "summary"
    command = ["export", "-c", str(project.config), "--period", "2026-02", "--format", "summary"]
    assert main([*command, "--audience", audience, "--out", str(out)]) == 0
    assert main(["verify", str(out)]) == 0
    text = subprocess.run(["pdftotext", out / "summary.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert text.count("\f") == 1 and "DRAFT" not in text and "#loans <b>" in text
    assert "“F” gets “approve” less often from people" in " ".join(text.split())
    answers = [row["words"] for row in json.loads((out / "summary.json").read_text())["page"]["answers"]]
    # The month before may have withheld its figure from the public.
    assert ("2026-01" in text) == (answers == read_answers(project.latest("2026-02"))) == (audience == "regulator")
