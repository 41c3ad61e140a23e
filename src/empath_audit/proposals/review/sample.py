"""With `labelled`, the queue is a random sample of one period's unlabelled cases."""

import hashlib
import io
from collections import defaultdict
from datetime import date

import polars as pl

from empath_audit import sql
from empath_audit.governance.retention import unfrozen
from empath_audit.periods import Period, period_of
from empath_audit.proposals.review.columns import QUEUE
from empath_audit.proposals.review.queue import described
from empath_audit.proposals.review.sample_note import SampleNote, write_note
from empath_audit.stats.ppi import MIN_LABELS, more_labels_needed
from empath_audit.storage import parquet_bytes, write_atomically
from empath_audit.warehouse.answers.filling import select_lots
from empath_audit.warehouse.answers.form import counting
from empath_audit.warehouse.answers.standing import standing_labels
from empath_audit.warehouse.disagreements.table import FEATURE, GROUP
from empath_audit.warehouse.publications import Due, days_with_rows, latest_publications
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_all_repeated, select_window

_LONGEST_FIRST = ("year", "quarter", "month", "week", "day")


def period_to_label(warehouse: Warehouse, last: date) -> Period | None:
    """The latest that has ended, or else the open one. None if no sample is drawn.

    Labels spread over many periods would restate each and be too few for any. In an open period they fall on its first
    days. It is of the longest kind, since a sample of one month is none of its quarter.
    """
    settings = warehouse.settings
    if not counting(settings):
        return None
    kind = min(settings.periods, key=_LONGEST_FIRST.index)
    periods = {period_of(kind, day) for day in days_with_rows(warehouse) if day <= last}
    kept = unfrozen(settings, (Due(own, min(own.last, last)) for own in periods))
    return max(((due.closed, due.period) for due in kept), default=(False, None))[1]


def write_sample(warehouse: Warehouse, period: Period | None, last: date) -> None:
    """A case leaves the queue with its first answer of any kind. Among the reviewed, the unsettled come first."""
    settings, drawn = warehouse.settings, []
    settings.paths.sample.unlink(missing_ok=True)
    if period:
        select_window(warehouse, Due(period, min(period.last, last)).window, find_all_repeated(warehouse))
        select_lots(warehouse)
        drawn = in_random_order(sql.select(warehouse.con, "proposals/to_label", {"size": settings.learning.queue_size}))
        [(labels,)] = warehouse.con.sql("select count(*) from _lots where labelled").fetchall()
        write_note(settings, SampleNote(period.name, period.last <= last, labels, _wanted(warehouse, period, labels)))
    standing = standing_labels(warehouse)
    reviewed = sorted(standing, key=lambda case_id: bool(standing[case_id]))
    for path, cases in ((settings.paths.reviewed, reviewed), (settings.paths.queue, drawn)):
        write_atomically(path, parquet_bytes(_detailed(warehouse, cases)), mode=0o600)


def _wanted(warehouse: Warehouse, period: Period, labels: int) -> str:
    """The published figure, so that the queue and the report agree. Of several constructs, the largest."""
    settings = warehouse.settings
    margin = f"a margin of {100 * settings.precision:g}{'% of the scale' if settings.layout else ' points'}"
    folder = latest_publications(warehouse).get(period.name, "")
    try:
        figures = pl.read_parquet(
            io.BytesIO((settings.resolve(settings.output) / period.name / folder / "metrics.parquet").read_bytes())
        )
    except FileNotFoundError:
        return ""
    overall = figures.filter(pl.col("attribute").is_null())
    needed = overall.filter(metric="labels_needed")["value"].drop_nulls().to_list()
    estimated = overall.filter(pl.col("metric").is_in(["corrected_rate", "corrected_mean"]))["value"].count()
    if needed:
        more = round(max(needed))
        return f"About {more:,} more would give {margin}." if more else f"That is enough for {margin}."
    if estimated:
        return f"It has too few cases for {margin}, even with a label on each."
    worst = more_labels_needed(labels, None, settings.precision)
    plan = f" At worst, {margin} wants {worst:,} more." if worst else ""
    return f"There is no corrected figure yet, which needs at least {MIN_LABELS}.{plan}"


def in_random_order(drawn: pl.DataFrame) -> list[str]:
    """Each stratum keeps its order, so that stopping anywhere leaves a sample. A place tells nothing of the stratum."""
    waiting = defaultdict(list)
    for case_id, stratum in drawn.select("case_id", "stratum").reverse().iter_rows():
        waiting[stratum].append(case_id)
    turns = sorted(drawn.select("lot", "stratum").rows(), key=lambda own: hashlib.sha256(b"%d" % own[0]).digest())
    return [waiting[stratum].pop() for _, stratum in turns]


def _detailed(warehouse: Warehouse, cases: list[str]) -> pl.DataFrame:
    con, why = warehouse.con, counting(warehouse.settings)[0]
    listed = pl.DataFrame({"case_id": cases}, {"case_id": pl.String}).with_columns(why=pl.lit(why))
    sql.store(con, "_sampled", listed.with_row_index("place"))
    rows = sql.select(
        con,
        "proposals/sampled",
        described=[name for name in con.table("disagreements").columns if name.startswith((GROUP, FEATURE))],
        has_text=warehouse.settings.columns.text is not None,
    ).to_dicts()
    items = [row | {"groups": described(row, GROUP), "features": described(row, FEATURE)} for row in rows]
    return pl.DataFrame([{name: item.get(name) for name in QUEUE} for item in items], QUEUE)
