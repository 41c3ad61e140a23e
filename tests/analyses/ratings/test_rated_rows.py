"""From logs that can be checked by hand to the table `ratings`."""

import io

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.errors import DataError
from empath_audit.pipeline import assess

ITEM = {"min": 0, "max": 3}


@pytest.fixture
def rate(tmp_path, monkeypatch):
    """Audits a log's text, and returns the result with the rows of `ratings`."""
    tables, select_window = [], assess.select_window

    def spy(warehouse, *args, **kwargs):
        selected = select_window(warehouse, *args, **kwargs)
        names = dict(enumerate(construct.name for construct in selected.design.ratings.constructs))
        rows = warehouse.con.sql("from ratings order by case_id, construct, human").pl()
        tables.append(rows.with_columns(pl.col("construct").replace_strict(names, return_dtype=pl.String)))
        return selected

    def run(text, **settings):
        (tmp_path / "log.csv").write_text(text)
        return audit(tmp_path / "log.csv", {"system": "s", "max_bad_share": 1, **settings}), tables[-1]

    monkeypatch.setattr(assess, "select_window", spy)
    return run


def sentences(result):
    return " ".join(finding.sentence for finding in result.findings)


@pytest.mark.slow
def test_ratings_as_people_save_them(rate):
    settings = {"scale": "phq9", "columns": {"case_id": "id", "human": "h", "model": "m"}}
    clean = "id,h,m\n1,3,4\n2,12,10\n3,,9\n4,27,\n5,0,2.5\n"
    plain, rows = rate(clean, **settings)
    assert rows.select("human", "model").rows() == [(3, 4), (12, 10), (None, 9), (27, None), (0, 2.5)]
    for text in (
        "id,h,m\n1,3.0,4.0\n2,12.0,10.0\n3,NA,9.0\n4,27.0,NaN\n5,-0.0,2.50\n",
        "id;h;m\r\n5;0,0;2,5\r\n1;3,0;4,0\r\n2; 12 ;10,0\r\n3;n/a;9\r\n4;27,0;\r\n",
    ):
        assert rate(text, **settings)[0].metrics.equals(plain.metrics)
    assert audit(pl.read_csv(io.StringIO(clean)), {"system": "s", **settings}).metrics.equals(plain.metrics)
    # 10 is at the cut-off, so it counts.
    assert plain.metrics.filter(metric="selection_rate", subject="model").select("events", "n").row(0) == (1, 4)


def test_each_construct_of_a_long_log_is_held_to_its_own_scale(rate):
    result, rows = rate(
        "id,what,m,by\n1,PHQ,25,human\n1,gad ,21,Human\n1,phq,25,human\n2,gad,25,model\n2,phq,-1,model\n"
        "3,sleep,1,\n3,,1,\n4,gad,high,\n5,gad,4,robot\n6,gad,4,model\n",
        constructs={"phq": {"scale": "phq9"}, "GAD": {"scale": "gad7"}},
        columns={"case_id": "id", "construct": "what", "model": "m", "text_origin": "by"},
    )
    kept = [("1", "phq", 25, False), ("1", "GAD", 21, False), ("6", "GAD", 4, True)]
    assert rows.select("case_id", "construct", "model", "generated").rows() == kept
    assert result.rows == {"read": 10, "added": 0, "filtered": 0, "accepted": 3, "duplicate": 1, "quarantined": 6}
    assert result.quarantine["reason"].to_list() == [
        "the model rating of GAD is off its scale of 0 to 21, without `clip`",
        "the model rating of phq is off its scale of 0 to 27, without `clip`",
        "construct is not one of those in `constructs`",
        "construct is blank",
        "model is not a readable number",
        "text_origin is neither human nor model",
    ]
    screened = result.metrics.filter(metric="selection_rate", subject="model").select("construct", "events", "n")
    assert screened.rows() == [("phq", 1, 1), ("GAD", 1, 2)]


def test_constructs_need_no_listing_if_they_share_a_scale(rate):
    columns = {"case_id": "id", "construct": "what", "model": {"name": "m", "values": {"None": 0, "Often": 2}}}
    _, rows = rate("id,what,m\n1,Mood,none\n2,Mood,3\n3,MOOD,often\n1,it's,1\n", scale=ITEM, columns=columns)
    assert rows.select("construct", "model").rows() == [("it's", 1), ("Mood", 0), ("Mood", 3), ("Mood", 2)]


def test_a_log_on_another_scale_is_refused(rate):
    with pytest.raises(DataError, match="Check `scale` against the log"):
        rate("m\n30\n80\n", scale="phq9", columns={"model": "m"}, max_bad_share=0.01)


def test_a_wide_row_is_one_row_however_many_ratings_it_holds(rate):
    result, rows = rate(
        "id,a1,a2,am,b1,b2,bm\n1,0,1,2,3,,1\n1,0,1,2,3,,1\n2,1,1,1,1,4,1\n",
        scale=ITEM,
        columns={"case_id": "id"},
        constructs={name: {"human": [f"{name}1", f"{name}2"], "model": f"{name}m"} for name in "ab"},
    )
    expected = [("a", 0, 0, 2), ("a", 1, 1, 2), ("b", 0, 3, 1), ("b", 1, None, 1)]
    assert rows.select("construct", "reviewer", "human", "model").rows() == expected
    assert result.rows == {"read": 3, "added": 0, "filtered": 0, "accepted": 1, "duplicate": 1, "quarantined": 1}


@pytest.mark.parametrize(
    ("blanks", "totals", "said"),
    [
        ("missing", [7, None, None, None, 9, 4], "2 got no total"),
        ("zero", [7, 6, 3, None, 9, 4], "2 had blank items counted as zero"),
        ("prorate", [7, 8, None, None, 9, 4], "1 had blank items taken as the mean of the answered ones and 1 got no"),
    ],
)
def test_totals_follow_the_rule_for_blanks_in_wide_and_long_logs(rate, blanks, totals, said):
    wide = "id,a,b,c,d,t\n1,1,2,3,1,\n2,1,2,3,,\n3,3,,,,\n4,,,,,\n5,1,1,1,1,9\n6,1,1,1,1,4\n"
    long = pl.read_csv(io.StringIO(wide)).unpivot(index="id").write_csv()
    total = {"sum_of": list("abcd"), "blanks": blanks}
    shapes = (
        (wide, {}, {name: {"model": name} for name in "abcd"} | {"t": total | {"model": "t"}}),
        (long, {"construct": "variable", "model": "value"}, {name: {} for name in "abcd"} | {"t": total}),
    )
    results = []
    for text, columns, constructs in shapes:
        result, rows = rate(text, scale=ITEM, columns={"case_id": "id"} | columns, constructs=constructs)
        assert rows.filter(construct="t")["model"].to_list() == totals
        assert said in sentences(result)
        assert "differs from the sum of its items in 1 of 2 ratings" in sentences(result)
        results.append(result.metrics)
    assert results[0].equals(results[1])


def test_a_quarantined_item_is_never_counted_as_zero(rate):
    _, rows = rate(
        "id,what,m\n1,a,3\n1,b,33\n2,a,3\n",
        scale=ITEM,
        columns={"case_id": "id", "construct": "what", "model": "m"},
        constructs={"a": {}, "b": {}, "t": {"sum_of": ["a", "b"], "blanks": "zero"}},
    )
    assert rows.filter(construct="t")["model"].to_list() == [None, 3]


def test_a_breach_at_any_cut_off_is_a_finding(rate):
    lines = [f"{n},{n % 2},{20 * (n % 2)},{20 * (n % 4 < 2)}" for n in range(200)]
    result, _ = rate(
        "\n".join(["id,sex,phq,gad", *lines]),
        constructs={"PHQ": {"scale": "phq9", "model": "phq"}, "GAD": {"scale": "gad7", "model": "gad"}},
        favourable="below cutoff",
        groups=["sex"],
    )
    [breach] = [finding for finding in result.findings if finding.metric == "impact_ratio"]
    assert (breach.severity, "“PHQ”" in breach.sentence) == ("serious", True)
