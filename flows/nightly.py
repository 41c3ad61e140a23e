"""The nightly flow."""

from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from prefect import flow
from prefect.runtime import flow_run
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from empath_audit.flows.artifacts import slug
from empath_audit.flows.passes import run_name, run_pass
from empath_audit.periods import DAY
from empath_audit.pipeline.summary import Summary
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings


def _day(settings: Settings, given: date | None) -> date:
    return given or flow_run.scheduled_start_time.astimezone(ZoneInfo(settings.timezone)).date() - DAY


def _name() -> str:
    given = flow_run.parameters
    return run_name(given["config"], lambda settings: str(_day(settings, given.get("day"))))


@flow(name="empath-nightly", flow_run_name=_name, persist_result=False)
def nightly(config: str = "audit.yaml", day: date | None = None, full_check: bool = False) -> Summary:
    """Load what is new, and publish what is due or stale through `day`.

    `day` is by default the day before the run's scheduled time in the audit's zone, however late the run starts.
    `full_check` looks for changes in the whole of each database table, whatever its `look_back_days`.
    """
    settings = load_settings(Path(config))
    return run_pass(settings, None, _day(settings, day), full_check=full_check)


def serve_nightly(config: Path, settings: Settings) -> None:
    """Run the flow on the settings' schedule, each run in a fresh process, until stopped."""
    nightly.serve(
        name=slug(settings.system),
        schedule=Cron(settings.schedule, timezone=settings.timezone),
        parameters={"config": str(config)},
        limit=1,
        print_starting_message=False,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
