"""Checks a bundle with nothing but its own files. It follows no link, and opens no path that the manifest names."""

import hashlib
import io
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from empath_audit.bundles.bundle import FORMAT, MANIFEST, ROUNDING, SIGNATURE, SIGNER, fingerprint
from empath_audit.errors import DataError
from empath_audit.settings.encodings import encoding_of

if TYPE_CHECKING:
    from empath_audit.bundles.comparison import Recomputation


@dataclass
class Verification:
    problems: list[str] = field(default_factory=list)  # each begins with the file at fault
    manifest: Mapping[str, Any] = field(default_factory=dict)
    manifest_hash: str = ""
    signer: str | None = None  # the fingerprint of the key that the signature holds for
    figures: "Recomputation | None" = None


def read_public_key(data: bytes) -> Ed25519PublicKey | None:
    try:
        key = load_pem_public_key(data.decode(encoding_of(data) or "utf-8").encode())  # PowerShell's > writes UTF-16
    except (ValueError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, Ed25519PublicKey) else None


def verify(folder: Path, pinned: Ed25519PublicKey | None = None) -> Verification:
    entries = dict(_entries(folder))
    files = {name: path for name, path in entries.items() if path}
    if MANIFEST not in files:
        return Verification(
            [f"{MANIFEST}: it is missing, or is not a plain file. Is {folder} the bundle's own folder?"]
        )
    data = files[MANIFEST].read_bytes()
    try:
        manifest = json.loads(data)
        listed, newer = dict(manifest["outputs"]), manifest["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        return Verification([f"{MANIFEST}: it has been changed, and can no longer be read."])
    result = Verification(list(_file_problems(entries, listed)), manifest, hashlib.sha256(data).hexdigest())
    _check_signature(result, data, files, pinned)
    if result.problems:
        return result
    if newer:
        raise DataError(f"{MANIFEST} has format {manifest['format']}, from a newer Empath Audit. Upgrade to verify it.")
    _check_figures(result, files)
    return result


def _entries(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path | None]]:
    """Everything in the folder, with no path for what is not a plain file."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        yield prefix + entry.name, Path(entry.path) if entry.is_file(follow_symlinks=False) else None
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(Path(entry.path), f"{prefix}{entry.name}/")


def _file_problems(entries: Mapping[str, Path | None], listed: Mapping[str, str]) -> Iterator[str]:
    yield from (f"{name}: it is in the manifest, but has been removed." for name in listed if name not in entries)
    for name, path in entries.items():
        if name not in (*listed, MANIFEST, SIGNATURE):
            yield f"{name}: it has been added; the manifest does not list it."
        elif path is None:
            yield f"{name}: it has been replaced by a link, a folder or a device."
        elif name in listed:
            with path.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != listed[name]:
                    yield f"{name}: it has been changed; its hash is not the one in {MANIFEST}."


def _check_signature(
    result: Verification, manifest: bytes, files: Mapping[str, Path], pinned: Ed25519PublicKey | None
) -> None:
    if SIGNATURE not in files:
        unsigned = (
            "It has been removed, or this is a one-off audit, which is not signed: use `--export`, or `empath export`."
        )
        intact = "" if result.problems else " The files match the manifest, but anyone could have written both."
        result.problems.append(f"{SIGNATURE}: there is no signature. {unsigned}{intact}")
        return
    own = read_public_key(files[SIGNER].read_bytes()) if SIGNER in files else None
    key = pinned or own
    if key is None:
        result.problems.append(f"{SIGNER}: it holds no Ed25519 public key, so the signature cannot be checked.")
        return
    try:
        key.verify(files[SIGNATURE].read_bytes(), manifest)
        result.signer = fingerprint(key)
    except InvalidSignature:
        if own and own != key:
            cause = f"the pinned key did not sign {MANIFEST}. {SIGNER} holds another key, {fingerprint(own)}."
        else:
            cause = f"it is not the signature of {MANIFEST}. One of the two has been changed."
        result.problems.append(f"{SIGNATURE}: {cause}")


def _check_figures(result: Verification, files: Mapping[str, Path]) -> None:
    import polars as pl  # only now, so that a damaged bundle is refused at once

    from empath_audit.analyses.limits.book import LimitBook
    from empath_audit.bundles import comparison, recompute
    from empath_audit.reports.exports.catalogue import EXPORTS
    from empath_audit.storage import csv_bytes

    try:
        stated, counts = files["metrics.csv"].read_bytes(), files["counts.csv"].read_bytes()
        exported, design = result.manifest.get("export", ""), result.manifest["design"]
        step = result.manifest.get(ROUNDING)
        if own := EXPORTS[exported].counts if exported in EXPORTS else None:
            expected = own.figures(recompute.read_table(counts, own.schema))
        elif step:
            expected = recompute.from_bands(design, counts, step)
        else:
            expected = recompute.from_counts(design, files)
        table = recompute.read_figures(stated)
        closed_form = own.closed_form if own else ()
        limits = LimitBook.of_manifest(design)
        result.figures = comparison.compare(table, expected, limits, closed_form, rounded=bool(step))
        result.problems += [f"metrics.csv: {problem}" for problem in result.figures.problems]
        for name in sorted({f"{name}.json" for name in (*EXPORTS, exported)} & files.keys()):
            sections = json.loads(files[name].read_bytes())["sections"]
            result.problems += [f"{name}: {problem}" for problem in comparison.unstated(sections, table)]
        parquet = files.get("metrics.parquet")
        if parquet and csv_bytes(pl.read_parquet(io.BytesIO(parquet.read_bytes()))) != stated:
            result.problems.append("metrics.parquet: its figures are not those of metrics.csv.")
    except (pl.exceptions.PolarsError, LookupError, ValueError, TypeError):
        result.problems.append(
            f"metrics.csv: its figures cannot be recomputed. It, counts.csv or the design in {MANIFEST} is missing "
            "or is not as Empath Audit writes it."
        )
