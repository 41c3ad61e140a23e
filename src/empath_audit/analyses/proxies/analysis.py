"""Favourable rates of groups that are known only by probability, such as race from BISG."""

from collections.abc import Iterator

from empath_audit.analyses.proxies.counting import ProbableRates, count
from empath_audit.analyses.proxies.definitions import METRICS
from empath_audit.analyses.proxies.figures import proxy_figures
from empath_audit.analyses.proxies.fit import LEAST_IN_AREA
from empath_audit.analyses.proxies.summary import ProxySummaries, ProxySummary
from empath_audit.analyses.seam import Analysis, Derived, SharedCounts
from empath_audit.metrics.design import OTHER, ProbableAttribute
from empath_audit.metrics.doubt import Doubt, advising
from empath_audit.prose import counted, percent, quoted, share
from empath_audit.text import fold

_MANY_BLANK = 0.05  # from this share on, each finding on the attribute says so
_MUCH_POOLED = 0.2


def _derive(shared: SharedCounts, own: list[ProbableRates]) -> Derived:
    design, summaries = shared.design, tuple(rates.summary for rates in own)
    figures = [
        figure
        for rates in own
        for subject, found in rates.by_subject.items()
        for figure in proxy_figures(design, rates.summary, subject, found)
    ]
    doubts = [doubt for pair in zip(design.probable, summaries, strict=True) for doubt in _doubts(*pair)]
    return Derived(figures, ProxySummaries(summaries), doubts=doubts)


def _doubts(declared: ProbableAttribute, own: ProxySummary) -> Iterator[Doubt]:
    name = own.attribute
    if own.blank:
        yield advising(
            f"A probability of {name} is blank in {counted(own.blank, 'row')} ({share(own.blank, own.rows)}). The "
            f"figures by {name} leave those out, and may not hold for them.",
            "",
            f"{share(own.blank, own.rows)} of rows lack the probabilities and are left out",
            attribute=name if own.blank >= _MANY_BLANK * own.rows else None,
        )
    if own.zero:
        yield advising(
            f"Every probability of {name} is 0 in {counted(own.zero, 'row')}, so those count as {quoted(OTHER)}.",
            "If zeros mean that there was no estimate, make them blank with a `query`.",
            f"rows whose probabilities are all 0 count as {quoted(OTHER)}",
            attribute=name,
        )
    if declared.by_area and own.blank < own.rows and own.pooled_share > _MUCH_POOLED:
        yield advising(
            f"{percent(own.pooled_share)} of the rows lie in areas with under {LEAST_IN_AREA} rows, or whose "
            f"probabilities of {name} hardly vary. The linear estimator takes those as one area.",
            f"Map a larger area under groups.{name}.area.",
            "many areas are too small or too uniform for a linear estimate of their own",
            attribute=name,
        )
    if declared.reference and fold(declared.reference) != fold(own.reference):
        yield advising(
            f"The probabilities of {name} leave no remainder, so there is no group {quoted(OTHER)}. The reference is "
            f"{quoted(own.reference)} instead.",
            f"Change groups.{name}.reference.",
            f"the reference is {quoted(own.reference)}, not the one in the settings",
            attribute=name,
        )


ANALYSIS = Analysis[list[ProbableRates]](
    "proxies",
    METRICS,
    needs=("decision", "favourable"),
    count=count,
    derive=_derive,
    stored={"proxies.ProxySummaries": ProxySummaries, "proxies.ProxySummary": ProxySummary},
    weighted=True,
    by_model="reweighted",
)
