"""New York's six tables, from a log that can be counted by hand."""

import json

import polars as pl
import pytest
import yaml

from empath_audit.cli import main
from support.nights import Project

#: Sex, race, applicants, and how many of them the tool selects. Those 50 of the 100 are the ones above the median.
APPLICANTS = [
    ("M", "White", 40, 24),
    ("F", "White", 20, 10),
    ("M", "Black", 10, 4),
    ("F", "Black", 25, 10),
    ("F", "Asian", 1, 1),
    (None, None, 4, 1),
]
DECLARED = {
    "auditor": "A firm",
    "audit_date": "2026-02-01",
    "distribution_date": "2025-01-01",
    "data_source": "Our log",
}
BLACK = "Black or African American"


@pytest.fixture(scope="module")
def employer(tmp_path_factory):
    """Whoever is selected is judged twice, so counting rows instead of people gives other figures."""
    people = [(sex, race, number < selected) for sex, race, n, selected in APPLICANTS for number in range(n)]
    rows = [
        {"id": f"p{number}", "decided": "2026-01-10", "reviewer": reviewer, "sex": sex, "race": race}
        | {"model": "approve" if selected else "decline", "human": "approve", "score": 0.8 if selected else 0.2}
        for number, (sex, race, selected) in enumerate(people)
        for reviewer in ["first", "second"][: 1 + selected]
    ]
    top = {"key": ["case_id", "reviewer"], "groups": ["sex", "race"], "declarations": "declarations.yaml"}
    project = Project(tmp_path_factory.mktemp("employer"), {"outcome": None}, **top)
    project.put("log.csv", pl.DataFrame(rows))
    (project.folder / "declarations.yaml").write_text("organisation: Example Employer\n")
    project.night("2026-01-31")
    return project


def export(project, out, audience, declared):
    """The document, and of each of the tables its rows that have applicants."""
    signed = {"organisation": "Example Employer", "sign_off": {"name": "Name", "role": "Role", "date": "2026-02-02"}}
    (project.folder / "declarations.yaml").write_text(yaml.safe_dump(signed | {"nyc": declared}))
    flags = ["--period", "2026-01", "--format", "nyc-ll144", "--audience", audience, "--out", str(out)]
    assert main(["export", "-c", str(project.config), *flags]) == 0
    assert main(["verify", str(out)]) == 0
    document = json.loads((out / "nyc-ll144.json").read_bytes())
    tables = [
        block for part in document["sections"] for block in part["blocks"] if " rates of " in block.get("caption", "")
    ]
    assert all("is unknown: 4." in json.dumps(table) for table in tables)
    cells = ([[cell["text"] for cell in row[:5]] for row in table["rows"]] for table in tables)
    return document, [{name: rest for name, *rest in rows if rest[0] != "0"} for rows in cells]


@pytest.mark.slow
def test_the_public_gets_all_six_tables_with_a_category_of_one(employer, tmp_path):
    document, tables = export(employer, tmp_path / "out", "public", {})
    by_sex = {"Male": ["50", "28", "56.0%", "1.000"], "Female": ["46", "21", "45.7%", "0.815"]}
    by_race = {
        "White": ["60", "34", "56.7%", "0.567"],
        BLACK: ["35", "14", "40.0%", "0.400"],
        "Asian": ["1", "1", "100%", "1.000"],
    }
    by_both = {
        "Male, White": ["40", "24", "60.0%", "0.600"],
        "Female, White": ["20", "10", "50.0%", "0.500"],
        f"Male, {BLACK}": ["10", "4", "40.0%", "0.400"],
        f"Female, {BLACK}": ["25", "10", "40.0%", "0.400"],
        "Female, Asian": ["1", "1", "100%", "1.000"],
    }
    assert tables == [by_sex, by_race, by_both]
    posted = [block for part in document["sections"] for block in part["blocks"] if block["kind"] == "table"]
    rows = [[cell["text"] for cell in row] for table in posted for row in table["rows"]]
    assert all(row[5:] == row[3:5] for row in rows)  # the scoring rate and its ratio, and nothing of people's decisions
    assert document["draft"] and "nyc.audit_date" in [missing["key"] for missing in document["missing"]]


def test_an_excluded_category_keeps_its_rate_and_is_no_reference(employer, tmp_path):
    declared = DECLARED | {"exclude_small": True, "exclusion_reason": "Too few to compare"}
    document, tables = export(employer, tmp_path / "out", "regulator", declared)
    assert not document["draft"]
    assert tables[1] == {
        "White": ["60", "34", "56.7%", "1.000"],
        BLACK: ["35", "14", "40.0%", "0.706"],
        "Asian": ["1", "1", "100%", "excluded"],
    }
