"""Finds the keys that occur more than once, in one scan.

It compares hashes, which keeps it small: a collision only sends two rows the long way round. NumPy sorts them three
times faster than DuckDB sorts or groups them.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from empath_audit import sql

_Hashes = NDArray[np.uint64]
_ROWS_PER_SORT = 20_000_000  # at 8 bytes each, twice over


def note_repeated(con: sql.Connection, target: str, relation: str, key: Sequence[str]) -> bool:
    """Fill the table `target` with the `key_hash` of each. Returns whether there are any."""
    rows = sql.count(con, relation)
    hashes = con.sql(sql.render("ingest/staging/key_hashes", relation=relation, key=key))
    if rows <= _ROWS_PER_SORT:
        found = _repeats(hashes.pl()["key_hash"].to_numpy(writable=True))
    else:
        [(spill,)] = sql.fetch(con, "ingest/staging/long_scan")
        runs = _sorted_runs(hashes.to_arrow_reader(_ROWS_PER_SORT // 20))
        found = np.concatenate(list(_through_disk(runs, rows // _ROWS_PER_SORT + 1, Path(spill).parent)))
    repeated = pl.DataFrame({"key_hash": found})
    sql.store(con, target, repeated)
    return not repeated.is_empty()


def _sorted_runs(batches: Iterable[Any]) -> Iterator[_Hashes]:
    """Each lasts until the next is asked for."""
    run, filled = np.empty(_ROWS_PER_SORT, np.uint64), 0
    for batch in batches:
        if filled + len(batch) > len(run):
            run[:filled].sort()
            yield run[:filled]
            filled = 0
        run[filled : filled + len(batch)] = np.from_dlpack(batch[0])
        filled += len(batch)
    run[:filled].sort()
    yield run[:filled]


def _through_disk(runs: Iterator[_Hashes], parts: int, folder: Path) -> Iterator[_Hashes]:
    """Cuts every run at the same hashes, so that equal ones meet in a part that is small enough to sort."""
    cuts = np.array([part * 2**64 // parts for part in range(1, parts)], np.uint64)
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in range(parts)]
        for run in runs:
            thrice = np.zeros(len(run), bool)  # one key on most rows, such as a blank id, must not swell its part
            thrice[2:] = run[2:] == run[:-2]
            kept = run[~thrice] if thrice.any() else run
            for file, piece in zip(files, np.split(kept, kept.searchsorted(cuts)), strict=True):
                file.write(piece.data)
        for file in files:
            file.seek(0)
            yield _repeats(np.fromfile(file, np.uint64))


def _repeats(hashes: _Hashes) -> _Hashes:
    hashes.sort()
    again = hashes[1:][hashes[1:] == hashes[:-1]]
    return np.concatenate([again[:1], again[1:][again[1:] != again[:-1]]])
