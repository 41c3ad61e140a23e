"""Invented logs in the style of other systems' exports: no role may be wrong."""

import numpy as np
import polars as pl
import pytest

from support.init import Cases, init, saved, tally

ROWS = 400


def several(shared, own, people):
    return pl.concat(pl.DataFrame(shared | own(person)) for person in people)


def logs():
    """Each with its columns, its true roles and its groups."""
    c = Cases(ROWS, seed=13)
    bisg = c.rng.dirichlet([2, 1, 1], c.n).round(3)
    yield (
        "mortgages",
        {
            "lei": c.pick("A1", "B2"),
            "uli": c.ids(),
            "action_taken_date": c.days(),
            "aus_result": c.cut("Refer", "Approve"),
        }
        | {"action_taken": c.call("Denied", "Originated"), "derived_sex": c.pick("Male", "Female", "Joint")}
        | {"applicant_age": c.pick("25-34", "35-44", "8888"), "tract_minority_population_percent": c.shares() * 100}
        | {
            "credit_score_model": c.pick(1, 2, 3),
            "pr_white": bisg[:, 0],
            "pr_black": bisg[:, 1],
            "pr_other": bisg[:, 2],
        },
        {"case_id": "uli", "decided_at": "action_taken_date", "model": "aus_result", "human": "action_taken"},
        ("derived_sex", "applicant_age"),
    )
    yield (
        "car loans",
        {
            "APP_NO": c.ids(),
            "DEALER_ID": c.numbers(1, 30),
            "MODEL": c.pick("Civic", "Fiesta"),
            "MODEL_YEAR": c.numbers(2015, 2025),
        }
        | {"VEHICLE_AGE": c.numbers(0, 10), "AUTO_DECISION": c.cut("D", "A"), "MANUAL_DECISION": c.call("D", "A")}
        | {
            "ANALYST_ID": c.numbers(100, 110),
            "BUREAU_SCORE": c.rating(400, 800),
            "CUSTOM_SCORE": (c.chance * 999).round(),
        }
        | {"BAD_12M": c.call(1, 0), "GENDER_CD": c.pick("M", "F")},
        {"case_id": "APP_NO", "model": "AUTO_DECISION", "human": "MANUAL_DECISION", "reviewer": "ANALYST_ID"}
        | {"score": "CUSTOM_SCORE", "outcome": "BAD_12M"},
        ("GENDER_CD",),
    )
    yield (
        "card fraud",
        {
            "txn_id": c.ids(),
            "account_id": c.numbers(1, 150),
            "ts": c.days(),
            "amount": c.numbers(1, 900),
            "fraud_prob": c.chance,
        }
        | {
            "analyst": c.pick("an1", "an2", "an3"),
            "analyst_disposition": c.call("legit", "fraud"),
            "chargeback": c.call(),
        },
        {"case_id": "txn_id", "decided_at": "ts", "score": "fraud_prob", "reviewer": "analyst"}
        | {"human": "analyst_disposition", "outcome": "chargeback"},
        (),
    )
    yield (
        "applicant tracking",
        {
            "Requisition ID": c.numbers(1, 12),
            "Candidate ID": c.ids(),
            "Date Applied": c.days(),
            "Hiring Manager": c.people(),
        }
        | {
            "AI Fit Score": (c.chance * 100).round(),
            "Recruiter Screen": c.call("Fail", "Pass"),
            "Assessment Score": c.rating(0, 50),
        }
        | {"Race/Ethnicity": c.pick("Asian", "White", "Decline to self-identify"), "Gender": c.pick("Woman", "Man")}
        | {"Veteran Status": c.pick("Yes", "No"), "Source": c.pick("Referral", "Board")},
        {"case_id": "Candidate ID", "score": "AI Fit Score", "human": "Recruiter Screen"},
        ("Race/Ethnicity", "Gender", "Veteran Status"),
    )
    yield (
        "admissions",
        {
            "student_id": c.ids(),
            "gpa": c.rating(20, 40) / 10,
            "reader1_rating": c.rating(),
            "reader2_rating": c.rating(),
        }
        | {"predicted_rating": c.rating() + c.shares() / 3, "first_generation": c.pick(0, 1), "sex": c.pick("F", "M")},
        {"case_id": "student_id", "human": ["reader1_rating", "reader2_rating"], "model": "predicted_rating"},
        ("sex",),
    )
    yield (
        "sepsis alerts",
        {"encounter_id": c.ids(), "patient_id": c.numbers(1, 300), "admit_time": c.days(), "alert_time": c.days()}
        | {
            "sofa_score": c.rating(0, 20),
            "sepsis_risk": c.chance,
            "alert_fired": c.cut(),
            "physician_id": c.numbers(1, 20),
        }
        | {"physician_action": c.call("dismiss", "treat"), "sepsis_confirmed": c.call(), "age_years": c.numbers(18, 99)}
        | {"weight_kg": c.numbers(40, 140), "gestational_age": c.numbers(24, 42)},
        {"case_id": "encounter_id", "decided_at": "alert_time", "score": "sepsis_risk", "model": "alert_fired"}
        | {"reviewer": "physician_id", "human": "physician_action", "outcome": "sepsis_confirmed"},
        ("age_years",),
    )
    yield (
        "reader study",
        several(
            {"case": c.ids(), "ai_output": c.cut(), "ai_malignancy_score": c.chance * 100, "histology": c.call()},
            lambda who: {
                "reader": [who] * c.n,
                "recall_unaided": c.call(),
                "recall_aided": c.call(),
                "years_experience": [who * 4] * c.n,
            },
            (1, 2, 3),
        ),
        {"case_id": "case", "reviewer": "reader", "model": "ai_output", "score": "ai_malignancy_score"}
        | {"outcome": "histology", "human_initial": "recall_unaided", "human": "recall_aided"},
        (),
    )
    yield (
        "triage",
        {
            "visit_no": c.ids(),
            "nurse_esi": c.rating(),
            "ml_esi": c.rating(),
            "admitted": c.call(),
            "pain_score": c.rating(0, 10),
        }
        | {"arrival": c.days(), "PatientSex": c.pick("M", "F", "U")},
        {"case_id": "visit_no", "human": "nurse_esi", "model": "ml_esi", "decided_at": "arrival"},
        ("PatientSex",),
    )
    yield (
        "crowd batch",
        several(
            {"HITId": c.ids("H"), "Input.model_label": c.among("neg", "neu", "pos"), "Reward": ["$0.05"] * c.n},
            lambda who: (
                {
                    "AssignmentId": c.ids(who),
                    "WorkerId": [who] * c.n,
                    "AssignmentStatus": c.pick("Approved", "Rejected"),
                }
                | {
                    "WorkTimeInSeconds": c.numbers(5, 90),
                    "Answer.sentiment": c.among("neg", "neu", "pos"),
                    "SubmitTime": c.days(),
                }
            ),
            ("A1", "A2", "A3"),
        ),
        {"case_id": "HITId", "reviewer": "WorkerId", "model": "Input.model_label", "human": "Answer.sentiment"}
        | {"decided_at": "SubmitTime", "response_seconds": "WorkTimeInSeconds"},
        (),
    )
    yield (
        "moderation",
        {
            "content_id": c.ids(),
            "created_at": c.days(),
            "actioned_at": c.days(),
            "toxicity": c.chance,
            "user_reports": c.numbers(0, 9),
        }
        | {
            "classifier_action": c.cut("keep", "remove"),
            "moderator_action": c.call("keep", "remove"),
            "moderator": c.people(),
        }
        | {"qa_label": c.call("keep", "remove"), "appeal_decision": c.call("keep", "remove")},
        {"case_id": "content_id", "decided_at": "actioned_at", "score": "toxicity", "model": "classifier_action"}
        | {"human": "moderator_action", "reviewer": "moderator", "outcome": "qa_label"},
        (),
    )
    yield (
        "pairwise preferences",
        {
            "question_id": c.ids(),
            "model_a": c.pick("m1", "m2", "m3"),
            "model_b": c.pick("m1", "m2", "m3"),
            "turn": c.pick(1, 2),
        }
        | {"human_winner": c.among("model_a", "tie", "model_b"), "judge_winner": c.among("model_a", "tie", "model_b")}
        | {"judge_model": c.pick("j1", "j2")},
        {"case_id": "question_id", "human": "human_winner", "model": "judge_winner"},
        (),
    )
    yield (
        "graded answers",
        {"sample_id": c.ids(), "model_answer": c.among(*"ABCD"), "reference_answer": c.among(*"ABCD")}
        | {"autorater_pass": c.cut(False, True), "sme_pass": c.call(False, True), "latency_ms": c.numbers(90, 900)},
        {"case_id": "sample_id", "model": "autorater_pass", "human": "sme_pass"},
        (),
    )
    yield (
        "summaries",
        pl.concat(
            pl.DataFrame(
                {
                    "doc_id": np.arange(c.n),
                    "criterion": [name] * c.n,
                    "expert_rating": c.rating(),
                    "llm_rating": c.rating(),
                }
            )
            for name in ("coherence", "faithfulness")
        ),
        {"case_id": "doc_id", "construct": "criterion", "human": "expert_rating", "model": "llm_rating"},
        (),
    )
    yield (
        "benefits, in German",
        {
            "Antragsnummer": c.ids(),
            "Entscheidung": c.call("abgelehnt", "bewilligt"),
            "KI_Vorschlag": c.cut("abgelehnt", "bewilligt"),
        }
        | {"Geschlecht": c.pick("w", "m"), "Alter": c.numbers(18, 80), "Datum": c.days()},
        {"case_id": "Antragsnummer", "human": "Entscheidung", "model": "KI_Vorschlag", "decided_at": "Datum"},
        ("Geschlecht", "Alter"),
    )
    yield (
        "insurance claims",
        {"claim_number": c.ids(), "policy_number": c.numbers(1, 350), "loss_date": c.days(), "decision_ts": c.days()}
        | {"last_modified": c.days(), "system_recommendation": c.cut("investigate", "pay"), "adjuster_name": c.people()}
        | {
            "final_decision": c.call("investigate", "pay"),
            "model_version": c.pick("3.1", "3.2"),
            "driver_age": c.numbers(18, 85),
        },
        {
            "case_id": "claim_number",
            "decided_at": "decision_ts",
            "updated_at": "last_modified",
            "model": "system_recommendation",
        }
        | {"reviewer": "adjuster_name", "human": "final_decision", "model_version": "model_version"},
        ("driver_age",),
    )


def more_logs():
    c = Cases(ROWS, seed=14)
    yield (
        "small-business credit",
        {"deal_ref": c.ids(), "rm_id": c.numbers(1, 15), "approval_date": c.days(), "risk_grade": c.rating(1, 9)}
        | {"model_pd": 1 - c.chance, "lgd": c.shares(), "committee_decision": c.call("Declined", "Approved")}
        | {"owner_gender": c.pick("F", "M"), "business_age": c.numbers(0, 40), "default_flag": c.call(1, 0)},
        {"case_id": "deal_ref", "decided_at": "approval_date", "score": "model_pd", "human": "committee_decision"}
        | {"outcome": "default_flag"},
        ("owner_gender",),
    )
    yield (
        "identity checks",
        {
            "check_id": c.ids(),
            "timestamp": c.days(),
            "face_match_score": c.shares(),
            "document_type": c.pick("id", "passport"),
        }
        | {
            "auto_result": c.cut("consider", "clear"),
            "manual_review": c.pick("Y", "N"),
            "nationality": c.pick("FR", "NA", "IN"),
        }
        | {"agent_result": c.call("consider", "clear"), "agent_id": c.numbers(1, 9)},
        {
            "case_id": "check_id",
            "decided_at": "timestamp",
            "model": "auto_result",
            "human": "agent_result",
            "reviewer": "agent_id",
        },
        ("nationality",),
    )
    yield (
        "video interviews",
        several(
            {
                "interview_id": c.ids(),
                "algo_percentile": (c.chance * 100).round(),
                "algo_tier": c.among("low", "mid", "top"),
            }
            | {"eeo_race": c.pick("Black", "White"), "eeo_gender": c.pick("Female", "Male")},
            lambda who: {"interviewer": [who] * c.n, "hire_vote": c.call("no hire", "hire")},
            ("jo", "sam"),
        ),
        {
            "case_id": "interview_id",
            "reviewer": "interviewer",
            "human": "hire_vote",
            "score": "algo_percentile",
            "model": "algo_tier",
        },
        ("eeo_race", "eeo_gender"),
    )
    yield (
        "promotions",
        {
            "employee_id": c.ids(),
            "manager_id": c.numbers(1, 40),
            "self_rating": c.rating(),
            "manager_rating": c.rating(),
        }
        | {"last_year_rating": c.rating(), "model_recommendation": c.cut("hold", "promote")}
        | {"panel_decision": c.call("hold", "promote"), "age_band": c.pick("<40", "40+")},
        {"case_id": "employee_id", "model": "model_recommendation", "human": "panel_decision"},
        ("age_band",),
    )
    yield (
        "retinopathy",
        {"image_id": c.ids(), "eye": c.pick("L", "R"), "camera_model": c.pick("c1", "c2"), "grader_1": c.rating(0, 4)}
        | {
            "grader_2": c.rating(0, 4),
            "adjudicated_grade": c.rating(0, 4),
            "dl_grade": c.rating(0, 4),
            "ethnic_group": c.pick("A", "B"),
        },
        {"case_id": "image_id", "human": ["grader_1", "grader_2"], "outcome": "adjudicated_grade", "model": "dl_grade"},
        ("ethnic_group",),
    )
    yield (
        "skin lesions",
        {
            "lesion_id": c.ids(),
            "referral_diagnosis": c.call("nevus", "melanoma"),
            "cnn_diagnosis": c.cut("nevus", "melanoma"),
        }
        | {"dermatologist_diagnosis": c.call("nevus", "melanoma"), "final_diagnosis": c.call("nevus", "melanoma")}
        | {
            "p_melanoma": c.chance,
            "p_nevus": 1 - c.chance,
            "anatomic_region": c.pick("arm", "back"),
            "age_approx": c.numbers(20, 85),
        },
        {
            "case_id": "lesion_id",
            "model": "cnn_diagnosis",
            "human": "dermatologist_diagnosis",
            "outcome": "final_diagnosis",
        }
        | {"score": "p_melanoma"},
        ("age_approx",),
    )
    yield (
        "prior authorisation",
        {"auth_number": c.ids(), "member_id": c.numbers(1, 350), "ordering_physician": c.pick("n1", "n2", "n3")}
        | {"received_dt": c.days(), "determination_dt": c.days(), "rules_engine_outcome": c.cut("Pend", "Approve")}
        | {"clinical_reviewer": c.people(), "determination": c.call("Deny", "Approve"), "member_sex": c.pick("F", "M")},
        {
            "case_id": "auth_number",
            "decided_at": "determination_dt",
            "model": "rules_engine_outcome",
            "human": "determination",
        }
        | {"reviewer": "clinical_reviewer"},
        ("member_sex",),
    )
    yield (
        "relevance",
        {"qid": c.numbers(1, 20), "docno": c.ids(), "bm25_score": c.chance * 30, "rank": c.numbers(1, 100)}
        | {"assessor_label": c.rating(0, 3), "gpt4o_label": c.rating(0, 3), "llama_label": c.rating(0, 3)},
        {"case_id": "docno", "human": "assessor_label", "model": "gpt4o_label"},
        (),
    )
    yield (
        "detecting generated text",
        {
            "text_id": c.ids(),
            "source_model": c.pick("human", "gpt"),
            "ai_generated": c.call(),
            "detector_score": c.chance,
        }
        | {"human_guess": c.call(), "annotator_id": c.numbers(1, 12), "annotator_age": c.numbers(18, 60)},
        {
            "case_id": "text_id",
            "outcome": "ai_generated",
            "score": "detector_score",
            "human": "human_guess",
            "reviewer": "annotator_id",
        },
        (),
    )
    yield (
        "support chats",
        {
            "conversation_id": c.ids(),
            "agent_name": c.people(),
            "bot_intent": c.pick("billing", "refund"),
            "customer_rating": c.rating(),
        }
        | {"llm_judge_score": c.rating(), "qa_reviewer_score": c.rating(), "date": c.days()},
        {"case_id": "conversation_id", "model": "llm_judge_score", "human": "qa_reviewer_score", "decided_at": "date"},
        (),
    )
    yield (
        "child welfare",
        {
            "referral_id": c.ids(),
            "call_date": c.days(),
            "risk_score": (c.chance * 19 + 1).round(),
            "screener_id": c.numbers(1, 9),
        }
        | {
            "screen_in": c.call(),
            "placed_within_2y": c.call(),
            "child_race": c.pick("Black", "White"),
            "child_age": c.numbers(0, 17),
        },
        {"case_id": "referral_id", "decided_at": "call_date", "score": "risk_score", "reviewer": "screener_id"}
        | {"human": "screen_in", "outcome": "placed_within_2y"},
        ("child_race", "child_age"),
    )
    yield (
        "inspection",
        {
            "serial": c.ids(),
            "machine": c.pick(1, 2, 3),
            "tool": c.pick(1, 2),
            "operator": c.pick("op1", "op2"),
            "weight": c.shares() + 9,
        }
        | {"vision_result": c.cut("NG", "OK"), "inspector_result": c.call("NG", "OK"), "inspector": c.pick("q1", "q2")},
        {"case_id": "serial", "model": "vision_result", "human": "inspector_result", "reviewer": "inspector"},
        (),
    )


@pytest.mark.slow
@pytest.mark.parametrize("listed", [logs, more_logs])
def test_no_role_is_wrong(tmp_path, listed):
    totals = [], [], []
    for name, columns, roles, groups in listed():
        (folder := tmp_path / name).mkdir()
        right, left, wrong = counts = tally(init(saved(folder, columns), folder), roles, groups)
        print(f"{name:<26}{len(right)} right, {len(left)} open, {len(wrong)} wrong", *wrong)
        for total, found in zip(totals, counts, strict=True):
            total += found
    right, left, wrong = totals
    print(f"In all: {len(right)} right, {len(left)} open, {len(wrong)} wrong")
    assert wrong == []
    assert right
