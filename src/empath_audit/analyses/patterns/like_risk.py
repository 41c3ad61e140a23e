"""Whether a segment's errors go beyond what the risk of its cases would give anyway."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from empath_audit.analyses.patterns.contrast import LEAST_RATIO, Contrast
from empath_audit.analyses.patterns.risk import ROWS_PER_BAND, Risk
from empath_audit.analyses.patterns.targets import Target, TargetRate
from empath_audit.stats.arrays import Mask

_OVERLAP = 0.8  # the share of a segment's rows that need others at their risk
_NO_TILT = 0.3  # in log odds
_SAME_RATE = 0.1  # the plain figures stand if the risk moves the rate elsewhere by a smaller share than this


def fair_comparison(target: Target, sources: Collection[str], rows: Mask, segment: Mask, fewest: int) -> Target | None:
    """The target as it is or at like risk, whichever measures this segment fairly. None if the risk could explain it.

    `sources` are those of the variables that make the segment.
    """
    if target.risk is None:
        return target
    matched = target.at_like_risk(rows)
    plain, like = (Contrast(own.rate.among(rows), segment) for own in (target, matched))
    # Where few rows lie outside, some bands have none of them by chance alone.
    attainable = 1 - (plain.n / max(plain.n + plain.n_elsewhere, 1)) ** ROWS_PER_BAND
    overlaps = like.n >= _OVERLAP * attainable * plain.n and like.n_elsewhere >= fewest
    if overlaps and like.raised(LEAST_RATIO):
        if set(sources) == {"feature"} and _risk_misses_it(matched, rows, segment):
            return None
        return target if abs(like.elsewhere - plain.elsewhere) < _SAME_RATE * plain.elsewhere else matched
    if "score" in sources:
        return target if all(_one_way(target, cut, rows & segment) for cut in target.cuts) else None
    return target if not overlaps and target.risk.tilt(target.rate.rows & rows, segment) < _NO_TILT else None


def _risk_misses_it(matched: Target, rows: Mask, segment: Mask) -> bool:
    """Whether the side that people wrongly take is right more often in the segment than the fitted risk allows.

    The fit adds up its variables, and the best rule need not.
    """
    own, mirror = matched.rate, matched.mirror
    if mirror is None:
        return False
    return Contrast(replace(own, rows=(own.rows | mirror.rows) & rows, event=mirror.rows), segment).raised()


def _one_way(target: Target, cut: float, rows: Mask) -> bool:
    """Whether the error is clearly commoner than its opposite is, as far to the other side of the cut.

    Uncertain cases have no others at their risk. But noise around a cut gives both errors alike, and a lean does not.
    """
    own, mirror = target.rate, target.mirror
    assert mirror
    assert target.risk
    at = np.flatnonzero((own.rows | mirror.rows) & rows)
    if not len(at):
        return False
    side, every = own.rows[at], np.ones(len(at), dtype=bool)
    misleading = Risk(np.where(side, 1, -1) * (target.risk.odds[at] - cut), target.risk.apart[at])
    event, clusters = np.where(side, own.event[at], mirror.event[at]), tuple(cluster[at] for cluster in own.clusters)
    return Contrast(TargetRate(every, event, misleading.bands(every), clusters), side).raised(LEAST_RATIO)
