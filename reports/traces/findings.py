"""Findings on when people err and how much they vary. Each needs a whole interval beyond a size that matters."""

from empath_audit.prose import listed, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.traces.section import TRACES, Trace

MATERIAL_SPREAD = 0.01
MATERIAL_OVERCONFIDENCE = 0.05
MATERIAL_LENIENCY = 0.05
LOW_ALPHA = 0.667  # below this, Krippendorff advises against relying on the judgements


def find(evidence: Evidence) -> list[Finding | None]:
    return [_when(evidence), _overconfidence(evidence), _alpha(evidence) or _leniency(evidence)]


def _when(evidence: Evidence) -> Finding | None:
    """One finding for all traces, since they run together. More errors when slow or unsure are to be expected."""
    figures = evidence.figures
    rate, subject = ("error_rate", "human") if evidence.design.has_outcome else ("override_rate", "pair")
    spreads = [(trace, figures.get(f"{rate}_spread", subject, trace.attribute)) for trace in TRACES]
    clear = [(trace, own) for trace, own in spreads if own.low > MATERIAL_SPREAD and _unexpected(evidence, trace, own)]
    if not clear:
        return None
    trace, spread = max(clear, key=lambda pair: (not _harder(evidence, *pair), pair[1].point))
    bands = [spread.high_group or "", spread.low_group or ""]
    most, least = figures.by_group(rate, subject, trace.attribute, bands)
    there, here = figures.by_group("error_rate", "model", trace.attribute, bands)
    did = "were wrong" if subject == "human" else "overrode the model"
    sentence = (
        f"By {trace.title}, people {did} in {most.text} of decisions at {quoted(bands[0])} and {least.text} at "
        f"{quoted(bands[1])}, a difference of {spread.stated}."
    )
    harder = _harder(evidence, trace, spread)
    if there.known and here.known:
        sentence += f" On the same cases the model was wrong in {there.text} and {here.text}"
        sentence += ", so those cases look harder." if harder else "."
    traces = listed([own.title for own, _ in clear])
    sentence += " These traces run together, so one may explain the rest." * (len(clear) > 1)
    return Finding(
        "warning" if subject == "human" and not harder else "note",
        f"People's {'errors' if subject == 'human' else 'overrides'} vary with {traces}",
        sentence,
        "This is an association. Check who works then and on which cases, before changing targets or shifts.",
        "traces",
    ).on(spread)


def _harder(evidence: Evidence, trace: Trace, spread: Figure) -> bool:
    """Whether the model's errors differ at least half as much between the same two bands."""
    bands = [spread.high_group or "", spread.low_group or ""]
    there, here = evidence.figures.by_group("error_rate", "model", trace.attribute, bands)
    return there.point - here.point >= spread.point / 2


def _unexpected(evidence: Evidence, trace: Trace, spread: Figure) -> bool:
    if trace.column in ("hour", "day_position"):
        return True
    bands = evidence.figures.sizes(trace.attribute)["group"].to_list()
    rises = bands.index(spread.high_group) > bands.index(spread.low_group)
    return rises == (trace.column == "confidence")


def _overconfidence(evidence: Evidence) -> Finding | None:
    people, model = (evidence.figures.get("overconfidence", subject) for subject in ("human", "model"))
    if not (people.status == "ok" and people.low > MATERIAL_OVERCONFIDENCE):
        return None
    return Finding(
        "note",
        "People were surer than their results warrant",
        f"People's confidence exceeded their accuracy by {people.stated}."
        + f" For the model, that figure is {model.stated}." * model.known,
        "Show reviewers how their past decisions turned out, and do not skip checks because someone is sure.",
        "traces",
    ).on(people)


def _alpha(evidence: Evidence) -> Finding | None:
    alpha = evidence.figures.get("krippendorff_alpha", "human")
    if not (alpha.status == "ok" and alpha.high < LOW_ALPHA):
        return None
    sentence = f"Between people who judged the same case, Krippendorff's alpha is {alpha.stated}; 1 is full agreement."
    return _uneven(alpha, sentence)


def _leniency(evidence: Evidence) -> Finding | None:
    spread = evidence.figures.get("leniency_spread", "human")
    if not spread.low > MATERIAL_LENIENCY:
        return None
    sentence = (
        f"On like cases, reviewers' rates of choosing {evidence.favourable} have a standard deviation of "
        f"{spread.stated}."
    )
    return _uneven(spread, sentence)


def _uneven(figure: Figure, sentence: str) -> Finding:
    action = "Have reviewers decide the same few cases, discuss where they differ, and tighten the guidance."
    return Finding("warning", "The decision depends on who reviews the case", sentence, action, "traces").on(figure)
