"""What each page takes its reader to have at hand. A page that is not in SCENES gets the demo, after its first run."""

import shutil
from pathlib import Path

import polars as pl

from empath_audit.cli.demo import lending
from support.logs import random_log
from support.nights import Project
from tests.docs.pages import ROOT, WALK_THROUGHS


def _small_log():
    return lending.simulate(seed=1).gather_every(20)


def _is(column, value):
    return (pl.col(column) == value).cast(pl.Int8)


def demo(fixture):
    """Prepares the working folder, and returns the names that the page's Python may use."""
    shutil.copytree(fixture("demo_run"), ".", dirs_exist_ok=True)
    return {"frame": pl.read_csv("logs/*.csv", infer_schema=False)}


def _empty_folder(fixture):
    """A walk-through makes all that it needs."""


def _readme(fixture):
    _small_log().write_csv("decisions.csv")


def _settings(fixture):
    log = _small_log().with_columns(
        call=_is("underwriter_call", "approve"), p="p_repay", repaid=_is("loan_result", "repaid")
    )
    log.write_csv("log.csv")
    return demo(fixture)


def _undated(fixture):
    Path("batches").mkdir()
    log = _small_log().select(nurse=_is("underwriter_call", "approve"), model=_is("model_call", "approve"))
    log.write_csv("batches/2026-03-14.csv")


def _operations(fixture):
    Project(Path.cwd()).put("log.csv", random_log(100, days=31))
    shutil.copy(ROOT / "prefect.yaml", ".")


def _proposals(fixture):
    """A cut can be proposed only where every case has an outcome, which the demo's declines do not."""
    project = Project(Path.cwd(), thresholds={"constraint": "equal_opportunity"})
    too_strict = pl.when(pl.col("score") >= 0.8).then(pl.lit("approve")).otherwise(pl.lit("decline"))
    log = random_log(6_000, days=31).with_columns(model=too_strict)
    project.put("log.csv", log)
    project.night("2026-01-31")
    return {"applications": log}


def _regimes(fixture):
    official = fixture("studies") / "canada-aia"
    demo(fixture)
    Path("survey-enfr.json").symlink_to(official / "survey-enfr-v1.0.1.json")
    Path("answers.json").symlink_to(official / "vectors/compensation-virtual-assistant.json")
    Path("declarations.yaml").write_text("canada: {questionnaire: survey-enfr.json, answers: answers.json}")
    with Path("audit.yaml").open("a") as settings:
        settings.write("declarations: declarations.yaml\n")


def _examples(fixture):
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("data"))
    Path("examples/compas/data").mkdir()
    _small_log().select(
        "sex",
        "age",
        id="application_id",
        compas_screening_date="decided_at",
        race="region",
        decile_score=(11 - 10 * pl.col("p_repay").cast(float)).floor().clip(1, 10),
        two_year_recid=_is("loan_result", "defaulted"),
    ).write_csv("examples/compas/data/compas-scores-two-years.csv")


SCENES = {
    **dict.fromkeys(WALK_THROUGHS, _empty_folder),
    "README.md": _readme,
    "docs/how-to/describe-a-log.md": _undated,
    "docs/how-to/operations.md": _operations,
    "docs/how-to/proposals.md": _proposals,
    "docs/how-to/regimes.md": _regimes,
    "docs/reference/settings.md": _settings,
    "examples/README.md": _examples,
}
