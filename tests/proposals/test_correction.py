"""The correction model: what it learns, what it must not, and when it is recommended."""

import json
import subprocess
import sys
from datetime import date

import polars as pl
import pytest

from empath_audit import load_policy
from empath_audit.analyses.patterns.rules import Condition
from empath_audit.errors import DataError
from empath_audit.proposals import refresh
from empath_audit.proposals.approval import decide
from empath_audit.proposals.correction import policy as correction_policy
from empath_audit.proposals.correction import proposal as correction_proposal
from empath_audit.proposals.correction.fit import Unfit, fit
from empath_audit.proposals.correction.weights import find_biases, weigh
from empath_audit.proposals.log_columns import meets
from empath_audit.proposals.segments import distinct, segment_of
from empath_audit.settings.model import Settings
from support.learning import SETTINGS, Loans, as_rows, month_of_loans, standing
from support.logs import full_settings, random_log

JANUARY = date(2026, 1, 31)
OWN_ACCOUNT = Condition("employment", "==", "self-employed")
SOUTH, HARBOUR = Condition("region", "==", "South"), Condition("branch", "==", "Harbour")


def settings_with(columns=None, **top):
    return Settings.model_validate(full_settings(columns, **(SETTINGS | top)))


def loans(seed=0, **people):
    return pl.concat(month_of_loans(4000, seed, month, **people) for month in (1, 2, 3))


def proposed(rows, *conditions, confirmed=JANUARY, **top):
    settings = settings_with(**top)
    segments = [segment_of(settings, [condition], confirmed) for condition in conditions]
    return correction_proposal.propose(fit(rows, segments, settings), rows, settings)


def terms(proposal):
    return [own["name"] for own in proposal.figures["model"]["patterns"]]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Loans(tmp_path_factory.mktemp("loans"))
    for month in (1, 2):
        project.put(f"{month}.csv", month_of_loans(5000, 0, month))
    project.night("2026-02-28")
    return project


def test_the_approved_correction_has_peoples_knowledge_and_not_their_bias(project):
    path = decide(project.settings, "correction", project.proposal("correction").id, approve=True, by="Risk office")
    fresh = month_of_loans(100_000, 99)
    adapted = standing(fresh, load_policy(path).apply(fresh.drop("region", "human", "outcome"))["decision"])
    current, people = standing(fresh, fresh["model"]), standing(fresh, fresh["human"])
    assert adapted["self-employed"] > current["self-employed"] + 0.1
    assert adapted["others"] > current["others"] - 0.005
    assert people["south_gap"] < -0.25
    assert abs(adapted["south_gap"]) < 0.01


def test_the_queue_gives_patterns_in_words(project):
    shown = set(project.queue()["patterns"].explode().drop_nulls())
    assert any(words.endswith(" when employment is “self-employed”") for words in shown)
    assert all(" when " in words for words in shown)


def test_the_policy_gives_the_accuracy_that_was_reported(project):
    proposal = project.proposal("correction")
    later = month_of_loans(5000, 0, 2).filter(pl.col("decided") > proposal.figures["fitted_through"])
    as_text = later.cast(pl.String).rename(str.upper)
    right = correction_policy.apply(proposal.body, as_text) == later["outcome"]
    assert right.mean() == pytest.approx(proposal.figures["accuracy"]["corrected"], abs=1e-12)


def test_applying_a_policy_needs_no_scikit_learn(project):
    code = (
        "import json, sys, polars; from empath_audit.proposals.correction.policy import apply;"
        "frame = polars.DataFrame({'score': [0.3, 0.3, None], 'employment': ['Self-Employed ', 'retired', 'retired']});"
        "print(apply(json.loads(sys.argv[1]), frame).to_list(), 'sklearn' in sys.modules)"
    )
    body = json.dumps(project.proposal("correction").body)
    said = subprocess.run([sys.executable, "-c", code, body], capture_output=True, text=True, check=True).stdout
    assert said.strip() == "['approve', 'decline', None] False"


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ({"score": [0.3]}, "'employment', which the table lacks"),
        ({"score": [30], "employment": ["retired"]}, "outside 0 to 1"),
        ({"score": ["high"], "employment": ["retired"]}, "not numbers"),
    ],
)
def test_a_table_that_does_not_fit_the_policy_is_refused(project, frame, words):
    with pytest.raises(DataError, match=words):
        correction_policy.apply(project.proposal("correction").body, pl.DataFrame(frame))


def test_weights_and_pattern_features_are_exported(project):
    cases = pl.read_parquet(project.settings.paths.weights)
    cases = cases.join(pl.concat(month_of_loans(5000, 0, month) for month in (1, 2)), left_on="case_id", right_on="id")
    assert len(cases) == 10_000
    assert cases["pattern: employment is “self-employed”"].equals(cases["employment"] == "self-employed")
    assert not [name for name in cases.columns if name.startswith("pattern") and "region" in name]
    toward, away = (cases.filter(why=f"people proved {word}") for word in ("right", "biased"))
    assert (toward["human"] == toward["outcome"]).all() and (toward["employment"] == "self-employed").mean() > 0.9
    assert set(away.filter(human="decline")["region"]) == {"South"} and (away["model"] == away["outcome"]).all()
    assert min(toward["lean"].min(), away["lean"].min()) > 1
    assert cases.filter(day=date(2026, 2, 28), human=pl.col("model"))["weight"].unique().to_list() == [1]


@pytest.mark.parametrize("seed", range(8))
def test_where_people_add_nothing_no_change_is_recommended(seed):
    proposal = proposed(as_rows(loans(seed, knowledge=False, bias=bool(seed % 2))), OWN_ACCOUNT, HARBOUR)
    assert proposal.body is None and "does not beat" in proposal.sentence
    assert bool(proposal.figures["biases"]) == bool(seed % 2)


def test_a_proxy_for_the_region_gets_no_weight():
    year = as_rows(pl.concat(month_of_loans(3000, 0, month) for month in range(1, 13)))
    assert terms(proposed(year, HARBOUR, OWN_ACCOUNT)) == ["employment is “self-employed”"]


def test_a_pattern_confirmed_on_the_later_days_is_no_input():
    proposal = proposed(as_rows(loans()), OWN_ACCOUNT, confirmed=date(2026, 3, 31))
    assert terms(proposal) == [] and proposal.warnings[0].startswith("No pattern is an input yet")


def test_overruling_a_model_that_misjudges_a_group_is_no_bias(monkeypatch):
    region = pl.when(pl.col("employment") == "self-employed").then(pl.lit("South")).otherwise(pl.lit("North"))
    rows = as_rows(loans(bias=False).with_columns(region=region))

    def found():
        return [(own.group, own.model) for own in find_biases(rows, [], settings_with())]

    assert ("South", "decline") not in found()
    monkeypatch.setattr("empath_audit.proposals.correction.weights._corrects_the_model", lambda *_: False)
    assert ("South", "decline") in found()


def test_later_outcomes_do_not_shape_the_model():
    rows = as_rows(loans())
    late = pl.when(pl.col("day") > date(2026, 3, 15)).then("human").otherwise("outcome")
    one, other = (proposed(own, OWN_ACCOUNT).figures for own in (rows, rows.with_columns(outcome=late)))
    assert one["model"] == other["model"] and one["accuracy"] != other["accuracy"]


def test_a_protected_attribute_is_an_input_only_on_request_and_a_wider_gap_stops_the_change():
    region = pl.when(pl.col("employment") == "self-employed").then(pl.lit("South")).otherwise(pl.lit("North"))
    rows = as_rows(loans(bias=False).with_columns(region=region))
    assert terms(proposed(rows, SOUTH)) == []
    asked = proposed(rows, SOUTH, learning={"protected_inputs": True})
    assert terms(asked) == ["region is “South”"] and asked.figures["accuracy"]["low"] > 0
    assert asked.body is None and "widen the gap in selection rate by region" in asked.sentence
    assert any("unlawful" in warning for warning in asked.warnings)


def test_traces_are_no_inputs_and_a_groups_own_column_is_protected():
    settings = settings_with(groups={"band": {"name": "income", "bins": [30_000]}})
    assert segment_of(settings, [OWN_ACCOUNT, Condition("response_seconds", "<=", 5.0)], JANUARY) is None
    assert segment_of(settings, [Condition("income", ">", 40_000.0)], JANUARY).protected
    banded = segment_of(settings, [Condition("band", "==", "30000 and over")], JANUARY)
    assert meets(banded.conditions, pl.DataFrame({"income": [29_999, 30_000, None]})).to_list() == [False, True, False]


def test_a_gain_that_unseen_outcomes_could_undo_is_not_recommended():
    rows = as_rows(loans()).with_columns(outcome=pl.when(pl.col("human") == "approve").then("outcome"))
    proposal = proposed(rows, OWN_ACCOUNT)
    assert proposal.figures["accuracy"]["low"] > 0 > proposal.figures["worst_gain"]
    assert proposal.body is None and "never seen" in proposal.sentence


def test_only_the_current_model_version_is_corrected():
    version = pl.when(pl.col("day") <= JANUARY).then(pl.lit("v1")).otherwise(pl.lit("v2"))
    rows = as_rows(loans()).with_columns(model_version=version)
    both, alone = (proposed(own, OWN_ACCOUNT).figures for own in (rows, rows.filter(model_version="v2")))
    assert both == alone and both["model"]["model_version"] == "v2"


def test_a_score_that_is_no_probability_is_standardised():
    log = loans().with_columns(score=(pl.col("score") * 10).ceil())
    rows = as_rows(log).with_columns(uncertainty=None)
    body = proposed(rows, OWN_ACCOUNT, columns={"score": "score"}).body
    assert standing(log, correction_policy.apply(body, log))["self-employed"] > 0.75


def test_judgements_of_one_case_share_its_weight_and_add_no_certainty():
    rows, settings = as_rows(loans()), settings_with()
    thrice = pl.concat([rows] * 3).sort("day", "case_id")
    assert find_biases(thrice, [], settings) == find_biases(rows, [], settings) != []
    once, repeated = (weigh(own, [], [], settings)["weight"].sum() for own in (rows, thrice))
    assert repeated == pytest.approx(once)
    assert proposed(thrice).figures["accuracy"]["cases"] == proposed(rows).figures["accuracy"]["cases"]


def test_near_copies_and_opposites_of_a_segment_are_dropped():
    conditions = [Condition("employment", "!=", "self-employed"), OWN_ACCOUNT]
    conditions += [Condition("income", ">", cut) for cut in (40_000.0, 41_000.0)]
    kept = distinct([segment_of(settings_with(), [own], JANUARY) for own in conditions], as_rows(loans()))
    assert [own.name for own in kept] == ["employment is “self-employed”", "income > 40000"]


def test_too_little_gets_a_plain_sentence():
    with pytest.raises(Unfit, match="needs 300 cases"):
        proposed(as_rows(loans()).head(200))
    with pytest.raises(Unfit, match="needs the model's score"):
        proposed(as_rows(loans()), columns={"score": None})


@pytest.mark.slow
def test_a_failure_to_fit_stops_nothing_and_is_tried_again(tmp_path, monkeypatch):
    project = Loans(tmp_path, groups={"sex": "sex"}, features=None)
    project.put("log.csv", random_log(600, days=20))
    with monkeypatch.context() as broken:
        broken.setattr(refresh, "fit", lambda *_: int("case-000001"))
        project.night("2026-01-20")
    sentence = project.proposal("correction").sentence
    assert "(ValueError)" in sentence and "case-000001" not in sentence
    assert project.metrics("2026-01") and len(project.queue()) == 50
    project.night("2026-01-20")
    assert project.proposal("correction").figures


@pytest.mark.parametrize(("ratio", "recommended"), [(0.8, True), (1, False)])
def test_a_correction_must_keep_the_constraint_on_thresholds(ratio, recommended):
    proposal = proposed(as_rows(loans()), OWN_ACCOUNT, thresholds={"constraint": "impact_ratio", "ratio": ratio})
    assert (proposal.body is not None) == recommended == ("miss the constraint" not in proposal.sentence)
