"""What the first page says of a model judge where no finding answers the question."""

from collections.abc import Callable
from dataclasses import replace
from math import hypot

from empath_audit.prose import capital, quoted
from empath_audit.reports.corrected.measures import measures
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, read_figures
from empath_audit.reports.picture import picture
from empath_audit.reports.questions import Question
from empath_audit.reports.summary.answer import Answer, not_checked
from empath_audit.reports.summary.change import row_of

#: An answer, with the figure for its number and that number's caption.
Plain = tuple[Answer, Figure | None, str]
_WITHHELD = "The figures that would tell are withheld from this version."
_NO_BIAS = "No change in its bias was tested: that takes a corrected figure."
_OPEN = "No material change in its bias is shown, or ruled out,"


def _true_rate(evidence: Evidence) -> Plain:
    design = evidence.design
    if design.labelled:
        why = _WITHHELD if measures(evidence) else "Nothing has both a model's rating and labels."
        return not_checked("true_rate", why), None, ""
    people, model = (evidence.figures.get("selection_rate", subject) for subject in ("human", "model"))
    if (people.n or 0) < evidence.results.judgements and people.known:
        why = "Some rows have no label, and the setting “labelled” does not say how the others were chosen."
        return not_checked("true_rate", why), None, ""
    if not (people.known and model.known):
        return not_checked("true_rate", "No rate was corrected: that is for a log with a labelled sample."), None, ""
    name = f"the rate of {quoted(design.classes[design.positive or 0])}"
    sentence = f"People judged every case in the log: {name} is {people.text} by them, and {model.text} by the model."
    drawn = picture(capital(name), [("The model", model), ("People", people)], marked=1)
    return Answer("true_rate", "note", sentence, picture=drawn), people, "by people"


def _stand_in(evidence: Evidence) -> Plain:
    get = evidence.figures.get
    kappas = (get(metric, "pair") for metric in ("weighted_kappa", "kappa"))
    found = not_checked("stand_in", "That takes three or more people who label the same cases.")
    if evidence.content.protected and evidence.design.has_reviewer:
        found = replace(found, sentence=_WITHHELD)
    return found, next((own for own in kappas if own.known), None), "agreement beyond chance (kappa)"


def _errs(evidence: Evidence) -> Plain:
    if evidence.content.protected:
        return not_checked("errs", _WITHHELD), None, ""
    return not_checked("errs", "Its errors were not tested against any feature, such as length or position."), None, ""


def _drift(evidence: Evidence) -> Plain:
    """The bias is set against the period before, if there is one, and between the halves of this period."""
    lead = next((own for own in measures(evidence) if own.bias.known), None)
    if lead is None:
        why = _WITHHELD if evidence.content.protected and evidence.design.labelled else _NO_BIAS
        return not_checked("drift", why), None, ""
    change, earlier, now = lead.get("judge_bias_change"), evidence.content.earlier, lead.bias
    within = _within_the_period(change, lead.material)
    before = next((own for own in read_figures(row_of(earlier.figures, now)) if own.known), None) if earlier else None
    if not (earlier and before):
        return within, change, "change in the judge's bias"
    moved = now.point - before.point
    low = moved - hypot(now.point - now.low, before.high - before.point)
    high = moved + hypot(now.high - now.point, before.point - before.low)
    # As for every number on the page, a move is named only if the two intervals lie apart.
    if (now.low > before.high or now.high < before.low) and abs(moved) >= lead.material:
        found = Answer("drift", "warning", f"Its bias has {'risen' if moved > 0 else 'fallen'} since {earlier.period}.")
    elif max(-low, high) < lead.material and within.status == "clear":
        found = Answer("drift", "clear", f"Its bias held steady, within the period and since {earlier.period}.")
    else:
        found = Answer("drift", "undecided", f"{_OPEN} since {earlier.period}.")
    bars = [("Now", now), (earlier.period, type(now)(**vars(before)))]
    return replace(found, picture=picture("The judge's bias", bars)), now, "is the judge's bias"


def _within_the_period(change: Figure, material: float) -> Answer:
    if not change.known:
        why = (
            "Each half of the period needs more labels." if change.n else "That takes cases dated on two days or more."
        )
        return not_checked("drift", f"No change in its bias was tested. {why}")
    small = max(-change.low, change.high) < material
    sentence = f"{'Its bias held steady' if small else _OPEN} between the first half of the cases and the second."
    drawn = picture("Later half minus earlier half", [("Bias", change)])
    return Answer("drift", "clear" if small else "undecided", sentence, picture=drawn)


WITHOUT_FINDINGS: dict[Question, Callable[[Evidence], Plain]] = {
    "true_rate": _true_rate,
    "stand_in": _stand_in,
    "errs": _errs,
    "drift": _drift,
}
