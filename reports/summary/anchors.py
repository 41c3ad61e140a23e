"""Finds the cell of the appendix that holds each finding's evidence, so that its link lands there."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from empath_audit.metrics.results import IDENTITY
from empath_audit.reports.blocks import Block, Cell, Chart, Section, Table
from empath_audit.reports.finding import Finding

#: What a cell's figure must share with the finding's, from the closest match to the loosest.
_MATCHES = (
    tuple(IDENTITY),
    ("subject", "construct", "attribute", "group", "stratum"),
    ("metric", "subject", "construct", "attribute"),
    ("construct", "attribute", "group"),
    ("subject", "construct", "attribute"),
)


def anchored(sections: Sequence[Section], findings: Sequence[Finding]) -> tuple[list[Section], dict[str, str]]:
    """The sections with those cells marked, and by each finding's id the anchor to link to.

    That is its section's only if no cell bears on it.
    """
    cells = {section.key: section.cells for section in sections if section.key != "changes"}
    anchors: dict[int, str] = {}  # by a cell's identity, since equal cells stand in many tables
    links = {}
    for finding in findings:
        if found := _evidence(finding, cells):
            links[finding.id] = anchors.setdefault(id(found), f"evidence-{finding.id}")
        elif finding.section in cells:
            links[finding.id] = finding.section
    return [replace(own, blocks=[_marked(block, anchors) for block in own.blocks]) for own in sections], links


def _evidence(finding: Finding, cells: Mapping[str, list[Cell]]) -> Cell | None:
    own = cells.get(finding.section, [])
    if found := next((cell for cell in own if cell.topic and cell.topic == finding.topic), None):
        return found
    wanted = {name: getattr(finding.figure or finding, name) or "" for name in IDENTITY}
    everywhere = [*own, *(cell for others in cells.values() for cell in others)]
    for names in _MATCHES if finding.metric or finding.group else ():
        for cell in everywhere if names == _MATCHES[0] else own:
            if cell.figure and all((getattr(cell.figure, name) or "") == wanted[name] for name in names):
                return cell
    return None


def _marked(block: Block, anchors: dict[int, str]) -> Block:
    if isinstance(block, Chart):
        return replace(block, tables=[_table(table, anchors) for table in block.tables])
    return _table(block, anchors) if isinstance(block, Table) else block


def _table(table: Table, anchors: dict[int, str]) -> Table:
    rows = [
        [replace(own, anchor=anchors.pop(id(own))) if id(own) in anchors else own for own in row] for row in table.rows
    ]
    return replace(table, rows=rows)
