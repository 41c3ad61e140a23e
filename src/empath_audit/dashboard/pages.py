"""What the pages share: the report's templates, the choice of period, and how a problem is told."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from empath_audit.monitoring.published import leading_period
from empath_audit.reports.html import environment
from empath_audit.settings.model import Settings
from empath_audit.text import MAX_NAME
from empath_audit.version import __version__

Period = Mapping[str, Any]  # as the snapshot lists it


def settings_of(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def page(request: Request, template: str, code: int = 200, /, **content: Any) -> Response:
    shared = {
        "settings": settings_of(request),
        "synthetic": settings_of(request).synthetic,
        "csrf": request.state.csrf,
        "here": "/" + request.scope["path"].split("/")[1],
    }
    return HTMLResponse(_templates().get_template(f"{template}.html.jinja").render(shared | content), code)


def problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = "There is no such page." if error.detail == "Not Found" else error.detail
        return page(request, "problem", error.status_code, message=message)
    return page(request, "problem", 409, message=str(error))


def chosen_period(request: Request, periods: Sequence[Period]) -> Period | None:
    """The one asked for, or else the latest that is closed. None if nothing is published."""
    name = request.query_params.get("period") or leading_period(
        (own["period"], own["revisions"][-1]) for own in periods
    )
    found = next((period for period in periods if name == period["period"]), None)
    if name and not found:
        raise HTTPException(404, "Nothing is published for that period.")
    return found


def folder_of(period: Period) -> str:
    """Of its latest revision, within the output folder."""
    return f"{period['period']}/{period['revisions'][-1]}"


def moment(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@cache
def _templates() -> Environment:
    loaders = [PackageLoader(f"empath_audit.{package}") for package in ("dashboard", "reports")]
    templates = environment().overlay(loader=ChoiceLoader(loaders))
    own = {"version": __version__, "folder_of": folder_of, "moment": moment, "longest_name": MAX_NAME}
    templates.globals = templates.globals | own
    return templates
