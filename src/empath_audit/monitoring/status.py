"""The files that each run leaves in the workspace for readers, who then need neither the warehouse nor its lock."""

import json
from typing import Any

from empath_audit.errors import DataError
from empath_audit.settings.model import Settings

FORMAT = 1


def read_findings(settings: Settings) -> dict[str, list[dict[str, Any]]]:
    """Each published period's findings, worst first."""
    path = settings.paths.findings
    return json.loads(path.read_bytes()) if path.exists() else {}


def empty_status(settings: Settings) -> dict[str, Any]:
    """Every key of the status, as it stands before any run."""
    lists = ("recent_loads", "blocked", "vanished", "gaps", "periods", "alerts", "revealed", "undelivered")
    known = {"format": FORMAT, "system": settings.system, "last_run": None, "cursor": None, "loads": 0}
    return known | {name: [] for name in lists}


def read_status(settings: Settings) -> dict[str, Any]:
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
