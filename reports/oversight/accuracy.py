"""Who was right when people and the model disagreed."""

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import FINAL
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Table, Text, grid, listing
from empath_audit.reports.blocks.omissions import lacking, no_rows, withheld
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.oversight.findings import WHAT_WOULD_DECIDE, undecidable
from empath_audit.reports.referred import referred_only

_QUADRANTS = {
    "both_right": ("Both right", "People and the model agreed, and were right."),
    "contextual_gap": ("Only people right", "Only people were right."),
    "cognitive_correction": ("Only model right", "Only the model was right."),
    "structural_error": ("Both wrong", "Both were wrong. Even the best rule is wrong on some cases."),
}
_RATES = ("selection_rate", "favourable_rate", "accuracy", "fpr", "fnr", "tpr", "tnr", "ppv", "npv", "outcome_coverage")
_VERDICTS = {
    "model_better": "The model was more accurate than people{}.",
    "human_better": "People were more accurate than the model{}.",
    "inconclusive": "The evidence does not show that either was more accurate{}.",
}


def section(evidence: Evidence) -> Section:
    omission = not_compared(evidence, "who was right when people and the model disagreed", "both_right")
    if not omission:
        return Section("who-was-right", "Who was right", _comparison(evidence))
    return Section("who-was-right", "Who was right", [omission, *(own for own in _rates(evidence) if own.rows)])


def not_compared(evidence: Evidence, what: str, metric: str) -> Omission | None:
    """Why `what` is left out, if it is. It rests on this figure of people and the model against the outcome."""
    reasons = {
        "withheld": withheld(what),
        "undefined": no_rows(what, "a human decision, the model's decision and an outcome"),
    }
    figure = evidence.figures.get(metric, "pair")
    if evidence.design.by_model and figure.n and figure.reason:  # there are such rows, but they cannot be weighted
        reasons["undefined"] = Omission(what, figure.reason)
    return lacking(evidence, what, "human", "model", "outcome") or reasons.get(figure.status)


def verdict(evidence: Evidence) -> str:
    if evidence.design.outcomes_pending:
        return "It is too early to say who was more accurate."
    found = evidence.figures.get("accuracy_difference", "pair").verdict
    return _VERDICTS.get(found or "", "").format(evidence.scope("human"))


def _comparison(evidence: Evidence) -> list[Block]:
    figures = evidence.figures
    quadrants = [(label, [figures.get(metric, "pair")]) for metric, (label, _) in _QUADRANTS.items()]
    rates = [
        (evidence.heading(metric), [figures.get(metric, subject) for subject in evidence.deciders])
        for metric in ("accuracy", "fpr", "fnr")
        if figures.has(metric, "model")
    ]
    if referred := evidence.design.automatic:  # the model's own rates are of all cases, most of them easier
        rates = [(evidence.heading("accuracy"), figures.present(["complete_accuracy"], *evidence.deciders))]
    meanings = {metric: meaning for metric, (_, meaning) in _QUADRANTS.items()} | {
        "override_accuracy": "Of the cases where they disagreed, the share where people were right.",
        "accuracy_difference": f"Above 0 favours the model. {verdict(evidence)}",
        "accuracy_difference_min": "If people were right in every disagreement whose outcome is unknown.",
        "accuracy_difference_max": "If the model was right in every one of those.",
        "error_consistency": "0 if their mistakes are unrelated, 1 if they always err on the same cases.",
    }
    compared = [(figure, meanings[figure.metric]) for figure in figures.present(meanings, "pair")]
    chart = Chart(
        "People and the model against the outcome",
        "Every case with both decisions and an outcome, sorted by who got it right, and how often each side erred.",
        "A marker is the figure and its line is the 95% interval. “Only people right” is what following people gains, "
        "and “only model right” is what it loses. An error rate counts only the cases where that error was possible.",
        "Read a sample of the cases that only one side got right. Where both were wrong, look for information "
        "that neither has.",
        [
            interval_panel("Share of cases, by who was right", quadrants),
            interval_panel("Accuracy on the same cases" if referred else "Accuracy and errors", rates),
        ],
        [listing("People against the model", compared), *_rates(evidence)],
    )
    difference = figures.get("accuracy_difference", "pair")
    blocks: list[Block] = [Text(f"{verdict(evidence)} The model's accuracy minus people's is {difference.stated}.")]
    if undecidable(evidence) and not evidence.design.outcomes_pending:
        unknown = "The disagreements whose outcome is unknown could turn the comparison either way."
        blocks.append(Text(f"{unknown} {WHAT_WOULD_DECIDE}", caution=True))
    return [*blocks, *referred_only(evidence), chart]


def _rates(evidence: Evidence) -> list[Table]:
    subjects = [subject for subject in LABELS if subject in evidence.design.deciders]
    if not evidence.design.automatic:
        return [_table(evidence, "Each decision-maker, overall", subjects)]
    apart = {
        "People, on referred cases only": [own for own in subjects if own != "model"],
        "All cases, which cannot be compared with people's": [
            own for own in (FINAL, "model") if own in evidence.subjects
        ],
    }
    return [_table(evidence, caption, own) for caption, own in apart.items() if own]


def _table(evidence: Evidence, caption: str, subjects: list[str]) -> Table:
    figures = evidence.figures
    same = evidence.design.favourable == evidence.design.positive
    glosses = {
        "selection_rate": f"chose {evidence.positive}",
        "favourable_rate": f"chose {evidence.favourable}",
        "fpr": f"wrongly chose {evidence.positive}",
        "fnr": f"wrongly chose {evidence.negative}",
        "tpr": f"rightly chose {evidence.positive}",
        "tnr": f"rightly chose {evidence.negative}",
        "ppv": f"right when choosing {evidence.positive}",
        "npv": f"right when choosing {evidence.negative}",
    }
    rows = [
        (
            DEFINITIONS[metric].title + (f": {glosses[metric]}" if metric in glosses else ""),
            [figures.get(metric, subject) for subject in subjects],
        )
        for metric in _RATES
        if figures.present([metric], *subjects) and not (same and metric == "favourable_rate")
    ]
    return grid(caption, ["Figure", *(LABELS[subject] for subject in subjects)], rows)
