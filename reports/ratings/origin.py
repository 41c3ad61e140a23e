"""Keeps claims on the texts that people wrote. Agreement on a model's own portrayals is no evidence about people."""

from collections.abc import Iterator
from dataclasses import replace

from empath_audit.analyses.by_texts import POOLED
from empath_audit.metrics.design_ratings import GENERATION, TEXTS
from empath_audit.prose import counted, listed, quoted
from empath_audit.reports.blocks import Block, Chart, Section, Table, Text, grid
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.ratings.constructs import in_full, rated, versus

_NO_EVIDENCE = "Agreement on a model's own portrayals is no evidence about people."
_PEOPLE = "This is on the texts that people wrote."
_POOLED = "This includes texts that a model wrote, so it may not hold for people."
_MODEL = "No text here is known to be a person's, so this is no evidence about people."
_COLLECT = "Have the model rate texts that people wrote, and audit those."
#: The table's rows, if the log has them: by metric, the subjects.
_COMPARED = {
    **dict.fromkeys(("weighted_kappa", "icc", "pearson", "mae", "mean_difference"), ("model", "pair", "human")),
    **dict.fromkeys(("tpr", "tnr"), ("model", "human")),
    **dict.fromkeys(("agreement", "corrected_mean", "judge_bias", "alt_test_win_rate"), ("pair",)),
    **dict.fromkeys(("inter_rater_kappa", "krippendorff_alpha", "krippendorff_alpha_interval"), ("human",)),
}
_AMONG_PEOPLE = ("inter_rater_kappa", "krippendorff_alpha", "krippendorff_alpha_interval")


def _scope(evidence: Evidence, section: str) -> str:
    """What to say of a finding or a section, if a model wrote any text."""
    origins = evidence.design.origins
    if "model" not in origins:
        return ""
    return _MODEL if "human" not in origins else _POOLED if section in POOLED else _PEOPLE


def scoped(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    """Each says which texts it is about, and none is a pass unless those are people's."""
    return [*_shortage(evidence), *(_scoped(own, evidence) for own in findings)]


def _scoped(finding: Finding, evidence: Evidence) -> Finding:
    scope = _scope(evidence, finding.section)
    of_log = finding.question == "log" and not (finding.figure and finding.figure.texts)
    if not scope or of_log or finding.metric in GENERATION:
        return finding
    if scope == _PEOPLE and evidence.content.protected:  # it has no figure to rest on
        return finding
    finding = replace(finding, sentence=f"{finding.sentence} {scope}")
    if scope == _PEOPLE:
        return replace(finding, texts="human" if finding.metric else "")
    answer = f"{finding.answer or finding.title}, {'with' if scope == _POOLED else 'on'} texts that a model wrote"
    return replace(finding, severity="note" if finding.severity == "clear" else finding.severity, answer=answer)


def _shortage(evidence: Evidence) -> Iterator[Finding]:
    scope, cases = _scope(evidence, ""), evidence.results.cases
    if scope == _MODEL:
        title = "No text is known to be written by a person"
        sentence = f"A model wrote every text whose origin the log gives. {_NO_EVIDENCE}"
        yield Finding(
            "warning",
            title,
            sentence,
            _COLLECT,
            "ratings",
            topic="no_human_texts",
            undermines=True,
            question="log",
            shared=True,
        )
    elif scope and not evidence.content.protected and cases < evidence.design.min_group:
        title = "Too few texts were written by people"
        sentence = f"People wrote only {counted(cases, 'text')}, too few to judge the model by. {_NO_EVIDENCE}"
        yield Finding(
            "undecided",
            title,
            sentence,
            _COLLECT,
            "ratings",
            topic="few_human_texts",
            undermines=True,
            question="log",
            shared=True,
        )


def beside(evidence: Evidence, section: Section) -> Section:
    """A public version can show only the figures of all texts together."""
    scope = _scope(evidence, section.key)
    if not (scope and any(isinstance(block, Chart | Table) for block in section.blocks)):
        return section
    scope = _POOLED if scope == _PEOPLE and evidence.content.protected else scope
    said = scope.replace("This ", "This section ", 1)
    return replace(section, blocks=[Text(said, caution=scope != _PEOPLE), *section.blocks])


def comparison(evidence: Evidence) -> Iterator[Block]:
    """The main figures of each part, and of all texts together."""
    if evidence.results.whole is None:
        return
    constructs = rated(evidence.whole)
    shown = in_full(constructs) or constructs[:1]
    some = f" The tables cover {listed([quoted(own.name) for own in shown])}." * (len(shown) < len(constructs))
    yield Text(
        f"{_NO_EVIDENCE} So the findings rest on the {counted(evidence.results.cases, 'text')} that people wrote, of "
        f"{evidence.whole.results.cases:,} in all. A text of unknown origin counts only under all texts.{some} Every "
        "figure of each part is in metrics.csv.",
        title="Who wrote the text",
    )
    for own in shown:
        rows = [
            (
                _label(metric, subject, pooled.title),
                [*(own.figures.get(metric, origin + TEXTS + subject) for origin in ("human", "model")), pooled],
            )
            for metric, subjects in _COMPARED.items()
            for subject in subjects
            if (pooled := own.figures.get(metric, subject)).known
        ]
        columns = ["Figure", "People's texts", "A model's texts", "All texts"]
        yield from [grid(own.titled("Figures by who wrote the text"), columns, rows)] * bool(rows)


def _label(metric: str, subject: str, title: str) -> str:
    return title if metric in _AMONG_PEOPLE or _COMPARED[metric] == ("pair",) else f"{title}: {versus(subject).lower()}"
