"""`labelled: by_model`: every figure that uses the labels is that of the whole log, or is left out."""

import json
import re
import runpy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.analyses.registry import ANALYSES
from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.analyses.seam import Analysis
from empath_audit.analyses.trends.daily import Days
from empath_audit.bundles.verify import verify
from empath_audit.metrics.design import Design
from empath_audit.metrics.results import IDENTITY
from empath_audit.reports.exports import render
from empath_audit.reports.summary.asked import asked
from support.bundles import forge
from support.judge import SPECIFICITY, judge_log, judge_settings
from support.nights import Project
from support.public import audited, metrics, published

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "reweighting.py"))
COPIES = {"pass": 9, "fail": 3}
LABELS = {"human": "person", "outcome": "truth"}
COLUMNS = {"case_id": "id", "decided_at": "day", "model": "judge", "score": "p", **LABELS}
EVERYTHING = {
    "favourable": "pass",
    "groups": {"language": "language", "race": {"probabilities": {"a": "p_a", "b": "p_b"}}},
    "strata": ["topic"],
    "scope": {"analyses": []},
    "challengers": {"next": {"decision": "next"}},
}
AS_OUTCOME = {"case_id": "id", "decided_at": "day", "model": "judge", "outcome": "human"}


def copied_log(n=1000):
    """Each case has as many `COPIES` as its decision says, so any one copy, weighted, is exactly the whole."""
    rng = np.random.default_rng(3)
    log = judge_log(n, n).drop("human")
    passed, right, share = (
        (log["judge"] == "pass").to_numpy(),
        (log["truth"] == "pass").to_numpy(),
        rng.beta(0.3, 0.3, n),
    )

    def noisy(values, flipped):
        return pl.Series(np.where(values ^ (rng.random(n) < flipped), "pass", "fail"))

    log = log.with_columns(
        p=0.5 * passed + 0.1 * right + 0.39 * rng.random(n),
        person=noisy(right, 0.1),
        second=noisy(right, 0.2),
        next=noisy(passed, 0.15),
        topic=rng.choice(["maths", "code"], n),
        p_a=share,
        p_b=1 - share,
        copy=pl.int_ranges(pl.col("judge").replace_strict(COPIES)),
    )
    return log.explode("copy").with_columns(id=pl.format("{}-{}", "id", "copy"))


def hidden(log, **copies):
    """Each column is kept on these copies alone."""
    return log.with_columns(pl.when(pl.col("copy").is_in(kept)).then(name) for name, kept in copies.items())


def side_by_side(found, other):
    known = {metric for own in ANALYSES if own.by_model == "own" for metric in own.metrics}
    found = found.filter(~pl.col("metric").is_in(list(known)), pl.col("metric") != "outcome_coverage")
    return found.join(other, IDENTITY, "left", suffix="_other", nulls_equal=True)


def kinds(rows):
    return sorted(set(rows.select("metric", "subject").rows()))


def is_off(tolerance=1e-9):
    return ((pl.col("value") - pl.col("value_other")).abs() > tolerance).fill_null(True)


@pytest.fixture(scope="module")
def whole():
    log = copied_log()
    return log, audit(log, judge_settings(columns=COLUMNS, **EVERYTHING))


@pytest.fixture(scope="module")
def sampled(whole, tmp_path_factory):
    log, folder = hidden(whole[0], person=[0, 1], truth=[0]), tmp_path_factory.mktemp("sampled")
    return log, *audited(folder, log, judge_settings(columns=COLUMNS, labelled="by_model", **EVERYTHING))


def test_every_figure_is_that_of_the_fully_labelled_log(whole, sampled):
    found = sampled[2].content.results.figures
    both = side_by_side(found, whole[1].metrics).filter(pl.col("value").is_not_null())
    assert kinds(both.filter(is_off())) == []
    lost = side_by_side(whole[1].metrics.drop_nulls("value"), found).filter(pl.col("value_other").is_null())
    [traces] = [own for own in ANALYSES if own.name == "traces"]
    assert set(lost["metric"]) <= set(traces.metrics)
    assert {"tnr", "kappa", "auc", "ece", "adjusted_ratio", "empathic_divergence", "proxy_linear_rate"} <= set(
        both["metric"]
    )


def test_the_models_own_figures_are_exactly_those_without_the_setting(sampled):
    log, _, done = sampled
    plain = audit(log, judge_settings(columns=COLUMNS, **EVERYTHING)).metrics
    alone = pl.col("metric").str.contains("selection_rate|favourable|impact|reference_|adjusted|proxy_|swapped_share")
    alone &= pl.col("subject").is_in(["model", "challenger:next"])
    found = done.content.results.figures
    assert found.filter(alone).height > 50
    assert found.filter(alone).equals(plain.filter(alone))
    moved = side_by_side(found, plain).filter(is_off(0.01), pl.col("value").is_not_null())
    assert {("tnr", "model"), ("tnr", "challenger:next"), ("selection_rate", "human")} <= set(kinds(moved))


def test_nobody_is_asked_whether_labellers_oversee(sampled):
    assert "oversight" not in asked(sampled[2].content.design)


def test_charts_and_days_hold_no_unweighted_label(whole, sampled):
    results, truth = sampled[2].content.results, whole[1]._done.content.results.detail(ScoreTables)
    charts = results.detail(ScoreTables)
    assert np.allclose(charts.reliability["observed"], truth.reliability["observed"])
    assert charts.roc["against"].n_unique() == 2
    assert charts.agreement_by_band.is_empty() and results.decision_table.is_empty()
    assert charts.score_histogram["positive"].is_null().all()
    assert set(results.detail(Days).counts.select("metric", "subject").rows()) == {
        ("volume", None),
        ("score", "model"),
        ("selection_rate", "model"),
    }


@pytest.mark.slow
@pytest.mark.parametrize("blanks", [{"truth": [0]}, {"person": [0]}], ids=["outcome", "human"])
def test_a_column_that_every_case_has_is_not_weighted(whole, blanks):
    given = judge_settings(columns=COLUMNS, labelled="by_model", favourable="pass", groups={"language": "language"})
    found = audit(hidden(whole[0], **blanks), given).metrics
    assert kinds(side_by_side(found, whole[1].metrics).filter(is_off(), pl.col("value").is_not_null())) == []
    complete = {"metric": "agreement"} if "truth" in blanks else {"metric": "tnr", "subject": "model"}
    assert found.filter(pl.col("attribute").is_null(), **complete).equals(
        whole[1].metrics.filter(pl.col("attribute").is_null(), **complete)
    )


@pytest.mark.slow
def test_a_case_that_two_people_labelled_weighs_as_one_case(whole):
    columns = {"case_id": "id", "model": "judge", "human": ["person", "second"]}
    truth = audit(whole[0], judge_settings(columns=columns)).metrics
    found = audit(
        hidden(whole[0], person=[0], second=[0]), judge_settings(columns=columns, labelled="by_model")
    ).metrics
    assert kinds(side_by_side(found, truth).filter(is_off(), pl.col("value").is_not_null())) == []
    agreement = found.filter(metric="agreement").row(0, named=True)
    weights = whole[0].filter(copy=0)["judge"].replace_strict(COPIES)
    cases_worth = weights.sum() ** 2 / (weights**2).sum()
    assert agreement["n"] == 2 * len(weights) and cases_worth < agreement["n_effective"] < 2 * cases_worth


@pytest.mark.slow
def test_a_bundle_is_verified_from_the_weighted_counts(sampled, tmp_path):
    _, settings, done = sampled
    with patch.object(render, "render", return_value={}):
        done.export(settings, "aia", "regulator", tmp_path)
    result = verify(tmp_path / "aia")
    assert result.problems == []
    assert {"tnr", "kappa", "adjusted_ratio"}.isdisjoint(result.figures.skipped)
    forge(tmp_path / "aia", "value", "0.855", metric="tnr", subject="model")
    assert "tnr" in verify(tmp_path / "aia").problems[0]


def test_a_public_version_withholds_the_figures_that_use_labels(sampled, tmp_path):
    bundle = published(*sampled[1:], tmp_path)
    shown = metrics(bundle).filter(pl.col("value").is_not_null(), pl.col("metric") != "outcome_coverage")
    assert verify(bundle).problems == []
    assert "model" in shown["subject"] and {"human", "pair"}.isdisjoint(shown["subject"])
    assert {"accuracy", "tnr", "ppv", "tpr_gap"}.isdisjoint(shown["metric"])
    assert not list(bundle.glob("counts-*"))


def test_the_true_negative_rate_of_labels_drawn_evenly():
    log = judge_log(by_model=True)
    found = audit(log, judge_settings(columns=AS_OUTCOME, labelled="by_model"))
    [tnr] = found.metrics.filter(metric="tnr").to_dicts()
    assert tnr["ci_low"] < SPECIFICITY < tnr["ci_high"] < 0.8
    assert found.warnings == []
    cells = log.drop_nulls("human").group_by("human", "judge").len().sort("human", "judge")["len"]
    logs = log.group_by("truth", "judge").len().sort("truth", "judge")["len"]
    same = BENCHMARK["figures"](*(own.to_numpy().astype(int).reshape(1, 2, 2) for own in (cells, logs)))["tnr"]
    assert (same.value[0], same.low[0], same.high[0]) == pytest.approx((tnr["value"], tnr["ci_low"], tnr["ci_high"]))


def test_fifty_labels_give_honest_intervals():
    found = BENCHMARK["coverage"](np.random.default_rng(0), BENCHMARK["JUDGES"]["lenient"], 50, 600, by_model=True)
    assert min(held for held, _ in found.values()) >= BENCHMARK["REQUIRED"]


def test_a_decision_with_no_label_leaves_the_figures_undefined():
    log = judge_log(3000, by_model=True).with_columns(pl.when(judge="fail").then("human"))
    found = audit(log, judge_settings(labelled="by_model"))
    rows = found.metrics.filter(pl.col("metric").is_in(["selection_rate", "agreement", "kappa"]))
    assert rows.filter(pl.col("value").is_not_null())["subject"].to_list() == ["model"]
    assert all("model chose “pass”" in reason for reason in rows.filter(status="undefined")["reason"])
    assert found.findings[0].topic == "no_label"


@pytest.mark.slow
def test_ratings_are_weighted_at_their_cut_off(whole):
    log = whole[0].with_columns(pl.col("judge", "truth").replace_strict({"pass": 15, "fail": 4}))
    given = {"system": "screen", "scale": {"min": 0, "max": 27, "cutoff": 10}}
    given["columns"] = {"case_id": "id", "model": "judge", "outcome": "truth"}
    found = audit(hidden(log, truth=[0]), given | {"labelled": "by_model"}).metrics
    both = side_by_side(found, audit(log, given).metrics).filter(pl.col("value").is_not_null())
    assert "tnr" in both["metric"] and kinds(both.filter(is_off())) == []


def test_an_analysis_that_does_not_say_how_it_treats_labels_is_left_out():
    design = Design(("a", "b"), 1, 1, ("model",), True, labelled="by_model")
    assert not Analysis("new", weighted=True).runs_on(design)


@pytest.mark.slow
@pytest.mark.parametrize("labelled", ["random", "by_model"])
def test_unlabelled_rows_are_expected_and_a_labeller_is_no_overseer(labelled, tmp_path):
    given = judge_settings(labelled=labelled, favourable="pass", groups={"language": "language"})
    found = audit(judge_log(4000, by_model=labelled == "by_model"), given)
    page = re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", found.write(tmp_path).read_text(), flags=re.DOTALL)
    assert found.warnings == [] and not any(own.question == "log" for own in found.findings)
    assert page.count("400 of 4,000 cases were labelled") == 1
    assert re.findall(r"(?i).{0,40}(?:overrid(?!e_)|overrode|revers|oversight|rubber|automatic).{0,40}", page) == []


@pytest.mark.slow
def test_each_period_has_its_own_weights_and_nothing_is_learned_from_the_labels(tmp_path):
    project = Project(tmp_path)
    given = judge_settings(columns=AS_OUTCOME, labelled="by_model", sources=project.given["sources"])
    project.given = given
    project.config.write_text(json.dumps(given))
    january = judge_log(3000, 200, by_model=True)
    february = judge_log(1500, 600, by_model=True, seed=1).filter(pl.col("day").dt.day() <= 28)
    february = february.with_columns(pl.col("day") + pl.duration(days=31), id=pl.format("m{}", "id"))
    project.put("log.csv", pl.concat([january, february]))
    project.night("2026-02-28")
    assert project.metrics("2026-01") == project.one_off(january)
    assert project.metrics("2026-02") == project.one_off(february)
    proposals = [path.read_text() for path in tmp_path.rglob("proposals/*.json")]
    assert proposals and all("would bias this" in own for own in proposals)
