"""Whether younger cases have an outcome less often than older ones that were decided alike.

Every table here has a row per `day` and `kind` of decision, with `n` cases of which `known` have an outcome. Cases are
compared only within a kind, so neither outcomes that follow the decision nor a changing mix of decisions look like age.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy.special import stdtrit

from empath_audit.stats.arrays import ratio
from empath_audit.stats.intervals import normal_quantile

#: Up to this share of outcomes may be lacking before the others stop speaking for all cases.
TOLERATED = 0.05

_ALPHA = 0.001  # of each comparison, one-sided
_OLDEST, _YOUNGEST = 1 / 3, (1 / 12, 1 / 6, 1 / 3, 2 / 3)  # shares of the cases
_FEWEST_DAYS = 10  # to tell how much days differ by themselves
_DAY = pl.col("day")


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
    days = _telling(days)
    if days.is_empty():
        return None
    through = _day_at(days, _OLDEST)
    old, rest = days.filter(through >= _DAY), days.filter(through < _DAY)
    starts = sorted({_day_at(days, 1 - share) for share in _YOUNGEST}, reverse=True)
    tails = (rest.filter(start <= _DAY) for start in starts)
    found = [fall for young in tails if (fall := _clear_fall(old, young))]
    expected = int(days["known"].sum()) + max((fall.lacking for fall in found), default=0)
    return next((fall for fall in found if fall.lacking > TOLERATED * expected), None)


def judged_against(period: pl.DataFrame, log: pl.DataFrame) -> Fall | None:
    """Of a period that may be young throughout. `log` has its days, and those around it, in kinds of its own.

    Outcomes that later cases have again were lost for some other reason than age.
    """
    first, last = period.select(_DAY.min(), _DAY.max().alias("last")).row(0)
    log = _telling(log)
    earlier, later = log.filter(first > _DAY), log.filter(last < _DAY)
    fall = falls_with_age(period)
    if fall is None and not earlier.is_empty():
        old = earlier.filter(_day_at(earlier, _OLDEST) >= _DAY)
        fall = _clear_fall(old, log.filter(_DAY.is_between(first, last)))
        fall = fall if fall and fall.young < (1 - TOLERATED) * fall.old else None
    recovered = fall and _clear_fall(later, log.filter(_DAY.is_between(fall.young_from, last)))
    return None if recovered else fall


def _telling(days: pl.DataFrame) -> pl.DataFrame:
    """Without the kinds that never have an outcome."""
    return days.filter(pl.col("known").sum().over("kind") > 0, _DAY.is_not_null()).sort("day", "kind")


def _day_at(days: pl.DataFrame, share: float) -> date:
    day: date = days.filter(pl.col("n").cum_sum() >= share * pl.col("n").sum())["day"][0]
    return day


def _clear_fall(old: pl.DataFrame, young: pl.DataFrame) -> Fall | None:
    """A Cochran-Mantel-Haenszel test, widened by how much neighbouring days differ: outcomes go missing in batches."""
    sides = [own.group_by("kind").agg(pl.sum("n", "known")) for own in (old, young)]
    both = sides[0].join(sides[1], "kind", suffix="_young").sort("kind")
    m, c, n, a = (both[name].to_numpy().astype(float) for name in ("n", "known", "n_young", "known_young"))
    pooled = (a + c) / (n + m)
    variance = (pooled * (1 - pooled) * n * m / (n + m - 1)).sum()
    if variance == 0:
        return None
    spread, critical = _dispersion(pl.concat([old, young]).join(both.select("kind", pooled=pooled), "kind"))
    if (n * pooled - a).sum() - 0.5 <= critical * np.sqrt(spread * variance):
        return None
    expected = float((n * c / m).sum())
    through, start = old.select(_DAY.max()).item(), young.select(_DAY.min()).item()
    return Fall(expected / n.sum(), through, a.sum() / n.sum(), start, expected - a.sum())


def _dispersion(days: pl.DataFrame) -> tuple[float, float]:
    """The variance of a day's coverage over the binomial one, and a critical value that allows for estimating it."""
    n, pooled = pl.col("n"), pl.col("pooled")
    terms = days.sort("day", "kind").select("day", "n", excess="known" - n * pooled, variance=n * pooled * (1 - pooled))
    starts = np.flatnonzero(terms["day"].is_first_distinct().to_numpy())
    size, excess, variance = (np.add.reduceat(terms[name].to_numpy(), starts) for name in ("n", "excess", "variance"))
    if len(starts) < _FEWEST_DAYS:
        return 1.0, normal_quantile(2 * _ALPHA)
    noise = variance / size**2
    steps = ratio(np.diff(excess / size) ** 2, noise[1:] + noise[:-1])
    # A large day's steps count for more, as that day does in the test.
    spread = np.average(np.nan_to_num(steps), weights=np.minimum(size[1:], size[:-1]))
    return max(float(spread), 1.0), float(stdtrit(2 * len(steps) / 3, 1 - _ALPHA))
