"""A bounded sample of a log, from files and rows throughout it, with what its source needs declared."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from empath_audit import sql
from empath_audit.cli.init.excerpt import RUNS, layout_of, write_excerpt
from empath_audit.cli.init.nested import flatten
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.connectors.registry import fetch, find_parts
from empath_audit.ingest.formats.files import read_file
from empath_audit.ingest.formats.registry import CSV, FORMATS, format_of, suffix_of
from empath_audit.ingest.formats.table import ReadOptions
from empath_audit.ingest.staging.partitions import with_partition
from empath_audit.ingest.values import text_sql
from empath_audit.text import fold_name

MOST_ROWS = 50_000
MOST_FILES = 8
_MOST_CELLS = 2_000_000
_MOST_BYTES = 16_000_000


@dataclass(frozen=True)
class LogSample:
    rows: pl.DataFrame  # all text
    options: ReadOptions
    whole: bool  # no row of the log was left out
    lists: tuple[str, ...] = ()  # that `records` might name
    in_table: bool = False  # Delta or Iceberg, whose own log says which rows have gone


def read_sample(con: sql.Connection, path: str, scratch: Path) -> LogSample:
    if not (parts := find_parts([path], Path.cwd())):
        raise SettingsError(f"No file matches {path}. Check the path.")
    chosen = [parts[at] for at in sorted({round(n * (len(parts) - 1) / (MOST_FILES - 1)) for n in range(MOST_FILES)})]
    samples, faults = [], []
    for part in chosen:
        try:
            samples.append(_read(con, part, scratch, len(chosen)))
        except DataError as error:  # the audit will name it; here, the other files are enough
            faults.append(error)
    if not (samples := [sample for sample in samples if sample.rows.height]):
        raise faults[0] if faults else DataError(f"{path} has no rows to propose roles from. Name a log with data.")
    main = max(reversed(samples), key=lambda sample: sample.rows.height)
    names = {fold_name(name): name for name in main.rows.columns}
    alike = [
        sample.rows.rename(lambda name: names.setdefault(fold_name(name), name))
        for sample in samples
        if 2 * len(set(map(fold_name, sample.rows.columns)) & set(map(fold_name, main.rows.columns))) > main.rows.width
    ]
    rows = pl.concat(alike, how="diagonal")
    if len(alike) > 1:  # exports overlap
        rows = rows.filter(pl.Series(_first_file(alike, rows)))
    return replace(main, rows=rows, whole=len(alike) == len(parts) and all(sample.whole for sample in samples))


def _first_file(files: list[pl.DataFrame], rows: pl.DataFrame) -> pl.Series:
    """Whether each row is in the first file that has one like it."""
    file = pl.concat([pl.repeat(at, one.height, dtype=pl.Int32, eager=True) for at, one in enumerate(files)])
    marks = pl.DataFrame({"file": file, "row": rows.hash_rows()})
    return marks.select(pl.col("file") == pl.col("file").min().over("row")).to_series()


def _read(con: sql.Connection, part: Part, scratch: Path, files: int) -> LogSample:
    path = part.path or fetch(part, scratch).path
    assert path
    options, cut, wrapper, kind = ReadOptions(), False, None, format_of(path)
    if kind.module in (CSV.module, FORMATS[".json"].module):
        delimited = kind.module == CSV.module
        with suppress(OSError, EOFError, zlib.error):  # the reader names the fault
            copy = scratch / f"excerpt{suffix_of(path) if delimited else '.jsonl'}"
            options = layout_of(path) if delimited else options
            cut, wrapper = write_excerpt(path, copy, _MOST_BYTES // files)
            path = copy if cut else path
    table = read_file(
        con, path, name="log", label=part.label, expected=(), only=False, options=options, scratch=scratch
    )
    table = with_partition(con, table, part.partition, part.label)
    if not table.columns:
        raise DataError(f"{part.label} has no header row, so there are no columns to propose. Name a log with data.")
    most = max(RUNS, min(MOST_ROWS, _MOST_CELLS // len(table.columns)) // files)
    stride, run = (-(-table.rows // RUNS), most // RUNS) if table.rows > most else (1, 1)
    columns = {name: text_sql(name, type_) for name, type_ in table.columns.items()}
    rows = sql.select(con, "init/sample", {"stride": stride, "run": run}, relation=table.name, columns=columns)
    rows, records, lists = flatten(
        rows.select(pl.all().cast(pl.String).str.strip_chars()), most, has_records=bool(wrapper)
    )
    options = replace(options, records=wrapper or records)
    return LogSample(rows, options, not cut and table.rows <= most, tuple(lists), part.in_table)
