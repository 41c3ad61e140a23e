"""What large logs do to save time and memory, brought about on small ones."""

import polars as pl
import pytest

from empath_audit import DataError, audit
from empath_audit.loading import repeated
from empath_audit.loading.parse import Parser
from empath_audit.patterns import sample
from empath_audit.warehouse import judgements
from support.logs import random_log, settings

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


def test_a_thinned_log_gives_the_search_a_full_sample_whatever_its_order(monkeypatch):
    monkeypatch.setattr(judgements, "_FEWEST_DRAWN", 2000)
    monkeypatch.setattr(sample, "MOST_ROWS", 1000)
    first, second = (audit(log, KEYED)._done.content.patterns for log in (LOG, LOG.reverse()))
    assert first == second
    assert first.found_on == pytest.approx(500, abs=70) and first.confirmed_on == pytest.approx(500, abs=70)


def test_a_parquet_file_that_changes_between_scans_is_refused(tmp_path, monkeypatch):
    path, write = tmp_path / "log.parquet", Parser.write

    def write_after_a_change(parser, target):
        LOG.with_columns(sex=pl.lit("X")).write_parquet(path)
        write(parser, target)

    LOG.write_parquet(path)
    monkeypatch.setattr(Parser, "write", write_after_a_change)
    with pytest.raises(DataError, match="changed while it was read"):
        audit(path, KEYED)
