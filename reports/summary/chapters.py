"""A short chapter on each question: its findings in full, and the few figures that frame them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from empath_audit.prose import counted, quoted
from empath_audit.reports.blocks import Block, Cell, Points, Table, Text, cell, notes, words
from empath_audit.reports.content import ReportInput
from empath_audit.reports.corrected.measures import measures
from empath_audit.reports.corrected.section import overall
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.questions import ALL_QUESTIONS, Question
from empath_audit.reports.summary.asked import asked, place_of
from empath_audit.reports.summary.page import foremost

#: In all chapters together. The appendix has the others.
MOST_FINDINGS, MOST_WORDS = 10, 1100
MOST_ROWS, MOST_WARNINGS = 6, 4


@dataclass(frozen=True)
class Chapter:
    key: Question
    title: str
    findings: Sequence[Finding]
    further: Sequence[Finding]  # left to the appendix
    blocks: Sequence[Block]


def chapters(evidence: Evidence, findings: Sequence[Finding]) -> list[Chapter]:
    told, questions = _told(findings), asked(evidence.design)
    return [
        Chapter(
            key,
            ALL_QUESTIONS[key],
            [own for own in findings if place_of(own, questions) == key and own in told],
            [own for own in findings if place_of(own, questions) == key and own not in told],
            _BLOCKS[key](evidence) if key in _BLOCKS and (evidence.results.judgements or key == "log") else [],
        )
        for key in questions
    ]


def _told(findings: Sequence[Finding]) -> list[Finding]:
    """Those of the first page, the worst on each question, and then as many as there is room for."""
    leads = {own.question: own for own in reversed(findings)}
    told = list(dict.fromkeys([*foremost(findings), *leads.values()]))
    for finding in (own for own in findings if own not in told):
        length = sum(len(f"{own.title} {own.sentence} {own.action}".split()) for own in (*told, finding))
        if len(told) >= MOST_FINDINGS or length > MOST_WORDS:
            break
        told.append(finding)
    return told


def _fairness(evidence: Evidence) -> list[Block]:
    metrics = {"impact_ratio": "Lowest raw ratio", "adjusted_ratio": "Lowest like for like"}
    metrics = {metric: heading for metric, heading in metrics.items() if metric in evidence.figures.metrics}
    rows = [
        [evidence.figures.get(metric, subject, name) for metric in metrics]
        for name in evidence.attributes
        for subject in evidence.subjects
    ]
    if not (rows := [row for row in rows if any(figure.known for figure in row)]):
        return []
    worst = sorted(rows, key=lambda row: min(figure.high if figure.known else 1 for figure in row))[:MOST_ROWS]
    remarks = ["A ratio is one group's rate of favourable decisions over another's; 1 is parity."]
    remarks += ["Like for like, groups are held against the reference group only."] * ("adjusted_ratio" in metrics)
    remarks += [f"The {len(worst)} lowest of {len(rows)} rows. The appendix has all."] * (len(rows) > len(worst))
    cells = [
        [words(row[0].attribute or ""), words(evidence.label(row[0].subject)), *map(_ratio, row)]
        for row in rows
        if row in worst
    ]
    return [Table("The group that fares worst", ["By", "Decided by", *metrics.values()], cells, remarks)]


def _ratio(figure: Figure) -> Cell:
    whose = [f"{quoted(figure.low_group or '')} to {quoted(figure.high_group or '')}"] * (figure.high < 1)
    whose *= bool(figure.low_group and figure.high_group)
    found = cell(figure, *whose, n=False)
    return found if found.state in ("breach", "small_sample") else replace(found, details=tuple(whose))


def _listed(evidence: Evidence, caption: str, named: Sequence[tuple[str, str, str]]) -> list[Block]:
    """Of each name, metric and subject, those that are known and hold for all cases."""
    rows = [(name, own) for name, *key in named if (own := evidence.figures.get(*key)).known and not own.observed_only]
    cells = [[words(name), cell(figure)] for name, figure in rows]
    return [Table(caption, ["Figure", "Value"], cells, notes(figure for _, figure in rows))] if rows[1:] else []


def _accuracy(evidence: Evidence) -> list[Block]:
    named = [
        ("People and the model agreed", "agreement", "pair"),
        ("Only people were right", "contextual_gap", "pair"),
        ("Only the model was right", "cognitive_correction", "pair"),
        ("Both were wrong", "structural_error", "pair"),
    ]
    return _listed(evidence, f"People and the model{evidence.scope('human') or ' on the same cases'}", named)


def _oversight(evidence: Evidence) -> list[Block]:
    good, bad, scope = evidence.favourable, evidence.unfavourable, evidence.scope("human")
    named = [
        ("Cases that no person saw", "automatic_share", "final"),
        (f"The model's {bad} that people differed from{scope}", "override_to_favourable", "pair"),
        (f"The model's {good} that people differed from{scope}", "override_to_unfavourable", "pair"),
        (f"The model's errors that people made too{scope}", "agreement_when_model_wrong", "pair"),
        ("Very short reviews", "short_review_rate", "human"),
    ]
    return _listed(evidence, "What review does", named)


def _true_rate(evidence: Evidence) -> list[Block]:
    return [overall(evidence, MOST_ROWS)] if any(own.corrected.known for own in measures(evidence)) else []


def _log(evidence: Evidence) -> list[Block]:
    rows = evidence.content.accounting.rows
    fates = {"filtered out": rows.filtered, "repeated": rows.duplicate, "unusable": rows.quarantined}
    aside = "".join(f", {n:,} {fate}" for fate, n in fates.items() if n)
    blocks: list[Block] = []
    if rows.read is not None and rows.accepted is not None:
        blocks.append(Text(f"{counted(rows.read, 'row')} read: {rows.accepted:,} used{aside}."))
    said = warnings(evidence.content)
    more = [f"The appendix has {len(said) - MOST_WARNINGS:,} more."] * (len(said) > MOST_WARNINGS)
    return blocks + [Points("Bear in mind", [("", own) for own in (*said[:MOST_WARNINGS], *more)])] * bool(said)


def warnings(content: ReportInput) -> list[str]:
    return [*content.accounting.warnings, *content.results.caveats]


_BLOCKS: dict[Question, Callable[[Evidence], list[Block]]] = {
    "fairness": _fairness,
    "accuracy": _accuracy,
    "oversight": _oversight,
    "log": _log,
    "true_rate": _true_rate,
}
