"""What three factors and ten strata add to a whole `empath audit`. Exits with 1 past twice its time, or 1.5 GB.

python benchmarks/like_for_like_cost.py [--rows 10000000] [--repeats 3]
"""

import argparse
import resource
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from logs import SETTINGS, WORK, one_file
from measure import EMPATH, Cost, measure, median
from scipy.special import ndtri

MOST_TIMES, MOST_GIGABYTES = 2, 1.5
LIKE_FOR_LIKE = "strata: [product]\nfactors: [credit_score, debt_ratio, income]\n"


def with_factors(log: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The credit score all but settles the model's decision, which is the hard case for a fit."""
    rng, n = np.random.default_rng(seed), log.height
    return log.with_columns(
        product=pl.Series([f"P{number}" for number in range(10)]).gather(rng.integers(10, size=n)),
        credit_score=(660 + 80 * ndtri(log["score"].to_numpy())).round().astype(np.int32),
        debt_ratio=rng.beta(3, 6, n),
        income=rng.lognormal(11, 0.7, n).round(2),
    )


def make_log(n: int) -> Path:
    """The log of speed.py, with four more columns."""
    path = WORK / f"factors-{n}.parquet"
    if not path.exists():
        batches, partial = pq.ParquetFile(one_file(n)).iter_batches(1_000_000), path.with_suffix(".partial")
        parts = (with_factors(pl.DataFrame(batch), seed).to_arrow() for seed, batch in enumerate(batches))
        first = next(parts)
        with pq.ParquetWriter(partial, first.schema) as writer:
            writer.write_table(first)
            for part in parts:
                writer.write_table(part)
        partial.rename(path)
    return path


def run(log: Path, more_settings: str) -> tuple[Cost, float]:
    """Its cost, and its processor time, which other work on the machine changes less."""
    config = WORK / "audit.yaml"
    config.write_text(SETTINGS.format(path=log.name) + more_settings)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    cost = measure(*EMPATH, "audit", "-c", config, "--out", WORK / "out")
    return cost, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    log = make_log(arguments.rows)
    rounds = [(run(log, ""), run(log, LIKE_FOR_LIKE)) for _ in range(arguments.repeats)]
    plain, adjusted = (median([cost for cost, _ in runs]) for runs in zip(*rounds, strict=True))
    busy = np.median([[seconds for _, seconds in pair] for pair in rounds], axis=0)
    times = adjusted.seconds / plain.seconds
    print("| | Plain | Three factors and ten strata | Ratio |\n|---|---|---|---|")
    print(f"| Elapsed | {plain} | {adjusted} | {times:.2f} |")
    print(f"| Processor | {busy[0]:.1f} s | {busy[1]:.1f} s | {busy[1] / busy[0]:.2f} |")
    return int(times > MOST_TIMES or adjusted.gigabytes > MOST_GIGABYTES)


if __name__ == "__main__":
    sys.exit(main())
