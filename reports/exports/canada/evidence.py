"""What the log shows about a question of Canada's questionnaire. It stands beside the answer and never replaces it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from empath_audit.prose import quoted, uncapital
from empath_audit.reports.blocks import Block, Text, grid, words
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.exports import alternatives
from empath_audit.reports.exports.canada.questionnaire import Question
from empath_audit.reports.exports.involvement import pressing, unseen
from empath_audit.reports.exports.parts import REVERSALS, Parts
from empath_audit.reports.fairness.ends import across
from empath_audit.reports.record import coverage

TITLE = "Evidence from the log"


def _note(text: str, *, caution: bool = False) -> list[Block]:
    return [Text(f"{TITLE}, on the question above: {text}", caution)]


def _column(evidence: Evidence, what: str, *roles: str) -> list[Block]:
    columns = dict(evidence.content.columns)
    stages = [quoted(stage.name) for stage in evidence.design.stages if stage.by in roles]
    if found := [columns[role] for role in roles if role in columns]:
        return _note(
            f"the log records {what}, in the column {quoted(found[0])}. That does not show that every row has it."
        )
    if stages:
        return _note(f"the log records {what}, at the stage {stages[0]}. That does not show that every row has it.")
    return _note(f"the audit reads no column for {what}, so it cannot confirm that this is recorded.", caution=True)


def _overall(evidence: Evidence, caption: str, subjects: Sequence[str], *metrics: str) -> list[Block]:
    figures = evidence.figures
    present = [metric for metric in metrics if figures.present([metric], *subjects)]
    rows = [[figures.get(metric, subject) for subject in subjects] for metric in present]
    columns = ["Figure", *(LABELS.get(subject, "Value") for subject in subjects)]
    table = grid(f"{TITLE}: {caption}", columns, [(row[0].title, row) for row in rows])
    return coverage.cautioned(evidence, [table]) if rows else []


def _across_groups(evidence: Evidence, caption: str, remark: str, *metrics: str) -> list[Block]:
    by_people = {stage.subject for stage in evidence.design.stages if stage.by == "human"}
    figures, deciders = evidence.figures, [subject for subject in evidence.subjects if subject not in by_people]
    rows = [
        (f"{name}: {uncapital(row[0].title)}", row)
        for name in evidence.attributes
        for metric in metrics
        if any(figures.has(metric, subject, name) for subject in deciders)
        for row in [[figures.get(metric, subject, name) for subject in deciders]]
    ]
    if not rows:
        return _note(f"the log allows no figure on {caption}.")
    remark += " These are over all cases, and can hide a gap within a stratum." * bool(evidence.design.strata)
    remark += " People's figures are on referred cases only." * evidence.design.automatic
    table = grid(f"{TITLE}: {caption}", ["Figure", *(LABELS[subject] for subject in deciders)], rows, remark, n=False)
    cells = [[words(label), *(across(evidence.design, figures, own) for own in row)] for label, row in rows]
    return coverage.cautioned(evidence, [replace(table, rows=cells)])


def _overrides(evidence: Evidence) -> list[Block]:
    caption = "overrides" + ", on referred cases only" * evidence.design.automatic
    return _overall(evidence, caption, ["pair"], *REVERSALS) or _note(
        "the log holds no decision that both the system and a person made, so it shows no overrides."
    )


def _performance(evidence: Evidence) -> list[Block]:
    caption = "performance in this period" + " (people's on referred cases only)" * evidence.design.automatic
    return _overall(evidence, caption, evidence.subjects, "accuracy", "fpr", "fnr") or _note(
        "the log holds no outcomes, so it can show changes in decisions but not in accuracy."
    )


def _performance_by_group(evidence: Evidence) -> list[Block]:
    remark = "A gap is the highest group's rate less the lowest's. Each group's rate is in metrics.csv."
    return _across_groups(evidence, "performance across groups", remark, "accuracy_gap", "fpr_gap", "tpr_gap")


def _proxies(evidence: Evidence) -> list[Block]:
    remark = "A gap between groups can come from a proxy. The log cannot show which inputs the system uses."
    return _across_groups(evidence, "differences between groups", remark, "selection_rate_gap")


def _bias(evidence: Evidence) -> list[Block]:
    remark = "These measure decisions in use. They cannot show what was done in development."
    blocks = _across_groups(evidence, "bias metrics", remark, "impact_ratio", "adjusted_ratio", "equalized_odds_gap")
    searched = alternatives.sentence(evidence)
    return [*blocks, Text(searched, title=f"{TITLE}: less discriminatory alternatives")] if searched else blocks


_FAIRNESS = "fairness(Design|Implementation)"

#: A question's name, and a word of its title: the same name stands for different questions in different versions.
_TOPICS: tuple[tuple[str, str, Callable[[Evidence], list[Block]]], ...] = (
    ("impact18", "identity", _performance_by_group),
    ("aboutAlgorithm11", "proxies", _proxies),
    (f"{_FAIRNESS}2", "recommendations", lambda evidence: _column(evidence, "the system's output", "model", "score")),
    (f"{_FAIRNESS}(4|15)", "overrides", _overrides),
    (f"{_FAIRNESS}8", "version", lambda evidence: _column(evidence, "the system's version", "model_version")),
    (f"{_FAIRNESS}9", "decision-maker", lambda evidence: _column(evidence, "who decided", "reviewer")),
    (f"{_FAIRNESS}18", "bias", _bias),
    (f"{_FAIRNESS}24", "monitoring", _performance),
)


def beside(question: Question, parts: Parts) -> list[Block]:
    if question.name == "impact30" and "automation" in question.title:  # full or partial
        alone = unseen(parts)
        return _note(uncapital(alone.text), caution=alone.caution)
    for name, word, topic in _TOPICS:
        if re.fullmatch(name, question.name) and word in question.title:
            found = pressing(parts, "fairness") if topic in (_performance_by_group, _proxies, _bias) else []
            headlines = " ".join(f"{own.title}." for own in found)
            return [*topic(parts.evidence), *[Text(f"The log raises this: {headlines}", caution=True)] * bool(found)]
    return []
