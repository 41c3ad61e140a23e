"""What must hold for any log."""

from dataclasses import fields

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from empath_audit.analyses.registry import ANALYSES, DEFINITIONS, NAMES
from empath_audit.metrics import formulas
from empath_audit.metrics.results import FIGURES
from empath_audit.stats import contrasts
from empath_audit.warehouse.counts import ranking
from support.judgements import PROBABILITY, analyse_rows, make_design, random_log

SUBJECTS = ("human", "model", "human_initial")
INFLUENCE = {
    "agreement_when_model_wrong",
    "switch_rate",
    "relative_ai_reliance",
    "relative_self_reliance",
    "advice_effect",
}
REFERENCE = {"reference_ratio", "reference_difference"}
NEED_FURTHER_COUNTS = {
    metric
    for name in (
        *("adjusted", "challengers", "proxies", "referral", "funnel", "maturity", "tone", "traces", "ratings"),
        *("corrected", "stand_in", "leniency"),
    )
    for metric in ANALYSES[NAMES.index(name)].metrics
} - (INFLUENCE | REFERENCE)
EVERYTHING = {
    "deciders": SUBJECTS,
    "scores": dict.fromkeys(("human", "model"), PROBABILITY),
    "cases_repeat": True,
    "has_reviewer": True,
    "limits": {"impact_ratio": 0.8, "tpr_gap": 0.1},
}


def clustered_log(rows, groups=(2,), classes=2):
    place = pl.int_range(pl.len())
    return random_log(1, rows, groups, classes).with_columns(case_id=place // 2, reviewer=place % 11)


def assert_well_formed(result):
    figures = result.figures
    assert figures.schema == FIGURES
    assert not figures.select("metric", "subject", "attribute", "group").is_duplicated().any()
    undefined, defined = figures.filter(status="undefined"), figures.filter(pl.col("status") != "undefined")
    assert undefined["reason"].null_count() == 0
    assert undefined.select("value", "ci_low", "ci_high").count().row(0) == (0, 0, 0)
    ends = defined.select("ci_low", "value", "ci_high").to_numpy()
    assert np.isfinite(ends).all()
    assert (np.diff(ends) >= 0).all()


@pytest.mark.slow
@given(st.integers(2, 6).flatmap(lambda size: st.tuples(*[st.tuples(*[st.integers(1, 1000)] * size)] * 3)))
def test_divergence_identity(counts):
    (human, model, truth), _ = formulas.class_shares(np.array(counts))
    expected = ((model - human) * np.log(model / truth)).sum()
    assert formulas.divergences(human, model, truth)["empathic_divergence"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [500, 130_000], ids=["exact", "binned"])
def test_row_order_threads_and_reviewer_codes_change_no_bit(rows):
    assert 500 < ranking.EXACT_ROWS < 130_000  # which is also more than DuckDB gives to one thread
    design = make_design(2, **{**EVERYTHING, "scores": {"model": PROBABILITY}, "cases_repeat": rows == 500})
    log = clustered_log(rows)
    shuffled = log.sample(fraction=1, shuffle=True, seed=2).with_columns(reviewer=pl.col("reviewer") * 7 % 11 + 40)
    first, second = analyse_rows(design, log), analyse_rows(design, shuffled, threads=4)
    for ours, theirs in zip((first, *first.details), (second, *second.details), strict=True):
        for name in {field.name for field in fields(ours)} - {"details"}:
            one, other = getattr(ours, name), getattr(theirs, name)
            assert one.equals(other) if isinstance(one, pl.DataFrame) else one == other, name


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [0, 1, 25])
def test_tiny_logs(rows):
    result = analyse_rows(make_design(2, 3, classes=3, **EVERYTHING), clustered_log(rows, (2, 3), classes=3))
    assert_well_formed(result)
    assert (set(result.figures["status"]) == {"undefined"}) == (rows == 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("column", "lost"),
    [
        ("human", {"kappa", "auc_against_human"}),
        ("model", {"agreement", "empathy_index"}),
        ("outcome", {"accuracy", "auc", "ece", "empathic_divergence"}),
        ("model_score", {"auc_against_human"}),
        ("reviewer", set()),
        ("case_id", set()),
    ],
)
@pytest.mark.slow
def test_a_blank_column_leaves_its_figures_undefined(column, lost):
    result = analyse_rows(make_design(2, **EVERYTHING), clustered_log(200).drop(column))
    assert_well_formed(result)
    defined = set(result.figures.filter(pl.col("status") != "undefined")["metric"])
    assert lost <= set(result.figures["metric"]) - defined
    assert "selection_rate" in defined


@pytest.mark.parametrize(
    ("changes", "metrics"),
    [
        (
            {"deciders": ("human",), "has_outcome": False},
            {"selection_rate", "favourable_rate", "impact_ratio", "selection_rate_gap", *REFERENCE},
        ),
        ({"deciders": (), "scores": {"model": PROBABILITY}}, {"auc", "brier", "ece"}),
        ({"has_outcome": False, "positive": None, "favourable": None}, {"agreement", "kappa"}),
        (
            {"deciders": ("model",), "positive": None, "favourable": None, "scores": {"model": PROBABILITY}},
            {"accuracy", "accuracy_gap", "outcome_coverage"},
        ),
        ({**EVERYTHING, "outcome_observed_when": (0, 1)}, set(DEFINITIONS) - NEED_FURTHER_COUNTS),
    ],
)
def test_a_log_gets_exactly_the_figures_that_its_roles_allow(changes, metrics):
    result = analyse_rows(make_design(2, **changes), clustered_log(200))
    assert_well_formed(result)
    assert set(result.figures["metric"]) == metrics


def test_fifty_classes():
    assert_well_formed(analyse_rows(make_design(2, classes=50, **EVERYTHING), clustered_log(600, classes=50)))


def test_pairing_only_the_contenders_gives_the_intervals_of_all_pairs(monkeypatch):
    rows = random_log(3, 30_000, (120, 40)).filter(pl.col("g1") * 3 <= pl.col("g0"))
    design = make_design(120, deciders=("human",), min_group=5)
    pruned = analyse_rows(design, rows).figures
    monkeypatch.setattr(contrasts, "_ALL_PAIRS", 1000)
    assert pruned.equals(analyse_rows(design, rows).figures)
