"""Which differences between groups the intervals support, and which only repeat another."""

from dataclasses import dataclass
from math import prod

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure

MATERIAL_GAP = 0.03  # in a large log nearly every gap is above 0, so one must be this wide, or double a rate, to count
GAPS = ("selection_rate_gap", "fpr_gap", "tpr_gap", "equalized_odds_gap", "accuracy_gap", "ppv_gap")


@dataclass(frozen=True)
class Disparity:
    """All that one decision-maker's figures say about one attribute, told as one story."""

    figures: tuple[Figure, ...]  # across the attribute's groups, the most telling first
    group: str  # the one that the first of them is about

    @property
    def lead(self) -> Figure:
        return self.figures[0]

    @property
    def breach(self) -> bool:
        return self.lead.verdict == "breach"


def disparities(evidence: Evidence) -> list[Disparity]:
    """Breaches first, then the widest first."""
    found: list[Disparity] = []
    for subject in evidence.deciders:
        singles = {name: story for name in evidence.attributes if (story := _story(evidence, subject, name))}
        found += singles.values()
        for pair, parents in evidence.pairs.items():
            story = _story(evidence, subject, pair)
            breached = any(singles[name].breach for name in parents if name in singles)
            if story and ((story.breach and not breached) or _exceeds(evidence, story.lead, parents)):
                found.append(story)
    return sorted(found, key=lambda story: (not story.breach, -width(story.lead)))


def rate_behind(evidence: Evidence, gap: str) -> str | None:
    """The rate that a gap is told in. A rate and its complement have the same gap, so take the one that people feel."""
    design = evidence.design
    two_sided = bool(design.favourables) and (len(design.classes) == 2 or design.unfavourables == (design.positive,))
    chosen = "favourable_rate" if two_sided else "selection_rate"
    rates = {
        "selection_rate_gap": chosen,
        "fpr_gap": "fpr",
        "tpr_gap": "fnr",
        "accuracy_gap": "accuracy",
        "ppv_gap": "ppv",
    }
    return rates.get(gap)


def contrast(evidence: Evidence, gap: Figure) -> tuple[Figure, Figure] | None:
    """The rates of the two groups whose intervals lie furthest apart, higher first.

    They may not be the two ends of the gap: an end is often a small group that chance put there.
    """
    rate = rate_behind(evidence, gap.metric)
    if rate is None or gap.attribute is None:
        return None
    rows = comparable(evidence, rate, gap.subject, gap.attribute)
    if rows.height < 2:
        return None
    higher = rows.sort("ci_low", descending=True, maintain_order=True)["group"][0]
    lower = rows.filter(pl.col("group") != higher).sort("ci_high", maintain_order=True)["group"][0]
    pair = evidence.figures.by_group(rate, gap.subject, gap.attribute, [higher, lower])
    return (pair[0], pair[1]) if pair[0].point >= pair[1].point else (pair[1], pair[0])


def breaching(evidence: Evidence, ratio: Figure) -> list[str]:
    """The groups that are clearly below the limit, lowest first."""
    rows = evidence.figures.rows("impact_ratio", ratio.subject, ratio.attribute or "")
    return rows.filter(verdict="breach", status="ok").sort("value", maintain_order=True)["group"].to_list()


def comparable(evidence: Evidence, rate: str, subject: str, attribute: str) -> pl.DataFrame:
    """The rows of the groups that take part in gaps."""
    unknown = pl.col("group").str.split(" & ").list.contains(UNKNOWN)
    return evidence.figures.rows(rate, subject, attribute).filter(~unknown, status="ok")


def _story(evidence: Evidence, subject: str, attribute: str) -> Disparity | None:
    ratio = evidence.figures.get("impact_ratio", subject, attribute)
    gaps = {metric: evidence.figures.get(metric, subject, attribute) for metric in GAPS}
    wide = {metric: gap for metric, gap in gaps.items() if _material(evidence, gap)}
    breaches = [figure for figure in (ratio, *gaps.values()) if figure.verdict == "breach"]

    errors = [wide[metric] for metric in ("fpr_gap", "tpr_gap") if metric in wide]
    harmful = [gap for gap in errors if rate_behind(evidence, gap.metric) == evidence.harmful_error]
    others = [wide[metric] for metric in ("accuracy_gap", "selection_rate_gap", "ppv_gap") if metric in wide]
    told = list(dict.fromkeys([*breaches, *(harmful or errors)])) or others[:1]
    return Disparity(tuple(told), _group(evidence, told[0])) if told else None


def _material(evidence: Evidence, gap: Figure) -> bool:
    if not gap.low > 0 or rate_behind(evidence, gap.metric) is None:
        return False
    if gap.low >= MATERIAL_GAP:
        return True
    rates = contrast(evidence, gap)
    return rates is not None and gap.low >= rates[1].point


def _group(evidence: Evidence, lead: Figure) -> str:
    if lead.metric == "impact_ratio":
        return next(iter(breaching(evidence, lead)), lead.low_group or "")
    rates = contrast(evidence, lead)
    if rates is None:
        return lead.low_group or ""
    return rates[0 if lead.metric in ("fpr_gap", "tpr_gap") else 1].group or ""


def _exceeds(evidence: Evidence, lead: Figure, parents: tuple[str, str]) -> bool:
    """Whether a pair's figure is clearly worse than its two attributes would make it between them."""
    singles = [evidence.figures.get(lead.metric, lead.subject, name).point for name in parents]
    return lead.high < prod(singles) if lead.metric == "impact_ratio" else lead.low > sum(singles)


def width(figure: Figure) -> float:
    """How far from parity the interval shows the figure to be at the least."""
    return 1 - figure.high if figure.metric == "impact_ratio" else figure.low
