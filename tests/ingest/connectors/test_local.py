import pytest

from empath_audit.ingest.connectors.registry import find_parts
from empath_audit.ingest.paths import natural_key

FILES = ["day10.csv", "day2.csv", "~$day2.xlsx", ".day3.csv", "notes.md", "old/day1.csv.gz", ".git/a.csv", "x[1].csv"]


@pytest.mark.parametrize(
    ("patterns", "found"),
    [
        (["logs/day*.csv", "./logs/day2.csv", "logs/old/../day2.csv"], ["day2.csv", "day10.csv"]),
        (["logs"], ["day2.csv", "day10.csv", "old/day1.csv.gz", "x[1].csv"]),
        (["**/*day*"], ["day2.csv", "day10.csv", "old/day1.csv.gz"]),
        (["logs/x[1].csv"], ["x[1].csv"]),
        (["logs/*.parquet", "absent.csv"], []),
    ],
)
def test_files_are_found_once_in_natural_order(tmp_path, patterns, found):
    base = tmp_path / "audit [2026]"
    for name in FILES:
        (base / "logs" / name).parent.mkdir(parents=True, exist_ok=True)
        (base / "logs" / name).touch()
    parts = [(part.label, part.path) for part in find_parts(patterns, base)]
    assert parts == [(f"logs/{name}", base / "logs" / name) for name in found]


def test_the_key_sorts_naturally_as_bytes():
    ordered = ["a/z.csv", "a-b/a.csv", "day01.csv", "day1.csv", "Day2.csv", "day10.csv", "day" + "9" * 30]
    assert sorted(set(ordered), key=lambda label: natural_key(label).encode()) == ordered
