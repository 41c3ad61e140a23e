"""The files that each run leaves in the workspace for readers, who then need neither the warehouse nor its lock."""

import json
from collections.abc import Iterable
from typing import Any

from empath_audit.errors import DataError
from empath_audit.monitoring.alerts import Alert, severity
from empath_audit.monitoring.failure import read_failure
from empath_audit.monitoring.notices import Notice, link_of, notice_of
from empath_audit.settings.model import Settings
from empath_audit.storage import write_atomically

FORMAT = 1
_LISTS = (
    "recent_loads",
    "blocked",
    "vanished",
    "gaps",
    "periods",
    "alerts",
    "revealed",
    "undelivered",
    "detectable",
    "unchecked",
)


def read_findings(settings: Settings) -> dict[str, list[dict[str, Any]]]:
    """Each published period's findings, worst first."""
    path = settings.paths.findings
    return json.loads(path.read_bytes()) if path.exists() else {}


def empty_status(settings: Settings) -> dict[str, Any]:
    """Every key of the status, as it stands before any run."""
    known = {"format": FORMAT, "system": settings.system, "last_run": None, "cursor": None, "loads": 0}
    return known | {name: [] for name in _LISTS}


def read_status(settings: Settings) -> dict[str, Any]:
    """With the open alerts first, worst first. A failure is among them even if it kept the snapshot from being made."""
    status, alerts = _stored(settings), []
    if failure := read_failure(settings):
        others = [own for own in status["alerts"] if own["kind"] != "failure" or own["resolved_on"]]
        status |= {"alerts": [*entries([failure.alert]), *others], "last_run": status["last_run"] or failure.run}
    for own in sorted(status["alerts"], key=lambda own: (bool(own["resolved_on"]), severity(own["kind"]))):
        notice = Notice.model_validate(own)
        alerts.append(notice.model_dump(mode="json") | own | {"link": link_of(settings, notice)})
    return status | {"alerts": alerts}


def _stored(settings: Settings) -> dict[str, Any]:
    path = settings.paths.status
    try:
        status = json.loads(path.read_bytes())
    except FileNotFoundError:
        return empty_status(settings)
    except ValueError:
        status = None
    if not isinstance(status, dict) or status.get("format") != FORMAT:
        raise DataError(f"{path} is damaged, or from another release. The next run will write it again.")
    return empty_status(settings) | status


def entries(alerts: Iterable[Alert]) -> list[dict[str, Any]]:
    """As the status holds them."""
    return [
        notice_of(alert).model_dump(mode="json") | {"resolved_on": alert.resolved_on, "resolution": alert.resolution}
        for alert in alerts
    ]


def open_notices(status: dict[str, Any]) -> list[Notice]:
    return [Notice.model_validate(own) for own in status["alerts"] if not own["resolved_on"]]


def write_status(settings: Settings, status: dict[str, Any]) -> None:
    settings.paths.status.parent.mkdir(exist_ok=True)
    write_atomically(settings.paths.status, json.dumps(status, indent=2, default=str).encode() + b"\n")


def amend_status(settings: Settings, **changes: Any) -> None:
    """It makes no snapshot where there is none, since one is a sign that the workspace has had a warehouse."""
    if settings.paths.status.exists():
        write_status(settings, _stored(settings) | changes)
