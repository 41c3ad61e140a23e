"""The adjustment by `factors`, through whole audits of logs whose truth is known."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from patsy import dmatrix
from polars.testing import assert_frame_equal
from scipy import stats
from scipy.special import expit

import empath_audit
from empath_audit.analyses.adjusted import factor_sample
from empath_audit.analyses.adjusted import factors as fitting
from support.logs import figure, settings

ADJUSTED = ("adjusted_ratio", "adjusted_difference", "compared_rate", "expected_rate", "overlap")
ENDS = ("value", "ci_low", "ci_high")


def labels(favourable):
    return np.where(favourable, "approve", "decline")


def lender(n=4000, seed=0):
    """B has lower scores. The model is a cut of the score, and people mark B down besides."""
    random = np.random.default_rng(seed)
    b = random.random(n) < 0.4
    score, debt = random.normal(690 - 35 * b, 50), random.normal(0.35, 0.1, n)
    human = random.random(n) < expit((score - 660) / 40 - 4 * (debt - 0.35) - 0.7 * b)
    columns = {"credit": score, "debt": debt, "branch": random.choice(list("pqrs"), n)}
    return pl.DataFrame(
        {"race": np.where(b, "B", "A"), "human": labels(human), "model": labels(score >= 660)} | columns
    )


@pytest.fixture
def audit(tmp_path):
    def run(log, columns=None, **top):
        log.write_parquet(tmp_path / "log.parquet")
        given = settings(columns, **{"groups": ["race"], "factors": ["credit", "debt"]} | top)
        return empath_audit.audit(tmp_path / "log.parquet", given)

    return run


def of_b(result, metric="adjusted_ratio", subject="human"):
    return figure(result.metrics, metric, subject, "race", "B")


def ends(result, metric="adjusted_ratio", subject="human"):
    return [of_b(result, metric, subject)[name] for name in ENDS]


def adjusted(result):
    return result.metrics.filter(pl.col("metric").is_in(ADJUSTED))


def page(result, tmp_path):
    result.write(tmp_path / "out")
    return (tmp_path / "out" / "report.html").read_text("utf-8")


def test_figures_and_intervals_equal_those_worked_out_with_statsmodels(audit):
    log = lender()
    y, b = (log["human"] == "approve").to_numpy() * 1.0, (log["race"] == "B").to_numpy()
    x = [np.eye(4)[log["branch"].rank("dense") - 1]]
    for values in (log["credit"].to_numpy(), log["debt"].to_numpy()):
        low, *inner, high = np.percentile(values, [5, 27.5, 50, 72.5, 95], method="inverted_cdf")
        given = {"x": values, "inner": inner, "low": low, "high": high}
        x.append(np.asarray(dmatrix("cr(x, knots=inner, lower_bound=low, upper_bound=high) - 1", given))[:, 1:])
    x = np.column_stack(x)
    m = sm.Logit(y[~b], x[~b]).fit(disp=0).predict(x)
    odds = np.exp(x @ sm.Logit(b, x).fit(disp=0).params)
    assert odds.max() < 19 * b.sum() / (~b).sum()
    w, r = odds[~b] / odds[~b].sum(), (y - m)[~b]
    v0, p, q = w**2 @ (r - w @ r) ** 2, y[b].mean(), m[b].mean() + w @ r
    signs = stats.norm.ppf(0.975) * np.array([0, -1, 1])
    difference = p - q + signs * np.sqrt(np.var((y - m)[b], ddof=1) / b.sum() + v0)
    ratio = p / q * np.exp(signs * np.sqrt(np.var((y / p - m / q)[b], ddof=1) / b.sum() + v0 / q**2))

    result = audit(log, strata=["branch"])
    assert ends(result) == pytest.approx(ratio, abs=1e-7)
    assert ends(result, "adjusted_difference") == pytest.approx(difference, abs=1e-7)


def test_a_text_factor_gives_the_figures_of_strata_where_one_approves_all_and_one_lacks_the_reference(audit):
    cells = [("A", "p", 300, 500), ("B", "p", 90, 200), ("A", "q", 100, 400), ("B", "q", 60, 350)]
    cells += [("A", "all", 80, 80), ("B", "all", 35, 40), ("B", "only", 5, 60), ("A", "none", 20, 50)]
    rows = [(race, branch, labels(row < approved).item()) for race, branch, approved, n in cells for row in range(n)]
    log = pl.DataFrame(rows, ["race", "branch", "human"], orient="row").with_columns(model="human")
    by_factor, by_strata = audit(log, factors=["branch"]), audit(log, factors=None, strata=["branch"])
    for metric in ADJUSTED:
        assert of_b(by_factor, metric)["value"] == pytest.approx(of_b(by_strata, metric)["value"], abs=1e-9)
    assert of_b(by_factor, "overlap")["value"] == pytest.approx(590 / 650)
    assert of_b(by_factor)["value"] == pytest.approx((90 + 60 + 35) / (200 * 0.6 + 350 * 0.25 + 40))


def test_a_fixed_cut_of_a_factor_leaves_no_gap_and_an_interval_with_some_width(audit):
    result = audit(lender())
    _, low, high = ends(result, subject="model")
    assert of_b(result, "reference_ratio", "model")["ci_high"] < 0.8
    assert 0.95 < low < 1 < high < 1.05
    assert high - low > 0.005
    assert of_b(result)["ci_high"] < 0.9


def test_a_group_that_is_never_approved_has_a_ratio_of_zero(audit):
    log = lender().with_columns(human=pl.when(race="B").then(pl.lit("decline")).otherwise("human"))
    value, low, high = ends(audit(log))
    assert value == low == 0 < high < 0.02


@pytest.mark.slow
def test_a_sampled_fit_depends_on_neither_order_nor_ids_nor_counting(audit, monkeypatch):
    rounded = lender(8000).with_columns(pl.col("credit").round(), pl.col("debt").round(1))
    log = rounded.with_columns(pl.when(pl.int_range(pl.len()) % 3 > 0).then(pl.col("credit", "debt"))).drop("branch")
    whole = audit(log)
    monkeypatch.setattr(factor_sample, "SAMPLE", 600)
    sampled = audit(log)
    assert 0 < abs(ends(sampled)[0] - ends(whole)[0]) < 0.01
    assert of_b(sampled)["n"] >= 0.99 * (log["race"] == "B").sum()
    assert_frame_equal(
        adjusted(audit(log.reverse().with_row_index("id"), {"case_id": "id"})), adjusted(sampled), check_exact=True
    )
    assert_frame_equal(
        adjusted(audit(log.group_by(pl.all()).len("n"), {"count": "n"})), adjusted(sampled), check_exact=True
    )


@pytest.mark.slow
def test_copies_of_a_case_add_no_evidence_and_the_model_counts_it_once(audit):
    log = lender(2000).with_row_index("id")
    log = log.with_columns(half=pl.col("id") % 2)
    once = audit(log, strata=["branch", "half"])
    copies = pl.concat(log.with_columns(reviewer=pl.lit(name)) for name in "xyz")
    thrice = audit(
        copies, {"case_id": "id", "reviewer": "reviewer"}, key=["case_id", "reviewer"], strata=["branch", "half"]
    )
    assert ends(thrice) == pytest.approx(ends(once), abs=0.002)
    assert of_b(thrice)["n"] == 3 * of_b(once)["n"]
    assert_frame_equal(adjusted(thrice).filter(subject="model"), adjusted(once).filter(subject="model"))


@pytest.mark.slow
def test_weights_recover_the_population_and_their_scale_does_not_matter(audit):
    log = lender(20_000).with_columns(w=pl.when(human="approve").then(4.0).otherwise(1.0))
    sample = log.filter((pl.col("w") == 1) | (pl.int_range(pl.len()) % 4 == 0))
    weighted = audit(sample, {"weight": "w"})
    _, low, high = ends(weighted)
    assert ends(audit(sample))[0] < low < ends(audit(log))[0] < high
    assert ends(audit(sample.with_columns(pl.col("w") * 1e9), {"weight": "w"})) == pytest.approx(ends(weighted))


def test_people_are_compared_on_referred_cases_and_the_final_decision_on_all(audit):
    log = lender(8000).with_columns(human=pl.when(pl.col("credit").is_between(620, 700)).then("human"))
    result, b = audit(log, automatic="blank"), log.filter(race="B")
    assert of_b(result)["n"] == b["human"].count()
    assert of_b(result, subject="final")["n"] == pytest.approx(b.height, rel=0.01)
    assert ends(result)[0] < ends(result, subject="final")[0] < 0.9


@pytest.mark.slow
def test_missing_wild_and_repeated_values_drop_no_row_and_move_little(audit, tmp_path):
    log, row = lender(), pl.int_range(pl.len())
    messy = log.with_columns(
        debt=pl.when(row == 1).then(-9999).when(row % 10 > 0).then("debt"), again=2 * pl.col("credit"), same=1
    )
    result = audit(messy, factors=["credit", "debt", "again", "same"])
    assert of_b(result)["n"] >= (log["race"] == "B").sum() - 1
    assert ends(result) == pytest.approx(ends(audit(log)), abs=0.01)
    assert "“debt” is missing in 10% of rows" in page(result, tmp_path)
    assert "“same” is left out" in page(result, tmp_path)
    assert "In the factor “debt”, −9999 looks like a code" in page(result, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "factors", "reason"),
    [
        (lambda log: log.head(200), ["credit", "debt"], "too few of its rarer decision"),
        (lambda log: log.with_columns(z=pl.col("race") + "x"), ["z"], "have like cases in the reference"),
        (lambda log: log.with_columns(z=pl.format("x{}", "debt")), ["z"], "None of the `factors` could be used"),
        (
            lambda log: log.with_columns(**{z: pl.format("x{}", pl.col("debt").hash() % 170) for z in "yz"}),
            ["y", "z"],
            "over 300 terms",
        ),
    ],
)
def test_a_refusal_says_why(audit, change, factors, reason):
    row = of_b(audit(change(lender()), factors=factors))
    assert (row["value"], row["status"]) == (None, "undefined")
    assert reason in row["reason"]


def test_terms_and_groups_are_allowed_for_up_to_their_limits(audit, monkeypatch):
    monkeypatch.setattr(fitting, "_MOST_TERMS", 8)  # two numbers
    monkeypatch.setattr(fitting, "_MOST_GROUPS", 1)
    log = lender(2000).with_columns(race=pl.when(pl.int_range(pl.len()) < 100).then(pl.lit("C")).otherwise("race"))
    result = audit(log)
    assert of_b(result)["status"] == "ok"
    assert "largest groups only" in figure(result.metrics, "adjusted_ratio", "human", "race", "C")["reason"]


def test_a_factor_that_nearly_gives_away_the_group_is_named(audit, tmp_path):
    log = lender()
    assert "nearly gives away" not in page(audit(log), tmp_path)
    north = (log["race"] == "B").to_numpy() ^ (np.arange(log.height) % 10 == 0)
    text = page(audit(log.with_columns(area=np.where(north, "n", "s")), factors=["credit", "area"]), tmp_path)
    assert "“area” nearly gives away “race”" in text
    assert "“credit” nearly" not in text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cut", "reviewers"])
def test_intervals_cover_the_truth(name):
    benchmark, replicates = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "factors_coverage.py")), 30
    found = benchmark["measure"](benchmark["WORLDS"][name], replicates)
    assert found["refused"] == 0
    assert min(found["ratio"], found["difference"]) >= stats.binom.ppf(0.005, replicates, 0.93) / replicates
