import shutil
from datetime import date

import polars as pl
import pytest

from empath_audit.proposals.review.queue import QUEUE
from empath_audit.settings.load import load_settings
from support.dashboard import Visitor, serving
from support.logs import random_log
from support.nights import Project

COLUMNS = {"text": "message", "rationale": "reason"}
TOP = {"features": ["age", "score"], "behaviour": {"basis": "legal_obligation"}}


@pytest.fixture(scope="session")
def first_night(tmp_path_factory):
    """January is published and February is open. Outcomes are known for half the cases."""
    project = Project(tmp_path_factory.mktemp("dashboard"), COLUMNS, **TOP)
    log = random_log(3000, days=45).with_columns(
        outcome=pl.when(pl.int_range(pl.len()) % 2 == 0).then("outcome"),
        message=pl.lit("Please consider my application."),
        reason=pl.lit("The income covers the repayments."),
    )
    project.put("log.csv", log)
    project.night("2026-02-14")
    return project


@pytest.fixture
def project(first_night, tmp_path):
    return Project(shutil.copytree(first_night.folder, tmp_path / "project"), COLUMNS, **TOP)


@pytest.fixture
def settings(project):
    """With a queue of four cases, whose telling parts are easy to search for. Their items look like numbers."""
    settings = load_settings(project.config)
    cases = [
        {
            "item": f"0{9 - number}e1",
            "case_id": f"case-{number:06d}",
            "day": date(2026, 1, 1),
            "why": "random" if number % 2 else "informative",
            "human": "approve",
            "model": "decline",
            "model_score": 0.4321,
            "rationale": "=TELLING(rationale)",
            "text": '=HYPERLINK("x") <script>alert(1)</script>',
            "groups": [{"name": "sex", "value": "@F"}],
            "features": [{"name": "age", "value": "41"}, {"name": "score", "value": "0.4321"}],
            "patterns": ["TELLING pattern"],
            "contributions": [{"name": "TELLING term", "value": -0.87}],
        }
        for number in range(4)
    ]
    settings.paths.queue.parent.mkdir(exist_ok=True)
    pl.DataFrame(cases, QUEUE).write_parquet(settings.paths.queue)
    return settings


@pytest.fixture
def visitor(settings):
    with serving(settings) as address, Visitor(address) as visitor:
        yield visitor
