"""The same data gives the same figures, however it arrives."""

import gzip
import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from empath_audit import audit
from empath_audit.storage import csv_bytes
from support.logs import full_settings, random_log

LOG = random_log(600)
SETTINGS = full_settings(groups={"sex": "sex", "age": {"bins": [30, 50]}})


@pytest.fixture(scope="module")
def expected():
    return csv_bytes(audit(LOG, SETTINGS).metrics)


@examples(max_examples=6)
@given(seed=st.integers(0, 2**32), cuts=st.lists(st.integers(0, LOG.height), max_size=3))
def test_row_order_and_splitting_into_files_change_nothing(expected, seed, cuts):
    shuffled, edges = LOG.sample(fraction=1, shuffle=True, seed=seed), [0, *sorted(cuts), LOG.height]
    with tempfile.TemporaryDirectory() as folder:
        for number, start in enumerate(edges[:-1]):
            shuffled[start : edges[number + 1]].write_csv(Path(folder, f"{number}.csv"))
        assert csv_bytes(audit(folder, SETTINGS).metrics) == expected


TYPED = LOG.with_columns(pl.col("decided").str.to_datetime(), pl.col("sex", "human").cast(pl.Categorical))
WRITERS = {
    "log.tsv.gz": lambda path: path.write_bytes(gzip.compress(LOG.write_csv(separator="\t").encode())),
    "german.csv": lambda path: path.write_bytes(
        ("Export;;\n" + LOG.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")).encode("utf-16")
    ),
    "log.jsonl": LOG.write_ndjson,
    "log.parquet": TYPED.write_parquet,
    "log.xlsx": TYPED.write_excel,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_figures(tmp_path, expected, name):
    WRITERS[name](tmp_path / name)
    assert csv_bytes(audit(tmp_path / name, SETTINGS).metrics) == expected


@pytest.mark.slow
@pytest.mark.parametrize("table", [TYPED.to_pandas(), TYPED.to_arrow(), TYPED.lazy()], ids=["pandas", "arrow", "lazy"])
def test_every_kind_of_table_gives_the_same_figures(expected, table):
    assert csv_bytes(audit(table, SETTINGS).metrics) == expected
