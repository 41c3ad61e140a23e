"""The events that a run emits for Prefect's automations. docs/how-to/operations.md lists them."""

from dataclasses import asdict
from typing import Any

from prefect.events import emit_event

from empath_audit.flows.artifacts import slug
from empath_audit.pipeline.summary import Summary


def emit_for(summary: Summary) -> None:
    """A blocked source is told of by its load and not by its alert, so that a backfill emits it too."""
    for load in summary.loads:
        if load.status == "blocked":
            _emit(summary, "source.blocked", {"source": load.source, **asdict(load.rows)})
    for alert in summary.opened:
        if alert.kind != "blocked":
            _emit(summary, f"{alert.kind}.opened", asdict(alert))


def _emit(summary: Summary, name: str, payload: dict[str, Any]) -> None:
    system = {"prefect.resource.id": f"empath.system.{slug(summary.system)}", "prefect.resource.name": summary.system}
    emit_event(f"empath.{name}", system, payload={"day": str(summary.day), **payload})
