"""Splits a CSV file into columns, a stretch at a time, and gives up where `cells.sql` might mark a row."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from empath_audit.ingest.formats.large.measures import Convert, NotPlainError, converter
from empath_audit.ingest.formats.records import CsvDialect
from empath_audit.ingest.formats.view import header_probe
from empath_audit.ingest.values.measures import Measure

_CHUNK_BYTES = 4_000_000
_THREADS = min(os.cpu_count() or 1, 4)  # one writer keeps up with no more
_RECURS = 20  # a column gets a dictionary if its first values occur this often on average
_CODED = pa.dictionary(pa.int32(), pa.string())
_SPACE, _DELETE = 0x20, 0x7F  # every byte between these is a visible character


class IrregularError(Exception):
    pass


@dataclass
class Splitter:
    layout: CsvDialect
    kept: list[int]
    measures: Mapping[int, Measure]  # the columns that may be converted
    coded: list[str] = field(default_factory=list)  # the columns with a dictionary
    padded: set[int] = field(default_factory=set)  # the columns in which some cell needs trimming
    _converters: dict[int, Convert] = field(default_factory=dict)
    _crlf: bool = False

    def tables(self, file: BinaryIO) -> Iterator[pa.Table]:
        """At least one, in the file's order, with the kept columns as `c0`, `c1`..."""
        head = b"".join(file.readline() for _ in range(self.layout.lines))
        start = file.read(_CHUNK_BYTES // 8) + file.readline()
        self._crlf = b"\r" in start
        self._check_line_ends(head)
        sample = self._split(start)
        self.coded = [name for name in sample.column_names if len(sample[name].unique()) * _RECURS <= len(sample)]
        for at, measure in self.measures.items():
            if at not in self.padded and f"c{at}" not in self.coded and (own := converter(measure, sample[f"c{at}"])):
                self._converters[at] = own
        with ThreadPoolExecutor(_THREADS) as pool:
            waiting: deque[Future[pa.Table]] = deque([pool.submit(self._split, start)])
            while chunk := file.read(_CHUNK_BYTES) + file.readline():
                waiting.append(pool.submit(self._split, chunk))
                if len(waiting) > _THREADS:
                    yield waiting.popleft().result()
            yield from (one.result() for one in waiting)

    def _split(self, chunk: bytes) -> pa.Table:
        self._check_line_ends(chunk)
        if not chunk.isascii():
            chunk.decode()  # Arrow would check only the columns that it keeps
        if b"\0" in chunk or (b'"' in chunk and not self._quotes_whole_cells(chunk)):
            raise IrregularError
        probe, spellings = header_probe(self.layout.header)
        positions = {f"c{at}": at for at in (*self.kept, probe) if at is not None}
        names = [f"c{at}" for at in range(len(self.layout.header))]
        table = csv.read_csv(
            pa.BufferReader(chunk),
            csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1, column_names=names),
            csv.ParseOptions(delimiter=self.layout.delimiter),
            csv.ConvertOptions(
                check_utf8=False,
                column_types={name: _CODED if name in self.coded else pa.string() for name in positions},
                null_values=["", "\x01"],  # see csv.sql
                strings_can_be_null=True,
                include_columns=list(positions),
            ),
        )
        if not len(table):
            raise IrregularError
        filled = False  # some column shows that no row is blank
        for name, at in positions.items():
            cells = table[name]
            values = [one.dictionary if name in self.coded else one for one in cells.chunks]
            first, last = np.hstack([_ends(one) for one in values])
            if padded := (first <= _SPACE).any() or (last == _SPACE).any():
                self.padded.add(at)
            filled = filled or not (padded or cells.null_count or (first >= _DELETE).any())
            if at == probe and (padded or any(_may_name(one, spellings) for one in values)):
                raise IrregularError
        if not filled:
            raise IrregularError
        if any(at in self.padded for at in self._converters):
            raise NotPlainError
        converted = {f"c{at}": convert(table[f"c{at}"]) for at, convert in self._converters.items()}
        kept = [f"c{at}" for at in self.kept]
        return pa.Table.from_arrays([converted.get(name, table[name]) for name in kept], kept)

    def _check_line_ends(self, chunk: bytes) -> None:
        if self._crlf:
            codes = np.frombuffer(b" %b " % chunk, np.uint8)
            if not np.array_equal(codes[:-1] == ord("\r"), codes[1:] == ord("\n")):
                raise IrregularError
        elif b"\r" in chunk:
            raise IrregularError

    def _quotes_whole_cells(self, chunk: bytes) -> bool:
        """And within one line. Readers agree on such quotes, and on no others."""
        ends = re.escape(self.layout.delimiter) + r"\r\n"
        cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{ends}]*)'
        whole = pl.Series([chunk]).to_arrow()
        return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:[{ends}]{cell})*\z")[0].as_py())


def _ends(values: pa.StringArray) -> NDArray[np.uint8]:
    """The first bytes of the values that have any, and their last bytes."""
    _, bounds, data = values.buffers()
    offsets = np.frombuffer(bounds, np.int32, len(values) + 1, 4 * values.offset)
    if values.null_count:
        offsets = offsets[np.diff(offsets, prepend=-1) > 0]
    codes = np.frombuffer(data or b"", np.uint8)
    return np.stack([codes.take(offsets[:-1]), codes.take(offsets[1:] - 1)])


def _may_name(values: pa.StringArray, spellings: list[str]) -> bool:
    """Whether some row might be a repeated header. The names go through Polars, since `pa.array` imports pandas."""
    named = pc.is_in(values, pl.Series(spellings).to_arrow().cast(pa.string()))
    return bool(pc.any(pc.or_(named, pc.starts_with(values, "\ufeff"))).as_py())
