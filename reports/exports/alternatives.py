"""The record of the search for a less discriminatory alternative, where an assessment asks about mitigation."""

from typing import Any

from empath_audit.analyses.alternatives import wording
from empath_audit.analyses.alternatives.record import SearchRecord
from empath_audit.reports.alternatives import section
from empath_audit.reports.blocks import Block, Omission, Section, Text
from empath_audit.reports.doubts import beside
from empath_audit.reports.evidence import Evidence

_NO_SEARCH = (
    "The audit made none for this period. It takes unweighted cases with the model's decisions, outcomes and groups, "
    f"and either inputs or other models to try. {wording.NOT_PROOF}"
)


def in_brief(evidence: Evidence) -> list[Block]:
    """The result and the criteria, or why there are none. Nothing for a log with no model or no groups."""
    design = evidence.design
    if (record := evidence.results.detail(SearchRecord)) is None:
        applies = (design.has("model") or design.has("score")) and design.has("groups") and not design.ratings
        return [Omission(section.WHAT, _NO_SEARCH)] if applies else []
    first, *others = section.result(record)
    titled = Text(first.text, title=section.TITLE) if isinstance(first, Text) else first
    return list(beside(Section("alternatives", "", [titled, *others]), evidence.content.accounting.doubts).blocks)


def annex(evidence: Evidence, key: str) -> list[Section]:
    """To the section with this key."""
    record = evidence.results.detail(SearchRecord)
    blocks = section.workings(record) if record else []
    return [Section(f"{key}-annex", section.TITLE, blocks, annex=True)] * bool(blocks)


def sentence(evidence: Evidence) -> str | None:
    record = evidence.results.detail(SearchRecord)
    return wording.sentence(record) if record else None


def data(evidence: Evidence) -> dict[str, Any]:
    record = evidence.results.detail(SearchRecord)
    return {"alternatives": wording.as_data(record)} if record else {}
