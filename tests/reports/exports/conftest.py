import json

import polars as pl
import pytest

from support.nights import Project

EXAMPLES = [(kind, table) for kind in ("selection", "scoring") for table in ("sex", "race_ethnicity", "intersectional")]


def applicants(example, table):
    """A row for each person of one of the rule's tables. Unknowns who score high keep the median between the rest."""
    people = []
    for row in example[table]:
        name, events = row["category"], row.get("selected", row.get("above_median_derived"))
        sex, race = {"sex": (name, "White"), "race_ethnicity": ("Male", name)}.get(table) or name.split(" / ")
        people += [(sex[0], race, number < events) for number in range(row["applicants"])]
    return people + [(None, None, number < 7) for number in range(example["unknown"])]


@pytest.fixture(scope="session")
def worked(studies):
    """The rule's six tables, each with the month of the log that holds its people."""
    examples = json.loads((studies / "nyc-ll144" / "ll144-worked-examples.json").read_text())
    return {
        (kind, table): (f"2026-0{month}", examples[f"{kind}_example"])
        for month, (kind, table) in enumerate(EXAMPLES, 1)
    }


@pytest.fixture(scope="session")
def hiring(tmp_path_factory, worked):
    """Every third person is judged twice, so counting rows instead of people gives other figures."""
    project = Project(
        tmp_path_factory.mktemp("hiring"),
        system="Résumé screening",
        key=["case_id", "reviewer"],
        groups=["sex", "race"],
        periods=["year"],
        declarations="declarations.yaml",
    )
    rows = [
        {
            "id": f"{month}-{number}",
            "decided": f"{month}-10",
            "reviewer": reviewer,
            "sex": sex,
            "race": race,
            "model": "approve" if chosen else "decline",
            "score": 0.5 + (1 if chosen else -1) * (1 + number % 40) / 100,
            "human": "approve" if chosen and number % 5 else "decline",
            "outcome": "approve" if chosen != (number % 7 == 0) else "decline",
        }
        for (_, table), (month, example) in worked.items()
        for number, (sex, race, chosen) in enumerate(applicants(example, table))
        for reviewer in ["first", "second"][: 1 + (number % 3 == 0)]
    ]
    project.put("log.csv", pl.DataFrame(rows))
    (project.folder / "declarations.yaml").write_text("organisation: Example Employer\n")
    project.night("2026-07-01")
    return project
