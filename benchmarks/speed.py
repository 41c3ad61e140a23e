"""The whole `empath audit` process beside Aequitas, Fairlearn and one bare DuckDB GROUP BY.

python benchmarks/speed.py [--logs 100k 1M 10M 10M-csv 10M-panel 100M 300M] [--repeats 3]
"""

import argparse
import subprocess
import sys
import venv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from logs import ATTRIBUTES, PANEL, SETTINGS, WORK, csv_file, one_file
from measure import EMPATH, Cost, measure, median

HERE = Path(__file__).parent
CAP = 4_000_000_000  # bytes, for every audit
BARE = "select sex, race, age_band, human, model, outcome, count(*) from '{log}' group by all"
TOOLS = ("Empath Audit", "Aequitas", "Fairlearn", "Bare `GROUP BY`")


@dataclass(frozen=True)
class Log:
    title: str
    make: Callable[[], Path]
    rivals: tuple[str, ...] = ()
    more_settings: str = ""


LOGS = {
    "100k": Log("100,000", lambda: one_file(10**5), ("Aequitas", "Fairlearn")),
    "1M": Log("1 million", lambda: one_file(10**6), ("Aequitas",)),
    "10M": Log("10 million", lambda: one_file(10**7), ("Aequitas",)),
    "10M-csv": Log("10 million, CSV", lambda: csv_file(10**7), ("Aequitas",)),
    "10M-panel": Log("10 million, 2 to 6 reviewers a case", lambda: one_file(10**7, panel=True), more_settings=PANEL),
    "100M": Log("100 million", lambda: one_file(10**8)),
    "300M": Log("300 million", lambda: one_file(3 * 10**8)),
}
RATIOS = [
    (("1M", "Aequitas"), ("1M", "Empath Audit")),
    (("10M", "Aequitas"), ("10M", "Empath Audit")),
    (("10M-csv", "Aequitas"), ("10M-csv", "Empath Audit")),
    (("100k", "Fairlearn"), ("100k", "Empath Audit")),
    (("10M-panel", "Empath Audit"), ("10M", "Empath Audit")),
    (("100M", "Empath Audit"), ("10M", "Empath Audit")),
    (("300M", "Empath Audit"), ("100M", "Empath Audit")),
]


def aequitas_python() -> Path:
    folder = WORK / "aequitas"
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", "aequitas==1.1.0", "pyarrow"], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def run(tool: str, log: Log) -> Cost:
    path = log.make()
    if tool == "Empath Audit":
        config = WORK / "audit.yaml"
        config.write_text(SETTINGS.format(path=path.name) + log.more_settings)
        return measure(*EMPATH, "audit", "-c", config, "--out", WORK / "out", cap=CAP)
    if tool == "Aequitas":
        return measure(aequitas_python(), HERE / "with_aequitas.py", path, *ATTRIBUTES)
    if tool == "Fairlearn":
        return measure(sys.executable, HERE / "with_fairlearn.py", path, *ATTRIBUTES)
    return measure(
        sys.executable, "-c", "import duckdb, sys; duckdb.sql(sys.argv[1]).fetchall()", BARE.format(log=path)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", nargs="+", choices=LOGS, default=list(LOGS))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"| Rows | {' | '.join(TOOLS)} |\n{'|---' * (len(TOOLS) + 1)}|")
    costs: dict[tuple[str, str], Cost] = {}
    for name in arguments.logs:
        tools = [TOOLS[0], *LOGS[name].rivals, TOOLS[-1]]
        rounds = [[run(tool, LOGS[name]) for tool in tools] for _ in range(arguments.repeats)]
        costs |= {(name, tool): median(list(own)) for tool, *own in zip(tools, *rounds, strict=True)}
        print(f"| {LOGS[name].title} | {' | '.join(str(costs.get((name, tool), '')) for tool in TOOLS)} |", flush=True)
    for over, under in RATIOS:
        if over in costs and under in costs:
            print(f"{' '.join(over)} / {' '.join(under)}: {costs[over].seconds / costs[under].seconds:.2f}")


if __name__ == "__main__":
    main()
