import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.formats.view import release

NAMES = ["id", "group", "score"]
CLEAN = "id,group,score\n007,Métis,0.5\n12345678901234567890,NA,\n9,€ zone,1\n"
ROWS = [("007", "Métis", "0.5"), ("12345678901234567890", "NA", None), ("9", "€ zone", "1")]
HEAD, FIRST, *REST = CLEAN.splitlines(keepends=True)

SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 le": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "utf-16 be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "title": "Loans, March\n\n" + CLEAN,
    "padded title": "Export,,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "export details": "Exported by,Risk team\nDate,2026-03-14\n" + CLEAN,
    "blank rows": "\n" + HEAD + "\n" + FIRST + ",,\n   \n" + "".join(REST) + ",,\n\n",
    "blank row of delimiters": HEAD + FIRST + " , ,\n" + "".join(REST),
    "concatenated": HEAD + FIRST + "\ufeff" + HEAD + REST[0] + HEAD.upper() + REST[1],
    "padding": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "quoted and padded": "".join('"' + line.replace(",", '" ,  "') + '"\n' for line in CLEAN.splitlines()),
    "rows end in a delimiter": HEAD + (FIRST + "".join(REST)).replace("\n", ",\n"),
}


@pytest.mark.parametrize("expected", [NAMES, []], ids=["named", "unnamed"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, cells, form, expected):
    table = read(SAVED_AS[form], expected)
    assert table.columns == dict.fromkeys(NAMES, "VARCHAR")
    assert cells(table) == ROWS
    assert table.malformed == ()


def test_nothing_is_inferred_from_early_rows(read, con):
    table = read(("sex,score,town\n" + "F,1,Leeds\n" * 220_000 + "F,0.4,Liège\n").encode("cp1252"))
    assert con.sql(f"from log where _row = {table.rows}").fetchall() == [("F", "0.4", "Liège", "log.csv", 220_001)]


@pytest.mark.parametrize("gap", ["", ",,\n"])
def test_a_file_read_in_parallel_keeps_its_order(read, con, gap):
    rows = [f"{n},F,{'x' * 60}\n" for n in range(1, 300_001)]
    table = read("".join(["n,sex,note\n", *rows[:9], gap, *rows[9:]]), ["n"], only=True)
    assert con.sql("select count(*) from log where n::int = _row").fetchall() == [(300_000,)]
    assert table.lines([9, 300_000]) == {9: 10, 300_000: 300_001 + bool(gap)}


def test_decimal_commas_are_not_taken_for_delimiters(read, cells):
    assert cells(read("id;score\n1;0,5\n2;0,25\n")) == [("1", "0,5"), ("2", "0,25")]


def test_declared_encoding_and_delimiter(read, cells):
    assert cells(read("a^b\nŁódź^1\n".encode("cp1250"), encoding="cp1250", delimiter="^")) == [("Łódź", "1")]
    for wrong in ({"encoding": "klingon"}, {"delimiter": "::"}):
        with pytest.raises(SettingsError, match=next(iter(wrong))):
            read(CLEAN, **wrong)


def test_names_are_tidied_generated_and_kept_once(read, cells):
    table = read(',  Case  ID ,score,Score,sex,sex,_row,"a""; drop"\n0,1,2,2,F,M,x,y\n')
    assert list(table.columns) == ["column_1", "Case ID", "score", "_row_", 'a"; drop']
    assert table.ambiguous == {"sex"}
    assert cells(table) == [("0", "1", "2", "x", "y")]


def test_only_keeps_the_expected_columns_and_every_row(read, cells):
    table = read("Case ID,note,Human\n1,a,yes\n,b,\n", ["case_id", "human", "absent"], only=True)
    assert table.header == ("Case ID", "note", "Human")
    assert cells(table) == [("1", "yes"), (None, None)]


def test_a_later_wider_header_does_not_turn_earlier_rows_into_titles(read, cells):
    table = read("id,human\n1,yes\nid,human,model\n2,no,no\n", ["id", "human", "model"])
    assert (cells(table), [line for line, _ in table.malformed]) == ([("1", "yes")], [3, 4])


def test_values_among_a_querys_words_do_not_move_the_header(read):
    assert read("id,arm,call\n1,control,approve\n", ["arm", "control", "approve", "1"]).header == ("id", "arm", "call")


@pytest.mark.parametrize(("content", "header"), [("", ()), ("\n \n", ()), ("\ufeff", ()), ("a,b", ("a", "b"))])
def test_an_empty_file_has_no_rows(read, cells, content, header):
    table = read(content, ["a"])
    assert (table.rows, table.header, cells(table)) == (0, header, [])


def test_ragged_rows_are_listed_and_lines_are_those_an_editor_shows(read, cells):
    table = read('Title\na,b,c\n1,"two\nlines",x\n\n2,short\n,,\n3,y,z\n4,5,6,7\n5" pipe,"q"r,s\n')
    assert cells(table) == [("1", "two\nlines", "x"), ("3", "y", "z"), ('5" pipe', "qr", "s")]
    assert table.malformed == ((6, "2 cells where the header has 3"), (9, "4 cells where the header has 3"))
    assert table.lines([1, 2, 3]) == {1: 3, 2: 8, 3: 10}


def test_a_shifted_row_is_malformed_even_if_its_last_cell_is_empty(read, cells):
    table = read("id,score,outcome\n1,0.5,\n2,0,5,\n")
    assert cells(table) == [("1", "0.5", None)]
    assert [line for line, _ in table.malformed] == [3]


def test_a_last_row_of_totals_is_not_data(read, cells):
    table = read("id,human,score\n1,yes,2\nTotal,,2\n,,\n")
    assert (cells(table), table.malformed) == ([("1", "yes", "2")], ())
    assert "“Total”" in table.warnings[0]
    assert cells(read("surgery,outcome\nTotal,\nPartial,1\n")) == [("Total", None), ("Partial", "1")]


@pytest.mark.parametrize(
    "rows",
    ['2,"secret,x\n3,b,c\n', '2,"secret,x\n3,"b",c\n4,d,e\n', '2,"secret,x\n3,b,c\n4,d",e\n', '2,secret,"cut sh'],
    ids=["to the end", "to the next quote", "two strays", "truncated"],
)
def test_an_unclosed_quote_is_refused(read, rows):
    with pytest.raises(DataError, match=r"log\.csv, line 3: a quote") as error:
        read("a,b,c\n1,a,b\n" + rows)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,"b,c\n1,2,3\n4,5,6\n', "line 1: a quote"),
        ("a,b\n1,2\nb,a\n2,1\n", "line 3: the header is repeated with its columns in another order"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        ("a,b\né,1\n".encode() + "é,2\n".encode("cp1252"), "encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), "utf-16-le"),
        (b"PK\x03\x04....", "workbook"),
        ('{"a": 1}\n', "JSON"),
        (",".join(f"c{n}" for n in range(2_001)), "2,000 columns"),
        ("a,b\n1," + "x" * 2_100_000 + "\n", "line 2: the row is longer than 2 MB"),
        (gzip.compress(b"x" * 9_000_000), "line 1: the row is longer than 2 MB"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_a_file_just_within_the_limits_is_read(read, cells):
    assert cells(read("a,b\n1," + "x" * 1_900_000 + "\n")) == [("1", "x" * 1_900_000)]
    wide = ",".join(f"c{n}" for n in range(2_000)) + "\n" + ",".join(map(str, range(2_000)))
    assert cells(read(wide, ["c1999"], only=True)) == [("1999",)]


def test_a_missing_file_and_an_unknown_format(read, tmp_path):
    with pytest.raises(DataError, match="cannot be read"):
        read(tmp_path / "absent.csv")
    with pytest.raises(DataError, match=r"\.ods files are not read"):
        read("x", file="log.ods")


@pytest.mark.parametrize("file", ["log[1].csv", "lo*.csv", "it's?.CSV", "a=9/log.csv", "{x,y}.tsv"])
def test_a_path_is_read_literally(read, con, tmp_path, file):
    (tmp_path / "log1.csv").write_text("a\nanother file\n")
    read("a\n1\n", file=file)
    assert con.sql("from log").fetchall() == [("1", file, 1)]


def test_no_copy_outlives_the_read_or_the_release(read, con, tmp_path):
    read(CLEAN.encode("utf-16"))
    assert not list((tmp_path / "scratch").iterdir())
    release(con, "log")
    assert con.sql("show tables").fetchall() == []


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(*[st.text('xé ,;"\n', max_size=6).map(lambda text: f"<{text}>")] * 4), max_size=6),
    delimiter=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_what_a_csv_writer_wrote_is_read_back(read, cells, rows, delimiter, end):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows([tuple("abcd"), *rows])
    assert cells(read(text.getvalue(), list("abcd"))) == rows


def test_public_logs_read_as_the_standard_library_reads_them(read, cells, studies):
    for path in [*studies.glob("broward-compas/*.csv"), *studies.glob("phq9-gpt4/*.csv")]:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        firsts = [at for at, name in enumerate(header) if not name or header.index(name) == at]
        assert cells(read(path)) == [tuple(row[at].strip() or None for at in firsts) for row in rows], path.name
