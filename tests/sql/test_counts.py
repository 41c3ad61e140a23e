"""From judgements to the counts that figures come from."""

from datetime import date

import pytest

from empath_audit.warehouse.counts.slicing import UNIT

CELLS = {"source": "judgements", "groups": ["g0"], "values": {"human": "human", "agreed": "human = model"}}


def test_cells_keep_a_missing_decision_apart_from_both_classes(run_sql):
    rows = """
        g0 | human | model
        0  | 1     | 1
        0  | 1     | 1
        0  |       | 1
        1  | 0     | 1
    """
    cells = run_sql("warehouse/counts/cells", shape=CELLS, read="count_cells", judgements=rows)
    assert cells.select("g0", "human", "agreed", "n").rows() == [(0, -1, -1, 1), (0, 1, 1, 2), (1, 0, 0, 1)]


def test_slices_add_cells_up_to_everyone_each_group_and_each_pair(run_sql):
    slicings = list(enumerate([{}, {"g0": 1}, {"g0": 3, "g1": 1}]))
    shape = {"source": "cells", "slicings": slicings, "by": [], "counts": ["n"], "fixed_point": ["quarters"]}
    cells = """
        g0 | g1 | n | quarters
        0  | 0  | 1 | 1
        0  | 2  | 2 | 2
        1  | 2  | 4 | 3
    """
    assert run_sql("warehouse/counts/slices", {"unit": 4}, shape, cells=cells).rows() == [
        (0, 0, 7, 1.5),
        *[(1, 0, 3, 0.75), (1, 1, 4, 0.75)],
        *[(2, 0, 1, 0.25), (2, 2, 2, 0.5), (2, 5, 4, 0.75)],
    ]


def test_the_model_decides_a_case_once_unless_its_rows_differ(run_sql):
    rows = """
        case_id  | model | outcome
        alike    | 1     | 1
        alike    | 1     |
        disputed | 1     | 0
        disputed | 1     | 1
        differs  | 0     | 0
        differs  | 1     | 0
        differs  | 1     | 0
                 | 0     | 1
                 | 0     | 1
    """
    cases = run_sql("warehouse/counts/cases", shape={"columns": ["model"]}, read="count_cases", judgements=rows)
    assert cases.select("case_id", "outcome", "outcomes_differ", "rows_differ").rows() == [
        ("alike", 1, False, False),
        ("differs", 0, False, True),
        ("disputed", None, True, False),
    ]
    assert run_sql("warehouse/counts/case_totals").rows() == [(5, 2)]
    shape = {"columns": ["model"], "any_differ": True}
    decisions = run_sql("warehouse/counts/case_decisions", shape=shape, read="count_case_decisions")
    assert decisions.rows() == [(0, 0), (0, 1), (0, 1), (1, 0), (1, 1), (1, None)]


@pytest.mark.parametrize("cluster", ["case_id", "reviewer"])
def test_clusters_with_the_same_counts_share_a_profile(run_sql, cluster):
    rows = f"""
        {cluster} | human
        1         | 0
        1         | 1
        2         | 1
        2         | 0
        3         | 1
        3         | 1
                  | 0
                  | 0
                  | 0
    """
    shape = {"source": "judgements", "cluster": cluster, "groups": [], "values": {"human": "human"}}
    found = run_sql("warehouse/counts/profiles", shape=shape, judgements=rows)
    profiles = [
        (own["clusters"][0], [own.filter(human=human)["n"].sum() for human in (0, 1)])
        for own in found.partition_by("profile")
    ]
    assert sorted(profiles) == [(1, [0, 2]), (2, [1, 1]), (3, [1, 0])]


def score_bands(run_sql, rows):
    params = {"low": 0.0, "width": 10.0, "positive": 1, "unit": UNIT}
    shape = {"source": "judgements", "score": "model_score", "groups": [], "calibration": True, "agreement": True}
    return run_sql("warehouse/counts/score_bands", params, shape, "count_bands", judgements=rows)


def test_a_score_on_an_edge_is_in_the_upper_band_and_the_highest_in_the_last(run_sql):
    bands = score_bands(run_sql, "model_score \n 0 \n 2.99 \n 3 \n 9.5 \n 10")
    assert bands.select("band", "n", "lowest", "highest").rows() == [
        (0, 1, 0, 0),
        (5, 1, 2.99, 2.99),
        (6, 1, 3, 3),
        (19, 2, 9.5, 10),
    ]


def test_score_bands_add_up_the_loss_and_agreement_where_they_are_known(run_sql):
    rows = """
        model_score | outcome | human | model
        7.5         | 1       | 1     | 1
        7.5         | 1       | 0     | 1
        7.5         | 0       |       | 1
        7.5         |         | 1     | 1
                    | 1       | 1     | 1
    """
    bands = score_bands(run_sql, rows)
    assert bands.select("label", "n", "compared", "agreed").rows() == [(-1, 1, 1, 1), (0, 1, 0, 0), (1, 2, 2, 1)]
    assert [float(total) / UNIT for total in bands["probability"]] == [0.75, 0.75, 1.5]
    assert [float(total) / UNIT for total in bands["loss"]] == [0, 0.75**2, 2 * 0.25**2]


def daily(run_sql, rows, *, cases_repeat=False):
    shape = {"groups": ["g0"], "cases_repeat": cases_repeat, "further": {}}
    return run_sql("trends/daily", {"positive": 1, "favourable": [1]}, shape, judgements=rows)


def overall(days, metric, subject=None):
    own = days.filter(days["attribute"].is_null(), days["subject"].eq_missing(subject), metric=metric)
    return own.sort("day", "band").select("events", "n").rows()


def test_each_daily_rate_has_its_own_denominator(run_sql):
    rows = """
        day        | g0 | human | model | outcome | model_score
        2026-01-05 | 0  | 1     | 0     | 1       | 0.129
        2026-01-05 | 0  | 0     | 0     |         | 0.12
        2026-01-05 | 1  |       | 1     | 0       | 0.7
        2026-01-06 | 1  | 0     | 1     | 0       |
                   | 1  | 1     | 1     | 1       | 0.9
    """
    days = daily(run_sql, rows)
    assert overall(days, "volume") == [(None, 3), (None, 1)]
    assert overall(days, "agreement", "pair") == [(1, 2), (0, 1)]
    assert overall(days, "accuracy", "human") == [(1, 1), (1, 1)]
    assert overall(days, "accuracy", "model") == [(0, 2), (0, 1)]
    assert overall(days, "override_to_favourable", "pair") == [(1, 2)]
    assert overall(days, "override_to_unfavourable", "pair") == [(1, 1)]
    assert sorted(days.filter(metric="score").select("band", "n").rows()) == [(0.12, 2), (0.7, 1)]
    groups = days.filter(attribute=0, subject="model", day=date(2026, 1, 5))
    assert sorted(groups.select("code", "events", "n").rows()) == [(0, 0, 2), (1, 1, 1)]


def test_the_model_counts_once_a_day_for_a_case_that_several_people_judge(run_sql):
    rows = """
        day        | g0 | case_id | human | model
        2026-01-05 | 0  | a       | 1     | 1
        2026-01-05 | 0  | a       | 0     | 1
        2026-01-05 | 0  | b       | 0     | 0
    """
    days = daily(run_sql, rows, cases_repeat=True)
    assert overall(days, "selection_rate", "model") == [(1, 2)]
    assert overall(days, "selection_rate", "human") == [(1, 3)]
    assert overall(days, "volume") == [(None, 3)]


def test_no_judgements_give_no_counts(run_sql):
    assert run_sql("warehouse/counts/cells", shape=CELLS, read="count_cells", judgements="g0").is_empty()
    shape = {"source": "count_cells", "slicings": [(0, {})], "by": ["human"], "counts": ["n"], "fixed_point": []}
    assert run_sql("warehouse/counts/slices", shape=shape).is_empty()
    assert run_sql("warehouse/counts/profiles", shape=CELLS | {"cluster": "case_id"}).is_empty()
    assert run_sql("warehouse/counts/cases", shape={"columns": ["model"]}, read="count_cases").is_empty()
    assert run_sql("warehouse/counts/case_totals").rows() == [(0, 0)]
    assert score_bands(run_sql, "g0").is_empty()
    assert daily(run_sql, "g0").is_empty()
