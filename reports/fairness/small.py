"""Findings on groups that are too small to lead a comparison, and yet stand clearly apart."""

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import capital, counted, plain, quoted, uncapital
from empath_audit.reports import ratios
from empath_audit.reports.adjusted import like
from empath_audit.reports.disparities import LARGE_SHARE, RULED_OUT_GAP, comparable, people
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.fairness.wording import rawness, stratum_name
from empath_audit.reports.figures import Figure, read_figures
from empath_audit.reports.finding import Finding


def turned_down(evidence: Evidence, subject: str, attribute: str) -> Finding | None:
    """A group under `min_group`, or the unknown one, gets no verdict, but its whole interval can be below the limit."""
    limit = evidence.figures.limits.level("impact_ratio", subject) or 0
    rows = evidence.figures.rows("impact_ratio", subject, attribute)
    rows = rows.join(comparable(rows), "group", "anti", maintain_order="left").filter(pl.col("ci_high") < limit)
    if rows.is_empty():
        return None
    group = rows.sort("ci_high", maintain_order=True)["group"][0]
    ratio, rate = (evidence.figures.get(m, subject, attribute, group) for m in ("impact_ratio", "favourable_rate"))
    best = evidence.figures.get("favourable_rate", subject, attribute, ratio.high_group)  # unknown if none is named
    did = f"chose {evidence.favourable}"
    return Finding(
        "warning",
        f"{capital(NAMES[subject])} {did} less often for {attribute} {quoted(group)}{evidence.scope(subject)}",
        f"For {attribute} {quoted(group)}, {evidence.who(subject)} {did} in {rate.text} of "
        f"{counted(rate.n or 0, 'case')}: a raw impact ratio of {ratio.stated}, below the screening level of "
        f"{plain(limit)}. A small or unknown group takes no part in gaps, and gets no verdict.",
        "Find out whose attribute goes unrecorded: they may be mostly of one group."
        if group == UNKNOWN
        else "Read this group's cases, and audit a longer period.",
        "fairness",
        affected=people(evidence, subject, ratios.Shortfall(ratio, rate, best.value or 0).rows_short),
        step="Read a sample of these cases.",
    ).on(ratio, group)


def favoured(evidence: Evidence, subject: str, attribute: str) -> Finding | None:
    """A breach in `metrics.csv` that no large group's rate bears out, since it is measured against a small one."""
    figures = evidence.figures
    strata = figures.strata.filter(metric="impact_ratio", subject=subject, attribute=attribute, verdict="breach")
    breaches = [figures.get(metric, subject, attribute) for metric in (like.METRIC, "impact_ratio")]
    breaches += read_figures(strata.sort("ci_high", maintain_order=True), figures.limits)
    ratio = next((own for own in breaches if own.verdict == "breach" and _to_small(evidence, own)), None)
    if ratio is None:
        return None
    name = quoted(ratio.high_group or "")
    rate = figures.get("favourable_rate", subject, attribute, ratio.high_group, ratio.stratum)
    where = f" in {stratum_name(evidence, ratio.stratum)}" if ratio.stratum else ""
    raw = ratio.metric == "impact_ratio" and not ratio.stratum
    others = (ratios if raw else like).lowest_of_large(evidence, subject, attribute)
    sentences = [
        f"The large groups by {attribute} are alike: their lowest {'raw' if raw else 'adjusted'} ratio is "
        f"{others.stated}." * (others.low >= 1 - RULED_OUT_GAP and others.high >= 1 and not ratio.stratum),
        f"For {attribute} {name}{where}, which has under {LARGE_SHARE:.0%} of the cases, {evidence.who(subject)} "
        f"chose {evidence.favourable} in {rate.text} of {rate.n or 0:,}. Against so small a group the lowest "
        f"{uncapital(ratio.title)} is {ratio.stated}, below the screening level of {ratio.limit_text}.",
        rawness(evidence, attribute) * (raw and (not evidence.design.adjusts or evidence.hides_like)),
    ]
    return Finding(
        "warning",
        f"By {attribute}, {evidence.who(subject)} chose {evidence.favourable} more often for one small group{where}",
        " ".join(filter(None, sentences)),
        "Read the small group's cases to see what sets them apart.",
        "fairness" if raw else "adjusted",
        topic="small_group_favoured",
        shared=True,
    ).on(ratio)


def _to_small(evidence: Evidence, ratio: Figure) -> bool:
    small = ratios.small_groups(evidence, ratio.subject, ratio.attribute or "", ratio.stratum)
    return ratio.high_group in small["group"]
