"""A challenger, from a night through exports to `verify`."""

import shutil

import polars as pl
import pytest

from empath_audit.monitoring.status import read_status
from empath_audit.settings.load import load_settings
from support.bundles import forge
from support.challengers import lending
from support.logs import figure
from support.nights import Project

pytestmark = pytest.mark.slow

ROW = pl.int_range(pl.len())
#: The model is fair. `harsh` refuses most women, `twin` differs in three cases, and four people live in a rare region.
LOG = (
    lending(1_500)
    .with_columns(
        model=pl.when(pl.col("p_fair") >= 0.5).then(pl.lit("approve")).otherwise(pl.lit("decline")),
        p=pl.col("p_fair") * pl.when(sex="F").then(0.6).otherwise(1),
        region=pl.when(ROW < 4).then(pl.lit("Atlantis")).otherwise(pl.lit("north")),
    )
    .with_columns(
        human="model",
        twin=pl.when((pl.col("model") == "decline").cum_sum() <= 3).then(pl.lit("approve")).otherwise("model"),
    )
)
HARSH = "challenger:harsh"


def challengers(cut=0.5):
    return {
        "groups": ["sex", "region"],
        "challengers": {"harsh": {"score": "p", "at_least": cut}, "twin": {"decision": "twin"}},
    }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("challengers"), {"score": None}, **challengers())
    made.put("log.csv", LOG)
    made.night("2026-02-01")
    return made


def test_a_challenger_far_below_the_limit_raises_nothing(project, tmp_path, empath):
    assert (
        figure(pl.read_csv(project.metrics("2026-01"), infer_schema_length=None), "impact_ratio", HARSH, "sex")[
            "ci_high"
        ]
        < 0.6
    )
    assert not [own for own in read_status(load_settings(project.config))["alerts"] if own["kind"] == "breach"]
    assert empath("audit", "-c", project.config, "--out", tmp_path, "--fail-on-breach")[0] == 0
    assert (tmp_path / "metrics.csv").read_bytes() == project.metrics("2026-01")


@pytest.mark.parametrize(
    ("column", "forged", "metric"),
    [
        ("ci_low", "-0.001", "impact_ratio_change"),
        ("events", "1", "swapped_out_share"),
        ("verdict", "within", "impact_ratio"),
    ],
)
def test_verify_works_its_figures_out_again(project, tmp_path, empath, column, forged, metric):
    bundle = shutil.copytree(project.latest("2026-01"), tmp_path / "received")
    status, said = empath("verify", bundle)
    assert status == 0, said
    forge(bundle, column, forged, metric=metric, subject=HARSH)
    status, said = empath("verify", bundle)
    assert (status, f"{metric} ({HARSH}" in said) == (1, True), said


@pytest.mark.parametrize("audience", ["regulator", "public"])
def test_an_export_shows_it_and_a_public_one_hides_small_swaps(project, tmp_path, empath, audience):
    out, public = tmp_path / "out", audience == "public"
    given = ("--period", "2026-01", "--format", "aia", "--audience", audience, "--out", out)
    assert empath("export", "-c", project.config, *given)[0] == 0
    status, said = empath("verify", out)
    assert status == 0, said
    assert "Each challenger against the model" in (out / "aia.html").read_text(encoding="utf-8")
    assert (out / "counts-challengers.csv").exists() != public
    assert any(b"Atlantis" in path.read_bytes() for path in out.iterdir()) != public
    figures = pl.read_csv(out / "metrics.csv", infer_schema=False)
    assert (figure(figures, "swapped_in_share", "challenger:twin")["events"] == "3") != public
    assert (figures.filter(pl.col("metric").str.contains("_change"))["value"].count() == 0) == public
    assert figure(figures, "swapped_out_share", HARSH, "sex", "F")["value"]
    assert figures.filter(subject=HARSH)["verdict"].count() == 0


def test_a_new_threshold_needs_no_source(project, tmp_path):
    later = project.copy(tmp_path)
    shutil.rmtree(tmp_path / "logs")
    later.put("february.csv", LOG.head(1).with_columns(id=pl.lit("new"), decided=pl.lit("2026-02-01")))
    later.configure({"score": None}, **challengers(0.3))
    later.night("2026-02-02")
    figures = pl.read_csv(later.metrics("2026-01"), infer_schema_length=None)
    assert figure(figures, "favourable_rate", HARSH)["events"] == (LOG["p"] >= 0.3).sum()
