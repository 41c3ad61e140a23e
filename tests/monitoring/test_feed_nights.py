"""A feed that goes bad, through whole nights."""

import json

import numpy as np
import polars as pl
import pytest

from support.logs import random_log
from support.nights import Project
from support.sweeps import slow_but

RNG = np.random.default_rng(0)
LOG = random_log(3100, days=31).with_columns(
    region=pl.Series(RNG.choice(["north", "south"], 3100)), chance=pl.Series(RNG.random(3100).round(2))
)
#: People approve 40% of women and 74% of men: a ratio of 0.54.
LOG = LOG.with_columns(
    human=pl.when(pl.col("score") > pl.when(sex="F").then(0.6).otherwise(0.26))
    .then(pl.lit("approve"))
    .otherwise(pl.lit("decline"))
)
IS_LATE = pl.col("decided") >= "2026-01-26"
BLANK = pl.lit(None, pl.String)


def feed_alerts(project):
    """The settings that open alerts on the feed are about, with the kind of trouble."""
    alerts = json.loads((project.folder / ".empath/snapshot/status.json").read_text())["alerts"]
    return [alert["sentence"] for alert in alerts if alert["kind"] == "feed"]


def run(project, spoil, rows=LOG):
    project.put("1.csv", rows.filter(~IS_LATE))
    project.night("2026-01-25")
    assert feed_alerts(project) == []
    project.put("2.csv", spoil(rows.filter(IS_LATE)))
    project.night("2026-01-31")
    return feed_alerts(project)


def assert_each_is_named(alerts, *names):
    assert len(alerts) == len(names) and all(any(name in alert for alert in alerts) for name in names), alerts


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("january"), {"reviewer": None})
    project.put("1.csv", LOG)
    [breach] = project.night("2026-01-31").fired
    assert "by sex is 0.5" in breach
    return project


FEBRUARY = LOG.head(600).with_columns(pl.col("decided").str.replace("-01-", "-02-"), id="b" + pl.col("id"))
SWAPPED = pl.col("outcome").replace({"approve": "decline", "decline": "approve"})
FAULTS = {
    "attribute blank": (FEBRUARY.with_columns(sex=BLANK), "groups.sex (column “sex”) fell from 100% to 0%"),
    "attribute renamed": (FEBRUARY.rename({"sex": "gender"}), "groups.sex (column “sex”) fell from 100% to 0%"),
    "group respelt": (FEBRUARY.with_columns(pl.col("sex").replace("F", "Female")), "“F” in groups.sex"),
    "decision blank": (FEBRUARY.with_columns(human=BLANK), "columns.human (column “human”)"),
    "decision renamed": (FEBRUARY.rename({"model": "advice"}), "columns.model (column “model”)"),
    "volume": (FEBRUARY.gather_every(10), "The number of decisions fell from 100 a day to 10 a day"),
    "outcomes stop": (FEBRUARY.with_columns(outcome=BLANK), "a value in columns.outcome"),
    "outcomes flip": (FEBRUARY.with_columns(SWAPPED), "that match the decision"),
}


@pytest.mark.parametrize("fault", slow_but(FAULTS, "decision blank"))
def test_fault_raises_one_alert_and_does_not_end_the_open_breach(january, tmp_path, fault):
    project, (rows, named) = january.copy(tmp_path), FAULTS[fault]
    project.put("2.csv", rows)
    night = project.night("2026-02-06")
    assert_each_is_named(feed_alerts(project), named)
    assert night.resolved == ()
    if fault == "attribute renamed":
        assert project.night("2026-02-06").fired == ()
        project.put("2.csv", FEBRUARY)
        [mended] = project.night("2026-02-06").resolved
        assert "groups.sex (column “sex”) is back at 100%" in mended


@pytest.mark.slow
def test_score_stratum_factor_and_probability_that_go_blank(tmp_path):
    groups = {"race": {"probabilities": {"A": "chance"}}}
    project = Project(tmp_path, {"reviewer": None}, groups=groups, strata=["region"], factors=["age"])
    alerts = run(project, lambda rows: rows.with_columns(score=BLANK, region=BLANK, age=BLANK, chance=BLANK))
    assert_each_is_named(alerts, "columns.score", "strata.region", "factors.age", "groups.race (column “chance”)")


@pytest.mark.slow
def test_outcomes_source_that_stops_where_only_approvals_have_outcomes(tmp_path):
    sources = {"decisions": {"path": "logs/*.csv"}, "outcomes": {"path": "outcomes/*.csv"}}
    project = Project(tmp_path, {"reviewer": None}, sources=sources, outcome_observed_when="approve")
    project.put("1.csv", LOG.filter(~IS_LATE, human="approve").select("id", "outcome"), "outcomes")
    assert_each_is_named(run(project, lambda rows: rows, LOG.drop("outcome")), "columns.outcome")


ONLY_KEYS = dict.fromkeys(("reviewer", "human", "model", "score", "outcome"))


@pytest.mark.slow
def test_stage_that_goes_blank_in_a_counted_log(tmp_path):
    stages = [{"name": "screen", "by": "model", "decision": "model"}, {"name": "panel", "by": "human", "decision": "p"}]
    project = Project(tmp_path, ONLY_KEYS | {"count": "cases"}, stages=stages)
    rows = LOG.gather_every(5).with_columns(p=pl.when(model="approve").then("human"), cases=5)
    assert_each_is_named(run(project, lambda rows: rows.with_columns(p=BLANK), rows), "stages.panel (column “p”)")


@pytest.mark.slow
def test_rating_and_attribute_that_go_blank_in_a_weighted_log_of_ratings(tmp_path):
    constructs = {name: {"human": f"{name}_h", "model": f"{name}_m"} for name in ("mood", "sleep")}
    none = dict.fromkeys(("classes", "positive", "favourable"))
    project = Project(
        tmp_path, ONLY_KEYS | {"weight": "age"}, scale={"min": 0, "max": 3}, constructs=constructs, **none
    )
    rows = LOG.with_columns(
        pl.Series(name, RNG.integers(4, size=3100)) for own in constructs.values() for name in own.values()
    )
    alerts = run(project, lambda rows: rows.with_columns(sleep_m=BLANK, sex=BLANK), rows)
    assert_each_is_named(alerts, "constructs.sleep.model (column “sleep_m”)", "groups.sex")


@pytest.mark.slow
def test_faults_that_begin_between_a_backfill_and_the_first_night_are_not_taken_for_the_usual_lag(tmp_path):
    project, rows = Project(tmp_path, {"updated_at": "up"}), LOG.with_columns(up="decided")
    project.put("1.csv", rows.filter(~IS_LATE))
    project.backfill("2026-01-01", "2026-01-25")
    project.put("2.csv", rows.filter(IS_LATE).rename({"human": "human_v2"}).with_columns(outcome=BLANK))
    project.night("2026-01-31")
    assert_each_is_named(feed_alerts(project), "columns.human", "columns.outcome")
