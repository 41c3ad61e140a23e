"""A natural cubic spline of one number, in a form that SQL can repeat."""

from dataclasses import dataclass

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, Numbers

_SHARES = np.array([0.05, 0.275, 0.5, 0.725, 0.95])  # Harrell's
#: How far past the outer knots a value still counts, in multiples of the distance between them.
_REACH = 2.0
#: Knots that are nearer than this share of that distance differ only by rounding.
_APART = 1e-6
#: A number has a long tail if the widest gap between its knots is this many times the narrowest.
_LOPSIDED = 10


@dataclass(frozen=True)
class Spline:
    """Its columns are z, which is the value scaled to put the outer knots at 0 and 1, and a bend for each inner knot.

    With k knots there are k − 1 columns, so a number with few values gets a free level for each.
    """

    start: float
    span: float
    knots: Floats  # on the scale of z
    typical: float  # stands in for a missing value
    #: For a long tail, which a cubic cannot follow: a centre and a scale. The value is then read as
    #: asinh((value − centre) / scale), which is much like its logarithm, and the other fields are on that scale.
    tail: tuple[float, float] | None = None

    @classmethod
    def of(cls, values: Floats, weight: Floats) -> "Spline | None":
        """None where the values that are not NaN are all the same."""
        known = ~np.isnan(values)
        distinct, place = np.unique(values[known], return_inverse=True)
        if len(distinct) < 2:
            return None
        mass = np.bincount(place, weight[known])
        at = _places(mass)
        middle = at[len(at) // 2]
        if len(distinct) <= len(_SHARES):
            at = np.arange(len(distinct))
        elif len(heaps := at[1:][np.diff(at) == 0]):
            # A value that many rows share, such as 0, gets one knot. The usual ones go among the other rows.
            mass[heaps] = 0
            at = np.union1d(heaps, _places(mass))
        at = at[np.diff(distinct[at], append=np.inf) > _APART * np.ptp(distinct[at])]
        tail = _tail(distinct[at])
        knots, typical = _drawn_in(distinct[at], tail), _drawn_in(distinct[[middle]], tail)
        start, span = float(knots[0]), float(np.ptp(knots))
        return cls(start, span, (knots - start) / span, float(typical[0]), tail)

    @property
    def limits(self) -> tuple[float, float]:
        """Values beyond these count as these, so that one wild value cannot tilt a fit."""
        return self.start - _REACH * self.span, self.start + (1 + _REACH) * self.span

    @property
    def bends(self) -> list[tuple[float, float]]:
        """For each knot but the last two: how much of their cubes to add to its own, to be straight at both ends."""
        *others, near, last = self.knots.tolist()
        return [((knot - last) / (last - near), (near - knot) / (last - near)) for knot in others]

    def columns(self, values: Floats) -> Floats:
        known = np.where(np.isnan(values), self.typical, _drawn_in(values, self.tail))
        z = (known.clip(*self.limits) - self.start) * (1 / self.span)
        cubes = [distance * distance * distance for distance in np.abs(z - self.knots[:, None])]
        bends = (
            own + near * cubes[-2] + last * cubes[-1] for own, (near, last) in zip(cubes, self.bends, strict=False)
        )
        return np.column_stack([z, *bends])


def _tail(knots: Floats) -> tuple[float, float] | None:
    """Centred where the values crowd most."""
    gaps = np.diff(knots)
    narrowest = int(gaps.argmin())
    if gaps.max() < _LOPSIDED * gaps[narrowest]:
        return None
    if 0 < narrowest < len(gaps) - 1:
        return float(knots[narrowest]), float(gaps[narrowest])
    # Values that crowd at one end, as amounts do near 0, go on crowding past the last knot.
    return float(knots[-1 if narrowest else 0]), float(gaps[narrowest] / 4)


def _drawn_in(values: Floats, tail: tuple[float, float] | None) -> Floats:
    return values if tail is None else np.arcsinh((values - tail[0]) / tail[1])


def _places(mass: Numbers) -> Ints:
    running = np.cumsum(mass)
    places: Ints = np.searchsorted(running, _SHARES * running[-1])
    return places
