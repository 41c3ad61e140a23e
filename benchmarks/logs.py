"""Seeded logs for the benchmarks, made once and kept in benchmarks/.work."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

WORK = Path(__file__).parent / ".work"
FIRST_DAY = date(2025, 1, 1)
ATTRIBUTES = {
    "sex": ["F", "M"],
    "race": ["Asian", "Black", "Hispanic", "White", "Other"],
    "age_band": ["18-24", "25-44", "45-64", "65+"],
}
SETTINGS = """\
system: benchmark
favourable: 1
sources:
  decisions:
    path: {path}
groups: [sex, race, age_band]
columns:
  case_id: case_id
  decided_at: decided_at
  human: human
  model: model
  score: {{name: score, range: [0, 1]}}
  outcome: outcome
"""
PANEL = "  reviewer: reviewer\nkey: [case_id, reviewer]\n"  # goes after SETTINGS
REVIEWERS = 200


def rows(n: int, first_id: int, day: date, days: float) -> pl.DataFrame:
    """Decisions with text ids and a continuous score, spread evenly over `days` from `day`."""
    rng = np.random.default_rng(first_id)
    score = rng.beta(2, 2, n)
    offsets = (np.arange(n) * (days * 86_400 / n)).astype("timedelta64[s]")
    return pl.DataFrame(
        {
            "case_id": "C" + pl.int_range(first_id, first_id + n, eager=True).cast(pl.String).str.zfill(10),
            "decided_at": np.datetime64(day, "us") + offsets,
            **{
                name: pl.Series(groups).gather(rng.integers(len(groups), size=n)) for name, groups in ATTRIBUTES.items()
            },
            "score": score,
            "model": (score >= 0.5).astype(np.int8),
            "human": (score + rng.normal(0, 0.2, n) >= 0.55).astype(np.int8),
            "outcome": (rng.random(n) < score).astype(np.int8),
        }
    )


def panel_rows(n: int, first_id: int, day: date, days: float) -> pl.DataFrame:
    """The same, with each case judged by two to six of 200 reviewers, who differ in leniency."""
    rng = np.random.default_rng([first_id, 1])
    case = np.repeat(np.arange(n), rng.integers(2, 7, n))[:n]
    seat = np.arange(n) - np.searchsorted(case, case)
    reviewer = (rng.integers(REVIEWERS, size=n)[case] + seat * rng.integers(1, REVIEWERS // 6, n)[case]) % REVIEWERS
    order = np.argsort(np.arange(n) + rng.uniform(0, 20_000, n))  # a case's judgements lie far apart in the log
    log, reviewer = rows(n, first_id, day, days), reviewer[order]
    cases = log[case[order]]
    leaning = cases["score"].to_numpy() + np.linspace(-0.1, 0.1, REVIEWERS)[reviewer] + rng.normal(0, 0.2, n)
    return cases.with_columns(
        log["decided_at"], human=(leaning >= 0.55).astype(np.int8), reviewer="R" + pl.Series(reviewer).cast(pl.String)
    )


def one_file(n: int, *, panel: bool = False) -> Path:
    path, make = WORK / f"{'panel' if panel else 'log'}-{n}.parquet", panel_rows if panel else rows
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        partial, step = path.with_suffix(".partial"), min(n, 1_000_000)
        with pq.ParquetWriter(partial, make(1, 0, FIRST_DAY, 1).to_arrow().schema) as writer:
            for start in range(0, n, step):
                day = FIRST_DAY + timedelta(days=365 * start // n)
                writer.write_table(make(step, start, day, 365 * step / n).to_arrow())
        partial.rename(path)
    return path


def csv_file(n: int) -> Path:
    path = WORK / f"log-{n}.csv"
    if not path.exists():
        partial = path.with_suffix(".partial")
        pl.scan_parquet(one_file(n)).sink_csv(partial, datetime_format="%Y-%m-%d %H:%M:%S")
        partial.rename(path)
    return path


def daily_files(folder: Path, first: int, days: int, per_day: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + days):
        day = FIRST_DAY + timedelta(days=number)
        rows(per_day, number * per_day, day, 1).write_parquet(folder / f"{day}.parquet")
