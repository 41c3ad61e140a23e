"""The warnings on labelled cases that are unlike the rest."""

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.analyses.sampling.likeness import follows_a_rule, unlike_in_decision
from support.judge import judge_log, judge_settings

AS_OUTCOME = {"case_id": "id", "decided_at": "day", "model": "judge", "outcome": "human"}


def actions(found):
    return " ".join(own.action for own in found.findings)


@pytest.mark.parametrize(
    ("cases", "labelled", "unlike", "by_rule"),
    [
        ([4200, 15800], [25, 25], True, False),
        ([4200, 15800], [95, 305], False, False),  # chance
        ([420_000, 1_580_000], [45_000, 158_000], False, False),  # beyond chance, but slight
        ([400, 19600], [40, 360], True, False),  # a rare decision
        ([14000, 6000], [300, 5900], True, True),  # a lender
        ([4200, 15800], [4200, 0], True, True),  # every refusal is referred
    ],
)
def test_which_labels_are_plainly_unlike_the_rest(cases, labelled, unlike, by_rule):
    pair = np.array(cases), np.array(labelled)
    assert (unlike_in_decision(*pair), follows_a_rule(*pair)) == (unlike, by_rule)


def test_labels_drawn_evenly_are_warned_of_beside_their_figures():
    found = audit(judge_log(4000, by_model=True), judge_settings(columns=AS_OUTCOME))
    [warning] = found.warnings
    assert "`labelled: by_model`" in warning and "`labelled: by_model`" in actions(found)
    assert next(own for own in found.findings if own.metric == "accuracy").caution
    assert found.metrics.filter(metric="tnr")["value"].item() > 0.8


def test_random_labels_get_a_hint_and_no_warning():
    found = audit(judge_log(4000), judge_settings())
    assert found.warnings == [] and "`labelled: random`" in actions(found)


def test_a_declaration_that_looks_wrong_is_serious():
    first = audit(judge_log(4000, by_model=True), judge_settings(labelled="random")).findings[0]
    assert (first.severity, first.topic) == ("serious", "not_random")


def test_a_lender_whose_people_decide_every_case_is_not_told_of_samples():
    log = judge_log(4000, 4000).with_columns(repaid=pl.when(human="fail").then("truth"))
    found = audit(log, judge_settings(columns=AS_OUTCOME | {"human": "human", "outcome": "repaid"}))
    assert "labelled" not in " ".join([*found.warnings, actions(found)])


@pytest.mark.parametrize("labelled", [None, "by_model"])
def test_cases_near_the_cut_are_no_sample(labelled):
    score = np.random.default_rng(0).beta(4, 1.5, 4000)
    log = judge_log(4000).with_columns(p=score, judge=np.where(score > 0.5, "pass", "fail"))
    log = log.with_columns(human=pl.when(pl.col("p").is_between(0.42, 0.58)).then("truth"))
    given = judge_settings(labelled=labelled)
    found = audit(log, given | {"columns": given["columns"] | {"score": "p"}})
    assert "by_model" not in " ".join([*found.warnings, actions(found)])
    assert ("not_random" in [own.topic for own in found.findings]) == bool(labelled)


def test_labels_from_the_first_days_alone_are_warned_of():
    log = judge_log(4000, 800, by_model=True).with_columns(pl.when(pl.col("day").dt.day() < 12).then("human"))
    [warning] = audit(log, judge_settings(labelled="by_model")).warnings
    assert warning.startswith("Some days")
