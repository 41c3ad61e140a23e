"""One test for each feature and construct, with scores that are fixed beforehand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isnan, nan, sqrt

import numpy as np
from scipy.special import stdtr, stdtrit

from empath_audit.analyses.leniency import record
from empath_audit.analyses.leniency.error_rates import error_rate
from empath_audit.analyses.leniency.record import FeatureTrend
from empath_audit.analyses.leniency.trend import GivenReference, JudgedCells, Slope, middle_ranks
from empath_audit.metrics.design import FEATURE_PREFIX
from empath_audit.metrics.design_ratings import Construct
from empath_audit.metrics.figures import FigureSet
from empath_audit.prose import plain
from empath_audit.stats.arrays import Floats, Mask
from empath_audit.stats.intervals import ALPHA, rate_interval

#: The chance of any false finding. It is half the usual, since the tests are approximate.
FALSE_ALARM = 0.025
#: Of a rate, or of the length of a scale.
MATERIAL = 0.05
BANDS, FEWEST_LABELS, FEWEST_ERRORS = 30, 50, 10
FEWEST_AT_END, FEWEST_IN_LEVEL = 15, 30
REST = "(the rest)"
_THIRDS = ("low", "middle", "high")
_POWER_Z, _ONE_SIDED_Z = 0.8416, 1.645
_NO_LABELS = "The labels in this part are too few to stand for its cases."


@dataclass(frozen=True)
class FeatureCases:
    """The cases that have a value of one feature."""

    feature: str
    cells: JudgedCells
    least: Floats  # each cell's values
    most: Floats
    categories: Sequence[str] = ()
    construct: Construct | None = None


@dataclass
class Examined:
    trends: list[tuple[FeatureTrend, list[FigureSet]]] = field(default_factory=list)
    untested: list[tuple[str, FeatureCases]] = field(default_factory=list)  # with the reason


@dataclass(frozen=True)
class _Contrast:
    score: Floats
    slope: Slope  # from the first part to the last
    parts: dict[str, Mask]
    chosen_from: int = 1


def examine(counted: Sequence[FeatureCases], min_group: int, *, sampled: bool) -> Examined:
    """`sampled`: the settings say that the labels are a sample of a judge's cases."""
    found, tests = Examined(), []
    for own in counted:
        if reason := _too_few(own):
            found.untested.append((reason, own))
            continue
        given = GivenReference(own.cells, rated=own.construct is not None)
        contrast = _of_category(own, given, min_group) if own.categories else _of_number(own, given)
        if contrast is None or isnan(contrast.slope.z):
            found.untested.append((record.NO_CONTRAST, own))
        else:
            tests.append((own, given, contrast))
    found.trends = [_judged(*test, len(tests), sampled=sampled) for test in tests]
    return found


def _too_few(own: FeatureCases) -> str:
    cells = own.cells
    cases, labels = cells.pool_sizes
    if cells.labels() < FEWEST_LABELS or ((labels < 2) & (labels < cases)).any():
        return record.FEW_LABELS
    return record.FEW_ERRORS if cells.labels(cells.judge != cells.truth) < FEWEST_ERRORS else ""


def _of_number(own: FeatureCases, given: GivenReference) -> _Contrast | None:
    cells, third = own.cells, own.cells.band * len(_THIRDS) // BANDS
    if len(present := np.unique(third)) < 2:
        return None
    names = _THIRDS if len(present) == len(_THIRDS) else _THIRDS[::2]
    parts = {name: third == index for name, index in zip(names, present, strict=True)}
    if min(cells.labels(parts["low"]), cells.labels(parts["high"])) < FEWEST_AT_END:
        return None
    score = middle_ranks(cells.band, cells.n)
    low, high = (np.average(score, weights=cells.n * parts[end]) for end in ("low", "high"))
    return _Contrast(score, given.slope(score).times(float(high - low)), parts)


def _of_category(own: FeatureCases, given: GivenReference, min_group: int) -> _Contrast | None:
    """The level that differs most from the rest. Of two levels, either will do."""
    cells, present = own.cells, np.unique(own.cells.band)
    found = []
    for code in present[1:] if len(present) == 2 else present:
        inside = cells.band == code
        if all(
            cells.labels(side) >= FEWEST_IN_LEVEL and cells.n[side].sum() >= min_group for side in (inside, ~inside)
        ):
            rest, score = own.categories[present[0]] if len(present) == 2 else REST, inside.astype(float)
            found.append(_Contrast(score, given.slope(score), {rest: ~inside, own.categories[code]: inside}))
    found = [contrast for contrast in found if not isnan(contrast.slope.z)]
    return replace(max(found, key=lambda one: abs(one.slope.z)), chosen_from=len(found)) if found else None


def _judged(
    own: FeatureCases, given: GivenReference, contrast: _Contrast, tests: int, *, sampled: bool
) -> tuple[FeatureTrend, list[FigureSet]]:
    cells, slope, chances = own.cells, contrast.slope, tests * contrast.chosen_from
    p_value = min(1.0, chances * 2 * float(stdtr(given.freedom, -abs(slope.z))))
    sign = float(np.sign(slope.value))
    by_part = [_residuals(own, given, contrast)] if own.construct else list(_error_rates(own, contrast))
    told_by, gap = ("rating_residual", 0.0) if own.construct else _telling(by_part, sign)
    span = own.construct.high - own.construct.low if own.construct else 1
    merit, beyond = (sign * part.z > _ONE_SIDED_Z for part in given.raw(contrast.score))
    ends = [int(cells.n[part].sum()) / int(cells.n.sum()) for part in contrast.parts.values()]
    trend = FeatureTrend(
        feature=own.feature,
        construct=own.construct.name if own.construct else None,
        category=bool(own.categories),
        parts={name: name if own.categories else _values(own, name, part) for name, part in contrast.parts.items()},
        thirds=not own.categories and all(abs(share - 1 / 3) < 0.05 for share in ends),
        labels=given.labels,
        p_value=p_value,
        detectable=slope.error * (_t(given, FALSE_ALARM / chances) + _POWER_Z),
        failing=0.0 if own.construct else 1 - float(np.nansum(cells.stands_for * cells.truth) / cells.n.sum()),
        told_by=told_by,
        found=p_value < FALSE_ALARM and max(abs(slope.value), gap) >= MATERIAL * span,
        clear=p_value < FALSE_ALARM,
        # A model that is built on its features follows them more steeply than outcomes do, and rightly.
        may_be_merit=merit and not (beyond and sampled),
    )
    half = slope.error * _t(given, ALPHA / contrast.chosen_from)
    low, *_, high = contrast.parts
    whole = FigureSet.single(
        "rating_trend" if own.construct else "leniency_trend",
        "pair",
        FEATURE_PREFIX + own.feature,
        (slope.value, slope.value - half, slope.value + half),
        given.labels,
        None,
        high_group=high,
        low_group=low,
    )
    return trend, [whole, *by_part]


def _t(given: GivenReference, alpha: float) -> float:
    return -float(stdtrit(given.freedom, alpha / 2))


def _values(own: FeatureCases, name: str, part: Mask) -> str:
    least, most = plain(float(own.least[part].min())), plain(float(own.most[part].max()))
    ends = {"low": f"{most} or less", "high": f"{least} or more"}
    return least if least == most else ends.get(name, f"{least} to {most}")


def _error_rates(own: FeatureCases, contrast: _Contrast) -> Iterator[FigureSet]:
    for metric, false_pass in (("false_pass_rate", True), ("false_fail_rate", False)):
        found = [error_rate(own.cells, part, false_pass=false_pass) for part in contrast.parts.values()]
        rate, worth, n = map(np.array, zip(*found, strict=True))
        attribute, names = FEATURE_PREFIX + own.feature, list(contrast.parts)
        yield FigureSet(metric, "pair", attribute, names, rate, *rate_interval(rate, worth), n, _NO_LABELS)


def _residuals(own: FeatureCases, given: GivenReference, contrast: _Contrast) -> FigureSet:
    cells, parts = own.cells, contrast.parts.values()
    found = [given.covariance(part.astype(float)).times(cells.n.sum() / cells.n[part].sum()) for part in parts]
    n = np.array([cells.labels(part) for part in parts])
    value = np.where(n < FEWEST_AT_END, nan, [one.value for one in found])
    half = np.array([one.error for one in found]) * _t(given, ALPHA)
    attribute, names = FEATURE_PREFIX + own.feature, list(contrast.parts)
    return FigureSet("rating_residual", "pair", attribute, names, value, value - half, value + half, n, _NO_LABELS)


def _telling(rates: Sequence[FigureSet], sign: float) -> tuple[str, float]:
    """The error whose rate differs most surely between the ends, in the trend's direction, and by how much."""
    found = [(0.0, "", 0.0)]
    for own, way in zip(rates, (sign, -sign), strict=True):
        gap, widths = float(way * (own.value[-1] - own.value[0])), own.high - own.low
        if gap >= MATERIAL:
            found.append((gap / sqrt(widths[0] ** 2 + widths[-1] ** 2), own.metric, gap))
    return max(found)[1:]
