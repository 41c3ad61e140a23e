from datetime import datetime

import pytest

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.values import number_sql, text_sql, time_sql
from empath_audit.sql import quote_name

COLUMN = 'a"; drop'
BAD = "unreadable"


@pytest.fixture
def column(con):
    """Makes the table `t` from texts cast to a type, and returns the arguments that name its column."""

    def column(texts, type):
        con.execute(
            f"create or replace table t as select unnest($texts::varchar[])::{type} as {quote_name(COLUMN)},"
            " generate_subscripts($texts::varchar[], 1) as _row",
            {"texts": texts},
        )
        return con, "t", COLUMN, str(con.sql("from t").types[0])

    return column


@pytest.fixture
def numbers(con, column):
    def numbers(texts, type="varchar", decimal=None, **more):
        number = number_sql(*column(texts, type), label="log.csv", decimal=decimal, **more)
        rows = con.sql(f"select {number.value}, {number.unreadable} from t").fetchall()
        assert all(bad is False or (bad is True and value is None) for value, bad in rows)
        return [BAD if bad else value for value, bad in rows]

    return numbers


@pytest.fixture
def times(con, column):
    """ISO text, with Z for an instant."""

    def times(texts, type="varchar", format=None, **more):
        time = time_sql(*column(texts, type), label="log.csv", format=format, **more)
        rows = con.sql(f"select {time.value}, {time.utc}, {time.unreadable} from t").fetchall()
        assert all(utc is not None and (bad is False or (bad is True and at is None)) for at, utc, bad in rows)
        return [BAD if bad else at and datetime.isoformat(at, " ") + "Z" * utc for at, utc, bad in rows]

    return times


@pytest.mark.parametrize(
    ("type", "texts", "expected"),
    [
        ("varchar", ["NA", "", " \t", " a"], ["NA", None, None, " a"]),
        ("boolean", ["1", "0", None], ["true", "false", None]),
        ("double", ["1", "-0.0", "0.25", "nan", "1e16", "inf"], ["1", "0", "0.25", None, "10000000000000000", "inf"]),
        ("float", ["0.7", "2"], ["0.7", "2"]),
        ("decimal(9, 3)", ["100", "0.5", "0", "-1.25"], ["100", "0.5", "0", "-1.25"]),
        ("decimal(3, 3)", ["0.5", "0", "-0.5"], ["0.5", "0", "-0.5"]),
        ("decimal(20, 0)", ["12345678901234567890"], ["12345678901234567890"]),
        ("enum('F', '')", ["F", ""], ["F", None]),
        ("blob", ["F"], ["F"]),
        ("json", ['"F"', "null"], ["F", None]),
        ("integer[]", ["[1, 2]", None], ["[1,2]", None]),
        ("date", ["2026-03-14"], ["2026-03-14"]),
    ],
)
def test_any_type_as_text(con, column, type, texts, expected):
    *_, name, found = column(texts, type)
    assert con.sql(f"select {text_sql(name, found)} from t").fetchall() == [(text,) for text in expected]


@pytest.mark.parametrize(
    "read_as",
    [
        {"0.5": 0.5, "1e-3": 0.001, "NaN": None, "inf": BAD, "1e400": BAD, " 2 ": 2, None: None},
        {"NA": None, "null": None, "": None, "high": BAD, "#DIV/0!": BAD, "1_0": BAD, "1.2.3": BAD, "TRUE": 1},
        {"0,5": 0.5, "1.234,5": 1234.5, "1.234": 1234, "1,234": 1.234, "1\u202f234,5": 1234.5, "1,5E-3": 0.0015},
        {"1,234.5": 1234.5, "1,234": 1234, "12,34,567": 1234567, "1'234.5": 1234.5, "$1,200": 1200},
        {"45%": 0.45, "0.7 %": 0.007, "−1.5": -1.5, "\u00a03\u00a0": 3, "０.５": 0.5, "+.5": 0.5},
        {"0.5": 0.5, "0,25": 0.25},
        {"1.234": 1.234, "12.500": 12.5},
        {"1.234": 1.234, "12": 12},
        {"1.234.567": 1234567, "1.234": 1234},
    ],
    ids=lambda case: next(iter(case)),
)
def test_numbers_as_they_are_written(numbers, read_as):
    assert numbers(list(read_as)) == list(read_as.values())


@pytest.mark.parametrize("texts", [["5", "1,234"], ["950", "1.200"], ["0,5", "1.234", "0.5"]])
def test_an_ambiguous_column_asks_for_its_decimal_mark(numbers, texts):
    with pytest.raises(DataError, match=r"log\.csv, column .*row 2.*`decimal"):
        numbers(texts)


def test_a_declared_mark_is_the_only_one(numbers):
    assert numbers(["1,234", "1.200", "0.5"], decimal=",") == [1.234, 1200, BAD]
    assert numbers(["1,234", "1.200", "0,5"], decimal=".") == [1234, 1.2, BAD]


def test_native_numbers(numbers):
    assert numbers(["0.7", "nan", "-inf", None], "float") == [0.7, None, BAD, None]
    assert numbers(["0.7"], "decimal(38, 30)") == [0.7]
    assert numbers(["true", "false"], "boolean") == [1, 0]
    assert numbers(["2026-03-14"], "date") == [BAD]


def test_declared_missing_words_and_sentinels(numbers):
    missing = ["Not  asked", "-999", "9,999"]
    assert numbers(["NOT ASKED", "-999.0", "9,999", "1"], missing=missing) == [None, None, None, 1]
    assert numbers(["-999.00", "1"], missing=missing) == [None, 1]
    assert numbers(["-999", "1"], "integer", missing=missing) == [None, 1]


LOCAL, INSTANT, DAY = "2026-03-14 23:30:00", "2026-03-14 23:30:00Z", "2026-03-14 00:00:00"
SPELLINGS = {
    LOCAL: [
        *("2026-03-14T23:30", " 2026-03-14 23:30:00 ", "2026/3/14 23:30", "20260314233000", "20260314T233000"),
        *("14/03/2026 23:30", "14.3.26, 23.30", "14-MAR-26 11.30.00.000000000 PM", "46095.979167"),
        *("March 14th, 2026 at 11:30\u202fpm", "Sat Mar 14 23:30:00 2026", "2026-03-14 11:30 PM"),
    ],
    INSTANT: [
        *("2026-03-14T23:30:00Z", "2026-03-15T01:30+02:00", "2026-03-14 18:30:00-05", "2026-03-15 05:00:00 +0530"),
        *("2026-03-14 23:30:00 UTC", "Sat, 14 Mar 2026 23:30:00 GMT", "2026-03-15T00:30:00+01:00[Europe/Berlin]"),
        *("1773531000", "1773531000.0", "1773531000000", "1773531000000000", "1773531000000000000"),
    ],
    DAY: ["2026-03-14", "20260314", "46095", "14 March 2026", "14MAR2026", "Mar. 14, 2026", "2026年3月14日"],
    "2026-09-01 00:05:00.250000": ["1 Sept 2026 12:05:00.25 AM", "2026-09-01 00:05:00,25"],
    None: ["NA", "", "NaT"],
    BAD: ["soon", "2026-02-30", "31/02/2026", "9999-12-31", "infinity", "2026", "1.77353E+12", "2026-03-14 10:00 IST"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, at) for at, texts in SPELLINGS.items() for text in texts])
def test_each_spelling_of_a_time(times, text, expected):
    assert times([text]) == [expected]


def test_all_spellings_in_one_column(times):
    texts = [text for texts in SPELLINGS.values() for text in texts]
    assert times(texts) == [at for at, texts in SPELLINGS.items() for _ in texts]


def test_offsets_tell_apart_the_hour_that_a_clock_change_repeats(times):
    texts = ["2026-10-25T02:30:00+02:00", "2026-10-25T02:30:00+01:00", "2026-10-25 02:30+02"]
    assert times(texts) == ["2026-10-25 00:30:00Z", "2026-10-25 01:30:00Z", "2026-10-25 00:30:00Z"]


@pytest.mark.parametrize(
    ("texts", "format", "first"),
    [
        (["03/04/2026", "13/04/2026 10:00", "99/99/2026"], None, "2026-04-03"),
        (["03/04/2026", "4/13/2026"], None, "2026-03-04"),
        (["03/04/26", "13/04/26"], None, "2026-04-03"),
        (["03/03/2026"], None, "2026-03-03"),
        (["03/04/2026"], "%d/%m/%Y", "2026-04-03"),
        (["03/04/26 00:00"], "%m/%d/%Y", "2026-03-04"),
        (["2026-03-04", "03/04/2026"], "%d/%m/%Y", "2026-03-04"),
        (["2026-03-04"], "%Y-%d-%m", "2026-04-03"),
        (["26/03/04"], "%y/%m/%d", "2026-03-04"),
        (["03042026"], "%d%m%Y", "2026-04-03"),
        (["86400"], "epoch_seconds", "1970-01-02"),
        (["86400000"], "epoch_milliseconds", "1970-01-02"),
        (["10000"], "excel", "1927-05-18"),
    ],
)
def test_the_order_comes_from_the_format_or_the_whole_column(times, texts, format, first):
    assert times(texts, format=format)[0].startswith(f"{first} 00:00:00")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["03/04/2026", "05/04/2026"], r'03/04/2026 fit more than one.*"%d/%m/%Y".*"%m/%d/%Y"'),
        (["13/04/2026", "04/13/2026"], "do not all put day and month in one order.*`format"),
        (["26-03-04", "26-03-20"], "%y-%m-%d"),
    ],
)
def test_an_open_order_asks_for_a_format(times, texts, message):
    with pytest.raises(DataError, match=message):
        times(texts)


@pytest.mark.parametrize("format", ["DD/MM/YYYY", "%Q", "%d/%m"])
def test_a_format_that_gives_no_date_is_a_settings_error(times, format):
    with pytest.raises(SettingsError, match="strptime"):
        times(["03/04/2026"], format=format)


@pytest.mark.parametrize(
    ("type", "text", "expected"),
    [
        ("timestamp", LOCAL, LOCAL),
        ("timestamp_ns", LOCAL, LOCAL),
        ("timestamptz", "2026-03-15 00:30:00+01", INSTANT),
        ("timestamptz", "infinity", BAD),
        ("date", "2026-03-14", DAY),
        ("bigint", "1773531000000", INSTANT),
        ("integer", "20260314", DAY),
        ("double", "nan", None),
        ("double", "1e300", BAD),
        ("time", "10:00", BAD),
    ],
)
def test_native_times(times, type, text, expected):
    assert times([text, None], type) == [expected, None]


def test_a_missing_date_neither_counts_nor_decides_the_order(times):
    assert times(["12/31/2099", "13/04/2026", "Open"], missing=["12/31/2099", "open"]) == [
        None,
        "2026-04-13 00:00:00",
        None,
    ]
    assert times(["1900-01-01"], "timestamp", missing=["1900-01-01"]) == [None]
