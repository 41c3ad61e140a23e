"""A column of any role gives the same figures however its cells were typed or saved."""

import polars as pl

from empath_audit import audit, sql
from empath_audit.settings.labels import synonyms
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.places import store_names
from empath_audit.warehouse.window.probabilities import probability_columns
from support.logs import figure, random_log, settings

ROW = pl.int_range(pl.len())


def test_nan_in_parquet_is_missing(tmp_path):
    blanks = {"score": pl.when(ROW % 7 > 0).then("score"), "band": pl.when(ROW % 5 > 0).then(ROW % 2 + 0.0)}
    log = random_log(70).with_columns(**blanks, p_v2=pl.when(ROW % 10 > 0).then(0.7))
    given = settings({"score": "score"}, groups=["band"], challengers={"v2": {"score": "p_v2", "at_least": 0.6}})
    log.with_columns(pl.col(pl.Float64).fill_null(float("nan"))).write_parquet(tmp_path / "log.parquet")
    result = audit(tmp_path / "log.parquet", given)
    assert result.rows["quarantined"] == 0
    assert result.metrics.filter(metric="scored_share", attribute="band")["events"].sum() == 63
    assert set(result.metrics["group"].drop_nulls()) == {"0", "1", "(unknown)"}


def test_a_route_that_is_yes_is_automatic_however_an_export_spells_it():
    log = random_log(80).with_columns(auto=pl.Series(["Yes", "TRUE", "1", "1.0", "no", "false", "0", "2"] * 10))
    metrics = audit(log, settings(automatic={"name": "auto", "values": "yes"})).metrics
    assert figure(metrics, "automatic_share", "final")["events"] == 40
    assert synonyms(["Auto", "False"]) == {"auto", "false", "no", "0"}


def test_an_area_is_one_however_it_is_spelt():
    areas = [
        ["101", "101.0", "101,00", "\u200b101"],
        ["0101"],
        ["Saint Rémy", "SAINT  RÉMY", "Saint\u00a0Re\u0301my"],
        ["Cook County", "cook\u00a0county"],
        [None, "N/A", "NULL", "."],
        ["NA"],
    ]
    given = settings(groups={"race": {"probabilities": {"B": "p"}, "area": "county"}})
    code = probability_columns(Settings.model_validate(given))["p0_area"]
    with sql.scratch_connection() as (con, _):
        sql.store(con, "cells", pl.DataFrame({"area.county": areas}).with_row_index().explode("area.county"))
        pairs = con.sql(f"select distinct index, {code} from cells").fetchall()
    assert len(pairs) == len({code for _, code in pairs}) == len(areas)


def test_a_dash_or_a_dot_is_no_unit():
    with sql.scratch_connection() as (con, _):
        sql.store(con, "current_decisions", pl.DataFrame({"unit": ["Hill", "NA", "-", "—", ".", "?"]}))
        store_names(con, Settings.model_validate(settings({"unit": "branch"})))
        assert set(con.table("_unit_names").pl()["name"]) == {"Hill", "NA"}
