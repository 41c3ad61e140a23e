"""Numbers and times as programs write them, converted while a file is split, so that no later query scans their text.

Each function takes a column only if `values` would read it by a plain cast too, and find every cell readable.
"""

from collections.abc import Callable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from empath_audit.ingest.values.measures import Measure

Convert = Callable[[pa.ChunkedArray], pa.ChunkedArray]

_DECIMAL_POINT = r"^-?(0\.\d+|\d+\.(\d\d?|\d{4,}))$"  # one such value shows that 1.234 is not over a thousand
_TIME_LENGTHS = (10, 16, 19, 21, 22, 23, 24, 25, 26)  # of a day, with minutes, with seconds, and with their fraction


class NotPlainError(Exception):
    pass


def converter(measure: Measure, sample: pa.ChunkedArray) -> Convert | None:
    """For a column that starts with `sample`. It raises `NotPlainError` at cells of any other form."""
    if measure == "number" and not pc.any(pc.match_substring_regex(sample, _DECIMAL_POINT)).as_py():
        return None
    for convert in (_numbers,) if measure == "number" else (_local_times, _instants):
        with suppress(NotPlainError):
            convert(sample)
            return convert
    return None


def _numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    numbers = _cast(cells, pa.float64())
    _require(pc.is_finite(numbers))
    return numbers


def _local_times(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    _require_lengths(cells, _TIME_LENGTHS)
    return _cast(cells, pa.timestamp("us"))


def _instants(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    _require(pc.ends_with(cells, "Z"))
    _require_lengths(cells, tuple(length + 1 for length in _TIME_LENGTHS[2:]))
    return _cast(cells, pa.timestamp("us", "UTC"))


def _cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    try:
        return cells.cast(kind)
    except pa.ArrowInvalid:
        raise NotPlainError from None


def _require(tests: pa.ChunkedArray) -> None:
    if not pc.all(tests, min_count=0).as_py():
        raise NotPlainError


def _require_lengths(cells: pa.ChunkedArray, lengths: tuple[int, ...]) -> None:
    if not set(pc.binary_length(cells).unique().to_pylist()) <= {None, *lengths}:
        raise NotPlainError
