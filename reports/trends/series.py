"""Which rates are followed over time, and in what steps."""

from dataclasses import dataclass, replace

import polars as pl

from empath_audit.metrics.ageing import TOLERATED
from empath_audit.metrics.design import FINAL
from empath_audit.reports.blocks import (
    OBSERVED_ONLY,
)
from empath_audit.reports.charts.canvas import LOOKS, Look

MOST_POINTS, FEWEST_POINTS = 120, 4

STEPS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}


@dataclass(frozen=True)
class TrendRate:
    metric: str
    subject: str
    panel: str
    label: str  # of its line
    heading: str  # of its column
    look: Look
    observed_only: bool = False

    def rows(self, daily: pl.DataFrame) -> pl.DataFrame:
        return daily.filter(metric=self.metric, subject=self.subject)


def headline_rates(daily: pl.DataFrame, positive: str, *, automatic: bool, selective: bool | None) -> list[TrendRate]:
    """Those that the log has."""
    rates = [_apart(rate) if automatic else rate for rate in _rates(positive) if rate.rows(daily).height]
    if _lacks_outcomes(daily) if selective is None else selective:
        return [_observed(rate) if rate.metric == "accuracy" else rate for rate in rates]
    return rates


def _rates(positive: str) -> list[TrendRate]:
    chose, reversed_ = f"Chose {positive}", "People reversed the model"
    human, model, pair = LOOKS["human"], LOOKS["model"], LOOKS["pair"]
    return [
        TrendRate("agreement", "pair", "Agreement", "People and model", "Agreement", pair),
        TrendRate("selection_rate", FINAL, chose, "Final decision", f"Final decision was {positive}", LOOKS[FINAL]),
        TrendRate("selection_rate", "human", chose, "People", f"People chose {positive}", human),
        TrendRate("selection_rate", "model", chose, "Model", f"Model chose {positive}", model),
        TrendRate("override_to_favourable", "pair", reversed_, "To favourable", "Reversed to favourable", pair),
        TrendRate(
            "override_to_unfavourable",
            "pair",
            reversed_,
            "To unfavourable",
            "Reversed to unfavourable",
            LOOKS["human_initial"],
        ),
        TrendRate("accuracy", "human", "Accuracy on known outcomes", "People", "People's accuracy", human),
        TrendRate("accuracy", "model", "Accuracy on known outcomes", "Model", "Model's accuracy", model),
    ]


def _apart(rate: TrendRate) -> TrendRate:
    """People saw other cases than the model, so their lines never share a panel."""
    cases = "all cases" if rate.subject in ("model", FINAL) else "referred cases"
    return replace(rate, panel=f"{rate.panel}, on {cases}", heading=f"{rate.heading}, on {cases}")


def _observed(rate: TrendRate) -> TrendRate:
    return replace(rate, panel=f"{rate.panel} {OBSERVED_ONLY} observed outcomes only", observed_only=True)


def _lacks_outcomes(daily: pl.DataFrame) -> bool:
    """Up to the last day that has any, since later cases may just be too young."""
    judged = daily.filter(metric="accuracy")
    if judged.is_empty():
        return False
    known = max(judged.group_by("subject").agg(pl.sum("n"))["n"])
    made = daily.filter(pl.col("day") <= judged["day"].max(), metric="volume")["n"].sum()
    return bool(known < (1 - TOLERATED) * int(made))


def steps_in(days: pl.Series, step: str) -> pl.Series:
    starts = days.dt.truncate(STEPS[step]).sort()
    return pl.date_range(starts[0], starts[-1], STEPS[step], eager=True)


def step_for(volume: pl.DataFrame, min_group: int) -> str:
    """Days, unless there are too many to draw, or so few decisions in each that longer steps show more."""
    chosen = "day"
    for step in list(STEPS)[1:]:
        sizes = volume.group_by(pl.col("day").dt.truncate(STEPS[chosen])).agg(pl.sum("n"))
        sparse = sizes.select(pl.median("n")).item() < min_group and len(steps_in(volume["day"], step)) >= FEWEST_POINTS
        if not sparse and len(steps_in(volume["day"], chosen)) <= MOST_POINTS:
            break
        chosen = step
    return chosen
