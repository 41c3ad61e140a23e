import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from empath_audit import DataError, SettingsError, audit
from empath_audit.settings.load import load_settings, validate
from empath_audit.settings.model import Settings
from support.logs import audit_text, figure, full_settings, random_log, settings
from support.nights import Project, in_month, published
from support.privacy import empath, holding, stored

THREE = ["a", "b", "c"]


def wide_log(n, names=THREE):
    """A third of the cells are blank, and nobody judged every tenth case."""
    rng, log = np.random.default_rng(3), random_log(n).drop("human", "reviewer")
    for name in names:
        said = pl.Series(np.where(rng.random(n) < log["score"].to_numpy(), "approve", "decline"))
        log = log.with_columns(said.set(pl.Series((rng.random(n) < 0.3) | (np.arange(n) % 10 == 0)), None).alias(name))
    return log


def written_long(wide, names=THREE):
    long = wide.unpivot(names, index=wide.drop(names).columns, variable_name="reviewer", value_name="human")
    unjudged = wide.filter(pl.all_horizontal(pl.col(names).is_null())).drop(names)
    return pl.concat([long.drop_nulls("human"), unjudged.with_columns(reviewer=pl.lit(names[0]))], how="diagonal")


@pytest.mark.parametrize(("reviewers", "case_id"), [(3, "id"), (3, None), (20, "id")])
def test_the_figures_are_those_of_the_log_written_long(reviewers, case_id):
    names = [f"person {number}" for number in range(reviewers)]
    wide = wide_log(300, names)
    found = audit(wide, full_settings({"human": names, "reviewer": None, "case_id": case_id}))
    expected = audit(written_long(wide, names), full_settings(key=["case_id", "reviewer"]))
    assert_frame_equal(found.metrics, expected.metrics, rel_tol=1e-9)
    assert figure(found.metrics, "selection_rate", "model")["n"] == 300
    assert found.rows == {"read": 300, "added": 0, "filtered": 0, "accepted": 300, "duplicate": 0, "quarantined": 0}
    assert not found.warnings


def test_each_column_has_its_own_words_and_a_stray_label_costs_its_row(tmp_path):
    log = """
        a,b,model
        approve,Y,approve
        decline,skip,approve
        ,,decline
        approve,maybe,approve
    """
    columns = {"human": ["a", {"name": "b", "values": {"Y": "approve"}, "missing": "skip"}]}
    result = audit_text(tmp_path, log, columns, max_bad_share=0.5)
    agreement = figure(result.metrics, "agreement", "pair")
    assert (agreement["events"], agreement["n"], result.rows["accepted"]) == (2, 3, 3)
    assert result.quarantine.select("line", "reason").rows() == [
        (5, "human holds 'maybe', which is not a declared class")
    ]
    with pytest.raises(DataError, match="List the label"):
        audit_text(tmp_path, log, columns)
    with pytest.raises(SettingsError, match=r"columns\.human\.2: there is no column 'x'"):
        audit_text(tmp_path, log, {"human": ["a", "x"]})


def test_ratings_on_one_scale_take_the_list_too():
    ratings = pl.DataFrame(np.random.default_rng(0).integers(0, 28, (60, 3)), ["a", "b", "m"])
    listed = audit(ratings, {"system": "s", "scale": "phq9", "columns": {"human": ["a", "b"], "model": "m"}})
    named = audit(ratings, {"system": "s", "scale": "phq9", "constructs": {"x": {"human": ["a", "b"], "model": "m"}}})
    assert_frame_equal(listed.metrics, named.metrics)
    assert figure(listed.metrics, "mae", "pair")["n"] == 120


@pytest.mark.parametrize(
    ("columns", "top", "said"),
    [
        ({"human": ["a", "A"]}, {}, "listed twice"),
        ({"human": ["a", "model"]}, {}, "columns.model: this column is listed"),
        ({"human": THREE, "reviewer": "who"}, {}, "columns.reviewer: each reviewer has a column"),
        ({"human": THREE, "human_initial": "first"}, {}, "columns.human_initial: each reviewer"),
        ({"human": THREE, "case_id": "id"}, {"key": ["case_id", "reviewer"]}, "key: each reviewer has a column"),
        ({"human": THREE}, {"features": ["b"]}, "so it cannot be one"),
        ({"human": ["a", {"name": "b", "vaules": {}}]}, {}, "Rename it to 'values'"),
        ({"human": list("abcdefghijklmnopqrstu")}, {}, "at most 20"),
    ],
)
def test_settings_that_cannot_hold_are_refused(columns, top, said):
    with pytest.raises(SettingsError, match=said):
        validate(Settings, settings(columns, **top), "settings")


def test_a_list_of_one_is_that_column():
    assert Settings(**settings({"human": ["human"]})).hash == Settings(**settings()).hash


@pytest.mark.slow
def test_nights_corrections_review_and_erasure(tmp_path):
    project = Project(tmp_path, {"human": THREE, "reviewer": None})
    log = wide_log(400)
    project.put("1.csv", log)
    assert published(project.night("2026-03-02")) == ["2026-01/r1", "2026-02/r1"]
    log = log.with_columns(c=pl.when(pl.int_range(400) < 5).then(pl.lit("approve")).otherwise("c"))
    project.put("2.csv", log.head(5))
    assert published(project.night("2026-03-03")) == ["2026-01/r2"]
    assert project.metrics("2026-01") == project.one_off(in_month(log, "2026-01"))
    assert stored(project, "select count(*), count(human) from disagreements") == [
        (written_long(log).height, written_long(log)["human"].count())
    ]
    queue = pl.read_parquet(load_settings(project.config).paths.queue)
    case = queue["case_id"][0]
    assert queue["case_id"].is_unique().all()
    assert empath(project, "erase", "--case", case, "--yes") == 0
    assert not holding(project, case)
