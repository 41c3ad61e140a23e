"""The remedy for each reason for quarantine."""

import difflib
from collections.abc import Collection, Sequence

import polars as pl

from empath_audit.errors import SettingsError
from empath_audit.ingest.fields import Field, fields_of
from empath_audit.ingest.staging.staged import Staged
from empath_audit.metrics.design import reference_role
from empath_audit.prose import counted
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name

_REMEDIES = {
    "not a declared class": "List the label in `classes`, or under that column's `values` or `missing`.",
    "same key": "If several people judge a case, set `key: [case_id, reviewer]`. For corrections, map `updated_at`.",
    "date or time": "Give that column's `format`, such as '%d/%m/%Y %H:%M', or list the word under its `missing`.",
    "readable number": "List words that mean 'no value' under that column's `missing`.",
    "declared range": "Check `range` against the scale of the log.",
    "outside 0 to 1": "List a code for 'no value' under that column's `missing`.",
    "scale of 0 to 100": "Write percentages with their sign, as in 12%, or divide them by 100 in a `query`.",
    "add up to more": "List only groups that exclude each other under `probabilities`.",
    "off its scale": "Check `scale` against the log, or list a code for 'no value' under that column's `missing`.",
    "without `clip`": "If ratings run a little past the ends, `clip: true` on that column brings them in.",
    "in `constructs`": "List it there, or drop its rows with a `query`.",
    "neither human nor model": "Say which each word stands for under that column's `values`.",
    "count is empty": "Write 0 where a row stands for no case.",
    "count is negative": "Net each correction against its row in the export.",
    "not a whole number": "If these are sampling weights, map the column as `columns.weight` instead.",
    "count is over": "Check that the column is a count of cases. If it is, audit shorter periods.",
    "weight is": "Give each sampled row a weight above 0: 1 over its chance of being sampled.",
    "marks a total": "Its cases would count twice. Drop totals, or rename a real value, with a `query`.",
    "is blank": "Fill it in the export, or map another column.",
}


def blocked_message(quarantined: pl.DataFrame, total: int, limit: float, standing: str = "") -> str:
    """Why a file has too many bad rows, from its quarantined `_row`, `line` and `reason`.

    `standing` says what they stand for, where it is that which is too much.
    """
    by_reason = quarantined.group_by("reason").agg(n=pl.len(), line=pl.col("line").min(), row=pl.col("_row").min())
    bad = f"{quarantined.height:,} of {total:,} rows are bad{standing}"
    lines = [f"{bad}, more than `max_bad_share` ({limit:g}) allows."]
    remedies: dict[str, None] = {}
    for reason, n, line, row in by_reason.sort("n", "reason", descending=[True, False]).head(6).iter_rows():
        first = f", first at line {line}" if line else f", first at row {row}" if row else ""
        lines.append(f"{counted(n, 'row')}{first}: {reason}.")
        remedies |= {remedy: None for cue, remedy in _REMEDIES.items() if cue in reason}
    return "\n".join([*lines, *(remedies or ["Correct those rows in the export."])])


def absent_message(fields: Sequence[Field], header: Sequence[str], *, trusted: bool) -> str:
    """A header that holds none of the mapped names is not `trusted`: it may be somebody's row, so it is not quoted."""
    lines = []
    for field in fields:
        close = difflib.get_close_matches(field.column.name, header, n=1)
        hint = f" Did you mean '{close[0]}'?" if close else ""
        lines.append(f"{field.place}: there is no column '{field.column.name}'.{hint}")
    shown = ", ".join(name[:40] for name in header[:40]) + (", ..." if len(header) > 40 else "")
    remedy = (
        f"The columns found: {shown}."
        if trusted
        else "Check that the file has a header row, or name its columns under `header`."
    )
    return "\n".join([*lines, f"Correct the name. {remedy}"])


def refuse_absent_everywhere(
    settings: Settings, staged: Sequence[Staged], present: Collection[str] = (), *, has_queue: bool = True
) -> None:
    """One file may lack a mapped column, but a column that no file has is a mistake in the settings.

    `present` holds the settings whose column an earlier load has shown.
    """
    loaded = [item for item in staged if item.status == "loaded"]
    if not loaded:
        return
    fields = fields_of(settings, loaded[0].kind)
    if loaded[0].kind == "outcomes":  # each construct's reference may arrive in its own time
        fields = [field for field in fields if field.kind != "rating"]
    elif settings.labelled and has_queue:  # the review queue may be the only source of labels
        reference = reference_role([field.role for field in fields])
        spare = set(map(fold_name, loaded[-1].header)) - {fold_name(field.column.name) for field in fields}
        fields = [field for field in fields if field.role != reference or _is_misspelt(field.column.name, spare)]
    if absent := [f for f in fields if f.place not in present and all(f.place in item.absent for item in loaded)]:
        raise SettingsError(f"{loaded[-1].source}: {absent_message(absent, loaded[-1].header, trusted=True)}")


def _is_misspelt(name: str, columns: Collection[str]) -> bool:
    return bool(difflib.get_close_matches(fold_name(name), columns, cutoff=0.8))
