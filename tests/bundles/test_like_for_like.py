"""Each way of comparing like with like, from a night through alerts and exports to `verify`."""

import json
import shutil

import numpy as np
import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.monitoring.status import read_status
from empath_audit.settings.load import load_settings
from support.bundles import forge, manifest
from support.logs import random_log
from support.nights import Project

pytestmark = pytest.mark.slow

ROWS, RARE_JOB = 4_000, "Falconer"


def hiring_log():
    """The model refuses most women who apply as drivers, and is fair otherwise. People see the middle scores."""
    rng = np.random.default_rng(1)
    job = rng.choice(["Driver", "Clerk", "Cook", "Porter"], ROWS, p=[0.15, 0.25, 0.3, 0.3]).astype(object)
    job[:3] = RARE_JOB
    log = random_log(ROWS, days=31).with_columns(job=pl.Series(list(job)), luck=rng.random(ROWS))
    refused = (pl.col("job") == "Driver") & (pl.col("sex") == "F") & (pl.col("luck") < 0.7)
    chance = pl.when(sex="F").then(0.95).otherwise(0.05)
    return log.with_columns(model=pl.when(refused).then(pl.lit("decline")).otherwise("model")).with_columns(
        route=pl.when(pl.col("score").is_between(0.3, 0.7)).then(pl.lit("referred")).otherwise(pl.lit("auto")),
        interview=pl.when(model="approve").then("human"),
        w=pl.when(model="approve").then(2.5).otherwise(1),
        n=1 + pl.col("age") % 2,
        p_f=chance,
    )


LOG = hiring_log()
AUTOMATIC = {"name": "route", "values": "auto"}
STAGES = [
    {"name": "screen", "by": "model", "decision": "model"},
    {"name": "interview", "by": "human", "decision": "interview"},
]
NO_REVIEWER = {"reviewer": None}
#: The columns and other settings, and a metric and subject that `verify` must work out again.
SETTINGS = {
    "strata": (NO_REVIEWER, {"strata": "job", "groups": {"sex": {"reference": "m"}}}, "adjusted_ratio", "model"),
    "factors": ({}, {"strata": "job", "factors": "age"}, "mantel_haenszel_ratio", "human"),
    "automatic": (
        {},
        {"automatic": AUTOMATIC, "outcome_observed_when": "approve", "outcome_matures_after": 10},
        "automatic_share",
        "final",
    ),
    "stages": (dict.fromkeys(["human", "model", "score"]), {"stages": STAGES}, "impact_ratio", "stage:interview"),
    "weight": ({"weight": "w"}, {"strata": "job", "automatic": AUTOMATIC}, "favourable_rate", "final"),
    "count": ({"count": "n"}, {"strata": "job"}, "reference_ratio", "model"),
    "probabilities": ({}, {"groups": {"gender": {"probabilities": {"F": "p_f"}}}}, "agreement", "pair"),
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    made = {}

    def project(name):
        if name not in made:
            columns, top, *_ = SETTINGS[name]
            made[name] = Project(tmp_path_factory.mktemp(name), columns, **top)
            made[name].put("log.csv", LOG)
            made[name].night("2026-02-01")
        return made[name]

    return project


def export(project, out, *more):
    assert main(["export", "-c", str(project.config), "--period", "2026-01", "--out", str(out), *more]) == 0
    return out


@pytest.mark.parametrize("name", SETTINGS)
def test_a_night_equals_a_one_off_audit_and_its_figures_follow_from_its_counts(published, name, tmp_path, empath):
    project, (*_, metric, subject) = published(name), SETTINGS[name]
    assert project.metrics("2026-01") == project.one_off(LOG)
    bundle = shutil.copytree(project.latest("2026-01"), tmp_path / "received")
    status, said = empath("verify", bundle)
    assert status == 0, said
    forge(bundle, "value", "0.123", metric=metric, subject=subject)
    status, said = empath("verify", bundle)
    assert (status, f"metrics.csv: {metric} ({subject}" in said) == (1, True), said


@pytest.mark.parametrize("name", SETTINGS)
def test_a_public_export_verifies_and_holds_nothing_that_its_counts_do_not_protect(published, name, tmp_path, empath):
    bundle = export(published(name), tmp_path / "public", "--format", "aia", "--audience", "public")
    status, said = empath("verify", bundle)
    assert status == 0, said
    assert [path.name for path in bundle.glob("counts*")] == ["counts.csv"]
    assert not [path for path in bundle.iterdir() if RARE_JOB.encode() in path.read_bytes()]
    figures = pl.read_csv(bundle / "metrics.csv", infer_schema=False)
    shown = figures.filter(pl.col("status") != "withheld")
    assert ("Driver" in shown["stratum"]) == (name in ("strata", "factors", "count"))
    assert ("adjusted_ratio" in shown["metric"]) == (name in ("strata", "count"))
    assert not {"overlap", "mantel_haenszel_ratio"} & set(shown["metric"])
    assert shown.is_empty() == (name == "weight")
    assert ("final" in shown["subject"]) == (name in ("automatic", "stages"))


def test_a_breach_in_one_stratum_raises_an_alert_and_reaches_the_regulator(published, tmp_path, empath):
    project = published("strata")
    alerts = read_status(load_settings(project.config))["alerts"]
    [sentence] = [alert["sentence"] for alert in alerts if alert["kind"] == "breach"]
    assert "the model by sex in the stratum “Driver”" in sentence
    assert empath("audit", "-c", project.config, "--out", tmp_path / "once", "--fail-on-breach")[0] == 3

    bundle = export(project, tmp_path / "filing", "--format", "eu-fria")
    assert manifest(bundle)["format"] == 2
    assert empath("verify", bundle)[0] == 0
    sections = json.loads((bundle / "eu-fria.json").read_bytes())["sections"]
    cells = [cell for own in sections for block in own["blocks"] for row in block.get("rows", ()) for cell in row]
    in_breach = {cell["figure"].get("stratum") for cell in cells if cell["state"] == "breach"}
    assert in_breach == {"Driver"}

    forge(bundle, "verdict", "within", metric="impact_ratio", stratum="Driver", subject="model")
    status, said = empath("verify", bundle)
    assert (status, "impact_ratio (model, sex, Driver) has verdict within" in said) == (1, True), said
