"""Logs on which a right figure could stand under a wrong sentence."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from empath_audit import audit
from support.logs import figure

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "traces.py"))
desks, on_reviewers = BENCHMARK["desks"], BENCHMARK["on_reviewers"]
N = 20_000


def best_rule(seed=0, cut=-0.4, noise=0.6):
    """The model follows the best rule, and people follow it with symmetric noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=N)
    score = expit(2 * (x - cut))
    calls = {"human": x + rng.normal(0, noise, N) > cut, "model": x > cut, "outcome": rng.random(N) < score}
    log = pl.DataFrame({"x": x, "score": score, "luck": rng.random(N), "group": rng.random(N) < 0.3, **calls})
    return log.with_columns(pl.col(pl.Boolean).cast(pl.Int8))


def audited(log, *more, **settings):
    columns = {role: role for role in ("human", "model", "outcome", *more)}
    return audit(log, {"system": "rule", "favourable": 1, "columns": columns, "groups": ["group"], **settings})


def on(result, metric):
    return [own for own in result.findings if own.metric == metric]


@pytest.mark.slow
def test_desks_that_differ_are_not_reviewers_that_differ():
    log = desks(0, mix=0.6, lean=0, n=8000)
    row, severity = on_reviewers(log)
    assert (row["ci_low"] > 0.1, severity) == (True, "note")
    banded = log.with_columns(band=(pl.col("x") * 3).round().clip(-6, 6).cast(pl.Int8))
    for settings in ({"factors": ["x"]}, {"features": ["x"]}, {"strata": ["band"]}):
        row, severity = on_reviewers(banded, **settings)
        assert (row["ci_high"] < 0.04, severity) == (True, None)


def test_reviewers_that_differ_are_found_at_different_desks():
    row, severity = on_reviewers(desks(0, mix=0.6, lean=0.1, n=8000), factors=["x"])
    assert (row["ci_low"] <= 0.1 <= row["ci_high"], severity) == (True, "warning")


def test_a_feature_that_all_desks_share_alike_leaves_the_figure_as_it_was():
    log = desks(0, mix=0, lean=0.1, n=4000)
    assert on_reviewers(log, features=["x"])[0] == on_reviewers(log)[0]


@pytest.mark.slow
def test_the_adjusted_spread_does_not_depend_on_the_order_of_rows():
    log = desks(0, mix=0.6, lean=0.1, n=30_000).with_columns(x=pl.when(pl.int_range(pl.len()) % 9 > 0).then("x"))
    assert on_reviewers(log, factors=["x"]) == on_reviewers(log.reverse(), factors=["x"])


@pytest.mark.parametrize(("between", "severity"), [("reviewers", ["warning"]), ("teams", ["note"])])
def test_the_same_cases_are_like_for_like_only_among_those_who_share_them(between, severity):
    """Two teams of five, each judging its own cases. Either the reviewers differ, or the teams' cases do."""
    rng = np.random.default_rng(0)
    case, seat = np.divmod(np.arange(5000), 5)
    team = case % 2
    merit = rng.normal(size=1000)[case] + (0.3 * (seat - 2) if between == "reviewers" else team - 0.5)
    log = pl.DataFrame({"case_id": case, "reviewer": team * 5 + seat, "human": (merit > 0).astype(int)})
    settings = {"system": "teams", "favourable": 1, "columns": {name: name for name in log.columns}}
    result = audit(log, settings | {"key": ["case_id", "reviewer"]})
    assert [own.severity for own in on(result, "leniency_spread")] == severity


@pytest.mark.slow
@pytest.mark.parametrize(("cut", "noise"), [(-0.4, 0.4), (-1, 0.7)])
def test_the_best_rule_is_not_said_to_lean(cut, noise, tmp_path):
    result = audited(best_rule(cut=cut, noise=noise))
    assert figure(result.metrics, "empathic_divergence", "pair")["verdict"] == "amplifying"
    assert not on(result, "empathic_divergence")
    assert "leans the way" not in result.write(tmp_path).read_text()


def test_a_lean_that_costs_accuracy_is_told_with_no_cause():
    log = best_rule().with_columns(human=(pl.col("x") > 0).cast(pl.Int8), model=(pl.col("x") > 0.5).cast(pl.Int8))
    [finding] = on(audited(log), "empathic_divergence")
    assert finding.severity == "warning"
    assert "trained" not in finding.action
    assert 0 < finding.affected < log.filter(pl.col("human") == pl.col("outcome"), model=0, human=1).height


@pytest.mark.slow
@pytest.mark.parametrize("scored", [(), ("score",)])
@pytest.mark.parametrize("factors", [[], ["x"]])
def test_the_best_rule_is_no_pattern(scored, factors):
    assert audited(best_rule(), *scored, features=["x"], factors=factors).patterns == []


def test_a_feature_that_only_goes_with_a_factor_is_no_pattern():
    log = best_rule().with_columns(income=pl.col("x") + 2 * pl.col("luck"))
    assert audited(log, features=["income"], factors=["x"]).patterns == []


def test_a_pattern_in_a_riskier_segment_is_measured_at_like_risk():
    """The north is riskier, and a fifth of its approvals are withdrawn besides."""
    rng = np.random.default_rng(1)
    log = best_rule().with_columns(north=(pl.col("x") + rng.normal(0, 2, N) < -1).cast(pl.Int8))
    fair = log.filter(north=1, outcome=1)["human"].mean()
    log = log.with_columns(human=pl.col("human") * ((pl.col("north") == 0) | (pl.col("luck") > 0.2)))
    pattern = audited(log, features=["x", "north"]).patterns[0]
    assert (pattern.kind, [own.feature for own in pattern.conditions]) == ("overcautious", ["north"])
    assert "at like risk" in pattern.sentence
    assert pattern.figures.ratio_low <= (1 - 0.8 * fair) / (1 - fair) <= pattern.figures.ratio_high


def test_people_on_referred_cases_are_never_set_beside_the_model_on_all(tmp_path):
    log = best_rule().with_columns(human=pl.when((pl.col("x") + 0.4).abs() < 0.5).then("human"))
    result = audited(log, "score", automatic="blank")
    paired = [own for own in result.findings if own.subject == "pair"]
    assert paired
    assert all("referred cases" in own.title and "referred cases only" in own.sentence for own in paired)
    page = result.write(tmp_path).read_text()
    assert "Accuracy on the same cases" in page
    assert "Each decision-maker, overall" not in page
