import pytest

from support.judgements import analyse_rows, figure, make_design


def lending(unseen_disagreements, **changes):
    """Outcomes exist only for the 500 approvals, where the model is right 100 times more often."""
    return analyse_rows(
        make_design(2, **changes),
        f"""
        g0 | human | model | outcome | times
        0  | 1     | 1     | 1       | 350
        1  | 1     | 0     | 0       | 125
        1  | 1     | 0     | 1       | 25
        0  | 0     | 1     |         | {unseen_disagreements}
        1  | 0     | 0     |         | {500 - unseen_disagreements}
        """,
    )


@pytest.mark.parametrize(("declared", "selection"), [((1,), "declared"), ((), "detected")])
def test_figures_that_only_reflect_the_selection_are_undefined(declared, selection):
    result = lending(200, outcome_observed_when=declared)
    assert result.selection == selection
    artefacts = [figure(result, metric, "human") for metric in ("tpr", "tnr", "fpr", "fnr")]
    artefacts += [figure(result, "tpr_gap", "human", "a"), figure(result, "empathy_index", attribute="a")]
    for row in [*artefacts, figure(result, "empathic_divergence"), figure(result, "empathy_index")]:
        assert (row["value"], row["ci_low"], row["verdict"], row["status"]) == (None, None, None, "undefined")
        assert 'decision was "c1"' in row["reason"]
    assert figure(result, "tpr", "model")["value"] == 350 / 375
    assert figure(result, "tpr", "model")["observed_only"]
    assert not figure(result, "agreement")["observed_only"]


def test_unseen_disagreements_can_overturn_a_clear_lead():
    result = lending(200)
    assert [figure(result, f"accuracy_difference_{end}")["value"] for end in ("min", "max")] == [-0.1, 0.3]
    row = figure(result, "accuracy_difference")
    assert row["ci_low"] > 0
    assert row["verdict"] == "inconclusive"
    assert "will not decide it" in row["reason"]


@pytest.mark.parametrize(("unseen", "verdict"), [(20, "model_better"), (90, "inconclusive")])
def test_the_bounds_decide_only_beyond_their_sampling_error(unseen, verdict):
    row = figure(lending(unseen), "accuracy_difference")
    assert (row["verdict"], row["reason"]) == (verdict, None)


@pytest.mark.parametrize(("missing", "selection"), [(210, None), (500, "detected")])
def test_selection_is_detected_only_when_coverage_differs_clearly(missing, selection):
    result = analyse_rows(
        make_design(),
        f"""
        human | model | outcome | times
        1     | 1     | 1       | 800
        1     | 1     |         | 200
        0     | 1     | 0       | {1000 - missing}
        0     | 1     |         | {missing}
        """,
    )
    assert result.selection == selection
    assert figure(result, "tpr", "human")["value"] == 1
    assert ("accuracy_difference_min" in result.figures["metric"]) == bool(selection)
