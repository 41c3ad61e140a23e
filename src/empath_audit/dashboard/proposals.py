"""Proposals with their evidence, and the decisions on them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from empath_audit.dashboard.pages import moment, page, settings_of
from empath_audit.dashboard.reviewing import reviewer_of
from empath_audit.proposals import approval
from empath_audit.proposals.proposal import DamagedProposal, Proposal, read_proposals
from empath_audit.reports.blocks import Cell, Table, words

_FIGURE = re.compile(r"([+\N{MINUS SIGN}-]?\d.{0,24}|unknown|undefined|too few)?")


def show_all(request: Request) -> Response:
    settings = settings_of(request)
    proposals = [(own, _chip(own, approval.standing(settings, own))) for own in read_proposals(settings)]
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
        longest_reason=approval.MAX_REASON,
    )


def decide(request: Request) -> Response:
    """On the proposal that the page showed, which a run may since have replaced."""
    settings, form, kind = settings_of(request), request.state.form, request.path_params["kind"]
    if form.get("decision") not in ("approve", "reject"):
        raise HTTPException(400, "Nothing was saved. Go back, and choose to approve or to reject.")
    with suppress(approval.RepeatedDecisionError):
        approval.decide(
            settings,
            kind,
            form.get("id", ""),
            approve=form["decision"] == "approve",
            by=form.get("name", ""),
            reason=form.get("reason", ""),
            reconsider="reconsider" in form,
        )
    return RedirectResponse(f"/proposals/{kind}", 303)


def _chip(proposal: Proposal, decision: Mapping[str, Any] | None) -> tuple[str, str]:
    if isinstance(proposal, DamagedProposal):
        return "broken", "Damaged"
    if proposal.body is None:
        return "note", "No change"
    if decision:
        return ("clear", "Approved") if decision["approved"] else ("undecided", "Rejected")
    return ("undecided", "Not advised") if proposal.protected else ("warning", "To decide")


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
            words("Approved" if decision["approved"] else "Rejected", *filter(None, [decision["reason"]])),
            words(decision["by"]),
            words(str(decision["policy"] or "")),
        ]
        for decision in reversed(decisions)
    ]
    return Table("Newest first", ["When", "Proposal", "Decision", "By", "Policy"], rows)
