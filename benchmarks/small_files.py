"""What a log costs in many small files, beside the same rows in one file. Exits with 1 on a miss.

python benchmarks/small_files.py [--files 5000] [--formats parquet csv] [--commands audit backfill]
"""

import argparse
import shutil
import sys
from datetime import timedelta
from pathlib import Path

import polars as pl
from logs import FIRST_DAY, SETTINGS, WORK, rows
from measure import EMPATH, Cost, measure

ROWS_PER_FILE, FILES_PER_DAY = 200, 14
TIMES, PLUS_SECONDS = 3, 30
WRITERS = {
    "parquet": pl.DataFrame.write_parquet,
    "csv": lambda log, path: log.write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S"),
    "jsonl": pl.DataFrame.write_ndjson,
}


def project(log: pl.DataFrame, files: int, suffix: str) -> Path:
    folder = WORK / f"small-{files}-{suffix}"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "logs").mkdir(parents=True)
    for number, part in enumerate(log.iter_slices(log.height // files)):
        WRITERS[suffix](part, folder / "logs" / f"part-{number}.{suffix}")
    (folder / "audit.yaml").write_text(SETTINGS.format(path="logs"))
    return folder


def run(command: str, folder: Path, days: int) -> tuple[Cost, list[bytes]]:
    """The cost, and each metrics.csv that was written."""
    last, out = FIRST_DAY + timedelta(days=days), folder / "once"
    options = ["--out", out] if command == "audit" else ["--from", str(FIRST_DAY), "--to", str(last)]
    before = set(folder.rglob("metrics.csv"))
    cost = measure(*EMPATH, command, "-c", folder / "audit.yaml", *options)
    return cost, [path.read_bytes() for path in sorted(set(folder.rglob("metrics.csv")) - before)]


def main() -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("--files", type=int, default=5_000)
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=["parquet", "csv"])
    parser.add_argument("--commands", nargs="+", choices=["audit", "backfill"], default=["audit", "backfill"])
    given = parser.parse_args()
    days, met = given.files // FILES_PER_DAY + 1, True
    log = rows(given.files * ROWS_PER_FILE, 0, FIRST_DAY, days)
    print(f"| | One file | {given.files:,} files | Limit | Same figures |\n|---|---|---|---|---|")
    for suffix in given.formats:
        folders = [project(log, files, suffix) for files in (1, given.files)]
        for command in given.commands:
            (one, expected), (many, found) = (run(command, folder, days) for folder in folders)
            limit, same = TIMES * one.seconds + PLUS_SECONDS, bool(found) and found == expected
            met &= same and many.seconds <= limit
            print(f"| `{command}`, {suffix} | {one} | {many} | {limit:.1f} s | {'Yes' if same else 'No'} |", flush=True)
    return met


if __name__ == "__main__":
    sys.exit(not main())
