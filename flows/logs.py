"""What a run writes to Prefect's run log: counts and names, never a row."""

from prefect import get_run_logger

from empath_audit.ingest.staging.staged import Staged
from empath_audit.pipeline.publishing import Built
from empath_audit.pipeline.steps import name_of
from empath_audit.pipeline.summary import Summary
from empath_audit.prose import counted


def log_step(result: object) -> None:
    if isinstance(result, list) and (loads := [item for item in result if isinstance(item, Staged)]):
        read, quarantined = sum(item.rows.read for item in loads), sum(item.rows.quarantined for item in loads)
        about = f"{name_of([item.source for item in loads])}: {loads[0].status}"
        get_run_logger().info(f"{about}, {counted(read, 'row')} read, {quarantined:,} quarantined.")
    elif isinstance(result, Built):
        figures = f"{counted(result.judgements, 'decision')}, {counted(result.breaches, 'figure')} in breach"
        get_run_logger().info(f"{result.due.period.name}: {result.revision or 'as published'}, {figures}.")


def log_run(summary: Summary) -> None:
    logger = get_run_logger()
    for publication in summary.published:
        logger.info(f"Published {publication.period}/{publication.revision}.")
    for sentence in summary.resolved:
        logger.info(f"Resolved: {sentence}")
    for sentence in (*(f"Alert: {one}" for one in summary.fired), *summary.undelivered):
        logger.warning(sentence)
    if summary.warnings:  # they may quote a label
        logger.warning(f"{counted(len(summary.warnings), 'warning')} about the data: see the report.")
