"""The finding that an alternative passed its test."""

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.record import SearchRecord
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import PRESSING, Finding
from empath_audit.reports.overrides.wording import SECTION as OVERRIDES


def with_alternative(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    """It calls for action only where the gap that it narrows does."""
    record = evidence.results.detail(SearchRecord)
    if not (record and record.result == "recommended" and record.tested):
        return findings
    pressing = any(
        own.severity in PRESSING and own.attribute == record.attribute and record.group in (own.group, *own.others)
        for own in findings
        if own.section != OVERRIDES  # those compare cases on which the model agreed
    )
    short = ", though not enough to meet the limit" * (record.tested.ratio.after < record.limit)
    fitted = f" Its weights were fitted with {record.attribute}, though it decides without it."
    found = Finding(
        "warning" if pressing else "note",
        f"An alternative to the model narrows the gap by {record.attribute}{short}",
        wording.sentence(record) + fitted * bool(record.tested.penalty),
        "Have the model's owner validate it, and check that it is lawful. Then adopt it, or record why not.",
        "alternatives",
        subject="model",
        attribute=record.attribute or "",
        group=record.group or "",
        topic="alternative",
        shared=True,
    )
    return [*findings, found]
