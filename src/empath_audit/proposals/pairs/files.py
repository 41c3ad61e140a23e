"""The pairs as they are kept in the workspace, and as a file to hand on. None of it needs the warehouse."""

import io
import json
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from empath_audit.errors import DataError
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.prose import counted
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes, json_bytes, parquet_bytes, write_atomically

SIDES = ("refused", "approved")
MEMBER_REFUSED, REFERENCE_REFUSED = "member refused", "reference refused"
#: Starts the name of a stratum's or a factor's column, after its side.
FACTOR = "factor_"
NOT_EVIDENCE = "Pairs are files to read, and their number shows nothing: a fair process has many such twins."


@dataclass(frozen=True)
class Pairs:
    rows: pl.DataFrame | None  # None if cases could not be paired at all
    notes: tuple[str, ...]  # how they were made, or why they were not


def why_none(settings: Settings) -> str | None:
    """What these settings lack for pairs."""
    columns = settings.columns
    decides = columns.decides("human") or columns.decides("model") or settings.stages
    reasons = {
        "Pairs are made for decisions among classes, and the log holds ratings on a scale.": settings.layout,
        "With `columns.count` a row stands for many cases, so there are no files to pair.": columns.count,
        "Pairs need `columns.case_id`, by which to find each file.": not columns.case_id,
        "Pairs need a decision. Map `columns.human` or `columns.model`.": not decides,
        "Pairs need `favourable`, to tell a refusal from an approval.": not settings.favourable_indexes,
        "Pairs need a column under `groups` that gives each case's group.": not settings.observed_groups,
        "Pairs need to know which cases are alike. List that under `factors` or `strata`.": not (
            settings.factors or settings.strata or columns.score_of("model")
        ),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def write_csv(rows: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, csv_bytes(rows), mode=0o600)


def is_of_pairs(path: Path) -> bool:
    """Whether the file has the header of the pairs, with no column added for someone's work."""
    with path.open("rb") as stream:
        header = stream.readline(2**16)
    return header.startswith(b"pair,attribute,group,") and header.endswith(b",matched_on\n")


def keep_pairs(settings: Settings, pairs: Pairs, state: str | None) -> None:
    """The notes come last, so that they never speak for files that a kill left unwritten."""
    paths = settings.paths
    delete_pairs(settings)
    paths.cases.mkdir(mode=0o700, exist_ok=True)
    if pairs.rows is not None:
        write_csv(pairs.rows, paths.pairs)
        write_atomically(paths.pair_rows, parquet_bytes(pairs.rows), mode=0o600)
    notes = {"state": state, "made": pairs.rows is not None, "notes": pairs.notes}
    write_atomically(paths.pair_notes, json_bytes(notes), mode=0o600)


def delete_pairs(settings: Settings) -> None:
    for path in (settings.paths.pair_notes, settings.paths.pair_rows, settings.paths.pairs):
        path.unlink(missing_ok=True)


def are_kept(settings: Settings, state: str) -> bool:
    try:
        stored = json.loads(settings.paths.pair_notes.read_bytes())
        if stored["made"]:
            pl.read_parquet_schema(io.BytesIO(settings.paths.pair_rows.read_bytes()))
        return bool(stored["state"] == state and settings.paths.pairs.exists() == stored["made"])
    except (FileNotFoundError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError):
        return False


def read_pairs(settings: Settings) -> Pairs:
    """Without a case whose erasure has begun."""
    if reason := why_none(settings):
        return Pairs(None, (reason,))
    try:
        stored = json.loads(settings.paths.pair_notes.read_bytes())
        notes = tuple(stored["notes"])
        if not stored["made"]:
            return Pairs(None, notes)
        rows = pl.read_parquet(io.BytesIO(settings.paths.pair_rows.read_bytes()))
    except FileNotFoundError:
        cleared = (
            "Each `empath run` writes the pairs. An erasure, a withdrawal or a restore clears them until the next."
        )
        return Pairs(None, (cleared,))
    except (ValueError, LookupError, TypeError, pl.exceptions.PolarsError):
        raise DataError(f"The pairs in {settings.paths.cases} are damaged. The next run writes them again.") from None
    tombstones = read_tombstones(settings)
    erased = pl.Series([case for case in case_ids(rows) if tombstones.holds("case", case)], dtype=pl.String).implode()
    return Pairs(rows.filter(~pl.col(f"{side}_case_id").is_in(erased) for side in SIDES), notes)


def case_ids(rows: pl.DataFrame) -> list[str]:
    return sorted({case for side in SIDES for case in rows[f"{side}_case_id"]})


def account_of(pairs: Pairs, path: Path) -> list[str]:
    """What to tell someone for whom the pairs were to be written to this file."""
    if pairs.rows is None:
        return ["No pairs were written.", *pairs.notes]
    return [f"Wrote {counted(len(pairs.rows), 'matched pair')} to {path}.", *pairs.notes, NOT_EVIDENCE]
