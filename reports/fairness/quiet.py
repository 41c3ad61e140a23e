"""Findings on attributes that show no disparity: whether the intervals rule one out, or are too wide to tell."""

import polars as pl

from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import capital, counted, listed, plain, quoted
from empath_audit.reports.disparities import GAPS, rate_behind
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding

RULED_OUT_GAP = 0.10  # "nothing found" needs intervals that exclude a gap this wide


def find(evidence: Evidence, attributes: list[str]) -> list[Finding]:
    aside = {name: finding for name in attributes if (finding := _set_aside(evidence, name))}
    attributes = [name for name in attributes if name not in aside]
    checks = {name: _checks(evidence, name) for name in attributes}
    doubts = {name: [figure for figure in checks[name] if not _rules_out(figure)] for name in attributes}
    clear = [name for name in attributes if checks[name] and not doubts[name]]
    findings = [_clear(evidence, clear, [figure for name in clear for figure in checks[name]])] if clear else []
    if undecided := {name: doubts[name] for name in attributes if name not in clear}:
        findings.append(_undecided(evidence, undecided))
    return [*aside.values(), *findings]


def _set_aside(evidence: Evidence, attribute: str) -> Finding | None:
    """A small or unknown group gets no verdict, but nothing is "clear" while its whole interval is below the limit."""
    limit = evidence.design.limits.get("impact_ratio", 0)
    for subject in evidence.deciders:
        rows = evidence.figures.rows("impact_ratio", subject, attribute).filter(pl.col("ci_high") < limit)
        if rows.is_empty():
            continue
        group = rows.sort("ci_high", maintain_order=True)["group"][0]
        ratio, rate = (evidence.figures.get(m, subject, attribute, group) for m in ("impact_ratio", "favourable_rate"))
        return Finding(
            "warning",
            f"{capital(NAMES[subject])} chose {evidence.favourable} less often for {attribute} {quoted(group)}",
            f"For {attribute} {quoted(group)}, {NAMES[subject]} chose {evidence.favourable} in {rate.text} of "
            f"{counted(rate.n or 0, 'case')}: an impact ratio of {ratio.stated}, below the screening level of "
            f"{plain(limit)}. A small or unknown group takes no part in gaps, and gets no verdict.",
            "Find out whose attribute goes unrecorded: they may be mostly of one group."
            if group == UNKNOWN
            else "Read this group's cases, and audit a longer period.",
            "fairness",
        ).on(ratio, group)
    return None


def _checks(evidence: Evidence, attribute: str) -> list[Figure]:
    """Every figure that could have raised a finding on this attribute."""
    metrics = ["impact_ratio", *(gap for gap in GAPS if rate_behind(evidence, gap) or gap in evidence.design.limits)]
    return [
        evidence.figures.get(metric, subject, attribute)
        for metric in metrics
        for subject in evidence.deciders
        if evidence.figures.has(metric, subject, attribute)
    ]


def _rules_out(figure: Figure) -> bool:
    if figure.verdict is not None:
        return figure.verdict == "within"
    return figure.low > 1 - RULED_OUT_GAP if figure.metric == "impact_ratio" else figure.high < RULED_OUT_GAP


def _clear(evidence: Evidence, attributes: list[str], checks: list[Figure]) -> Finding:
    ratios = [figure for figure in checks if figure.metric == "impact_ratio"]
    gaps = [figure for figure in checks if figure.metric != "impact_ratio"]
    parts = [f"the lowest impact ratio is {min(ratios, key=lambda figure: figure.point).stated}"] if ratios else []
    parts += [f"the widest gap between groups is {max(gaps, key=lambda figure: figure.point).stated}"] if gaps else []
    names = listed(attributes, joiner="or") + " alone" * bool(evidence.pairs)
    who = listed([NAMES[subject] for subject in evidence.deciders], joiner="or")
    small = pl.col("status").eq("small_sample") & pl.col("group").ne(UNKNOWN)
    left_out = any(
        evidence.figures.rows(rate, gap.subject, gap.attribute or "").filter(small).height
        for gap in gaps
        if (rate := rate_behind(evidence, gap.metric))
    )
    return Finding(
        "clear",
        f"No material difference by {names}",
        f"Nothing material was found by {names} for {who}: {' and '.join(parts)}."
        + (f" Rates that rest on fewer than {evidence.design.min_group} rows were not compared." if left_out else ""),
        "Keep monitoring. This covers these rates in this log, and is not proof of fairness.",
        "fairness",
        attribute=", ".join(attributes),
    )


def _undecided(evidence: Evidence, doubts: dict[str, list[Figure]]) -> Finding:
    sentences = [f"There is too little evidence to show or rule out a difference by {listed(list(doubts))}."]
    for name, figures in list(doubts.items())[:3]:
        known = [figure for figure in figures if figure.known]
        if known and (figures[0].known or figures[0].metric != "impact_ratio"):
            widest = max(known, key=lambda f: (f.verdict is not None, 1 - f.low if f.unit == "number" else f.high))
            sentences.append(f"By {name}, the {widest.title.lower()} for {NAMES[widest.subject]} is {widest.stated}.")
        elif figures:
            reason = figures[0].reason or ""
            sentences.append(f"By {name}, the {figures[0].title.lower()} is {figures[0].status}. {reason}".strip())
        else:
            sentences.append(f"By {name}, the settings allow no rate to be compared.")
    return Finding(
        "undecided",
        f"Differences by {listed(list(doubts))} remain open",
        " ".join(sentences),
        "Do not read this as a pass. Audit a longer period, or merge small groups.",
        "fairness",
        attribute=", ".join(doubts),
    )
