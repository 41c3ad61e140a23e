"""One subject's favourable rates by the groups of one attribute: both estimators, the bounds, and what is refused."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from empath_audit.analyses.proxies.bounds import ProbabilityBands, least_share
from empath_audit.analyses.proxies.errors import EstimatedRates, ProxyMoves, with_errors
from empath_audit.analyses.proxies.fit import ProxyFit, ProxyMoments, fit
from empath_audit.stats.arrays import Floats, Ints, Mask, ratio

LEAST_R_SQUARED = 0.1
LEAST_INFORMATION = 30  # rows × the variance of a group's probability
_NOISE = 1e-6  # how far past 0 or 1 rounding can take a rate that is exactly there


class ProxySums(Protocol):
    """The decisions of one subject that have probabilities."""

    def moments(self) -> ProxyMoments: ...
    def moves(self, moments: ProxyMoments, found: ProxyFit) -> ProxyMoves: ...
    def bands(self) -> ProbabilityBands: ...


@dataclass(frozen=True)
class ProxyEstimates:
    """Each array is by group."""

    rows: int
    n: Ints  # the rows that the probabilities give the group
    share: Floats  # of all rows, under any weights
    r_squared: Floats  # var(b) / (mean(b) (1 − mean(b))): 1 if every row's group is certain, 0 if b says nothing
    vague: Mask  # the probabilities say too little of this group
    scarce: Mask  # they say enough, but of too few rows
    stray: Mask  # neither, but it has no linear rate between 0 and 1
    weighted: EstimatedRates
    linear: EstimatedRates
    floor: tuple[Floats, Floats, Floats]  # the value, and the ends of its interval
    ceiling: tuple[Floats, Floats, Floats]
    areas: int  # that have an estimate of their own
    pooled_rows: int  # in all the others
    clustered: bool


def estimate(sums: ProxySums) -> ProxyEstimates | None:
    """None if there are no such decisions."""
    moments = sums.moments()
    if not (rows := int(moments.rows.sum())):
        return None
    found = fit(moments)
    groups, n, share = len(found.mass), moments.sizes.sum(axis=0), found.mass / found.mass.sum()
    squares = np.diag(moments.products.sum(axis=0))
    variance = squares / found.mass.sum() - share**2
    r_squared = np.clip(ratio(variance, share * (1 - share), 0), 0, 1)
    vague = r_squared < LEAST_R_SQUARED
    scarce = ~vague & (rows * variance < LEAST_INFORMATION)
    refused = vague | scarce
    stray = ~refused & ~(np.abs(found.linear - 0.5) <= 0.5 + _NOISE)
    moves, size = sums.moves(moments, found), n * ratio(found.mass, squares)
    weighted = with_errors(np.where(refused, np.nan, found.weighted.clip(0, 1)), size, moves, slice(groups))
    linear = with_errors(np.where(refused | stray, np.nan, found.linear.clip(0, 1)), size, moves, slice(groups, None))
    bands = sums.bands()
    unfavoured, low, high = least_share(bands, 0, weighted.effect)
    return ProxyEstimates(
        rows=rows,
        n=np.rint(n).astype(np.int64),
        share=share,
        r_squared=r_squared,
        vague=vague,
        scarce=scarce,
        stray=stray,
        weighted=weighted,
        linear=linear,
        floor=least_share(bands, 1, weighted.effect),
        ceiling=(1 - unfavoured, 1 - high, 1 - low),
        areas=int(found.alone.sum()),
        pooled_rows=int(moments.rows[~found.alone].sum()),
        clustered=moves.case_excess is not None or moves.reviewers is not None,
    )
