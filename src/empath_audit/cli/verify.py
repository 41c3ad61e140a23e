"""empath verify"""

from argparse import Namespace
from collections.abc import Iterator

from empath_audit.bundles import verify as bundles
from empath_audit.bundles.bundle import ONE_OFF, ROUNDING
from empath_audit.cli import terminal
from empath_audit.errors import DataError, SettingsError
from empath_audit.prose import listed

_MOST_FIGURES = 20


def verify(arguments: Namespace) -> None:
    if not arguments.folder.is_dir():
        raise SettingsError(f"{arguments.folder} is not a folder. Name the folder that holds manifest.json.")
    pinned = None
    if path := arguments.public_key:
        pinned = bundles.read_public_key(path.read_bytes()) if path.is_file() else None
        if pinned is None:
            raise SettingsError(f"--public-key {path} holds no Ed25519 public key. `empath public-key` prints one.")
    result = bundles.verify(arguments.folder, pinned)
    if result.problems:
        shown = result.problems[:_MOST_FIGURES] if result.figures else result.problems
        more = [f"And {len(result.problems) - len(shown):,} more."] * (len(shown) < len(result.problems))
        raise DataError("\n  ".join([f"{arguments.folder} failed verification.", *shown, *more]))
    terminal.show("\n".join(_account(result, pinned=pinned is not None)))


def _account(result: bundles.Verification, *, pinned: bool) -> Iterator[str]:
    manifest, figures = result.manifest, result.figures
    subject = [manifest.get(key) for key in ("system", "period", "revision", "export", "audience")]
    yield f"Verified: {', '.join(str(part) for part in subject if part)}."
    yield f"Files: all {len(manifest['outputs'])} match the manifest, and there are no others."
    yield f"Signature: valid, by {'the pinned ' if pinned else ''}key {result.signer}."
    if not pinned:
        yield (
            "  The key came with the bundle, so this does not show who signed: anyone could alter the files and sign "
            "again. Get the publisher's key by another route, and pass it as --public-key."
        )
    yield f"Manifest: {result.manifest_hash}."
    if isinstance(previous := manifest.get("previous"), dict):
        yield f"  It follows {previous.get('name')}, whose manifest is {previous.get('manifest_sha256')}."
    elif manifest.get(ONE_OFF):
        yield "  It comes from a one-off audit, so it is in no chain of publications."
    else:
        yield "  It is the first publication of its workspace."
    if figures:
        withheld = f"; {figures.withheld:,} are withheld" * bool(figures.withheld)
        counts = listed([name for name in manifest["outputs"] if name.startswith("counts")])
        yield f"Figures: {figures.recomputed:,} in metrics.csv follow from {counts}{withheld}."
        if step := manifest.get(ROUNDING):
            yield f"  It is a public version: its counts are bands of {step} or more, and its figures come from those."
        if figures.skipped:
            yield f"  Not recomputed, since they need more than counts: {', '.join(figures.skipped)}."
        if figures.skipped_intervals:
            yield (
                "  Intervals not recomputed, since they rest on random draws or on who judged which case: "
                f"{', '.join(figures.skipped_intervals)}."
            )
    if "patterns.json" in manifest["outputs"]:
        yield "Patterns: patterns.json is checked by hash only, since a search needs the rows."
    if "overrides.csv" in manifest["outputs"]:
        yield "Overrides: overrides.csv is checked by hash only, since like cases cannot be told from counts."
    if "thresholds.json" in manifest["outputs"]:
        yield "Thresholds: thresholds.json is checked by hash only, since choosing cuts needs the scores."
    if "alternatives.json" in manifest["outputs"]:
        yield "Alternatives: alternatives.json is checked by hash only, since a search needs the rows."
    yield "Pages, PDFs and workbooks are checked by hash only. Nothing here shows that the counts are true to the log."
