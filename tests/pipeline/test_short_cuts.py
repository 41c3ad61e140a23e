"""What large logs do to save time and memory, brought about on small ones."""

import polars as pl
import pytest

from empath_audit import DataError, audit, sql
from empath_audit.cli import main
from empath_audit.ingest.staging import repeated
from empath_audit.ingest.staging.parse import Parser
from support.logs import random_log, settings, write_settings

LOG = random_log(6000)
KEYED = settings({"case_id": "id", "outcome": "outcome"}, groups=["sex"])


def test_repeated_keys_are_all_found_when_they_are_sorted_in_parts(monkeypatch):
    monkeypatch.setattr(repeated, "_ROWS_PER_SORT", 1000)
    rows = audit(pl.concat([LOG, LOG[::7], LOG[:10]]), KEYED).rows
    assert (rows["accepted"], rows["duplicate"]) == (LOG.height, LOG[::7].height + 10)


def test_ids_are_trimmed_whatever_the_kind_of_space():
    ids = ["a", " a", "a ", "a\u00a0", "\u2003a", "é", "é ", "a b"]
    rows = audit(pl.concat([LOG[:1]] * len(ids)).with_columns(id=pl.Series(ids)), KEYED).rows
    assert (rows["accepted"], rows["duplicate"]) == (3, 5)


def test_ids_that_a_spreadsheet_rounded_into_one_are_refused():
    with pytest.raises(DataError, match=r"columns\.case_id: 6,000 rows share ids that were rounded"):
        audit(LOG.with_columns(id=pl.lit("1.23E+17")), KEYED)


def test_rounded_ids_that_a_query_replaces_are_no_fault():
    source = {"query": "select * replace (_row::varchar as id) from log"}
    result = audit(LOG.with_columns(id=pl.lit("1.23E+17")), KEYED | {"sources": {"decisions": source}})
    assert (result.rows["accepted"], result.warnings) == (LOG.height, [])


def test_long_ids_that_end_in_zeros_are_read_with_a_warning(tmp_path, capsys):
    log = LOG.with_columns(id=(pl.int_range(LOG.height) * 10 + 2026010100000000).cast(pl.String))
    pl.concat([log, log[:1]]).write_csv(tmp_path / "log.csv")
    config = write_settings(tmp_path, KEYED | {"sources": {"decisions": "log.csv"}})
    assert main(["audit", "-c", str(config), "--out", str(tmp_path / "out")]) == 0
    said = capsys.readouterr()
    assert "6,000 accepted" in said.out and "past the 15th digit" in said.err


def test_a_parquet_file_that_changes_between_scans_is_refused(tmp_path, monkeypatch):
    path, write = tmp_path / "log.parquet", Parser.write

    def write_after_a_change(parser, target):
        LOG.with_columns(sex=pl.lit("X")).write_parquet(path)
        write(parser, target)

    LOG.write_parquet(path)
    monkeypatch.setattr(Parser, "write", write_after_a_change)
    with pytest.raises(DataError, match="changed while it was read"):
        audit(path, KEYED)


def test_a_key_on_most_rows_is_found_among_others_when_they_are_sorted_in_parts(monkeypatch, tmp_path):
    monkeypatch.setattr(repeated, "_ROWS_PER_SORT", 100)
    with sql.connect(None, scratch=tmp_path) as con:
        con.execute("create table log as select if(n % 2 = 0, null, n % 900) as id from range(1000) as rows(n)")
        assert repeated.note_repeated(con, "found", "log", ["id"])
        expected = con.sql("select hash(id) from log group by id having count(*) > 1 order by 1").fetchall()
        assert con.sql("from found order by 1").fetchall() == expected
        assert len(expected) == 51
