"""The warehouse has set the outcomes aside already. This counts them, so that none goes without a word."""

from collections.abc import Iterator
from dataclasses import dataclass

from empath_audit import sql
from empath_audit.analyses.maturity.account import OutcomeAccount
from empath_audit.analyses.maturity.definitions import METRICS
from empath_audit.analyses.seam import Analysis, Counting, Derived, SharedCounts
from empath_audit.metrics.ageing import Fall
from empath_audit.metrics.counts import Tally
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells
from empath_audit.warehouse.counts.slicing import tally
from empath_audit.warehouse.window.maturity import LogEnd

_FLAGS = {"mature": "mature::tinyint", "revealed": "revealed::tinyint", "logged": "outcome_logged::tinyint"}


@dataclass(frozen=True)
class _Fates:
    account: OutcomeAccount
    tally: Tally | None  # by _FLAGS


def _count(window: Counting) -> _Fates | None:
    end, fall = window.waiting.log_end, window.waiting.fall
    account = OutcomeAccount(end, fall)
    if end or window.design.outcome_observed_when:
        after = end.rest_until - (end.latest - end.mature_through) if end and end.rest_until else None
        [counts] = sql.fetch(window.con, "maturity/set_aside", {"doubted_after": after})
        account = OutcomeAccount(end, fall, *counts)
    if not (end or account.unobservable):
        return _Fates(account, None) if fall else None
    clusters = list(window.counts.decisions.profiles)
    return _Fates(account, tally(window.con, window.design, "judgements", _FLAGS, clusters))


def _derive(shared: SharedCounts, own: _Fates) -> Derived:
    return Derived(list(_figures(shared, own)), own.account, doubts=list(own.account.doubts(shared.design)))


def _figures(shared: SharedCounts, own: _Fates) -> Iterator[FigureSet]:
    if own.tally is None:
        return
    for groups in shared.slicings[: 1 + len(shared.design.attributes)]:  # not by pairs of attributes
        cells = Cells(groups, own.tally)
        mature, revealed, logged = (cells[name] > 0 for name in _FLAGS)
        rates = {}
        if own.account.log_end:
            rates["mature_share"] = (mature, cells.n > 0), "There are no decisions."
            rates["mature_outcome_coverage"] = (logged, mature & revealed), "No mature case can have an outcome."
            rates["outcomes_too_young"] = (revealed & ~mature, logged), "The log has no outcome."
        if own.account.unobservable:
            rates["outcomes_unobservable"] = (~revealed, logged), "The log has no outcome."
        for metric, (which, why_empty) in rates.items():
            yield Rate.of(cells, which).figure(metric, shared.design.leading_subject, why_empty)


ANALYSIS = Analysis[_Fates](
    "maturity",
    METRICS,
    needs=("outcome",),
    count=_count,
    derive=_derive,
    stored={"maturity.Fall": Fall, "maturity.LogEnd": LogEnd, "maturity.OutcomeAccount": OutcomeAccount},
    weighted=True,
    by_model="own",
)
