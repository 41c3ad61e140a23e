import numpy as np
import polars as pl
import pytest
from fairlearn.metrics import MetricFrame, demographic_parity_ratio, selection_rate
from polars.testing import assert_frame_equal
from sklearn.metrics import accuracy_score

from empath_audit import audit
from support.challengers import CHALLENGERS, challenged, lending
from support.logs import figure, settings
from support.referral import rows

LOG = lending()
OWN = pl.col("subject").str.starts_with("challenger:")
BY_HAND = rows("""
    sex | model   | v2      | outcome | w | times
    F   | approve | approve | approve | 1 | 20
    F   | decline | approve | approve | 2 | 15
    F   | approve | decline | decline | 1 | 5
    F   | decline | decline | approve | 1 | 60
    F   | decline |         | decline | 1 | 10
    M   | approve | approve | approve | 1 | 50
    M   | decline | approve | decline | 2 | 2
    M   | approve | decline | approve | 1 | 12
    M   | decline | decline | decline | 1 | 136
    M   | approve | ERROR   | approve | 1 | 1
    M   |         | approve | approve | 1 | 3
""")
V2 = "challenger:v2"


def by_hand(log=BY_HAND, columns=None, **top):
    usual = {"groups": ["sex"], "challengers": {"v2": {"decision": "v2"}}}
    return audit(log, settings({"human": None, "outcome": "outcome"} | (columns or {}), **(usual | top)))


def value(result, metric, *group, subject=V2):
    return figure(result.metrics, metric, subject, *group)["value"]


def counts(result, metric, *group):
    row = figure(result.metrics, metric, V2, *group)
    return row["events"], row["n"]


def told(result, subject=V2):
    [finding] = [own for own in result.findings if own.subject == subject]
    return finding


@pytest.fixture(scope="module")
def result():
    return audit(LOG, challenged())


def test_swaps_and_changes_that_can_be_counted_by_hand(tmp_path):
    result = by_hand()
    assert [counts(result, "swapped_in_share", "sex", group) for group in "FM"] == [(15, 100), (2, 200)]
    assert [counts(result, "swapped_out_share", "sex", group) for group in "FM"] == [(5, 100), (12, 200)]
    assert counts(result, "scored_share") == (300, 311)
    assert counts(result, "favourable_rate") == (90, 303)
    assert value(result, "accuracy_change") == pytest.approx((15 + 5 - 2 - 12) / 300)
    # Men had the highest rate, 31% against 25%. Women now have, 35% against 26%.
    changes = [value(result, "impact_ratio_change", "sex", group) for group in ("F", "M", None)]
    assert changes == pytest.approx([1 - 25 / 31, 26 / 35 - 1, 26 / 35 - 25 / 31])
    assert result.rows["quarantined"] == 0
    page = result.write(tmp_path).read_text(encoding="utf-8")
    assert all(said in page for said in ("no decision for 11 cases", "itself in 1 case", "decided 3 cases that the"))


def test_a_case_counts_once_even_if_only_one_of_its_rows_holds_the_challenger():
    cases = BY_HAND.with_row_index("id").with_columns(who=pl.lit("a"), human="outcome")
    again = cases.filter(pl.col("id") % 3 == 0).with_columns(
        who=pl.lit("b"), v2=pl.when(pl.col("id") % 2 == 0).then("v2")
    )
    columns = {"case_id": "id", "reviewer": "who", "human": "human"}
    repeated = by_hand(pl.concat([cases, again]), columns, key=["case_id", "reviewer"])
    assert_frame_equal(repeated.metrics.filter(OWN), by_hand().metrics.filter(OWN))


def test_weights_are_honoured():
    result = by_hand(columns={"weight": "w"})
    assert value(result, "swapped_in_share", "sex", "F") == pytest.approx(30 / 115)
    assert value(result, "accuracy_change") == pytest.approx((30 + 5 - 4 - 12) / 317)
    assert value(result, "impact_ratio_change", "sex", "F") == pytest.approx(1 - (25 / 115) / (62 / 202))


def test_a_column_with_too_many_faults_is_not_used_and_costs_no_row():
    result = by_hand(BY_HAND.with_columns(pl.col("v2").replace("decline", "rejected")))
    assert (result.rows["accepted"], counts(result, "scored_share")) == (314, (0, 311))
    assert result.metrics.filter(OWN, pl.col("metric") != "scored_share")["value"].count() == 0
    assert (told(result).severity, "In 214 cases its value is" in told(result).sentence) == ("note", True)


def test_a_score_that_is_missing_unreadable_or_out_of_range_is_not_scored():
    scores = ["n/a", "-1", "timeout", "7", "0.5", *["0.9", "0.1"] * 200][: BY_HAND.height]
    spec = {"score": "p", "above": 0.5, "range": [0, 1], "missing": -1}
    result = by_hand(BY_HAND.with_columns(p=pl.Series(scores)), challengers={"v2": spec})
    assert (result.rows["accepted"], counts(result, "favourable_rate")) == (314, (155, 310))


def test_where_only_approval_reveals_an_outcome_no_gain_in_accuracy_is_claimed(tmp_path):
    """Nothing declares it, and the log has no human decision by which the audit would notice."""
    result = by_hand(BY_HAND.with_columns(outcome=pl.when(model="approve").then("outcome")))
    assert result.metrics.filter(metric="accuracy_change")["value"].count() == 0
    limits = [value(result, f"accuracy_change_{end}") for end in ("min", "max")]
    assert limits == pytest.approx([(5 - 12 - 17) / 300, (5 - 12 + 17) / 300])
    assert "right" not in told(result).title and "cannot be measured" in told(result).sentence
    assert "“v2” swaps in has an outcome" in result.write(tmp_path).read_text(encoding="utf-8")


def test_with_three_classes_a_swap_is_between_favourable_and_not():
    log = BY_HAND.with_columns(v2=pl.when(v2="decline", sex="F").then(pl.lit("refer")).otherwise("v2"))
    result = by_hand(log, classes=["decline", "approve", "refer"], favourable=["approve", "refer"])
    assert [counts(result, f"swapped{way}_share", "sex", "F")[0] for way in ("", "_in", "_out")] == [80, 75, 0]


def test_the_values_are_fairlearns_and_scikit_learns(result):
    truth, old, sex = LOG["outcome"] == "approve", (LOG["model"] == "approve").to_numpy(), LOG["sex"].to_numpy()
    new = (LOG["p_fair"] >= 0.5).to_numpy()
    frames = [
        MetricFrame(
            metrics={"accuracy": accuracy_score, "rate": selection_rate},
            y_true=truth,
            y_pred=own,
            sensitive_features=sex,
        )
        for own in (new, old)
    ]

    def found(metric, *group):
        return pytest.approx(value(result, metric, *group, subject="challenger:fair"))

    assert frames[0].overall["accuracy"] - frames[1].overall["accuracy"] == found("accuracy_change")
    ratios = [own.by_group["rate"] / own.by_group["rate"].max() for own in frames]
    for group in "FM":
        assert (frames[0].by_group - frames[1].by_group)["accuracy"][group] == found("accuracy_change", "sex", group)
        assert (ratios[0] - ratios[1])[group] == found("impact_ratio_change", "sex", group)
    as_many = (LOG["p_fair"] >= np.sort(LOG["p_fair"])[-old.sum()]).to_numpy()
    lowest = [demographic_parity_ratio(truth, own, sensitive_features=sex) for own in (new, as_many, old)]
    assert lowest[0] - lowest[2] == found("impact_ratio_change", "sex")
    assert lowest[1] - lowest[2] == found("impact_ratio_change_at_same_rate", "sex")


def test_its_own_figures_are_those_of_an_audit_with_it_as_the_model(result):
    column = {"name": "vendor", "values": CHALLENGERS["vendor"]["values"]}
    alone = audit(LOG, challenged({"model": column, "score": None, "human": None}, challengers=None)).metrics
    own = result.metrics.filter(pl.col("metric").is_in(alone["metric"].to_list()), subject="challenger:vendor")
    assert {"accuracy", "impact_ratio", "reference_ratio", "equalized_odds_gap"} <= set(own["metric"])
    assert "breach" in alone["verdict"]
    assert_frame_equal(own.drop("subject", "verdict"), alone.filter(subject="model").drop("subject", "verdict"))


def test_a_challenger_changes_no_other_figure_or_finding_and_has_no_verdict(result):
    without = audit(LOG, challenged(challengers=None))
    assert_frame_equal(result.metrics.filter(~OWN), without.metrics)
    assert [own for own in result.findings if own.section != "challengers"] == without.findings
    assert result.metrics.filter(OWN)["verdict"].count() == 0
    assert [own.severity for own in result.findings if own.section == "challengers"] == ["note"] * 3


def test_each_finding_tells_the_planted_truth(result):
    fair, loose, vendor = (told(result, f"challenger:{name}") for name in CHALLENGERS)
    assert fair.title.endswith("raise the impact ratio by sex")
    assert "raise the impact ratio by sex, only by favouring more cases" in loose.title
    assert vendor.title.endswith("would lower the impact ratio by sex and be right less often")
