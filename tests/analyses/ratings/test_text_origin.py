"""A judge that is excellent on texts that a model wrote, and poor on people's."""

import json
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import empath_audit
from empath_audit.analyses.by_texts import ORIGIN, PLAIN_SUBJECT
from empath_audit.analyses.limits.book import LimitBook
from empath_audit.bundles.comparison import compare
from empath_audit.bundles.disclosure import protect
from empath_audit.bundles.snapshot import Snapshot, pack, storable, unpack
from empath_audit.bundles.verify import verify
from empath_audit.metrics.design_ratings import GENERATION
from empath_audit.metrics.results import IDENTITY
from empath_audit.monitoring.breaches import against_limits, check_limits
from empath_audit.pipeline.outputs import breaches
from empath_audit.pipeline.restatement import in_terms_of
from empath_audit.reports.findings import find
from empath_audit.reports.limits.gate import checked
from empath_audit.reports.summary.answers import answer
from support.logs import figure
from support.public import audited, metrics, published

COLUMNS = {"case_id": "id", "model": "judge", "human": ["a", "b", "c"], "outcome": "truth"}
PLAIN = {"system": "notes", "scale": "phq9", "groups": ["sex"], "stand_in_margin": 0.2, "columns": COLUMNS}
PLAIN |= {"limits": {"weighted_kappa": {"at_least": 0.8, "subject": "model"}}}
SETTINGS = PLAIN | {"columns": COLUMNS | {"text_origin": "by"}}


def texts(people=80, generated=1000, unknown=10):
    rng = np.random.default_rng(0)
    by = np.repeat(np.array(["human", "model", ""]), [people, generated, unknown])
    truth = rng.integers(3, 25, len(by))

    def rating(offset, noise):
        return np.rint(truth + offset + noise * rng.normal(size=len(by))).clip(0, 27)

    judge = np.where(by == "human", rating(-5, 5), rating(0.4, 0.5))
    columns = {"id": np.arange(len(by)), "by": by, "sex": rng.choice(["f", "m"], len(by)), "truth": truth}
    return pl.DataFrame(columns | {"judge": judge} | {name: rating(0, 1.5) for name in "abc"})


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    settings, audit = audited(folder, texts(), SETTINGS)
    return SimpleNamespace(folder=folder, settings=settings, audit=audit, figures=audit.content.results.figures)


@pytest.mark.parametrize("origin", ["human", "model", None])
def test_each_part_is_its_own_audit_and_the_pooled_rows_stay(mixed, origin):
    alone = empath_audit.audit(texts().filter(by=origin) if origin else texts(), PLAIN).metrics
    part = mixed.figures.filter(ORIGIN.eq_missing(origin), ~pl.col("metric").is_in(GENERATION))

    assert {"weighted_kappa", "tpr", "krippendorff_alpha_interval", "alt_test_win_rate"} <= set(alone["metric"])
    assert_frame_equal(part.with_columns(subject=PLAIN_SUBJECT), alone, check_exact=True)


def test_findings_and_answers_are_those_of_peoples_texts(mixed):
    content = mixed.audit.content
    found, alone = mixed.audit.findings, empath_audit.audit(texts().filter(by="human"), PLAIN).findings
    said = {own.id: own for own in found}

    assert figure(mixed.figures, "alt_test_win_rate", "pair")["value"] == 1  # pooled, the judge would pass
    assert next(own for own in found if own.section == "stand_in").title == "The judge cannot stand in for a labeller"
    for own in (own for own in alone if own.metric and own.question != "log"):
        assert said[own.id].severity == own.severity
        assert said[own.id].sentence == f"{own.sentence} This is on the texts that people wrote."
    numbered = [own.figure for own in answer(content, found) if own.figure and own.figure.metric not in GENERATION]
    assert {own.texts for own in numbered} == {"human"}
    assert find(unpack(pack(Snapshot(storable(content), pl.DataFrame({"n": [1]})))).content) == list(found)


def test_published_findings_name_their_rows(mixed):
    report = mixed.audit.write(mixed.folder / "out")
    found = json.loads(report.with_name("findings.json").read_bytes())

    assert [own["subject"] for own in found if own["metric"] == "mean_difference"] == ["human_texts:model"]
    assert "Figures by who wrote the text" in report.read_text()
    assert "judged on the 80 that people wrote" in report.read_text()
    assert not mixed.figures.select(IDENTITY).is_duplicated().any()


def test_a_public_version_withholds_the_parts_and_claims_nothing_from_the_pool(mixed):
    bundle = published(mixed.settings, mixed.audit, mixed.folder / "public")
    shown = metrics(bundle)

    assert shown.select(ORIGIN.count()).item() == 0
    assert figure(shown, "tpr", "model")["status"] == "ok"
    assert not verify(bundle).problems
    found = find(protect(mixed.audit.snapshot, None).content)
    assert not [own.title for own in found if own.question != "log" and own.figure and own.figure.known]
    assert "withheld_finding_accuracy" in {own.topic for own in found}


@pytest.mark.slow
@pytest.mark.parametrize(("people", "topic"), [(0, "no_human_texts"), (12, "few_human_texts")])
def test_without_enough_of_peoples_texts_nothing_passes(tmp_path, people, topic):
    content = audited(tmp_path, texts(people, 200), SETTINGS)[1].content
    found = find(content)

    assert topic in {own.topic for own in found}
    assert {own.status for own in answer(content, found)}.isdisjoint({"clear", "note"})
    if not people:
        assert all("no evidence about people" in own.sentence for own in found if own.section == "stand_in")


def test_a_limit_that_only_the_pool_meets_is_breached(mixed):
    assert figure(mixed.figures, "weighted_kappa", "model")["verdict"] == "within"
    assert breaches(mixed.audit.content) == against_limits(mixed.figures).filter(verdict="breach").height == 1
    assert not compare(mixed.figures, mixed.figures.clear(), LimitBook.of_design(mixed.audit.content.design)).problems


def test_an_upgrade_alone_restates_nothing(mixed):
    before = mixed.figures.filter(ORIGIN.is_null())
    assert_frame_equal(in_terms_of(SimpleNamespace(figures=before), mixed.figures), before)


@pytest.mark.slow
def test_the_corrected_mean_is_that_of_peoples_texts():
    log = texts(300, 600).with_columns(a=pl.when(pl.col("id") % 4 == 0).then("a"))
    columns = {"case_id": "id", "model": "judge", "human": "a"}
    given = {"system": "notes", "scale": "phq9", "labelled": "random", "columns": columns}
    result = empath_audit.audit(log, given | {"columns": columns | {"text_origin": "by"}})
    alone = empath_audit.audit(log.filter(by="human"), given).metrics

    for metric in ("corrected_mean", "judge_bias"):
        assert figure(result.metrics, metric, "human_texts:pair")["value"] == figure(alone, metric, "pair")["value"]
    told = [own.figure for own in result.findings if own.section == "corrected" and own.figure]
    assert {own.texts for own in told} == {"human"}


@pytest.mark.parametrize(("people", "generated", "state"), [(200, 0, "met"), (0, 200, "not checked")])
def test_with_one_origin_a_limit_counts_once_and_only_peoples_texts_meet_it(tmp_path, people, generated, state):
    limits = {"mae": {"at_most": 9, "subject": "model"}, "pearson": {"at_most": 0.1, "subject": "model"}}
    settings, audit = audited(tmp_path, texts(people, generated, 0), SETTINGS | {"limits": limits})
    audit.write(tmp_path / "out")
    lines = checked(audit.content.results.figures, audit.findings, settings.stated_limits).lines

    assert [line.partition(":")[0] for line in lines] == ["Limit breached", f"Limit {state}"]
    assert breaches(audit.content) == len(list(check_limits(audit.content, "2026-01", True))) - 1 == 1
