"""A column of any role gives the same figures however its cells were typed or saved."""

import polars as pl

from empath_audit import audit
from support.logs import random_log, settings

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
