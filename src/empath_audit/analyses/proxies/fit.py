"""The two estimators of the groups' true rates, from sums over rows with probabilities b, a weight w and a decision y.

Weighted is Σwby / Σwb. Linear is (Σwbb′)⁻¹ Σwby within each area, averaged over the areas by each group's Σwb.
"""

from dataclasses import dataclass

import numpy as np

from empath_audit.stats.arrays import Floats, Mask, ratio

LEAST_IN_AREA = 100  # rows; smaller areas are taken together as one
MOST_AREAS = 20_000
#: With a smaller eigenvalue, once scaled to a unit diagonal, an area's probabilities cannot tell its groups apart.
_COLLINEAR = 1e-4
_SINGULAR = 1e-9


@dataclass(frozen=True)
class ProxyMoments:
    """By place (axis 0), then group. Place 0 is all the rows that have no area of their own, and may be empty."""

    rows: Floats
    sizes: Floats  # Σb
    favoured: Floats  # Σwby
    products: Floats  # Σwbb′

    @property
    def masses(self) -> Floats:
        """Σwb, since a row's probabilities add up to 1."""
        masses: Floats = self.products.sum(axis=2)
        return masses


@dataclass(frozen=True)
class ProxyFit:
    """A row moves a weighted rate by wb(y − weighted) / mass.

    It moves a linear one by w((y − b′local) × gradient·b + b × drift).
    """

    mass: Floats  # by group
    weighted: Floats
    linear: Floats  # NaN where the probabilities cannot tell this group from the others
    local: Floats  # by place and group
    gradient: Floats  # by place, group and group
    drift: Floats  # by place and group: how the group's spread over the areas is itself a sample
    alone: Mask  # by place: it has an estimate of its own


def fit(moments: ProxyMoments) -> ProxyFit:
    alone = _standing_alone(moments)
    products, favoured, masses = (_pooled(own, alone) for own in (moments.products, moments.favoured, moments.masses))
    mass = moments.masses.sum(axis=0)
    scaled, scale = _unit_diagonal(products)
    inverse = np.linalg.pinv(scaled, _SINGULAR, hermitian=True)
    told_apart = np.abs(np.einsum("agh,ahg->ag", inverse, scaled) - 1) < 1e-4
    inverse *= scale[:, :, None] * scale[:, None, :]
    local = np.einsum("agh,ah->ag", inverse, favoured)
    linear = ratio((moments.masses * local).sum(axis=0), mass, 0)
    return ProxyFit(
        mass,
        ratio(moments.favoured.sum(axis=0), mass),
        np.where(told_apart.all(axis=0) & (mass > 0), linear, np.nan),
        local,
        inverse * ratio(masses, mass, 0)[:, :, None],
        ratio(local - linear, mass, 0),
        alone,
    )


def largest_moves(moments: ProxyMoments, found: ProxyFit) -> Floats:
    """No row moves an estimate further: by group, for the weighted rates and then the linear ones. Weights are ≤ 1."""
    products = _pooled(moments.products, found.alone)
    by_ends = (1 + np.abs(found.local).max(axis=1))[:, None] * np.abs(found.gradient).max(axis=2)
    # Cauchy and Schwarz give the closer limit where a group is all but absent from an area.
    squares = np.abs(np.einsum("agh,ahk,agk->ag", found.gradient, products, found.gradient))
    by_sums = np.sqrt(squares * products.sum(axis=(1, 2))[:, None])
    drift = np.abs(found.drift) * np.minimum(np.sqrt(np.einsum("agg->ag", products)), 1)
    largest = np.concatenate([ratio(1, found.mass, 1), (np.minimum(by_ends, by_sums) + drift).max(axis=0)])
    return np.where(largest > 0, largest, 1)


def _standing_alone(moments: ProxyMoments) -> Mask:
    """The rest join place 0, as does the smallest area that could stand alone if place 0 would be too weak without."""
    alone = _is_solvable(moments.products)
    alone[0] = False
    rows, rest = moments.rows[~alone].sum(), moments.products[~alone].sum(axis=0, keepdims=True)
    if alone.any() and rows and (rows < LEAST_IN_AREA or not _is_solvable(rest)[0]):
        alone[np.flatnonzero(alone)[-1]] = False
    return alone


def _is_solvable(products: Floats) -> Mask:
    solvable: Mask = np.linalg.eigvalsh(_unit_diagonal(products)[0])[:, 0] > _COLLINEAR
    return solvable


def _unit_diagonal(products: Floats) -> tuple[Floats, Floats]:
    """With the scale of each group. One that is absent from a place has a scale of 0, and stands apart."""
    scale = ratio(1, np.sqrt(np.einsum("agg->ag", products)), 0)
    scaled = products * scale[:, :, None] * scale[:, None, :]
    return np.where(np.eye(scale.shape[1], dtype=bool), 1, scaled), scale


def _pooled(sums: Floats, alone: Mask) -> Floats:
    """Each place that does not stand alone gets the sum over all such places."""
    pooled = sums.copy()
    pooled[~alone] = sums[~alone].sum(axis=0)
    return pooled
