"""Where every row that was read ended up."""

from dataclasses import replace

import polars as pl

from empath_audit.ingest.accounting import Accounting
from empath_audit.prose import counted
from empath_audit.reports.blocks import Block, Cell, Section, Table, Text, count, number, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.record.coverage import said, thin
from empath_audit.reports.record.findings import most_quarantined

MOST_INPUTS = 20
MOST_REASONS = 15
MOST_GROUPS = 12  # of each attribute

_RATERS = {"human": "people", "model": "model", "outcome": "reference"}
_STEPS = {
    "read": "Read from the source",
    "added": "Added by the query",
    "filtered": "Filtered out by the query",
    "duplicate": "Duplicates, counted once",
    "quarantined": "Quarantined as unusable",
    "accepted": "Accepted",
}


def section(evidence: Evidence) -> Section:
    accounting, results = evidence.content.accounting, evidence.results
    basis = f"The figures rest on {counted(results.judgements, 'decision')} about {counted(results.cases, 'case')}."
    if evidence.design.ratings:
        basis = f"The figures rest on ratings of {counted(results.cases, 'case')}."
    if accounting.cases is not None:
        rows, cases = counted(accounting.rows.accepted, "accepted row"), counted(accounting.cases, "case")
        basis += f" Each row has a count: the {rows} stand for {cases}. In other sections, a row means a case."
    if evidence.design.weighted:
        basis += " They are a weighted sample. The numbers in this section are rows, without their weights."
    if coverage := thin(evidence):
        basis += f" {said(evidence, coverage)}"
    if evidence.content.protected:
        left_out = withheld("the list of inputs, and of quarantined rows by reason and group")
        return Section("rows", "Row accounting", [Text(basis), _steps(accounting), left_out])
    blocks: list[Block] = [Text(f"Every row that was read is accounted for below. {basis}")]
    blocked = [item for item in accounting.inputs if item.status == "blocked"]
    blocks += [Text(f"{item.source} was blocked. {item.message or ''}", caution=True) for item in blocked[:MOST_INPUTS]]
    blocks.append(_steps(accounting))
    if accounting.rows.quarantined or accounting.by_reason.height:
        blocks += [table for table in (_reasons(accounting), _groups(evidence)) if table.rows]
    else:
        blocks.append(Text("No row was quarantined, in any group."))
    blocks += _from_queue(accounting)
    blocks += [_clipped(accounting)] if accounting.clipped else []
    blocks += [_totals(accounting)] if accounting.totals else []
    return Section("rows", "Row accounting", [*blocks, *([_inputs(accounting)] if accounting.inputs else [])])


def _from_queue(accounting: Accounting) -> list[Block]:
    if not (accounting.queue_labels or accounting.queue_unsettled):
        return []
    return [
        Text(
            f"Labels from the review queue: {accounting.queue_labels:,}. They are blind answers on cases drawn at "
            f"random, and are not in the log. Drawn cases without a label: {accounting.queue_unsettled:,} that "
            f"reviewers did not settle, and {accounting.queue_passed:,} that were passed over or came in later."
        )
    ]


def _steps(accounting: Accounting) -> Table:
    sources = {"Decisions": accounting.rows} | (
        {"Outcomes": accounting.outcome_rows} if accounting.outcome_rows else {}
    )
    rows = [[words(label), *(count(getattr(own, step)) for own in sources.values())] for step, label in _STEPS.items()]
    return Table("Rows", ["Step", *sources], rows)


def _reasons(accounting: Accounting) -> Table:
    rows = [[words(reason), count(n)] for reason, n in accounting.by_reason.head(MOST_REASONS).rows()]
    cut = [f"The {MOST_REASONS} commonest reasons are shown."]
    return Table("Why rows were quarantined", ["Reason", "Rows"], rows, cut * (accounting.by_reason.height > len(rows)))


def _groups(evidence: Evidence) -> Table:
    accounting = evidence.content.accounting
    place = pl.struct(-pl.col("quarantined"), -pl.col("accepted")).rank("ordinal").over("attribute")
    named = {(name, group) for name in evidence.attributes for group in evidence.figures.in_breach(name)}
    worst = most_quarantined(accounting)[1]
    named.add(loses_most := (worst.get("attribute", ""), worst.get("group", "")))
    kept = [row in named for row in accounting.by_group.select("attribute", "group").rows()]
    shown = accounting.by_group.filter((place <= MOST_GROUPS) | pl.Series(kept, dtype=pl.Boolean))

    def label(attribute: str, group: str) -> Cell:
        return replace(words(f"{attribute}: {group}"), topic="uneven_quarantine" * ((attribute, group) == loses_most))

    rows = [
        [label(attribute, group), count(used), count(lost), _share(lost, used + lost)]
        for attribute, group, used, lost in shown.select("attribute", "group", "accepted", "quarantined").rows()
    ]
    notes = ["A group that loses a larger share than the others may be misrepresented by its remaining rows."]
    notes += ["These are the cases that the rows stand for."] * (accounting.unit == "case")
    if hidden := accounting.by_group.height - shown.height:
        notes.append(f"Not shown: {counted(hidden, 'group')}. Those that lost most rows are shown, and any in breach.")
    return Table("Quarantine by group", ["Group", "Accepted", "Quarantined", "Share quarantined"], rows, notes)


def _clipped(accounting: Accounting) -> Table:
    rows = [
        [words(": ".join(filter(None, (own.construct, own.column)))), *map(count, (own.ratings, own.below, own.above))]
        for own in accounting.clipped
    ]
    note = "A rating past an end of its scale counts as that end in every figure, which makes its error smaller."
    return Table("Clipped ratings", ["Column", "Ratings", "Below the scale", "Above the scale"], rows, [note])


def _share(part: int, whole: int) -> Cell:
    return number(part / whole if whole else None, "share")


def _totals(accounting: Accounting) -> Table:
    rows = [
        [
            words(f"{own.construct}: {_RATERS[own.role]}"),
            *map(count, (own.compared, own.differ, own.filled, own.left_out)),
        ]
        for own in accounting.totals
    ]
    columns = ["Total", "Stated, with every item", "Of those, not their sum", "Summed with blanks", "Left missing"]
    note = "A stated total is used as stated. Any other is summed from its items, under its rule for blanks."
    return Table("Totals and their items", columns, rows, [note])


def _inputs(accounting: Accounting) -> Table:
    inputs = sorted(accounting.inputs, key=lambda item: item.status == "loaded")
    rows = [
        [
            words(item.source),
            words(item.kind),
            words(item.status),
            words(item.sha256[:16]),
            Cell("not counted", state="undefined") if item.rows_read is None else count(item.rows_read),
        ]
        for item in inputs[:MOST_INPUTS]
    ]
    shown = f"{MOST_INPUTS} of {len(inputs):,} inputs are shown. " * (len(inputs) > MOST_INPUTS)
    note = f"{shown}manifest.json lists every input with its whole hash."
    return Table("Inputs", ["Source", "Holds", "Status", "SHA-256 begins", "Rows read"], rows, [note])
