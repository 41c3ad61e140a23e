"""Mistakes that an operator makes in the course of a year."""

from datetime import date, timedelta

import polars as pl
import pytest

from empath_audit import SettingsError
from empath_audit.cli import main
from empath_audit.flows.passes import _not_in_future
from empath_audit.settings.load import load_settings
from support.logs import random_log
from support.nights import published

LOG = random_log(120, days=31)


@pytest.mark.slow
def test_period_that_loses_every_row_to_a_new_time_zone_is_restated(project):
    project.put("log.csv", LOG.with_columns(decided=pl.lit("2026-01-31T20:00:00Z")))
    project.night("2026-02-28")
    project.configure(timezone="Asia/Tokyo")
    assert published(project.night("2026-02-28")) == ["2026-01/r2", "2026-02/r1"]
    assert "There are no decisions to audit" in (project.output / "2026-01/r2/report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jan (1).csv", "jan-fixed.csv"])
def test_copy_with_a_longer_name_outranks_the_original(project, name):
    fixed = LOG.with_columns(human=pl.col("human").reverse())
    project.put("jan.csv", LOG)
    project.put(name, fixed)
    project.night("2026-01-31")
    assert project.metrics("2026-01") == project.one_off(fixed)


@pytest.mark.slow
def test_missing_side_table_fails_the_night_with_an_alert(project, capsys):
    project.put("log.csv", LOG)
    project.night("2026-01-31")
    project.configure(sources={"decisions": {"path": "logs", "tables": {"side": "gone.csv"}, "query": "from log"}})
    with pytest.raises(SettingsError):
        project.night("2026-02-01")
    main(["status", "-c", str(project.config)])
    assert "The run for 2026-02-01 failed" in capsys.readouterr().out


@pytest.mark.slow
def test_outcomes_path_that_matches_nothing_is_named(project):
    project.configure(sources={"decisions": "logs", "outcomes": "outcoems/*.csv"})
    project.put("log.csv", LOG)
    project.night("2026-01-31")
    assert "check sources.outcomes.path" in (project.output / "2026-01/r1/report.html").read_text()


def test_day_that_has_not_come_is_refused_for_a_night_and_cut_short_for_a_backfill(project):
    settings, later = load_settings(project.config), date.today() + timedelta(days=9)
    with pytest.raises(SettingsError, match="has not come yet"):
        _not_in_future(settings, None, later)
    assert _not_in_future(settings, date(2026, 1, 1), later) <= date.today()
