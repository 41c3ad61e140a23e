from dataclasses import replace

import duckdb
import polars as pl
import pytest
from scipy.stats.contingency import relative_risk

from empath_audit.errors import SettingsError
from empath_audit.governance.deletion import open_warehouse
from empath_audit.metrics.design import UNKNOWN, Attribute, Design, Score
from empath_audit.periods import parse_period
from empath_audit.reports.exports.catalogue import AllDeclarations
from empath_audit.reports.exports.nyc import counts as nyc
from empath_audit.reports.exports.nyc.categories import match
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.window.judgements import find_repeated, select_window

DESIGN = Design(
    classes=("no", "yes"),
    positive=1,
    favourable=1,
    deciders=("model",),
    has_outcome=False,
    scores={"model": Score(0, 10, False)},
    attributes=(Attribute("Gender", ("F", "M", "female", UNKNOWN)),),
    cases_repeat=True,
)
F, M, FEMALE, BLANK = range(4)
PEOPLE = nyc.PeopleCounts()


def counted(rows, design=DESIGN, **choices):
    """Rows of case id, sex, decision and score."""
    schema = {"case_id": pl.String, "g0": pl.Int16, "model": pl.Int8, "model_score": pl.Float64}
    with duckdb.connect() as con:
        con.register("judgements", pl.DataFrame(rows, schema, orient="row"))
        return PEOPLE.count(con, design, AllDeclarations(nyc=choices))


def by_sex(counts, measure="selection", **where):
    return counts.filter(table="sex", measure=measure, **where).select("n", "events").rows()


def ratios(counts):
    return PEOPLE.figures(counts).filter(attribute="sex", metric="ll144_selection_impact_ratio")["value"].to_list()


def test_all_six_tables_of_the_rule_reproduce_from_a_log(hiring, worked):
    tables = dict(zip(("sex", "race_ethnicity", "intersectional"), nyc.TABLES, strict=True))
    assert len(worked) == 6
    with open_warehouse(load_settings(hiring.config)) as warehouse:
        repeats = {"decisions": find_repeated(warehouse, "decisions")}
        for (kind, table), (month, example) in worked.items():
            design = select_window(warehouse, parse_period(month), repeats).design
            counts = PEOPLE.count(warehouse.con, design, AllDeclarations()).filter(subject="model", measure=kind)
            assert counts.filter(table=tables[table], category=UNKNOWN)["n"].item() == example["unknown"]
            figures = PEOPLE.figures(counts).filter(attribute=tables[table])
            assert figures.height == 2 * len(example[table])
            for row in example[table]:
                rate, ratio = figures.filter(group=row["category"].replace(" / ", " & ")).to_dicts()
                assert rate["n"] == row["applicants"]
                assert (round(rate["value"], 6), round(ratio["value"], 6)) == (row["rate"], row["impact_ratio"])
                printed = row["printed_impact_ratio"]
                assert f"{ratio['value']:.{len(printed) - 2}f}" == printed


def test_a_person_counts_once_whatever_their_rows_say():
    counts = counted(
        [
            *[("a", F, 0, 1), ("a", FEMALE, 1, 9), ("a", BLANK, 0, 1)],
            *[("b", F, 1, 9), ("b", M, 1, 9)],
            ("c", M, 0, 2),
            ("d", M, 0, 3),
            ("e", M, None, None),
        ]
    )
    assert by_sex(counts) == by_sex(counts, "scoring") == [(2, 0), (1, 1), (1, None)]
    totals = dict(counts.filter(table=nyc.TOTALS, measure="selection").select("category", "n").rows())
    assert totals == {"people": 4, "judgements": 7, "not assessed": 1, "differing": 1, "contradictory": 1}


def test_a_pattern_joins_the_cases_of_one_person():
    rows = [("a/1", F, 0, 1), ("a/2", F, 1, 1), ("b/1", M, 1, 1)]
    assert by_sex(counted(rows))[1] == (2, 1)
    assert by_sex(counted(rows, person="^(.+)/"))[1] == (1, 1)
    with pytest.raises(SettingsError, match="no person in the case id of 1 rows"):
        counted([*rows, ("c", M, 1, 1)], person="^(.+)/")
    with pytest.raises(SettingsError, match="not valid RE2"):
        counted(rows, person="(.+)(?=/)")


def test_unknowns_move_the_median_and_a_tie_is_not_above_it():
    rows = [(None, F, 1, 1), (None, M, 1, 5), (None, F, 1, 6), (None, BLANK, 1, 5), (None, BLANK, 1, 9)]
    counts = counted(rows, replace(DESIGN, cases_repeat=False))
    assert by_sex(counts, "scoring") == [(1, 0), (2, 1), (2, None)]
    assert counts["median"].max() == 5


@pytest.mark.parametrize(
    ("men", "exclude", "expected"), [(50, True, [1, None]), (49, True, [0.5, 1]), (50, False, [0.5, 1])]
)
def test_only_a_category_under_two_percent_can_be_excluded_and_is_then_no_reference(men, exclude, expected):
    rows = [(f"m{i}", M if i < 40 else BLANK, i % 2, 1) for i in range(men)] + [("w", F, 1, 1)]
    counts = counted(rows, exclude_small=exclude)
    assert ratios(counts) == expected
    assert by_sex(counts)[1] == (1, 1)


def test_ratios_are_undefined_if_nobody_was_selected():
    assert ratios(counted([("a", F, 0, 1), ("b", M, 0, 1)])) == [None, None]


def test_a_classifier_has_tables_for_each_class():
    counts = counted([("a", F, 0, 1), ("b", F, 2, 1), ("c", M, 2, 1)], replace(DESIGN, classes=("x", "y", "z")))
    assert [by_sex(counts, selected_as=name)[:2] for name in "xyz"] == [
        [(1, 0), (2, 1)],
        [(1, 0), (2, 0)],
        [(1, 1), (2, 1)],
    ]


def categories(groups, name="race", **choices):
    design = replace(DESIGN, attributes=(Attribute(name, groups),))
    return list(match(design, AllDeclarations(nyc=choices).nyc)["race"].categories.values())


def test_usual_spellings_are_matched_and_others_need_a_declaration():
    usual = ("African-American", "White (Not Hispanic or Latino)", "HISPANIC/LATINO", "Prefer not to say")
    assert categories(usual) == ["Black or African American", "White", "Hispanic or Latino", UNKNOWN]
    for strange in ("Other", "Non-Hispanic", "Asian or Pacific Islander", "NA", "1"):
        with pytest.raises(SettingsError, match=f"matches '{strange}'.*values.*missing"):
            categories(("White", strange))
    declared = {"name": "origin", "values": {"1": "asian"}, "missing": ["other"]}
    assert categories(("1", "Other"), "origin", race=declared) == ["Asian", UNKNOWN]


def test_separate_race_and_ethnicity_are_not_guessed_between():
    design = replace(DESIGN, attributes=(Attribute("race", ("White",)), Attribute("ethnicity", ("Hispanic",))))
    with pytest.raises(SettingsError, match="race or ethnicity"):
        match(design, AllDeclarations().nyc)


def test_a_ratio_has_an_interval_that_ends_below_one_only_for_a_clear_difference():
    def women(n):
        rows = [(f"m{i}", M, i % 2, 1) for i in range(n)] + [(f"w{i}", F, int(i % 10 < 3), 1) for i in range(n)]
        own = PEOPLE.figures(counted(rows)).filter(
            attribute="sex", group="Female", metric="ll144_selection_impact_ratio"
        )
        return own.select("ci_low", "value", "ci_high").row(0)

    katz = relative_risk(300, 1000, 500, 1000).confidence_interval()
    assert women(1000) == pytest.approx((katz.low, 0.6, katz.high), abs=0.002)
    assert women(20)[1:] == (0.6, 1)
