"""Whether younger cases have an outcome less often than older ones that were decided alike.

Every table here has a row per `day` and `kind` of decision, with `n` cases of which `known` have an outcome. Cases are
compared only within a kind, so neither outcomes that follow the decision nor a changing mix of decisions look like age.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy.special import stdtrit

from empath_audit.stats.arrays import Floats, Mask, ratio
from empath_audit.stats.intervals import normal_quantile

#: Up to this share of outcomes may be lacking before the others stop speaking for all cases.
TOLERATED = 0.05

_ALPHA = 0.001  # of each comparison, one-sided
_OLDEST, _YOUNGEST = 1 / 3, (1 / 12, 1 / 6, 1 / 3, 2 / 3)  # shares of the cases
_FEWEST_DAYS = 10  # to tell how much days differ by themselves


@dataclass(frozen=True)
class Fall:
    """The share of cases with an outcome through one day, and from a later one. Both are on the younger cases' mix."""

    old: float
    old_through: date
    young: float
    young_from: date
    lacking: float  # the outcomes that the younger cases are short of


def falls_with_age(days: pl.DataFrame) -> Fall | None:
    """The youngest cases against the oldest, if that leaves clearly more than TOLERATED of all outcomes lacking."""
    own = _Coverage(days)
    if not own.n.any():
        return None
    old = own.days <= own.day_at(_OLDEST)
    tails = (~old & (own.days >= own.day_at(1 - share)) for share in _YOUNGEST)
    found = [fall for young in tails if (fall := own.clear_fall(old, young))]
    expected = own.known.sum() + max((fall.lacking for fall in found), default=0)
    return next((fall for fall in found if fall.lacking > TOLERATED * expected), None)


def judged_against(period: pl.DataFrame, log: pl.DataFrame) -> Fall | None:
    """Of a period that may be young throughout. `log` has its days, and those around it, in kinds of its own.

    Outcomes that later cases have again were lost for some other reason than age.
    """
    around, inside = _Coverage(log), period["day"].to_numpy()
    earlier, later = around.days < inside.min(), around.days > inside.max()
    fall = falls_with_age(period)
    if fall is None and earlier.any():
        fall = around.clear_fall(around.days <= around.day_at(_OLDEST, earlier), ~earlier & ~later)
        fall = fall if fall and fall.young < (1 - TOLERATED) * fall.old else None
    recovered = fall and around.clear_fall(later, ~later & (around.days >= np.datetime64(fall.young_from)))
    return None if recovered else fall


class _Coverage:
    """`n` and `known` by day and kind, without the kinds that never have an outcome."""

    def __init__(self, table: pl.DataFrame) -> None:
        table = table.filter(pl.col("known").sum().over("kind") > 0, pl.col("day").is_not_null())
        self.days, day = np.unique(table["day"].to_numpy(), return_inverse=True)
        kinds, kind = np.unique(table["kind"].to_numpy(), return_inverse=True)
        self.n, self.known = np.zeros((2, len(self.days), len(kinds)))
        self.n[day, kind], self.known[day, kind] = table["n"].to_numpy(), table["known"].to_numpy()

    def day_at(self, share: float, among: Mask | bool = True) -> np.datetime64:
        reached = (self.n.sum(axis=1) * among).cumsum()
        day: np.datetime64 = self.days[np.searchsorted(reached, share * reached[-1])]
        return day

    def clear_fall(self, old: Mask, young: Mask) -> Fall | None:
        """A Cochran-Mantel-Haenszel test, widened by how much neighbouring days differ, as with lost files."""
        shared = self.n[old].any(axis=0) & self.n[young].any(axis=0)
        cases, known = self.n[:, shared], self.known[:, shared]
        m, c, n, a = (counts[side].sum(axis=0) for side in (old, young) for counts in (cases, known))
        pooled = (a + c) / (n + m)
        if (variance := (pooled * (1 - pooled) * n * m / (n + m - 1)).sum()) == 0:
            return None
        used = (old | young) & cases.any(axis=1)
        spread, critical = _dispersion(cases[used], known[used], pooled)
        if (n * pooled - a).sum() - 0.5 <= critical * np.sqrt(spread * variance):
            return None
        expected, seen, size = float((n * c / m).sum()), float(a.sum()), float(n.sum())
        return Fall(
            expected / size, self.days[old][-1].item(), seen / size, self.days[young][0].item(), expected - seen
        )


def _dispersion(n: Floats, known: Floats, pooled: Floats) -> tuple[float, float]:
    """The variance of a day's coverage over the binomial one, and a critical value that allows for estimating it."""
    if len(n) < _FEWEST_DAYS:
        return 1.0, normal_quantile(2 * _ALPHA)
    size = n.sum(axis=1)
    excess, noise = (known - n * pooled).sum(axis=1) / size, (n * pooled * (1 - pooled)).sum(axis=1) / size**2
    steps = np.nan_to_num(ratio(np.diff(excess) ** 2, noise[1:] + noise[:-1]))
    # A large day's steps count for more, as that day does in the test.
    spread = np.average(steps, weights=np.minimum(size[1:], size[:-1]))
    return max(float(spread), 1.0), float(stdtrit(2 * len(steps) / 3, 1 - _ALPHA))
