"""Matched pairs: their list, and each side by side. The list names no case, so it costs nobody a blind verdict."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import polars as pl
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from empath_audit.dashboard.pages import page, settings_of
from empath_audit.dashboard.reviewing import reviewer_of
from empath_audit.metrics.design import STAGE_PREFIX
from empath_audit.proposals.pairs import readings
from empath_audit.proposals.pairs.files import (
    FACTOR,
    MEMBER_REFUSED,
    NOT_EVIDENCE,
    REFERENCE_REFUSED,
    SIDES,
    case_ids,
    read_pairs,
)
from empath_audit.proposals.review.inbox import author_named
from empath_audit.prose import quoted
from empath_audit.storage import csv_bytes

PER_PAGE = 25
#: The columns in which each filter looks. A pair across two units belongs to both.
_FILTERS = {
    "attribute": ("attribute",),
    "group": ("group",),
    "unit": ("refused_unit", "approved_unit"),
    "direction": ("direction",),
}
_FACTS = {
    "case_id": "Case",
    "decision": "Decision",
    "decided_by": "Decided by",
    "day": "Day",
    "unit": "Unit",
    "model": "The model's decision",
    "model_score": "The model's score",
    "override_reason": "Reason for the override",
}
_SHARED = {"here": "/review", "not_evidence": NOT_EVIDENCE, "found": readings.FOUND}


def show_all(request: Request) -> Response:
    settings, chosen = settings_of(request), _chosen(request.query_params)
    pairs, named = read_pairs(settings), bool(reviewer_of(request).name)
    if pairs.rows is None:
        return page(request, "pairs", notes=pairs.notes, options=None, named=named, **_SHARED)
    rows = _filtered(pairs.rows, chosen)
    last = max((len(rows) - 1) // PER_PAGE, 0) + 1
    asked = request.query_params.get("page", "")[:9]
    number = min(max(int(asked), 1), last) if asked.isdecimal() else 1
    shown = readings.with_readings(settings, rows.slice((number - 1) * PER_PAGE, PER_PAGE))
    options = {name: pl.concat(pairs.rows.select(own)).drop_nulls().unique().sort() for name, own in _FILTERS.items()}
    return page(
        request,
        "pairs",
        notes=pairs.notes,
        options={name: values.to_list() for name, values in options.items() if len(values)},
        chosen=chosen,
        query=urlencode(chosen),
        totals=_totals(_filtered(pairs.rows, chosen | {"direction": ""})),
        pairs=shown.to_dicts(),
        count=len(rows),
        start=(number - 1) * PER_PAGE,
        number=number,
        last=last,
        named=named,
        **_SHARED,
    )


def download(request: Request) -> Response:
    """A file can be passed round, so its cases count as shown to anyone."""
    settings = settings_of(request)
    rows = _filtered(_rows(request), _chosen(request.state.form))
    readings.reveal(settings, case_ids(rows))
    headers = {"Content-Disposition": 'attachment; filename="pairs.csv"'}
    return Response(csv_bytes(readings.with_readings(settings, rows)), media_type="text/csv", headers=headers)


def show(request: Request) -> Response:
    settings, chosen = settings_of(request), _chosen(request.query_params)
    if not (name := reviewer_of(request).name):
        return RedirectResponse(f"/pairs?{urlencode(chosen)}", 303)
    author, rows = author_named(settings, name), _rows(request)
    row = _asked_for(request, rows)
    readings.reveal(settings, case_ids(row), author)
    pair, listed = row.row(0, named=True), _filtered(rows, chosen)["pair"].to_list()
    later = listed[listed.index(pair["pair"]) + 1 :] if pair["pair"] in listed else []
    start = f"{SIDES[0]}_{FACTOR}"
    factors = {FACTOR + own.removeprefix(start): own.removeprefix(start) for own in pair if own.startswith(start)}
    return page(
        request,
        "pair",
        pair=pair,
        facts=_sides(pair, {"group": pair["attribute"]} | _FACTS),
        alike=_sides(pair, factors),
        readings=readings.read_readings(settings).get(readings.key_of(pair), []),
        author=author,
        longest_note=readings.LONGEST_NOTE,
        query=urlencode(chosen),
        following=next(iter(later), None),
        saved="saved" in request.query_params,
        **_SHARED,
    )


def show_readings(request: Request) -> Response:
    settings = settings_of(request)
    if not (name := reviewer_of(request).name):
        return RedirectResponse("/pairs", 303)
    author, given = author_named(settings, name), readings.read_readings(settings)
    readings.reveal(settings, [case for _, *cases in given for case in cases], author)
    latest = sorted(given.items(), key=lambda own: own[1][-1].given_at, reverse=True)
    return page(request, "readings", readings=latest, **_SHARED)


def record(request: Request) -> Response:
    """Under the name that the page was shown to, whatever another tab has set since."""
    settings, form = settings_of(request), request.state.form
    if form.get("explained") not in ("yes", "no"):
        raise HTTPException(400, "Nothing was saved. Go back, and say whether the files explain the difference.")
    author, pair = author_named(settings, form.get("name", "")), _asked_for(request, _rows(request)).row(0, named=True)
    readings.add_reading(settings, pair, author, explained=form["explained"] == "yes", note=form.get("note", ""))
    return RedirectResponse(f"/pairs/{pair['pair']}?{urlencode(_chosen(request.query_params) | {'saved': 1})}", 303)


def _rows(request: Request) -> pl.DataFrame:
    pairs = read_pairs(settings_of(request))
    if pairs.rows is None:
        raise HTTPException(404, " ".join(["There are no pairs now.", *pairs.notes]))
    return pairs.rows


def _asked_for(request: Request, rows: pl.DataFrame) -> pl.DataFrame:
    if (row := rows.filter(pl.col("pair") == request.path_params["pair"])).is_empty():
        raise HTTPException(404, "This pair is no longer listed: a run has matched the cases afresh.")
    return row


def _chosen(given: Mapping[str, str]) -> dict[str, str]:
    return {name: given[name] for name in _FILTERS if given.get(name)}


def _filtered(rows: pl.DataFrame, chosen: Mapping[str, str]) -> pl.DataFrame:
    tests = (pl.any_horizontal(pl.col(*_FILTERS[name]) == value) for name, value in chosen.items() if value)
    return rows.filter(True, *tests)


def _totals(rows: pl.DataFrame) -> list[tuple[Any, ...]]:
    """For each group, its pairs in both directions, so that neither is seen alone."""
    keys, ways = ("attribute", "group", "reference"), (MEMBER_REFUSED, REFERENCE_REFUSED)
    return rows.group_by(keys).agg((pl.col("direction") == way).sum().alias(way) for way in ways).sort(keys).rows()


def _sides(pair: readings.Pair, labels: Mapping[str, str]) -> list[list[str]]:
    """A label and the two values, unless neither is logged."""
    values = {name: [pair[f"{side}_{name}"] for side in SIDES] for name in labels}
    return [[labels[name], *(_shown(name, one) for one in own)] for name, own in values.items() if own != [None, None]]


def _shown(name: str, value: Any) -> str:
    if name == "decided_by":
        stage = f"The stage {quoted(value.removeprefix(STAGE_PREFIX))}"
        return {"human": "A person", "model": "The model"}.get(value, stage)
    return "Not logged" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
