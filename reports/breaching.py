"""The groups that a breach of a limit is about. No table or chart may cut them."""

import numpy as np
import polars as pl

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.reports.direction import worse_end

#: The rates behind each gap that a limit can be set on.
_RATES = {
    **{f"{rate}_gap": (rate,) for rate in ("selection_rate", "accuracy", "tpr", "fpr", "ppv")},
    "equalized_odds_gap": ("tpr", "fpr"),
}


def groups_in_breach(table: pl.DataFrame, limits: LimitBook, design: Design) -> dict[str, set[str]]:
    """By attribute, over every subject and stratum, with the groups that they are measured against."""
    found: dict[str, set[str]] = {}
    for row in table.filter(pl.col("status") != "withheld", verdict="breach").iter_rows(named=True):
        groups = found.setdefault(row["attribute"], set())
        groups.update(filter(None, (row["group"], row["low_group"], row["high_group"])))
        if (limit := limits.level(row["metric"], row["subject"])) is None:
            continue
        for rate in _RATES.get(row["metric"], ()):
            rates = table.filter(
                pl.col("stratum").is_null(),
                ~pl.col("group").str.split(" & ").list.contains(UNKNOWN),
                metric=rate,
                subject=row["subject"],
                attribute=row["attribute"],
                status="ok",
            )
            groups.update(_past(rates, limit, worse_end(design, f"{rate}_gap")))
    return found


def _past(rates: pl.DataFrame, limit: float, worse: str | None) -> list[str]:
    """A gap names its two ends only, so this finds every group that is clearly further than the limit from another.

    It goes by Newcombe's interval for each pair alone, which errs towards showing a group.
    """
    value, low, high = (rates[name].to_numpy() for name in ("value", "ci_low", "ci_high"))
    below, above = np.zeros((2, rates.height), dtype=bool)
    for at in range(rates.height):
        under = value[at] - value - np.hypot(value[at] - low[at], high - value) > limit
        below |= under
        above[at] = under.any()
    # Where neither end is the worse, it is the fewer groups that stand apart.
    lower = worse == "low" if worse else below.sum() <= above.sum()
    return rates["group"].filter(below if lower else above).to_list()
