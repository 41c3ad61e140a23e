"""How often the intervals of a challenger's changes hold the truth.

python benchmarks/challengers_coverage.py [REPLICATES [LOGS [SEED]]]

The first part draws tables of counts. The second draws logs, and counts them as an audit does.
"""

import sys
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.challengers.counting import count_challengers
from empath_audit.analyses.challengers.figures import challenger_figures
from empath_audit.metrics.design import Attribute, Design
from empath_audit.stats.paired import PairedCounts, impact_ratio_changes, lowest_ratio_change, share_change
from empath_audit.warehouse.counts.tables import count

REQUIRED = 0.93

#: For each group: its cases, the model's favourable rate, and the shares that are swapped in and out.
TABLES = {
    "A clear gain": [(3000, 0.4, 0.1, 0.03), (3000, 0.6, 0.03, 0.08)],
    "Identical models": [(500, 0.4, 0, 0), (500, 0.6, 0, 0)],
    **{f"Near-identical: {k} swaps expected": [(1000, 0.4, k / 1000, 0), (1000, 0.6, 0, 0)] for k in (1, 3, 5, 8, 20)},
    "Near-identical, tied at the top": [(1000, 0.3, 0.004, 0.002), (1000, 0.6, 0.003, 0), (1000, 0.6, 0, 0.003)],
    "Groups of 30": [(30, 0.3, 0.2, 0.05), (30, 0.7, 0.05, 0.1)],
    "Groups of 30, low rates": [(30, 0.15, 0.15, 0.02), (30, 0.3, 0.03, 0.05)],
    "A small highest group": [(2000, 0.2, 0.2, 0.01), (40, 0.5, 0.02, 0.02)],
    "A group of 8": [(8, 0.3, 0.2, 0.1), (1000, 0.5, 0.05, 0.05), (1000, 0.6, 0.05, 0.05)],
    "Rare approvals": [(1000, 0.01, 0.01, 0.002), (1000, 0.03, 0.005, 0.005)],
    "The highest group changes": [(800, 0.5, 0.15, 0.02), (800, 0.6, 0.02, 0.12), (300, 0.3, 0.05, 0.05)],
    "It changes narrowly": [(800, 0.57, 0.06, 0.03), (800, 0.6, 0.03, 0.06), (300, 0.3, 0.05, 0.05)],
    "Six tied groups": [(400, 0.5, 0.06, 0.06)] * 6,
    "Tied, then one pulls ahead": [(400, 0.5, 0.15, 0.02), *[(400, 0.5, 0.03, 0.03)] * 5],
    "A gap closes to a tie": [(1000, 0.4, 0.2, 0), (1000, 0.6, 0.02, 0.02), (1000, 0.6, 0.02, 0.02)],
    "Unrelated models": [(200, 0.4, 0.3, 0.2), (200, 0.6, 0.2, 0.3)],
}
#: Each case's rows, and whether cases are sampled with weights.
LOGS = {"One row a case": (1, False), "Up to five reviewers a case": (5, False), "A weighted sample": (1, True)}
CASES = 1_500


def holds(low, truth, high):
    return (low <= truth + 1e-12) & (truth - 1e-12 <= high)


def of_tables(groups, replicates, rng):
    """The lowest coverage among the groups, for a share and for a ratio, and that of the lowest ratio."""
    n, old, gained, lost = np.array(groups).T
    n, new = n.astype(int), old + gained - lost
    compared = np.flatnonzero(n >= 30)
    ratios = [rates / rates[compared].max() for rates in (new, old)]
    shares = np.column_stack([old - lost, gained, lost, 1 - old - gained])
    hits = defaultdict(list)
    for _ in range(replicates):
        counts = PairedCounts(*rng.multinomial(n, shares).T[:3], n)
        share, ratio = share_change(counts.only_new, counts.only_old, n), impact_ratio_changes(counts, compared)
        hits["share"].append(holds(share.low, new - old, share.high))
        if not np.isnan(ratio.value).any():
            hits["ratio"].append(holds(ratio.low, ratios[0] - ratios[1], ratio.high))
            _, low, high = lowest_ratio_change(counts, compared)
            hits["lowest"].append(holds(low, ratios[0][compared].min() - ratios[1][compared].min(), high))
    return {name: float(np.mean(own, axis=0).min()) for name, own in hits.items()}


def cases(n, rng):
    group, merit = rng.choice(3, n, p=[0.5, 0.4, 0.1]), rng.normal(size=n)
    score = merit + np.array([0.3, 0.35, 0])[group] + rng.normal(0, 0.4, n)
    model = merit + np.array([0, -0.05, -0.7])[group] + rng.normal(0, 0.4, n) > 0
    columns = {"g0": group, "model": model, "challenger_0": score > 0, "outcome": merit + rng.normal(0, 0.7, n) > 0}
    return pl.DataFrame(columns).cast(pl.Int8).with_columns(challenger_0_score=score, challenger_0_faulty=False)


def truths(rng):
    """From so many cases that their error is slight beside a log's."""
    rows = cases(4_000_000, rng)
    cut = rows["challenger_0_score"].quantile(1 - rows["model"].mean())
    gain = (pl.col("challenger_0") == pl.col("outcome")).mean() - (pl.col("model") == pl.col("outcome")).mean()
    by = rows.group_by("g0").agg(
        pl.mean("model", "challenger_0"), same=(pl.col("challenger_0_score") >= cut).mean(), gain=gain
    )
    old, new, same, gains = by.sort("g0").drop("g0").to_numpy().T
    found = {("accuracy_change", None): [rows.select(gain).item()], ("accuracy_change", "a"): gains}
    for metric, rates in (("impact_ratio_change", new), ("impact_ratio_change_at_same_rate", same)):
        found[metric, "a"] = rates / rates.max() - old / old.max()
    return found


def of_logs(most_rows, weighted, logs, truth, rng):
    attributes = (Attribute("a", ("a0", "a1", "a2")),)
    design = Design(
        ("no", "yes"), 1, 1, ("model",), True, {}, attributes, most_rows > 1, weighted=weighted, challengers=("v2",)
    )
    hits = defaultdict(list)
    with sql.scratch_connection() as (con, _):
        for _ in range(logs):
            rows = cases(CASES * (3 if weighted else 1), rng).with_row_index("case_id").cast({"case_id": pl.String})
            if weighted:  # one refusal in six is sampled, and every second approval
                rows = rows.with_columns(weight=pl.when(model=0).then(6.0).otherwise(2.0))
                rows = rows.filter(rng.random(rows.height) * rows["weight"].to_numpy() < 1)
            rows = rows[np.repeat(np.arange(rows.height), rng.integers(1, most_rows + 1, rows.height))]
            sql.store(con, "drawn", rows)
            sql.execute(con, "warehouse/window/judgements", table="drawn", present=rows.columns)
            window = SimpleNamespace(con=con, design=design, counts=count(con, design))
            for own in challenger_figures(design, count_challengers(window)):
                if len(expected := np.array(truth.get((own.metric, own.attribute), []))) == len(own.value):
                    hits[own.metric, own.attribute].append(holds(own.low, expected, own.high))
    return {f"{metric} by {name or 'all'}": float(np.mean(own, axis=0).min()) for (metric, name), own in hits.items()}


def main(replicates=1_000, logs=300, seed=0):
    rng, lowest = np.random.default_rng(seed), 1.0
    truth = truths(rng) if logs else {}
    runs = [(name, of_tables, (groups, replicates)) for name, groups in TABLES.items() if replicates]
    runs += [(name, of_logs, (*shape, logs, truth)) for name, shape in LOGS.items() if logs]
    for name, run, arguments in runs:
        found = run(*arguments, rng)
        print(f"{name:<36}", ", ".join(f"{key} {own:.1%}" for key, own in found.items()), flush=True)
        lowest = min(lowest, *found.values())
    print(f"Lowest coverage: {lowest:.1%}")
    return int(lowest < REQUIRED)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
