"""Whom the evidence covers: everyone in the log, and the cases behind each table."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from empath_audit.metrics.design import FINAL, STAGE_PREFIX
from empath_audit.prose import capital, counted, listed
from empath_audit.reports.blocks import Block, Cell, Omission, Table, count, with_tables, words
from empath_audit.reports.blocks.omissions import lacking
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.fairness.section import LARGEST
from empath_audit.reports.figures import Figure

#: Rates whose denominator is every decision of their subject.
_OF_ALL = ("favourable_rate", "selection_rate", "outcome_coverage")
#: Figures that are drawn from the cases of another subject than their own.
_DRAWN_AS = {"referred_favourable_rate": "pair", "complete_accuracy": "pair", "review_effect": FINAL}


def _decided(evidence: Evidence, subject: str, attribute: str | None = None, group: str | None = None) -> Figure | None:
    metric = next((name for name in _OF_ALL if evidence.figures.has(name, subject)), None)
    return evidence.figures.get(metric, subject, attribute, group) if metric else None


def _size(evidence: Evidence, subject: str) -> int | None:
    return figure.n if (figure := _decided(evidence, subject)) else None


def _unit(evidence: Evidence, subject: str) -> str:
    """The model's figures count each case once, and the others each judgement."""
    results = evidence.results
    unit = "judgement" if subject != "model" and results.cases < results.judgements else "case"
    return f"sampled {unit}" if evidence.design.weighted else unit


def volume(evidence: Evidence) -> str:
    if evidence.results.whole:
        people = counted(evidence.results.cases, "text")
        return f"{volume(evidence.whole)} The findings rest only on the {people} that people wrote."
    content, results, design = evidence.content, evidence.results, evidence.design
    if not results.judgements:
        return "This export holds no decisions, so it shows nothing about the system in use."
    first, last = content.first_day, content.last_day
    days = "" if not first else f", made on {first}" if first == last else f", made between {first} and {last}"
    size = counted(results.judgements, "logged case" if design.stages else "logged decision")
    if design.stages:
        days = days.replace("made", "decided")
    if results.cases < results.judgements:
        size = f"{counted(results.judgements, 'logged decision')} about {counted(results.cases, 'case')}"
    sampled = " They are a weighted sample, so the system decided on more." * design.weighted
    parts = [
        f"{NAMES[subject]} {'made' if _unit(evidence, subject).endswith('judgement') else 'decided'} "
        f"{counted(n, _unit(evidence, subject))}"
        for subject in _deciders(evidence)
        if subject != FINAL and (n := _size(evidence, subject)) is not None
    ]
    sizes = {_size(evidence, subject) for subject in _deciders(evidence)}
    apart = f" {capital(listed(parts))}." if parts and _differ(evidence) and sizes != {results.judgements} else ""
    filtered = content.accounting.rows.filtered
    left_out = f" No figure covers {counted(filtered, 'further row')}, filtered out of the log." if filtered else ""
    return f"The evidence rests on {size}{days}.{sampled}{apart}{left_out}"


def _deciders(evidence: Evidence) -> list[str]:
    """Those who saw the most cases come first. Of a funnel's stages, only the model's."""
    stages = [stage.subject for stage in evidence.design.stages if stage.by == "model"]
    return [FINAL] * bool(evidence.design.stages) + stages + evidence.deciders[::-1]


def _differ(evidence: Evidence) -> bool:
    """Whether some figures leave out cases that others cover."""
    design, results = evidence.design, evidence.results
    sizes = {_size(evidence, subject) for subject in evidence.subjects} - {None}
    return bool(design.stages or design.automatic or sizes - {results.judgements} or results.cases < results.judgements)


def groups(evidence: Evidence) -> list[Block]:
    """Each group's cases in the whole log, and how many of them each party decided."""
    evidence, what = evidence.whole, "the number of decisions about each group"
    if omission := lacking(evidence, what, "groups"):
        return [omission]
    accounting, results = evidence.content.accounting, evidence.results
    subjects = [own for own in _deciders(evidence) if _decided(evidence, own)]
    totals = set(accounting.by_group.group_by("attribute").agg(pl.sum("accepted"))["accepted"])
    # A row may hold several judgements or a part of one, and a public version has no such counts.
    whole = results.cases if totals == {results.cases} else None
    if whole is None and not subjects:
        return [Omission(what, "No rate by group was computed.")]
    logged = {
        (name, group): n for name, group, n in accounting.by_group.select("attribute", "group", "accepted").rows()
    }

    def sizes(attribute: str | None = None, group: str | None = None) -> list[Cell]:
        own = [count(logged.get((attribute, group), 0) if attribute else whole)] * (whole is not None)
        figures = filter(None, (_decided(evidence, subject, attribute, group) for subject in subjects))
        return own + [count(None if figure.status == "withheld" else figure.n or 0) for figure in figures]

    rows, notes = [[words("Everyone"), words(""), *sizes()]], [_whose(evidence, whole is not None)]
    for name in evidence.attributes:
        shown, cut = evidence.figures.shown(name, LARGEST)
        own = [[words(name), words(group), *sizes(name, group)] for group in shown]
        rows += sorted(own, key=lambda row: -(row[2].digits or 0))
        notes += cut
    columns = [f"All {_unit(evidence, 'model')}s"] * (whole is not None) + [_column(evidence, own) for own in subjects]
    return [Table("Groups in the log", ["Attribute", "Group", *columns], rows, notes)]


def _column(evidence: Evidence, subject: str) -> str:
    if subject == FINAL:
        return "Entered the first stage"
    return f"{'Judgements' if _unit(evidence, subject).endswith('judgement') else 'Decided'} by {NAMES[subject]}"


def _whose(evidence: Evidence, whole: bool) -> str:
    first = (
        "The first count covers every usable case in the log, whether or not a person saw it."
        if whole
        else "Each column covers all the usable cases that its party decided, whoever else saw them."
    )
    if filtered := evidence.content.accounting.rows.filtered:
        first += f" Rows that were filtered out of the log are not counted: {filtered:,}."
    return first + " These are counts of the sample, not of all who were affected." * evidence.design.weighted


def with_coverage(evidence: Evidence, blocks: Sequence[Block]) -> list[Block]:
    """Where the parties did not all decide the same cases, each table says whose it is drawn from."""
    if not _differ(evidence):
        return list(blocks)

    def noted(table: Table) -> Table:
        figures = [cell.figure for row in table.rows for cell in row if cell.figure]
        subjects = (_DRAWN_AS.get(own.metric, own.subject) for own in figures)
        drawn = dict(filter(None, (_drawn_from(evidence, subject) for subject in dict.fromkeys(subjects))))
        if not drawn:
            return table
        parts = [f"for {who}, {cases}" for who, cases in drawn.items()]
        said = next(iter(drawn.values())) if len(set(drawn.values())) == 1 else "; ".join(parts)
        return replace(table, notes=[*table.notes, f"Drawn from: {said}."])

    return [with_tables(own, noted) for own in blocks]


def _drawn_from(evidence: Evidence, subject: str) -> tuple[str, str] | None:
    if subject.startswith(STAGE_PREFIX):
        return "a stage", "the cases that reached that stage and were decided there"
    if subject not in (*evidence.subjects, "pair"):
        return None
    n = evidence.figures.get("agreement", "pair").n if subject == "pair" else _size(evidence, subject)
    unit = _unit(evidence, subject)
    size = f"the {unit}s" if n is None else f"the {counted(n, unit)}"
    if evidence.design.automatic and subject in ("human", "pair"):
        return "people", f"{size} on referral to people" if unit.endswith("judgement") else f"{size} referred to people"
    if subject == "pair":
        return "comparisons", f"{size} with a decision by both people and the model"
    if subject == FINAL:
        return NAMES[FINAL], f"{size} {'that entered the first stage' if evidence.design.stages else 'with a decision'}"
    return NAMES[subject], f"{size} {'made' if unit.endswith('judgement') else 'decided'} by {NAMES[subject]}"
