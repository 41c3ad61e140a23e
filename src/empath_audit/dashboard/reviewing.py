"""The review queue and its cases. A blind page is never handed what it must not show."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from empath_audit.dashboard.guard import LARGEST_UPLOAD
from empath_audit.dashboard.labelling import ratings_given, show_sampled
from empath_audit.dashboard.pages import moment, page, settings_of
from empath_audit.proposals.review.inbox import CANNOT_TELL, WHY, author_named, blinded, is_sampled, open_inbox
from empath_audit.proposals.review.progress import Progress
from empath_audit.proposals.review.sample_note import ARE_LABELS, HOW_TO_LABEL, state_of_sample
from empath_audit.prose import counted, listed, quoted
from empath_audit.reports.blocks import Table, words

_COOKIE = "empath-reviewer"
_GONE = (
    "This case is not in the queue, and has no verdict. A run has replaced the queue, an erasure has cleared it, or "
    "the case has expired."
)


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
    reviewer = reviewer_of(request)
    progress = Progress(settings_of(request), reviewer.name, blind=reviewer.blind)
    told = [*[ARE_LABELS, HOW_TO_LABEL] * progress.labelling, *state_of_sample(settings_of(request))]
    return page(request, "queue", reviewer=reviewer, progress=progress, told=told, megabytes=LARGEST_UPLOAD // 10**6)


def show_case(request: Request) -> Response:
    settings, reviewer = settings_of(request), reviewer_of(request)
    if not reviewer.name:
        return RedirectResponse("/review", 303)
    author = author_named(settings, reviewer.name)
    progress = Progress(settings, author, blind=reviewer.blind)
    if (case := progress.find(request.path_params["item"])) is None:
        raise HTTPException(409, progress.faults[0]) if progress.faults else HTTPException(404, _GONE)
    if is_sampled(case):
        return show_sampled(request, case, progress, author)
    case_id = case["case_id"]
    own = progress.own.get(case_id)
    with open_inbox(settings) as inbox:
        inbox.offer([case])
        if revealed := bool(own) or not reviewer.blind:
            inbox.reveal([case], author)
        counts_as_blind = inbox.is_blind(case_id, author)
    history = [
        [
            words(moment(row["given_at"])),
            words(row["author"]),
            words(row["verdict"] or CANNOT_TELL),
            words("Blind" if row["blind"] else "Not blind"),
        ]
        for row in (progress.verdicts.get(case_id, ()) if revealed else ())
    ]
    return page(
        request,
        "case",
        case=case if revealed else blinded(settings, [case])[0],
        why=WHY[case["why"]] if revealed else None,
        revealed=revealed,
        author=author,
        own=own,
        detailed=case["human"] is not None,
        faults=progress.faults,
        standing=_what_stands(progress.standing.get(case_id, {})) if revealed else None,
        counts_as_blind=counts_as_blind,
        choices=[*settings.class_names, CANNOT_TELL],
        history=Table("Verdicts on this case", ["When", "By", "Verdict", "Given"], history),
        following=progress.following(case),
    )


def _what_stands(latest: Mapping[str, str]) -> str | None:
    """As `trust.with_evidence` counts it."""
    if not latest:
        return None
    votes = Counter(verdict for verdict in latest.values() if verdict != CANNOT_TELL)
    if not votes:
        return "Nobody has been able to tell, so no verdict counts yet."
    if len(votes) == 1:
        sentence = f"{quoted(next(iter(votes)))} stands, from {counted(votes.total(), 'reviewer')}."
    else:
        split = listed([f"{count:,} for {quoted(name)}" for name, count in sorted(votes.items())], most=len(votes))
        sentence = f"Reviewers disagree: {split}. None overrules another. The case counts once, split in that ratio."
    return sentence + f" A {quoted(CANNOT_TELL)} counts for neither side." * (votes.total() < len(latest))


def give_verdict(request: Request) -> Response:
    """Under the name that the page was shown to, whatever another tab has set since."""
    settings, form, item = settings_of(request), request.state.form, request.path_params["item"]
    meanings = {str(at): name for at, name in enumerate([*settings.class_names, None])}
    if not settings.layout and form.get("verdict") not in meanings:
        raise HTTPException(400, "Nothing was saved. Go back, and choose a verdict.")
    verdict = ratings_given(request) if settings.layout else meanings[form["verdict"]]
    author = author_named(settings, form.get("name", ""))
    with open_inbox(settings) as inbox:
        if inbox.add(item, verdict, author) == "unknown":
            raise HTTPException(404, "Nothing was saved: this case has been erased or has expired.")
    return RedirectResponse(f"/review/{quote(item)}", 303)
