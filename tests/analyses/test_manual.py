"""The manual's table of metrics comes from the definitions. Run this file with Python to write it again."""

import re
from collections import defaultdict
from pathlib import Path

from empath_audit.analyses.registry import ANALYSES, NAMES

MANUAL = Path(__file__).parents[2] / "docs/reference/metrics.md"
TABLE = re.compile(r"(?<=<!-- definitions -->\n).*(?=<!-- /definitions -->)", re.DOTALL)
#: Each analysis that has metrics stands under one heading.
HEADINGS = {
    "Decisions and scores": ("decisions", "scores", "maturity"),
    "Gaps between groups": ("fairness",),
    "Like for like": ("adjusted",),
    "Probable groups": ("proxies",),
    "Referral and stages": ("referral", "funnel"),
    "People and the model": ("oversight",),
    "Traces, influence and tone": ("traces", "tone"),
    "Model judges": ("corrected", "stand_in", "leniency"),
    "A challenger against the model": ("challengers",),
    "Ratings": ("ratings",),
}
METRICS = {name: own.metrics for name, own in zip(NAMES, ANALYSES, strict=True) if own.metrics}


def _table(*rows):
    rows = (rows[0], ("---",) * len(rows[0]), *rows[1:])
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)


def _section(heading, metrics):
    rows = [(f"`{name}`: {own.title}", own.formula, own.reading) for name, own in metrics.items()]
    methods = defaultdict(list)
    for name, own in metrics.items():
        methods[own.interval].append(f"`{name}`")
    usual = max(methods, key=lambda method: len(methods[method]))
    others = "".join(f"- {', '.join(names)}: {method}.\n" for method, names in methods.items() if method != usual)
    intervals = f"Intervals: {usual}." + (f" The exceptions:\n\n{others}" if others else "\n")
    return f"\n### {heading}\n\n{_table(('Metric', 'Formula', 'How to read it'), *rows)}\n{intervals}"


def metrics_table():
    sections = (
        _section(heading, {name: own for analysis in analyses for name, own in METRICS[analysis].items()})
        for heading, analyses in HEADINGS.items()
    )
    return "".join(sections) + "\n"


def test_every_analysis_has_one_heading():
    assert sorted(name for names in HEADINGS.values() for name in names) == sorted(METRICS)


def test_the_table_of_metrics_is_current():
    found = TABLE.search(MANUAL.read_text(encoding="utf-8"))[0]
    assert found == metrics_table(), "docs/reference/metrics.md is stale: run python tests/analyses/test_manual.py"


if __name__ == "__main__":
    MANUAL.write_text(TABLE.sub(lambda _: metrics_table(), MANUAL.read_text(encoding="utf-8")), encoding="utf-8")
