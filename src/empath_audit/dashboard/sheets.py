"""The review sheet, downloaded and uploaded."""

import re
import tempfile
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from empath_audit.dashboard.pages import page, settings_of
from empath_audit.proposals.review.filled import import_sheet
from empath_audit.proposals.review.inbox import author_named
from empath_audit.proposals.review.sheet import cases_to_send, send_sheet

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(request: Request) -> Response:
    """It is posted, since a sheet that shows the decisions ends blind review of its cases."""
    settings, form = settings_of(request), request.state.form
    blind, reviewed = form.get("sheet") != "open", form.get("cases") == "reviewed"
    content = send_sheet(settings, cases_to_send(settings, reviewed=reviewed), blind=blind)
    name = f"{'reviewed' if reviewed else 'queue'}{'-blind' * blind}.xlsx"
    return Response(content, media_type=_XLSX, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def upload(request: Request) -> Response:
    settings = settings_of(request)
    author = author_named(settings, request.state.form.get("name", ""))
    if "sheet" not in request.state.files:
        raise HTTPException(400, "Nothing was saved. Go back, and choose the sheet to upload.")
    name, content = request.state.files["sheet"]
    suffix = re.search(r"(\.[a-z0-9]{1,8})?\Z", name.lower())  # all that is taken from the name
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"sheet{suffix[0] if suffix else ''}")
        path.write_bytes(content)
        result = import_sheet(settings, path, author, uploaded_as=name)
    return page(request, "receipt", result=result, author=author)
