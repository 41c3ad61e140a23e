"""SPSS, Stata and SAS files, a slice of rows at a time. Value labels stand in for their codes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.registry import format_of, suffix_of
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.values.cells import text_sql
from empath_audit.text import fold_name, tidy

#: How many cells are in memory at once.
SLICE_CELLS = 1_000_000

_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read(request: view.Request, path: Path) -> SourceTable:
    title = format_of(path).title
    try:
        import pyreadstat
    except ImportError:
        raise SettingsError(
            f"{request.label}: {title} files need pyreadstat. Run: pip install 'empath-audit[readstat]'"
        ) from None
    reader = getattr(pyreadstat, _READERS[suffix_of(path)])
    load = partial(reader, path, output_format="dict", encoding=request.options.encoding)
    damaged = DataError(
        f"{request.label} is not a whole {title} file, or its text is not in the encoding that it states. "
        "Copy or export it again, or name its encoding under `encoding`."
    )
    try:
        _, about = load(metadataonly=True)
        header = about.column_names
        kept = {at: header[at] for positions in request.columns(header).values() for at in positions}
        rows = _store(request, load, kept or {0: header[0]}, about.readstat_variable_types) if header else 0
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise damaged from None
    if rows < (about.number_rows or 0):
        raise damaged
    if not rows:
        return view.empty(request)
    spellings, warnings = _spellings(request, kept, about.variable_value_labels)
    types = dict(zip((store := request.con.table(sql.quote_name(request.store))).columns, store.types, strict=True))
    codes = {at: text_sql(f"c{at}", str(types[f"c{at}"])) for at in spellings}
    source = sql.render("ingest/formats/labelled", store=request.store, kept=kept, codes=codes, spellings=spellings)
    return replace(view.create_typed_view(request, source, header, rows=rows), warnings=warnings)


def _store(request: view.Request, load: Callable[..., Any], kept: Mapping[int, str], types: Mapping[str, str]) -> int:
    """Values that the file declares missing are null."""
    size, rows = max(1, SLICE_CELLS // len(kept)), 0
    typed: set[str] = set()
    while True:
        columns, _ = load(usecols=list(kept.values()), row_offset=rows, row_limit=size)
        cells = pl.DataFrame([_series(f"c{at}", columns[name], types[name]) for at, name in kept.items()])
        if not rows:
            sql.store(request.con, request.store, cells.with_columns(pl.selectors.by_dtype(pl.Null).cast(pl.Float64)))
        elif cells.height:
            # A date is stored as a number, so the type of a column shows only with its first value.
            for name, kind in cells.schema.items():
                if kind.is_temporal() and name not in typed:
                    sql.execute(
                        request.con, "ingest/formats/retype", store=request.store, column=name, type=_name(kind)
                    )
            sql.append(request.con, request.store, cells)
        typed |= {name for name, kind in cells.schema.items() if kind != pl.Null}
        rows += cells.height
        if cells.height < size:
            return rows


def _name(kind: pl.DataType) -> str:
    return "date" if kind == pl.Date else "time" if kind == pl.Time else "timestamp"


def _series(name: str, values: Sequence[Any], stored: str) -> pl.Series:
    if stored == "string":
        return pl.Series(name, values, pl.String).str.strip_chars()
    series = pl.Series(name, values, strict=False)
    # Stata's usual type has 7 digits. Widened, its 0.7 would fall below a threshold of 0.7.
    return series.cast(pl.Float32 if stored == "float" else pl.Float64) if series.dtype.is_numeric() else series


def _spellings(
    request: view.Request, kept: Mapping[int, str], labels: Mapping[str, Mapping[Any, str]]
) -> tuple[dict[int, dict[str, str]], tuple[str, ...]]:
    """By column, the codes that are read as their labels."""
    spellings, warnings = {}, []
    for at, name in kept.items():
        known = {_code(code): tidy(label) for code, label in labels.get(name, {}).items() if tidy(label)}
        if known and (reading := request.options.labelled.get(fold_name(name))):
            blanks = [
                f"the code {code} is labelled '{label}', yet is read as a number. If it means that there is no value, "
                "list it under that column's `missing`."
                for code, label in known.items()
                if reading.hides_blank(code, label) and _holds(request, at, code)
            ]
            warnings += [f"{request.label}: in '{name}', {doubt}" for doubt in (*reading.doubts(known), *blanks)]
            known = {code: label for code, label in known.items() if reading.takes_label(code, label)}
        elif known and _has_unlabelled_number(request, at, known):  # as a scale is, whose ends alone have words
            known = {}
        if known:
            spellings[at] = known
    return spellings, tuple(warnings)


def _code(code: float | str) -> str:
    return code.strip() if isinstance(code, str) else str(code).removesuffix(".0")


def _holds(request: view.Request, at: int, code: str) -> bool:
    return bool(sql.fetch(request.con, "ingest/formats/holds", {"code": code}, store=request.store, column=f"c{at}"))


def _has_unlabelled_number(request: view.Request, at: int, labels: Mapping[str, str]) -> bool:
    params = {"codes": list(labels)}
    return bool(sql.fetch(request.con, "ingest/formats/unlabelled", params, store=request.store, column=f"c{at}"))
