"""Fills a window's blank references from the answers, and tells how far those are still a random sample."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.ingest.accounting import Accounting
from empath_audit.metrics.doubt import WHOLE_SCALE, advising
from empath_audit.settings.model import Settings
from empath_audit.warehouse.answers.form import counting, reference_of, scales_asked
from empath_audit.warehouse.answers.standing import Seen, standing_labels
from empath_audit.warehouse.store import Warehouse

#: Drawn cases without a label can move a rate by as much as their share of the sample.
MATERIAL_SHARE = 0.05


def fill_references(warehouse: Warehouse) -> None:
    """Call it on the coded `_judgements`. It leaves `_answers`: those on the window's cases that the log left blank."""
    con, settings = warehouse.con, warehouse.settings
    if not counting(settings):
        return
    names, labels = list(scales_asked(settings)) or [""], standing_labels(warehouse)
    schema = {"case_id": pl.String, "settled": pl.Boolean} | {f"a{at}": pl.Float64 for at in range(len(names))}
    rows = [(case_id, bool(label), *map(label.get, names)) for case_id, label in labels.items()]
    sql.store(con, "_answers", pl.DataFrame(rows, schema, orient="row"))
    if rows:
        coded = con.table("_judgements").columns
        sql.execute(con, "warehouse/answers/fill", fills=_fills(settings, names), coded=coded, **_shape(settings))


def _shape(settings: Settings) -> dict[str, Any]:
    role, slots = reference_of(settings), settings.layout.slots if settings.layout else []
    held = {own: [f"r{at}" for at, slot in enumerate(slots) if slot.role == own] or [own] for own in (role, "model")}
    return {"role": role, "references": held[role], "models": held["model"]}


def _fills(settings: Settings, names: list[str]) -> dict[str, dict[int | None, int]]:
    """By coded column, the place of its answer: for each construct's code in a long log, and otherwise under None."""
    role = reference_of(settings)
    if (layout := settings.layout) is None:
        return {role: {None: 0}}
    columns = {own.construct: f"r{at}" for at, own in enumerate(layout.slots) if own.role == role and not own.rater}
    if layout.columns.construct_:
        return {columns[None]: {list(layout.constructs).index(name): at for at, name in enumerate(names)}}
    return {columns[name or None]: {None: at} for at, name in enumerate(names)}


def select_lots(warehouse: Warehouse) -> None:
    """Make the view `_lots` of the selected window."""
    settings = warehouse.settings
    table, by_model = "_log_rows" if settings.layout else "_judgements", settings.labelled == "by_model"
    shape = {"table": table, "by_model": by_model, "keyed": settings.keyed_ids} | _shape(settings)
    sql.execute(warehouse.con, "warehouse/answers/lots", **shape)


def with_answers(warehouse: Warehouse, accounting: Accounting) -> Accounting:
    """Of the selected window."""
    con, settings = warehouse.con, warehouse.settings
    if not (counting(settings) and sql.count(con, "_answers")):
        return accounting
    select_lots(warehouse)
    strata = sql.select(con, "warehouse/answers/census")
    labels, answers, unsettled, passed = (
        int(strata[own].sum()) for own in ("labels", "answers", "unsettled", "passed")
    )
    accounting = replace(accounting, queue_labels=answers, queue_unsettled=unsettled, queue_passed=passed)
    lacking = strata["unsettled"] + strata["passed"]
    if not (lacking >= MATERIAL_SHARE * (lacking + strata["labels"])).filter(lacking > 0).any():
        return accounting
    told = (
        f"Of {labels + unsettled + passed:,} cases in the random sample, {unsettled + passed:,} have no label: "
        f"{unsettled:,} that reviewers did not settle, and {passed:,} that were passed over or came in later. If those "
        "are unlike the rest, figures that use the labels are biased, and their intervals do not allow for it."
    )
    remedy = "Answer the review queue from its top. The unsettled cases head `empath review --reviewed --out FILE`."
    roles = (reference_of(settings), *[WHOLE_SCALE] * bool(settings.layout))
    return accounting.doubting([advising(told, remedy, "part of the random sample has no label", roles)])


def changes_since(warehouse: Warehouse, seen: Seen) -> Iterator[str]:
    """As reasons to restate the selected window."""
    if not counting(warehouse.settings):
        return
    before, now = standing_labels(warehouse, seen), standing_labels(warehouse)
    moved = [now[case] for case in warehouse.con.table("_answers").pl()["case_id"] if now[case] != before.get(case, {})]
    if added := sum(map(bool, moved)):
        yield f"Labels from the review queue: {added:,}."
    if lost := len(moved) - added:
        yield f"Labels from the review queue that later answers have unsettled: {lost:,}."
