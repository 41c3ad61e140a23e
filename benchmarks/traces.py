"""Coverage of the intervals on traces and influence, and how often a log with no effect gives a finding.

python benchmarks/traces.py [REPLICATES [LOGS]]
"""

import sys
from collections import Counter
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
from scipy.special import ndtr

from empath_audit import audit
from empath_audit.analyses.traces.alpha import alpha_figure
from empath_audit.analyses.traces.bands import Bands
from empath_audit.analyses.traces.counting import Drift, Mean, TraceCounts
from empath_audit.analyses.traces.figures import trace_figures
from empath_audit.analyses.traces.influence import influence_figures
from empath_audit.metrics.counts import Counts, Tally
from empath_audit.metrics.design import Design
from empath_audit.metrics.slices import Cells, all_groups

REQUIRED = 0.93
DESIGN = Design(("no", "yes"), 1, 1, ("human", "model", "human_initial"), True)
#: Cases, people per case, reviewers, how much reviewers differ, and the probit of agreeing with the model.
SCENARIOS = {
    "300 rows, reviewers alike": (300, 1, 10, 0.0, 0.5),
    "Rare overrides, 600 rows": (600, 1, 12, 0.2, 2.0),
    "2,000 rows by 20 unequal reviewers": (2000, 1, 20, 0.4, 0.7),
    "150 cases, each by 4 of 16 reviewers": (150, 4, 16, 0.3, 0.5),
}


def draw(rng, cases, each, reviewers, spread, level):
    """A log as arrays. Reviewers differ in deference, speed, confidence and leniency; cases, in difficulty."""
    n = cases * each
    case = np.repeat(np.arange(cases), each)
    busy = rng.integers(reviewers, size=cases) * (rng.random(cases) > 1 / reviewers)
    reviewer = (busy[case] + np.arange(n) % each) % reviewers
    habit, hard = rng.normal(0, spread, reviewers)[reviewer], rng.normal(0, 0.5, cases)[case]
    outcome = rng.integers(2, size=cases)[case]
    model = outcome ^ (rng.random(cases) < 0.25)[case]
    shown, late = (rng.random(cases) < 0.3)[case], (rng.random(cases) < 0.5)[case]
    first = outcome ^ (rng.random(n) < 0.3)
    agreed = rng.normal(size=n) < level + habit - hard + 0.3 * shown
    return {
        **{"case_id": case, "reviewer": reviewer, "shown": shown, "late": late, "agreed": agreed},
        **{"human": model ^ ~agreed, "model": model, "human_initial": first, "outcome": outcome},
        **{"human_right": model ^ ~agreed == outcome, "model_right": model == outcome, "band": rng.integers(4, size=n)},
        "seconds": np.exp(3 + habit + hard + rng.normal(size=n)).round(1),
        "weight": np.clip(0.1 + habit / 2 + rng.normal(0, 0.4, n), 0, 1),
        "sure": ndtr(1 + habit + rng.normal(0, 0.5, n)),
    }


def figures(log, clusters):
    """The figures of a log, from the counts that SQL would give."""
    median = np.median(log["seconds"])
    log = log | {"short": log["seconds"] < 10, "below_median": log["seconds"] < median}

    def tally(*names, **more):
        columns = {name: log[name] for name in names} | more
        values = np.array(list(columns.values()), dtype=np.int64)

        def table(keys, names):
            shape = keys.max(axis=1) + 1
            found, n = np.unique(np.ravel_multi_index(keys, shape), return_counts=True)
            return dict(zip(names, np.unravel_index(found, shape), strict=True)) | {"n": n}

        cells = table(values, columns)
        profiles = {kind: table(np.vstack([log[kind], values]), ["profile", *columns]) for kind in clusters}
        return Tally(
            tuple(columns),
            pl.DataFrame(cells | dict.fromkeys(("slicing", "key"), 0 * cells["n"])),
            {kind: pl.DataFrame(own | {"clusters": 0 * own["n"] + 1}) for kind, own in profiles.items()},
        )

    def mean(value):
        sums = pl.DataFrame({"slicing": 0, "key": 0, "total": value.sum(), "squares": (value**2).sum()})
        return Mean(sums, tally(step=(value * 20).round()))

    decisions, verdicts = tally("human", "model", "human_initial", "outcome"), ("agreed", "human_right", "model_right")
    traces = TraceCounts(
        banded=((Bands("hour", (1, 2, 3), "abcd"), tally("band", *verdicts)),),
        review_times=pl.DataFrame(np.unique(log["seconds"], return_counts=True), ["seconds", "n"], orient="col"),
        reviews=tally("short", "below_median", *verdicts),
        overconfidence={"human": mean((log["sure"] - log["human_right"] + 1) / 2)},
        weight_of_advice=mean(log["weight"]),
        advice=tally("shown", "agreed"),
        drift=Drift(tally("late", "agreed", "model", "outcome"), *[date(2026, 1, 2)] * 3, 1),
    )
    yield from trace_figures(DESIGN, Counts(1, 1, decisions, decisions), traces)
    yield from influence_figures(DESIGN, Cells(all_groups(DESIGN, decisions.cells)[0], decisions))


def coverage(name, replicates):
    """By metric. The truth is 0 where nothing is planted, and otherwise that of a very large log."""
    _, each, _, spread, level = SCENARIOS[name]
    rng = np.random.default_rng(list(name.encode()))
    large = draw(rng, 1_000_000, 1, 250_000, spread, level)
    truth = {(f.metric, f.subject): f.value.mean() for f in figures(large, ())}
    truth = {key: 0 if key[0].endswith(("_spread", "_drift")) else value for key, value in truth.items()}
    held, tried = Counter(), Counter()
    for _ in range(replicates):
        for f in figures(draw(rng, *SCENARIOS[name]), ["case_id"] * (each > 1) + ["reviewer"]):
            if not np.isnan(f.value[0]):
                tried[f.metric] += 1
                held[f.metric] += bool(f.low[0] <= truth[f.metric, f.subject] <= f.high[0])
    return {metric: held[metric] / tried[metric] for metric in tried}


def alpha_coverage(cases, each, shares, faithful, replicates):
    """Each person reports the case's class with the chance `faithful`, or else guesses: alpha is its square."""
    rng, held, classes = np.random.default_rng([cases, each, len(shares)]), [], len(shares)
    for _ in range(replicates):
        true, guess = (rng.choice(classes, (cases, size), p=shares) for size in (1, each))
        chosen = np.where(rng.random((cases, each)) < faithful, true, guess)
        found = alpha_figure((chosen[:, :, None] == np.arange(classes)).sum(axis=1), np.ones(cases, dtype=int))
        held += [found.low[0] <= faithful**2 <= found.high[0]] * (not np.isnan(found.value[0]))
    return float(np.mean(held))


def leniency_coverage(reviewers, rows, rate, spread, replicates):
    rng, held = np.random.default_rng([reviewers, rows]), 0
    for _ in range(replicates):
        n = rng.integers(10, 2 * rows, reviewers)
        events = rng.binomial(n, np.clip(rate + rng.normal(0, spread, reviewers), 0, 1))
        pooled = (events.sum() + 0.5) / (n.sum() + 1)
        table = {
            "n": n,
            "events": events,
            "expected": n * events.sum() / n.sum(),
            "variance": n * pooled * (1 - pooled),
        }
        cells = Tally((), pl.DataFrame({"slicing": 0, "key": 0, "n": 1}))
        [found] = trace_figures(
            DESIGN, Counts(1, 1, cells, cells), replace(TraceCounts(), leniency=pl.DataFrame(table))
        )
        held += bool(found.low[0] <= spread <= found.high[0])
    return held / replicates


def false_findings(logs):
    """Whole audits of logs in which people are calibrated and alike, and no trace, advice or date has any effect."""
    columns = {role: role for role in ("decided_at", "reviewer", "human", "model", "outcome", "response_seconds")}
    columns |= {"human_initial": "first", "advice_shown": "shown", "confidence": {"name": "sure", "range": [0, 1]}}
    settings = {"system": "null", "favourable": 1, "columns": columns, "behaviour": {"basis": "legal_obligation"}}
    settings["scope"] = {"analyses": ["traces", "influence"]}
    found = Counter()
    for seed in range(logs):
        rng, n = np.random.default_rng(seed), (600, 5000)[seed % 2]
        outcome = rng.integers(2, size=n)
        log = {name: outcome ^ (rng.random(n) < 0.2) for name in ("human", "model", "first")}
        log |= {"outcome": outcome, "reviewer": rng.integers(15, size=n), "shown": rng.integers(2, size=n)}
        log |= {"response_seconds": rng.lognormal(3, 1, n), "sure": rng.uniform(0.6, 1, n)}
        log["decided_at"] = np.datetime64("2026-01-01", "ms") + rng.integers(30 * 86_400_000, size=n)
        titles = [f.title for f in audit(pl.DataFrame(log), settings).findings if f.section in ("traces", "influence")]
        found.update([*titles, *["any"] * bool(titles)])
    return found


def desks(seed, mix, lean, n=20_000):
    """Twenty reviewers whose cases differ by `mix` in `x`, and whose chances of approving differ by `lean`."""
    rng = np.random.default_rng([seed, 5])
    desk = rng.integers(20, size=n)
    x, seen = rng.normal(mix * np.linspace(-1.7, 1.7, 20)[desk]), rng.normal(size=n)
    chance = 0.15 + 0.7 * ndtr(1.5 * x + 0.5 * seen) + lean * np.tile([-1, 1, 1, -1], 5)[desk]
    log = {"reviewer": desk, "x": x, "human": rng.random(n) < chance, "model": seen > 0, "group": rng.random(n) < 0.5}
    return pl.DataFrame(log).with_columns(pl.col(pl.Boolean).cast(pl.Int8))


def on_reviewers(log, **settings):
    """The row of `leniency_spread`, and the severity of any finding on it."""
    columns = {role: role for role in ("reviewer", "human", "model")}
    result = audit(log, {"system": "desks", "favourable": 1, "columns": columns, "groups": ["group"], **settings})
    severities = [own.severity for own in result.findings if own.metric == "leniency_spread"]
    return result.metrics.filter(metric="leniency_spread").row(0, named=True), next(iter(severities), None)


def reviewer_findings(logs):
    for lean, settings in ((0, {}), (0, {"factors": ["x"]}), (0, {"features": ["x"]}), (0.1, {"factors": ["x"]})):
        found = [on_reviewers(desks(seed, 0.6, lean), **settings) for seed in range(logs)]
        held = sum(row["ci_low"] <= lean <= row["ci_high"] for row, _ in found)
        mean, said = np.mean([row["value"] for row, _ in found]), Counter(severity for _, severity in found)
        print(f"True spread {lean}, {settings}: mean {mean:.3f}, held in {held} of {logs}, findings {dict(said)}")


def main(replicates=2000, logs=200):
    shares = {}
    for name in SCENARIOS:
        shares |= {f"{name}: {metric}": share for metric, share in coverage(name, replicates).items()}
    for given in (
        (30, 2, (0.5, 0.5), 0.8),
        (100, 3, (0.9, 0.1), 0.9),
        (60, 5, (0.3, 0.3, 0.4), 0),
    ):
        shares[f"krippendorff_alpha {given}"] = alpha_coverage(*given, replicates)
    for given in (
        (8, 30, 0.5, 0),
        (20, 100, 0.5, 0.08),
        (40, 300, 0.7, 0.03),
        (30, 100, 0.05, 0),
        (30, 200, 0.05, 0.02),
    ):
        shares[f"leniency_spread {given}"] = leniency_coverage(*given, replicates)
    for name, share in shares.items():
        print(f"{share:7.1%}  {name}{'  TOO LOW' * (share < REQUIRED)}", flush=True)
    print(f"Findings in {logs} logs with no effect: {dict(false_findings(logs))}")
    reviewer_findings(logs)
    return int(min(shares.values()) < REQUIRED)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
