"""Against published figures and other libraries."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from empath_audit.metrics.design_ratings import Construct
from support.ratings import analysed, one

ITEMS = {
    "Anhedonia": "Lack_of_interest",
    "Depressed mood": "Feeling_depressed",
    "Insomnia or Hypersomnia": "Trouble_falling_asleep_or_sleeping_too_much",
    "Fatigue": "Fatigue",
    "Poor appetite or overeating": "Poor_appetite_or_overeating",
    "Worthlessness or Guilt": "Feeling_bad_about_oneself",
    "Difficulty concentrating": "Difficulty_concentrating",
    "Psychomotor agitation or retardation": "Moving_or_speaking_slowly_or_too_quickly",
    "Suicidal ideation": "Thoughts_of_death_or_suicide",
}


@pytest.fixture
def phq9(studies):
    folder = studies / "phq9-gpt4"
    expected = json.loads((folder / "expected.json").read_text())["recomputed_only"]
    return folder, pl.read_csv(folder / "gpt-4.dep_list_phq9items_score_classify.csv"), expected


def panel(table, high):
    """A row for each case and a column for each rater."""
    case, reviewer = np.indices(table.shape).reshape(2, -1)
    return analysed({"case_id": case, "reviewer": reviewer, "human": table.ravel()}, [Construct(None, 1, high, ())])[0]


def test_gpt4_totals_against_self_report(phq9):
    _, gpt4, expected = phq9
    figures, _ = analysed({"model": gpt4["score"], "outcome": gpt4["target_value"]})
    known = expected["total_gpt4_vs_self_report"]["value"]
    wanted = {name: known[name] for name in ("mean_difference", "mae", "spearman")}
    wanted |= {"pearson": 0.714919, "icc": known["icc"]["ICC(2,1)"], "weighted_kappa": known["quadratic_kappa"]}
    assert {name: one(figures, name, "model")["value"] for name in wanted} == pytest.approx(wanted, abs=1e-6)


def test_gpt4_items_against_both_experts(phq9):
    folder, gpt4, expected = phq9
    experts = [pl.read_csv(folder / f"Item_level_scores_expert{n}.csv").join(gpt4, "user_id") for n in (1, 2)]
    rows = pl.concat(
        table.select(case_id="user_id", reviewer=rater, construct=index, human=item, model=f"score_{own}")
        for rater, table in enumerate(experts)
        for index, (item, own) in enumerate(ITEMS.items())
    )
    constructs = [Construct(item, 0, 3, ()) for item in ITEMS]
    figures, _ = analysed(rows.with_columns(g0="reviewer"), constructs)
    for item, kappas in expected["item_quadratic_kappa"]["value"].items():
        found = [one(figures, "weighted_kappa", "pair", construct=item, group=own)["value"] for own in "01"]
        found.append(one(figures, "inter_rater_kappa", "human", construct=item)["value"])
        assert found == pytest.approx(list(kappas.values()), abs=1e-6)
    collapse = one(figures, "construct_collapse", "pair")
    assert [collapse[name] for name in ("value", "ci_low", "ci_high")] == pytest.approx([0.03, -0.02, 0.08], abs=0.005)
    assert collapse["verdict"] == "distinct"


def test_textbook_tables(studies):
    folder = studies / "textbook-agreement"
    judges = panel(pl.read_csv(folder / "shrout_fleiss1979.csv").drop("target").to_numpy(), 10)
    assert one(judges, "inter_rater_icc", "human")["value"] == pytest.approx(0.289764, abs=1e-6)
    assert one(judges, "icc", "human")["value"] == pytest.approx(0.289764, abs=1e-6)
    observers = panel(pl.read_csv(folder / "krippendorff2011.csv", null_values=".").drop("observer").to_numpy().T, 5)
    assert one(observers, "krippendorff_alpha", "human")["value"] == pytest.approx(0.815388, abs=1e-6)
    assert one(observers, "krippendorff_alpha_interval", "human")["value"] == pytest.approx(0.849107, abs=1e-6)
    eyes = pl.read_csv(folder / "stuart1953_vision.csv").select(pl.all().str.head(1).cast(float)).to_numpy()
    assert one(panel(eyes, 4), "inter_rater_kappa", "human")["value"] == pytest.approx(0.702334, abs=1e-6)
    pair, _ = analysed({"human": eyes[:, 0], "model": eyes[:, 1]}, [Construct(None, 1, 4, ())])
    assert one(pair, "weighted_kappa", "pair")["value"] == pytest.approx(0.702334, abs=1e-6)


@pytest.mark.parametrize("decimals", [0, 6])
def test_every_group_against_scipy_and_scikit_learn(decimals):
    rng = np.random.default_rng(decimals)
    human = np.round(np.clip(rng.gamma(2, 3, 600), 0, 27), decimals)
    model = np.round(np.clip(0.7 * human + rng.normal(1, 3, 600), 0, 27), decimals)
    model[:40] = np.nan
    g0, g1 = rng.integers(3, size=600), rng.integers(2, size=600)
    figures, _ = analysed({"human": human, "model": model, "g0": g0, "g1": g1})
    for where, rows in (
        ({}, g0 >= 0),
        ({"attribute": "g0", "group": "2"}, g0 == 2),
        ({"attribute": "g0 & g1", "group": "1 & 0"}, (g0 == 1) & (g1 == 0)),
    ):
        x, y = model[rows & ~np.isnan(model)], human[rows & ~np.isnan(model)]
        wanted = {
            "pearson": stats.pearsonr(x, y)[0],
            "spearman": stats.spearmanr(x, y)[0],
            "mae": np.abs(x - y).mean(),
            "mean_difference": (x - y).mean(),
            "spread_ratio": x.std() / y.std(),
            "upper_limit_of_agreement": (x - y).mean() + 1.96 * (x - y).std(ddof=1),
        }
        if not decimals:
            wanted["weighted_kappa"] = cohen_kappa_score(x, y, labels=range(28), weights="quadratic")
        assert {name: one(figures, name, "pair", **where)["value"] for name in wanted} == pytest.approx(
            wanted, abs=1e-9
        )
        assert one(figures, "mae", "pair", **where)["n"] == len(x)


def test_alpha_with_gaps_is_that_of_the_coincidence_matrix():
    rng = np.random.default_rng(0)
    table = np.clip(rng.integers(1, 6, (80, 1)) + rng.integers(-1, 2, (80, 4)), 1, 5).astype(float)
    table[rng.random(table.shape) < 0.4] = np.nan
    chosen = (table[:, :, None] == np.arange(1, 6)).sum(axis=1)
    together = sum((np.outer(own, own) - np.diag(own)) / (own.sum() - 1) for own in chosen if own.sum() > 1)
    totals = together.sum(axis=0)
    rank = np.cumsum(totals) - totals / 2
    distance = np.subtract.outer(rank, rank) ** 2
    wanted = 1 - (totals.sum() - 1) * (together * distance).sum() / (totals @ distance @ totals)
    assert one(panel(table, 5), "krippendorff_alpha", "human")["value"] == pytest.approx(wanted)


def test_with_many_reviewers_alpha_is_about_as_sure_as_kappa():
    rng, case = np.random.default_rng(0), np.arange(2000) // 2
    reviewer = (case + np.arange(2000) % 2 * rng.integers(1, 12, 1000)[case]) % 12
    human = (13 + 4 * rng.normal(size=1000)[case] + rng.normal(0, 2, 2000)).round().clip(0, 27)
    figures, _ = analysed({"case_id": case, "reviewer": reviewer, "human": human})
    alpha, kappa = (one(figures, metric, "human") for metric in ("krippendorff_alpha", "inter_rater_kappa"))
    assert alpha["ci_high"] - alpha["ci_low"] == pytest.approx(kappa["ci_high"] - kappa["ci_low"], rel=0.4)
