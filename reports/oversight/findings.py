"""Findings on people against the model."""

from dataclasses import replace

from empath_audit.prose import capital, listed, measure
from empath_audit.reports.disparities import people
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding, Severity
from empath_audit.reports.referred import on_referred

EQUAL_ACCURACY = 0.02  # "about equally accurate" needs an interval within this of 0
MATERIAL_LEAN = 0.03
MATERIAL_DIVERGENCE = 0.01  # in nats: about what shares of 50%, 54% and 57% give
SAME_ROWS = 0.95  # overall rates are compared only if this share of rows has both decisions

_NEITHER = "Do not claim that either is better."
WHAT_WOULD_DECIDE = (
    "More rows of this kind will not decide it. Outcomes for a random sample of the cases where people and the model "
    "disagreed would: follow those cases up, or let the model's decision stand in a random share of them."
)


def find(evidence: Evidence) -> list[Finding]:
    if not evidence.paired:
        return on_referred(evidence, [_alone(evidence)])
    if evidence.figures.get("accuracy_difference", "pair").known:
        return on_referred(evidence, [_accuracy(evidence), _lean(evidence), _amplifying(evidence)])
    return on_referred(evidence, [_agreement(evidence), _lean(evidence)])


def undecidable(evidence: Evidence) -> bool:
    """Whether the unknown outcomes alone, however many rows there were, leave open who is more accurate."""
    get = evidence.figures.get
    least, most = (get(f"accuracy_difference_{end}", "pair").point for end in ("min", "max"))
    return get("accuracy_difference", "pair").verdict == "inconclusive" and least <= 0 <= most and least < most


def _accuracy(evidence: Evidence) -> Finding:
    difference = evidence.figures.get("accuracy_difference", "pair")
    severity: Severity = "undecided"
    title = "It is not clear whether people or the model are more accurate"
    action = longer = f"{_NEITHER} Audit a longer period, so that more disagreements have an outcome."
    if difference.verdict == "model_better":
        severity, title = "note" if _about_equal(evidence) else "warning", "The model was right more often than people"
        action = "Review a sample of the cases where people differed and were wrong, and ask what they relied on."
    elif difference.verdict == "human_better":
        severity, title = "note", "People were right more often than the model"
        action = "Keep human review, and read a sample of the cases that only people got right."
        action = "Read a sample of the cases that only people got right." if evidence.design.labellers else action
    elif undecidable(evidence):
        title, action = "This log cannot show whether people or the model are more accurate", WHAT_WOULD_DECIDE
    elif _about_equal(evidence):
        severity, title = "clear", "People and the model were about equally accurate"
        action = "Equal totals can hide different errors: compare the two kinds of error, and the groups."
    net = max(difference.low, -difference.high) * (difference.n or 0) if difference.verdict != "inconclusive" else 0
    step = _NEITHER if action == longer else action
    finding = Finding(severity, title, _who_was_right(evidence), action, "who-was-right", step=step).on(difference)
    return replace(finding, affected=people(evidence, "pair", net))


def _who_was_right(evidence: Evidence) -> str:
    get = evidence.figures.get
    difference, right = get("accuracy_difference", "pair"), get("override_accuracy", "pair")
    least, most = get("accuracy_difference_min", "pair"), get("accuracy_difference_max", "pair")
    if least.known and most.known:
        return (
            f"Depending on the outcomes that are not known, the model's accuracy minus people's lies between "
            f"{least.stated} and {most.stated}. Where the outcome is known it is {difference.stated}."
        )
    sentence = f"The model's accuracy minus people's is {difference.stated}."
    if not right.known:
        return sentence + " They never disagreed on a case with an outcome." * (right.n == 0)
    neither = "; in the rest, the model or neither was" * (len(evidence.design.classes) > 2)
    return f"When people and the model disagreed, people were right in {right.stated} of cases{neither}. {sentence}"


def _about_equal(evidence: Evidence) -> bool:
    """Where errors are rare, a point or two could be most of them, so the margin shrinks with the error rate."""
    get = evidence.figures.get
    difference = get("accuracy_difference", "pair")
    margin = min(EQUAL_ACCURACY, (1 - get("complete_accuracy", "human").point) / 5)
    return evidence.results.selection is None and -margin < difference.low and difference.high < margin


def _agreement(evidence: Evidence) -> Finding | None:
    agreement = evidence.figures.get("agreement", "pair")
    if "withheld" in (agreement.status, evidence.figures.get("accuracy_difference", "pair").status):
        return Finding(
            "undecided",
            "The comparison of people with the model is withheld",
            "Figures on who was right, or on how often they agreed, would reveal small counts.",
            "Do not read this as a pass. The version for a regulator holds every figure.",
            "agreement",
            topic="comparison_withheld",
            shared=True,
        )
    if evidence.design.labelled and not agreement.known:  # the finding on the sample says why
        return None
    if evidence.design.labellers and not evidence.design.has_outcome:
        kappa = evidence.figures.get("kappa", "pair")
        beyond = f" Beyond chance, that is a kappa of {kappa.stated}." * kappa.known
        return _against_labels(agreement, beyond)
    if agreement.status == "undefined":
        return Finding(
            "undecided",
            "People and the model could not be compared",
            "No row holds both a human decision and the model's.",
            "Check that both columns are filled in for the same cases.",
            "agreement",
            topic="not_comparable",
            step="Record both decisions for the same cases.",
        )
    return Finding(
        "note",
        "Agreement can be measured, but not who was right",
        f"People and the model agreed in {agreement.stated} of cases. No case has both decisions and an outcome.",
        f"Add outcomes, even for a random sample, as {evidence.setting('outcome')}.",
        "agreement",
        step="Record outcomes, even for a random sample.",
    ).on(agreement)


def _against_labels(matched: Figure, more: str = "") -> Finding:
    return Finding(
        "note",
        "How often the model matches the labels",
        f"The model's decision matches the label in an estimated {matched.stated} of all cases.{more}",
        "One total can hide that the errors run one way: compare the two kinds of disagreement.",
        "agreement" if matched.subject == "pair" else "who-was-right",
        shared=True,
    ).on(matched)


def _lean(evidence: Evidence) -> Finding | None:
    """Whether one of them wrongly withholds the favourable decision clearly more often than the other."""
    get, harmful = evidence.figures.get, evidence.harmful_error
    same_rows = (get("agreement", "pair").n or 0) >= SAME_ROWS * evidence.results.judgements
    if harmful is None or evidence.design.automatic or not same_rows:
        return None
    worse, better = sorted((get(harmful, subject) for subject in evidence.deciders), key=lambda rate: -rate.point)
    if not (worse.low > better.high and worse.point - better.point >= MATERIAL_LEAN):
        return None
    who, other = NAMES[worse.subject], NAMES[better.subject]
    opposite = "fpr" if harmful == "fnr" else "fnr"
    ours, theirs = get(opposite, worse.subject), get(opposite, better.subject)
    trade = (
        f" The rate of wrongly choosing {evidence.favourable} is {ours.text} for {who} and {theirs.text} for {other}."
    )
    return Finding(
        "warning",
        f"{capital(who)} wrongly chose {evidence.unfavourable} more often than {other}"
        + ", where the outcome is known" * worse.observed_only,
        f"Of the {evidence.among(harmful)}, {who} chose {evidence.unfavourable} in {worse.stated}, "
        f"and {other} in {better.stated}.{trade if ours.known and theirs.known else ''}",
        "Decide which of the two errors costs more, and set people's guidance and the model's threshold to match.",
        "who-was-right",
        affected=people(evidence, worse.subject, (worse.low - better.high) * (worse.n or 0)),
        shared=True,
    ).on(worse)


def _amplifying(evidence: Evidence) -> Finding | None:
    """The best possible rule chooses the commoner class too often, so a lean counts only if it costs accuracy."""
    divergence, difference = (
        evidence.figures.get(own, "pair") for own in ("empathic_divergence", "accuracy_difference")
    )
    costly = difference.verdict == "human_better"
    may_cost = difference.point <= 0 and evidence.results.selection is None
    if not (divergence.verdict == "amplifying" and divergence.low >= MATERIAL_DIVERGENCE and (costly or may_cost)):
        return None
    return Finding(
        "warning" if costly else "note",
        "The model leans the way people lean, and further",
        f"Empathic Divergence is {divergence.stated}: the model's mix of decisions is further from the outcomes than "
        f"people's, in the same direction. The model's accuracy minus people's is {difference.stated}.",
        "Check that the model's threshold is the one that you intend. This figure does not show why it leans.",
        "ratings" if evidence.design.ratings else "empathy",
        affected=people(evidence, "pair", -difference.high * (difference.n or 0)),
        shared=True,
    ).on(divergence)


def _alone(evidence: Evidence) -> Finding | None:
    """The headline figure of a log that has one decision-maker, or only a score."""
    if evidence.design.labelled:
        accuracy = evidence.figures.get("accuracy", "model")
        return _against_labels(accuracy) if accuracy.known else None
    for metric in ("accuracy", "auc", "selection_rate"):
        for subject in ("human", "model"):
            figure = evidence.figures.get(metric, subject)
            if not figure.known:
                continue
            who = capital(NAMES[subject])
            sentence = {
                "accuracy": f"{who} decided correctly in {figure.stated} of cases.",
                "auc": f"The score ranks cases with an AUC of {figure.stated}; a coin gives {measure(0.5, 'number')}.",
                "selection_rate": f"{who} chose {evidence.positive} in {figure.stated} of cases.",
            }[metric]
            lacking = [evidence.setting(role) for role in ("human", "model") if role not in evidence.deciders]
            action = f"To compare people with the model, map {listed(lacking)}."
            title = "People and the model were not compared"
            section = "ranking" if metric == "auc" else "who-was-right"
            return Finding("note", title, sentence, action, section, topic="one_decider").on(figure)
    return None
