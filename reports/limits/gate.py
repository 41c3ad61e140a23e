"""What a command says of the limits, and whether a release may go ahead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from empath_audit.analyses.by_texts import leading
from empath_audit.analyses.limits.standing import standings
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import Limit
from empath_audit.metrics.results import with_todays_columns
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.reports.finding import LIMIT_TOPIC, Finding
from empath_audit.reports.limits import wording


@dataclass(frozen=True)
class LimitsChecked:
    lines: list[str]  # one for each limit and subject, those that are met last
    met: bool


def checked(figures: pl.DataFrame, findings: Sequence[Finding], limits: Sequence[Limit]) -> LimitsChecked:
    """From what a period publishes. Outcomes that are still arriving show no limit to be met."""
    pending = any(own.topic == "pending_outcomes" for own in findings)
    barred = [name for name, own in DEFINITIONS.items() if pending and rests_on_outcomes(name, own)]
    found = standings(leading(with_todays_columns(figures)).filter(~pl.col("metric").is_in(barred)), limits)
    told = {(own.topic.removeprefix(LIMIT_TOPIC), own.subject): own.sentence for own in findings if own.of_limit}
    # Only a finding knows where figures that meet a limit are no evidence that it is met.
    unfit = (own.state == "met" and (own.limit.metric, own.subject) in told for own in found)
    found = [replace(own, state="unchecked") if is_unfit else own for own, is_unfit in zip(found, unfit, strict=True)]
    found.sort(key=lambda own: list(wording.STATES).index(own.state))
    said = [told.get((own.limit.metric, own.subject)) or wording.sentence(own) for own in found]
    lines = [f"Limit {wording.STATES[own.state].lower()}: {text}" for own, text in zip(found, said, strict=True)]
    return LimitsChecked(lines, all(own.state == "met" for own in found))
