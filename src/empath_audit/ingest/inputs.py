"""What the settings point to: files, their hashes, and the fingerprint of how they are read."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.s3 import S3Object, find_objects
from empath_audit.ingest.fields import SourceKind, fields_of, key_of
from empath_audit.ingest.paths import find_files, natural_key
from empath_audit.ingest.scales import off_scale
from empath_audit.settings.model import Settings, digest
from empath_audit.settings.sources import S3_SCHEME, Source
from empath_audit.storage import write_atomically


@dataclass(frozen=True)
class File:
    label: str
    path: Path
    is_copy: bool = False  # it lies in the scratch folder
    cursor: str | None = None  # the column that orders it, if it is a batch of a table
    judged_among: int = 0  # the rows that a batch's share of bad ones is taken over, if more than its own

    def stamp(self) -> str:
        """Changes whenever the content may have. A copy that keeps its modification time still gets a new ctime."""
        status = self.path.stat()
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"

    def discard(self) -> None:
        if self.is_copy:
            self.path.unlink()

    def sha256(self) -> str:
        try:
            with self.path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise DataError(f"{self.label} cannot be read ({error.strerror}). Check its permissions.") from None


Found = File | S3Object


@dataclass(frozen=True)
class SourceFingerprint:
    """Fingerprints of how a source is read. Each covers the one before it."""

    identity: str  # what a key is
    lineage: str  # which rows there are, how versions rank, and what an outcome is
    mapping: str  # which columns are stored, and how they are parsed
    whole: str  # anything that could change the fate of a row; a file is read again when this changes
    objects: Mapping[str, str]  # the hash of each side table in a bucket, by its label and stamp


@dataclass(frozen=True)
class Fingerprints:
    by_kind: dict[SourceKind, SourceFingerprint]
    sides: dict[str, str]  # the hash of each side table and suite


def source_of(settings: Settings, kind: SourceKind) -> Source:
    return (settings.sources.outcomes if kind == "outcomes" else None) or settings.sources.decisions


def kinds_of(settings: Settings) -> list[SourceKind]:
    return ["decisions", "outcomes"] if settings.sources.outcomes else ["decisions"]


def find_inputs(patterns: Sequence[str], base: Path) -> list[Found]:
    """Local files and objects in buckets, once each and in natural order."""
    remote = [pattern for pattern in patterns if pattern.startswith(S3_SCHEME)]
    found: list[Found] = [File(*file) for file in find_files([p for p in patterns if p not in remote], base)]
    found += {item.label: item for pattern in remote for item in find_objects(pattern)}.values()
    return sorted(found, key=lambda item: natural_key(item.label))


def fetch(found: Found, scratch: Path) -> File:
    """A local file itself, or a copy of an object."""
    if isinstance(found, File):
        return found
    extensions = "".join(PurePosixPath(found.label).suffixes[-2:])
    path = scratch / f"{uuid.uuid4().hex}{extensions[-40:]}"
    found.download(path)
    return File(found.label, path, is_copy=True)


def files_of(settings: Settings, kind: SourceKind) -> list[Found]:
    return find_inputs(source_of(settings, kind).path, settings.base)


def side_files(settings: Settings, kind: SourceKind, scratch: Path) -> dict[str, list[File]]:
    """The first call of a run fetches them. Later ones, on any worker, find them in `scratch`."""
    index = scratch / f"{kind}-tables.json"
    if not index.exists():
        tables = {name: [fetch(item, scratch) for item in found] for name, found in _sides(settings, kind).items()}
        index.write_text(json.dumps({name: [(f.label, str(f.path)) for f in files] for name, files in tables.items()}))
    listed = json.loads(index.read_text())
    return {name: [File(label, Path(path)) for label, path in files] for name, files in listed.items()}


def remember_sides(settings: Settings, kind: SourceKind, fingerprint: SourceFingerprint) -> None:
    """Spare later runs the download of unchanged side tables. Call it under the workspace's lock."""
    if fingerprint.objects and fingerprint.objects != _remembered(settings, kind):
        write_atomically(settings.paths.side_tables(kind), json.dumps(fingerprint.objects).encode())


def _remembered(settings: Settings, kind: SourceKind) -> dict[str, str]:
    path = settings.paths.side_tables(kind)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _sides(settings: Settings, kind: SourceKind) -> dict[str, list[Found]]:
    tables = {}
    for name, patterns in source_of(settings, kind).tables.items():
        tables[name] = find_inputs(patterns, settings.base)
        if not tables[name]:
            raise SettingsError(f"sources.{kind}.tables.{name}: {no_match(patterns, settings.base)}")
    return tables


def no_match(patterns: Sequence[str], base: Path) -> str:
    where = "" if all(pattern.startswith(S3_SCHEME) for pattern in patterns) else f" in {base}"
    return f"No file matches {', '.join(patterns)}{where}. Check the path."


def _side_hashes(settings: Settings, kind: SourceKind) -> tuple[dict[str, str], dict[str, str]]:
    """The hash of each side table's files and of the user's suite by label, and of the objects among them by stamp."""
    files = [file for files in _sides(settings, kind).values() for file in files]
    if suite := source_of(settings, kind).expectations:
        if not settings.resolve(suite).is_file():
            raise SettingsError(
                f"sources.{kind}.expectations: there is no file {settings.resolve(suite)}. Check the path."
            )
        files.append(File(suite, settings.resolve(suite)))
    hashes, objects = {}, {}
    for file in files:
        if isinstance(file, File):
            hashes[file.label] = file.sha256()
        else:
            version = f"{file.label} {file.stamp()}"
            hashes[file.label] = objects[version] = _remembered(settings, kind).get(version) or file.sha256()
    return hashes, objects


def _fingerprint_of(
    settings: Settings, kind: SourceKind, sides: dict[str, str], objects: dict[str, str]
) -> SourceFingerprint:
    source, fields = source_of(settings, kind), fields_of(settings, kind)

    def parsing(*roles: str) -> list[Any]:
        chosen = [field for field in fields if not roles or field.role in roles]
        keys = {"name", "format", "missing", "given"}
        recoded = dict.fromkeys(("rating", "word"), keys | {"values"})  # these are stored with `values` applied
        return [
            (f.stored, f.column.model_dump(include=recoded.get(f.kind, keys), exclude_defaults=True)) for f in chosen
        ]

    identity = digest(parsing(*key_of(settings, kind)))
    lineage = digest([identity, source.query, parsing("updated_at", "outcome")])
    mapping = digest([lineage, parsing(), source.decimal])
    rules = [
        field.column.model_dump(include={"values", "range", "probability"}, exclude_defaults=True) for field in fields
    ]
    if layout := settings.layout:
        rules.append({"scales": off_scale(layout, [field.stored for field in fields], kind)})
    options = source.model_dump(include={"encoding", "delimiter", "sheet"}, exclude_defaults=True)
    whole = digest([mapping, rules, options, sides, settings.class_names, settings.timezone, settings.max_bad_share])
    return SourceFingerprint(identity, lineage, mapping, whole, objects)


def fingerprints_of(settings: Settings) -> Fingerprints:
    sides = {kind: _side_hashes(settings, kind) for kind in kinds_of(settings)}
    by_kind = {kind: _fingerprint_of(settings, kind, *hashes) for kind, hashes in sides.items()}
    return Fingerprints(by_kind, {label: sha256 for hashes, _ in sides.values() for label, sha256 in hashes.items()})
