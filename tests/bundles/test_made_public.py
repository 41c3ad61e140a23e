"""The record of public exports, and the warnings that come of it."""

from unittest.mock import patch

import polars as pl
import pytest

from empath_audit.governance import trail
from empath_audit.reports.exports import render
from empath_audit.settings.load import load_settings
from support.logs import full_settings, random_log
from support.nights import Project
from support.public import audited, published

pytestmark = pytest.mark.slow

LOG = random_log(1200, days=59).with_columns(race=pl.lit("White"))
PLAIN = {"reviewer": None, "score": None}
FEW_ROWS, EXACT = "differs by only a few rows", "can work out counts of 1 to 10"


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("nights"), PLAIN, groups=["sex", "race"])
    project.put("1.csv", LOG)
    project.night("2026-03-01")
    return project


@pytest.fixture
def project(nights, tmp_path):
    return nights.copy(tmp_path)


@pytest.fixture
def export(project, empath):
    def run(period, name="aia", audience="public"):
        out = project.folder / f"out-{len(list(project.folder.glob('out-*')))}"
        with patch.object(render, "render", return_value={}):
            words = ("-c", project.config, "--period", period, "--format", name, "--audience", audience, "--out", out)
            status, said = empath("export", *words)
        assert status == 0 and out.exists()
        return " ".join(said.split())

    return run


def test_the_same_counts_again_and_a_quarter_beside_its_months_need_no_warning(export):
    export("2026-01", audience="regulator")
    for asked in (("2026-01",), ("2026-01", "summary"), ("2026-02",), ("2026-Q1",)):
        assert "warning" not in export(*asked)


def test_a_revision_of_a_few_rows_is_warned_of_and_one_of_many_is_not(project, export):
    export("2026-01")
    project.put("2.csv", random_log(5, 1, days=31, first_id=5000).with_columns(race=pl.lit("White")))
    project.night("2026-03-02")
    said = export("2026-01")
    assert FEW_ROWS in said and "2026-01 r1 as aia" in said
    project.put("3.csv", random_log(200, 2, days=31, first_id=6000).with_columns(race=pl.lit("White")))
    project.night("2026-03-03")
    assert "warning" not in export("2026-01")


def test_an_open_year_again_after_an_erasure_is_warned_of_and_the_record_names_nobody(project, export, empath):
    export("2026")
    for case in LOG["id"][:2]:
        assert empath("erase", "-c", project.config, "--case", case, "--yes")[0] == 0
    assert FEW_ROWS in export("2026")
    kept = [path.read_text() for path in load_settings(project.config).paths.made_public.iterdir()]
    assert len(kept) == 2 and "case-" not in "".join(kept)


def test_exact_counts_beside_any_others_of_the_same_days_are_warned_of(project, export):
    assert "warning" not in export("2026-01", "nyc-ll144") + export("2026-01", "nyc-ll144") + export("2026-02")
    assert EXACT in export("2026-01") and EXACT in export("2026-02", "nyc-ll144")


def test_a_public_export_by_an_earlier_release_is_known_from_the_log(project, export):
    trail.record(
        load_settings(project.config), "export", period="2026-01", revision="r1", format="aia", audience="public"
    )
    assert "warning" not in export("2026-02")
    assert "2026-01 as aia, by an earlier release" in export("2026-Q1")


def test_one_off_audits_are_recorded_too(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr(
        "empath_audit.progress.logger.warning", lambda text: said.append((text, (tmp_path / "b/aia").exists()))
    )
    for name, log in (("a", LOG), ("b", LOG[3:])):
        published(*audited(tmp_path, log, full_settings(PLAIN)), tmp_path / name)
    assert [(FEW_ROWS in text, appeared) for text, appeared in said] == [(True, False)]
