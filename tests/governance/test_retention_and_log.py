from datetime import date

import polars as pl
import pytest

from empath_audit.governance import trail
from empath_audit.governance.deletion import open_warehouse
from empath_audit.governance.safeguards import retention_warnings
from empath_audit.settings.load import load_settings
from empath_audit.settings.sections.governance import Retention
from support.nights import Project, published
from support.privacy import CASE, behaviour_log, empath, holding, identity_of_file, stored

SOURCES = {"decisions": {"path": "logs/*.csv"}, "outcomes": {"path": "outcomes/*.csv"}}


def test_expired_rows_go_for_good_and_their_period_is_frozen(tmp_path):
    given, log = {"sources": SOURCES, "retention": {"days": 45}}, behaviour_log(300)
    project = Project(tmp_path, **given)
    project.put("a.csv", log)
    project.put("late.csv", log.select("id", "outcome"), into="outcomes")
    project.night("2026-01-31")
    assert holding(project, CASE)

    def assert_kept_from(day):
        kept = sorted((case,) for case in log.filter(pl.col("decided") >= day)["id"])
        for kind in ("decisions", "outcomes"):
            assert stored(project, f"select distinct case_id from {kind}_versions order by 1") == kept

    project.night("2026-02-28")
    assert_kept_from("2026-01-15")
    assert not holding(project, CASE)
    file, days = identity_of_file(project), stored(project, "from daily where day < '2026-02-01' order by all")

    project.configure(**given, min_group=5, max_bad_share=0.02)
    assert published(project.night("2026-03-02")) == ["2026-02/r2"]
    assert_kept_from("2026-01-17")
    assert not holding(project, CASE) and identity_of_file(project) == file
    assert project.latest("2026-01").name == "r1"
    assert stored(project, "from daily where day < '2026-02-01' order by all") == days

    project.night("2026-03-07")
    assert identity_of_file(project) != file
    assert trail.latest(load_settings(project.config), "retention")["before"] == "2026-01-22"


def test_months_count_back_from_the_day_after_the_run():
    assert Retention(months=6).first_kept(date(2026, 6, 30)) == date(2026, 1, 1)
    assert Retention(months=1).first_kept(date(2026, 3, 30)) == date(2026, 2, 28)


@pytest.mark.parametrize(("kept", "warnings"), [({"months": 6}, 0), ({"months": 5}, 1), ({"days": 7}, 2)])
def test_a_short_retention_is_warned_of(tmp_path, kept, warnings):
    assert len(list(retention_warnings(load_settings(Project(tmp_path, retention=kept).config)))) == warnings


@pytest.mark.parametrize(
    "tamper",
    [
        lambda lines: lines[:-1],
        lambda lines: lines[1:],
        lambda lines: [],
        lambda lines: [lines[0], lines[2], lines[1], lines[3]],
        lambda lines: [line.replace("2026-01", "2026-02") for line in lines],
        lambda lines: [*lines, "{}\n"],
    ],
)
def test_status_fails_on_a_changed_log_and_no_later_entry_hides_it(tmp_path, capsys, tamper):
    project = Project(tmp_path)
    with open_warehouse(load_settings(project.config)):
        trail.record(load_settings(project.config), "export", period="2026-01")
    project.configure(retention={"months": 12})
    settings = load_settings(project.config)
    trail.record(settings, "export", period="2025-12")
    assert trail.latest(settings, "policy")["retention"]["months"] == 12
    assert (empath(project, "status"), trail.check(settings).entries) == (0, 4)

    path = settings.paths.trail
    path.write_text("".join(tamper(path.read_text().splitlines(keepends=True))))
    assert empath(project, "status") == 1
    trail.record(settings, "export", period="2026-03")
    assert empath(project, "status") == 1
    assert "is not intact" in capsys.readouterr().err
