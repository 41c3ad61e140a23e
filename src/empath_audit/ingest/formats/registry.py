"""The file formats, by extension. A new one is a module in this folder and an entry in `FORMATS`."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Format:
    #: The module whose `read(request, path)` returns a `SourceTable`. It is imported only for a file that needs it.
    module: str
    signature: bytes | None = None  # how every file of a binary format begins
    in_place: bool = False  # its view reads the file itself, and not a copy of its cells


CSV = Format("delimited")

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], CSV),
    **dict.fromkeys([".jsonl", ".ndjson"], Format("jsonlines")),
    **dict.fromkeys([".parquet", ".pq"], Format("parquet", signature=b"PAR1\x15", in_place=True)),
    **dict.fromkeys([".xlsx", ".xlsm"], Format("workbook", signature=b"PK\x03\x04")),
}


def suffix_of(path: Path) -> str:
    """The extension in lower case, without a final `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
