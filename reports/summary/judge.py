"""What the first page says of a model judge where no finding answers the question."""

from collections.abc import Callable
from dataclasses import replace

from empath_audit.prose import capital, quoted
from empath_audit.reports.corrected.measures import measures
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.picture import picture
from empath_audit.reports.questions import Question
from empath_audit.reports.summary.answer import Answer, not_checked

#: An answer, with the figure for its number and that number's caption.
Plain = tuple[Answer, Figure | None, str]
_WITHHELD = "The figures that would tell are withheld from this version."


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
    """Its number is compared with the period before, and its sentence compares this period's halves."""
    lead = next((own for own in measures(evidence) if own.bias.known), None)
    if lead is None:
        why = _WITHHELD if evidence.content.protected else "Its bias is not known, so no change in that was tested."
        return not_checked("drift", why), None, ""
    change = lead.get("judge_bias_change")
    if not change.known:
        why = "Each half of the period needs more labels." if change.n else "The log has fewer than two days."
        found = not_checked("drift", f"No change within the period was tested. {why}")
    else:
        small = max(-change.low, change.high) < lead.material
        said = "Its bias held steady" if small else "A change in its bias is neither shown nor ruled out"
        drawn = picture("Later half minus earlier half", [("Bias", change)])
        sentence = f"{said}: between the halves of the period it moved by {change.stated}."
        found = Answer("drift", "clear" if small else "undecided", sentence, picture=drawn)
    return found, lead.bias, "is the judge's bias"


WITHOUT_FINDINGS: dict[Question, Callable[[Evidence], Plain]] = {
    "true_rate": _true_rate,
    "stand_in": _stand_in,
    "errs": _errs,
    "drift": _drift,
}
