"""Whether the model rates texts that a model wrote more accurately than texts that people wrote."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from empath_audit.analyses.ratings.sample import Coded, figure
from empath_audit.metrics.design_ratings import GENERATION, Construct
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.slices import Groups, column
from empath_audit.stats.arrays import Floats, compress, ratio
from empath_audit.stats.jackknife import ClusteredRows, Jackknife


def _split(sums: Floats) -> Floats:
    """Cases and summed errors (axis 0), by origin (people first), band and group. Only bands with both origins."""
    split = sums[1:].reshape(2, 2, -1, sums.shape[1])
    shared: Floats = split * (split[0] > 0).all(axis=0)
    return shared


def _figures(sums: Floats) -> Floats:
    n, errors = _split(sums)
    people = sum(errors[0]) / sum(n[0])
    generated = sum(n[0] * ratio(errors[1], n[1], 0)) / sum(n[0])
    return np.stack([people - generated, people, generated])


def generation_figures(construct: Construct, cases: pl.DataFrame, groups: Groups) -> Iterator[FigureSet]:
    cases = cases.drop_nulls("generated")
    bands, span = len(construct.band_starts) + 1, construct.high - construct.low
    errors = Coded.of((cases["model"] - cases["outcome"]).abs())
    stratum = column(cases, "generated") * bands + np.digitize(cases["outcome"], construct.band_starts)
    cells, cell = compress((errors.code * 2 * bands + stratum) * len(groups) + groups.of_rows(cases))
    rest, group = np.divmod(cells, len(groups))
    code, stratum = np.divmod(rest, 2 * bands)
    member = np.arange(2 * bands)[:, None] == stratum
    terms = np.vstack([np.ones(len(cells)), member, member * errors.values[code]])
    sample = Jackknife(ClusteredRows(cell, column(cases, "n"), group, len(groups)), terms)
    with np.errstate(all="ignore"):
        value = _figures(sample.sums)
    low, high = sample.interval(_figures, _imagined(sample.sums, float(errors.values.max(initial=0)) or min(1, span)))
    least = np.array([[-span], [0], [0]])
    by_origin = _split(sample.sums)[0].sum(axis=1)
    used = by_origin.sum(axis=0)
    why = "No band of the reference has both a text that a person wrote and one that a model wrote."
    note = choose((used < sample.sums[0], "Bands of the reference that have texts of only one origin are left out."))
    for metric, n, *numbers in zip(
        GENERATION, (used, *by_origin), value, np.fmax(low, least), np.fmin(high, span), strict=True
    ):
        yield figure(metric, "model", groups, tuple(numbers), n, why, note)


def _imagined(sums: Floats, error: float) -> list[Floats]:
    """A text of each origin with the largest error seen, in the band where one such text carries most weight."""
    n = _split(sums)[0]
    band = ratio(n[0], n[1], 0).argmax(axis=0)
    member = [np.arange(2 * n.shape[1])[:, None] == origin * n.shape[1] + band for origin in (0, 1)]
    return [np.vstack([np.ones(len(band)), own, own * error]) for own in member]
