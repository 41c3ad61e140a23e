"""Which roles `empath init` proposes for invented logs, and which it must not be misled into."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import empath_audit
from empath_audit import sql
from empath_audit.cli import main
from empath_audit.cli.init.profiles import profile
from empath_audit.cli.init.roles import propose
from support.init import Cases, answer, init, proposed, questions, saved, written
from support.logs import figure

C = Cases()
PAIR = {"human_decision": C.call("no", "yes"), "model_decision": C.cut("no", "yes")}
FOUND = {"human": "human_decision", "model": "model_decision"}


def judged(**more):
    """Three annotators for each item."""
    first = pl.DataFrame({"item_id": C.ids(), **more})
    return pl.concat(
        first.with_columns(annotator=pl.lit(name), label=C.call("ham", "spam")) for name in ("kim", "lee", "max")
    )


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        (
            {"LoanNumber": C.ids(), "DecisionDate": C.days(), "FundedDate": C.days(), "PD": C.chance}
            | {"ScorecardResult": C.cut("Reject", "Accept"), "OfficerDecision": C.call("Reject", "Accept")}
            | {"FicoScore": C.rating(500, 800), "LoanStatus": C.call("Charged Off", "Fully Paid")},
            {"case_id": "LoanNumber", "decided_at": "DecisionDate", "score": "PD", "model": "ScorecardResult"}
            | {"human": "OfficerDecision", "outcome": "LoanStatus"},
        ),
        (
            {"candidate_id": C.ids(), "recruiter": C.people(), "recruiter_decision": C.call("reject", "advance")}
            | {"match_score": C.chance * 100, "ats_recommendation": C.cut("reject", "advance")},
            {"case_id": "candidate_id", "reviewer": "recruiter", "human": "recruiter_decision"}
            | {"score": "match_score", "model": "ats_recommendation"},
        ),
        (
            {"accession": C.ids(), "radiologist": C.call("benign", "malignant"), "cad": C.cut("benign", "malignant")}
            | {
                "ground_truth": C.call("benign", "malignant"),
                "weight": C.numbers(50, 99),
                "height": C.numbers(150, 199),
            },
            {"case_id": "accession", "human": "radiologist", "model": "cad", "outcome": "ground_truth"},
        ),
        (
            judged(pred=C.cut("ham", "spam")).with_row_index("id"),
            {"case_id": "item_id", "reviewer": "annotator", "human": "label", "model": "pred"},
        ),
        (
            {
                "prompt_id": C.ids(),
                "model": C.pick("small-1", "large-2"),
                "human_score": C.rating(),
                "gpt4_score": C.rating(),
            },
            {"case_id": "prompt_id", "human": "human_score", "model": "gpt4_score"},
        ),
        (
            {f"{who}_{topic}": C.rating() for who in ("expert", "llm") for topic in ("fluency", "relevance")},
            {
                f"{topic}.{role}": f"{who}_{topic}"
                for role, who in (("human", "expert"), ("model", "llm"))
                for topic in ("fluency", "relevance")
            },
        ),
        (
            {"y_true": C.call(), "y_pred": C.cut(), "y_prob": C.chance},
            {"outcome": "y_true", "model": "y_pred", "score": "y_prob"},
        ),
        ({f"coder_{one}": C.among("a", "b", "c") for one in "ABC"}, {"human": ["coder_A", "coder_B", "coder_C"]}),
    ],
    ids=["lending", "hiring", "medicine", "labelling", "evaluation", "constructs", "notebook", "coders"],
)
def test_the_usual_logs_of_each_field(tmp_path, columns, roles):
    config = init(saved(tmp_path, columns), tmp_path)
    assert proposed(config)[0] == roles
    assert ("key" in written(config)) == ("annotator" in columns)
    assert "looks like" not in config.read_text()


MISLEADING = {
    "p_white": C.chance,
    "prob_female": C.chance,
    "p_value": C.shares(),
    "credit_score": C.chance * 800,
    "true_prob": C.chance,
    "model_confidence": np.maximum(C.chance, 1 - C.chance),
    "car_model": C.pick("Golf", "Polo"),
    "engine_size": C.numbers(1, 4),
    "operating_system": C.pick("ios", "android"),
    "auto_loan": C.call(),
    "tool_call": C.pick(0, 1),
    "human_reviewed": C.pick(0, 1),
    "is_ai": C.call(),
    "gold": C.pick(0, 1),
    "manual": C.pick(0, 1),
    "expert": C.pick("yes", "no"),
    "human_override": C.call(),
    "model_correct": C.call(),
    "prior_decision": C.call("no", "yes"),
    "previously_defaulted": C.call(),
    "appeal_outcome": C.call("no", "yes"),
    "decision_reason": C.pick("income", "history"),
    "staff_recommendation": C.call("no", "yes"),
    "account_age": C.numbers(1, 30),
    "reviewer_gender": C.pick("female", "male"),
    "victim_gender": C.pick("female", "male"),
    "review_status": C.pick("approved", "rejected"),
    "body_region": C.pick("head", "chest"),
    "date_of_birth": C.days("1970-01-01", 9000),
    "next_review_date": C.days(),
    "referred_by": C.people(),
    "target": np.arange(C.n),
    "branch_id": C.numbers(1, 9),
    "phone_number": C.ids("555"),
}


@pytest.mark.parametrize("role", ["human", "model"])
def test_a_misleading_name_gets_no_role_even_where_the_role_is_vacant(role):
    with sql.scratch_connection() as (con, _):
        decision, *others = (
            profile(con, column)
            for column in pl.DataFrame({FOUND[role]: PAIR[FOUND[role]]} | MISLEADING).cast(pl.String)
        )
    for other in others:
        found = propose([decision, other])
        assert (found.roles, found.groups) == ({role: decision}, {}), other.name


@pytest.mark.parametrize(
    ("columns", "role", "candidates"),
    [
        ({"judge_verdict": C.call("fail", "pass")}, "human", "judge_verdict"),
        ({"decision": C.cut("decline", "approve"), "model_score": C.chance}, "human", "decision"),
        ({"nurse_decision": C.call(), "doctor_decision": C.call()}, "human", "nurse_decision, doctor_decision"),
        ({"model_decision": C.cut("reject", "hire"), "outcome": C.call("reject", "hire")}, "outcome", "outcome"),
        (PAIR | {"defaulted_6m": C.call(), "defaulted_12m": C.call()}, "outcome", "defaulted_6m, defaulted_12m"),
        (PAIR | {"applied": C.days(), "closed": C.days()}, "decided_at", "applied, closed"),
    ],
)
def test_what_could_be_either_is_left_open_with_its_candidates(tmp_path, columns, role, candidates):
    config = init(saved(tmp_path, columns), tmp_path)
    assert role not in proposed(config)[0]
    assert questions(config)[role].endswith(f"Candidates: {candidates}")


@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        ({"human_decision": C.call(), "p_default": 1 - C.chance}, {"positive": 0}),
        (PAIR | {"defaulted": C.call(1, 0)}, {"outcome.values": "{0: yes, 1: no}"}),
        ({"human_decision": C.call(), "model_decision": C.cut(1, 0)}, {"model.values": "{0: 1, 1: 0}"}),
        (
            {"human_decision": C.call("decline", "approve"), "model_decision": C.cut("reject", "approve")},
            {"model.values": "{reject: decline}"},
        ),
        ({"human_decision": C.call("N", "Y"), "defaulted": C.call("Y", "N")}, {"outcome.values": "{N: Y, Y: N}"}),
        ({"human_rating": C.rating(), "llm_rating": C.rating()}, {"scale": None}),
    ],
    ids=["score", "outcome", "opposite codes", "other words", "letters", "scale"],
)
def test_the_audit_stops_until_a_direction_is_given(tmp_path, columns, answers):
    config = init(saved(tmp_path, columns), tmp_path)
    assert "favourable" not in written(config)
    with pytest.raises(empath_audit.EmpathError):
        empath_audit.audit(None, config)
    assert empath_audit.audit(None, answer(config, answers)).rows["accepted"] == C.n


def test_codes_for_no_value_are_listed_as_missing(tmp_path):
    columns = PAIR | {"age": C.pick(*range(20, 70, 5), 999), "gender": C.pick("F", "M", "Prefer not to say")}
    columns |= {"religion": C.pick("None", "Jain"), "outcome": C.pick("no", "yes", "Pending")}
    settings = written(init(saved(tmp_path, columns), tmp_path))
    assert settings["groups"]["age"]["missing"] == ["999"]
    assert settings["groups"]["gender"]["missing"] == ["Prefer not to say"]
    assert settings["groups"]["religion"] == "religion"
    assert settings["columns"]["outcome"]["missing"] == ["Pending"]


def test_a_decision_called_none_is_asked_about(tmp_path):
    config = init(saved(tmp_path, {"nurse_decision": C.among("None", "Mild", "Severe")}), tmp_path)
    assert "add None if it is a class" in questions(config)["classes"]


def test_several_favourable_classes_and_a_rating_past_its_scale_are_asked_about(tmp_path):
    classes = init(
        saved(tmp_path, {"ai_decision": C.among("deny", "refer", "grant"), "sex": C.pick("F", "M")}), tmp_path
    )
    assert "or a list of them" in questions(classes)["favourable"]
    result = empath_audit.audit(None, answer(classes, {"favourable": "[refer, grant]"}))
    assert figure(result.metrics, "impact_ratio", "model", "sex")["value"] > 0.8

    (folder := tmp_path / "ratings").mkdir()
    ratings = init(saved(folder, {"examiner": C.rating(1, 6), "machine": C.rating(1, 6) + C.shares() - 0.5}), folder)
    assert empath_audit.audit(None, answer(ratings, {"scale": None, "model.clip": None})).rows["accepted"] == C.n


def test_a_column_that_follows_from_a_decision_or_the_outcome_is_no_feature(tmp_path):
    human, truth = C.call(), C.call()
    columns = {"human_decision": human, "y_true": truth, "income": C.rating(10, 90), "channel": C.pick("web", "shop")}
    columns |= {"apr": np.where(human == 1, C.numbers(3, 20), None).tolist(), "bonus": (human == truth) * 5}
    columns |= {"days_late": (1 - truth) * C.numbers(90, 200), "collections": (1 - truth) * C.pick(0, 0, 1)}
    text = init(saved(tmp_path, columns), tmp_path).read_text()
    assert "# features: [income, channel]\n" in text
    assert "may follow from a decision or the outcome: apr, bonus, days_late, collections\n" in text


@pytest.mark.parametrize(
    ("name", "kind"), [("Freq", "count"), ("applicants", "count"), ("sample_weight", "sampling weight")]
)
def test_a_count_or_a_weight_is_named_as_not_applied(tmp_path, capsys, name, kind):
    config = init(saved(tmp_path, PAIR | {name: C.numbers(1, 40)}), tmp_path)
    note = f"{name} looks like a {kind}. It is not applied: each row is counted once."
    assert note in config.read_text() and note in capsys.readouterr().out
    role = kind.split()[-1]
    assert proposed(answer(config, {role: None}))[0][role] == name


def test_settings_for_comparing_like_with_like_are_hinted_at_where_the_log_suggests_them(tmp_path):
    columns = PAIR | {"sex": C.pick("F", "M"), "department": C.pick("sales", "legal"), "income": C.numbers(10, 90)}
    columns |= {"route": C.pick("Auto", "manual"), "decided_at": C.days(), "outcome": C.pick("no", "yes", "")}
    text = init(saved(tmp_path, columns), tmp_path).read_text()
    for hint in ("strata: [department]", "factors: [income]", "automatic: {name: route, values: [Auto]}"):
        assert re.search(rf"\n# {re.escape(hint)} +# DECIDE: ", text)
    assert re.search(r"\n# outcome_matures_after: DAYS +# DECIDE: ", text)
    (tmp_path / "audit.yaml").unlink()
    assert "cases are alike" not in init(saved(tmp_path, PAIR), tmp_path).read_text()


def test_nobodys_name_id_or_date_is_written(tmp_path, capsys):
    names = C.people()
    columns = dict.fromkeys(("reviewer", "final_reviewer", "approved_by", "applicant", "doctor"), names)
    columns |= {"rater_1": C.people(), "rater_2": C.people(), "id": C.ids("SECRET"), "dob": C.days("1961-01-01")}
    text = init(saved(tmp_path, columns | {"model_decision": C.cut()}), tmp_path).read_text() + capsys.readouterr().out
    assert not [value for value in (*set(names), "SECRET", "1961-") if value in text]


def test_dates_in_an_unclear_order_are_asked_about(tmp_path):
    config = init(saved(tmp_path, PAIR | {"decided": C.pick("03/04/2026", "05/04/2026")}), tmp_path)
    assert questions(config)["decided_at.format"].endswith('"%d/%m/%Y", "%m/%d/%Y"')
    assert empath_audit.audit(None, answer(config, {"decided_at.format": '"%d/%m/%Y"'})).rows["accepted"] == C.n


ODD_NAMES = [
    "#",
    "1",
    "id",
    "human",
    "model",
    "outcome",
    "rater_1",
    "rater_2",
    "reviewer",
    "model_score",
    "age",
    "date",
    "n",
]
ODD_CELLS = [
    None,
    "0",
    "1",
    "2",
    "0.5",
    "1,234",
    "1e400",
    "-9",
    "nan",
    "None",
    "?",
    "yes",
    "approve",
    "03/04/2026",
    '{"a": [1]}',
    "[[1]]",
]
ODD_COLUMNS = st.lists(st.sampled_from(ODD_CELLS), min_size=1, max_size=3, unique=True).map(
    lambda cells: (cells * 12)[:12]
)


@pytest.mark.slow
@given(st.dictionaries(st.sampled_from(ODD_NAMES), ODD_COLUMNS, min_size=1, max_size=6))
def test_any_log_gives_settings_that_parse_or_a_refusal(tmp_path_factory, columns):
    folder = tmp_path_factory.mktemp("odd")
    pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).write_csv(folder / "log.csv")
    status = main(["init", str(folder / "log.csv"), "-c", str(folder / "audit.yaml")])
    assert (status == 0) == any(map(any, columns.values()))
    assert status or written(folder / "audit.yaml")["system"] == "log"


def test_names_and_labels_stay_text(tmp_path):
    labels = ("no: #1", "[yes]\u2028system: x")
    columns = {"human, decision": C.call(*labels), "model: decision": C.cut(*labels), "a\n# b": C.pick("x", "y")}
    assert empath_audit.audit(None, init(saved(tmp_path, columns), tmp_path)).rows["accepted"] == C.n
