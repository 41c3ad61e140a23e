"""A case of the sample to label. No decision, and nobody else's answer, is shown before or after."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from empath_audit.dashboard.pages import page, settings_of
from empath_audit.proposals.review.inbox import CANNOT_TELL, Case, blinded, open_inbox
from empath_audit.proposals.review.progress import Progress
from empath_audit.proposals.review.ratings import asked, read_ratings
from empath_audit.proposals.review.sample_note import ARE_LABELS
from empath_audit.text import fold_person
from empath_audit.warehouse.answers.form import scales_asked


def show_sampled(request: Request, case: Case, progress: Progress, author: str) -> Response:
    settings, case_id = settings_of(request), case["case_id"]
    with open_inbox(settings) as inbox:
        inbox.offer([case])
        is_blind = inbox.is_blind(case_id, author)
    given = [row for row in progress.verdicts.get(case_id, ()) if fold_person(row["author"]) == fold_person(author)]
    return page(
        request,
        "sampled",
        case=blinded(settings, [case])[0],
        are_labels=ARE_LABELS,
        author=author,
        own=progress.own.get(case_id),
        counts=bool(given and given[-1]["blind"]),
        is_blind=is_blind,
        faults=progress.faults,
        scales=[(asked(name, scale), scale) for name, scale in scales_asked(settings).items()],
        choices=[*settings.class_names, CANNOT_TELL],
        following=progress.following(case),
    )


def ratings_given(request: Request) -> str | None:
    """The verdict of a posted form. None if the labeller cannot tell."""
    scales, form = scales_asked(settings_of(request)), request.state.form
    if form.get("verdict") == CANNOT_TELL:
        return None
    try:
        return read_ratings(scales, [form.get(f"rating{at}", "") for at in range(len(scales))])
    except ValueError as problem:
        raise HTTPException(400, f"Nothing was saved: {problem}. Go back, and correct it.") from None
