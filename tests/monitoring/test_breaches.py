"""An open breach through whole nights: its cause, its evidence, today's figure, and a figure that goes missing."""

import json
import re
from urllib.parse import unquote

import duckdb
import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.monitoring.breach_causes import cause_of
from empath_audit.monitoring.breaches import LimitCheck
from empath_audit.monitoring.status import read_status
from empath_audit.settings.load import load_settings
from support.logs import random_log
from support.nights import Project

DAY, BASE = "2026-01-20", "https://audit.example.org/loans"
TOP = {"groups": ["sex"], "base_url": BASE}
COLUMNS = {"outcome": None, "reviewer": None, "score": None}


def log(approved):
    """The model approves 400 of 500 men and of 500 women. People follow it, but approve only so many women."""
    row = pl.int_range(1000)
    choice = lambda most: pl.when(row // 2 < most).then(pl.lit("approve")).otherwise(pl.lit("decline"))  # noqa: E731
    return random_log(1000, days=20).with_columns(
        sex=pl.when(row % 2 == 0).then(pl.lit("F")).otherwise(pl.lit("M")),
        model=choice(400),
        human=pl.when(row % 2 == 0).then(choice(approved)).otherwise(choice(400)),
    )


@pytest.fixture(scope="module")
def breached(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("breached"), COLUMNS, **TOP)
    project.put("1.csv", log(240))
    return project, project.night(DAY)


@pytest.fixture
def project(breached, tmp_path):
    return breached[0].copy(tmp_path)


def breach_of(project):
    [alert] = [own for own in read_status(load_settings(project.config))["alerts"] if own["kind"] == "breach"]
    return alert


def leads_to_its_finding(project, link):
    page, _, anchor = unquote(link.removeprefix(f"{BASE}/")).partition("#")
    return anchor.startswith("finding-") and f'id="{anchor}"' in (project.output / page).read_text()


def test_breach_gives_its_cause_its_next_step_and_a_link_to_its_finding(breached):
    project, summary = breached
    [alert] = summary.opened
    assert alert.cause == "People are in breach on this figure, while the model's choices are within the limit."
    assert leads_to_its_finding(project, alert.link)
    [line], [listed] = summary.alert_lines, json.loads((project.output / "overview.json").read_text())["alerts"]
    assert all(part in line for part in (alert.sentence, alert.cause, alert.action, alert.link))
    assert (listed["cause"], listed["action"], listed["latest"]) == (alert.cause, alert.action, "")


@pytest.mark.slow
def test_open_breach_shows_todays_figure_beside_the_first_and_its_link_outlives_the_provisional(project, capsys):
    project.put("2.csv", log(180))
    assert project.night("2026-01-21").fired == ()
    main(["status", "-c", str(project.config)])
    for text in (capsys.readouterr().out, (project.output / "index.html").read_text()):
        assert re.search(r"by sex is 0\.600 .*As of 2026-01-21:.* by sex is 0\.450 ", text, re.DOTALL)
    project.backfill("2026-01-01", "2026-01-31")
    assert "/r1/" in breach_of(project)["link"] and leads_to_its_finding(project, breach_of(project)["link"])


@pytest.mark.slow
def test_breach_whose_attribute_goes_blank_stays_open_until_it_is_measured_again(project):
    project.put("2.csv", log(240).with_columns(sex=None))
    assert project.night(DAY).resolved == ()
    alert = breach_of(project)
    assert "can no longer be measured" in alert["latest"] and "goes blank" in alert["cause"]
    project.put("3.csv", log(240))
    project.night(DAY)
    alert = breach_of(project)
    assert (alert["resolved_on"], alert["latest"]) == (None, "") and "People are in breach" in alert["cause"]


@pytest.mark.slow
def test_breach_that_the_settings_drop_is_closed_and_fires_again_when_they_ask_for_it(project):
    project.configure(COLUMNS, **TOP | {"groups": []})
    [line] = project.night(DAY).alert_lines
    assert line.startswith("Closed: ") and "does not show that the breach has ended" in line
    project.configure(COLUMNS, **TOP)
    assert len(project.night(DAY).fired) == 1


@pytest.mark.slow
def test_alerts_as_an_earlier_release_stored_them_show_and_resolve(project, capsys):
    failure = "The run for 2026-01-20 failed, so the reports are not up to date."
    with duckdb.connect(project.folder / ".empath/warehouse.duckdb") as con:
        con.execute(
            """update alert_events set cause = null, action = null, evidence = null, detail = '{"period": "2026-01"}'"""
        )
        con.execute(
            "insert into alert_events values (2, 2, 'failure', 'run', 'fired', $day, $said, '{}', [], '', '', '')",
            {"day": DAY, "said": f"{failure} The status command says why."},
        )
    path = project.folder / ".empath/snapshot/status.json"
    state = json.loads(path.read_text())
    kept = ("kind", "fired_on", "sentence", "resolved_on", "resolution")
    del state["detectable"]
    path.write_text(json.dumps(state | {"alerts": [{name: own[name] for name in kept} for own in state["alerts"]]}))
    assert main(["status", "-c", str(project.config)]) == 0 and "by sex is 0.600" in capsys.readouterr().out

    project.backfill("2026-01-01", DAY)
    assert read_status(load_settings(project.config))["alerts"][0]["sentence"] == failure
    assert project.night(DAY).resolved == ("Nightly runs work again.",)
    assert "People are in breach" in breach_of(project)["cause"]
    project.put("2.csv", log(400))
    assert project.night(DAY).resolved[0].startswith("Within the limit again.")


@pytest.mark.parametrize(
    ("verdicts", "said"),
    [
        ({"model": "breach", "human": "breach"}, "Both the model and people"),
        ({"model": "breach", "human": "insufficient_evidence"}, "For people's decisions it is not clear."),
        ({"model": "within", "human": "within", "final": "breach"}, "shows for the whole process"),
        ({"model": "breach", "like": "breach"}, "remains among like cases"),
        ({"model": "breach", "like": "within"}, "like cases are within the limit"),
    ],
)
def test_cause_says_only_what_the_periods_other_figures_show(verdicts, said):
    figures = {own: ["adjusted_ratio", "model"] if own == "like" else ["impact_ratio", own] for own in verdicts}
    checks = [LimitCheck("2026-01", True, json.dumps([*figures[own], "sex"]), verdicts[own], "") for own in verdicts]
    assert said in cause_of(["impact_ratio", "model", "sex"], "2026-01", checks)[0]
