"""How often the pattern search finds what is planted in a synthetic log, and how often it reports what is not there.

python benchmarks/patterns_recovery.py [--seeds 200]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.patterns.rules import Condition, Pattern
from empath_audit.analyses.patterns.sample import draw
from empath_audit.analyses.patterns.search import search_sample
from empath_audit.analyses.patterns.variables import variables_of
from empath_audit.metrics.design import Attribute, Design, Score
from empath_audit.metrics.selection import Observation
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.features import Feature

ROWS, RATE, TIMES = 20_000, 0.1, 2.3
REGIONS = {"East": 0.25, "North": 0.3, "South": 0.25, "West": 0.2}
SETTINGS = Settings.model_validate({"system": "synthetic", "columns": {"human": "human"}})
FEATURES = [Feature(f"x{index}", "given") for index in range(6)]

PLANTED = {
    "Both in one log": ("uncertainty", "region"),
    "Uncertainty alone": ("uncertainty",),
    "Region alone": ("region",),
}
NULLS = {
    "calibrated": "People err at random; the model is calibrated, and a feature drives its score",
    "flips": "People and the model each err at random",
    "noise": "People and the model see one signal, each with its own noise",
    "reviewers": "Reviewers differ in skill, and each works mostly in one region",
    "cases": "Five people judge each case, and cases differ in difficulty",
    "selective": "Outcomes are known only for approvals",
    "no outcomes": "No outcomes",
    "rule": "People follow the best rule on one feature, with noise; the model's score is that rule",
    "rule, no score": "The same, with no score",
    "rule, flips": "People follow the best rule on two features, and one decision in ten is flipped",
    "rule, flips, no score": "The same, with no score",
    "rule, poor model, no score": "People and the model each follow the best rule with noise, and there is no score",
    "rule, no outcomes, no score": "People follow the best rule with noise, and there are no outcomes and no score",
}


def simulate(seed: int, null: str = "calibrated", planted: tuple[str, ...] = (), n: int = ROWS) -> pl.DataFrame:
    """Coded rows, where 1 is favourable. The score is uniform, so 30% of rows have an uncertainty above 0.7."""
    rng = np.random.default_rng([seed, len(planted), list(NULLS).index(null)])
    cases = n // 5 if null == "cases" else n
    case = np.arange(n) % cases
    score = rng.random(cases)[case]
    outcome, model = rng.random(cases)[case] < score, score >= 0.5
    region = rng.choice(len(REGIONS), cases, p=list(REGIONS.values()))[case]
    reviewer, error = rng.integers(40, size=n), np.full(n, RATE)
    features = {f"f{index}": rng.normal(size=cases)[case] for index in range(len(FEATURES))}
    if null == "calibrated":
        features["f0"] = score + rng.normal(0, 0.1, n)
    if null == "flips":
        model = outcome ^ (rng.random(n) < RATE)
        score = 0.5 + np.where(model, 0.5, -0.5) * rng.random(n)
    if null == "reviewers":
        region = np.where(rng.random(n) < 0.8, reviewer % len(REGIONS), region)
        error = rng.beta(2, 18, 40)[reviewer]
    if null == "cases":
        error = rng.beta(0.3, 2.7, cases)[case]
    if "uncertainty" in planted:
        error = error * np.where(outcome & (1 - np.abs(2 * score - 1) > 0.7), TIMES, 1)
    if "region" in planted:
        error = error * np.where(outcome & (region == list(REGIONS).index("North")), TIMES, 1)
    human = outcome ^ (rng.random(n) < error)
    if null == "noise":
        merit = rng.normal(0, 2, n)
        outcome, human = rng.logistic(size=n) < merit, merit + rng.normal(size=n) > 0
        score = 1 / (1 + np.exp(-0.7 * (merit + rng.normal(size=n))))
        model = score >= 0.5
    if null.startswith("rule"):
        odds = 0.8 + (1.6 * features["f0"] + 1.2 * features["f1"] if "flips" in null else 2 * features["f0"])
        score, outcome = 1 / (1 + np.exp(-odds)), rng.logistic(size=n) < odds
        model = odds + rng.normal(0, 1.2 * ("poor model" in null), n) > 0
        human = (odds > 0) ^ (rng.random(n) < RATE) if "flips" in null else odds + rng.normal(0, 1.2, n) > 0
        if "region" in planted:
            human &= (region != list(REGIONS).index("North")) | (rng.random(n) > 0.15)
    seen = human if null == "selective" else np.full(n, "no outcomes" not in null)
    log = pl.DataFrame({"human": human, "model": model, "outcome": outcome}).cast(pl.Int8)
    return log.with_columns(
        outcome=pl.when(pl.Series(seen)).then("outcome"),
        draw=rng.integers(2**53, size=cases)[case],
        model_score=pl.lit(None, pl.Float64) if "no score" in null else score,
        reviewer=reviewer,
        g0=region,
        **features,
    )


def patterns_in(log: pl.DataFrame, null: str = "calibrated") -> tuple[Pattern, ...]:
    """The product's search, from the table `judgements` onward."""
    design = Design(
        ("decline", "approve"),
        positive=1,
        favourable=1,
        deciders=("human", "model"),
        has_outcome="no outcomes" not in null,
        scores={} if "no score" in null else {"model": Score(0.0, 1.0, probability=True)},
        attributes=(Attribute("region", tuple(REGIONS)),),
        cases_repeat=null == "cases",
    )
    variables = [
        own for own in variables_of(SETTINGS, design, FEATURES) if own.sql in log.columns or own.source == "score"
    ]
    with tempfile.TemporaryDirectory() as scratch, sql.connect(None, scratch=Path(scratch)) as con:
        con.register("log", log)
        con.execute("create temp table _judgements as from log; create temp view judgements as from _judgements")
        sample = draw(con, design, variables, by_reviewer=True)
    observation = Observation("declared", "approve") if null == "selective" else Observation()
    return search_sample(design, sample, observation).patterns


def recovered(patterns: tuple[Pattern, ...], planted: str) -> Pattern | None:
    """The planted rule, with no further condition, if it is among the top three."""
    for pattern in patterns[:3]:
        match pattern.kind, planted, pattern.conditions:
            case "overcautious", "region", [Condition("region", "==", "North")]:
                return pattern
            case "overcautious", "uncertainty", [Condition("uncertainty", ">", float(cut))] if abs(cut - 0.7) <= 0.0501:
                return pattern
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    seeds = range(parser.parse_args().seeds)
    print("| Planted | Seeds with each in the top three | Intervals that hold 2.3 |\n|---|---|---|")
    for name, planted in PLANTED.items():
        searches = [patterns_in(simulate(seed, planted=planted)) for seed in seeds]
        found = [[recovered(patterns, one) for one in planted] for patterns in searches]
        held = [own.figures.ratio_low <= TIMES <= own.figures.ratio_high for row in found for own in row if own]
        print(f"| {name} | {np.mean([all(row) for row in found]):.1%} | {np.mean(held):.1%} |", flush=True)
    print("\n| Nothing planted | Seeds with any pattern |\n|---|---|")
    for null, name in NULLS.items():
        print(
            f"| {name} | {np.mean([bool(patterns_in(simulate(seed, null), null)) for seed in seeds]):.1%} |", flush=True
        )


if __name__ == "__main__":
    main()
