"""The estimators against independent answers, through the product's own SQL."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from empath_audit import audit
from support.logs import figure
from support.proxies import NAMES, SIX, World, coverage, proxy_settings, race

Z = 1.959964


def drawn(world, seed=0):
    return world.draw(np.random.default_rng(seed))


def column(metrics, metric, name="value", subject="human"):
    return metrics.filter(pl.col("group").is_not_null(), metric=metric, subject=subject)[name].to_numpy()


def errors(metrics, metric):
    return (column(metrics, metric, "ci_high") - column(metrics, metric, "ci_low")) / 2 / Z


@pytest.mark.parametrize("sampled", [False, True])
def test_the_linear_estimator_is_least_squares_with_robust_errors(sampled):
    sample = drawn(World(SIX, 30_000, by_group=0.2, sampled=sampled))
    metrics = audit(sample.log(), proxy_settings(race(6), {"weight": "w"} if sampled else {})).metrics
    fitted = sm.WLS(sample.y.astype(float), sample.b, sample.w).fit(cov_type="HC0")
    gaps = fitted.t_test(np.eye(6)[1:] - np.eye(6)[0])
    assert column(metrics, "proxy_linear_rate") == pytest.approx(fitted.params, abs=1e-7)
    assert column(metrics, "proxy_linear_difference") == pytest.approx(gaps.effect, abs=1e-7)
    # Wilson's interval leans toward one half, which widens one end a little.
    assert errors(metrics, "proxy_linear_rate") == pytest.approx(fitted.bse, rel=0.02)
    assert errors(metrics, "proxy_linear_difference") == pytest.approx(gaps.sd, rel=0.02)
    weighted = (sample.w * sample.y) @ sample.b / (sample.w @ sample.b)
    assert column(metrics, "proxy_weighted_rate") == pytest.approx(weighted, abs=1e-7)


def test_the_covariance_is_exactly_hc0():
    world = World(SIX, by_group=0.2)
    sample = drawn(world)
    fitted = sm.OLS(sample.y.astype(float), sample.b).fit(cov_type="HC0")
    assert world.estimate(sample).linear.covariance == pytest.approx(fitted.cov_params(), rel=1e-9)


def test_with_two_groups_the_weighted_gap_is_r_squared_times_the_linear_one():
    sample = drawn(World(by_group=0.2, sharpness=1.2))
    metrics = audit(sample.log(), proxy_settings()).metrics
    b = sample.b[:, 1]
    r_squared = b.var() / (b.mean() * (1 - b.mean()))
    assert column(metrics, "proxy_r_squared") == pytest.approx([r_squared] * 2, abs=1e-7)
    weighted, linear = (column(metrics, f"proxy_{name}_difference") for name in ("weighted", "linear"))
    assert weighted == pytest.approx(r_squared * linear, abs=1e-7)


def test_by_area_it_is_a_regression_in_each_with_the_small_ones_taken_together():
    sample = drawn(World(by_group=0.15, by_area=0.4))
    area = np.where(sample.area < 15, sample.area, 100 + np.arange(len(sample.y)) % 50)
    result = audit(replace(sample, area=area).log(), proxy_settings(race(area="area")))
    parts = [np.minimum(area, 15) == place for place in range(16)]
    summed = sum(sm.OLS(1.0 * sample.y[at], sample.b[at]).fit().params * sample.b[at].sum(axis=0) for at in parts)
    assert column(result.metrics, "proxy_linear_rate") == pytest.approx(summed / sample.b.sum(axis=0), abs=1e-7)
    assert any("Map a larger area" in warning for warning in result.warnings)


def test_an_area_that_alone_sets_the_probabilities_leaves_the_pooled_estimate():
    sample = drawn(World(by_group=0.2))
    area = (sample.b[:, 1] * 5).astype(int)
    b = np.array([sample.b[area == place].mean(axis=0) for place in range(5)])[area]
    log = replace(sample, area=area, b=b).log()
    by_area, pooled = (audit(log, proxy_settings(own)) for own in (race(area="area"), race()))
    assert column(by_area.metrics, "proxy_linear_rate") == pytest.approx(column(pooled.metrics, "proxy_linear_rate"))
    assert any("100% of the rows" in warning for warning in by_area.warnings)


def test_the_queries_give_what_the_simulations_sum_whatever_the_order_of_rows():
    world = World(SIX, 12_000, by_group=0.2, reviewers=40, per_case=2, sampled=True)
    sample = drawn(world)
    # A reviewer judges a case once, and areas differ in size so that their order is settled.
    once = np.unique(sample.case * 40 + sample.reviewer, return_index=True)[1]
    sample = type(sample)(*(own[once] for own in vars(sample).values()))
    columns = {"case_id": "id", "reviewer": "reviewer", "weight": "w"}
    given = proxy_settings(race(6, area="area"), columns, key=["case_id", "reviewer"])
    metrics, found = audit(sample.log(), given).metrics, world.estimate(sample, by_area=True)
    expected = {"floor": found.floor, "ceiling": found.ceiling}
    expected = {f"proxy_rate_{name}": own for name, own in expected.items()}
    for name, rates in (("weighted", found.weighted), ("linear", found.linear)):
        expected[f"proxy_{name}_rate"] = (rates.value, *rates.ends())
        expected[f"proxy_{name}_ratio"] = [own[1:, 0] for own in rates.ratios()]
    for metric, numbers in expected.items():
        got = [column(metrics, metric, name) for name in ("value", "ci_low", "ci_high")]
        assert np.array(got) == pytest.approx(np.array(numbers), abs=1e-5), metric
    assert audit(sample.log().reverse(), given).metrics.equals(metrics)


def test_the_model_counts_each_case_once():
    log = drawn(World(by_group=0.2)).log().with_columns(model="human", reviewer=0)
    twice = pl.concat([log, log.head(1_000).with_columns(reviewer=1)])
    given = proxy_settings(
        None, {"case_id": "id", "reviewer": "reviewer", "model": "model"}, key=["case_id", "reviewer"]
    )
    once, again = (audit(own, given).metrics.filter(pl.col("metric").str.starts_with("proxy")) for own in (log, twice))
    assert once.filter(subject="model").equals(again.filter(subject="model"))
    assert figure(again, "proxy_ratio", "human", "race")["n"] == 5_000


def test_the_bounds_of_a_table_worked_by_hand():
    """Of 200 rows at 0.8, 60 are approved: 20 to 60 of 160 members. Of 200 at 0.1, 190: 10 to 20 of 20."""
    human = ["approve"] * 60 + ["decline"] * 140 + ["approve"] * 190 + ["decline"] * 10
    log = pl.DataFrame({"human": human, "p": [0.8] * 200 + [0.1] * 200})
    metrics = audit(log, proxy_settings({"probabilities": {"Black": "p"}})).metrics
    assert column(metrics, "proxy_rate_floor") == pytest.approx([30 / 180, 170 / 220])
    assert column(metrics, "proxy_rate_ceiling") == pytest.approx([80 / 180, 1])


@pytest.mark.parametrize("seed", range(20))
def test_the_bounds_hold_however_decisions_follow_group_and_probability(seed):
    rng, world = np.random.default_rng(seed), World(SIX, sharpness=1.5)
    sample = world.draw(rng)
    chances = rng.choice([0, 0.1, 0.5, 0.9, 1], (6, 3))
    y = rng.random(len(sample.y)) < chances[sample.group, (sample.b[:, 0] * 3).astype(int)]
    found, true = world.estimate(replace(sample, y=y)), np.bincount(sample.group, y) / np.bincount(sample.group)
    assert ((found.floor[1] <= true) & (true <= found.ceiling[2])).all()


def test_certain_groups_give_the_observed_rates():
    sample = drawn(World(by_group=0.2))
    log = replace(sample, b=np.eye(2)[sample.group]).log()
    metrics, observed = (
        audit(log, proxy_settings()).metrics,
        np.bincount(sample.group, sample.y) / np.bincount(sample.group),
    )
    for metric in ("proxy_weighted_rate", "proxy_linear_rate", "proxy_rate_floor", "proxy_rate_ceiling"):
        assert column(metrics, metric) == pytest.approx(observed)
    assert metrics.filter(metric="proxy_linear_rate")["group"].to_list() == list(NAMES[:2])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "right", "wrong"),
    [
        (World(by_probability=0.3, sharpness=1.2, rows=2_000), "weighted", "linear"),
        (World(by_group=0.3, sharpness=1.2, rows=2_000), "linear", "weighted"),
        (World(SIX, by_group=0.3, sharpness=2, reviewers=25, sampled=True, rows=6_000), "linear", "weighted"),
    ],
)
def test_each_estimator_covers_under_its_own_assumption_and_the_span_under_either(world, right, wrong):
    held = coverage(world, 200, 0)
    floor = 0.93 - 2 * np.sqrt(0.93 * 0.07 / 200)
    assert min(held[name] for name in held if not name.startswith(wrong)) >= floor
    assert held[f"{wrong} ratio"] < 0.8
