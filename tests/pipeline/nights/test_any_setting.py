"""After a change to any one setting, the next run equals a fresh workspace.

A run's figures are a function of the stored rows and the settings, and are counted again whenever the settings' hash
moves. So every change is checked on those two, which is quick, and a seeded sample of them on published figures too.
"""

import copy
import json
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from typing import get_args

import polars as pl
import pytest
import xlsxwriter

from empath_audit.governance.deletion import open_warehouse
from empath_audit.ingest.fields import fields_of, stored_types
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.pipeline import intake
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.pipeline.steps import Steps
from empath_audit.settings.columns import SettingsModel
from empath_audit.settings.model import Settings
from empath_audit.warehouse.window.judgements import find_repeated, select_current
from support.logs import full_settings, random_log
from support.sweeps import slow_but

ROW = pl.int_range(pl.len())
LOG = random_log(60, days=31).with_columns(
    other=pl.col("human").reverse(),
    label=pl.when(ROW % 9 == 0).then(pl.lit("refer")).otherwise("human"),
    day=pl.format("2026-01-0{}", ROW % 9 + 1),
    either=pl.format("0{}/01/2026", ROW % 9 + 1),
    flag=pl.when(ROW % 3 == 0).then(pl.lit("yes")).otherwise(pl.lit("no")),
    town=pl.lit("Grünau"),
    sum=pl.format("1,{}00", ROW % 9),
    ref=pl.format("r{}", ROW),
    item=pl.lit("mood"),
    origin=pl.lit("human"),
    a=ROW % 6,
    b=ROW % 5,
    c=ROW % 4,
    chance=ROW % 5 / 4,
    score_of_x=ROW % 2 / 2,
    times=ROW % 3 + 1,
)
D = "sources.decisions."
BASE = full_settings(
    sources={"decisions": {"path": "log.csv"}}, max_bad_share=0.9, behaviour={"basis": "legal_obligation"}
)
UNLABELLED = dict.fromkeys(["classes", "positive", "favourable", "columns.score", "columns.outcome"])
RATED = UNLABELLED | {"scale": {"min": 1, "max": 4}, "columns.human": {"name": "a"}, "columns.model": "b"}
WIDE = RATED | {"columns.human": None, "columns.model": None, "constructs": {"x": {"human": "a"}, "y": {"human": "b"}}}
TOTAL = WIDE | {"constructs.z": {"sum_of": ["x", "y"]}}
ADVICE = {"columns.advice_shown": {"name": "flag", "shown": ["yes"], "withheld": ["no"]}}
CONSENT = {"behaviour.basis": "consent", "columns.consent": {"name": "flag"}, "columns.confidence": "c"}
JOINED = {
    D + "tables": {"side": "side.csv"},
    D + "query": "select log.* replace (side.sex as sex) from log join side using (id)",
}
TABLE = {D + "path": None, D + "url": "${FIRST}", D + "table": "one", D + "cursor": "a"}
CUTS = {"thresholds": {"constraint": "equal_opportunity"}}
ROUTE = {"automatic": {"name": "flag", "values": "yes"}}
STAGE = {"name": "screen", "by": "model", "decision": "model"}
STAGED = {"stages": [STAGE]}
RIVAL = {"challengers": {"v2": {"score": "chance", "at_least": 0.5}}}
LABELLING = {"challengers": {"v2": {"decision": "label"}}}
PROBABLE = {"groups.race": {"probabilities": {"X": "chance"}}}
TONE = {"tone": {"model": "first"}}

#: For each setting, by the class that declares it: the key to change, its new value, and what it needs beforehand.
CHANGES = {
    "Settings.system": None,  # a workspace refuses another system
    "Settings.synthetic": ("synthetic", True, {}),
    "Settings.timezone": ("timezone", "Asia/Tokyo", {}),
    "Settings.workspace": None,  # it is then a fresh one
    "Settings.output": ("output", "elsewhere", {}),
    "Settings.periods": ("periods", ["month", "year"], {}),
    "Settings.classes": ("classes", ["decline", "approve", "refer"], {"columns.human": "label"}),
    "Settings.positive": ("positive", "decline", {}),
    "Settings.favourable": ("favourable", ["decline", "refer"], {"classes": ["decline", "approve", "refer"]}),
    "Settings.key": ("key", ["case_id", "reviewer"], {"columns.case_id": "age"}),
    "Settings.groups": ("groups", ["town"], {}),
    "Settings.features": ("features", ["age"], {}),
    "Settings.constructs": ("constructs.w", {"human": "c"}, WIDE),
    "Settings.outcome_observed_when": ("outcome_observed_when", "approve", {}),
    "Settings.outcome_matures_after": ("outcome_matures_after", 10, {}),
    "Settings.labelled": ("labelled", "random", {}),
    "Settings.precision": ("precision", 0.01, {"labelled": "random"}),
    "Settings.stand_in_margin": ("stand_in_margin", 0.2, {}),
    "Settings.strata": ("strata", "flag", {}),
    "Settings.factors": ("factors", "age", {}),
    "Settings.automatic": ("automatic", ROUTE["automatic"], {}),
    "Settings.stages": ("stages", [STAGE], {}),
    "Settings.challengers": ("challengers", RIVAL["challengers"], {}),
    "Challenger.score": ("challengers.v2.score", "score_of_x", RIVAL),
    "Challenger.at_least": ("challengers.v2.at_least", 0.7, RIVAL),
    "Challenger.above": ("challengers.v2", {"score": "chance", "above": 0.5}, RIVAL),
    "Challenger.range": ("challengers.v2.range", [0, 0.8], RIVAL),
    "Challenger.missing": ("challengers.v2.missing", "0.25", RIVAL),
    "Challenger.decision": ("challengers.v2.decision", "other", LABELLING),
    "Challenger.values": ("challengers.v2.values", {"refer": "decline"}, LABELLING),
    "RouteColumn.values": ("automatic.values", "no", ROUTE),
    "Stage.name": ("stages", [STAGE | {"name": "sift"}], STAGED),
    "Stage.by": ("stages", [STAGE | {"by": "human"}], STAGED),
    "Stage.decision": ("stages", [STAGE | {"decision": "other"}], STAGED),
    "Settings.min_group": ("min_group", 5, {}),
    "Settings.max_bad_share": ("max_bad_share", 0.9, {"max_bad_share": 0.01, "columns.human": "label"}),
    "Settings.limits": ("limits", {"impact_ratio": 0.9}, {}),
    "LimitSetting.at_least": ("limits", {"kappa": {"at_least": 0.7}}, {"limits": {"kappa": {"at_least": 0.1}}}),
    "LimitSetting.at_most": ("limits", {"fpr": {"at_most": 0.1}}, {}),
    "LimitSetting.subject": ("limits", {"fpr_gap": {"at_most": 0.1, "subject": "model"}}, {"limits": {"fpr_gap": 0.1}}),
    "Settings.schedule": ("schedule", "0 5 * * *", {}),
    "Settings.declarations": ("declarations", "declared.yaml", {}),
    "Settings.base_url": ("base_url", "https://audit.example.org", {}),
    "Settings.memory": ("memory", "1GB", {}),
    "Settings.dask": ("dask", "tcp://scheduler.invalid:8786", {}),
    "Sources.outcomes": ("sources.outcomes", "log.csv", {}),
    "Source.path": (D + "path", "copy.csv", {}),
    "Source.url": (D + "url", "${SECOND}", TABLE),
    "Source.table": (D + "table", "two", TABLE),
    "Source.cursor": (D + "cursor", "b", TABLE),
    "Source.look_back_days": (D + "look_back_days", 3, TABLE),
    "Source.full_check_days": (D + "full_check_days", 30, TABLE | {D + "look_back_days": 3}),
    "Source.mode": (D + "mode", "snapshot", {}),
    "Source.tables": (D + "tables", {"side": "log.csv"}, JOINED),
    "Source.query": (D + "query", "from log where sex = 'F'", {}),
    "Source.expectations": (D + "expectations", "suite.json", {}),
    "Source.encoding": (D + "encoding", "cp1252", {"groups": ["town"]}),
    "Source.delimiter": (D + "delimiter", ",", {D + "delimiter": ";"}),
    "Source.decimal": (D + "decimal", ",", {D + "decimal": ".", "columns.score": None, "columns.confidence": "sum"}),
    "Source.sheet": (D + "sheet", "two", {D + "path": "log.xlsx", D + "sheet": "one"}),
    "Source.records": (D + "records", "two", {D + "path": "log.jsonl", D + "records": "one"}),
    "Source.header": (
        D + "header",
        [{"human": "other", "other": "human"}.get(name, name) for name in LOG.columns],
        {D + "path": "bare.csv", D + "header": LOG.columns},
    ),
    "Columns.case_id": ("columns.case_id", "ref", {}),
    "Columns.decided_at": ("columns.decided_at", "day", {}),
    "Columns.updated_at": ("columns.updated_at", "day", {"columns.case_id": "age"}),
    "Columns.reviewer": ("columns.reviewer", "ref", {}),
    "Columns.human": (
        "columns.human",
        ["other", "human"],
        {"columns.human": ["human", "other"], "columns.reviewer": None},
    ),
    **{f"Columns.{role}": (f"columns.{role}", "other", {}) for role in ("human_initial", "model", "outcome")},
    **{f"Columns.{role}": (f"columns.{role}", "c", {}) for role in ("score", "human_score", "human_initial_score")},
    **{f"Columns.{role}": (f"columns.{role}", "c", {}) for role in ("model_version", "response_seconds", "confidence")},
    **{f"Columns.{role}": (f"columns.{role}", "flag", {}) for role in ("advice_shown", "rationale", "text")},
    **{f"Columns.{role}": (f"columns.{role}", "times", {}) for role in ("count", "weight")},
    **{f"Columns.{role}": (f"columns.{role}", "flag", {}) for role in ("unit", "override_reason")},
    "Columns.consent": ("columns.consent", "c", CONSENT),
    "Columns.construct_": ("columns.construct", "item", RATED),
    "Columns.text_origin": ("columns.text_origin", "origin", RATED),
    "CaseColumn.keyed": ("columns.case_id", {"name": "id", "keyed": True}, {}),
    "Column.name": ("columns.score.name", "c", {}),
    "Column.missing": ("groups.sex", {"missing": "M"}, {}),
    "TimeColumn.format": (
        "columns.decided_at.format",
        "%d/%m/%Y",
        {"columns.decided_at": {"name": "either", "format": "%m/%d/%Y"}},
    ),
    "LabelColumn.values": ("columns.human.values", {"refer": "decline"}, {"columns.human": {"name": "label"}}),
    "DecisionColumn.clip": ("columns.human.clip", True, RATED),
    "ScoreColumn.at_least": ("columns.score.at_least", 0.7, {"columns.model": None}),
    "ScoreColumn.above": ("columns.score.above", 0.7, {"columns.model": None}),
    "ScoreColumn.range": ("columns.score.range", [0, 0.8], {}),
    "ScoreColumn.probability": ("columns.score.probability", True, {"columns.score": {"name": "c"}}),
    "NumberColumn.range": ("columns.confidence.range", [0, 2], {"columns.confidence": {"name": "c"}}),
    "ConsentColumn.given": ("columns.consent.given", "no", CONSENT),
    "AdviceColumn.shown": ("columns.advice_shown", {"name": "flag", "shown": "no", "withheld": "yes"}, ADVICE),
    "AdviceColumn.withheld": ("columns.advice_shown.withheld", "0", ADVICE),
    "AdviceColumn.randomised": ("columns.advice_shown.randomised", True, ADVICE),
    "BandedColumn.bins": ("groups.age.bins", [30, 60], {"groups.age": {"bins": [40]}}),
    "GroupColumn.reference": ("groups.sex", {"reference": "M"}, {}),
    "GroupColumn.probabilities": ("groups.race.probabilities", {"X": "score_of_x"}, PROBABLE),
    "GroupColumn.area": ("groups.race.area", "flag", PROBABLE),
    "FeatureColumn.kind": ("features", {"name": "c", "kind": "category"}, {"features": "c"}),
    "Scale.min": ("scale.min", 0, RATED),
    "Scale.max": ("scale.max", 5, RATED),
    "Scale.bands": ("scale.bands", [2], RATED),
    "Scale.cutoff": ("scale.cutoff", 3, RATED),
    "Rated.scale": ("constructs.x.scale", {"min": 0, "max": 9}, WIDE),
    **{f"Rated.{role}": (f"constructs.x.{role}", "c", WIDE) for role in ("human", "model", "outcome")},
    "Rated.sum_of": ("constructs.z.sum_of", ["y", "x"], TOTAL),
    "Rated.blanks": ("constructs.z.blanks", "prorate", TOTAL),
    "Rated.reliability": ("constructs.x.reliability", 0.8, WIDE),
    "Behaviour.basis": ("behaviour.basis", "consent", CONSENT | {"behaviour.basis": "legal_obligation"}),
    "Scope.purposes": ("scope.purposes", "research", {}),
    "Scope.analyses": ("scope.analyses", "patterns", {"scope.analyses": "traces", "features": "age"}),
    "Thresholds.constraint": ("thresholds.constraint", "equalized_odds", CUTS),
    "Thresholds.gap": ("thresholds.gap", 0.2, CUTS),
    "Thresholds.ratio": ("thresholds.ratio", 0.7, {"thresholds": {"constraint": "impact_ratio"}}),
    **{f"Thresholds.{key}": (f"thresholds.{key}", "sex", CUTS) for key in ("across", "per_group")},
    "Thresholds.window_days": ("thresholds.window_days", 30, CUTS),
    **{f"Costs.{key}": (f"thresholds.costs.{key}", 3, CUTS) for key in ("false_positive", "false_negative")},
    "Alternatives.search": ("alternatives.search", False, {"features": "age"}),
    "Alternatives.attribute": ("alternatives.attribute", "sex", {"features": "age"}),
    "Alternatives.tolerance": ("alternatives.tolerance", 0.05, {"features": "age"}),
    "Tone.model": ("tone.model", "second", TONE),
    "Tone.labels": ("tone.labels", {"glad": 1}, TONE),
    **{f"Retention.{key}": (f"retention.{key}", 900, {}) for key in ("days", "months")},
    "Alerts.urls": ("alerts.urls", "${UNSET_DESTINATION}", {}),
    "Alerts.autocorrelation": ("alerts.autocorrelation", 0.8, {}),
    "Alerts.heartbeat": ("alerts.heartbeat", "${UNSET_HEARTBEAT}", {}),
    "Alerts.silent_days": ("alerts.silent_days", 3, {}),
    "Exports.publish": ("exports.publish", "aia", {}),
    "Exports.fonts": ("exports.fonts", "fonts", {}),
    **{f"Learning.{key}": (f"learning.{key}", 40, {}) for key in ("window_days", "half_life_days", "queue_size")},
    "Learning.protected_inputs": ("learning.protected_inputs", True, {}),
}
#: These say where things lie or when they happen, so they are no reason to count a period again.
MOVE_NO_FIGURE = {
    *(f"Settings.{key}" for key in ("output", "periods", "schedule", "declarations", "dask", "base_url", "memory")),
    *(f"Source.{key}" for key in ("path", "url", "table", "cursor", "look_back_days", "full_check_days")),
    *(name for name in CHANGES if name.startswith(("Retention.", "Alerts.", "Exports.", "Learning."))),
    "Thresholds.window_days",
    "CaseColumn.keyed",
}
#: These only hold other settings.
SECTIONS = {
    "Sources.decisions",
    "Thresholds.costs",
    *(f"Settings.{key}" for key in ("sources", "columns", "scale", "thresholds", "behaviour", "scope", "tone")),
    *(f"Settings.{key}" for key in ("retention", "alerts", "exports", "learning", "alternatives")),
}
CHECKED = [name for name, change in CHANGES.items() if change]
SAMPLE = random.Random(13).sample([name for name in CHECKED if name not in MOVE_NO_FIGURE], 2)


def every_setting(annotation):
    if isinstance(annotation, type) and issubclass(annotation, SettingsModel):
        for name, field in annotation.model_fields.items():
            owner = next(own for own in reversed(annotation.__mro__) if name in getattr(own, "model_fields", ()))
            yield f"{owner.__name__.removesuffix('Fields')}.{name}"
            yield from every_setting(field.annotation)
    for inner in get_args(annotation):
        yield from every_setting(inner)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    second = LOG.with_columns(human="other", outcome=pl.when(sex="F").then("outcome"))
    for name in ("log.csv", "copy.csv"):
        LOG.write_csv(folder / name)
    LOG.write_csv(folder / "bare.csv", include_header=False)
    LOG.select("id", pl.col("sex").reverse()).write_csv(folder / "side.csv")
    (folder / "log.jsonl").write_text(json.dumps({"one": LOG.to_dicts(), "two": second[:40].to_dicts()}))
    with xlsxwriter.Workbook(folder / "log.xlsx") as workbook:
        LOG.write_excel(workbook, "one")
        second[:40].write_excel(workbook, "two")
    rule = {"type": "expect_column_values_to_be_in_set", "kwargs": {"column": "sex", "value_set": ["F"]}}
    (folder / "suite.json").write_text(json.dumps({"name": "own", "expectations": [rule]}))
    changed = LOG.with_columns(human="other")
    with pytest.MonkeyPatch.context() as patch:
        for variable, tables in {"FIRST": {"one": LOG, "two": changed}, "SECOND": {"one": changed}}.items():
            patch.setenv(variable, f"sqlite:///{folder / variable}.db")
            with closing(sqlite3.connect(folder / f"{variable}.db")) as database, database:
                for table, rows in tables.items():
                    columns = [
                        f'"{name}" {"integer" if own.is_integer() else "text"}' for name, own in rows.schema.items()
                    ]
                    database.execute(f"create table {table} ({', '.join(columns)})")
                    database.executemany(f"insert into {table} values ({', '.join('?' * rows.width)})", rows.rows())
        yield folder


def configured(folder, workspace, *patches):
    given = copy.deepcopy(BASE) | {"workspace": str(workspace), "output": f"{workspace}-published"}
    for key, value in (item for patch in patches for item in patch.items()):
        *sections, last = key.split(".")
        place = given
        for section in sections:
            place = place.setdefault(section, {})
        place[last] = copy.deepcopy(value)
        if value is None:
            del place[last]
    return Settings.model_validate(given).at(folder)


def stored_by_a_run(settings):
    rows = {}
    with open_warehouse(settings) as warehouse:
        for kind, fingerprint in fingerprints_of(settings).by_kind.items():
            intake.load(warehouse, kind, fingerprint, Steps())
            select_current(warehouse, kind, None, repeats=find_repeated(warehouse, kind))
            current = warehouse.con.table(f"current_{kind}").pl().select(*stored_types(fields_of(settings, kind)))
            rows[kind] = sorted(current.rows(), key=str)
    return rows


@pytest.fixture(scope="module")
def earlier(folder):
    """The workspace of each starting point, made once."""
    made = {}

    def workspace(before):
        if (name := json.dumps(before)) not in made:
            made[name] = folder / f"workspace-{len(made)}"
            stored_by_a_run(configured(folder, made[name], before))
        return made[name]

    return workspace


def test_every_setting_has_a_change():
    assert set(every_setting(Settings)) - SECTIONS == set(CHANGES)


@pytest.mark.parametrize("name", slow_but(CHECKED, "Settings.timezone", "Columns.model", "Settings.min_group"))
def test_the_stored_rows_are_those_of_a_fresh_workspace(folder, earlier, tmp_path, name):
    key, value, before = CHANGES[name]
    shutil.copytree(earlier(before), tmp_path / "aged")
    shutil.copytree(tmp_path / "aged/keys", tmp_path / "fresh/keys")
    aged, fresh = (configured(folder, tmp_path / own, before, {key: value}) for own in ("aged", "fresh"))
    expected = stored_by_a_run(fresh)
    assert expected["decisions"] and stored_by_a_run(aged) == expected
    assert (aged.hash == configured(folder, tmp_path, before).hash) == (name in MOVE_NO_FIGURE)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["AdviceColumn.shown", *SAMPLE])
def test_the_published_figures_are_those_of_a_fresh_workspace(folder, tmp_path, name):
    def night(workspace, *patches):
        summary = run_cycle(configured(folder, tmp_path / workspace, *patches), None, date(2026, 1, 31))
        return summary.latest and summary.latest.report.with_name("metrics.csv").read_bytes()

    key, value, before = CHANGES[name]
    night("aged", before)
    assert night("aged", before, {key: value}) == night("fresh", before, {key: value})


def test_a_setting_that_is_added_counts_once_it_is_set(folder):
    class Later(Settings):
        novel: bool = False

    today, unset, set_ = (
        fingerprints_of(model.model_validate(BASE | more).at(folder)).by_kind["decisions"].whole
        for model, more in ((Settings, {}), (Later, {}), (Later, {"novel": True}))
    )
    assert today == unset != set_
