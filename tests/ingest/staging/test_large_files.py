"""A large CSV file is staged as it would be if it were small, whatever its numbers and times look like."""

import random
from dataclasses import replace

import polars as pl
import pyarrow as pa
import pytest

from empath_audit import sql
from empath_audit.ingest.connectors.registry import list_paths
from empath_audit.ingest.formats import delimited
from empath_audit.ingest.formats.large import measures, splitter
from empath_audit.ingest.staging.parts import stage_once
from empath_audit.ingest.values import number_sql, time_sql
from empath_audit.settings.load import load_settings
from support.logs import write_settings

NUMBERS = [
    *("0.25", "-0.0", "1", "007", ".5", "5.", "+0.5", "1e-5", "1E+3", "1.000", "0.30000000000000004", "4.9e-324"),
    *("1e-400", "1e400", "1e", "1_000", "0x10", "0x1p3", "nan", "inf", "-Infinity", "1,5", "1d", "50%", "NA", "٣", "-"),
    *("0." + "3" * 400, "9007199254740993", "0.5\t", "+-1", "1.e2"),
]
DAYS = ["2026-03-04", "2024-02-29", "2026-02-29", "0000-01-01", "9999-12-31", "2026-13-01", "2026/03/04", "20260304"]
CLOCKS = ["", " 10", "T10:30", " 10:30:15", " 24:00:00", " 23:59:60", " 10:30:15.", " 10:30:15.5", " 10:30:15.1234567"]
ZONES = ["", "Z", "z", "+01", "+01:00", "-1500", " UTC"]
TIMES = [day + clock + zone for day in DAYS for clock in CLOCKS for zone in ZONES]


def with_slips(texts, alphabet):
    rng = random.Random(0)
    slips = []
    for text in rng.choices(texts, k=1000):
        at = rng.randrange(len(text))
        slips.append(text[:at] + rng.choice(["", *alphabet]) + text[at + rng.randrange(2) :])
    return sorted({*texts, *slips} - {""})


@pytest.mark.parametrize(
    ("measure", "first", "texts"),
    [
        ("number", "0.25", with_slips(NUMBERS, "0159.,+-eE_xf")),
        ("time", "2026-03-04 10:30:15", with_slips(TIMES + ["2026-03-04 10:30:15.25"] * 900, "0169-:. Tt+Z")),
        ("time", "2026-03-04T10:30:15Z", with_slips(TIMES + ["2026-03-04T10:30:15.25Z"] * 900, "0169-:. Tt+Z")),
    ],
    ids=["numbers", "times", "instants"],
)
def test_each_cell_that_is_converted_early_means_what_its_text_means(measure, first, texts, tmp_path):
    convert, taken = measures.converter(measure, pa.chunked_array([[first]])), [first, None]
    for text in texts:
        try:
            convert(pa.chunked_array([[text]]))
            taken.append(text)
        except measures.NotPlainError:
            continue
    assert 30 < len(taken) < len(texts)
    cells = pa.chunked_array([taken])
    with sql.connect(None, scratch=tmp_path) as con:
        con.register("log", pa.table({"text": cells, "typed": convert(cells), "_row": range(len(taken))}))
        read = []
        for column, type_ in zip(("text", "typed"), map(str, con.table("log").types), strict=False):
            if measure == "number":
                own = number_sql(con, "log", column, type_, label="", decimal=None)
            else:
                own = time_sql(con, "log", column, type_, label="", format=None)
            shown = ", ".join(f"({part})::varchar" for part in vars(own).values())
            read.append(con.sql(f"select text, {shown} from log order by _row").fetchall())
    assert read[0] == read[1]


ROWS = [f"C{n},2026-03-04 10:{n // 60:02}:{n % 60:02},0.{n}1,{'FM'[n % 2]},{n % 3 % 2}" for n in range(200)]
THOUSANDS = [row.replace(f",0.{n}1,", f",1.{n:03},") for n, row in enumerate(ROWS)]


@pytest.mark.parametrize(
    ("rows", "more", "typed"),
    [
        ([*ROWS, "D,,,,", "E,2026-03-05,1e-3, f ,1", "F,9999-12-31,7,M,maybe", ROWS[3]], {}, ["c1", "c2"]),
        ([*ROWS, "D,2026-03-05,1_000,F,1"], {}, []),
        ([*ROWS, "D,2026-03-05, 50%,F,1"], {}, []),
        ([*ROWS, "D,2026-03-05T23:30:00+02:00,nan,F,1"], {}, []),
        ([*THOUSANDS, "D,2026-03-05,950,F,1"], {}, ["c1"]),
        (
            ROWS,
            {
                "score": {"name": "score", "missing": ["0.11"]},
                "decided_at": {"name": "at", "format": "%Y-%d-%m %H:%M:%S"},
            },
            [],
        ),
    ],
)
def test_a_last_line_of_any_kind_is_staged_alike(rows, more, typed, tmp_path, monkeypatch):
    monkeypatch.setattr(splitter, "_CHUNK_BYTES", 2_000)
    monkeypatch.setattr(splitter, "_RECURS", 2)
    written, write = [], splitter.Splitter.tables

    def noting(self, file):
        for table in write(self, file):
            written.append(table.schema)
            yield table

    monkeypatch.setattr(splitter.Splitter, "tables", noting)
    (tmp_path / "log.csv").write_text("\n".join(["id,at,score,sex,human", *rows]))
    columns = {"case_id": "id", "decided_at": "at", "score": {"name": "score", "range": [0, 2]}, "human": "human"}
    given = {"system": "s", "favourable": 1, "groups": ["sex"], "columns": columns | more, "max_bad_share": 0.5}
    settings = load_settings(write_settings(tmp_path, given))

    def staged(large_from):
        monkeypatch.setattr(delimited, "_LARGE_BYTES", large_from)
        parts = list_paths(["log.csv"], tmp_path, place="", each=True, is_own=lambda *_: False).parts
        [one] = stage_once(settings, "decisions", b"k" * 32, tmp_path / "scratch", parts, None)
        frames = [pl.read_parquet(path).sort("_row") for path in (one.rows_path, one.set_aside_path) if path]
        assert one.status == ("blocked" if rows[0] == THOUSANDS[0] else "loaded")  # 1.001 beside 950 is in doubt
        return replace(one, rows_path=None, set_aside_path=None), [(own.schema, own.rows()) for own in frames]

    assert staged(0) == staged(10**9)
    assert [own.name for own in written[-1] if own.type in (pa.float64(), pa.timestamp("us"))] == typed
    assert not list(tmp_path.rglob("*.cells.parquet"))
