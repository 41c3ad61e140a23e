"""The comparison itself, on cells that can be counted by hand."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from empath_audit.analyses.overrides.compare import as_overrides, judged, measure_sides
from empath_audit.analyses.overrides.counting import FINE, WHOLE
from empath_audit.analyses.overrides.reasons import nameable
from empath_audit.analyses.overrides.remainders import remainders
from empath_audit.metrics.design import Attribute
from empath_audit.stats.within import Alike, excesses
from empath_audit.warehouse.window.consequences import follows_disagreement

SEX = Attribute("sex", ("M", "F"))


def cells(rows):
    table = pl.DataFrame(rows, ["unit", "band", "group", "judgements", "adverse_judgements"], orient="row")
    return table.with_columns(
        reviewer=pl.lit(None, pl.Int32),
        score_band=0,
        n=pl.col("judgements") * WHOLE,
        events=pl.col("adverse_judgements") * WHOLE,
        odds=(pl.col("band") * pl.col("judgements") * WHOLE * FINE).cast(pl.Float64),
        score=0.0,
    )


def units(adverse_of_f, side="high"):
    """Each has 400 cases of each group, and 40 of the men's are adverse."""
    rows = [(f"u{unit}", 0, *own) for unit, k in enumerate(adverse_of_f) for own in ((0, 400, 40), (1, 400, k))]
    return {side: cells(rows)}


def compared(sides):
    return judged(measure_sides(sides, SEX), 30)


def flagged(sides):
    return as_overrides(compared(sides)).filter("flagged").select("unit", "group").rows()


def test_one_places_test_and_expected_rate_agree_with_statsmodels():
    rng = np.random.default_rng(0)
    group, block, zeros = rng.integers(2, size=3000), rng.integers(3, size=3000), np.zeros(3000, int)
    x = rng.normal(size=3000) + group
    y = (rng.random(3000) < 1 / (1 + np.exp(2 - x - 0.4 * group - 0.5 * block))).astype(float)
    each, _ = excesses(Alike(zeros, block, zeros, [x], group, np.ones(3000), y))[1]
    terms = np.column_stack([np.eye(3)[block], x, group])
    full, null = sm.Logit(y, terms).fit(disp=0), sm.Logit(y, terms[:, :-1]).fit(disp=0)
    assert each.z[0] == pytest.approx(np.sqrt(2 * (full.llf - null.llf)), abs=0.03)
    assert each.expected[0] == pytest.approx(full.predict(terms[group == 1] * [1, 1, 1, 1, 0]).mean(), abs=1e-3)


def test_a_gap_that_comes_from_the_case_mix_is_none():
    # 10% of easy cases and 50% of hard ones are overridden. Raw rates are 18% and 42%.
    mixed = [("u0", 0, 0, 800, 80), ("u0", 1, 0, 200, 100), ("u0", 0, 1, 200, 20), ("u0", 1, 1, 800, 400)]
    sides = {"high": pl.concat([cells(mixed), units([0, 40, 40])["high"].filter(pl.col("unit") != "u0")])}
    row = as_overrides(compared(sides)).filter(unit="u0", group="F").row(0, named=True)
    assert (row["rate"], row["expected_rate"]) == (0.42, pytest.approx(0.42, abs=0.002))
    assert flagged(sides) == []


def test_shrinkage_keeps_an_outlier_and_discounts_noise():
    table = as_overrides(compared(units([120, 50, 32, 44, 36, 40, 47, 35, 41, 38]))).filter(group="F")
    outlier, noise = (table.filter(unit=unit).row(0, named=True) for unit in ("u0", "u1"))
    assert outlier["gap"] == pytest.approx(0.2, abs=0.002)
    assert 0.15 < outlier["shrunk_gap"] < outlier["gap"]
    assert noise["shrunk_gap"] < noise["gap"] == pytest.approx(0.025, abs=0.002)


@pytest.mark.parametrize(("usual", "gap"), [(40, 0), (60, 0.05)])
def test_an_outlier_does_not_raise_the_shrunk_gaps_of_the_other_units(usual, gap):
    table = as_overrides(compared(units([240, usual + 1, usual - 3, usual + 3, usual - 1]))).filter(group="F")
    outlier, *others = table.drop_nulls("unit")["shrunk_gap"]
    assert others == pytest.approx([gap] * 4, abs=0.005)
    assert 0.75 * 0.5 < outlier < 0.5  # its own gap is 50 points


def test_a_small_group_with_no_override_is_not_taken_for_an_outlier():
    sides = units([40, 44, 36, 40, 47, 35, 41, 38])
    sides["high"] = pl.concat([sides["high"], cells([("few", 0, 0, 100, 7), ("few", 0, 1, 40, 0)])])
    row = as_overrides(compared(sides)).filter(unit="few", group="F").row(0, named=True)
    assert abs(row["shrunk_gap"]) < abs(row["gap"]) / 2


def test_the_allowance_grows_with_the_number_of_units():
    assert ("u0", "F") in flagged(units([72, 36, 36, 36]))
    assert flagged(units([66] + [40] * 199)) == []


def test_what_all_units_do_is_no_units_finding():
    assert flagged(units([100] * 8)) == [(None, "F")]
    assert flagged(units([40] + [100] * 7)) == [(None, "F")]  # nor is the one fair unit against men


def test_equal_gaps_in_points_flag_no_unit_though_their_odds_differ():
    rows = [(f"u{i}", 0, *own) for i, k in enumerate([10, *[600] * 6]) for own in ((0, 2000, k), (1, 2000, k + 200))]
    assert flagged({"high": cells(rows)}) == [(None, "F")]


def test_on_the_low_side_fewer_overrides_go_against_a_group():
    [row] = as_overrides(compared(units([120] + [40] * 30, "low"))).filter("flagged", unit="u0").to_dicts()
    assert (row["group"], row["events"], row["rate"]) == ("F", 280, 0.7)
    assert row["ci_low"] < row["gap"] < row["ci_high"] < 0


@pytest.mark.parametrize(("elsewhere", "goes"), [(40, True), (70, False)])
def test_a_pooled_gap_goes_only_if_the_other_units_have_none(elsewhere, goes):
    sides = units([240, *[elsewhere] * 5])
    [left] = remainders(sides, SEX, compared(sides))
    assert (left.overrides_go, left.raw_goes, left.rate, left.others_rate) == (goes, goes, 1 - elsewhere / 400, 0.9)


def test_only_reasons_that_read_as_codes_are_named():
    def given(counts):
        return pl.DataFrame({"reason": list(counts), "cases": [n * WHOLE for n in counts.values()]})

    codes = {"Income": 90, "See Ann Lee": 4, "ann@example.org": 50, "call 020 7946 0000": 50, "(free text)": 70}
    assert nameable(given(codes), 30) == (["Income"], False)
    assert nameable(given({"Per Ann Lee": 90} | {f"note {i}": 1 for i in range(60)}), 30) == ([], True)


def test_a_sparse_feature_is_no_consequence():
    assert follows_disagreement(900, 3, 80)
    assert not follows_disagreement(900, 45, 40)
    assert not follows_disagreement(900, 0, 2)
