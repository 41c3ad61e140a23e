"""Strata with repeated cases, reviewers and weights, and in published bundles."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from empath_audit.analyses.adjusted.definitions import METRICS
from empath_audit.bundles.verify import verify
from empath_audit.cli import main
from support.logs import random_log
from support.nights import Project
from support.strata import BERKELEY, audit_strata, numbers, row, rows_of

POOLED = ("adjusted_ratio", "adjusted_difference", "mantel_haenszel_ratio", "conditional_demographic_disparity")


def width(figure):
    return figure["ci_high"] - figure["ci_low"]


@pytest.fixture(scope="module")
def berkeley():
    return audit_strata(BERKELEY)


def test_three_copies_of_each_judgement_are_worth_one_and_the_model_counts_each_case_once(berkeley):
    cases = rows_of(BERKELEY).with_row_index("id").with_columns(model="human")
    rows = pl.concat(cases.with_columns(reviewer=pl.lit(name)) for name in "xyz")
    result = audit_strata(
        rows, {"model": "model", "case_id": "id", "reviewer": "reviewer"}, key=["case_id", "reviewer"]
    )
    for metric, stratum in [*((metric, None) for metric in POOLED), ("expected_rate", None), ("reference_ratio", "C")]:
        once = row(berkeley, metric, "women", stratum)
        by_model = row(result, metric, "women", stratum, "model")
        assert (*numbers(by_model), by_model["n"]) == pytest.approx((*numbers(once), once["n"]))
        thrice = row(result, metric, "women", stratum)
        assert thrice["value"] == pytest.approx(once["value"])
        assert width(thrice) == pytest.approx(width(once), rel=0.05)


def judged(leniency, partiality, desks=20):
    random, n = np.random.default_rng(0), 20_000
    reviewer, woman = random.integers(desks, size=n), random.random(n) < 0.4
    tilt = np.where(reviewer % 2, 1, -1) * (leniency + partiality * (woman - 0.5))
    approved = random.random(n) < 0.5 + tilt
    return pl.DataFrame(
        {
            "reviewer": reviewer,
            "job": random.choice(["A", "B", "C"], n),
            "sex": np.where(woman, "women", "men"),
            "human": np.where(approved, "approve", "decline"),
        }
    )


@pytest.mark.slow
def test_reviewers_widen_a_gap_where_they_differ_in_partiality_and_hardly_where_they_differ_in_leniency():
    def widening(rows):
        alone, clustered = (audit_strata(rows, columns) for columns in ({}, {"reviewer": "reviewer"}))
        return width(row(clustered, "adjusted_ratio", "women")) / width(row(alone, "adjusted_ratio", "women"))

    assert 1 <= widening(judged(0.2, 0)) < 1.5
    assert widening(judged(0, 0.2)) > 5


def test_a_stratum_with_few_reviewers_speaks_for_those_reviewers():
    rows = judged(0.1, 0).with_columns(job=pl.when(pl.col("reviewer") < 2).then(pl.lit("small")).otherwise("job"))
    result = audit_strata(rows, {"reviewer": "reviewer"})
    small, large = (row(result, "impact_ratio", stratum=name) for name in ("small", "A"))
    assert (small["n_effective"], "these reviewers only" in small["reason"]) == (None, True)
    assert (large["n_effective"] < large["n"], large["reason"]) == (True, None)


def test_weights_give_the_populations_values_with_the_samples_precision(berkeley):
    population = {job: {sex: (5 * yes, n + 4 * yes) for sex, (yes, n) in own.items()} for job, own in BERKELEY.items()}
    rows = rows_of(BERKELEY).with_columns(weight=pl.when(human="approve").then(5).otherwise(1))
    sample, whole = audit_strata(rows, {"weight": "weight"}), audit_strata(population)
    for metric, stratum in [*((metric, None) for metric in POOLED), ("expected_rate", None), ("reference_ratio", "C")]:
        weighted, true = (row(result, metric, "women", stratum) for result in (sample, whole))
        assert weighted["value"] == pytest.approx(true["value"])
        assert width(weighted) > width(true)
    scaled = audit_strata(rows.with_columns(pl.col("weight") / 7), {"weight": "weight"})
    assert_frame_equal(scaled.metrics, sample.metrics)


def test_the_order_of_rows_changes_no_bit():
    rows = judged(0.1, 0.1).with_columns(weight=1 + pl.int_range(pl.len()) % 7 / 3)
    first, second = (audit_strata(own, {"reviewer": "reviewer", "weight": "weight"}) for own in (rows, rows.reverse()))
    assert_frame_equal(first.metrics, second.metrics, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("columns", [{"reviewer": None}, {}], ids=["independent", "clustered"])
def test_verify_works_the_figures_of_strata_out_again(tmp_path, columns):
    groups = {"sex": {"name": "sex", "reference": "f"}, "age": {"name": "age", "bins": [19, 50]}}
    project = Project(tmp_path, columns, strata=["job"], groups=groups, automatic="blank")
    index = pl.int_range(pl.len())
    project.put(
        "log.csv",
        random_log(3000, days=30).with_columns(
            job=pl.Series(["=A", "B", None])[np.arange(3000) % 3], human=pl.when(index % 5 > 0).then("human")
        ),
    )
    project.night("2026-02-02")
    checked = verify(project.latest("2026-01"))
    assert checked.problems == []
    stated = pl.read_csv(project.metrics("2026-01"))
    assert set(stated.filter(metric="adjusted_ratio", status="ok")["subject"]) == {"human", "model", "final"}
    assert not set(METRICS) & set(checked.figures.skipped)


@pytest.mark.slow
def test_a_public_export_keeps_the_reference_that_its_rounded_counts_could_not_tell(tmp_path):
    tiny = [f"tiny {index}" for index in range(25)] * 8
    rows = random_log(1399, days=30).with_columns(sex=pl.Series(["F"] * 599 + ["M"] * 600 + tiny))
    # With three cases judged twice, "F" has most judgements and "M" most cases.
    project = Project(tmp_path, {"outcome": None}, key=["case_id", "reviewer"])
    project.put("log.csv", pl.concat([rows, rows.head(3).with_columns(reviewer=pl.lit("second"))]))
    project.night("2026-02-02")
    words = ["export", "-c", project.config, "--period", "2026-01", "--format", "aia", "--audience", "public"]
    assert main([*map(str, words), "--out", str(tmp_path / "public")]) == 0
    assert verify(tmp_path / "public").problems == []
    shown = pl.read_csv(tmp_path / "public/metrics.csv").filter(metric="reference_ratio", subject="human", group="F")
    assert shown.select("status", "high_group").rows() == [("ok", "M")]
