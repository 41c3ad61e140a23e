"""Automatic cases as the settings declare them, as a funnel shows them, or as the log only hints at them."""

from dataclasses import dataclass

from empath_audit import sql
from empath_audit.analyses.referral.definitions import METRICS
from empath_audit.analyses.referral.figures import figures, shares
from empath_audit.analyses.referral.misfits import misfits
from empath_audit.analyses.referral.undeclared import QuietBand, Undeclared, look_for_signs
from empath_audit.analyses.seam import Analysis, Counting, Derived, SharedCounts
from empath_audit.metrics.counts import Tally
from empath_audit.metrics.doubt import Doubt
from empath_audit.metrics.slices import Cells
from empath_audit.warehouse.counts.slicing import tally


@dataclass(frozen=True)
class ReferralCounts:
    misfits: tuple[Doubt, ...] = ()
    routes: Tally | None = None  # the cases of a funnel, by `route`
    signs: Undeclared | None = None


def _count(window: Counting) -> ReferralCounts:
    design, routes = window.design, None
    if design.automatic:
        return ReferralCounts(tuple(misfits(window)))
    if by_model := design.stage_columns("model"):
        route = sql.macros("referral/macros").route(design.stage_columns("human"), by_model, design.favourables)
        routes = tally(window.con, design, "judgements", {"route": route})
    paired = design.has("human") and design.has("model") and not (design.ratings or design.labellers)
    return ReferralCounts(routes=routes, signs=look_for_signs(window) if paired else None)


def _derive(shared: SharedCounts, own: ReferralCounts) -> Derived:
    cases = [Cells(groups, own.routes) for groups in shared.slicings] if own.routes else []
    found = [figure for cells in cases for figure in shares(shared.design, cells)]
    return Derived(found, own.signs, doubts=[*own.misfits, *(own.signs.doubts if own.signs else ())])


ANALYSIS = Analysis[ReferralCounts](
    "referral",
    METRICS,
    needs=("decision",),
    figures=figures,
    count=_count,
    derive=_derive,
    stored={"referral.Undeclared": Undeclared, "referral.QuietBand": QuietBand},
    weighted=True,
    by_model="own",
)
