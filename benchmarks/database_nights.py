"""What a night from PostgreSQL costs at ten times the history, with a look-back window and with a full check.

python benchmarks/database_nights.py [--night-rows 100000] [--window-only]

It starts its own server on loopback, and exits with 1 if the ratio with the window is above the target.
Only the full size gives a fair ratio: proposals and pairs grow with the history until it has a million rows.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import polars as pl
from logs import FIRST_DAY, SETTINGS, rows
from measure import Cost, measure, median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.servers import Postgres, postgres_server

TARGET, LOOK_BACK, REPEATS = 1.3, 3, 3
#: In days. Both end on the same day, so the open month that each night counts again is equally large.
HISTORIES, END = (10, 100), 100
#: With no Prefect, whose fixed start-up would flatter a ratio. At any size, a night's rows make one batch.
NIGHT = """
import sys
from datetime import date
from pathlib import Path
from empath_audit.ingest.connectors import batches
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.settings.load import load_settings

config, day, size, new_rows, check = sys.argv[1:]
batches.BATCH_ROWS = int(size)
night = run_cycle(load_settings(Path(config)), None, date.fromisoformat(day), full_check=check == "full")
assert sum(load.rows.accepted for load in night.loads) == int(new_rows) and night.published
assert any(warning.startswith("Older rows") for warning in night.warnings) == (check == "window")
"""


class History:
    def __init__(self, server: Postgres, folder: Path, days: int, night_rows: int) -> None:
        self._server, self._table, self._size, self._next = server, f"log_{days}", night_rows, END - days
        self._config = folder / self._table / "audit.yaml"
        self._config.parent.mkdir()
        source = (
            f"url: ${{DATABASE_URL}}\n    table: {self._table}\n    cursor: decided_at\n    look_back_days: {LOOK_BACK}"
        )
        self._config.write_text(SETTINGS.replace("path: {path}", "{source}").format(source=source))
        server.execute(
            f"create unlogged table {self._table} (case_id text, decided_at timestamp, sex text, race text, "
            "age_band text, score float8, model smallint, human smallint, outcome smallint)",
        )

    def load(self) -> None:
        """The second night ends the first load's time in the window."""
        self.night("full", END - LOOK_BACK - self._next)
        self.night("full", LOOK_BACK)

    def night(self, check: str, days: int = 1) -> Cost:
        with self._server.admin() as session:
            for number in range(self._next, self._next + days):
                day = FIRST_DAY + timedelta(days=number)
                new = rows(self._size, number * self._size, day, 1).cast({pl.Int8: pl.Int16})
                session.adbc_ingest(self._table, new.to_arrow(compat_level=pl.CompatLevel.oldest()), mode="append")
            session.executescript(f"create index if not exists {self._table}_cursor on {self._table} (decided_at)")
            session.executescript(f"vacuum analyze {self._table}")  # or autovacuum would do it during a timed night
        self._next += days
        return measure(
            sys.executable, "-c", NIGHT, self._config, *map(str, (day, self._size, days * self._size, check))
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--night-rows", type=int, default=100_000, help="the histories are 10 and 100 times this")
    parser.add_argument("--window-only", action="store_true", help="do not time a full check")
    arguments = parser.parse_args()
    size = arguments.night_rows
    checks = [(f"`look_back_days: {LOOK_BACK}`", "window", REPEATS), ("Full check", "full", 1)]
    with postgres_server() as server, tempfile.TemporaryDirectory() as folder:
        os.environ["DATABASE_URL"] = server.url()
        histories = [History(server, Path(folder), days, size) for days in HISTORIES]
        with ThreadPoolExecutor() as pool:
            list(pool.map(History.load, histories))
        print(
            f"| One night | {' | '.join(f'On {days * size:,} rows' for days in HISTORIES)} | Ratio |\n|---|---|---|---|"
        )
        ratios = {}
        for name, check, repeats in checks[:1] if arguments.window_only else checks:
            nights = [[history.night(check) for history in histories] for _ in range(repeats)]
            short, long = (median(list(costs)) for costs in zip(*nights, strict=True))
            ratios[check] = long.seconds / short.seconds
            print(f"| {name} | {short} | {long} | {ratios[check]:.2f} |", flush=True)
    return int(ratios["window"] > TARGET)


if __name__ == "__main__":
    sys.exit(main())
