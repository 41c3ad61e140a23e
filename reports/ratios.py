"""Raw ratios of favourable rates as findings use them: against the highest of the large groups."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from empath_audit.metrics.results import AT_MOST
from empath_audit.reports.disparities import MATERIAL_GAP, comparable, large
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import IS_BOUND, IS_CEILING, Figure, read_figures
from empath_audit.stats.arrays import ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.contrasts import Rates, ratio_intervals
from empath_audit.stats.intervals import ALPHA, normal_quantile

MATERIAL_RATIO = 0.95  # where favourable decisions are rare, a gap of few points is a large share of them
_CLEAR_OF_PARITY = 0.98


@dataclass(frozen=True)
class Shortfall:
    """One group's favourable rate against another's, which is the ratio's `high_group`."""

    ratio: Figure
    rate: Figure
    yardstick: float  # the other group's rate; in an adjusted ratio, on the same case mix
    among: int = 1  # the comparisons that it was picked from, unless its interval allows for them already
    mirrored: bool = False  # the group is the reference, and its rate is the one expected on the other's case mix

    @property
    def group(self) -> str:
        return self.ratio.group or ""

    @property
    def against(self) -> str:
        return self.ratio.high_group or ""

    @property
    def breach(self) -> bool:
        return self.ratio.verdict == "breach"

    @property
    def rows_short(self) -> float:
        """The fewest favourable decisions that the group lacks."""
        return (1 - self.ratio.high) * self.yardstick * (self.rate.n or 0)

    @property
    def material(self) -> bool:
        """Clearly wide enough to matter; or clearly there, wide as estimated, and perhaps past the limit."""
        ratio = widened(self.ratio, self.among)
        if self.breach or ratio.high <= MATERIAL_RATIO or (1 - ratio.high) * self.yardstick >= MATERIAL_GAP:
            return True
        wide = (1 - ratio.point) * self.yardstick >= MATERIAL_GAP
        return wide and ratio.high < _CLEAR_OF_PARITY and ratio.verdict == "insufficient_evidence"


def shortfalls(evidence: Evidence, subject: str, attribute: str, stratum: str | None = None) -> list[Shortfall]:
    """Of the groups that clearly get less than a large one, the clearest first."""
    rates, ratios = (
        evidence.figures.rows(metric, subject, attribute, stratum) for metric in ("favourable_rate", "impact_ratio")
    )
    ratios = comparable(ratios)
    yardsticks = large(rates).filter(~IS_CEILING)
    if not (ratios["ci_high"] < 1).any() or yardsticks.is_empty():
        return []
    best = yardsticks.sort("value", descending=True, maintain_order=True).row(0, named=True)
    if best["group"] != ratios["high_group"][0]:
        kept = comparable(rates).filter(pl.col("value") <= best["value"])
        ratios = _among(evidence, kept, best["group"], ratios.filter(verdict="breach")["group"].to_list())
    ratios = ratios.filter(pl.col("ci_high") < 1).sort("ci_high", maintain_order=True)
    own = {rate.group: rate for rate in read_figures(rates.join(ratios, "group", "semi"))}
    return [
        Shortfall(ratio, own[ratio.group], best["value"]) for ratio in read_figures(ratios, evidence.figures.limits)
    ]


def lowest_of_large(evidence: Evidence, subject: str, attribute: str) -> Figure:
    """The attribute's impact ratio, but among its large groups alone where it has two of them and others too."""
    whole = evidence.figures.get("impact_ratio", subject, attribute)
    rates = evidence.figures.rows("favourable_rate", subject, attribute)
    kept = large(rates).sort("value", maintain_order=True)
    if not whole.known or not 2 <= kept.height < comparable(rates).height or not kept["value"][-1]:
        return whole
    if whole.bound or not kept.filter(IS_BOUND).is_empty():
        return whole
    ratios = _among(evidence, kept, kept["group"][-1], [])
    low = min(ratios["ci_low"])
    return replace(
        whole,
        value=ratios["value"][0],
        ci_low=low,
        ci_high=min(ratios["ci_high"]),
        verdict=whole.verdict and ("within" if low >= (whole.limit or 0) else "insufficient_evidence"),
        low_group=kept["group"][0],
        high_group=kept["group"][-1],
    )


def small_groups(evidence: Evidence, subject: str, attribute: str, stratum: str | None = None) -> pl.DataFrame:
    """The rates of the groups that take part in gaps, but are no yardstick."""
    rates = evidence.figures.rows("favourable_rate", subject, attribute, stratum)
    return comparable(rates).join(large(rates), "group", "anti", maintain_order="left")


def widened(ratio: Figure, among: int) -> Figure:
    """With an interval that allows for its having been picked from so many."""
    if not ratio.point > 0 or not ratio.interval:
        return ratio
    power = normal_quantile(ALPHA / max(among, 1)) / normal_quantile()
    low, high = (ratio.point * (end / ratio.point) ** power for end in (ratio.low, ratio.high))
    return replace(ratio, ci_low=low, ci_high=high)


def _among(evidence: Evidence, rates: pl.DataFrame, best: str, in_breach: list[str]) -> pl.DataFrame:
    """Rows of impact ratios as if there were only these groups. None is a breach that is not one in `metrics.csv`."""
    value, everyone = rates["value"].to_numpy(), np.arange(rates.height)
    sizes = rates.select(pl.coalesce("n_effective", "n")).to_series().to_numpy()
    if evidence.content.rounding:  # the size at which Wilson's interval is as wide as one that allows for rounding
        for end in (rates["ci_low"].to_numpy(), rates["ci_high"].to_numpy()):
            worth = ratio(normal_quantile() ** 2 * end * (1 - end), (value - end) ** 2, np.inf)
            sizes = np.where(worth > 0, np.minimum(sizes, worth), sizes)
    low, high = ratio_intervals(Rates(value, Precision(sizes)), everyone, everyone[:0])
    limit = evidence.figures.limits.level("impact_ratio", *rates["subject"].unique())
    verdict = (
        pl.when((pl.col("ci_high") < (limit or 0)) & pl.col("group").is_in(in_breach))
        .then(pl.lit("breach"))
        .when(pl.col("ci_low") >= (limit or 0))
        .then(pl.lit("within"))
        .otherwise(pl.lit("insufficient_evidence"))
    )
    bound = (IS_BOUND | (IS_BOUND & (pl.col("group") == best)).any()) & (pl.col("group") != best)
    return rates.with_columns(
        metric=pl.lit("impact_ratio"),
        value=pl.when(bound).then(pl.Series(high)).otherwise(pl.col("value") / pl.max("value")),
        reason=pl.when(bound).then(pl.lit(AT_MOST)).otherwise("reason"),
        ci_low=low,
        ci_high=high,
        high_group=pl.lit(best),
    ).with_columns(verdict=pl.when(limit is not None).then(verdict))
