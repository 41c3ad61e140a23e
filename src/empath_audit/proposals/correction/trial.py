"""Tries a correction against the logged model on later cases, which had no part in making it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import amount, listed
from empath_audit.settings.model import Settings
from empath_audit.stats.intervals import normal_quantile
from empath_audit.warehouse.disagreements.table import GROUP

#: Stricter than elsewhere, because the trial is repeated every night.
_ALPHA = 0.01
#: A gap that grows by more than this has widened, however small its groups are.
_MOST_WIDENING = 0.05
_METRICS = {"selection_rate_gap": "selection rate", "tpr_gap": "true positive rate", "fpr_gap": "false positive rate"}


@dataclass(frozen=True)
class Gain:
    """Accuracy, paired by case, with a 99% interval."""

    cases: int
    current: float
    corrected: float
    low: float
    high: float


@dataclass(frozen=True)
class Gap:
    attribute: str
    metric: str
    current: float
    corrected: float
    widened: bool


def gain(cases: pl.DataFrame) -> Gain | None:
    known = cases.drop_nulls("outcome")
    if known.is_empty():
        return None
    current, corrected = ((known[own] == known["outcome"]).to_numpy().astype(float) for own in ("model", "corrected"))
    return Gain(len(known), float(current.mean()), float(corrected.mean()), *_interval(corrected - current))


def worst_gain(cases: pl.DataFrame) -> float:
    """The low end of the gain over all cases, if every changed decision with no outcome was changed for the worse."""
    better = pl.when(pl.col("corrected") == pl.col("outcome")).then(1.0).otherwise(-1.0)
    return _interval(cases.select(better * (pl.col("corrected") != pl.col("model"))).to_series().to_numpy())[0]


def _interval(changes: np.ndarray) -> tuple[float, float]:
    margin = normal_quantile(_ALPHA) * changes.std() / np.sqrt(len(changes))
    return float(changes.mean() - margin), float(changes.mean() + margin)


def gaps(cases: pl.DataFrame, settings: Settings) -> Iterator[Gap]:
    """Largest minus smallest rate. Its noise is that of the paired change in the two groups that end furthest apart."""
    positive = settings.positive_name
    before, after = ((pl.col(own) == positive).cast(pl.Float64) for own in ("model", "corrected"))
    among = {
        "selection_rate_gap": pl.lit(True),
        "tpr_gap": pl.col("outcome") == positive,
        "fpr_gap": pl.col("outcome") != positive,
    }
    for attribute in settings.observed_groups:
        grouped = cases.with_columns(group=cases[GROUP + attribute]).filter(pl.col("group") != UNKNOWN)
        for metric, counted in among.items():
            rates = (
                grouped.filter(counted)
                .group_by("group")
                .agg(n=pl.len(), before=before.mean(), after=after.mean(), noise=(after - before).var(0) / pl.len())
                .filter(pl.col("n") >= settings.min_group)
                .sort("after", "group")
            )
            if len(rates) > 1:
                current, corrected = (float(np.ptp(rates[own].to_numpy())) for own in ("before", "after"))
                noise = normal_quantile() * np.sqrt(rates["noise"][0] + rates["noise"][-1])
                widened = corrected - current > min(noise, _MOST_WIDENING) + 1e-12
                yield Gap(attribute, metric, current, corrected, bool(widened))


def unmet(cases: pl.DataFrame, measured: Sequence[Gap], settings: Settings) -> str:
    """In words, the attributes across which the corrected decisions miss the constraint of `thresholds`."""
    if (asked := settings.thresholds) is None:
        return ""
    across = asked.attributes(settings.observed_groups)
    if asked.by_ratio:
        missed = [name for name in across if _lowest_ratio(cases, name, settings) < asked.ratio]
    else:
        rates = ("tpr_gap", "fpr_gap") if asked.constraint == "equalized_odds" else ("tpr_gap",)
        wide = {own.attribute for own in measured if own.metric in rates and own.corrected > asked.gap}
        missed = [name for name in across if name in wide]
    return listed(missed) if missed else ""


def _lowest_ratio(cases: pl.DataFrame, attribute: str, settings: Settings) -> float:
    favoured = pl.col("corrected").is_in([settings.class_names[index] for index in settings.favourable_indexes])
    groups = cases.with_columns(group=cases[GROUP + attribute]).filter(pl.col("group") != UNKNOWN).group_by("group")
    rates = groups.agg(n=pl.len(), rate=favoured.mean()).filter(pl.col("n") >= settings.min_group)["rate"].to_numpy()
    return float(rates.min() / rates.max()) if rates.any() else 1.0


def widened(measured: Sequence[Gap]) -> str:
    """In words, and empty if none has."""
    wider = [f"{_METRICS[own.metric]} by {own.attribute}" for own in measured if own.widened]
    return listed(wider) if wider else ""


def gaps_table(caption: str, before: str, after: str, measured: Sequence[Gap]) -> dict[str, Any]:
    rows = [
        [
            own.attribute,
            _METRICS[own.metric],
            *(amount(gap, "points") for gap in (own.current, own.corrected)),
            "yes" if own.widened else "no",
        ]
        for own in measured
    ]
    return {"caption": caption, "columns": ["Attribute", "Gap in", before, after, "Wider beyond noise"], "rows": rows}
