"""Whether labelled cases are plainly unlike the rest: beyond chance, and by enough to matter."""

import numpy as np

from empath_audit.stats.arrays import Floats, Ints
from empath_audit.stats.intervals import binomial_tail

_ALPHA = 0.001
_MATERIAL = 1.25  # times as often as the other decisions' cases, or as seldom
_FEWEST, _ERRORS = 30, 4.5
#: Of the labelled cases. Past it, one decision has nearly all, as where only approved loans have an outcome.
_LOPSIDED = 0.85
_HARDLY_ANY = 5


def unlike_in_decision(cases: Ints, labelled: Ints) -> bool:
    """Both are by the model's decision. The binomial tails are wider than those of a draw without replacement."""
    n, share = int(labelled.sum()), cases / cases.sum()
    chance = binomial_tail(labelled, n, share)
    own, others = labelled * (cases.sum() - cases), (n - labelled) * cases
    material = np.maximum(own, others) >= _MATERIAL * np.minimum(own, others)
    tests = len(cases) if len(cases) > 2 else 1
    return bool((material & (2 * tests * chance < _ALPHA)).any())


def follows_a_rule(cases: Ints, labelled: Ints) -> bool:
    """It looks as if the decision itself brought the label, and nobody drew a sample from each."""
    most = labelled.argmax()
    share = labelled[most] / labelled.sum()
    return bool(labelled.min() < _HARDLY_ANY or share > max(_LOPSIDED, cases[most] / cases.sum()))


def leans(shift: Floats, labelled: Ints, material: float) -> bool:
    """`shift` is how far each decision's labelled cases lie from all of its cases, in standard deviations."""
    plain = (labelled >= _FEWEST) & (np.abs(shift) * np.sqrt(labelled) >= _ERRORS)
    return bool((plain & (np.abs(shift) >= material)).any())
