"""The weight of advice and Krippendorff's alpha, on logs that can be worked out by hand."""

import pytest

from support.logs import audit_text, figure


def test_the_weight_of_advice_is_the_share_of_the_way_that_people_move(tmp_path):
    log = """
        first,final,p,human,model
        0.2,0.4,0.6,decline,approve
        0.8,0.7,0.4,approve,decline
        0.2,0.9,0.6,approve,approve
        0.2,0.1,0.6,decline,approve
        0.6,0.9,0.6,approve,approve
        0.2,,0.6,decline,approve
    """
    scores = {"human_initial_score": "first", "human_score": "final", "score": "p"}
    weight = figure(audit_text(tmp_path, log, scores).metrics, "weight_of_advice", "pair")
    # Past the advice counts as 1 and away from it as 0. The last two rows have no way to go, or no final score.
    assert (weight["value"], weight["n"]) == (pytest.approx((0.5 + 0.25 + 1 + 0) / 4), 4)


def test_alpha_counts_only_the_cases_that_several_people_judged(tmp_path):
    log = """
        id,who,human
        1,a,approve
        1,b,approve
        2,a,approve
        2,b,approve
        3,a,decline
        3,b,decline
        4,a,approve
        4,b,decline
        5,a,decline
    """
    result = audit_text(tmp_path, log, {"case_id": "id", "reviewer": "who", "model": None}, key=["case_id", "reviewer"])
    alpha = figure(result.metrics, "krippendorff_alpha", "human")
    # One pair disagrees, among 8 decisions of which 5 approve and 3 decline.
    assert (alpha["value"], alpha["n"]) == (pytest.approx(1 - (8 - 1) * 1 / (5 * 3)), 8)
