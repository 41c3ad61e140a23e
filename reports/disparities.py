"""Which groups may be compared with which, and which gaps between their rates the intervals support."""

from math import hypot

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure

MATERIAL_GAP = 0.03  # in a large log nearly every gap is above 0, so one must be this wide, or double a rate, to count
RULED_OUT_GAP = 0.10  # rates are alike only if their intervals exclude a gap this wide
LARGE_SHARE = 0.02  # of the cases. The rate of a smaller group is often the highest by chance, and no yardstick
GAPS = ("selection_rate_gap", "fpr_gap", "tpr_gap", "equalized_odds_gap", "accuracy_gap", "ppv_gap")


def rate_behind(evidence: Evidence, gap: str) -> str | None:
    """The rate that a gap is told in. A rate and its complement have the same gap, so take the one that people feel."""
    design = evidence.design
    sides = (design.favourables, design.unfavourables)
    two_sided = bool(design.favourables) and (len(design.classes) == 2 or (design.positive,) in sides)
    chosen = "favourable_rate" if two_sided else "selection_rate"
    rates = {
        "selection_rate_gap": chosen,
        "fpr_gap": "fpr",
        "tpr_gap": "fnr",
        "accuracy_gap": "accuracy",
        "ppv_gap": "ppv",
    }
    return rates.get(gap)


def hurts(evidence: Evidence, rate: str) -> bool:
    """Whether a group with more of this rate is worse off. Errors that give the favourable decision do not hurt."""
    return rate in ("fpr", "fnr") and evidence.harmful_error in (None, rate)


def comparable(rows: pl.DataFrame) -> pl.DataFrame:
    """Of one row per group, those of the groups that take part in gaps."""
    return rows.filter(~pl.col("group").str.split(" & ").list.contains(UNKNOWN), status="ok")


def large(rows: pl.DataFrame) -> pl.DataFrame:
    """Those of the groups that others may be measured against. Where every group is small, any may be."""
    compared = comparable(rows)
    kept = compared.filter(pl.col("n") >= LARGE_SHARE * int(rows["n"].sum()))
    return kept if kept.height else compared


def contrast(evidence: Evidence, gap: Figure) -> tuple[Figure, Figure] | None:
    """The rates of the two groups whose intervals lie furthest apart, the worse off first. The other is a large one.

    They may not be the two ends of the gap: an end is often a small group that chance put there.
    """
    rate = rate_behind(evidence, gap.metric)
    if rate is None or gap.attribute is None:
        return None
    rows = comparable(evidence.figures.rows(rate, gap.subject, gap.attribute))
    if rows.height < 2:
        return None
    yardsticks = rows.filter(pl.col("group").is_in(_yardsticks(evidence, gap)))
    best, worst = (pl.col("ci_high"), -pl.col("ci_low"))[:: 1 if hurts(evidence, rate) else -1]
    better = (yardsticks if yardsticks.height else rows).sort(best, maintain_order=True)["group"][0]
    worse = rows.filter(pl.col("group") != better).sort(worst, maintain_order=True)["group"][0]
    first, second = evidence.figures.by_group(rate, gap.subject, gap.attribute, [worse, better])
    return first, second


def least_gap(evidence: Evidence, worse: Figure, better: Figure) -> float:
    """The near end of Newcombe's interval for how much worse one rate is than another."""
    higher, lower = (worse, better) if hurts(evidence, worse.metric) else (better, worse)
    return higher.point - lower.point - hypot(higher.point - higher.low, lower.high - lower.point)


def material(evidence: Evidence, gap: Figure) -> bool:
    """Whether the gap is clearly wide enough to matter, and is so against a large group."""
    if not gap.low > 0 or not (rates := contrast(evidence, gap)):
        return False
    least, wide = min(gap.low, least_gap(evidence, *rates)), min(MATERIAL_GAP, *(rate.point for rate in rates))
    return least > 0 and least >= wide and rates[1].group in _yardsticks(evidence, gap)


def width(figure: Figure) -> float:
    """How far from parity the interval shows the figure to be at the least."""
    return 1 - figure.high if figure.floored else figure.low


def people(evidence: Evidence, subject: str, rows: float) -> int:
    """So many rows as people, rounded down. Where several judge a case, only the model's rows are cases."""
    results = evidence.results
    return int(rows * (1 if subject == "model" else results.cases / results.judgements)) if rows > 0 else 0


def _yardsticks(evidence: Evidence, gap: Figure) -> list[str]:
    """By a group's share of all cases, and not of the few that an error rate counts."""
    metric = next(
        name for name in ("selection_rate", "favourable_rate", "accuracy") if name in evidence.figures.metrics
    )
    return large(evidence.figures.rows(metric, gap.subject, gap.attribute or ""))["group"].to_list()
