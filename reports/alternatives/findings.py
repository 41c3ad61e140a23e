"""The finding that an alternative passed its test."""

from collections.abc import Iterator

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.record import SearchRecord
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding


def find(evidence: Evidence) -> Iterator[Finding]:
    record = evidence.results.detail(SearchRecord)
    if not (record and record.result == "recommended" and record.tested):
        return
    short = ", though not enough to meet the limit" * (record.tested.ratio.after < record.limit)
    yield Finding(
        "warning" if record.tested.ratio.before < record.limit else "note",
        f"An alternative to the model narrows the gap by {record.attribute}{short}",
        wording.sentence(record),
        "Have the model's owner validate it. Adopt it, or record why not.",
        "alternatives",
        subject="model",
        attribute=record.attribute or "",
        group=record.group or "",
        topic="alternative",
        shared=True,
    )
