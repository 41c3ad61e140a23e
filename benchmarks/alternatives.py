"""How often the search recommends an alternative, and whether its gain holds on a newly drawn log.

The search runs on DuckDB as in an audit, without the gate and the report. What it recommends is applied as a policy,
to a table with no group in it, and judged by Fairlearn. Exits with 1 if a target is missed.
"""

import argparse
import sys
import time
from dataclasses import replace

import numpy as np
import polars as pl
from alternative_worlds import INPUTS, REWEIGHTED, SETTINGS, WITH_PROXY, WITHOUT, Lender
from fairlearn.metrics import demographic_parity_ratio
from fairlearn.reductions import DemographicParity, ExponentiatedGradient
from sklearn.linear_model import LogisticRegression

from empath_audit import sql
from empath_audit.analyses.alternatives.record import LEAST_GAIN, SearchRecord
from empath_audit.analyses.alternatives.search import search_alternatives
from empath_audit.metrics.design import Attribute, Design, Score
from empath_audit.proposals.alternative import policy
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.features import Feature

ROWS, FRESH = 20_000, 50_000
_SETTINGS = Settings.model_validate(SETTINGS)
_GROUPS = (Attribute("group", ("A", "B")), Attribute("region", ("north", "south", "west")))
_DESIGN = Design(("0", "1"), 1, 1, ("model",), True, {"model": Score(0, 1, True, 0.5)}, _GROUPS)


def search(con: sql.Connection, log: pl.DataFrame) -> SearchRecord:
    coded = log.select(
        "day",
        "outcome",
        *(pl.col(own.name).cast(pl.Enum(own.groups)).to_physical().alias(f"g{i}") for i, own in enumerate(_GROUPS)),
        x0="income",
        x1="history",
        f0="area",
        model=(pl.col("score") >= 0.5).cast(pl.Int8),
        model_score="score",
    )
    sql.store(con, "coded", coded)
    sql.execute(con, "warehouse/window/judgements", table="coded", present=coded.columns)
    *factors, area = (Feature(name, name) for name in INPUTS)
    record = search_alternatives(con, _SETTINGS, replace(_DESIGN, limits=_SETTINGS.limits_in_force), factors, [area])
    assert record
    return record


def measured(log: pl.DataFrame, approved: np.ndarray) -> np.ndarray:
    """The ratio, the accuracy and the approval rate."""
    in_b = (log["group"] == "B").to_numpy()
    rates = sorted([approved[in_b].mean(), approved[~in_b].mean()])
    return np.array([rates[0] / rates[1], (approved == log["outcome"].to_numpy()).mean(), approved.mean()])


def applied(record: SearchRecord, log: pl.DataFrame) -> np.ndarray:
    assert record.rule
    return (policy.apply(policy.body_of(record.rule, _SETTINGS), log.drop("group", "region")) == "1").to_numpy()


def logged(log: pl.DataFrame) -> np.ndarray:
    return (log["score"] >= 0.5).to_numpy()


def recommendations(con: sql.Connection, name: str, world: Lender, seeds: range) -> tuple[float, bool]:
    """The share of logs with a recommendation, and whether nearly all of those held."""
    changes, covered = [], []
    for seed in seeds:
        rng = np.random.default_rng([seed, *name.encode()])
        record = search(con, world.log(rng, ROWS))
        if record.rule and record.tested:
            fresh = world.log(rng, FRESH)
            changes.append(measured(fresh, applied(record, fresh)) - measured(fresh, logged(fresh)))
            covered.append(record.tested.ratio.low <= changes[-1][0] <= record.tested.ratio.high)
    line, holds = f"| {name} | {len(changes)} of {len(seeds)} |", True
    if changes:
        gain, accuracy, rate = np.array(changes).T
        held = (gain >= LEAST_GAIN) & (accuracy >= -_SETTINGS.alternatives.tolerance)
        line += f" {gain.mean():+.3f} (least {gain.min():+.3f}) | {100 * accuracy.mean():+.2f} |"
        line += f" {100 * rate.mean():+.2f} | {held.sum()} | {sum(covered)} |"
        holds = held.mean() >= 0.9
    print(line, flush=True)
    return len(changes) / len(seeds), holds


def beside_fairlearn(con: sql.Connection, name: str, world: Lender, seeds: range) -> None:
    """Fairlearn is asked for the ratio that the search reached, and for 0.95. It is fitted on the whole log."""
    rows: dict[str, list[np.ndarray]] = {}
    for seed in seeds:
        rng = np.random.default_rng([seed, *name.encode()])
        log, fresh = world.log(rng, ROWS), world.log(rng, FRESH)
        start = time.process_time()
        record = search(con, log)
        seconds = time.process_time() - start
        if not (record.rule and record.tested):
            continue
        found = {"The model": (logged(fresh), 0.0, 0.0), "The search": (applied(record, fresh), seconds, 0.0)}
        # Its bound is on each group against everyone, and B is 30% of everyone.
        for label, ratio in (("the same ratio", record.tested.ratio.after), ("0.95", 0.95)):
            bound = DemographicParity(ratio_bound=ratio / (0.7 + 0.3 * ratio), ratio_bound_slack=0.0)
            start, reduction = time.process_time(), ExponentiatedGradient(LogisticRegression(), bound)
            reduction.fit(log[INPUTS].to_numpy(), log["outcome"].to_numpy(), sensitive_features=log["group"].to_numpy())
            seconds = time.process_time() - start
            first, second = (reduction.predict(fresh[INPUTS].to_numpy(), random_state=own) == 1 for own in (0, 1))
            found[f"Fairlearn, asked for {label}"] = (first, seconds, (first != second).mean())
        for label, (approved, *others) in found.items():
            rows.setdefault(label, []).append(np.array([*measured(fresh, approved), *others]))
        approved, group = found["The search"][0], fresh["group"].to_numpy()
        assert np.isclose(
            rows["The search"][-1][0], demographic_parity_ratio(approved, approved, sensitive_features=group)
        )
    print(f"\n{name}\n| Decides | Ratio | Accuracy | Approves | CPU seconds | Decided otherwise when asked again |")
    for label, own in rows.items():
        ratio, accuracy, rate, seconds, flips = np.mean(own, axis=0)
        print(f"| {label} | {ratio:.3f} | {accuracy:.1%} | {rate:.1%} | {seconds:.2f} | {flips:.1%} | {len(own)} logs")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=100)
    parser.add_argument("--fairlearn-logs", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--worlds", type=int, nargs="*", help="their places in the table, from 0; by default all")
    arguments = parser.parse_args()
    seeds, met = range(arguments.first_seed, arguments.first_seed + arguments.logs), True
    print("| World | Recommended | Fresh gain in ratio | Accuracy, points | Approvals, points | Held | In interval |")
    with sql.scratch_connection() as (con, _):
        worlds = list((WITH_PROXY | WITHOUT | REWEIGHTED).items())
        for name, world in worlds if arguments.worlds is None else map(worlds.__getitem__, arguments.worlds):
            share, holds = recommendations(con, name, world, seeds)
            met &= share <= 0.05 if name in WITHOUT else holds and (share >= 0.75 or name in REWEIGHTED)
        if arguments.fairlearn_logs:
            beside_fairlearn(con, *list(WITH_PROXY.items())[1], seeds[: arguments.fairlearn_logs])
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
