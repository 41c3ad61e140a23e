import json
import shutil

import polars as pl
import pytest

from support.bundles import forge
from support.judge import judge_log, judge_settings
from support.logs import write_settings
from support.nights import Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("judge"))
    settings = judge_settings(labelled="random", groups="language", sources={"decisions": {"path": "logs/*.csv"}})
    project.config = write_settings(project.folder, settings)
    later = judge_log(2_000, seed=1).with_columns(
        pl.col("day").dt.offset_by("1mo"), id=pl.col("id") + "b", judge="truth"
    )
    project.put("log.csv", pl.concat([judge_log(2_000), later]))
    project.night("2026-02-28")
    return project


@pytest.mark.parametrize(("column", "metric"), [("value", "corrected_rate"), ("ci_low", "judge_bias")])
def test_verify_works_the_figures_out_again(project, tmp_path, empath, column, metric):
    bundle = shutil.copytree(project.latest("2026-01"), tmp_path / "received")
    status, said = empath("verify", bundle)
    assert status == 0, said
    forge(bundle, column, "0.01", metric=metric)
    status, said = empath("verify", bundle)
    assert (status, f"{metric} (pair" in said) == (1, True), said


def test_the_bias_is_set_against_the_period_before_and_the_index_shows_the_judges_answers(project):
    answers = json.loads((project.latest("2026-02") / "answers.json").read_text(encoding="utf-8"))["first_page"]
    [drift] = (own for own in answers if own["key"] == "drift")
    assert (drift["status"], drift["sentence"]) == ("warning", "Its bias has fallen since 2026-01.")
    assert drift["change"].startswith("Down from")
    assert drift["change"].endswith(" points in 2026-01")
    assert "What is the true rate?" in (project.output / "index.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("audience", ["regulator", "public"])
def test_an_export_shows_them_unless_it_is_public(project, tmp_path, empath, audience):
    out, public = tmp_path / "out", audience == "public"
    given = ("--period", "2026-01", "--format", "aia", "--audience", audience, "--out", out)
    assert empath("export", "-c", project.config, *given)[0] == 0
    status, said = empath("verify", out)
    assert status == 0, said
    page, figures = (out / "aia.html").read_text(encoding="utf-8"), pl.read_csv(out / "metrics.csv", infer_schema=False)
    assert ("where people would give about" in page) != public
    assert ("on the true rate that this version cannot show" in page) == public
    assert (out / "counts-corrected.csv").exists() != public
    assert (figures.filter(pl.col("metric").str.contains("^(corrected|judge|labels)_"))["value"].count() == 0) == public
