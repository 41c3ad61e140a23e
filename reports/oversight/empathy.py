"""Empathic Divergence beside the accuracy difference, and the Empathy Index beside its four inputs."""

from empath_audit.reports.blocks import Block, Chart, Section, Text, grid, listing
from empath_audit.reports.blocks.omissions import lacking
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.oversight.accuracy import not_compared, verdict
from empath_audit.reports.oversight.findings import MATERIAL_DIVERGENCE
from empath_audit.reports.referred import referred_only

_ALIGNMENT = "“Empathy” here means statistical alignment between the model, people and outcomes, and no more."
_READINGS = {
    "corrective": "Corrective: the model's mix of decisions is closer to the outcomes than people's is.",
    "amplifying": "Amplifying: the model's mix of decisions is off to the same side as people's, and further.",
    "opposing": "Opposing: the model leans the other way from people. It may still be closer to the outcomes: compare "
    "the two distances from the outcomes.",
    "model_skew": "Model skew: the model's mix of decisions is off, and not clearly to either side of people's.",
    "inconclusive": "Inconclusive: the interval includes 0, as it also would for a perfect model or one that copies "
    "people.",
}
_NO_FAULT = (
    "That alone shows neither a fault nor a cause: even the best possible rule chooses the commoner class more often "
    "than it is right."
)
_TERMS = {
    "kl_human_model": ("People to model", "How far people's mix of decisions is from the model's. Added."),
    "kl_model_truth": ("Model to outcomes", "How far the model's mix is from the outcomes. Added."),
    "kl_human_truth": ("People to outcomes", "How far people's mix is from the outcomes. Subtracted."),
}


def section(evidence: Evidence) -> Section:
    what, title = "Empathic Divergence and the Empathy Index", "Empathic Divergence and Empathy Index"
    if evidence.design.ratings:  # their divergence is over severity bands, and stands beside those
        what, title = "the Empathy Index", "Empathy Index"
    if omission := not_compared(evidence, what, "accuracy_difference"):
        return Section("empathy", title, [omission])
    if evidence.design.ratings:
        return Section("empathy", title, [Text(_ALIGNMENT), *_index(evidence)])
    divergence = evidence.figures.get("empathic_divergence", "pair")
    reading = _READINGS.get(divergence.verdict or "", divergence.reason or "")
    if divergence.low > 0:
        reading += f" {_NO_FAULT}"
    if max(-divergence.low, divergence.high) < MATERIAL_DIVERGENCE:
        reading = "That is too near 0 to matter."
    if evidence.design.outcomes_pending:
        reading = "It may change as the other outcomes arrive."
    opening = Text(f"{_ALIGNMENT} Empathic Divergence is {divergence.stated}. {reading} {verdict(evidence)}")
    return Section("empathy", title, [opening, *referred_only(evidence), _divergence(evidence), *_index(evidence)])


def _divergence(evidence: Evidence) -> Block:
    get = evidence.figures.get
    divergence, difference = get("empathic_divergence", "pair"), get("accuracy_difference", "pair")
    terms = [(get(metric, "pair"), label, meaning) for metric, (label, meaning) in _TERMS.items()]
    table = listing(
        "Empathic Divergence, its terms and the accuracy difference",
        [
            (divergence, "" if evidence.design.outcomes_pending else _READINGS.get(divergence.verdict or "", "")),
            *((figure, meaning) for figure, _, meaning in terms if divergence.known),
            (difference, f"Above 0 favours the model. {verdict(evidence)}"),
        ],
    )
    if not divergence.known:
        return table
    rows = [("Empathic Divergence", [divergence]), *((label, [figure]) for figure, label, _ in terms)]
    compared = [("Model's accuracy minus people's", [difference])]
    return Chart(
        "Whose mix of decisions is closer to the outcomes",
        "Empathic Divergence compares how often each class was chosen by people, chosen by the model, and right.",
        "A marker is the figure and its line is the 95% interval. "
        "Below 0, the model's mix is nearer the outcomes than people's. The measure sees totals only, so a poor model "
        "can score well and a good one badly. Read it with the accuracy difference.",
        "If either side is far from the outcomes, check that its threshold for deciding is the one that you intend.",
        [
            interval_panel("Divergence and its terms, in nats", rows, (0, "No divergence")),
            interval_panel("Accuracy difference", compared, (0, "Equally accurate")),
        ],
        [table],
    )


def _index(evidence: Evidence) -> list[Block]:
    if omission := lacking(evidence, "the Empathy Index", "groups"):
        return [omission]
    get = evidence.figures.get
    accuracies = [get("complete_accuracy", subject) for subject in evidence.deciders]
    rows = []
    for name in (*evidence.attributes, *evidence.pairs):
        index = get("empathy_index", "pair", name)
        gaps = [get("complete_accuracy_gap", subject, name) for subject in evidence.deciders]
        if name in evidence.attributes or index.known:
            rows.append((name, [index, *accuracies, *gaps]))
    overall = get("empathy_index", "pair")
    summary = f"The Empathy Index is {overall.stated}, the lowest over the single attributes. " if overall.known else ""
    return [
        Text(
            f"{summary}The index is 1 when people and the model are equally accurate and their accuracy varies equally "
            "between groups. Two equally poor decision-makers also score 1, so read it with its four inputs.",
            title="How alike they are in accuracy and evenness",
        ),
        grid(
            "Empathy Index and its four inputs",
            ["Attribute", "Empathy Index", "People's accuracy", "Model's accuracy", "People's gap", "Model's gap"],
            rows,
            "A gap is the highest group accuracy minus the lowest. All use cases with both decisions and an outcome.",
            n=False,
        ),
    ]
