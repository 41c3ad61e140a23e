"""A limit does not count as met on figures that are known not to stand for people's cases."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from empath_audit.analyses.corrected.refusals import NOT_AT_RANDOM
from empath_audit.analyses.limits.book import LimitBook, is_disparity, screens_groups
from empath_audit.analyses.limits.standing import LimitStanding, standings
from empath_audit.analyses.limits.verdicts import UNLIKE, WITHIN, left_open
from empath_audit.analyses.sampling.analysis import LabelledCases
from empath_audit.metrics.design import Design, Limit
from empath_audit.metrics.doubt import WHOLE_SCALE
from empath_audit.metrics.results import Results
from empath_audit.reports.content import ReportInput
from empath_audit.reports.doubts import roles_behind

_NO_PERSON = "Only texts that people wrote can meet a limit."


def claimed(content: ReportInput, limits: Sequence[Limit]) -> list[LimitStanding]:
    found = ((own, _unfit(content, own)) for own in standings(content.results.figures, limits))
    return [replace(own, state="unchecked", unfit=why) if why else own for own, why in found]


def unclaimed(design: Design, results: Results) -> Results:
    """With no `within` for metrics.csv where a stated limit rests on cases that are unlike the rest."""
    if not (design.stated_limits and _has_unlike_labels(design, results)):
        return results
    book = LimitBook.of({}, design.stated_limits)
    met = results.figures.filter(verdict=WITHIN).select("metric", "subject").unique()
    # Without `labelled` a ratio or gap keeps its verdict, or an upgrade would restate it.
    unfit = [
        (metric, subject)
        for metric, subject in met.rows()
        if book.find(metric, subject) and (design.labelled or not screens_groups(metric))
        if _uses_labels(design, metric, subject)
    ]
    return replace(results, figures=left_open(results.figures, pl.DataFrame(unfit, met.schema, orient="row")))


def _unfit(content: ReportInput, standing: LimitStanding) -> str:
    design, metric, subject = content.design, standing.limit.metric, standing.subject
    if standing.state != "met":
        return ""
    if design.origins == ("model",):
        return _NO_PERSON
    return UNLIKE if _has_unlike_labels(design, content.results) and _uses_labels(design, metric, subject) else ""


def _has_unlike_labels(design: Design, results: Results) -> bool:
    sample = results.detail(LabelledCases) or LabelledCases()
    refused = design.labelled and NOT_AT_RANDOM in results.figures["reason"]
    return bool(refused or sample.by_score or (sample.unlike and not design.by_model))


def _uses_labels(design: Design, metric: str, subject: str) -> bool:
    if not design.labelled and is_disparity(metric, subject):  # these may be all the cases that people decide
        return False
    return not {design.reference, WHOLE_SCALE}.isdisjoint(roles_behind(metric, subject))
