"""Accounts for the rows of one window, from the record of loads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import polars as pl

from empath_audit import sql
from empath_audit.ingest.accounting import QUARANTINE_BY_GROUP, QUARANTINE_BY_REASON, Accounting, Input, Rows
from empath_audit.ingest.fields import SourceKind, group_field, key_of
from empath_audit.ingest.inputs import SourceFingerprint
from empath_audit.ingest.staging.strays import counted_twice
from empath_audit.metrics.design import UNKNOWN
from empath_audit.periods import Window
from empath_audit.prose import listed, quoted
from empath_audit.text import fold
from empath_audit.warehouse.listings import listing_warnings
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.groups import Census, look_alikes, take_census
from empath_audit.warehouse.window.multipliers import COUNTED_ROWS, quarantined_cases, totals

_REST_OF_BLOCKED = "in a blocked file"


def account(
    warehouse: Warehouse,
    window: Window | None,
    censuses: Mapping[str, Census],
    fingerprints: Mapping[SourceKind, SourceFingerprint],
    sides: Mapping[str, str],
) -> Accounting:
    """Call it after `select_window`. A file's added and filtered rows have no date, so they count wherever it does."""
    con = warehouse.con
    versions = {
        kind: sql.select(
            con, "warehouse/window/versions_by_load", kind=kind, window=window if kind == "decisions" else None
        )
        for kind in fingerprints
    }
    loads = sql.select(con, "warehouse/ledger/loads")
    loads = loads.join(pl.concat(versions.values()).cast({"load_id": pl.Int32}), "load_id", "left").filter(
        pl.col("kind").is_in(list(fingerprints))
    )
    # A file that gave no rows has no days, so what is said of it holds for every period.
    unread = loads.filter("stands", status="empty").select("source", "warnings").explode("warnings").drop_nulls()
    loads = loads.with_columns(pl.col("n").fill_null(0), stands=pl.col("stands") & _overlaps(window))
    if window:  # erased and expired rows belong to no period
        loads = loads.with_columns(pl.col("rows_filtered") - pl.col("rows_barred"))
    loads = loads.filter(pl.col("stands") | (pl.col("n") > 0)).sort("kind", "source_rank", "load_id")
    sql.execute(
        con, "warehouse/window/set_aside", {"loads": loads.filter("stands")["load_id"].to_list()}, window=window
    )
    # A row may hold several judgements, or for ratings part of one.
    current = {"decisions": "_log_rows" if warehouse.settings.layout else "judgements", "outcomes": "current_outcomes"}
    if warehouse.settings.reviewer_columns:
        current["decisions"] = "current_decisions"
    if counted := warehouse.settings.columns.count:
        current["decisions"] = COUNTED_ROWS
    rows = {kind: _rows(con, kind, loads.filter(kind=kind), current[kind]) for kind in fingerprints}
    inputs = loads.unique(["kind", "source", "sha256"], keep="last", maintain_order=True)
    inputs = inputs.select("source", "kind", "sha256", "rows_read", "status", "message")
    keyed = key_of(warehouse.settings, "decisions")
    files = inputs.filter(kind="decisions", status="loaded").select("source", "rows_read")
    return Accounting(
        rows=rows["decisions"],
        outcome_rows=rows.get("outcomes"),
        inputs=(
            *(Input(*row) for row in inputs.rows()),
            *(Input(label, "table", sha256, None, "loaded") for label, sha256 in sides.items()),
        ),
        by_reason=_by_reason(con, rows["decisions"].quarantined),
        by_group=_by_group(warehouse, censuses),
        cases=round(totals(con, COUNTED_ROWS, "count")[0]) if counted else None,
        warnings=tuple(
            dict.fromkeys(
                [
                    *_gathered(unread.rows(), partial(listed, most=10)),
                    *listing_warnings(warehouse),
                    *_warnings(con, loads, fingerprints, window),
                    *(() if keyed else counted_twice(files.rows())),
                    *_split_groups(warehouse, censuses),
                ]
            )
        ),
    )


def _overlaps(window: Window | None) -> pl.Expr:
    if window is None:
        return pl.lit(True)
    undated = (pl.col("status") == "blocked") | (pl.col("kind") == "outcomes")
    return ((pl.col("first_day") < window.end) & (pl.col("last_day") >= window.start)).fill_null(undated)


def _rows(con: sql.Connection, kind: SourceKind, loads: pl.DataFrame, current: str) -> Rows:
    def total(column: str, **where: str) -> int:
        return int(loads.filter("stands", **where)[column].sum())

    accepted = sql.count(con, current)
    aside = dict(sql.select(con, "warehouse/ledger/set_aside_counts", {"kind": kind}).rows())
    outranked = int(loads["n"].sum()) - accepted
    duplicate = outranked + aside.get("duplicate", 0) + total("rows_duplicate", status="duplicate")
    quarantined = aside.get("quarantined", 0) + total("rows_quarantined", status="blocked")
    added, filtered = min(total("rows_added"), accepted + duplicate + quarantined), total("rows_filtered")
    return Rows(
        accepted + duplicate + quarantined + filtered - added, added, filtered, accepted, duplicate, quarantined
    )


def _by_reason(con: sql.Connection, quarantined: int) -> pl.DataFrame:
    counts = dict(sql.select(con, "warehouse/ledger/quarantined").rows())
    if rest := quarantined - sum(counts.values()):
        counts[_REST_OF_BLOCKED] = rest
    return pl.DataFrame(
        sorted(counts.items(), key=lambda item: (-item[1], item[0])), QUARANTINE_BY_REASON, orient="row"
    )


def _by_group(warehouse: Warehouse, censuses: Mapping[str, Census]) -> pl.DataFrame:
    con = warehouse.con
    counted = warehouse.settings.columns.count and "count" in con.table("_set_aside").columns
    quarantined = quarantined_cases(con) if counted else "_quarantined"
    total = sql.count(con, quarantined)
    rows = []
    for name, column in warehouse.settings.observed_groups.items():
        stored = group_field(name, column).stored in con.table("_set_aside").columns
        lost = take_census(con, quarantined, name, column).sizes if stored else {UNKNOWN: total} if total else {}
        by_fold = {fold(group): [name, group, n, 0] for group, n in censuses[name].sizes.items()}
        for group, n in lost.items():
            by_fold.setdefault(fold(group), [name, group, 0, 0])[3] = n
        rows += sorted(by_fold.values(), key=lambda row: row[1] == UNKNOWN)
    return pl.DataFrame(rows, QUARANTINE_BY_GROUP, orient="row")


def _split_groups(warehouse: Warehouse, censuses: Mapping[str, Census]) -> Iterator[str]:
    for name, census in censuses.items():
        for names in look_alikes(census, warehouse.settings.groups[name]):
            yield (
                f"The names {listed([quoted(one) for one in names])} of {name} differ only in punctuation or the "
                "form of a letter, and stand for different groups. If they are one, say so under "
                f"groups.{name}.values."
            )


def _some(sources: Sequence[str]) -> str:
    return sources[0] + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")


def _gathered(warnings: Sequence[tuple[str, str]], some: Callable[[Sequence[str]], str] = _some) -> Iterator[str]:
    """Warnings that differ only in the file that they start with become one."""
    files: dict[str, list[str]] = {}
    for source, warning in warnings:
        rest = warning.removeprefix(f"{source}: ")
        files.setdefault(rest, []).extend([source] if rest != warning else [])
    return (f"{some(sources)}: {rest}" if sources else rest for rest, sources in files.items())


def _warnings(
    con: sql.Connection,
    loads: pl.DataFrame,
    fingerprints: Mapping[SourceKind, SourceFingerprint],
    window: Window | None,
) -> Iterator[str]:
    loaded = loads.filter("stands", status="loaded")
    yield from _gathered(loaded.select("source", "warnings").explode("warnings").drop_nulls().rows())
    lacking = loaded.explode("absent").drop_nulls("absent").group_by("absent", maintain_order=True).agg("source")
    for place, sources in lacking.iter_rows():
        yield f"The column for {place} is absent from {_some(sources)}, so it counts as blank there."
    for kind, fingerprint in fingerprints.items():
        if n := loads.filter(pl.col("mapping") != fingerprint.mapping, kind=kind)["n"].sum():
            yield (
                f"{n:,} stored {kind} were read under earlier settings and could not be read again, because they have "
                "left their source or it is blocked. A later query does not apply to them, and a later column is blank."
            )
    if window is None and (n := loaded.filter(kind="decisions")["rows_barred"].sum()):
        yield f"Rows left out because of an erasure, which count as filtered: {n:,}."
    if "outcomes" in fingerprints and sql.select(con, "warehouse/ledger/loads").filter(kind="outcomes").is_empty():
        yield "The outcomes source has had no file so far. If it should have, check sources.outcomes.path."
    if "outcomes" in fingerprints and window is None:
        by_construct = "construct" in con.table("current_outcomes").columns
        if n := sql.select(con, "warehouse/ledger/unmatched_outcomes", by_construct=by_construct).item():
            yield f"{n:,} rows of the outcomes source match no decision's case id, and are not used."
