"""Brings a restored or rebuilt workspace level with the output folder, in which it changes nothing.

It reads the sources, counts each period that is ahead, and enters what was published as the warehouse's own. The next
run then restates a period only if its figures have moved.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from empath_audit.analyses.run import prepare
from empath_audit.bundles.signing import fingerprint_of
from empath_audit.errors import DataError
from empath_audit.governance import deletion, trail
from empath_audit.governance.carried import Carried, read_carried, take_over, write_carried
from empath_audit.governance.consent import enforce_consent
from empath_audit.ingest.inputs import Fingerprints, fingerprints_of
from empath_audit.ingest.withdrawn import read_withdrawn
from empath_audit.keys import read_or_make
from empath_audit.pipeline import intake
from empath_audit.pipeline.erasing import note_what_remains
from empath_audit.pipeline.integrity import losses
from empath_audit.pipeline.integrity.ahead import find_ahead, last_signer, take_up_chain
from empath_audit.pipeline.recovery.adoption import PeriodComparison, adopt, compare_with
from empath_audit.pipeline.steps import Steps
from empath_audit.pipeline.withdrawing import put_on_record
from empath_audit.proposals.review.verdicts import import_answers
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.table import define
from empath_audit.warehouse.health import was_deleted
from empath_audit.warehouse.publications import blocked_sources
from empath_audit.warehouse.store import Warehouse, hold_workspace, open_held
from empath_audit.warehouse.window.judgements import find_all_repeated

_FORGOTTEN = (
    "This workspace may not know of earlier erasures and withdrawals, whose rows it has then read again. Repeat any "
    "`empath erase` and `empath withdraw` before the next run."
)


def reconcile(settings: Settings, accepted_loss: str | None = None) -> list[str]:
    """Returns what to tell the user. `accepted_loss` is their reason for going on without rows that were published."""
    intake.require_keys(settings)
    with hold_workspace(settings):
        if rebuilding := was_deleted(settings.paths):
            standing = (*read_carried(settings).standing, *read_withdrawn(settings))
            write_carried(settings, Carried(read_carried(settings).restore, tuple(dict.fromkeys(standing))))
        with open_held(settings, rebuild=rebuilding) as warehouse:
            deletion.finish_interrupted(warehouse)
            trail.note_policy(settings)
            if not ((ahead := find_ahead(warehouse)) or settings.paths.carried.exists()):
                return ["The workspace is level with the output folder, so there is nothing to reconcile."]
            fingerprints = _read_sources(warehouse)
            repeats = find_all_repeated(warehouse) if ahead else {}
            comparisons = [compare_with(warehouse, folder, fingerprints, repeats) for folder in ahead]
            if (short := [own for own in comparisons if own.is_short]) and not accepted_loss:
                raise DataError("\n".join(_refusal(warehouse, short)))
            said = [*_check_signer(settings), *([] if settings.paths.carried.exists() else [_FORGOTTEN])]
            if comparisons and trail.latest(settings, losses.EVENT) != (facts := _facts(comparisons, accepted_loss)):
                trail.record(settings, losses.EVENT, **facts)
            with warehouse.transaction():
                take_up_chain(warehouse)
                for comparison in comparisons:
                    adopt(warehouse, comparison)
            settings.paths.carried.unlink(missing_ok=True)
    told = [f"{own.folder.name}: {own.sentence}" for own in comparisons]
    return [*told, *said, "The workspace is level with the output folder, which is unchanged. `empath run` goes on."]


def _read_sources(warehouse: Warehouse) -> Fingerprints:
    fingerprints = fingerprints_of(warehouse.settings)
    note_what_remains(warehouse, fingerprints)
    for kind, fingerprint in fingerprints.by_kind.items():
        intake.load(warehouse, kind, fingerprint, Steps())
    intake.refuse_unfit_settings(warehouse, fingerprints.by_kind["decisions"])
    take_over(warehouse, sources_read=True)
    import_answers(warehouse)
    put_on_record(warehouse)
    enforce_consent(warehouse)
    define(warehouse)
    prepare(warehouse)
    return fingerprints


def _refusal(warehouse: Warehouse, short: list[PeriodComparison]) -> Iterator[str]:
    yield "The warehouse and the sources no longer hold all that was published. Published reports are unchanged."
    yield from (f"  {own.folder.name}: {own.shortfall}" for own in short)
    yield from (f"  {source} is blocked: {message}" for source, message in blocked_sources(warehouse))
    yield (
        "Put the sources back, or restore a later backup, and run `empath reconcile` again. If they are gone for good, "
        "run `empath reconcile --accept-loss --reason TEXT`."
    )


def _facts(comparisons: list[PeriodComparison], reason: str | None) -> dict[str, Any]:
    lost = [
        {"period": own.folder.period, "published": own.published_rows, "found": own.found_rows}
        for own in comparisons
        if own.is_short
    ]
    taken_up = {own.folder.name: own.manifest.sha256 for own in comparisons}
    return {"taken_up": taken_up, "lost": lost, "reason": reason if lost else None}


def _check_signer(settings: Settings) -> Iterator[str]:
    if signer := last_signer(settings):
        with suppress(UnicodeError):  # signing names a damaged key
            read_or_make(settings.paths.signing_key)
        if fingerprint_of(settings) != signer:
            yield (
                f"{settings.paths.signing_key} is not the key that signed the last publication. Put that key back, or "
                "give recipients the new one, which `empath public-key` prints."
            )
