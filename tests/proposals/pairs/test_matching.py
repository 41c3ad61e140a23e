import statistics

import numpy as np
import polars as pl
import pytest

from empath_audit.proposals.pairs.matching import Lineup, Matcher

FORWARD, REVERSE = "member refused", "reference refused"


def cases_of(n, seed, *, whole=False, units=3):
    rng = np.random.default_rng(seed)
    first, second = (rng.integers(0, 24, n), rng.integers(0, 3, n)) if whole else rng.normal(size=(2, n))

    def with_blanks(values):
        return pl.Series(values).scatter(np.flatnonzero(rng.random(n) < 0.05), None)

    return pl.DataFrame(
        {
            "a": with_blanks(first * 1.0),
            "b": second * 10.0,
            "kind": with_blanks(rng.integers(2, size=n)),
            "g": with_blanks(rng.choice(3, n, p=[0.5, 0.3, 0.2])),
            "unit": with_blanks(rng.integers(units, size=n).astype(str)) if units else pl.Series([None] * n),
            "approved": first / first.std() - second / second.std() + 2 * rng.logistic(size=n) > 0,
            "model_score": rng.random(n),
        }
    )


def brute_force(cases, numbers):
    """The manual's rule, with every refused case held against every approved one."""
    rows, strength, scaled = cases.to_dicts(), [0.0] * len(cases), {}
    for name in numbers or ["model_score"]:
        deviation = statistics.pstdev(cases[name].drop_nulls())
        scaled[name] = [row[name] and row[name] / deviation for row in rows]
        high, low = (cases.filter(approved=side)[name].mean() / deviation for side in (True, False))
        strength = [own + (high - low) * (value or 0) for own, value in zip(strength, scaled[name], strict=True)]
    free, found = {at for at, row in enumerate(rows) if all(row[own] is not None for own in (*numbers, "kind"))}, {}

    def those(group, approved):
        return [at for at in free if (rows[at]["g"], rows[at]["approved"]) == (group, approved)]

    for in_unit in (True, False):
        for member in (2, 1):
            for direction, own, other in ((FORWARD, member, 0), (REVERSE, 0, member)):
                for one in sorted(those(own, False), key=lambda at: (-strength[at], at)):
                    twins = [
                        (max((abs(scaled[name][one] - scaled[name][at]) for name in numbers), default=0), at)
                        for at in those(other, True)
                        if rows[at]["kind"] == rows[one]["kind"]
                        and (not in_unit or rows[at]["unit"] == rows[one]["unit"] is not None)
                    ]
                    distance, twin = min(twins, key=lambda own: (own[0], strength[own[1]], own[1]), default=(1, None))
                    if distance <= 0.2:
                        free -= {one, twin}
                        found[member, direction, one, twin] = distance
    return found


@pytest.mark.parametrize(
    ("numbers", "options"),
    [(["a", "b"], {}), (["a"], {"units": 0}), (["a", "b"], {"whole": True}), ([], {})],
    ids=["two numbers", "one crowded number and no units", "whole numbers that tie", "categories alone"],
)
def test_the_pairs_are_those_of_brute_force(numbers, options):
    cases = cases_of(1200, 7, **options)
    matches = Matcher(cases, numbers, ["kind"]).match(Lineup("g", 0, [2, 1]), 10_000)
    expected = brute_force(cases, numbers)
    assert {key[:2] for key in expected} == {(group, way) for group in (1, 2) for way in (FORWARD, REVERSE)}
    assert {row[:4]: row[4] for row in matches.rows()} == pytest.approx(expected)
    assert pl.concat([matches["refused"], matches["approved"]]).is_unique().all()


def test_a_pair_is_marginal_if_the_refused_case_is_no_weaker_in_any_number():
    cases = cases_of(1200, 8)
    matches = Matcher(cases, ["a", "b"], []).match(Lineup("g", 0, [1]), 10_000)
    refused, approved = cases[matches["refused"]], cases[matches["approved"]]
    expected = (refused["a"] >= approved["a"]) & (refused["b"] <= approved["b"])  # a helps, and b harms
    assert 0 < expected.mean() < 1
    assert matches["marginal"].to_list() == expected.to_list()


def test_a_quota_leaves_a_small_unit_with_weak_cases_its_pairs():
    cases = cases_of(3000, 9, units=0).with_columns(
        unit=pl.when(pl.col("a").is_between(-1.2, -1)).then(pl.lit("small")).otherwise(pl.lit("large"))
    )
    matcher = Matcher(cases, ["a"], [])
    matches = matcher.match(Lineup("g", 0, [1]), 10).filter(direction=FORWARD)
    assert matcher.cut_short
    assert len(matches) <= 10
    assert cases[matches["refused"]]["unit"].to_list().count("small") == 5


def test_huge_and_constant_numbers_are_matched_like_any_others():
    cases = cases_of(400, 10)
    plain = Matcher(cases, ["a"], []).match(Lineup("g", 0, [1]), 1000)
    odd = Matcher(cases.with_columns(a=pl.col("a") * 1e200, b=5.0), ["a", "b"], []).match(Lineup("g", 0, [1]), 1000)
    assert len(plain) > 20
    assert odd.select("refused", "approved").equals(plain.select("refused", "approved"))
