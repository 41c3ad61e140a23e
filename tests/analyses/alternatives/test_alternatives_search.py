from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from fairlearn.metrics import demographic_parity_ratio
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from empath_audit.analyses.alternatives import cases, wording
from empath_audit.analyses.alternatives.candidates import cut_for
from empath_audit.analyses.alternatives.cases import Cohort, Offered
from empath_audit.analyses.alternatives.refit import encode, refits
from empath_audit.analyses.alternatives.search import is_wanted
from empath_audit.errors import DataError
from empath_audit.proposals.alternative.policy import apply, body_of
from empath_audit.reports.alternatives.findings import with_alternative
from empath_audit.reports.finding import Finding
from empath_audit.settings.model import Settings
from support.alternatives import SETTINGS, lender, searched

LOG = lender()
APPROVED = pl.col("score") >= 0.5
#: 70% of the cases lie before the last day, so the test cases are exactly that day's.
THREE_DAYS = LOG.with_columns(day=pl.date(2026, 1, 1 + (pl.col("id") >= 4000) + (pl.col("id") >= 5600)))
NO_INPUTS = {"x0": pl.lit(1.0), "f0": pl.lit(1.0), "f1": pl.lit(0)}


def approvals(record, log, given=None):
    body = body_of(record.rule, Settings.model_validate(SETTINGS | (given or {})))
    return (apply(body, log.drop("group", "sex")) == "approve").to_numpy()


def parity(log, approved):
    return demographic_parity_ratio(approved, approved, sensitive_features=log["group"].to_numpy())


def with_challenger(log, decision, score=None, **changes):
    given = {"challengers": {"v2": {"decision": "v2"} if score is None else {"score": "best", "at_least": 0.1}}}
    scores = pl.lit(None, pl.Float64) if score is None else score
    columns = NO_INPUTS | {"challenger_0": decision.cast(pl.Int8), "challenger_0_score": scores}
    return searched(log, given, {"challengers": ("v2",)} | changes, **columns), given


@pytest.fixture(scope="module")
def found():
    return searched(THREE_DAYS)


def test_the_policy_gives_the_tested_figures_as_fairlearn_counts_them(found):
    later = THREE_DAYS.filter(day=date(2026, 1, 3))
    old, new = later.select(APPROVED).to_series().to_numpy(), approvals(found, later)
    assert [own.cases for own in found.parts] == [4000, 1600, 2400]
    assert (found.tested.ratio.before, found.tested.ratio.after) == pytest.approx(
        (parity(later, old), parity(later, new)), abs=1e-6
    )
    assert found.tested.accuracy.after == pytest.approx(
        (new == (later["outcome"] == "approve").to_numpy()).mean(), abs=1e-6
    )
    assert new.sum() == old.sum()


def test_the_proxy_is_named_and_the_gain_holds_on_a_new_log(found):
    inputs, middle = {own.name: own for own in found.inputs}, THREE_DAYS.filter(day=date(2026, 1, 2))
    assert [name for name, own in inputs.items() if own.proxy] == ["area"]
    assert inputs["area"].auc == pytest.approx(roc_auc_score(middle["group"] == "A", middle["area"]), abs=0.01)
    fresh = lender(1)
    assert parity(fresh, approvals(found, fresh)) > parity(fresh, fresh.select(APPROVED).to_series()) + 0.1


def test_the_test_cases_have_no_part_in_the_choice(found):
    spoiled = pl.when(pl.col("id") < 5600).then("outcome").when(APPROVED).then(pl.lit("approve"))
    record = searched(THREE_DAYS.with_columns(outcome=spoiled.otherwise(pl.lit("decline"))))
    assert (record.candidates, record.tested.name) == (found.candidates, found.tested.name)
    assert (record.result, record.tested.misses, record.rule) == ("not_confirmed", ("accuracy",), None)
    assert wording.NOT_PROOF in wording.sentence(record)


def test_without_a_penalty_the_refit_is_scikit_learns_and_a_penalty_narrows_the_gap():
    coded = LOG.select(x0="income", f0=(pl.col("product") == "home").cast(int), outcome=pl.col("outcome") == "approve")
    cohort, in_b = Cohort(coded, 1), (LOG["group"] == "B").to_numpy()
    sources = Offered("income", "factor", "x0", (), ""), Offered("product", "feature", "f0", ("car", "home"), "")
    number, category = (encode(own, cohort) for own in sources)
    scores = [own.score(cohort) for own in refits([number, category], cohort, [(~in_b, in_b)])]
    columns = np.column_stack([number.columns(cohort), coded["f0"], 1 - coded["f0"]])
    theirs = LogisticRegression(tol=1e-10).fit(columns, coded["outcome"])
    assert scores[0] == pytest.approx(columns @ theirs.coef_[0], abs=5e-4)  # weights keep five digits
    gaps = [own[~in_b].mean() - own[in_b].mean() for own in scores]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 0.7 * gaps[0]


def test_a_proxy_is_never_used_to_favour_a_group():
    record = searched(lender(lean=0, gap=0.6))
    lifted = [own for own in record.candidates if own.family == "refit" and own.ratio.change > 0.06]
    assert lifted and all("offsets" in own.misses for own in lifted)
    assert record.result != "recommended"


def test_a_moved_cut_never_wins_by_approving_more(found):
    widest = max((own for own in found.candidates if own.family == "cut"), key=lambda own: own.approval_rate)
    assert widest.approval_rate == pytest.approx(found.parts[1].approval_rate + 0.1, abs=0.001)
    assert widest.ratio.change > 0.03
    assert {"approval_rate", "approves_more"} <= set(widest.misses)


def test_a_gain_at_another_attributes_cost_is_not_recommended():
    record = searched(lender(income_gap_by_sex=0.4), {"alternatives": {"attribute": "group"}})
    assert [own.misses for own in record.candidates if own.name == "A refit without “area”"] == [("harms",)]
    assert record.result != "recommended"


def test_a_ratio_that_still_misses_the_limit_is_said_to():
    record = searched(lender(gap=0.7))
    assert record.result == "recommended" and record.tested.ratio.after < 0.8
    assert "still below the limit of 0.8" in wording.sentence(record)


def test_a_protected_column_and_its_copy_are_never_inputs():
    own = searched(LOG, {"features": ["sex", "product"]}, f0=(pl.col("sex") == "F").cast(float))
    copy = searched(LOG, f0=(pl.col("sex") == "F").cast(float))
    assert [it.inputs[1].left_out for it in (own, copy)] == ["it is a protected attribute", "it all but gives sex away"]
    assert {name for it in (own, copy) for tried in it.candidates for name in tried.inputs} == {"income", "product"}


def test_a_challengers_score_is_cut_at_the_models_rate_and_its_decision_is_taken_as_it_is():
    record, given = with_challenger(THREE_DAYS, pl.col("best") >= 0.1, pl.col("best"))
    assert record.tested.family == "challenger"
    later = THREE_DAYS[5600:]
    assert approvals(record, later, given).sum() == pytest.approx(later.select(APPROVED.sum()).item(), abs=1)  # a tie
    assert "approval_rate" in with_challenger(LOG, pl.col("best") >= 0.3)[0].candidates[-1].misses

    decided = pl.col("best") >= pl.col("best").quantile(1 - LOG.select(APPROVED.mean()).item())
    record, given = with_challenger(LOG, decided)
    log = LOG.with_columns(v2=pl.when(decided).then(pl.lit("Approve")).otherwise(pl.lit("decline")))
    assert (approvals(record, log, given) == LOG.select(decided).to_series().to_numpy()).all()
    with pytest.raises(DataError, match="neither class"):
        approvals(record, log.with_columns(v2=pl.lit("refer")), given)


def test_a_score_of_the_unfavourable_class_is_read_the_other_way():
    risks = THREE_DAYS.with_columns(best=1 - pl.col("best"))
    record, given = with_challenger(risks, pl.col("best") < 0.5, pl.col("best"), positive=0, scores={})
    later = risks[5600:]
    assert parity(later, approvals(record, later, given)) == pytest.approx(record.tested.ratio.after, abs=1e-6)
    assert record.tested.accuracy.after > 0.7


def test_order_and_repeated_rows_change_nothing_and_a_large_log_is_sampled(monkeypatch):
    monkeypatch.setattr(cases, "MOST_CASES", 5000)
    undated = {"day": pl.lit(None, pl.Date)}
    once = searched(LOG, **undated)
    twice = pl.concat([LOG, LOG]).sample(fraction=1, shuffle=True, seed=0)
    assert searched(twice, design={"cases_repeat": True}, case_id="id", **undated) == once
    assert once.sampled and [own.cases for own in once.parts] == [2500, 1000, 1500]
    assert "by a hash" in wording.method(once) and "held-out" in wording.sentence(once)


@pytest.mark.parametrize(
    ("log", "design", "refusal"),
    [
        (LOG.with_columns(outcome=pl.when(APPROVED).then("outcome")), {}, wording.UNSEEN),
        (LOG, {"outcome_observed_when": (1,)}, wording.UNSEEN),
        (LOG, {"outcomes_pending": True}, wording.PENDING),
        (lender(rows=500, gap=1), {}, wording.FEW_APPROVALS),
        (LOG.clear(), {}, wording.FEW_OUTCOMES),
        (LOG.with_columns(group=pl.lit("A"), sex=pl.lit("F")), {}, wording.FEW_GROUPS),
        (LOG, {"classes": ("a", "b", "c")}, wording.MANY_CLASSES),
        (LOG, {"deciders": ()}, wording.NO_DECISION),
    ],
)
def test_a_search_is_refused_with_its_reason(log, design, refusal):
    record = searched(log, design=design)
    assert (record.result, record.reason, record.candidates) == ("refused", refusal[0], ())


def test_nothing_is_fitted_without_a_gap_and_nothing_is_read_with_nothing_to_try():
    assert searched(lender(lean=0, gap=0)).result == "no_gap"
    for change in (
        {"factors": [], "features": ["sex"]},
        {"alternatives": {"search": False}},
        {"factors": [], "groups": []},
    ):
        assert not is_wanted(Settings.model_validate(SETTINGS | change))


def test_a_cut_lies_between_scores_and_keeps_ties_together():
    assert cut_for(np.array([0.1, 0.42, 0.42, 0.58, 0.9]), 2) == 0.5
    assert 0.1 < cut_for(np.array([0.1, 0.42, 0.42, 0.42, 0.9]), 3) < 0.42


def test_the_finding_asks_for_a_legal_check_and_a_units_overrides_do_not_make_it_pressing(found):
    evidence = SimpleNamespace(results=SimpleNamespace(detail=lambda _: found))
    gap = Finding("serious", "A", "B", "C", "fairness", attribute=found.attribute, group=found.group)
    _, finding = with_alternative([gap], evidence)
    assert finding.severity == "warning"
    assert "check that it is lawful" in finding.action
    assert with_alternative([replace(gap, section="override-review", unit="3")], evidence)[1].severity == "note"
    assert "Other inputs may be protected too" in wording.method(found)
