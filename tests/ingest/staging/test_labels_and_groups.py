"""Labels, groups and scores as logs really hold them."""

import html

import polars as pl
import pytest

from empath_audit import DataError, SettingsError, audit
from support.logs import audit_text, figure, group_sizes, settings


def rows(**columns):
    """A log in which both approve, with these further columns."""
    n = len(next(iter(columns.values())))
    return pl.DataFrame({"human": ["approve"] * n, "model": ["approve"] * n} | columns)


def test_blank_attribute_is_a_counted_group_and_na_is_a_name():
    log = rows(country=["NA", "NA", "None", "", None, "  ", "DE"])
    metrics = audit(log, settings(groups=["country"])).metrics
    assert group_sizes(metrics, "country") == {"DE": 1, "NA": 2, "None": 1, "(unknown)": 3}


def test_groups_can_be_declared_missing_or_merged():
    spec = {"name": "sex", "missing": ["NA"], "values": {"1": "Female", "F": "Female"}}
    metrics = audit(rows(sex=["NA", "1.0", "f", "female", "M"]), settings(groups={"sex": spec})).metrics
    assert group_sizes(metrics, "sex") == {"Female": 3, "M": 1, "(unknown)": 1}


def test_groups_that_differ_in_a_curled_quote_or_a_long_dash_are_told_until_merged(tmp_path):
    log, names = rows(g=["d'Or", "d’Or", "18-24", "18–24", "25-44"]), {"d’Or": "d'Or", "18–24": "18-24"}
    told = html.unescape(audit(log, settings(groups=["g"])).write(tmp_path).read_text())
    assert "“18-24” and “18–24” of g differ only" in told and "“d'Or” and “d’Or”" in told
    merged = audit(log, settings(groups={"g": {"values": names}}))
    assert group_sizes(merged.metrics, "g") == {"18-24": 2, "25-44": 1, "d'Or": 2}
    assert "differ only" not in merged.write(tmp_path).read_text()


@pytest.mark.parametrize("listing", [{"missing": ["Don't know"]}, {"values": {"Don't know": "Other"}}])
def test_a_look_alike_of_a_name_in_the_settings_is_told(listing):
    [doubt] = audit(rows(g=["Don’t know", "F"]), settings(groups={"g": listing})).warnings
    assert "“Don’t know” and “Don't know” of g differ only" in doubt


def test_a_full_stop_or_wide_letters_that_split_a_group_are_told():
    [doubt] = audit(rows(g=["Female", "Female.", "Ｆｅｍａｌｅ", "Male", "."]), settings(groups=["g"])).warnings
    assert "“Female”, “Female.” and “Ｆｅｍａｌｅ” of g differ only" in doubt


def test_groups_that_the_settings_swap_are_no_look_alikes():
    assert not audit(rows(g=["1", "2"]), settings(groups={"g": {"values": {"1": "2", "2": "1"}}})).warnings


def test_a_collation_in_the_query_loses_no_value():
    query = {"decisions": {"query": "select * replace (g collate nocase as g) from log"}}
    metrics = audit(rows(g=["f", "F", "F", "M"]), settings(groups=["g"], sources=query)).metrics
    assert {group.upper(): n for group, n in group_sizes(metrics, "g").items()} == {"F": 3, "M": 1}


def test_nan_in_a_parquet_column_of_groups_or_labels_is_missing(tmp_path):
    codes = [1.0, 0.0, float("nan"), 1.0] * 500
    pl.DataFrame({"human": codes, "g": codes}).write_parquet(tmp_path / "log.parquet")
    given = {"system": "s", "columns": {"human": "human"}, "groups": ["g"]}
    rate = figure(audit(tmp_path / "log.parquet", given).metrics, "selection_rate", "human")
    assert (rate["n"], rate["value"]) == (1500, pytest.approx(2 / 3))


def test_spellings_are_one_group_shown_in_the_commonest():
    log = rows(g=["Female", "Female ", "female ", "FEMALE", "Qu\u00e9bec", "Que\u0301bec"])
    assert group_sizes(audit(log, settings(groups=["g"])).metrics, "g") == {"Female": 4, "Qu\u00e9bec": 2}


def test_sex_column_of_only_f_stays_text(tmp_path):
    result = audit_text(tmp_path, "human,model,sex\napprove,approve,F\napprove,decline,F\n", groups=["sex"])
    assert group_sizes(result.metrics, "sex") == {"F": 2}


def test_a_band_starts_at_its_edge():
    log = rows(age=["24.9", "25", "44", "45", "NA", "70"])
    metrics = audit(log, settings(groups={"age": {"bins": [25, 45]}})).metrics
    assert group_sizes(metrics, "age") == {"under 25": 1, "25 to under 45": 2, "45 and over": 2, "(unknown)": 1}


def test_id_column_as_a_group_is_refused_with_bins_suggested():
    with pytest.raises(SettingsError, match=r"groups\.who.*more than 300 groups.*bins"):
        audit(rows(who=[f"person-{i}" for i in range(301)]), settings(groups=["who"]))


def test_missing_words_are_missing_and_never_a_decision(tmp_path):
    text = "human,score\napprove,0.9\nNA,0.9\nnull,0.1\napprove,NaN\ndecline,NA\n"
    result = audit_text(tmp_path, text, {"model": None, "score": {"name": "score", "at_least": 0.5}})
    assert figure(result.metrics, "selection_rate", "human")["n"] == 3
    model = figure(result.metrics, "selection_rate", "model")
    assert (model["events"], model["n"]) == (2, 3)
    assert figure(result.metrics, "agreement", "pair")["n"] == 1


def test_a_declared_class_named_none_is_a_class(tmp_path):
    text = "human,model\nNone,None\nMild,None\n"
    result = audit_text(tmp_path, text, classes=["None", "Mild"], positive="Mild", favourable=None)
    assert figure(result.metrics, "agreement", "pair")["value"] == 0.5


@pytest.mark.parametrize(
    ("no", "yes", "values"),
    [
        ("0", "1", {}),
        ("0.0", "1.0", {}),
        ("FALSE", "TRUE", {}),
        (False, True, {}),
        (0.0, 1.0, {}),
        ("No", " yes", {}),
        ("-1", "1", {"-1": 0, "1": 1}),
        ("1", "2", {1: 0, 2: 1}),
        ("Rejected", "ACCEPTED", {"rejected": "no", "accepted": "yes"}),
    ],
)
def test_label_spellings_give_the_same_figures(no, yes, values):
    log = pl.DataFrame({"human": [yes, yes, yes, no], "model": [yes, no, no, no]})
    columns = {role: {"name": role, "values": values} for role in ("human", "model")}
    metrics = audit(log, {"system": "s", "columns": columns}).metrics
    assert [figure(metrics, "selection_rate", who)["value"] for who in ("human", "model")] == [0.75, 0.25]


def test_recoded_labels_do_not_let_a_stray_class_name_pass():
    log = pl.DataFrame({"human": ["1", "2", "0"]})
    with pytest.raises(DataError, match="human holds '0'"):
        audit(log, {"system": "s", "columns": {"human": {"name": "human", "values": {1: 0, 2: 1}}}})


def test_undeclared_label_is_quarantined_and_named(tmp_path):
    text = "human,model,sex\napprove,approve,M\n\nMaybe,approve,F\napprove,decline,F\n"
    result = audit_text(tmp_path, text, groups=["sex"], max_bad_share=0.5)
    [(_, row, line, reason)] = result.quarantine.rows()
    assert (row, line, reason) == (2, 4, "human holds 'maybe', which is not a declared class")
    assert (result.rows["accepted"], result.rows["quarantined"]) == (2, 1)


def test_free_text_mapped_as_a_decision_is_not_quoted():
    log = pl.DataFrame({"human": [f"Ms Secret{i} was declined" for i in range(40)], "model": ["approve"] * 40})
    with pytest.raises(DataError, match="not a declared class") as raised:
        audit(log, settings())
    assert "secret" not in str(raised.value).lower()


@pytest.mark.parametrize(("rule", "selected"), [("at_least", 2), ("above", 1)])
def test_score_at_the_threshold(rule, selected):
    log = pl.DataFrame({"p": [0.3, 0.7, 0.9]}, {"p": pl.Float32})
    result = audit(log, settings({"human": None, "model": None, "score": {"name": "p", rule: 0.7}}))
    assert figure(result.metrics, "selection_rate", "model")["events"] == selected


def test_only_scores_outside_the_range_are_quarantined():
    log = rows(p=["0", "1", "0.5", "1.0000001", "-3", "high", None])
    result = audit(log, settings({"score": {"name": "p", "range": [0, 1]}}, max_bad_share=1))
    assert result.quarantine.select("row", "reason").rows() == [
        (4, "score is outside its declared range"),
        (5, "score is outside its declared range"),
        (6, "score is not a readable number"),
    ]


@pytest.mark.parametrize(
    ("scale", "declared", "brier"),
    [(1, {}, 0.1), (100, {"range": [0, 100]}, 0.1), (10, {}, None), (1, {"probability": False}, None)],
)
def test_only_a_probability_is_calibrated(scale, declared, brier):
    log = rows(p=[0.8 * scale, 0.4 * scale], outcome=["approve", "decline"])
    metrics = audit(log, settings({"outcome": "outcome", "score": {"name": "p", **declared}})).metrics
    assert metrics.filter(metric="brier")["value"].to_list() == ([pytest.approx(brier)] if brier else [])


def test_outcomes_of_unobserved_decisions_count_as_unknown(tmp_path):
    text = "human,model,outcome\napprove,approve,approve\ndecline,approve,decline\n"
    result = audit_text(tmp_path, text, {"outcome": "outcome"}, outcome_observed_when="approve")
    accuracy = figure(result.metrics, "accuracy", "model")
    assert (accuracy["value"], accuracy["n"], accuracy["observed_only"]) == (1, 1, True)


def test_hostile_names_stay_text_everywhere(tmp_path):
    name, groups = 'a"; drop table loads; --', ["<script>alert(1)</script>", "=1+1", "#set", "it's", "-1"]
    result = audit(rows(**{name: groups}), settings(groups={"g": name}))
    assert set(group_sizes(result.metrics, "g")) == set(groups)
    report = result.write(tmp_path)
    assert "<script" not in report.read_text()
    assert {"'=1+1", "-1"} <= set(pl.read_csv(tmp_path / "metrics.csv", infer_schema=False)["group"])
    assert "=1+1" in pl.read_parquet(tmp_path / "metrics.parquet")["group"]
