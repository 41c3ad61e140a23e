"""When a labelled sample cannot stand for its cases."""

import numpy as np

from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.intervals import binomial_tail
from empath_audit.stats.ppi import LEAST_IN_STRATUM, MIN_LABELS, LabelSums

TOO_FEW = f"It needs at least {MIN_LABELS} labelled cases that the model rated."
TOO_FEW_IN_STRATUM = f"It needs at least {LEAST_IN_STRATUM} labelled cases within each of the model's decisions."
NOT_AT_RANDOM = "The labelled cases are plainly no random sample: the model's decisions on them are unlike the rest."
UNEVEN = "The labels are spread more unevenly than chance allows over {}, so this may not hold for all cases."
#: A sound sample is taken for an unsound one less often than this.
_PLAINLY = 1e-6
#: The same for a bound, which lies far above the true chance.
_PLAINLY_BY_BOUND = 1e-4


def too_few(sums: LabelSums, *, by_model: bool) -> list[str | None]:
    """For each sample, why it is too small, if it is."""
    thin = ((sums.labels < np.minimum(sums.cases, LEAST_IN_STRATUM)).sum(axis=1) > 0) & by_model
    few = sums.labels.sum(axis=1) < MIN_LABELS
    return [TOO_FEW if one else TOO_FEW_IN_STRATUM if other else None for one, other in zip(few, thin, strict=True)]


def is_uneven(cases: Floats, labels: Floats) -> bool:
    """Whether, in some column, the rows plainly had different chances of a label."""
    chance = ratio(labels.sum(axis=0), cases.sum(axis=0), 0)
    k, n = labels.astype(np.int64), cases.astype(np.int64)
    tails = binomial_tail(k, n, chance)[n > 0]
    return bool((2 * tails * tails.size < _PLAINLY).any())


def is_off_centre(sums: LabelSums) -> bool:
    """Whether the model's mean on the labelled cases is plainly not that of all. Bernstein's bound allows for skew."""
    s = sums.pooled()
    mean = ratio(s.all_f, s.cases, 0)
    shift, spread = np.abs(ratio(s.f, s.labels, 0) - mean), np.maximum(ratio(s.all_ff, s.cases, 0) - mean**2, 0)
    return bool((2 * np.exp(-ratio(s.labels * shift**2, 2 * spread + 2 * shift / 3, 0)) < _PLAINLY_BY_BOUND).any())
