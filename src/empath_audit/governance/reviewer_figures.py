"""Looks up one reviewer's private figures, on the record."""

import re
from pathlib import Path

import polars as pl

from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import trail
from empath_audit.ingest.pseudonyms import pseudonym
from empath_audit.ingest.tombstones import mark
from empath_audit.keys import pseudonym_key
from empath_audit.settings.model import Settings
from empath_audit.text import MAX_NAME, MAX_REASON, fold_name, is_name, is_reason, tidy

EVENT = "reviewer_look_up"
_IN_PLACE = "[the reviewer]"


def look_up(
    settings: Settings, identity: str, *, by: str, reason: str, period: str | None = None
) -> dict[str, tuple[pl.DataFrame, pl.DataFrame]]:
    """By period, their rates and their overrides, as text. The entry comes first, and is made even if none is found."""
    by, reason, paths = tidy(by), tidy(reason), settings.paths
    if not settings.scope.allows("per_reviewer"):
        raise SettingsError("scope.analyses: it does not list per_reviewer, so no reviewer can be looked up.")
    if not identity.strip() or identity.encode(errors="replace").decode() != identity:
        raise SettingsError("The id is blank or is not valid text. Give it as the log spells it.")
    if not is_name(by):
        raise SettingsError(f"--by: give your name, in at most {MAX_NAME} plain characters.")
    if not is_reason(reason):
        raise SettingsError(f"--reason: say why, in at most {MAX_REASON} plain characters.")
    if not paths.warehouse.exists():
        raise DataError(f"There is no warehouse in {paths.root}. Use `empath run` or `empath backfill` first.")
    secret = pseudonym_key(settings)
    code = pseudonym(secret, identity)
    facts = {
        "by": _without(by, [identity]),
        "reason": _without(reason, [identity, *re.findall(r"[^\W_]{3,}", identity)]),
    }
    trail.record(settings, EVENT, mark=mark(secret, code), period=period or "all", **facts)
    # Where each reviewer has a column, its name stands for them.
    code = next((name for name in settings.reviewer_columns if fold_name(name) == fold_name(identity)), code)
    folders = (paths.reviewers, paths.reviewer_overrides)
    periods = [period] if period else sorted({path.stem for folder in folders for path in folder.glob("*.csv")})
    found = {name: (_rows(folders[0], name, code), _rows(folders[1], name, code)) for name in periods}
    return {name: tables for name, tables in found.items() if any(table.height for table in tables)}


def _without(text: str, names: list[str]) -> str:
    """The log outlives an erasure, so the reviewer's name stays out of it even where it was typed into the reason."""
    either = "|".join(re.escape(tidy(name)) for name in names)
    return re.sub(rf"(?<!\w)(?:{either})(?!\w)", _IN_PLACE, text, flags=re.IGNORECASE)


def _rows(folder: Path, period: str, code: str) -> pl.DataFrame:
    path = folder / f"{period}.csv"
    try:
        return pl.read_csv(path.read_bytes(), infer_schema=False).filter(reviewer=code)
    except FileNotFoundError:
        return pl.DataFrame()
    except pl.exceptions.PolarsError:
        raise DataError(f"{path} is damaged. Delete it; it comes back when its period is counted again.") from None
