"""The first page's comparison with the period before, and its export."""

import json
import shutil
import subprocess

import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.pipeline.cycle import Steps, run_cycle
from empath_audit.reports.summary.answer import read_answers
from empath_audit.settings.load import load_settings
from support.logs import figure, random_log
from support.nights import Project


def worsening(folder):
    """From February, people turn down every second woman."""
    project, log = Project(folder, system="#loans <b>"), random_log(4000)
    unfair = pl.col("decided").str.starts_with("2026-02") & (pl.col("sex") == "F") & (pl.int_range(pl.len()) % 2 == 0)
    project.put("log.csv", log.with_columns(human=pl.when(unfair).then(pl.lit("decline")).otherwise("human")))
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
