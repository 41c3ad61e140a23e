"""The manual's table of metrics comes from the definitions. Run this file with Python to write it again."""

import re
from pathlib import Path

from empath_audit.analyses.registry import DEFINITIONS

MANUAL = Path(__file__).parents[2] / "docs" / "metrics.md"
TABLE = re.compile(r"(?<=<!-- definitions -->\n).*(?=<!-- /definitions -->)", re.DOTALL)


def metrics_table():
    rows = [("Metric", "Formula", "How to read it", "Interval"), ("---",) * 4]
    rows += [(f"`{name}`: {own.title}", own.formula, own.reading, own.interval) for name, own in DEFINITIONS.items()]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)


def test_the_table_of_metrics_is_current():
    found = TABLE.search(MANUAL.read_text(encoding="utf-8"))[0]
    assert found == metrics_table(), "docs/metrics.md is stale: run python tests/analyses/test_manual.py"


if __name__ == "__main__":
    MANUAL.write_text(TABLE.sub(lambda _: metrics_table(), MANUAL.read_text(encoding="utf-8")), encoding="utf-8")
