"""The register of findings, and the forms that add to it."""

from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from empath_audit.dashboard.pages import page, settings_of
from empath_audit.dashboard.reviewing import reviewer_of
from empath_audit.errors import EmpathError, SettingsError
from empath_audit.monitoring.register.entries import record, version_of
from empath_audit.monitoring.register.listing import read_register
from empath_audit.reports.register.item import RESPONSES, Register, RegisterItem
from empath_audit.text import MAX_REASON


def show_all(request: Request) -> Response:
    return page(request, "findings", register=read_register(settings_of(request)), responses=RESPONSES)


def show(request: Request) -> Response:
    return _page(request, 200, {})


def add_entry(request: Request) -> Response:
    """A form that is refused comes back as it was typed, under what holds now."""
    form, (_, item) = request.state.form, _named(request)
    if form.get("kind") not in ("action", "accepted", "done"):
        raise HTTPException(400, "Nothing was saved. Go back, and use one of the page's buttons.")
    try:
        record(settings_of(request), item, form["kind"], form, form.get("seen", ""))
    except EmpathError as error:
        return _page(request, 400 if isinstance(error, SettingsError) else 409, form, refusal=str(error))
    return RedirectResponse(f"/findings/{item.id}?saved", 303)


def _named(request: Request) -> tuple[Register, RegisterItem]:
    register = read_register(settings_of(request))
    item = next((own for own in register.items if own.id == request.path_params["id"]), None)
    if item is None:
        raise HTTPException(404, "No finding in the register has that id.")
    return register, item


def _page(request: Request, code: int, typed: Mapping[str, str], **more: Any) -> Response:
    register, item = _named(request)
    latest = item.entries[-1] if item.entries else None
    planned = latest if latest and latest.kind == "action" else None
    filled = planned.model_dump(mode="json", include={"owner", "action", "due"}) if planned else {}
    return page(
        request,
        "finding",
        code,
        register=register,
        item=item,
        responses=RESPONSES,
        planned=planned,
        seen=version_of(item),
        typed={"by": reviewer_of(request).name, **filled, **typed},
        longest_text=MAX_REASON,
        **{"saved": "saved" in request.query_params and bool(latest), "refusal": ""} | more,
    )
