"""The sample to label, and its answers, in each shape of log."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from empath_audit import sql
from empath_audit.ingest.keyed_ids import define_keyed_ids
from empath_audit.proposals.review.ratings import read_ratings
from empath_audit.settings.scales import Scale
from support.dashboard import Visitor, serving
from support.judge import judge_log
from support.labelling import DAY, PERIOD, Labelling, from_truth, holding

pytestmark = pytest.mark.slow

KEYS = {"case_id": "id", "decided_at": "day"}
RATED = {"classes": None, "positive": None, "scale": {"min": 0, "max": 3}, "learning": {"queue_size": 12}}
TOTAL = {"total": {"sum_of": ["a", "b"], "scale": {"min": 0, "max": 6, "cutoff": 3}}}


def rated_log():
    rng, log = np.random.default_rng(0), judge_log(80, 0).select("id", "day")
    log = log.with_columns(**{own: rng.integers(4, size=80) for own in ("true_a", "true_b", "model_a", "model_b")})
    return log.with_columns(**{own: pl.when(pl.int_range(80) < 8).then(f"true_{own}") for own in "ab"})


def test_lots_are_uniform_whatever_the_id_and_its_draw_for_other_samples():
    with sql.scratch_connection() as (con, _):
        define_keyed_ids(con, bytes(32))
        sql.store(con, "_answers", pl.DataFrame(schema={"case_id": pl.String, "settled": pl.Boolean}))
        con.execute("create table log as select range::varchar as sampled_case, null as h, 1 as m from range(20000)")
        shape = {"table": "log", "references": ["h"], "models": ["m"], "by_model": False, "keyed": False}
        sql.execute(con, "warehouse/answers/lots", **shape)
        drawn = sql.select(con, "proposals/to_label", {"size": 2000})["case_id"].to_list()
        draws = con.execute("select case_draw(unnest(?)) / 2**53", [drawn]).fetchnumpy().popitem()[1]
    places = np.array(drawn, int)
    assert stats.kstest(places / 20000, "uniform").pvalue > 0.01 and stats.kstest(draws, "uniform").pvalue > 0.01
    assert stats.chisquare(np.bincount(places % 10)).pvalue > 0.01
    assert stats.spearmanr(places, range(2000)).pvalue > 0.01


@pytest.mark.parametrize("typed", ["", "4", "-1", "nan", "1e0", "1,000", "two"])
def test_a_rating_is_a_number_on_its_scale(typed):
    scales = {"Mood": Scale(min=0, max=3)}
    assert read_ratings(scales, ["2,5"]) == '{"mood": 2.5}'
    with pytest.raises(ValueError, match="rating of Mood must be a number from 0 to 3"):
        read_ratings(scales, [typed])


@pytest.mark.parametrize("long", [False, True])
def test_ratings_of_several_constructs_come_back_and_add_up(tmp_path, capsys, long):
    def shaped(log):
        parts = (log.select("id", "day", item=pl.lit(own), h=own, m=f"model_{own}") for own in "ab")
        return pl.concat(parts) if long else log

    log, items = rated_log(), {own: {} if long else {"outcome": own, "model": f"model_{own}"} for own in "ab"}
    columns = KEYS | ({"construct": "item", "human": "h", "model": "m"} if long else {})
    labelled = "random" if long else "by_model"
    project = Labelling(tmp_path, columns=columns, constructs=items | TOTAL, labelled=labelled, **RATED)
    project.put("log.csv", shaped(log))
    project.night(DAY)
    sheet = from_truth(project.sheet(), log, **{"rating: a": "true_a", "rating: b": "true_b"})
    assert project.send_back(pl.concat([sheet[:11], sheet[11:].with_columns(pl.col("rating: b") + 4)])) == 1
    assert "row 13: the rating of b must be a number from 0 to 3" in capsys.readouterr().err
    project.night(DAY)
    assert project.metrics(PERIOD) == project.one_off(shaped(holding(log, sheet["case"][:11], a="true_a", b="true_b")))


def test_one_rating_is_given_in_the_dashboard_or_the_sheet_and_authors_are_averaged(tmp_path):
    log, project = rated_log(), Labelling(tmp_path, columns=KEYS | {"human": "a", "model": "model_a"}, **RATED)
    project.put("log.csv", log)
    project.night(DAY)
    sheet = project.sheet().head(1)
    project.send_back(sheet.with_columns(verdict=pl.lit("1")))
    path = "/review/" + sheet["item"][0].removeprefix("item-")
    with serving(project.settings) as address, Visitor(address) as visitor:
        visitor.enter("Ben", "open")
        assert "Rating, from 0 to 3" in visitor.get(path).text
        assert visitor.send_form(path, name="Ben", rating0="7").status_code == 400
        assert "saved: <b>cannot tell</b>" in visitor.send_form(path, name="Ben", verdict="cannot tell").text
        assert "saved: <b>2</b>" in visitor.send_form(path, name="Ben", rating0="2").text
    project.night(DAY)
    assert project.metrics(PERIOD) == project.one_off(holding(log.with_columns(mean=1.5), sheet["case"], a="mean"))


def test_an_answer_is_one_judgement_of_a_case_that_has_a_row_for_each_reviewer(tmp_path):
    log = judge_log(120, 30)
    rows = pl.concat(log.with_columns(by=pl.lit(name)) for name in "xy")
    columns = KEYS | {"model": "judge", "human": "human", "reviewer": "by"}
    project = Labelling(tmp_path, columns=columns, key=["case_id", "reviewer"])
    project.put("log.csv", rows)
    project.night(DAY)
    project.send_back(from_truth(project.sheet(), log))
    project.night(DAY)
    figures = pl.read_csv(project.metrics(PERIOD)).filter(pl.col("attribute").is_null())
    assert figures.filter(metric="agreement")["n"].to_list() == [2 * 30 + 50]
