"""Threshold proposals, against brute force, planted effects, Fairlearn's metrics and COMPAS."""

import itertools
from datetime import date

import numpy as np
import polars as pl
import pytest
from fairlearn.metrics import equalized_odds_difference

from empath_audit import SettingsError, audit
from empath_audit.analyses.thresholds.search import best_cuts
from support.logs import full_settings
from support.thresholds import compas, compas_split, log, study


@pytest.mark.parametrize(("rates", "by_ratio"), [(1, False), (2, False), (1, True)])
def test_the_search_agrees_with_brute_force(rates, by_ratio):
    rng, found = np.random.default_rng(1), 0
    ceiling = (lambda low: low / 0.8) if by_ratio else (lambda low: low + 0.15)
    for _ in range(150):
        groups, cuts = rng.integers(2, 5), rng.integers(2, 6)
        values = np.sort(rng.integers(21, size=(rates, groups, cuts)) / 20)[..., :: rng.choice([1, -1])]
        costs = rng.integers(30, size=(groups, cuts)).astype(float)
        everyone = np.arange(groups)
        allowed = {
            choice: costs[everyone, choice].sum()
            for choice in itertools.product(range(cuts), repeat=groups)
            if (values[:, everyone, choice].max(1) <= ceiling(values[:, everyone, choice].min(1)) + 1e-9).all()
        }
        best = best_cuts(values, costs, ceiling)
        assert (None if best is None else allowed[tuple(best)]) == min(allowed.values(), default=None)
        found += best is not None
    assert 30 < found < 150


@pytest.mark.parametrize("constraint", ["equalized_odds", "equal_opportunity", "impact_ratio"])
@pytest.mark.parametrize("favourable", ["approve", "decline"])
def test_the_cuts_are_the_cheapest_that_meet_the_constraint_on_the_earlier_rows(constraint, favourable):
    rows = log(4_000, penalty=0.8).with_columns(pl.col("model_score").round(1))
    costs = {"false_positive": 2, "false_negative": 1}
    found = study(rows, {"constraint": constraint, "per_group": "sex", "costs": costs}, favourable=favourable)
    earlier = rows.filter(pl.col("day") < date.fromisoformat(found["later_from"]))
    score, truth = earlier["model_score"].to_numpy(), (earlier["outcome"] == "approve").to_numpy()
    woman = (earlier["group_sex"] == "F").to_numpy()

    def cost(women, men):
        said = score >= np.where(woman, women, men)
        shares = sorted((said == (favourable == "approve"))[own].mean() for own in (woman, ~woman))
        tpr, fpr = (abs(said[woman & own].mean() - said[~woman & own].mean()) for own in (truth, ~truth))
        met = {"equalized_odds": max(tpr, fpr) <= 0.05, "equal_opportunity": tpr <= 0.05}
        if not met.get(constraint, shares[0] >= 0.8 * shares[1]):
            return np.inf
        return 2 * (said & ~truth).sum() + (~said & truth).sum()

    cuts = np.unique(score)
    assert cost(*found["per_group"].values()) == min(itertools.starmap(cost, itertools.product(cuts, cuts))) < np.inf
    best = min(cost(cut, cut) for cut in cuts if 0.05 <= (score >= cut).mean() <= 0.95)
    assert cost(found["single"], found["single"]) == best
    assert found["options"]["single"]["meets"] == (best < np.inf)


def test_a_planted_penalty_is_undone_and_reported_on_the_later_rows():
    rows = log(20_000, penalty=1)
    found = study(rows, {"constraint": "equalized_odds", "per_group": "sex"})
    assert found["recommended"] == "per_group"
    assert found["per_group"] == pytest.approx({"F": 0.269, "M": 0.5}, abs=0.07)
    unlawful, stray = found["warnings"]
    assert "unlawful" in unlawful and "below every group's own" in stray
    later = rows.filter(pl.col("day") >= date.fromisoformat(found["later_from"]))
    said = later["model_score"] >= later["group_sex"].replace_strict(found["per_group"])
    truth, option = later["outcome"] == "approve", found["options"]["per_group"]
    gap = equalized_odds_difference(truth.to_numpy(), said.to_numpy(), sensitive_features=later["group_sex"].to_list())
    assert option["disparities"]["sex"]["value"] == pytest.approx(gap)
    assert option["accuracy"]["value"] == pytest.approx((said == truth).mean())


@pytest.mark.slow
def test_a_threshold_that_is_already_best_gets_no_proposal():
    asked = {"constraint": "equalized_odds", "per_group": "sex"}
    assert [study(log(5_000, seed=seed), asked)["recommended"] for seed in range(6)] == [None] * 6


def test_declared_costs_move_the_single_cut_and_per_group_cuts_are_opt_in():
    found = study(log(20_000), {"constraint": "equal_opportunity", "costs": {"false_positive": 3}})
    assert (found["recommended"], found["single"]) == ("single", pytest.approx(0.75, abs=0.05))
    assert "per_group" not in found and found["warnings"] == ()


def test_it_says_when_no_threshold_meets_the_constraint():
    found = study(log(10_000, penalty=2.5), {"constraint": "impact_ratio", "ratio": 0.99})
    assert found["recommended"] is None and "No single threshold was found" in found["sentence"]
    assert found["single"] is not None


def test_small_and_unknown_groups_get_the_single_cut():
    place = pl.int_range(pl.len())
    sex = pl.when(place % 300 == 0).then(pl.lit("X")).when(place % 10 != 1).then("group_sex").alias("group_sex")
    found = study(log(6_000, penalty=1).with_columns(sex), {"constraint": "equalized_odds", "per_group": "sex"})
    assert found["on_single"] == ("X", "(unknown)")
    assert found["per_group"]["X"] == found["per_group"]["(unknown)"] == found["single"]


@pytest.mark.parametrize("declared", [None, "approve"])
def test_outcomes_that_depend_on_the_decision_cannot_justify_a_lower_cut(declared):
    seen = (pl.col("model") == "approve") | (pl.int_range(pl.len()) % 10 == 0)
    rows = log(20_000, penalty=1).with_columns(
        outcome=pl.when(seen).then("outcome"), human=pl.when(seen).then(pl.lit("approve")).otherwise(pl.lit("decline"))
    )
    found = study(rows, {"constraint": "impact_ratio", "per_group": "sex"}, outcome_observed_when=declared)
    assert found["recommended"] is None and "cannot be tested" in found["sentence"]
    assert any("cannot be seen" in warning for warning in found["warnings"])


def test_an_undated_split_depends_on_no_order_id_or_repeated_judgement():
    rows, asked = log(3_000, penalty=1).with_columns(day=pl.lit(None, pl.Date)), {"constraint": "equalized_odds"}
    found = study(rows, asked)
    assert found["later_from"] is None and found["later_cases"] == pytest.approx(900, abs=80)
    assert study(rows.reverse().with_columns(pl.col("case_id") + "x"), asked) == found
    assert study(pl.concat([rows] * 3), asked, key=["case_id", "reviewer"]) == found


@pytest.mark.parametrize(
    ("rows", "columns", "said"),
    [
        (log(500), {"outcome": None}, "columns.outcome"),
        (log(0), {}, "it takes 30 cases"),
        (log(60), {}, "it takes 30 cases"),
        (log(500).with_columns(model_score=0.5), {}, "the same score"),
        (log(500).with_columns(group_sex=pl.lit("F")), {}, "two groups"),
        (log(5_000), {"model": None}, "no decision of the model"),
    ],
)
def test_a_log_with_too_little_gets_a_sentence(rows, columns, said):
    found = study(rows, {"constraint": "equalized_odds"}, columns)
    assert found["recommended"] is None and said in found["sentence"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [({"per_group": "race"}, "not under `groups`"), ({"ratio": 0.9}, "does not apply"), ({"gap": 5}, "gap")],
)
def test_wrong_settings_are_refused(asked, said):
    with pytest.raises(SettingsError, match=said):
        audit(log(10), full_settings(thresholds={"constraint": "equalized_odds"} | asked))


@pytest.mark.slow
def test_compas_cuts_halve_the_gap_at_fairlearns_accuracy(studies):
    rows = compas(studies)
    results = pl.DataFrame([compas_split(rows, seed) for seed in range(5)]).mean().row(0, named=True)
    assert results["logged gap"] > 0.19
    assert results["gap"] <= 0.21 / 2
    assert results["accuracy"] >= results["Fairlearn accuracy"] - 0.01


def test_compas_split_by_date_is_warned_of(studies):
    found = study(compas(studies), {"constraint": "equalized_odds", "per_group": "sex"})
    assert any("plainly unlike" in warning for warning in found["warnings"])
    later = compas(studies).filter(pl.col("day") >= date.fromisoformat(found["later_from"]))
    assert found["options"]["per_group"]["accuracy"]["value"] < (later["outcome"] == "approve").mean()
    assert found["recommended"] is None and "everyone the same decision" in found["sentence"]
