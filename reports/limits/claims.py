"""A limit does not count as met on figures that are known not to stand for people's cases."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.analyses.corrected.refusals import NOT_AT_RANDOM
from empath_audit.analyses.limits.book import is_disparity
from empath_audit.analyses.limits.standing import LimitStanding, standings
from empath_audit.analyses.sampling.analysis import LabelledCases
from empath_audit.metrics.design import Limit
from empath_audit.metrics.doubt import WHOLE_SCALE
from empath_audit.reports.content import ReportInput
from empath_audit.reports.doubts import roles_behind

_NO_PERSON = "Only texts that people wrote can meet a limit."
_UNLIKE = "The cases that it rests on are plainly unlike the rest, so it may be far from the figure of all cases."


def claimed(content: ReportInput, limits: Sequence[Limit]) -> list[LimitStanding]:
    found = ((own, _unfit(content, own)) for own in standings(content.results.figures, limits))
    return [replace(own, state="unchecked", unfit=why) if why else own for own, why in found]


def _unfit(content: ReportInput, standing: LimitStanding) -> str:
    design, metric, subject = content.design, standing.limit.metric, standing.subject
    if standing.state != "met":
        return ""
    if design.origins == ("model",):
        return _NO_PERSON
    sample = content.results.detail(LabelledCases) or LabelledCases()
    refused = design.labelled and NOT_AT_RANDOM in content.results.figures["reason"]
    if not (refused or sample.by_score or (sample.unlike and not design.by_model)):
        return ""
    if not design.labelled and is_disparity(metric, subject):  # these may be all the cases that people decide
        return ""
    return "" if {design.reference, WHOLE_SCALE}.isdisjoint(roles_behind(metric, subject)) else _UNLIKE
