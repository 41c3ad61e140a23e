"""Our own parsers on generated input: the right value, or a refusal, and never another value or a crash."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.formats.header import find_header, name_columns, own_header
from empath_audit.ingest.values import number_sql, time_sql
from empath_audit.text import fold_name

#: Each example fills the table afresh, so they can share a connection.
quick = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
AMOUNTS = st.builds(lambda n, places: Decimal(n).scaleb(-places), st.integers(-(10**9), 10**9), st.integers(0, 4))
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(lambda own: own.replace(microsecond=0))
SPELLINGS = [
    *("%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%Y%m%dT%H%M%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p"),
    *("%-d.%-m.%Y %-H:%M:%S", "%d %b %Y %H:%M:%S", "%B %-d, %Y at %-I:%M:%S %p", "%a %b %d %H:%M:%S %Y"),
]


def read(con, parser, texts, **options):
    con.execute(
        "create or replace table t as select unnest($texts) as x, generate_subscripts($texts, 1) as _row",
        {"texts": texts},
    )
    parsed = parser(con, "t", "x", "VARCHAR", label="log.csv", **options)
    rows = con.sql(f"select {parsed.value}, {parsed.unreadable} from t order by _row").fetchall()
    assert all(unreadable is False or (unreadable is True and value is None) for value, unreadable in rows)
    return [value for value, _ in rows]


@st.composite
def mistyped(draw, texts, alphabet):
    """With one character added, dropped or replaced."""
    text = draw(texts)
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(st.sampled_from(["", *alphabet])) + text[at + draw(st.integers(0, 1)) :]


@quick
@given(
    st.lists(AMOUNTS, min_size=1, max_size=20),
    st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\N{NO-BREAK SPACE}")]),
    st.sampled_from(["{}", " {} ", "${}", "{} €", '="{}"']),
)
def test_a_number_is_read_as_written_or_its_column_is_called_ambiguous(con, amounts, marks, dress):
    texts = [dress.format(f"{own:,f}".translate({46: marks[0], 44: marks[1]})) for own in amounts]
    assert read(con, number_sql, texts, decimal=marks[0]) == list(map(float, amounts))
    # A column whose every point could group thousands has a rule of its own.
    if marks[1] != "." or any("," in text for text in texts):
        with suppress(DataError):
            assert read(con, number_sql, texts, decimal=None) == list(map(float, amounts))


@quick
@given(st.lists(mistyped(AMOUNTS.map("{:f}".format), "$€%-+e_x/:()"), min_size=20, max_size=40))
@example(["12€50", "1$5", "1_0", "0x10", "1e", "5-", "(5)"])
def test_a_mistyped_number_is_never_read_as_another(con, texts):
    for text, value in zip(texts, read(con, number_sql, texts, decimal="."), strict=True):
        if value is not None:
            bare = re.sub(r"^([+-]?)[$€]|[$€]$", r"\1", text)
            assert "_" not in text and value == float(bare.replace("%", "e-2")), text


@quick
@given(st.lists(MOMENTS, min_size=1, max_size=8), st.sampled_from(SPELLINGS))
@example([datetime(2026, 4, 30), datetime(2026, 5, 1), datetime(2026, 5, 1)], SPELLINGS[7])
def test_a_time_is_read_as_written_or_its_column_is_called_ambiguous(con, moments, spelling):
    texts = [own.strftime(spelling) for own in moments]
    try:
        assert read(con, time_sql, texts, format=None) == moments
    except DataError:
        assert re.match("%-?[dm].%-?[dm]", spelling) and max(own.day for own in moments) <= 12


@quick
@given(st.lists(st.tuples(MOMENTS, st.integers(-48, 56)), min_size=1, max_size=8), st.sampled_from(SPELLINGS[:3]))
def test_an_offset_gives_the_instant(con, pairs, spelling):
    moments = [own.replace(tzinfo=timezone(timedelta(minutes=15 * quarters))) for own, quarters in pairs]
    found = read(con, time_sql, [own.strftime(f"{spelling}%z") for own in moments], format=None)
    assert [own.replace(tzinfo=UTC) for own in found] == moments


@quick
@given(st.lists(mistyped(MOMENTS.map(str), "0139-:x'%\\{"), min_size=5, max_size=10))
@example(["2026-02-30 10:00:00", "2026-01-01 10:61:00", "2026-13-01 10:00:00", "2026-01-01 25:00:00"])
def test_a_mistyped_time_is_never_read_as_another(con, texts):
    with suppress(DataError):
        for text, value in zip(texts, read(con, time_sql, texts, format=None), strict=True):
            if value is not None and not re.search(r":\d\d-\d\d", text):  # which is an offset
                typed = [*map(int, re.findall(r"\d+", text)), 0, 0][:6]
                assert typed == list(value.timetuple()[:6]) or typed[3:] == [24, 0, 0], text


CELLS = st.sampled_from(["id", "ID ", "_row", "_File", "column_1", "column 2", "", " ", "1", "\0"]) | st.text(
    max_size=4
)


@settings(max_examples=200)
@given(st.lists(CELLS, max_size=8))
def test_every_column_gets_one_name_that_no_other_has(cells):
    columns = name_columns(cells)
    assert sorted(at for places in columns.values() for at in places) == list(range(len(cells)))
    names = set(map(fold_name, columns))
    assert len(names) == len(columns) and names.isdisjoint({"", "_row", "_file"})


@settings(max_examples=200)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=6), st.lists(CELLS, min_size=1, max_size=4))
def test_any_rows_have_a_header_among_them_or_are_blank(rows, names):
    filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
    header = find_header(rows, names)
    assert header.index in filled if filled else header is None
    with suppress(SettingsError):
        assert own_header(rows, names, "log.csv") in (None, *range(len(rows)))


@pytest.mark.parametrize("titles", range(4))
@settings(max_examples=20)
@given(st.lists(st.text("ab ", min_size=1, max_size=5), min_size=4, max_size=4))
def test_the_header_is_found_below_any_titles(titles, words):
    rows = [*([word] for word in words[:titles]), ["id", "human", "model"], *([["1", word, word] for word in words])]
    assert find_header(rows, ["Human", "model"]).index == titles
