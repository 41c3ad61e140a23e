"""Warnings that come of a source's history: rows that vanished, lost to older ones, or were withdrawn."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.ingest.connectors.registry import connector_of
from empath_audit.ingest.fields import SourceKind, fields_of, outcomes_in, stored_types
from empath_audit.ingest.inputs import is_snapshot, kinds_of, source_of
from empath_audit.periods import Window
from empath_audit.prose import listed
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.withdrawals import key_shape, known_parts, requests

#: Files whose times are this close were written together, as by a copy of their folder, so neither is the newer.
_TOGETHER_SECONDS = 10
_MOST_NAMED = 5


def history_warnings(warehouse: Warehouse, window: Window | None, repeats: Mapping[SourceKind, bool]) -> Iterator[str]:
    """Call it after `select_window`."""
    for kind in filter(repeats.__getitem__, kinds_of(warehouse.settings)):
        yield from _outranked(warehouse, kind)
        yield from _unordered(warehouse, kind)
    yield from vanished(warehouse, window)
    withdrawn = [one.sentence for one in requests(warehouse) if one.stands and one.touches(window)]
    yield from _first(withdrawn, "Further withdrawals, which `empath status` lists")


def vanished(warehouse: Warehouse, window: Window | None) -> Iterator[str]:
    """Rows that still count though they have left their source, unless that is its routine."""
    for kind in kinds_of(warehouse.settings):
        yield from _vanished(warehouse, kind, _departures(warehouse, kind).filter(~pl.col("routine")), window)


def newly_vanished(warehouse: Warehouse, kind: SourceKind) -> Iterator[str]:
    """Those that this run has found. A routine is told of the first time, since only repetition shows it to be one."""
    is_new = pl.col("load_id") >= warehouse.run
    news = (is_new.all() | (is_new & ~pl.col("routine")).any()).over("part_gone")
    return _vanished(warehouse, kind, _departures(warehouse, kind).filter(is_new & news), None)


def _departures(warehouse: Warehouse, kind: SourceKind) -> pl.DataFrame:
    if not sql.fetch(warehouse.con, "warehouse/history/any_departure"):  # most nights, and far quicker to plan
        return pl.DataFrame(schema={"load_id": pl.Int32, "part_gone": pl.Boolean, "routine": pl.Boolean})
    params = {"kind": kind, "batched": source_of(warehouse.settings, kind).url is not None}
    found = sql.select(warehouse.con, "warehouse/history/departures", params)
    if snapshots := [source for source in found["source"] if is_snapshot(warehouse.settings, kind, source)]:
        found = found.with_columns(pl.col("routine") & ~pl.col("source").is_in(snapshots))
    return found


def _vanished(warehouse: Warehouse, kind: SourceKind, departures: pl.DataFrame, window: Window | None) -> Iterator[str]:
    if departures.is_empty():
        return
    params = {"loads": departures["load_id"].to_list()}
    found = sql.select(warehouse.con, "warehouse/history/vanished", params, window=window, **key_shape(warehouse, kind))
    for (part_gone,), parts in found.partition_by("part_gone", as_dict=True).items():
        sources = parts["source"].to_list()
        named, n = listed(sources, most=3), parts["n"].sum()
        what = f"vanished from {named}"
        if part_gone:
            what = f"vanished with {named}, which {'are' if sources[1:] else 'is'} no longer in the source"
        remedy = (
            f"If they should not, set sources.{kind}.mode to snapshot, or run `empath withdraw --vanished --source "
            f"{shlex.quote(sources[0])} --reason TEXT`."
        )
        if is_snapshot(warehouse.settings, kind, sources[0]):
            remedy = "They will be withdrawn once the whole source can be read."
        yield f"Rows that have {what}, and still count: {n:,}. {remedy}"


def _version_shape(warehouse: Warehouse, kind: SourceKind) -> dict[str, Any]:
    """What a query needs to tell whether two versions of a key differ."""
    fields = fields_of(warehouse.settings, kind)
    return key_shape(warehouse, kind) | {
        "updated": warehouse.settings.columns.updated_at is not None,
        "said": stored_types([field for field in fields if field.role not in ("outcome", "updated_at")]),
        "outcomes": outcomes_in(fields),
    }


def _outranked(warehouse: Warehouse, kind: SourceKind) -> Iterator[str]:
    found = sql.fetch(
        warehouse.con,
        "warehouse/history/outranked",
        {"kind": kind, "together_ns": _TOGETHER_SECONDS * 10**9},
        **_version_shape(warehouse, kind),
    )
    by_update = "The later updated_at wins, so give a correction a later one."
    sentences = [
        f"Newer rows of {newer} that do not count, because {older} has other values for them and ranks higher: {n:,}. "
        f"{by_update if dated else _way_to_outrank(kind, newer, older)}"
        for newer, older, dated, n in found
        if dated or connector_of(newer).missing_rows != "deleted"
    ]
    return _first(sentences, "Further pairs of files in which newer rows lose to older ones")


def _way_to_outrank(kind: SourceKind, newer: str, older: str) -> str:
    if connector_of(newer).missing_rows != "kept" or connector_of(older).missing_rows != "kept":
        return f"Map columns.updated_at or, if those rows have left the source, set sources.{kind}.mode to snapshot."
    stem = PurePosixPath(older.removesuffix(".gz")).stem
    return f"Files rank by their paths, so give a correction a name that extends the other's, such as {stem}-new."


def _unordered(warehouse: Warehouse, kind: SourceKind) -> Iterator[str]:
    """A table's files have random names, so their rank means nothing."""
    parts = [source for source in known_parts(warehouse, kind) if connector_of(source).missing_rows == "deleted"]
    if not parts[1:]:
        return
    shape = _version_shape(warehouse, kind)
    [(n,)] = sql.fetch(warehouse.con, "warehouse/history/unordered", {"sources": parts}, **shape)
    if n:
        yield (
            f"Rows that the table of sources.{kind} holds more than once, with other values and nothing to say which "
            f"is later: {n:,}. The one that counts is arbitrary. Map columns.updated_at, or add to `key`."
        )


def _first(sentences: Sequence[str], rest: str) -> Iterator[str]:
    yield from sentences[:_MOST_NAMED]
    if len(sentences) > _MOST_NAMED:
        yield f"{rest}: {len(sentences) - _MOST_NAMED:,}."
