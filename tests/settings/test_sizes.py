"""How many strata, factors, stages, challengers and units there may be: at each limit, and one past it."""

import polars as pl
import pytest

from empath_audit import SettingsError, audit, sql
from empath_audit.analyses.adjusted import counting
from empath_audit.ingest.staging.spellings import name_groups
from empath_audit.settings.columns import BandedColumn
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.features import FeatureColumn
from empath_audit.warehouse.window.features import read_features
from empath_audit.warehouse.window.places import store_names
from support.logs import random_log, settings


def names(n):
    return [f"c{number}" for number in range(n)]


def checked(columns=None, **top):
    return validate(Settings, settings(columns, **({"groups": ["sex"]} | top)), "audit.yaml")


def stage(name):
    return {"name": name, "by": "human", "decision": name}


SIZES = {
    "strata": (4, lambda n: checked(strata=names(n))),
    "factors": (20, lambda n: checked(factors=names(n))),
    "stages": (12, lambda n: checked(stages=list(map(stage, names(n))))),
    "stages.0.name": (60, lambda n: checked(stages=stage("s" * n))),
    "challengers": (10, lambda n: checked(challengers={own: {"decision": own} for own in names(n)})),
    "challengers: a name": (60, lambda n: checked(challengers={"c" * n: {"decision": "c"}})),
    "groups.race.probabilities": (10, lambda n: checked(groups={"race": {"probabilities": {c: c for c in names(n)}}})),
    "columns.human": (20, lambda n: checked({"human": names(n)})),
}


@pytest.mark.parametrize("place", SIZES)
def test_settings_are_refused_only_past_their_limit(place):
    most, load = SIZES[place]
    load(most)
    with pytest.raises(SettingsError, match=f"{place}.* at most {most} "):
        load(most + 1)


def test_values_of_one_column_of_strata():
    def name(n):
        return name_groups(dict.fromkeys(names(n), 1), BandedColumn(name="job"), "strata.job")

    assert len(name(300)) == 300
    with pytest.raises(SettingsError, match=r"more than 300 values.*`factors`"):
        name(301)


def test_strata_of_all_columns_together(monkeypatch):
    """With a lower limit, since each stratum costs time. test_strata.py passes the real one."""
    log = random_log(60).with_columns(job=pl.int_range(60) % 2, site=pl.int_range(60) % 3)
    given = settings(groups=["sex"], strata=["job", "site"])
    monkeypatch.setattr(counting, "MOST_STRATA", 6)
    assert audit(log, given).metrics["stratum"].drop_nulls().n_unique() == 6
    monkeypatch.setattr(counting, "MOST_STRATA", 5)
    with pytest.raises(SettingsError, match="more than 5 strata"):
        audit(log, given)


@pytest.mark.parametrize(("n", "kept"), [(200, 200), (201, 0)])
def test_categories_of_a_factor(n, kept):
    cells = pl.DataFrame({"feature.job": names(n)}).with_columns(pl.lit(None, pl.Float64).alias("numeric_feature.job"))
    with sql.scratch_connection() as (con, _):
        sql.store(con, "current_decisions", cells)
        [factor] = read_features(con, checked(), [FeatureColumn(name="job")], "factor")
    assert len(factor.categories) == kept
    assert ("is left out: it has over 200 different values" in factor.note) == (not kept)


def test_units():
    given = checked({"unit": "branch"})
    with sql.scratch_connection() as (con, _):
        sql.store(con, "current_decisions", pl.DataFrame({"unit": [*names(10_000), "C0", "n/a"]}))
        assert store_names(con, given) == ["unit"]
        con.execute("insert into current_decisions values ('one more')")
        with pytest.raises(SettingsError, match="over 10,000 different values"):
            store_names(con, given)
