"""The review queue and its cases. A blind page is never handed what it must not show."""

from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from empath_audit.dashboard.pages import moment, page, settings_of
from empath_audit.proposals.review.inbox import CANNOT_TELL, WHY, author_named, blinded, open_inbox, read_queue
from empath_audit.reports.blocks import Table, words

_COOKIE = "empath-reviewer"
_GONE = "This case is no longer in the queue. A run has replaced the queue, or an erasure has cleared it."


class Reviewer(NamedTuple):
    name: str  # empty until they give one
    blind: bool


def reviewer_of(request: Request) -> Reviewer:
    given = dict(parse_qsl(request.cookies.get(_COOKIE, "")))
    return Reviewer(given.get("name", ""), given.get("mode") != "open")


def start(request: Request) -> Response:
    form, response = request.state.form, RedirectResponse("/review", 303)
    given = {"name": author_named(settings_of(request), form.get("name", "")), "mode": form.get("mode", "")}
    response.set_cookie(_COOKIE, urlencode(given), httponly=True, samesite="lax")
    return response


def show_queue(request: Request) -> Response:
    """The list shows no decision in either mode, so that looking at it costs nobody a blind verdict."""
    settings, reviewer = settings_of(request), reviewer_of(request)
    queue = read_queue(settings)
    cases, given = blinded(settings, queue) if reviewer.blind else queue, {}
    if cases and reviewer.name:
        with open_inbox(settings) as inbox:
            given = {case["item"]: inbox.given_by(reviewer.name, case["item"]) for case in cases}
    own = {item: verdicts[-1] or CANNOT_TELL for item, verdicts in given.items() if verdicts}
    return page(request, "queue", reviewer=reviewer, cases=cases, own=own, saved="saved" in request.query_params)


def show_case(request: Request) -> Response:
    settings, reviewer, item = settings_of(request), reviewer_of(request), request.path_params["item"]
    if not reviewer.name:
        return RedirectResponse("/review", 303)
    author, queue = author_named(settings, reviewer.name), read_queue(settings)
    if (case := next((case for case in queue if case["item"] == item), None)) is None:
        raise HTTPException(404, _GONE)
    items = [case["item"] for case in (blinded(settings, queue) if reviewer.blind else queue)]
    later = items[items.index(item) + 1 :] + items[: items.index(item)]
    with open_inbox(settings) as inbox:
        inbox.offer([case])
        given = inbox.given_by(author, item)
        if revealed := bool(given) or not reviewer.blind:
            inbox.reveal([case], author)
        counts_as_blind, verdicts = inbox.is_blind(case["case_id"], author), inbox.verdicts(item) if revealed else []
        following = next((other for other in later if not inbox.given_by(author, other)), None)
    history = [
        [
            words(moment(row["given_at"])),
            words(row["author"]),
            words(row["verdict"] or CANNOT_TELL),
            words("Blind" if row["blind"] else "Not blind"),
        ]
        for row in verdicts
    ]
    return page(
        request,
        "case",
        case=case if revealed else blinded(settings, [case])[0],
        why=WHY[case["why"]] if revealed else None,
        revealed=revealed,
        author=author,
        own=(given[-1] or CANNOT_TELL) if given else None,
        counts_as_blind=counts_as_blind,
        choices=[*settings.class_names, CANNOT_TELL],
        history=Table("Verdicts on this case", ["When", "By", "Verdict", "Given"], history),
        following=following,
    )


def give_verdict(request: Request) -> Response:
    """Under the name that the page was shown to, whatever another tab has set since."""
    settings, form, item = settings_of(request), request.state.form, request.path_params["item"]
    meanings = {str(at): name for at, name in enumerate([*settings.class_names, None])}
    if form.get("verdict") not in meanings:
        raise HTTPException(400, "Nothing was saved. Go back, and choose a verdict.")
    author = author_named(settings, form.get("name", ""))
    with open_inbox(settings) as inbox:
        if inbox.add(item, meanings[form["verdict"]], author, may_revert=True) == "unknown":
            raise HTTPException(404, "Nothing was saved: this case has been erased or has expired.")
    queued = any(case["item"] == item for case in read_queue(settings))
    return RedirectResponse(f"/review/{quote(item)}" if queued else "/review?saved", 303)
