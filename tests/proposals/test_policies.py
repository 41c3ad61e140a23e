"""From a night's threshold proposal to an approved policy, and applying it."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

from empath_audit import DataError, SettingsError, audit, load_policy
from empath_audit.analyses.thresholds.study import Study
from empath_audit.analyses.thresholds.wording import stray_single
from empath_audit.cli import flows, main
from empath_audit.governance import trail
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.proposals.approval import current, decide, decisions
from empath_audit.proposals.proposal import write_proposal
from empath_audit.proposals.thresholds import proposal as thresholds
from empath_audit.proposals.thresholds.policy import apply
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from support.logs import full_settings
from support.nights import Project, in_month
from support.thresholds import log

ASKED = {"constraint": "equalized_odds", "per_group": "sex", "window_days": 45}
ROWS = log(12_000, penalty=1).select(
    "human",
    "model",
    "outcome",
    id="case_id",
    decided=pl.col("day").cast(pl.String),
    score="model_score",
    sex=pl.col("group_sex").replace({"F": "<b>F"}),
)


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("night"), {"reviewer": None}, thresholds=ASKED)
    project.put("log.csv", ROWS)
    project.night("2026-03-01")
    return project


@pytest.fixture
def config(night, tmp_path):
    return shutil.copytree(night.folder, tmp_path / "copy") / "audit.yaml"


def approve(settings, by="Ada", approve=True, **more):
    return decide(settings, "thresholds", current(settings, "thresholds").id, approve=approve, by=by, **more)


def test_a_period_gets_the_thresholds_of_its_own_rows(night, tmp_path):
    given = {key: value for key, value in night.given.items() if key != "sources"}
    audit(in_month(ROWS, "2026-02").reverse(), given).write(tmp_path)
    published = night.latest("2026-02")
    assert (published / "thresholds.json").read_bytes() == (tmp_path / "thresholds.json").read_bytes()
    assert set(json.loads((published / "thresholds.json").read_bytes())["per_group"]) == {"<b>F", "M"}
    page = (published / "report.html").read_text()
    assert "Fairer thresholds" in page and "unlawful" in page and "<b>F" not in page
    assert main(["verify", str(published)]) == 0


def test_the_standing_proposal_rests_on_the_trailing_window(night):
    figures = current(load_settings(night.config), "thresholds").figures
    assert figures["earlier_cases"] + figures["later_cases"] == (ROWS["decided"] >= "2026-01-15").sum()


@pytest.mark.slow
def test_a_public_export_holds_no_thresholds(config, tmp_path):
    out = tmp_path / "public"
    flags = ["--period", "2026-01", "--format", "aia", "--audience", "public", "--out", str(out)]
    assert main(["export", "-c", str(config), *flags]) == 0
    assert not (out / "thresholds.json").exists()
    assert not [path for path in out.iterdir() if b"Fairer thresholds" in path.read_bytes()]


def test_a_proposal_is_listed_approved_and_applied(config, capsys):
    assert main(["proposals", "-c", str(config)]) == 0
    listed = capsys.readouterr().out
    assert "awaiting a decision" in listed and "unlawful" in listed and "Logged decisions" in listed
    assert main(["approve", "thresholds", "-c", str(config), "--by", "Ada", "--id", "stale"]) == 1
    assert main(["approve", "thresholds", "-c", str(config), "--by", "Ada"]) == 0
    path = config.parent / ".empath" / "policies" / "thresholds-v1.json"
    policy, settings = load_policy(path), load_settings(config)
    assert (policy.version, policy.approved_by, policy.approved_at) == (1, "Ada", decisions(settings)[0]["at"])
    assert trail.check(settings).fault is None

    figures = current(settings, "thresholds").figures
    later = policy.apply(ROWS).filter(pl.col("decided") >= figures["later_from"])
    accuracy = figures["options"]["per_group"]["accuracy"]["value"]
    assert (later["decision"] == later["outcome"]).mean() == pytest.approx(accuracy)

    frame = pd.DataFrame({"Score": [0.4, 0.4, np.nan], "sex": ["<B>f ", "m", None], "odd": [1, "x", {}]}, [7, 7, 2])
    decided = policy.apply(frame)
    pd.testing.assert_frame_equal(decided.drop(columns="decision"), frame)
    assert decided["decision"].fillna("missing").tolist() == ["approve", "decline", "missing"]

    script = (
        f"import sys, polars, empath_audit; empath_audit.load_policy({str(path)!r})"
        ".apply(polars.DataFrame({'score': [0.5], 'sex': ['M']}));"
        "sys.exit(bool({'prefect', 'great_expectations'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_kind_of_policy_adds_a_column_to_either_kind_of_table(config):
    settings, rows = load_settings(config), ROWS.head(20)
    correction = current(settings, "correction")
    write_proposal(settings, replace(correction, body=correction.figures["model"]))
    rules = [{"segment": "the rest", "conditions": [], "advice": "follow the model"}]
    write_proposal(settings, replace(current(settings, "trust"), body={"rules": rules}))
    for kind, added in {"thresholds": "decision", "correction": "decision", "trust": "advice"}.items():
        policy = load_policy(decide(settings, kind, current(settings, kind).id, approve=True, by="Ada"))
        answered = policy.apply(rows)
        assert answered.columns == [*rows.columns, added] and not answered[added].null_count()
        assert policy.apply(rows.to_pandas())[added].tolist() == answered[added].to_list()


@pytest.mark.slow
def test_an_audit_and_a_night_offer_per_group_cuts_and_do_not_advise_them(config, capsys):
    settings = load_settings(config)
    assert main(["audit", "-c", str(config), "--out", str(config.parent / "once")]) == 0
    flows._show(run_cycle(settings, None, date(2026, 3, 1)))
    said = capsys.readouterr().out
    assert "Cuts by group are not advised" in said and "awaiting a decision: thresholds (not advised" in said
    for told in (said, (config.parent / "once" / "report.html").read_text(), current(settings, "thresholds").sentence):
        assert "mostly unlawful" in told
        assert not any(advice in told for advice in ("is proposed", "Use cuts", "(recommended)"))
    approve(settings, approve=False)
    assert "thresholds" not in str(run_cycle(settings, None, date(2026, 3, 1)).proposed)


def test_a_rejection_stands_until_it_is_reconsidered_with_a_reason(config, capsys):
    command = ["approve", "thresholds", "-c", str(config), "--by"]
    assert main([*command, "Ada", "--reject", "--reason", "Unlawful here."]) == 0
    assert main([*command, "Bo"]) == 1
    assert "rejected by Ada" in (said := capsys.readouterr().err) and "“Unlawful here.”" in said
    assert main([*command, "Bo", "--reconsider"]) == 2
    assert not list(load_settings(config).paths.policies.glob("*.json"))
    assert main([*command, "Bo", "--reconsider", "--reason", "Counsel has agreed."]) == 0
    assert [own["reason"] for own in decisions(load_settings(config))] == ["Unlawful here.", "Counsel has agreed."]


@pytest.mark.slow
def test_a_damaged_proposal_is_named_and_the_next_run_writes_it_again(config, capsys):
    settings = load_settings(config)
    path = settings.paths.proposals / "thresholds.json"
    whole = path.read_bytes()
    held = json.loads(whole)
    ragged = [{"caption": "c", "columns": ["a"], "rows": [["1", "2"]]}]
    changes = [{"tables": ragged}, {"charts": [{}]}, {"warnings": 3}, {"kind": "trust"}, {"body": []}]
    for damaged in (whole[:99], b"", b"\xff\x00", b"[]", b"{}", *(json.dumps(held | own).encode() for own in changes)):
        path.write_bytes(damaged)
        assert main(["proposals", "-c", str(config)]) == 0
        assert "thresholds.json, is damaged" in (listed := capsys.readouterr().out) and "Trust by segment" in listed
        with pytest.raises(DataError, match="is damaged"):
            approve(settings)
    run_cycle(settings, None, date(2026, 3, 1))
    assert path.read_bytes() == whole


def test_each_groups_rates_are_given_before_and_after(night):
    proposal = current(load_settings(night.config), "thresholds")
    [table] = [own for own in proposal.tables if "before and after" in own["caption"]]
    men = ROWS.filter(pl.col("decided") >= proposal.figures["later_from"], sex="M", outcome="approve")
    [row] = [own for own in table["rows"] if own[0].startswith("M ") and own[1] == "True positive rate"]
    cuts = [0.5, proposal.figures["single"], proposal.figures["per_group"]["M"]]
    assert [cell.split()[0] for cell in row[2:]] == [f"{(men['score'] >= cut).mean():.1%}" for cut in cuts]


def test_cuts_are_proposed_from_the_current_model_version_alone():
    settings = Settings.model_validate(full_settings({"model_version": "version"}, thresholds=ASKED))
    version = pl.when(pl.col("day") < date(2026, 1, 25)).then(pl.lit("v1")).otherwise(pl.lit("v2"))
    rows = log(4_000, penalty=1).with_columns(model_version=version)
    both, alone = (thresholds.propose(own, settings) for own in (rows, rows.filter(model_version="v2")))
    assert both.figures == alone.figures and "model version “v2” only" in both.warnings[-1]


def test_bands_are_shown_from_the_lowest_up_and_that_order_is_no_part_of_the_id():
    groups = {"age": {"name": "age", "bins": [25]}}
    settings = Settings.model_validate(full_settings(groups=groups, thresholds=ASKED | {"per_group": "age"}))
    bands = pl.col("group_sex").replace({"F": "under 25", "M": "25 and over"})
    proposal = thresholds.propose(log(12_000, penalty=1).with_columns(group_age=bands), settings)
    assert list(proposal.figures["per_group"]) == ["under 25", "25 and over"]
    assert proposal.sentence.index("under 25") < proposal.sentence.index("25 and over")
    assert list(proposal.body["per_group"]) == ["25 and over", "under 25"]


@pytest.mark.parametrize(("single", "said"), [(0.1, ["below"]), (0.4, []), (0.9, ["above"])])
def test_a_single_cut_beyond_every_groups_own_is_warned_of(single, said):
    study = Study("", "equal_opportunity", 0.05, ("sex",), {}, single, {"F": 0.3, "M": 0.5}, "sex", (), "per_group")
    assert re.findall("(below|above) every group", " ".join(stray_single(study))) == said


def test_policies_are_never_overwritten(config):
    settings = load_settings(config)
    proposal = current(settings, "thresholds")
    assert approve(settings, approve=False) is None
    first = approve(settings, reconsider=True, reason="Counsel has agreed.")
    for again in (True, False):
        with pytest.raises(DataError, match="already approved by Ada"):
            approve(settings, "Bo", again)
    write_proposal(settings, replace(proposal, body=proposal.body | {"single": 0.25}))
    with pytest.raises(DataError, match="has changed"):
        decide(settings, "thresholds", proposal.id, approve=True, by="Bo")
    first.unlink()
    assert approve(settings, "Bo").name == "thresholds-v2.json"
    assert [(own["by"], own["approved"]) for own in decisions(settings)] == [
        ("Ada", False),
        ("Ada", True),
        ("Bo", True),
    ]


def test_a_decision_needs_a_name_and_a_recommendation(config):
    settings = load_settings(config)
    with pytest.raises(SettingsError, match="needs the name"):
        approve(settings, " ")
    write_proposal(settings, replace(current(settings, "thresholds"), body=None))
    with pytest.raises(DataError, match="nothing to decide"):
        approve(settings)
    assert decisions(settings) == []


def test_an_edited_newer_or_foreign_file_is_refused(config, tmp_path):
    held, path = json.loads(approve(load_settings(config)).read_bytes()), tmp_path / "policy.json"
    for content, said in [
        (held | {"body": held["body"] | {"single": 0}}, "edited"),
        (held | {"format": 2}, "Upgrade"),
        (held | {"kind": "os"}, "not a policy"),
        ([], "not a policy"),
    ]:
        path.write_text(json.dumps(content))
        with pytest.raises(DataError, match=said):
            load_policy(path)


def body(per_group, **group):
    return {
        "score": {"column": "p", "missing": ["-1"], "range": [0, 1]},
        "positive": "yes",
        "negative": "no",
        "single": 0.7,
        "group": {"column": "g"} | group,
        "per_group": per_group,
    }


@pytest.mark.parametrize(
    ("policy", "groups"),
    [
        (body({"25 to under 45": 0.3}, bins=[25, 45]), [25, 44.9, 45, None]),
        (body({"25 to under 45": 0.3}, bins=[25, 45], missing=["30"]), ["25", "44", "24", "30"]),
        (body({"Women": 0.3}, values={"2": "Women"}), [2.0, 2.0, 1.0, float("nan")]),
        (body({"Women": 0.3}, values={"f": "Women"}), [" F", "WOMEN", "new", ""]),
    ],
)
def test_groups_are_spelt_and_banded_as_in_the_audit(policy, groups):
    frame = pl.DataFrame({"p": [0.5] * 4, "g": groups}, strict=False)
    assert apply(policy, frame).to_list() == ["yes", "yes", "no", "no"]
    assert apply(policy, frame.clear()).is_empty()


@pytest.mark.parametrize(
    "scores", [pl.Series([0.7, 0.69, None, float("nan"), -1], dtype=pl.Float32), ["0,7", "69%", "", "N/A", "-1"]]
)
def test_a_score_at_the_cut_is_positive_and_a_missing_one_decides_nothing(scores):
    frame = pl.DataFrame({"p": scores, "g": [None] * 5})
    assert apply(body({"A": 0.1}), frame).to_list() == ["yes", "no", None, None, None]


@pytest.mark.parametrize(
    ("columns", "said"),
    [({"p": [70], "g": ["A"]}, "outside 0 to 1"), ({"p": ["high"], "g": ["A"]}, "not numbers"), ({"p": [1]}, "'g'")],
)
def test_a_table_that_cannot_be_read_is_refused(columns, said):
    with pytest.raises(DataError, match=said):
        apply(body({"A": 0.1}), pl.DataFrame(columns))
