"""Finds the cell of the appendix that holds each finding's evidence, so that its link lands there."""

from collections.abc import Sequence

from empath_audit.metrics.results import IDENTITY
from empath_audit.reports.blocks import Cell, Section
from empath_audit.reports.finding import Finding

#: What a cell's figure must share with the finding's, from the closest match to the loosest.
_MATCHES = (
    tuple(IDENTITY),
    ("metric", "subject", "construct", "attribute", "stratum"),
    ("subject", "construct", "attribute", "group"),
    ("construct", "attribute", "group"),
    ("subject", "construct", "attribute"),
)


class Anchors:
    def __init__(self, findings: Sequence[Finding], sections: Sequence[Section]) -> None:
        self._ids: dict[int, str] = {}
        self._links: dict[str, str] = {}
        cells = {section.key: section.cells for section in sections}
        for finding in findings:
            if found := _evidence(finding, cells):
                self._links[finding.id] = self._ids.setdefault(id(found), f"evidence-{finding.id}")
            elif finding.section in cells:
                self._links[finding.id] = finding.section

    def link(self, finding: Finding) -> str:
        """The id to link to: that of a section only if none of its cells bears on the finding."""
        return self._links.get(finding.id, "")

    def of(self, cell: Cell) -> str:
        return self._ids.get(id(cell), "")


def _evidence(finding: Finding, cells: dict[str, list[Cell]]) -> Cell | None:
    own = cells.get(finding.section, [])
    everywhere = [*own, *(cell for key, others in cells.items() if key != "changes" for cell in others)]
    if found := next((cell for cell in own if cell.topic and cell.topic == finding.topic), None):
        return found
    wanted = {name: getattr(finding.figure or finding, name) or "" for name in IDENTITY}
    for names in _MATCHES if finding.metric or finding.attribute else ():
        for cell in everywhere if "metric" in names else own:
            if cell.figure and all((getattr(cell.figure, name) or "") == wanted[name] for name in names):
                return cell
    return None
