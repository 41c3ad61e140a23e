"""Writes a snapshot as one format's bundle for one audience, and says what was written."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from empath_audit import progress
from empath_audit.bundles import made_public
from empath_audit.bundles.bounds import as_written
from empath_audit.bundles.disclosure import beside_own_counts, protect
from empath_audit.bundles.public.bands import STEP
from empath_audit.bundles.snapshot import Snapshot
from empath_audit.clock import today_in
from empath_audit.errors import DataError
from empath_audit.periods import PROVISIONAL, Window
from empath_audit.pipeline.filings import count_files, make_filing
from empath_audit.pipeline.outputs import write_bundle
from empath_audit.reports.content import ReportInput
from empath_audit.reports.exports.catalogue import EXPORTS
from empath_audit.reports.exports.filing import Audience, Filing
from empath_audit.reports.exports.readers import for_readers
from empath_audit.reports.register.item import Register
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes


def write_export(
    settings: Settings,
    snapshot: Snapshot,
    days: Window | None,
    name: str,
    audience: Audience,
    out: Path,
    seal: Callable[[Path], None],
    register: Register | None = None,
) -> list[str]:
    """Returns what to tell the user. `seal` signs the finished folder, which then becomes `out` in one move.

    `days` stands in a public version for the log's own first and last, which could point to one case.
    """
    if audience == "public":
        snapshot = _for_public(snapshot, days, name)
    content, target = for_readers(snapshot.content), out.resolve()
    progress.say(f"Writing {name}")
    filing, files = make_filing(
        settings, name, snapshot, audience, made_on=today_in(settings.timezone), register=register
    )
    if not EXPORTS[name].counts:  # a format's own counts and figures take the place of the audit's
        files = {"metrics.csv": csv_bytes(as_written(content)), **count_files(snapshot)} | files
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as beside:
        folder = Path(beside) / "bundle"
        write_bundle(folder, content, files, export=name, audience=audience)
        if audience == "public":
            _warn_and_record(settings, content, days, name, files["counts.csv"])
        seal(folder)
        if target.exists() and any(target.iterdir()):  # only a one-off audit's own earlier export gets this far
            target.rename(Path(beside) / "replaced")
        folder.rename(target)
    return list(_account(snapshot, filing, name, audience, out))


def _for_public(snapshot: Snapshot, days: Window | None, name: str) -> Snapshot:
    own = EXPORTS[name].counts
    if not (own and own.shows_small_counts) and snapshot.content.results.cases <= STEP:
        raise DataError(
            f"{snapshot.content.period or 'The log'} has fewer than {STEP + 1} cases, so all would be withheld. "
            "Export a longer period."
        )
    return beside_own_counts(snapshot, days) if own else protect(snapshot, days)


def _warn_and_record(settings: Settings, content: ReportInput, days: Window | None, name: str, counts: bytes) -> None:
    what = " ".join(filter(None, (content.period or "a one-off audit", content.revision, "as", name)))
    export = made_public.MadePublic.of(content.system, what, days, content.rounding, counts)
    for warning in made_public.warnings(settings, export):
        progress.logger.warning(warning)
    made_public.record(settings, export)


def _account(snapshot: Snapshot, filing: Filing, name: str, audience: Audience, out: Path) -> Iterator[str]:
    content = snapshot.content
    yield f"Exported {content.period or 'all rows'} as {name}, for the audience '{audience}': {out / f'{name}.pdf'}"
    if content.revision == PROVISIONAL:
        yield f"{content.period} is still open: no run has reached its last day, so the export is marked provisional."
    elif content.revision:
        yield f"Its figures are those of revision {content.revision}."
    elif content.period:
        yield "The period has no revision, so it was counted from the warehouse as it stands."
    if audience == "public" and (own := EXPORTS[name].counts):
        yield own.public_note
    elif audience == "public":
        figures = content.results.figures
        withheld = figures.filter(pl.col("status") == "withheld").height
        yield f"Its counts are rounded, and {withheld:,} of its {figures.height:,} figures are withheld."
    if filing.missing:
        yield f"It is stamped DRAFT, and lists the declarations that are missing ({len(filing.missing)})."
    if filing.notes:
        yield "For you, and in none of its files:"
        yield from (f"- {note}" for note in filing.notes)
    yield f"Recipients check it with `empath verify {out}`, and the key that `empath public-key` prints."
