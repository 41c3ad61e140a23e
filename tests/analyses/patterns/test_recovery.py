"""A quick cut of benchmarks/patterns_recovery.py, and each kind planted in the same rows."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "patterns_recovery.py"))
simulate, patterns_in, recovered = (BENCHMARK[name] for name in ("simulate", "patterns_in", "recovered"))
NORTH, HIGH = pl.col("g0") == 1, pl.col("f1") > 0.5
LUCK = pl.Series(np.random.default_rng([0, 0, 0, 1]).random(BENCHMARK["ROWS"]))  # a stream that no log uses


def told(patterns):
    return [(own.kind, [(c.feature, c.op, c.value) for c in own.conditions]) for own in patterns]


def wrong(where):
    return pl.when(where).then(1 - pl.col("outcome"))


def test_both_examples_are_found():
    planted = ("uncertainty", "region")
    searches = [patterns_in(simulate(seed, planted=planted)) for seed in range(10)]
    assert sum(all(recovered(patterns, one) for one in planted) for patterns in searches) >= 9


@pytest.mark.slow
def test_logs_with_nothing_planted_stay_quiet():
    logs = [(null, seed) for null in BENCHMARK["NULLS"] for seed in range(1 if null.startswith("rule") else 3)]
    alarms = [null for null, seed in logs if patterns_in(simulate(seed, null), null)]
    assert len(alarms) <= 1, alarms


def test_three_conditions_are_one_pattern_with_round_cuts():
    planted = NORTH & HIGH & (pl.col("f2") <= 0) & (pl.col("outcome") == 0) & (LUCK < 0.7)
    log = simulate(0).with_columns(human=wrong(planted).otherwise("human"))
    assert told(patterns_in(log)) == [("overlenient", [("x1", ">", 0.5), ("x2", "<=", 0), ("region", "==", "North")])]


def test_a_blind_spot_is_more_errors_than_the_score_predicts():
    log = simulate(0).with_columns(outcome=wrong(NORTH & (LUCK < 0.4)).otherwise("outcome"))
    [pattern] = patterns_in(log.with_columns(human="outcome"))
    assert told([pattern]) == [("model_blind_spot", [("region", "==", "North")])]
    assert pattern.predicted == pytest.approx(0.25, abs=0.01)
    assert pattern.figures.rate == pytest.approx(0.25 * 0.6 + 0.75 * 0.4, abs=0.03)


def test_an_error_is_shared_only_if_both_err_more():
    both = simulate(0).with_columns(outcome=wrong(NORTH & (LUCK < 0.3)).otherwise("outcome"))
    patterns = patterns_in(both)
    assert ("shared_error", [("region", "==", "North")]) in told(patterns)
    assert {own.hard_cases for own in patterns if own.subject == "human"} == {True}
    people = simulate(0).with_columns(human=wrong(NORTH & (LUCK < 0.3)).otherwise("human"))
    assert {(own.kind, own.hard_cases) for own in patterns_in(people)} == {
        ("overcautious", False),
        ("overlenient", False),
    }


@pytest.mark.parametrize("null", ["no outcomes", "selective"])
def test_overrides_are_searched_where_outcomes_cannot_judge_people(null):
    declined = NORTH & (pl.col("model") == 1) & (LUCK < 0.3)
    log = simulate(0, null).with_columns(
        human=pl.when(declined).then(0).otherwise("human"), outcome=pl.when(~declined).then("outcome")
    )
    assert told(patterns_in(log, null)) == [("override", [("region", "==", "North")])]


def test_one_careless_reviewer_does_not_make_a_pattern_of_their_region():
    careless = pl.col("reviewer") == 0
    log = simulate(0).with_columns(
        g0=pl.when(careless).then(1).otherwise(0), human=wrong(careless & (LUCK < 0.5)).otherwise("human")
    )
    assert not patterns_in(log)
    assert patterns_in(log.with_columns(reviewer=pl.int_range(pl.len()) % 40))


def test_figures_come_from_the_held_out_half_alone():
    log = simulate(0, planted=("region",))
    held_out = log.filter(pl.col("draw") % 2 == 1, outcome=1)
    inside, outside = held_out.filter(NORTH), held_out.filter(~NORTH)
    [pattern] = patterns_in(log)
    assert (pattern.figures.n, pattern.figures.events) == (inside.height, inside.filter(human=0).height)
    assert pattern.figures.elsewhere == pytest.approx(1 - outside["human"].mean())
    assert pattern.other_party.rate == pytest.approx(1 - inside["model"].mean())
    only_where_found = pl.when(pl.col("draw") % 2 == 0).then("human").otherwise("outcome")
    assert not patterns_in(log.with_columns(human=only_where_found))
