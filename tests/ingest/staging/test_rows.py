"""Every row read is accepted, a duplicate, filtered or quarantined."""

import json

import polars as pl
import pytest

from empath_audit import DataError, SettingsError, audit
from support.logs import audit_text, figure, full_settings, group_sizes, random_log, settings, write

KEYED = {"case_id": "id"}


def fates(result):
    return {fate: n for fate, n in result.rows.items() if n}


def test_long_ids_and_leading_zeros_stay_distinct(tmp_path):
    ids = ["12345678901234567890", "12345678901234567891", "007", "7", "7.5"]
    text = "id,human,model\n" + "".join(f"{case},approve,approve\n" for case in ids)
    assert fates(audit_text(tmp_path, text, KEYED)) == {"read": 5, "accepted": 5}


@pytest.mark.parametrize("columns", [{}, KEYED])
def test_the_same_file_twice_counts_once(tmp_path, columns):
    for name in ("a.csv", "b.csv"):
        write(tmp_path / name, "id,human,model\n1,approve,approve\n2,approve,approve\n")
    assert fates(audit(tmp_path / "*.csv", settings(columns))) == {"read": 4, "accepted": 2, "duplicate": 2}


def test_later_path_in_natural_order_wins_and_a_blank_outcome_erases_nothing(tmp_path):
    write(tmp_path / "day9.csv", "id,human,model,outcome\n1,approve,approve,decline\n2,approve,approve,\n")
    write(tmp_path / "day10.csv", "id,human,model,outcome\n1,decline,approve,pending\n")
    result = audit(tmp_path, settings(KEYED | {"outcome": {"name": "outcome", "missing": "pending"}}))
    assert fates(result) == {"read": 3, "accepted": 2, "duplicate": 1}
    accuracy = figure(result.metrics, "accuracy", "human")
    assert (accuracy["value"], accuracy["n"]) == (1, 1)


def test_updated_at_outranks_the_path_and_compares_instants(tmp_path):
    header = "id,human,model,updated\n"
    write(tmp_path / "a.csv", f"{header}1,decline,approve,2026-01-01T09:00Z\n1,approve,approve,2026-01-01T11:30Z\n")
    write(tmp_path / "b.csv", f"{header}1,decline,approve,2026-01-01 12:00\n")  # 11:00 in UTC
    result = audit(tmp_path, settings(KEYED | {"updated_at": "updated"}, timezone="Europe/Berlin"))
    assert fates(result) == {"read": 3, "accepted": 1, "duplicate": 2}
    assert figure(result.metrics, "agreement", "pair")["value"] == 1


def test_one_key_with_different_values_is_quarantined_but_a_respelt_copy_is_a_duplicate(tmp_path):
    text = "id,human,model\n1,approve,approve\n1,decline,approve\n2,approve,approve\n2 ,APPROVE,approve\n"
    with pytest.raises(DataError, match=r"2 of 4 rows(.|\n)*first at line 2(.|\n)*`key"):
        audit_text(tmp_path, text, KEYED)
    result = audit_text(tmp_path, text, KEYED, max_bad_share=0.5)
    assert fates(result) == {"read": 4, "accepted": 1, "duplicate": 1, "quarantined": 2}


def test_model_figures_count_a_case_once_and_human_figures_each_judgement(tmp_path):
    text = "id,who,human,model\n1,a,approve,approve\n1,b,decline,approve\n1,c,approve,approve\n2,a,decline,decline\n"
    metrics = audit_text(tmp_path, text, KEYED | {"reviewer": "who"}, key=["case_id", "reviewer"]).metrics
    assert [figure(metrics, "selection_rate", who)["n"] for who in ("model", "human")] == [2, 4]


def test_blank_key_blank_date_and_ragged_rows_are_quarantined(tmp_path):
    text = "id,at,human,model\n,2026-01-01,approve,approve\n2,,approve,approve\n3,soon,approve,approve\n"
    text += "4,2026-01-01,approve,approve,extra\n5,2026-01-01,approve,approve\n"
    result = audit_text(tmp_path, text, KEYED | {"decided_at": "at"}, max_bad_share=1)
    assert fates(result) == {"read": 5, "accepted": 1, "quarantined": 4}
    assert result.quarantine["line"].to_list() == [2, 3, 4, 5]


def test_blocked_file_is_left_out_whole_and_named_while_others_load(tmp_path):
    write(tmp_path / "in/good.csv", "human,model\napprove,approve\n")
    write(tmp_path / "in/bad.csv", "human,model\napprove,decline\nmaybe,decline\n")
    write(tmp_path / "in/empty.csv", "")
    with pytest.warns(UserWarning, match=r"bad\.csv is left out"):
        result = audit(tmp_path / "in", settings())
    assert fates(result) == {"read": 3, "accepted": 1, "quarantined": 2}
    assert "bad.csv" in result.write(tmp_path / "out").read_text()
    inputs = json.loads((tmp_path / "out/manifest.json").read_text())["inputs"]
    assert [source["status"] for source in inputs] == ["blocked", "empty", "loaded"]


def test_log_with_no_rows_says_no_data(tmp_path):
    result = audit(write(tmp_path / "log.csv", ",".join(random_log(1).columns) + "\n"), full_settings())
    assert "no data" in f"{result.findings[0].title} {result.findings[0].sentence}".lower()
    assert result.metrics["value"].null_count() == result.metrics.height
    assert result.write(tmp_path / "out").exists()


def test_files_unite_by_name_and_an_absent_column_is_reported(tmp_path):
    write(tmp_path / "in/a.csv", "human,model\napprove,approve\n")
    write(tmp_path / "in/b.csv", " SEX ,Model,human\nF,decline,approve\n")
    result = audit(tmp_path / "in", settings(groups=["sex"]))
    assert group_sizes(result.metrics, "sex") == {"F": 1, "(unknown)": 1}
    assert "groups.sex is absent from" in result.write(tmp_path / "out").read_text()


def test_column_that_no_file_has_is_a_settings_error(tmp_path):
    with pytest.raises(SettingsError, match=r"groups\.gendr.*Did you mean 'gender'"):
        audit_text(tmp_path, "human,model,gender\napprove,approve,F\n", groups=["gendr"])


def test_repeated_header_name_is_refused_only_if_mapped_and_different(tmp_path):
    assert audit_text(tmp_path, "human,model,model,x,x\napprove,approve,approve,1,2\n").rows["accepted"] == 1
    with pytest.raises(SettingsError, match="more than one column named 'model'"):
        audit_text(tmp_path, "human,model,model\napprove,approve,decline\n")


def test_quarantine_is_counted_by_group_even_for_a_group_that_is_wholly_lost(tmp_path):
    log = pl.DataFrame({"human": ["approve", "x", "x", "x"], "model": ["approve"] * 4, "sex": ["M", "m", "F", "F"]})
    result = audit(log, settings(groups=["sex"], max_bad_share=1))
    assert result._done.content.accounting.by_group.rows() == [("sex", "M", 1, 1), ("sex", "F", 0, 2)]


def test_outcomes_source_wins_and_strays_are_reported(tmp_path):
    write(tmp_path / "outcomes.csv", "id,outcome\n1,approve\n2,\n9,approve\n")
    text = "id,human,model,outcome\n1,approve,approve,decline\n2,approve,approve,approve\n3,approve,approve,\n"
    sources = {"outcomes": {"path": tmp_path / "outcomes.csv"}}
    result = audit_text(tmp_path, text, KEYED | {"outcome": "outcome"}, sources=sources)
    accuracy = figure(result.metrics, "accuracy", "human")
    assert (accuracy["value"], accuracy["n"]) == (1, 2)
    assert "match no decision" in result.write(tmp_path / "out").read_text()


def test_a_bad_row_in_a_later_file_is_caught_after_clean_files(tmp_path):
    log = random_log(300)
    log[:200].write_csv(tmp_path / "1.csv")
    log[200:250].write_csv(tmp_path / "2.csv")
    log[250:].with_columns(pl.col("score").shift(1, fill_value=1.5)).write_csv(tmp_path / "3.csv")
    result = audit(tmp_path / "*.csv", full_settings(max_bad_share=0.1))
    assert result.quarantine.select("row", "reason").rows() == [(1, "score is outside its declared range")]
