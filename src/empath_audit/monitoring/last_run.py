"""`overview.json`: how the last run left a system, for readers of the output folder.

It says no more than the index page does. It holds no clock time, and not why a run failed, which may quote the log.
"""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from empath_audit.errors import DataError
from empath_audit.monitoring.alerts import Kind
from empath_audit.monitoring.revealed import RevealedBreach
from empath_audit.workspace import OVERVIEW


class OpenAlert(BaseModel):
    kind: Kind
    fired_on: date
    sentence: str


class LastRun(BaseModel):
    format: Literal[1] = 1
    system: str
    kind: Literal["night", "backfill"]
    day: date  # the last day that it was to cover
    failed: bool
    through: date | None  # the last day that any run has covered
    blocked: int  # sources
    alerts: list[OpenAlert]
    revealed: list[RevealedBreach]
    latest: dict[str, str]  # each period's revision


def read_last_run(output: Path) -> LastRun | None:
    """None if no run of this release has written to the folder."""
    try:
        return LastRun.model_validate_json((output / OVERVIEW).read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        raise DataError(f"{OVERVIEW} is damaged, or from a newer release. The next run writes it again.") from None
