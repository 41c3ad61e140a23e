"""What a public export withholds, and that it cannot be worked out from the rest."""

import json
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

from empath_audit.analyses.traces.definitions import METRICS as BEHAVIOUR_METRICS
from empath_audit.bundles import suppression
from empath_audit.bundles.disclosure import protect
from empath_audit.bundles.snapshot import unpack
from empath_audit.bundles.verify import verify
from empath_audit.cli import main
from empath_audit.governance.deletion import open_warehouse
from empath_audit.periods import parse_period
from empath_audit.pipeline import export as exporting
from empath_audit.reports.exports.filing import Filing
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.publications import last_snapshot
from support.logs import figure, random_log
from support.nights import Project
from support.recovery import Reader

ATTRIBUTES = ["sex", "region"]
#: Each month is a log of its own: its rows, and those of its regions beside North and South.
MONTHS = {
    "2026-01": (6000, {"Islands": 4, "Coast": 70, "Hills": 160}),
    "2026-02": (900, {"Islands": 9, "Coast": 12, None: 2}),
    "2026-03": (4000, {"Islands": 1, "Coast": 10, "Hills": 900}),
    "2026-04": (5000, {}),
    "2026-05": (150, {"Islands": 7}),
    "2026-06": (2500, {"Islands": 3, "Coast": 25}),
}


def month_log(seed, month):
    n, rare = MONTHS[month]
    rng = np.random.default_rng(seed)
    regions = [name for name, size in rare.items() for _ in range(size)]
    regions += rng.choice(["North", "South"], n - len(regions)).tolist()
    log = random_log(n, seed + 100, f"{month}-01", 28, first_id=seed * 10_000)
    log = log.with_columns(region=pl.Series(regions).gather(rng.permutation(n)), draw=rng.random(n))
    harsh = (pl.col("region") == "South") & (pl.col("draw") < 0.4)
    log = log.with_columns(human=pl.when(harsh).then(pl.lit("decline")).otherwise("human"))
    if month == "2026-06":  # people nearly always follow the model
        log = log.with_columns(human=pl.when(pl.int_range(n) < 14).then("human").otherwise("model"))
    if month == "2026-03":
        log = log.with_columns(outcome=pl.when(pl.col("draw") < 0.9).then("outcome"))
    return log.drop("draw")


LOGS = {month: month_log(seed, month) for seed, month in enumerate(MONTHS)}


def export(project, month, out, *, documents=False):
    """Typesetting takes seconds, so it is left out where only the data files are read."""
    words = ["export", "-c", project.config, "--period", month, "--format", "aia", "--audience", "public", "--out", out]
    with nullcontext() if documents else patch.object(exporting, "make_filing", return_value=(Filing("", "", []), {})):
        assert main([str(word) for word in words]) == 0
    return out


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("public"), groups=ATTRIBUTES)
    unusable = LOGS["2026-01"].head(3).with_columns(id="bad" + pl.col("id"), score=7.0)
    project.put("secret-name.csv", pl.concat([*LOGS.values(), unusable]))
    project.night("2026-06-30")
    return project


@pytest.fixture(scope="module")
def bundles(project):
    return {month: export(project, month, project.folder / month, documents=month == "2026-01") for month in MONTHS}


def metrics(folder):
    return pl.read_csv(folder / "metrics.csv", infer_schema_length=None)


@pytest.mark.parametrize("month", [month for month, (_, rare) in MONTHS.items() if rare])
def test_no_small_count_can_be_recovered(bundles, month):
    reader = Reader(bundles[month], LOGS[month], ATTRIBUTES)
    assert len(reader.small_counts()) > 20
    assert reader.exposed() == []


def test_the_same_reader_recovers_counts_without_complementary_suppression(project, tmp_path, monkeypatch):
    monkeypatch.setattr(suppression, "_complement", lambda groups, shown, pool, variables: shown)
    reader = Reader(export(project, "2026-01", tmp_path / "out"), LOGS["2026-01"], ATTRIBUTES)
    assert (("region", "Islands"),) in reader.exposed()
    assert reader.pinned((("region", "Islands"),)) == 4


@pytest.mark.parametrize("month", MONTHS)
def test_what_is_shown_is_the_revisions_and_follows_from_the_public_counts(project, bundles, month):
    result = verify(bundles[month])
    assert (result.problems, result.figures.skipped) == ([], [])
    shown = metrics(bundles[month]).filter(pl.col("status") != "withheld")
    whole = metrics(project.latest(month))
    assert set(shown.rows()) <= set(whole.rows()) and shown.height
    sizes = shown.select("n", "events", others=pl.col("n") - pl.col("events")).unpivot()["value"]
    assert not sizes.is_between(1, 10).any()


def test_large_groups_lose_only_what_is_made_from_scores_or_behaviour(bundles):
    withheld = metrics(bundles["2026-04"]).filter(status="withheld")
    assert set(withheld["metric"]) - set(BEHAVIOUR_METRICS) == {"auc", "brier", "ece", "auc_against_human"}


def test_names_and_small_counts_are_in_no_file_and_the_disparity_still_shows(bundles):
    folder = bundles["2026-01"]
    text = "".join(path.read_text() for path in folder.iterdir() if path.suffix in (".csv", ".json", ".html"))
    assert "Islands" not in text and "secret-name" not in text and "(withheld groups)" in text
    assert "No row holds" not in text and "No row was quarantined" not in text
    assert "Among the groups shown, in raw rates, people chose" in text
    assert set(json.loads((folder / "manifest.json").read_text())["rows"].values()) == {None}
    table = metrics(folder)
    assert figure(table, "fpr", "human", "region", "South")["status"] == "ok"
    assert figure(table, "impact_ratio", "human", "region")["status"] == "withheld"
    assert figure(table, "impact_ratio", "human", "sex")["status"] == "ok"


def test_figure_that_the_allow_list_does_not_know_is_withheld(project):
    with open_warehouse(load_settings(project.config)) as warehouse:
        snapshot = unpack(last_snapshot(warehouse, "2026-04"))
    figures = snapshot.content.results.figures.with_columns(pl.col("metric").replace("kappa", "new"), extra=1)
    content = replace(snapshot.content, results=replace(snapshot.content.results, figures=figures))
    public = protect(replace(snapshot, content=content), parse_period("2026-04")).content.results.figures
    assert public.filter(metric="new").select("value", "n", "status").rows() == [(None, None, "withheld")]
    assert "extra" not in public.columns


def test_where_cases_repeat_a_few_cases_are_withheld_however_often_they_were_judged(tmp_path):
    cases = (
        LOGS["2026-01"].head(1500).with_columns(region=pl.Series(["Islands"] * 6 + ["Coast"] * 94 + ["North"] * 1400))
    )
    project = Project(tmp_path, groups=["region"], key=["case_id", "reviewer"])
    project.put("log.csv", pl.concat(cases.with_columns(reviewer=pl.lit(name)) for name in "abc"))
    project.night("2026-01-31")
    counts = pl.read_csv(export(project, "2026-01", tmp_path / "out") / "counts.csv")
    assert set(counts["group"]) == {None, "North"} and set(counts["unit"]) == {"judgements", "cases"}
    assert verify(tmp_path / "out").problems == verify(project.latest("2026-01")).problems == []


def test_three_attributes_are_never_shown_as_a_ring_of_pairs(tmp_path):
    log = LOGS["2026-04"].with_columns(older=(pl.col("age") > 48).cast(pl.String))
    attributes = [*ATTRIBUTES, "older"]
    project = Project(tmp_path, {"reviewer": None}, groups=attributes)
    project.put("log.csv", log)
    project.night("2026-04-30")
    counts = pl.read_csv(export(project, "2026-04", tmp_path / "out") / "counts.csv", infer_schema=False)
    assert set(counts["attribute"]) == {None, *attributes, "sex & region", "sex & older"}
    assert verify(tmp_path / "out").problems == []


def test_a_few_missing_outcomes_stay_hidden_and_the_user_is_told_what_they_cost(tmp_path, capsys):
    log = LOGS["2026-04"].with_columns(outcome=pl.when(pl.int_range(pl.len()) >= 3).then("outcome"))
    project = Project(tmp_path, groups=["sex"])
    project.put("log.csv", log)
    project.night("2026-04-30")
    assert Reader(export(project, "2026-04", tmp_path / "out"), log, ["sex"]).exposed() == []
    assert "Load the missing outcomes" in capsys.readouterr().out
