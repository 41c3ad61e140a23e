"""Collects results into the tidy table of figures, and applies the rules that every figure shares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from empath_audit.metrics.definition import Definition
from empath_audit.metrics.results import FIGURES
from empath_audit.metrics.slices import Groups
from empath_audit.stats.arrays import Floats, Ints, Mask
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import Bounds

#: The order of a metric's rows. Stages come after these, in the order given.
_SUBJECTS = ("human", "model", "human_initial", "pair", "final")
NO_COMPLETE_ROWS = "No row has a human decision, a model decision and an outcome."


#: The same text for every group, or one each.
Text = str | Sequence[str | None] | None


@dataclass(frozen=True)
class FigureSet:
    """One metric of one subject, for each of some groups. A value of NaN is undefined."""

    metric: str
    subject: str
    attribute: str | None
    groups: Sequence[str | None]
    value: Floats
    low: Floats
    high: Floats
    n: Ints
    why_undefined: Text
    note: Text = None  # the reason to give beside a value
    verdict: Text = None
    events: Ints | None = None
    n_effective: Floats | None = None
    high_group: Text = None
    low_group: Text = None
    testable: Mask | bool = True  # whether the interval allows for this group when it is held against a limit
    #: The ends that the verdict follows, where these are wider than the interval in order to allow for many figures.
    screened: Bounds | None = None
    stratum: Text = None
    size: Floats | None = None  # in a weighted sample, `min_group` applies to this and not to `n`

    @classmethod
    def of(
        cls, metric: str, subject: str, by: Groups, value: Floats, ends: Bounds, rows: Precision, why: Text, **more: Any
    ) -> "FigureSet":
        """For each group of a slicing. `more` sets the optional fields."""
        more.setdefault("n_effective", rows.published())
        more.setdefault("size", rows.size)
        return cls(metric, subject, by.attribute, by.names, value, *ends, rows.n, why, **more)

    @classmethod
    def single(
        cls, metric: str, subject: str, attribute: str | None, numbers: Sequence[float], n: int, why: Text, **more: Any
    ) -> "FigureSet":
        """One row, of no group. `numbers` is the value and the two ends of its interval."""
        value, low, high = np.array(numbers, float)[:, None]
        return cls(metric, subject, attribute, [None], value, low, high, np.array([n]), why, **more)

    def undefined(self, reason: str) -> "FigureSet":
        blank = np.full(len(self.groups), np.nan)
        return replace(self, value=blank, why_undefined=reason, verdict=None, events=None)


def choose(*options: tuple[Mask, str], otherwise: str | None = None) -> list[str | None]:
    """For each group, the text of the first condition that holds."""
    texts = [*(text for _, text in options), otherwise]
    first = np.select([condition for condition, _ in options], range(len(options)), len(options))
    return [texts[index] for index in first.tolist()]


def to_frame(
    figures: Iterable[FigureSet], definitions: Mapping[str, Definition], *, min_group: int, selective: bool
) -> pl.DataFrame:
    """Rows by metric, then subject, then in the order given."""
    order = {metric: place for place, metric in enumerate(definitions)}
    observed = [metric for metric, own in definitions.items() if own.observed_only and selective]
    place = {subject: index for index, subject in enumerate(_SUBJECTS)}
    ordered = sorted(figures, key=lambda figure: (order[figure.metric], place.get(figure.subject, len(place))))
    if not ordered:
        return FIGURES.to_frame()
    texts = (
        *("metric", "subject", "attribute", "groups", "stratum"),
        *("why_undefined", "note", "verdict", "high_group", "low_group"),
    )
    numbers = ("value", "low", "high", "n", "events", "n_effective", "size")
    table = pl.DataFrame([*(_texts(ordered, name) for name in texts), *(_numbers(ordered, name) for name in numbers)])
    value = pl.col("value")
    defined = value.is_not_null()
    return (
        table.with_columns(
            construct=None,
            group="groups",
            value=pl.when(value == 0).then(0.0).otherwise(value),  # no negative zero
            # An interval always holds its own estimate.
            ci_low=pl.when(pl.col("low") > value).then(value).when(defined).then("low"),
            ci_high=pl.when(pl.col("high") < value).then(value).when(defined).then("high"),
            status=pl.when(~defined)
            .then(pl.lit("undefined"))
            .when(pl.coalesce("size", "n") < min_group)
            .then(pl.lit("small_sample"))
            .otherwise(pl.lit("ok")),
            reason=pl.when(defined).then("note").otherwise("why_undefined"),
            observed_only=pl.col("metric").is_in(observed),
            **{name: pl.when(defined).then(name) for name in ("n_effective", "high_group", "low_group")},
        )
        .select(FIGURES.names())
        .cast(FIGURES)
    )


def _texts(figures: Sequence[FigureSet], name: str) -> pl.Series:
    # Each distinct text is stored once, since a pair of attributes can have thousands of groups.
    places: dict[str | None, int] = {}
    codes = []
    for figure in figures:
        text: Text = getattr(figure, name)
        each = [text] if text is None or isinstance(text, str) else text
        found = np.array([places.setdefault(one, len(places)) for one in each], dtype=np.uint32)
        codes.append(np.broadcast_to(found, len(figure.groups)))
    return pl.Series(name, list(places), dtype=pl.String).gather(np.concatenate(codes))


def _numbers(figures: Sequence[FigureSet], name: str) -> pl.Series:
    parts: list[Any] = [getattr(figure, name) for figure in figures]
    filled = [np.full(len(f.groups), np.nan) if part is None else part for f, part in zip(figures, parts, strict=True)]
    return pl.Series(name, np.concatenate(filled).astype(float), nan_to_null=True)
