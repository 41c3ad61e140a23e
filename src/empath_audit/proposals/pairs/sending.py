"""The pairs for `empath review`: a word of them, or a copy to hand to whoever pulls the files."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from empath_audit.errors import DataError
from empath_audit.proposals.pairs.files import SIDES, account_of, case_ids, read_pairs, write_csv
from empath_audit.proposals.pairs.readings import reveal, with_readings
from empath_audit.proposals.review.look_up import look_up
from empath_audit.prose import counted
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.export import check_target, within_reach


def mention(settings: Settings) -> list[str]:
    if not settings.paths.pairs.exists():
        return []
    return [f"Matched pairs for file review are in {settings.paths.pairs}. `empath review --pairs FILE` copies them."]


def send_pairs(settings: Settings, path: Path, logs: Sequence[str] | None) -> list[str]:
    """With `logs`, even none, keyed ids are looked up. Returns what to tell the user."""
    check_target(settings, path, suffix=".csv")
    if path.exists() or (logs is not None and within_reach(settings, path)):
        cause = "exists, and may hold someone's work" if path.exists() else "is in the workspace, whose ids are keyed"
        raise DataError(f"{path} {cause}. Name another file.")
    pairs = read_pairs(settings)
    if pairs.rows is None:
        raise DataError(" ".join(account_of(pairs, path)))
    rows, said = with_readings(settings, pairs.rows), account_of(pairs, path)
    if logs is not None:
        ids = look_up(settings, case_ids(rows), logs)
        rows = rows.with_columns(
            pl.Series(f"{side}_id_in_log", [ids.get(case) for case in rows[f"{side}_case_id"]], pl.String)
            for side in SIDES
        )
        if missing := len(case_ids(rows)) - len(ids):
            said.append(f"Not found in the log: {counted(missing, 'case')}. Name older logs after --look-up.")
    elif settings.keyed_ids:
        said.append("Its case ids are keyed. To find the cases' files, add --look-up.")
    reveal(settings, case_ids(rows))
    write_csv(rows, path)
    said.append("It shows decisions, so no later verdict on these cases counts as blind.")
    beyond = "It holds personal data, beyond the reach of `empath erase` and of retention."
    return said if within_reach(settings, path) else [*said, beyond]
