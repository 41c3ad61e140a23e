"""What people would give, against what the judge reports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from math import hypot

from empath_audit.analyses.corrected.counting import Labelling
from empath_audit.analyses.corrected.refusals import NOT_AT_RANDOM, TOO_FEW, UNEVEN
from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import counted, measure, quoted, share, uncapital
from empath_audit.reports.corrected.measures import Measure, measures
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding, Severity, rank
from empath_audit.reports.picture import picture
from empath_audit.stats.intervals import ALPHA, normal_quantile
from empath_audit.stats.ppi import MIN_LABELS

SECTION = "corrected"
_MOST = 3
#: With a larger share of cases that the model did not rate, the answer says so.
_UNRATED = 0.02


def find(evidence: Evidence) -> list[Finding]:
    every, labelling = measures(evidence), evidence.detail(Labelling)
    if evidence.design.labelled and not (every or evidence.design.ratings):
        sentence = "The log has more than two classes, and none is named as the one to count."
        action = "Set `positive` to the class whose rate you want."
        step = "Do not take the judge's rates for the true ones."
        return [
            Finding("undecided", "No rate was corrected", sentence, action, SECTION, topic="uncorrected", step=step)
        ]
    if not (known := [own for own in every if own.corrected.known]):
        return [_refused(own) for own in every[:1] if own.corrected.status != "withheld"]
    # A construct has one finding: on its mean, unless its rate at the cut-off is in a worse state.
    each = sorted((_of_bias(own, labelling, len(known)) for own in known), key=lambda own: rank(own.severity))
    by_construct = list({own.construct: own for own in reversed(each)}.values())
    told = [own for own in each if own in by_construct]
    told = [own for own in told if own.severity == "warning"][:_MOST] or told[:1]
    leading = [own for own in known if own.leads]
    return [*told, *_drift(leading, labelling), *_between_groups(evidence, leading)]


def _stretch(comparisons: int) -> float:
    """What an interval's arms are multiplied by, so that among so many one misses no more often than one alone."""
    return normal_quantile(ALPHA / comparisons) / normal_quantile()


def is_off_zero(figure: Figure, comparisons: int = 1) -> bool:
    arm = figure.point - figure.low if figure.point > 0 else figure.high - figure.point
    return abs(figure.point) > arm * _stretch(comparisons)


def _refused(own: Measure) -> Finding:
    figure = own.corrected
    labels, reason = figure.n or 0, figure.reason or "No case has a rating of it."
    if reason == NOT_AT_RANDOM:
        action = "If they were drawn within each decision, set `labelled: by_model`. If by hand, label a random sample."
    elif reason == TOO_FEW:
        action = f"Label at least {counted(MIN_LABELS - labels, 'more case')}, drawn by chance."
    else:
        action = "Label more cases of the model's rarest decision, drawn by chance."
    finding = Finding(
        "warning" if reason == NOT_AT_RANDOM else "undecided",
        f"The labels cannot tell {own.name}",
        f"With {counted(labels, 'label')}, {own.name} was not corrected. {reason}",
        action,
        SECTION,
        topic="uncorrected",
        answer=f"It cannot be told: {uncapital(reason).rstrip('.')}",
        step="Do not take the judge's figure for the true one.",
    )
    return replace(finding, construct=own.key)


def _of_bias(own: Measure, labelling: Labelling, comparisons: int) -> Finding:
    corrected, bias, unit = own.corrected, own.bias, own.corrected.unit
    rated, unrated = labelling.rated.get(own.key, 0), labelling.unrated.get(own.key, 0)
    uneven, partial = UNEVEN.partition("{")[0] in (corrected.reason or ""), unrated > _UNRATED * (rated + unrated)
    off, way = is_off_zero(bias, comparisons), "overstates" if bias.point > 0 else "understates"
    quote = "Quote the corrected figure with its interval, and not the judge's."
    severity: Severity
    if off and abs(bias.point) >= own.material:
        severity, title, action = "warning", f"The judge {way} {own.name}", quote + _plan(own)
    elif max(-bias.low, bias.high) < own.material and not (uneven or partial):
        severity, title = "clear", f"The judge gives {own.name} closely"
        action = "Keep labelling a sample: errors that cancel now may not later."
    elif off:
        severity, title, action = "note", f"The judge {way} {own.name}, probably by little", quote
    else:
        severity, title, action = "undecided", f"The labels do not show whether the judge gets {own.name} right", quote
        action += _plan(own)
    reported = measure(own.reported(), unit)
    sentence = (
        f"For {own.name}, the judge reports {reported} where {own.source} would give about {corrected.stated}, "
        f"going by {counted(corrected.n or 0, 'label')}. Its bias is {bias.stated}. {corrected.reason or ''}"
    )
    answer = f"About {corrected.text} ({corrected.interval}) for {own.name}, where the judge reports {reported}"
    answer += f"; this leaves out the {share(unrated, rated + unrated)} of cases that it did not rate" * partial
    answer += "; the labels are unevenly spread, so this may not hold for all cases" * uneven
    finding = Finding(severity, title, sentence.strip(), action, SECTION, answer=answer, shared=True)
    return replace(finding.on(corrected), picture=own.picture)


def _plan(own: Measure) -> str:
    needed = own.get("labels_needed")
    if not (own.leads and needed.point > 0):
        return ""
    return f" {(needed.reason or '').rstrip('.')}, label about {counted(int(needed.point), 'more case')}."


def _drift(leading: Sequence[Measure], labelling: Labelling) -> Iterator[Finding]:
    changes = [(own, own.get("judge_bias_change")) for own in leading]
    moved = [(own, it) for own, it in changes if is_off_zero(it, len(changes)) and abs(it.point) >= own.material]
    for own, change in moved[:1]:
        way = "rose" if change.point > 0 else "fell"
        yield Finding(
            "warning",
            f"The judge's bias {way} during the period",
            f"For {own.name}, the judge's bias from {labelling.second_half} on differs from that before by "
            f"{change.stated}. So a trend in the judge's own figure is not the true trend.",
            "Find out whether the judge, its prompt, the cases or the labellers changed.",
            SECTION,
            question="drift",
            answer=f"Its bias {way} between the first half of the cases and the second",
            picture=picture("Later half minus earlier half", [("Bias", change)]),
            shared=True,
        ).on(change)


def _between_groups(evidence: Evidence, leading: Sequence[Measure]) -> Iterator[Finding]:
    """The widest material gap in bias that chance does not explain, among all that were looked at."""
    pairs = [
        (own, high, low)
        for own in leading
        for attribute in evidence.design.attributes
        for high, low in permutations(_known_biases(own, attribute.name), 2)
        if high.point > low.point
    ]
    apart = [
        (own, high, low)
        for own, high, low in pairs
        if high.point - low.point
        > max(own.material, _stretch(len(pairs)) * hypot(high.point - high.low, low.high - low.point))
    ]
    for own, high, low in sorted(apart, key=lambda pair: pair[2].point - pair[1].point)[:1]:
        finding = Finding(
            "warning",
            f"The judge's bias differs by {high.attribute}",
            f"For {own.name}, the judge's bias is {high.stated} for {high.attribute} {quoted(high.group or '')}, and "
            f"{low.stated} for {quoted(low.group or '')}. So its own figures misstate the gap between them.",
            "Compare groups by their corrected figures, and not by the judge's.",
            SECTION,
            topic="bias_by_group",
            question="errs",
            picture=picture("The judge's bias", [(one.group or "", one) for one in (high, low)]),
            shared=True,
        )
        yield finding.on(max(high, low, key=lambda one: abs(one.point)))


def _known_biases(own: Measure, attribute: str) -> list[Figure]:
    groups = own.figures.rows("judge_bias", "pair", attribute).drop_nulls("value")["group"]
    return [own.get("judge_bias", attribute, group) for group in groups if group != UNKNOWN]
