"""What is counted, what is undefined, and what cannot matter."""

import warnings
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from support.ratings import PHQ9, TWO, analysed, one, two_constructs

SCALE_FREE = ("weighted_kappa", "icc", "pearson", "spearman", "spread_ratio")


@pytest.fixture(autouse=True)
def no_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


def test_constant_ratings_are_undefined_but_their_error_is_not():
    figures, _ = analysed({"human": [0.1, 2.1, 4.1, 6.1], "model": [0.1] * 4, "outcome": [0.1] * 4})
    for subject in ("pair", "model", "human"):
        assert {one(figures, name, subject)["status"] for name in SCALE_FREE} == {"undefined"}
    assert one(figures, "mae", "pair")["value"] == pytest.approx(3)


def test_perfect_agreement_in_a_small_sample_is_not_certainty():
    figures, _ = analysed({"human": np.arange(20) % 4, "model": np.arange(20) % 4})
    kappa, error = one(figures, "weighted_kappa", "pair"), one(figures, "mae", "pair")
    assert kappa["value"] == pytest.approx(1) and kappa["ci_low"] < 0.97
    assert error["value"] == 0 and error["ci_high"] > 0.1


def test_rows_without_a_partner_give_no_number():
    blank = [np.nan] * 4
    rows = {"case_id": [0, 0, 1, 1], "reviewer": [0, 1, 0, 1], "g0": [0, 0, 2, 2], "generated": [True] * 4}
    for ratings in ({"human": blank, "model": [1, 1, 2, 2]}, {"human": [1.0, np.nan, 2, np.nan], "model": blank}):
        figures, _ = analysed(rows | ratings | {"outcome": blank}, TWO)
        assert set(figures["status"]) == {"undefined"} and figures["reason"].null_count() == 0


def test_copies_of_a_case_add_no_precision_and_the_model_is_counted_once():
    rng = np.random.default_rng(0)
    once = pl.DataFrame({name: rng.integers(28, size=100) for name in ("human", "model", "outcome")})
    once = once.with_row_index("case_id")
    single, _ = analysed(once)
    copied, _ = analysed(pl.concat(once.with_columns(reviewer=own) for own in range(5)))
    assert one(copied, "icc", "model") == one(single, "icc", "model")
    first, second = (one(figures, "mean_difference", "pair") for figures in (single, copied))
    assert second["n"] == 500
    assert second["ci_high"] - second["ci_low"] == pytest.approx(first["ci_high"] - first["ci_low"], rel=0.06)


def test_a_small_group_does_not_narrow_a_large_one():
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"human": rng.uniform(0, 27, 60_000), "model": rng.uniform(0, 27, 60_000)})
    figures, _ = analysed(rows.with_columns(g0=(pl.int_range(pl.len()) < 3).cast(int)))
    found = one(figures, "mean_difference", "pair", group="0")
    spread = (rows["model"] - rows["human"]).std()
    reach = 1.96 * spread / 60_000**0.5 + 3.5 * spread / 60_000  # the standard errors, and the imagined case
    assert found["ci_high"] - found["value"] == pytest.approx(reach, rel=0.002)


def test_order_ids_and_reviewer_codes_change_no_bit():
    rng = np.random.default_rng(0)
    rows = pl.DataFrame(two_constructs(rng, 2, cases=80, humans=9))
    rows = rows.with_columns(outcome=pl.col("model").sin(), generated=pl.col("case_id") % 3 == 0)
    rows = rows.sample(fraction=0.6, seed=0)
    other = rows.sample(fraction=1, shuffle=True, seed=1).with_columns(pl.col("case_id", "reviewer").neg())
    (figures, tables), (again, same) = analysed(rows, TWO), analysed(other, TWO)
    assert figures.equals(again)
    assert all(getattr(tables, name).equals(getattr(same, name)) for name in ("bands", "differences", "matrix"))


def test_generation_gap_compares_like_with_like():
    # People: three mild texts off by 2 and a severe one off by 6. The model's: off by 1 and 3, and one band alone.
    outcome = [1, 1, 1, 21, 1, 21, 21, 21, 12]
    model = [3, 3, 3, 15, 2, 18, 18, 18, 0]
    figures, _ = analysed({"model": model, "outcome": outcome, "generated": [False] * 4 + [True] * 5})
    gap = one(figures, "generation_gap", "model")
    assert (gap["value"], gap["n"]) == (3 - 1.5, 8) and "left out" in gap["reason"]


def test_divergence_is_over_the_bands():
    shares = np.array([[3, 3, 2, 1, 1], [5, 2, 1, 1, 1], [2, 2, 2, 2, 2]])
    human, model, outcome = (np.repeat([4.9, 5, 10, 19.5, 27], own * 10) for own in shares)
    figures, tables = analysed({"human": human, "model": model, "outcome": outcome})
    h, m, t = shares / 10
    assert one(figures, "empathic_divergence", "pair")["value"] == pytest.approx(((m - h) * np.log(m / t)).sum())
    assert tables.bands.filter(subject="model", first=0)["n"].to_list() == [20, 20, 10]


def test_one_rater_needs_a_declared_reliability():
    rows = two_constructs(np.random.default_rng(0), 1, pull=0.5, humans=1, cases=2000)
    figures, tables = analysed(rows, TWO)
    found = one(figures, "construct_collapse", "pair")
    assert (found["status"], found["verdict"]) == ("undefined", None)
    model, human = (rows[name].reshape(-1, 2) for name in ("model", "human"))
    across = tables.matrix.filter(block="model_human")["r"].to_numpy().reshape(2, 2)
    assert across == pytest.approx(np.corrcoef(model.T, human.T)[:2, 2:])
    figures, _ = analysed(rows, [replace(construct, reliability=0.7) for construct in TWO])
    by_hand = (across[0, 1] + across[1, 0]) / np.trace(across) - np.corrcoef(human.T)[0, 1] / 0.7
    found = one(figures, "construct_collapse", "pair")
    assert (found["value"], found["verdict"]) == (pytest.approx(by_hand), "collapsed")


def test_a_total_and_a_lenient_rater_do_not_move_the_collapse():
    rows = pl.DataFrame(two_constructs(np.random.default_rng(0), 1))
    plain = one(analysed(rows, TWO)[0], "construct_collapse", "pair")["value"]
    totals = rows.group_by("case_id", "reviewer", "g0").agg(pl.sum("human", "model"), construct=pl.lit(2, pl.Int64))
    rows = pl.concat([rows, totals], how="diagonal").with_columns(pl.col("human") + 2 * pl.col("reviewer"))
    figures, _ = analysed(rows, [*TWO, replace(PHQ9, name="total", is_total=True)])
    assert one(figures, "construct_collapse", "pair")["value"] == pytest.approx(plain)


def test_a_model_that_rates_at_random_is_not_called_collapsed():
    rng = np.random.default_rng(0)
    rows = two_constructs(rng, 1)
    rows["model"] = rng.normal(size=(300, 2))[rows["case_id"], rows["construct"]]
    assert one(analysed(rows, TWO)[0], "construct_collapse", "pair")["verdict"] is None
