"""The whole `empath audit` process on ratings, beside a two-class audit of as many rows.

python benchmarks/ratings.py [--rows 1000000] [--repeats 3] [--kinds whole fractional panel]
"""

import argparse
import os
from pathlib import Path

import numpy as np
import polars as pl
from logs import SETTINGS, WORK, one_file
from measure import EMPATH, Cost, measure, median

RATED = """\
system: benchmark
scale: phq9
favourable: below cutoff
sources: {{decisions: {{path: {path}}}}}
groups: [sex, race, age_band]
columns:
  case_id: case_id
  decided_at: decided_at
  human: human
  model: model
  outcome: outcome
"""
PANEL = "  reviewer: reviewer\n  construct: construct\nkey: [case_id, reviewer]\n"
KINDS = {
    "whole": "Whole ratings",
    "fractional": "The model's ratings fractional",
    "panel": "Two constructs, each case rated by two of 40 people",
}


def ratings_file(n: int, kind: str) -> Path:
    """The two-class log's ids, times and groups, with a human's, the model's and the reference rating in each row."""
    path = WORK / f"ratings-{kind}-{n}.parquet"
    if path.exists():
        return path
    rng, row = np.random.default_rng(0), np.arange(n)
    case, rated = (row // 4, row // 4 * 2 + row % 2) if kind == "panel" else (row, row)
    truth = rng.gamma(2, 2.5, n)[case] + rng.gamma(2, 2, n)[rated]
    model = np.clip(0.8 * truth + rng.normal(0, 3, n)[rated], 0, 27)
    log = pl.read_parquet(one_file(n))[case].drop("score")
    log.with_columns(
        human=np.clip(truth + rng.normal(0, 3, n), 0, 27).round(),
        model=model if kind == "fractional" else model.round(),
        outcome=np.clip(truth, 0, 27).round(),
        reviewer=(case + row // 2 % 2 * rng.integers(1, 40, n)[case]) % 40,
        construct=row % 2,
    ).write_parquet(path)
    return path


def audit(settings: str) -> tuple[Cost, float]:
    """With the seconds of processor time, which other work on the machine disturbs less."""
    config = WORK / "ratings.yaml"
    config.write_text(settings)
    before = os.times()
    cost = measure(*EMPATH, "audit", "-c", config, "--out", WORK / "ratings-out")
    after = os.times()
    return cost, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    arguments = parser.parse_args()
    logs = {"Two classes": SETTINGS.format(path=one_file(arguments.rows).name)}
    for kind in arguments.kinds:
        logs[KINDS[kind]] = RATED.format(path=ratings_file(arguments.rows, kind).name) + PANEL * (kind == "panel")
    print("| Log | Elapsed, peak memory | Times two classes | Processor |\n|---|---|---|---|")
    elapsed = []
    for name, settings in logs.items():
        costs, seconds = zip(*(audit(settings) for _ in range(arguments.repeats)), strict=True)
        elapsed.append(median(list(costs)))
        times = elapsed[-1].seconds / elapsed[0].seconds
        print(f"| {name} | {elapsed[-1]} | {times:.2f} | {np.median(seconds):.1f} s |", flush=True)


if __name__ == "__main__":
    main()
