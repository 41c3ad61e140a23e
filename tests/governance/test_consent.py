import polars as pl
import pytest

from empath_audit.errors import SettingsError
from empath_audit.governance.deletion import open_warehouse
from empath_audit.governance.notice import notice
from empath_audit.ingest.staging.stage import Stager
from empath_audit.ingest.tombstones import Tombstones
from empath_audit.settings.load import load_settings, validate
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.judgements import find_repeated, select_window
from support.logs import full_settings
from support.nights import Project
from support.privacy import BEHAVIOUR, CASE, WORDS, behaviour_log, empath, holding, stored
from support.sweeps import slow_but

COLUMNS, CONSENT = BEHAVIOUR | {"consent": "agreed"}, {"behaviour": {"basis": "consent"}}
LOG = behaviour_log(days=31)


def made(columns=None, **top):
    return validate(Settings, full_settings(columns, **top), "audit.yaml")


def traceable(project):
    with open_warehouse(load_settings(project.config)) as warehouse:
        select_window(warehouse, None, {"decisions": find_repeated(warehouse, "decisions")})
        return warehouse.con.sql("select count(*), sum(traceable), count(response_seconds) from judgements").fetchall()


@pytest.mark.parametrize("role", ["response_seconds", "confidence", "rationale", "text"])
def test_behaviour_needs_a_basis(role):
    with pytest.raises(SettingsError, match=f"columns.{role}.*behaviour.basis"):
        made({role: "x"})
    with pytest.raises(SettingsError, match=r"map columns\.consent"):
        made({role: "x"}, **CONSENT)


@pytest.mark.parametrize("purpose", ["persuasion", "Advertising", "predictive-policing", "nudging customers"])
def test_only_listed_purposes_are_permitted(purpose):
    with pytest.raises(SettingsError, match="not a permitted purpose"):
        made(scope={"purposes": ["Fairness audit", purpose]})


def test_per_reviewer_results_and_tone_are_off_until_listed():
    names = ("traces", "patterns", "influence", "per_reviewer", "tone")
    assert list(map(made().scope.allows, names)) == [True, True, True, False, False]
    assert list(filter(made(scope={"analyses": "tone"}).scope.allows, names)) == ["tone"]


def test_without_consent_behaviour_reaches_no_file_and_cannot_quarantine_the_decision(tmp_path):
    rows = LOG.head(5).with_columns(
        agreed=pl.Series(["Yes", "no", None, "ask me", "1"]), sure=pl.Series(["0.5", "bad", "7", "0.1", "7"])
    )
    with Stager(made(COLUMNS, max_bad_share=0.5, **CONSENT), "decisions", b"key", tmp_path, Tombstones()) as stager:
        staged = stager.frame(rows, "table")
    written = pl.read_parquet(staged.rows_path).sort("_position")
    assert written["rationale"].to_list() == ["note 0", None, None, None, "note 4"]
    assert written["response_seconds"].to_list() == [1, None, None, None, 5]
    assert written["human"].to_list() == rows["human"].to_list()
    assert pl.read_parquet(staged.set_aside_path).select("_row", "reason").rows() == [
        (5, "confidence is outside its declared range")
    ]


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("january"), COLUMNS, **CONSENT)
    project.put("a.csv", LOG)
    project.night("2026-01-31")
    return project


@pytest.mark.parametrize(
    ("way", "left"), slow_but([("newer row", 119), ("reviewer", 117), ("unmapped", None)], ("newer row", 119))
)
def test_a_withdrawal_clears_the_bytes_and_survives_a_reread(january, tmp_path, way, left):
    project, columns, top = january.copy(tmp_path), COLUMNS, CONSENT
    assert holding(project, WORDS)
    if way == "newer row":
        project.put("b.csv", LOG[5].with_columns(agreed=pl.lit("no")))
        project.night("2026-01-31")
    elif way == "reviewer":
        assert empath(project, "erase", "--reviewer", "kim", "--behaviour-only", "--yes") == 0
    else:
        columns, top = None, {}
        project.configure()
        project.night("2026-01-31")
    assert not holding(project, WORDS)

    project.configure(columns, max_bad_share=0.02, **top)
    assert project.night("2026-01-31").loads
    assert not holding(project, WORDS)
    assert traceable(project) == [(120, left or 120, left or 0)]
    assert stored(project, f"from decisions_versions where case_id = '{CASE}' and reviewer is null") == []


@pytest.mark.slow
def test_a_rewritten_row_withdraws_and_a_mere_correction_does_not(tmp_path):
    project = Project(tmp_path, COLUMNS, **CONSENT)
    project.put("a.csv", LOG)
    project.night("2025-12-31")
    project.put("a.csv", LOG.with_columns(agreed=pl.col("id") != CASE))
    project.put("b.csv", LOG[6].with_columns(seconds=999))
    project.night("2025-12-31")
    assert not holding(project, WORDS)
    assert traceable(project) == [(120, 119, 119)]
    assert stored(project, "select count(rationale) from decisions_versions where case_id = 'case-000006'") == [(2,)]


def test_the_notice_says_only_what_the_settings_do():
    plain, full = notice(made()), notice(made(COLUMNS, retention={"months": 24}, **CONSENT))
    assert "are not recorded" in plain and "No time limit" in plain and "consent" not in plain
    assert "how long the decision took" in full and "24 months" in full and "withdraw" in full
    assert "- the text of the case" not in full
    assert "results for each reviewer" in full.partition("These are not permitted")[2]
