"""Proposals with their evidence, and the decisions on them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from empath_audit.dashboard.pages import moment, page, settings_of
from empath_audit.dashboard.reviewing import reviewer_of
from empath_audit.proposals import approval
from empath_audit.proposals.proposal import read_proposals
from empath_audit.reports.blocks import Cell, Table, words

_FIGURE = re.compile(r"([+\N{MINUS SIGN}-]?\d.{0,24}|unknown|undefined)?")


def show_all(request: Request) -> Response:
    settings = settings_of(request)
    proposals = [(proposal, approval.standing(settings, proposal)) for proposal in read_proposals(settings)]
    return page(request, "proposals", proposals=proposals, history=_history(approval.decisions(settings)))


def show(request: Request) -> Response:
    settings = settings_of(request)
    proposal, decisions = approval.current(settings, request.path_params["kind"]), approval.decisions(settings)
    return page(
        request,
        "proposal",
        proposal=proposal,
        decision=approval.standing(settings, proposal),
        tables=[_evidence(table) for table in proposal.tables],
        history=_history([decision for decision in decisions if decision["kind"] == proposal.kind]),
        name=reviewer_of(request).name,
    )


def decide(request: Request) -> Response:
    """On the proposal that the page showed, which a run may since have replaced."""
    settings, form, kind = settings_of(request), request.state.form, request.path_params["kind"]
    if form.get("decision") not in ("approve", "reject"):
        raise HTTPException(400, "Nothing was saved. Go back, and choose to approve or to reject.")
    approval.decide(settings, kind, form.get("id", ""), approve=form["decision"] == "approve", by=form.get("name", ""))
    return RedirectResponse(f"/proposals/{kind}", 303)


def _evidence(table: Mapping[str, Any]) -> Table:
    """Columns of short figures are set to the right, like the report's."""
    columns = zip(*table["rows"], strict=True)
    numeric = [at > 0 and all(map(_FIGURE.fullmatch, texts)) for at, texts in enumerate(columns)]
    rows = [[Cell(text) if numeric[at] else words(text) for at, text in enumerate(row)] for row in table["rows"]]
    return Table(table["caption"], table["columns"], rows, dense=len(numeric) > 6)


def _history(decisions: Sequence[Mapping[str, Any]]) -> Table:
    rows = [
        [
            words(moment(decision["at"])),
            words(decision["kind"].capitalize(), decision["proposal_id"]),
            words("Approved" if decision["approved"] else "Rejected"),
            words(decision["by"]),
            words(str(decision["policy"] or "")),
        ]
        for decision in reversed(decisions)
    ]
    return Table("Newest first", ["When", "Proposal", "Decision", "By", "Policy"], rows)
