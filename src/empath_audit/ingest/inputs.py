"""What the settings point to: parts, side tables, and the fingerprint of how they are read."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from empath_audit.errors import SettingsError
from empath_audit.expectations.custom import Suite
from empath_audit.ingest.connectors.folders import Listing
from empath_audit.ingest.connectors.protocol import BatchedTable, Part, Settled, TableRequest
from empath_audit.ingest.connectors.registry import connector_of, download, fetch, list_paths, no_match, read_table
from empath_audit.ingest.fields import SourceKind, fields_of
from empath_audit.ingest.fingerprint import digests
from empath_audit.ingest.own_files import own_files
from empath_audit.ingest.partitions import Partition
from empath_audit.ingest.paths import sha256_of
from empath_audit.settings.model import Settings
from empath_audit.settings.sources import Source
from empath_audit.storage import write_atomically


@dataclass(frozen=True)
class SourceFingerprint:
    """Fingerprints of how a source is read. Each covers the one before it."""

    identity: str  # what a key is
    lineage: str  # which rows there are, how versions rank, and what an outcome is
    mapping: str  # which columns are stored, and how they are parsed
    whole: str  # anything that could change what becomes of a row; a file is read again when this changes
    objects: Mapping[str, str]  # the hash of each remote side table, by its label and stamp


@dataclass(frozen=True)
class Fingerprints:
    by_kind: dict[SourceKind, SourceFingerprint]
    sides: dict[str, str]  # the hash of each side table and suite


def source_of(settings: Settings, kind: SourceKind) -> Source:
    return (settings.sources.outcomes if kind == "outcomes" else None) or settings.sources.decisions


def is_snapshot(settings: Settings, kind: SourceKind, label: str) -> bool:
    """Whether a row that leaves this part, or leaves with it, is deleted."""
    return source_of(settings, kind).mode == "snapshot" or connector_of(label).missing_rows == "deleted"


def kinds_of(settings: Settings) -> list[SourceKind]:
    return ["decisions", "outcomes"] if settings.sources.outcomes else ["decisions"]


def list_source(
    settings: Settings,
    kind: SourceKind,
    secret: bytes,
    scratch: Path,
    cuts: Mapping[str, Sequence[str]],
    wanted: Callable[[Part], bool],
    settled: Settled | None = None,
) -> tuple[Listing, BatchedTable | None]:
    """Every part that is there now, and the table if they are its batches. Only `wanted` ones may be fetched."""
    source = source_of(settings, kind)
    if not source.url:
        return list_paths(source.path, settings.base, place=f"sources.{kind}.path", is_own=own_files(settings)), None
    columns = None if source.query or source.expectations else [f.column.name for f in fields_of(settings, kind)]
    request = TableRequest(
        source, f"sources.{kind}", columns, cuts, wanted, secret, scratch, settings.base, settings.memory, settled
    )
    table = read_table(source.url, request)
    return Listing(list(table.batches), list(table.warnings)), table


def side_files(settings: Settings, kind: SourceKind, scratch: Path) -> dict[str, list[tuple[str, str, Partition]]]:
    """Labels, paths and partitions. A run's first call fetches them. Later ones, on any worker, look in `scratch`."""
    index = scratch / f"{kind}-tables.json"
    if not index.exists():
        tables = {
            name: [(part.label, str(part.path or fetch(part, scratch).path), part.partition) for part in listing.parts]
            for name, listing in _sides(settings, kind).items()
        }
        index.write_text(json.dumps(tables))
    return dict(json.loads(index.read_text()))


def side_warnings(settings: Settings, kind: SourceKind) -> list[str]:
    return [warning for listing in _sides(settings, kind).values() for warning in listing.warnings]


def remember_sides(settings: Settings, kind: SourceKind, fingerprint: SourceFingerprint) -> None:
    """Spare later runs the download of unchanged side tables. Call it under the workspace's lock."""
    if fingerprint.objects and fingerprint.objects != _remembered(settings, kind):
        write_atomically(settings.paths.side_tables(kind), json.dumps(fingerprint.objects).encode())


def _remembered(settings: Settings, kind: SourceKind) -> dict[str, str]:
    path = settings.paths.side_tables(kind)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _sides(settings: Settings, kind: SourceKind) -> dict[str, Listing]:
    tables = {}
    for name, patterns in source_of(settings, kind).tables.items():
        place = f"sources.{kind}.tables.{name}"
        tables[name] = list_paths(patterns, settings.base, place=place, is_own=own_files(settings))
        if not tables[name].parts:
            raise SettingsError(f"{place}: {no_match(patterns, settings.base)}")
    return tables


def _side_hashes(settings: Settings, kind: SourceKind) -> tuple[dict[str, str], dict[str, str]]:
    """The hash of each side table's files and of the user's suite by label, and of the objects among them by stamp."""
    files = [file for listing in _sides(settings, kind).values() for file in listing.parts]
    if suite := source_of(settings, kind).expectations:
        if not settings.resolve(suite).is_file():
            raise SettingsError(
                f"sources.{kind}.expectations: there is no file {settings.resolve(suite)}. Check the path."
            )
        files.append(Part(suite, "", path=settings.resolve(suite)))
    hashes, objects = {}, {}
    for file in files:
        if file.path:
            hashes[file.label] = sha256_of(file.label, file.path)
        else:
            version = f"{file.label} {file.stamp}"
            hashes[file.label] = objects[version] = _remembered(settings, kind).get(version) or download(file)
    return hashes, objects


def _suite_reading(settings: Settings, kind: SourceKind) -> dict[str, str]:
    """Stored loads may have been judged by a suite that saw only text. Where that could matter, they are read again."""
    suite = source_of(settings, kind).expectations
    return {"": "typed"} if suite and Suite.read(settings.resolve(suite), suite).sees_types else {}


def fingerprints_of(settings: Settings) -> Fingerprints:
    sides = {kind: _side_hashes(settings, kind) for kind in kinds_of(settings)}
    by_kind = {}
    for kind, (hashes, objects) in sides.items():
        read_with = hashes | _suite_reading(settings, kind)
        by_kind[kind] = SourceFingerprint(*digests(settings, kind, source_of(settings, kind), read_with), objects)
    return Fingerprints(by_kind, {label: sha256 for hashes, _ in sides.values() for label, sha256 in hashes.items()})
