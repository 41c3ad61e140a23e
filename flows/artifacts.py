"""Shows a run's findings, its alerts and the gate's result in Prefect's interface."""

import re
from dataclasses import asdict

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from empath_audit.pipeline.summary import Summary

_MOST_LOADS = 500


def slug(system: str) -> str:
    """A system's name as Prefect allows it in a key."""
    return re.sub(r"[^a-z0-9]+", "-", system.lower()).strip("-") or "audit"


def show(summary: Summary) -> None:
    loads = sorted(summary.loads, key=lambda load: load.status == "loaded")[:_MOST_LOADS]
    create_table_artifact(
        [{"source": load.source, "status": load.status, **asdict(load.rows)} for load in loads],
        key=f"{slug(summary.system)}-gate",
        description=f"{len(summary.loads)} files or batches read; {len(summary.blocked)} stand blocked.",
    )
    alerts = {"Fired": summary.fired, "Resolved": summary.resolved, "Delivery": summary.undelivered}
    if news := [f"- **{lead}.** {_literal(sentence)}" for lead, own in alerts.items() for sentence in own]:
        create_markdown_artifact("\n".join(news), key=f"{slug(summary.system)}-alerts")
    if latest := summary.foremost:
        lines = [f"- **{finding.label}.** {_literal(finding.sentence)}" for finding in latest.findings]
        create_markdown_artifact(
            "\n".join([f"# {latest.period}, {latest.revision}", "", *lines]), key=f"{slug(summary.system)}-findings"
        )


def _literal(text: str) -> str:
    """A group's name must not become Markdown, HTML or a link."""
    return re.sub(r"([\\`*_\[\]<>&!|~#:@])", r"\\\1", " ".join(text.split()))
