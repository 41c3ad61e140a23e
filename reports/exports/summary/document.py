"""The report's first page, for a committee."""

from dataclasses import replace

from empath_audit.reports.blocks import Section, Table, words
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.opening import summary_page
from empath_audit.reports.finding import PRESSING
from empath_audit.reports.questions import QUESTIONS
from empath_audit.reports.summary.page import Row

_ANSWERS = {"question": "Question", "label": "Status", "sentence": "Answer", "number": "Number", "caption": "Meaning"}
_FINDINGS = {"title": "Finding", "label": "Status", "reach": "Reach", "action": "Next step"}


def build(dossier: Dossier) -> Filing:
    page = summary_page(dossier)
    title = "Four answers" if len(page.answers) == len(QUESTIONS) else "Answers"
    answers = _table(title, _ANSWERS | {"change": "Change", "also": "Also"}, page.answers)
    sections = [Section("summary", "Summary", [answers, _table("What to do next", _FINDINGS, page.findings)])]
    if dossier.register:
        sections += [
            Section("register", "Register of findings", blocks) for blocks in [dossier.register.blocks()] if blocks
        ]
        page = replace(page, rest=f"{dossier.register.in_a_line()} {page.rest}".strip())
    elif dossier.content.period and any(own.severity in PRESSING for own in dossier.findings):
        page = replace(page, rest=f"{page.rest} This fixed copy does not show who has taken each finding.".strip())
    return Filing("Summary of a decision audit", "One page for a committee", sections, page=page, one_page=True)


def _table(caption: str, columns: dict[str, str], rows: list[Row]) -> Table:
    """For the workbook."""
    columns = columns | {"caution": "Caution"}
    return Table(caption, list(columns.values()), [[words(row.words[name]) for name in columns] for row in rows])
