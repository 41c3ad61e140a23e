"""Findings on attributes that show no gap that matters: whether the intervals rule one out, or are too wide to tell."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from empath_audit.analyses.adjusted.factor_use import FactorsUsed
from empath_audit.metrics.design import FINAL
from empath_audit.prose import counted, listed, quoted, uncapital
from empath_audit.reports import ratios
from empath_audit.reports.adjusted import like
from empath_audit.reports.disparities import GAPS, RULED_OUT_GAP, comparable, width
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.fairness.wording import WITHHELD, ask
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding


def find(evidence: Evidence, attributes: list[str], explained: Collection[str]) -> list[Finding]:
    """Attributes that are `explained` have a finding that the factors account for a gap, so none is called alike."""
    leaders = [FINAL] if FINAL in evidence.subjects else evidence.subjects
    checks = {name: [own for subject in leaders for own in _checks(evidence, subject, name)] for name in attributes}
    doubts = {name: [figure for figure in checks[name] if not _rules_out(figure)] for name in attributes}
    clear = {name: own for name, own in checks.items() if own and not doubts[name] and name not in explained}
    undecided = {name: doubts[name] for name in attributes if doubts[name] or not checks[name]}
    return [build(evidence, own) for build, own in ((_alike, clear), (_undecided, undecided)) if own]


def _checks(evidence: Evidence, subject: str, attribute: str) -> list[Figure]:
    """The main comparison, raw and like for like, and each gap that has a limit. Error rates are not waited for."""
    figures = evidence.figures
    held = [metric for metric in GAPS if figures.has(metric, subject, attribute)]
    limited = [metric for metric in held if figures.limits.find(metric, subject)]
    if not figures.has("impact_ratio", subject, attribute):
        return [figures.get(metric, subject, attribute) for metric in dict.fromkeys([*held[:1], *limited])]
    adjusts = evidence.design.adjusts and not evidence.hides_like
    return [
        ratios.lowest_of_large(evidence, subject, attribute),
        *([like.lowest_of_large(evidence, subject, attribute)] if adjusts else []),
        *(figures.get(metric, subject, attribute) for metric in limited),
    ]


def _rules_out(figure: Figure) -> bool:
    if figure.verdict is not None:
        return figure.verdict == "within"
    return figure.low > 1 - RULED_OUT_GAP if figure.floored else figure.high < RULED_OUT_GAP


def _alike(evidence: Evidence, checks: dict[str, list[Figure]]) -> Finding:
    every = [figure for own in checks.values() for figure in own]
    metric = like.METRIC if any(own.metric == like.METRIC for own in every) else every[0].metric
    lead = max((own for own in every if own.metric == metric), key=lambda own: -own.point if own.floored else own.point)
    small = [aside for name in checks if (aside := _small(evidence, lead.subject, name))]
    names = listed(list(checks)) + " alone" * bool(evidence.pairs)
    groups, subjects = " among the large groups" * bool(small), dict.fromkeys(own.subject for own in every)
    # Within the limit is not yet alike: the interval may show a slight gap, or leave room for a wider one.
    close = all(own.low > 1 - RULED_OUT_GAP if own.floored else own.high < RULED_OUT_GAP for own in every)
    shown = any(width(own) > 0 for own in every if own.metric == metric)
    state = "differ little" if shown else "are alike" if close else "show no clear gap"
    title = (
        f"Rates {state} by {names}{groups}, like for like"
        if metric == like.METRIC
        else (f"Raw rates {state} by {names}{groups}")
    )
    what = "raw ratio" if metric == "impact_ratio" else uncapital(lead.title)
    what = f"{'lowest' if lead.floored else 'widest'} {what}"
    who = listed([evidence.who(subject) for subject in subjects])
    sentences = [f"By {names}, the {what}{groups} for {who} is {lead.stated}.", *small[:2], *_open(evidence, checks)]
    finding = Finding(
        "clear", title, "", "Keep monitoring. This is not proof of fairness.", "fairness", topic="no_gap", shared=True
    )
    if metric == like.METRIC:
        circular = any(like.circular(evidence, subject) for subject in subjects)
        sentences += [like.SCORE_AS_FACTOR] * circular
        finding = _unless_a_factor_is_lacking(evidence, replace(finding, section="adjusted"), names)
    elif evidence.design.adjusts and evidence.hides_like:
        sentences.append(f"{WITHHELD} They can show a gap that raw rates hide.")
        action = "Do not read this as a pass. The version for a regulator holds every figure."
        finding = replace(
            finding, severity="note", title=f"Like-for-like figures by {names} are withheld", action=action, shared=True
        )
    else:
        sentences.append("Cases were not compared like for like, and alike raw rates can hide a gap.")
        finding = replace(finding, action=ask(evidence) or finding.action)
    return _resting(replace(finding, sentence=" ".join(sentences)), list(checks), lead)


def _unless_a_factor_is_lacking(evidence: Evidence, finding: Finding, names: str) -> Finding:
    if not ((factors := evidence.results.detail(FactorsUsed)) and factors.left_out):
        return finding
    action = "Do not read this as a pass. Correct that factor in the log, or take it out of `factors`."
    title = f"No gap by {names} is shown, but not every factor could be used"
    return replace(finding, severity="undecided", title=title, action=action, step="Do not read this as a pass.")


def _small(evidence: Evidence, subject: str, attribute: str) -> str:
    rows = ratios.small_groups(evidence, subject, attribute)
    if rows.is_empty() or evidence.figures.get("impact_ratio", subject, attribute).verdict == "within":
        return ""
    names = listed([quoted(group) for group in rows["group"]], most=3)
    return f"That leaves aside {attribute} {names}: {counted(int(rows['n'].sum()), 'case')}, too few to tell."


def _open(evidence: Evidence, checks: dict[str, list[Figure]]) -> list[str]:
    """The parts of the process, and the strata, that have too few cases for the whole to speak for them."""
    deciding = [own for own in evidence.subjects if evidence.figures.get("favourable_rate", own).n != 0]
    parts = [
        evidence.who(subject)
        for subject in deciding
        if not all(_rules_out(own) for name in checks for own in _checks(evidence, subject, name))
    ]
    rows = evidence.figures.strata.filter(
        pl.col("attribute").is_in(list(checks)),
        pl.col("subject").is_in(deciding),
        metric="impact_ratio",
        verdict="insufficient_evidence",
    )
    if number := rows["stratum"].n_unique():
        parts.append("one of the strata" if number == 1 else f"{number:,} of the strata")
    return [f"A gap is not ruled out for {listed(parts, most=4)}."] if parts else []


def _undecided(evidence: Evidence, doubts: dict[str, list[Figure]]) -> Finding:
    leads = {name: _least_settled(figures) for name, figures in doubts.items()}
    action = "Audit a longer period, or merge small groups."
    if any(lead and lead.metric == like.METRIC and not lead.known for lead in leads.values()):
        action = "Audit a longer period, or use fewer `factors` or wider `strata`."
    elif evidence.favourable and ask(evidence):
        action += " To compare like with like, set `factors` or `strata`."
    sentences = [_unsettled(evidence, name, lead) for name, lead in list(leads.items())[:3]]
    step = "More cases are needed to settle it."
    if evidence.content.rounding:
        action = step = "Rounding may be the cause: the version for a regulator may settle it."
    finding = Finding(
        "undecided",
        f"Differences by {listed(list(doubts))} remain open" + " in this version" * bool(evidence.content.rounding),
        " ".join([*sentences, *[WITHHELD] * (evidence.design.adjusts and evidence.hides_like)]),
        f"Do not read this as a pass. {action}",
        "fairness",
        topic="open_gap",
        step=f"Do not read this as a pass. {step}",
    )
    return _resting(finding, list(doubts), next(iter(leads.values())))


def _least_settled(figures: list[Figure]) -> Figure | None:
    known = [figure for figure in figures if figure.known]
    if not known or not figures[0].known:
        return next(iter(figures), None)
    return max(known, key=lambda own: (width(own) > 0, own.floored, 1 - own.low if own.floored else own.high))


def _unsettled(evidence: Evidence, name: str, lead: Figure | None) -> str:
    if lead is None:
        return f"By {name}, the settings allow no rate to be compared."
    raw = "raw " * (lead.metric != like.METRIC)
    what = f"By {name}, the {'lowest ' * lead.floored}{raw}{uncapital(lead.title)} for {evidence.who(lead.subject)}"
    if lead.floored and evidence.figures.get(lead.metric, lead.subject, name).point < lead.point:
        what += " among the large groups"
    if not lead.known:
        return f"{what} is {lead.status}. {lead.reason or ''}".strip()
    if lead.floored and lead.reason and lead.low >= (lead.limit or 1):
        return f"{what} is {lead.stated}. {lead.reason}"
    if width(lead) > 0:
        beyond = f"past the limit of {lead.limit_text}" if lead.verdict else "wide"
        whose = f", for {quoted(lead.low_group)}" if lead.floored and lead.low_group else ""
        return f"{what} is {lead.stated}{whose}. There is a difference, but it may be slight or {beyond}."
    verdicts = comparable(evidence.figures.rows(lead.metric, lead.subject, name))
    within = [quoted(group) for group in verdicts.filter(verdict="within")["group"] if group != lead.high_group]
    settled = f" Clearly within the limit: {listed(within, most=4)}." * (bool(within) and lead.metric == "impact_ratio")
    return f"{what} is {lead.stated}: too little evidence to show a difference, or to rule one out.{settled}"


def _resting(finding: Finding, attributes: list[str], lead: Figure | None) -> Finding:
    return finding.on(lead) if lead and len(attributes) == 1 else replace(finding, attribute=", ".join(attributes))
