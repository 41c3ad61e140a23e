"""Findings on when people err and how much they vary. Each needs a whole interval beyond a size that matters."""

from empath_audit.analyses.traces.case_mix import CaseMix
from empath_audit.prose import listed, quoted
from empath_audit.reports.disparities import people
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.referred import on_referred
from empath_audit.reports.traces.section import TRACES, Trace, departures

MATERIAL_SPREAD = 0.01
MATERIAL_OVERCONFIDENCE = 0.05
MATERIAL_LENIENCY = 0.05
LOW_ALPHA = 0.667  # below this, Krippendorff advises against relying on the judgements

_ALIGN = "Have reviewers decide the same few cases, discuss where they differ, and tighten the guidance."


def find(evidence: Evidence) -> list[Finding]:
    return on_referred(evidence, [_when(evidence), _overconfidence(evidence), _variation(evidence)])


def _variation(evidence: Evidence) -> Finding | None:
    """One finding for both figures. A steady difference between reviewers says more than that they disagree."""
    leniency = _leniency(evidence)
    return leniency if leniency and leniency.severity == "warning" else _alpha(evidence) or leniency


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
    did = (
        "were wrong"
        if subject == "human"
        else f"{'differed from' if evidence.design.labellers else 'overrode'} the model"
    )
    sentence = (
        f"By {trace.title}, people {did} in {most.text} of decisions at {quoted(bands[0])} and {least.text} at "
        f"{quoted(bands[1])}, a difference of {spread.stated}."
    )
    harder = _harder(evidence, trace, spread)
    if there.known and here.known:
        sentence += f" On the same cases the model was wrong in {there.text} and {here.text}"
        sentence += ", so those cases may be harder." if harder else "."
    traces = listed([own.title for own, _ in clear])
    sentence += " One of these traces may explain the rest." * (len(clear) > 1)
    return Finding(
        "warning" if subject == "human" and not harder else "note",
        f"People's {'errors' if subject == 'human' else departures(evidence)} vary with {traces}",
        sentence,
        "This is an association. Check who works then and on which cases, before changing targets or shifts.",
        "traces",
        affected=people(evidence, subject, spread.low * (most.n or 0)),
        shared=True,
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
    human, model = (evidence.figures.get("overconfidence", subject) for subject in ("human", "model"))
    if not (human.status == "ok" and human.low > MATERIAL_OVERCONFIDENCE):
        return None
    return Finding(
        "note",
        "People were surer than their results warrant",
        f"People's confidence exceeded their accuracy by {human.stated}."
        + f" For the model, that figure is {model.stated}." * (model.known and not evidence.design.automatic),
        "Show reviewers how their past decisions turned out, and do not skip checks because someone is sure.",
        "traces",
        shared=True,
    ).on(human)


def _alpha(evidence: Evidence) -> Finding | None:
    alpha = evidence.figures.get("krippendorff_alpha", "human")
    if not (alpha.status == "ok" and alpha.high < LOW_ALPHA):
        return None
    sentence = f"Between people who judged the same case, Krippendorff's alpha is {alpha.stated}; 1 is full agreement."
    return Finding(
        "warning", "Reviewers often decide the same case differently", sentence, _ALIGN, "traces", shared=True
    ).on(alpha)


def _leniency(evidence: Evidence) -> Finding | None:
    """Only a comparison of like cases can put a difference in rates down to the reviewers."""
    spread, mix = evidence.figures.get("leniency_spread", "human"), evidence.detail(CaseMix)
    if not spread.low > MATERIAL_LENIENCY:
        return None
    sentence = f"Reviewers' rates of choosing {evidence.favourable} have a standard deviation of {spread.stated}"
    if mix.allowed_for:
        sentence += f", after allowing for {listed(mix.allowed_for)}. Their cases could still differ in other ways."
    elif mix.within_cases > MATERIAL_LENIENCY / 2:
        sentence += ". They differ on the very same cases too."
    else:
        sentence += ". Their cases may differ, and that alone could be why."
        action = "List what describes a case under `factors`, `strata` or `features`, and audit again."
        return Finding(
            "note", "Reviewers' rates differ", sentence, action, "traces", step="Compare reviewers on like cases."
        ).on(spread)
    # Half the mean distance from the average, if that is normal: the share of decisions lost to a stricter reviewer.
    affected = people(evidence, "human", 0.4 * spread.low * (spread.n or 0))
    title = "The decision depends on who reviews the case"
    return Finding("warning", title, sentence, _ALIGN, "traces", affected=affected, shared=True).on(spread)
