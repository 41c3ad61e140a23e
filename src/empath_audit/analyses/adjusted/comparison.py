"""What either method of comparing like with like finds, for one subject and one attribute."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from empath_audit.stats.arrays import Floats, Ints
from empath_audit.stats.intervals import Bounds


@dataclass(frozen=True)
class Comparison:
    """Each array has a place for every group of the attribute, in the order of `Attribute.groups`.

    The reference's own place is never read. Nor is a refused group's, apart from its `overlap` and `n`.
    """

    subject: str
    attribute: str
    rate: Floats  # the group's favourable rate, on its cases that could be compared
    expected: Floats  # the reference's favourable rate on the mix of those cases
    overlap: Floats  # the share of the group's cases that have like cases in the reference; NaN if it is not known
    n: Ints  # the group's rows behind `rate`
    n_effective: Floats | None  # where rows are clustered or weighted
    refused: Sequence[str | None]  # why the group cannot be compared, in a sentence that names no group
    rate_bounds: Bounds  # at 95%
    expected_bounds: Bounds
    ratio_bounds: Callable[[float], Bounds]  # of rate / expected, at a two-sided alpha
    difference_bounds: Callable[[float], Bounds]  # of rate − expected
