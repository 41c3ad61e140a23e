"""Findings on groups known by probability. Only what both estimators show is called a breach, or clear."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empath_audit.analyses.proxies.definitions import ESTIMATORS, SPAN
from empath_audit.analyses.proxies.summary import ProxySummaries, ProxySummary
from empath_audit.metrics.design import OTHER
from empath_audit.prose import capital, listed, measure, plain, quoted
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.proxies.section import common_pair, referred_only
from empath_audit.reports.ratios import MATERIAL_RATIO

_KEY = "proxies"
_SETTLE = "Get self-reported groups for a sample of these cases, which would also test the probabilities."


def find(evidence: Evidence) -> Iterator[Finding]:
    summaries = {own.attribute: own for own in evidence.detail(ProxySummaries).attributes}
    for name in (own.name for own in evidence.design.probable):
        if name in summaries:
            yield from _of_attribute(evidence, summaries[name])
        elif evidence.content.protected:
            yield Finding(
                "undecided",
                f"Fairness by {name} is not shown",
                f"The figures by {name} are withheld from this version, so it cannot show who is treated worse.",
                "Ask for the full version.",
                _KEY,
                attribute=name,
                topic="proxies_withheld",
                shared=True,
            )


def _of_attribute(evidence: Evidence, summary: ProxySummary) -> Iterator[Finding]:
    wholes = [evidence.figures.get(SPAN, subject, summary.attribute) for subject in evidence.subjects]
    within, unsure = [], []
    for whole in wholes:
        if whole.verdict == "breach":
            yield _breach(evidence, summary, whole)
        elif whole.verdict != "within" and (disputed := _disputed(evidence, whole)):
            yield disputed
        elif whole.high <= MATERIAL_RATIO:
            yield _lesser(evidence, whole)
        elif whole.verdict == "within":
            within.append(whole)
        else:
            unsure.append(whole)
    if unsure:
        yield _undecided(evidence, summary, unsure)
    # Where nothing could be compared, the finding above has said so of every group.
    unjudged = _unjudged(evidence, summary, [whole.subject for whole in wholes if whole.known])
    if unjudged:
        yield _left_out(summary, unjudged)
    if within:
        yield _clear(evidence, within, partly=bool(unjudged))


def _breach(evidence: Evidence, summary: ProxySummary, whole: Figure) -> Finding:
    """Told against the reference where that shows it, since the highest group may be one that chance put there."""
    ratios = evidence.figures.by_group(SPAN, whole.subject, summary.attribute, summary.groups)
    below = sorted((own for own in ratios if own.verdict == "breach"), key=lambda own: own.point)
    lead = replace(below[0], low_group=below[0].group) if below else whole
    group, rates = lead.low_group or "", [_rates(evidence, lead, name) for name in ESTIMATORS]
    (weighted, weighted_best), (linear, linear_best) = rates
    others = [quoted(own.group or "") for own in below[1:]]
    also = f" Also below it: {listed(others, most=3)}." if others else ""
    return Finding(
        "serious",
        f"{capital(NAMES[lead.subject])} chose {evidence.favourable} less often for {lead.attribute} {quoted(group)}, "
        "by both estimates",
        f"For {lead.attribute} {quoted(group)}, {_who(evidence, lead)} chose {evidence.favourable} in {weighted.text} "
        f"of cases against {weighted_best.text} for {quoted(lead.high_group or '')} by the weighted estimate, and in "
        f"{linear.text} against {linear_best.text} by the linear one. The 95% intervals of the two ratios span "
        f"{lead.interval}, below the screening level of {lead.limit_text}.{also} {_raw(evidence)}",
        f"Find out what explains the gap: a low ratio is not a legal finding. {_SETTLE}",
        _KEY,
        affected=min(_affected(*pair) for pair in rates),
        shared=True,
    ).on(lead, group)


def _disputed(evidence: Evidence, whole: Figure) -> Finding | None:
    """One estimator shows a breach by itself, and the other does not."""
    limit = whole.limit or 0
    lowest = {name: evidence.figures.get(f"proxy_{name}_ratio", whole.subject, whole.attribute) for name in ESTIMATORS}
    name = next((name for name, figure in lowest.items() if figure.high < limit), None)
    if name is None:
        return None
    lead, [other] = lowest[name], set(ESTIMATORS) - {name}
    own, best = _rates(evidence, lead, other)
    title, second = "Only one estimate can be made of", f"The {other} estimator gives no ratio to confirm it"
    affected = _affected(*_rates(evidence, lead, name))
    if own.known and best.point > 0:
        title, value = "The two estimates disagree on", measure(own.point / best.point, "number", limit=limit)
        second = f"The {other} estimate, {value}, does not clearly show that"
        affected = min(affected, _affected(own, best))
    group = lead.low_group or ""
    return Finding(
        "warning",
        f"{title} how {NAMES[whole.subject]} treated {whole.attribute} {quoted(group)}",
        f"By the {name} estimate, {_who(evidence, whole)} chose {evidence.favourable} for {whole.attribute} "
        f"{quoted(group)} at {lead.stated} times the rate for {quoted(lead.high_group or '')}, below the screening "
        f"level of {plain(limit)}. {second}, so there is no verdict. {_raw(evidence)}",
        _SETTLE,
        _KEY,
        affected=affected,
        shared=True,
    ).on(whole, group)


def _lesser(evidence: Evidence, whole: Figure) -> Finding:
    """Both estimators show a gap that matters, and neither shows a breach."""
    group, rates = whole.low_group or "", [_rates(evidence, whole, name) for name in ESTIMATORS]
    (weighted, weighted_best), (linear, linear_best) = rates
    level = f"the screening level of {whole.limit_text}"
    standing = f", within {level}" if whole.verdict == "within" else f"; only whether it passes {level} is open"
    return Finding(
        "warning",
        f"{capital(NAMES[whole.subject])} treated groups by {whole.attribute} differently, by both estimates",
        f"For {whole.attribute} {quoted(group)}, {_who(evidence, whole)} chose {evidence.favourable} in "
        f"{weighted.text} of cases against {weighted_best.text} for {quoted(whole.high_group or '')} by the weighted "
        f"estimate, and in {linear.text} against {linear_best.text} by the linear one. The 95% intervals of the lowest "
        f"ratio span {whole.interval}. There is a difference{standing}. {_raw(evidence)}",
        f"Find out what explains the gap. {_SETTLE}",
        _KEY,
        affected=min(_affected(*pair) for pair in rates),
        shared=True,
    ).on(whole, group)


def _undecided(evidence: Evidence, summary: ProxySummary, wholes: Sequence[Figure]) -> Finding:
    lead = min(wholes, key=lambda whole: (not whole.known, whole.value or 0))
    weighted, linear = (
        evidence.figures.get(f"proxy_{name}_ratio", lead.subject, lead.attribute) for name in ESTIMATORS
    )
    if not lead.known:
        rates = evidence.figures.by_group("proxy_linear_rate", lead.subject, summary.attribute, summary.groups)
        refused = next((f"{quoted(own.group or '')}: {own.reason}" for own in rates if own.reason), lead.reason)
        told = f"no ratio by {lead.attribute} has both estimates. {refused}"
    elif weighted.n != linear.n:
        told = f"the linear estimator gives some group by {lead.attribute} no rate between 0 and 1."
    else:
        pair = "".join(f" ({own})" for own in common_pair([weighted, linear]))
        told = (
            f"the lowest raw ratio by {lead.attribute}{pair} is {weighted.text} by the weighted estimate and "
            f"{linear.text} by the linear one. Their 95% intervals span {lead.interval}, so they do not agree that it "
            f"is above {lead.limit_text}, nor that it is below."
        ) + " Both do show a difference, which may be slight." * (lead.high < 1)
    others = [NAMES[whole.subject] for whole in wholes if whole is not lead]
    likewise = f" There is no verdict for {listed(others, joiner='or')} either." if others else ""
    return Finding(
        "undecided",
        f"The probabilities give no verdict by {lead.attribute}",
        f"For {_who(evidence, lead)}, {told}{likewise}",
        f"Audit a longer period, or use sharper probabilities. {_SETTLE}",
        _KEY,
        step=_SETTLE,
    ).on(lead)


def _unjudged(evidence: Evidence, summary: ProxySummary, subjects: Sequence[str]) -> dict[str, list[str]]:
    """The subjects for which each group has no verdict at all. A sliver of a remainder is not worth telling."""
    found: dict[str, list[str]] = {}
    for subject in subjects:
        for rate in evidence.figures.by_group("proxy_linear_rate", subject, summary.attribute, summary.groups):
            if rate.status != "ok" and (rate.group != OTHER or (rate.n or 0) >= evidence.design.min_group):
                found.setdefault(quoted(rate.group or ""), []).append(NAMES[subject])
    return found


def _left_out(summary: ProxySummary, unjudged: dict[str, list[str]]) -> Finding:
    subjects = list(dict.fromkeys(name for names in unjudged.values() for name in names))
    return Finding(
        "undecided",
        f"Some groups by {summary.attribute} could not be judged",
        f"There is no verdict on {listed(list(unjudged), most=len(unjudged))} for {listed(subjects, joiner='or')}: "
        "the probabilities do not give both estimates, or the group is too small. The tables say which.",
        "Read their bounds, and audit a longer period or use sharper probabilities.",
        _KEY,
        attribute=summary.attribute,
        topic="proxies_left_out",
        step=_SETTLE,
    )


def _clear(evidence: Evidence, wholes: Sequence[Figure], *, partly: bool) -> Finding:
    lead = min(wholes, key=lambda whole: whole.low)
    who = listed([_who(evidence, whole) for whole in wholes])
    among = " among the groups that could be judged" * partly
    differs = " There is a gap, though a smaller one." * (lead.high < 1)
    return Finding(
        "clear",
        f"Raw ratios by {lead.attribute} are above the screening level for {who}",
        f"For {who}, both estimates put every raw ratio by {lead.attribute}{among} above {lead.limit_text}: the 95% "
        f"intervals of the lowest span {lead.interval}.{differs} {_raw(evidence)}",
        "Test the probabilities against self-reported groups, where you have any.",
        _KEY,
        shared=True,
    ).on(lead)


def _rates(evidence: Evidence, ratio: Figure, estimator: str) -> tuple[Figure, Figure]:
    """Of the two groups that a ratio for a whole attribute names."""
    groups = [ratio.low_group or "", ratio.high_group or ""]
    own, best = evidence.figures.by_group(f"proxy_{estimator}_rate", ratio.subject, ratio.attribute or "", groups)
    return own, best


def _affected(own: Figure, best: Figure) -> int:
    return int((best.low - own.high) * (own.n or 0)) if best.low > own.high else 0


def _raw(evidence: Evidence) -> str:
    unadjusted = "not adjusted by the strata or factors" if evidence.design.adjusts else "not like for like"
    return f"The comparison is raw, {unadjusted}, and rests on the probabilities being right."


def _who(evidence: Evidence, figure: Figure) -> str:
    return NAMES[figure.subject] + referred_only(evidence, figure.subject)
