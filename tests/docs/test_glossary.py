import re
from pathlib import Path

import pytest

from empath_audit.analyses.registry import DEFINITIONS

GLOSSARY = (Path(__file__).parents[2] / "docs/reference/glossary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("term", "metric"),
    [
        ("demographic parity", "selection_rate_gap"),
        ("disparate impact", "impact_ratio"),
        ("adverse impact", "impact_ratio"),
        ("four-fifths rule", "impact_ratio"),
        ("equal opportunity", "tpr_gap"),
        ("predictive parity", "ppv_gap"),
        ("calibration", "ece"),
    ],
)
def test_the_fields_word_leads_to_the_figure(term, metric):
    [row] = (line for line in GLOSSARY.lower().splitlines() if re.search(f"[|,] {term}", line))
    assert f"`{metric}`" in row


def test_every_figure_that_it_names_exists():
    named = set(re.findall(r"`(\w+)`", GLOSSARY.partition("## Terms")[0]))
    assert named and named <= DEFINITIONS.keys()
