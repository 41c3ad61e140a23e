"""Finds the keys that occur more than once.

It compares hashes, which keeps it small: a collision only sends two rows the long way round. NumPy sorts them three
times faster than DuckDB sorts or groups them.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.stats.arrays import Numbers

_ROWS_PER_SORT = 60_000_000  # at 8 bytes each, twice over


def note_repeated(con: sql.Connection, target: str, relation: str, key: Sequence[str]) -> bool:
    """Fill the table `target` with the `key_hash` of each. Returns whether there are any."""
    parts = sql.count(con, relation) // _ROWS_PER_SORT + 1
    found = [
        _repeats(
            sql.select(con, "ingest/staging/key_hashes", relation=relation, key=key, parts=parts, part=part)["key_hash"]
        )
        for part in range(parts)
    ]
    repeated = pl.DataFrame({"key_hash": np.concatenate(found)})
    sql.store(con, target, repeated)
    return not repeated.is_empty()


def _repeats(hashes: pl.Series) -> Numbers:
    ordered = hashes.to_numpy(writable=True)
    ordered.sort()
    return np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
