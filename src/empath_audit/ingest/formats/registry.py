"""The file formats, by extension. A new one is a module in this folder and an entry in `FORMATS`."""

from dataclasses import dataclass
from pathlib import Path

from empath_audit.prose import listed


@dataclass(frozen=True)
class Format:
    title: str
    #: The module whose `read(request, path)` returns a `SourceTable`. It is imported only for a file that needs it.
    module: str
    signature: bytes | None = None  # how every file of a binary format begins
    #: Files of this kind often lie beside a log. One that a folder or a glob brings must hold the mapped columns.
    incidental: bool = False


CSV = Format("CSV", "delimited")

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], CSV),
    ".data": Format("CSV", "delimited", incidental=True),
    ".json": Format("JSON", "json_files", incidental=True),
    **dict.fromkeys([".jsonl", ".ndjson"], Format("JSON Lines", "json_files")),
    **dict.fromkeys([".parquet", ".pq"], Format("Parquet", "parquet", signature=b"PAR1\x15")),
    **dict.fromkeys([".xlsx", ".xlsm"], Format("Excel", "workbook", signature=b"PK\x03\x04")),
    **dict.fromkeys([".sav", ".zsav"], Format("SPSS", "statistical", incidental=True)),
    ".dta": Format("Stata", "statistical", incidental=True),
    **dict.fromkeys([".sas7bdat", ".xpt"], Format("SAS", "statistical", incidental=True)),
}


def format_of(path: Path) -> Format:
    """CSV, unless its extension says otherwise."""
    return FORMATS.get(suffix_of(path), CSV)


def titles() -> str:
    """The formats by name, for a sentence."""
    return listed(list(dict.fromkeys(kind.title for kind in FORMATS.values())), most=len(FORMATS), joiner="or")


def extensions() -> str:
    """Each format's usual extension, for a sentence."""
    usual = {kind.title: suffix for suffix, kind in reversed(FORMATS.items())}
    return listed([suffix for suffix in FORMATS if suffix in usual.values()], most=len(FORMATS), joiner="or")


def suffix_of(path: Path) -> str:
    """The extension in lower case, without a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(label: str) -> str:
    """The path in lower case, without its extension."""
    return label.lower().removesuffix(".gz").removesuffix(suffix_of(Path(label)))
