"""Several favourable classes, against the same log with those classes merged by `values`."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from empath_audit import SettingsError, audit
from empath_audit.analyses.trends.daily import Days
from empath_audit.cli import main
from support.logs import full_settings, random_log, settings
from support.nights import Project
from support.privacy import empath, stored

SEVERAL = {
    "classes": ["conditional", "decline", "approve"],
    "favourable": ["approve", "conditional"],
    "positive": "decline",
}
ROLES = ("human", "model", "outcome")
MERGED = {role: {"name": role, "values": {"conditional": "approve"}} for role in ROLES}
FAVOURABLE = ["favourable_rate", "impact_ratio", "override_to_favourable", "override_to_unfavourable"]


@pytest.fixture(scope="module")
def log():
    """People decline most women over 50, whatever they deserve. Half of all approvals are conditional."""
    rng, rows = np.random.default_rng(5), random_log(3000)
    harsh = (pl.col("sex") == "F") & (pl.col("age") > 50) & pl.Series(rng.random(3000) < 0.8)
    rows = rows.with_columns(human=pl.when(harsh).then(pl.lit("decline")).otherwise("human"))
    halved = [(pl.col(role) == "approve") & pl.Series(rng.random(3000) < 0.5) for role in ROLES]
    return rows.with_columns(
        *(
            pl.when(half).then(pl.lit("conditional")).otherwise(role).alias(role)
            for role, half in zip(ROLES, halved, strict=True)
        ),
        note=pl.Series(rng.choice(["a wonderful record", "a terrible record"], 3000)),
    )


@pytest.fixture(scope="module")
def both(log):
    columns, top = {"score": None, "text": "note"}, {"features": ["age"], "behaviour": {"basis": "legal_obligation"}}
    top |= {"scope": {"analyses": ["traces", "patterns", "tone"]}}
    return (
        audit(log, full_settings(columns, **top, **SEVERAL)),
        audit(log, full_settings(columns | MERGED, **top, positive="decline")),
    )


@pytest.mark.parametrize("metric", [*FAVOURABLE, "tone_decision_rate", "fpr"])
def test_figures_are_those_of_the_merged_log(both, metric):
    several, merged = (own.metrics.filter(metric=metric) for own in both)
    assert several["value"].count()
    assert_frame_equal(several, merged, rel_tol=1e-9)


@pytest.mark.slow
def test_leniency_counts_any_favourable_decision(log):
    """Cases are alike by the model's own class, so only people's classes differ here."""
    log, columns = log.with_columns(pl.col("model").replace("conditional", "approve")), {"score": None, "outcome": None}
    several = audit(log, full_settings(columns, **SEVERAL)).metrics.filter(metric="leniency_spread")
    merged = audit(log, full_settings(columns | {"human": MERGED["human"]})).metrics.filter(metric="leniency_spread")
    assert several["value"].item() > 0
    assert_frame_equal(several, merged, rel_tol=1e-9)


def test_patterns_trends_and_wording(both):
    several, merged = ([(p.conditions, p.figures) for p in own.patterns if p.kind == "overcautious"] for own in both)
    assert several
    assert several == merged
    days = [own._done.content.results.detail(Days).counts.filter(pl.col("metric").is_in(FAVOURABLE)) for own in both]
    assert days[0].height
    assert_frame_equal(*days)
    assert any("chose “conditional” or “approve” in" in finding.sentence for finding in both[0].findings)


@pytest.mark.slow
def test_the_data_set_exports_and_verification(log, tmp_path):
    project = Project(tmp_path, {"score": None}, **SEVERAL)
    project.put("1.csv", log)
    project.night("2026-03-02")
    directions = set(stored(project, "select model, human, direction from disagreements"))
    assert {("approve", "conditional", "other"), ("decline", "conditional", "to_favourable")} <= directions
    assert ("conditional", "decline", "to_unfavourable") in directions
    manifest = json.loads((project.latest("2026-01") / "manifest.json").read_text())
    assert (manifest["format"], manifest["design"]["favourable"]) == (2, [0, 2])
    for name in ("aia", "nyc-ll144"):
        words = ["--format", name, "--period", "2026-01", "--audience", "public", "--out", str(tmp_path / name)]
        empath(project, "export", *words)
    for folder in (project.latest("2026-01"), tmp_path / "aia", tmp_path / "nyc-ll144"):
        assert main(["verify", str(folder)]) == 0
    women = log.filter(pl.col("decided") < "2026-02", sex="F")
    rates = pl.read_csv(tmp_path / "nyc-ll144" / "metrics.csv", infer_schema_length=None).filter(
        metric="ll144_selection_rate", subject="model", group="Female", construct="conditional or approve"
    )
    assert rates.select("events", "n").row(0) == ((women["model"] != "decline").sum(), women.height)


def test_one_favourable_class_is_stored_as_before(tmp_path):
    for favourable in ("approve", ["approve"]):
        audit(random_log(40), settings(favourable=favourable)).write(tmp_path)
        manifest = json.loads((tmp_path / "manifest.json").read_text())
        assert (manifest["format"], manifest["design"]["favourable"]) == (1, 1)
        assert manifest["settings_hash"] == "430e87e91541e468b35f204c2db3eb35d33172ee11068b4453ecc3affd2cadd5"


@pytest.mark.parametrize(
    ("favourable", "said"),
    [(["approve", "decline"], "every class"), (["approve", "Approve"], "twice"), (["approve", "x"], "'x' is not one")],
)
def test_lists_that_make_no_sense_are_refused(favourable, said):
    with pytest.raises(SettingsError, match=said):
        audit(None, settings(favourable=favourable))
