import polars as pl
import pytest

from support.leniency import planted
from support.nights import Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    log = planted(0, 1000, n=3000, length_bias=True).drop("truth").rename({"judge": "model", "day": "decided"})
    top = {"classes": ["fail", "pass"], "positive": "pass", "favourable": "pass", "groups": [], "labelled": "random"}
    made = Project(
        tmp_path_factory.mktemp("judge"),
        dict.fromkeys(("score", "outcome", "reviewer")),
        features=["length", "topic"],
        **top,
    )
    made.put("log.csv", log)
    made.night("2026-02-01")
    return made


@pytest.mark.slow
@pytest.mark.parametrize("audience", ["regulator", "public"])
def test_an_export_shows_the_trend_and_a_public_one_nothing_of_any_feature(project, tmp_path, empath, audience):
    out, shown = tmp_path / "out", audience == "regulator"
    given = ("--period", "2026-01", "--format", "aia", "--audience", audience, "--out", out)
    assert empath("export", "-c", project.config, *given)[0] == 0
    status, said = empath("verify", out)
    assert status == 0, said
    page = (out / "aia.html").read_text(encoding="utf-8")
    assert ("third by length" in page) == shown
    assert shown or "finding on" in page
    attributes = pl.read_csv(out / "metrics.csv", infer_schema=False)["attribute"]
    assert ("feature:length" in attributes) == shown
