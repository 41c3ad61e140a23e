"""What a candidate must show, and which one goes on to the test."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.special import expit

from empath_audit.analyses.alternatives.candidates import Contender, cut_for, oriented
from empath_audit.analyses.alternatives.cases import Cohort, ThreeParts
from empath_audit.analyses.alternatives.gap import TargetGap
from empath_audit.analyses.alternatives.measures import accuracy, approvals, by_group, lowest, lowest_ratio
from empath_audit.analyses.alternatives.record import LEAST_GAIN, BeforeAfter, Miss, Tried
from empath_audit.analyses.alternatives.refit import Refit
from empath_audit.metrics.design import Design
from empath_audit.stats.arrays import Mask
from empath_audit.stats.intervals import normal_quantile

#: Approval rates count as the same within this distance, and within this share of the logged rate.
_SAME_RATE, _SAME_SHARE = 0.02, 0.1
#: A candidate is likely to pass the test if it has this many standard errors to spare.
_TO_SPARE = 2.0
#: What a refit that was fitted with the groups must gain in the ratio over a candidate that was not.
_SIMPLER = 0.01


def judge(
    design: Design, gap: TargetGap, tolerance: float, own: Contender, cases: Cohort, decided: Mask, *, final: bool
) -> Tried:
    """Before the `final` test, only a penalised refit must prove its accuracy, since a penalty trades accuracy away."""
    rate, logged = float(decided.mean()), float(cases.approved.mean())
    ratio, right = lowest_ratio(approvals(cases, gap.attribute, gap.groups, decided)), accuracy(cases, decided)
    gains = ratio.change >= LEAST_GAIN
    missed: dict[Miss, bool] = {
        "approval_rate": abs(rate - logged) > min(_SAME_RATE, _SAME_SHARE * logged),
        "offsets": own.offsets,
        "small_gain": not gains,
        "approves_more": gains and rate > logged and ratio.after - _loosened(design, gap, cases, decided) < LEAST_GAIN,
        "chance": gains and ratio.low <= 0,
        "accuracy": (right.low if final or (own.refit and own.refit.penalty) else right.change) < -tolerance,
    }
    # The costliest check is made only where it could be the one to fail.
    missed["harms"] = not any(missed.values()) and any(
        group.worse for group in by_group(design, cases, decided, at_risk=True)
    )
    inputs, penalty = (tuple(it.source.name for it in own.refit.inputs), own.refit.penalty) if own.refit else ((), None)
    misses = tuple(name for name, applies in missed.items() if applies)
    return Tried(own.name, own.family, round(rate, 6), ratio, right, misses, inputs, penalty)


def choose(
    eligible: Sequence[Contender], plain: Refit | None, gap: TargetGap, tolerance: float, parts: ThreeParts
) -> Contender | None:
    """The best ratio among those likely to pass the test, or else the likeliest.

    The best ratio of all lies at the edge of the tolerance, where the one test would often be spent in vain. They are
    ranked on all the cases before the test, since a fifth of the cases would mostly rank their luck. For the same
    reason, a refit is credited with no more accuracy than the `plain` one on all inputs expects of it.
    """
    cases, scale = parts.earlier, sqrt(len(parts.earlier) / len(parts.test))
    worth = 2 * expit(plain.intercept + plain.score(cases)) - 1 if plain and eligible else 0  # of approving each case

    def error(shift: BeforeAfter) -> float:
        return max((shift.high - shift.low) / 2 / normal_quantile() * scale, 1e-9)

    def merit(own: Contender) -> tuple[float, float]:
        decided, _ = own.decide(cases)
        ratio, right = lowest_ratio(approvals(cases, gap.attribute, gap.groups, decided)), accuracy(cases, decided)
        expected = float(np.mean(worth * (decided.astype(int) - cases.approved))) if own.refit else right.change
        spare = min(
            (ratio.change - LEAST_GAIN) / error(ratio),
            ratio.change / error(ratio) - normal_quantile(),
            (min(right.change, expected) + tolerance) / error(right) - normal_quantile(),
        )
        return min(spare, _TO_SPARE), ratio.after - _SIMPLER * bool(own.refit and own.refit.penalty)

    return max(eligible, key=merit, default=None)


def _loosened(design: Design, gap: TargetGap, cases: Cohort, decided: Mask) -> float:
    """The ratio if the model itself approved this many: its best-scored refusals, or without a score, any."""
    extra, refused = decided.sum() - cases.approved.sum(), ~cases.approved
    if design.has("score") and design.positive is not None:
        score = oriented("model_score", design)(cases)
        added = refused & (score >= cut_for(score[refused & ~np.isnan(score)], extra))
        if abs(added.sum() - extra) <= extra / 2:
            return lowest(approvals(cases, gap.attribute, gap.groups, cases.approved | added).new)
    rates = approvals(cases, gap.attribute, gap.groups, decided).old
    return lowest(rates + (1 - rates) * extra / refused.sum())
