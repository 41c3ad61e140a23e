"""Fits candidates on the first half of the cases, chooses one on the next fifth, and tests it once on the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from empath_audit import sql
from empath_audit.analyses.alternatives import candidates, stand_ins, wording
from empath_audit.analyses.alternatives.candidates import Contender
from empath_audit.analyses.alternatives.cases import Offered, ThreeParts, barred, offered, three_parts
from empath_audit.analyses.alternatives.criteria import choose, judge
from empath_audit.analyses.alternatives.gap import Refusal, TargetGap, find_gap
from empath_audit.analyses.alternatives.measures import approvals, by_group
from empath_audit.analyses.alternatives.record import FEWEST_APPROVALS, LoggedInput, SearchRecord
from empath_audit.analyses.alternatives.refit import Encoded, encode
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.prose import listed, percent, quoted
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name
from empath_audit.warehouse.window.features import Feature


def is_wanted(settings: Settings) -> bool:
    """Whether the settings allow a search and give it something to try. It reads no row."""
    columns = settings.columns
    if not (settings.alternatives.search and columns.outcome and settings.favourable and settings.observed_groups):
        return False
    named = {fold_name(own.name) for own in (*settings.factors, *settings.searched_features)}
    modelled = (columns.model or columns.score) and not settings.layout
    return bool(modelled and (named - set(barred(settings)) or settings.challengers))


def search_alternatives(
    con: sql.Connection, settings: Settings, design: Design, factors: Sequence[Feature], features: Sequence[Feature]
) -> SearchRecord | None:
    """Of the table `judgements`. None unless a search `is_wanted`."""
    if not is_wanted(settings):
        return None
    asked = settings.alternatives
    record = SearchRecord("refused", asked.tolerance, design.limits["impact_ratio"], attribute=asked.attribute)
    try:
        if len(design.classes) != 2 or len(design.favourables) != 1:
            raise Refusal(*wording.MANY_CLASSES)
        if not design.has("model"):
            raise Refusal(*wording.NO_DECISION)
        inputs = offered(settings, factors, features)
        parts = three_parts(con, design, inputs)
        if (gap := find_gap(design, parts, asked.attribute, record.limit)) is None:
            return replace(record, result="no_gap", reason=wording.no_gap(record))
        return _search(design, parts, inputs, gap, record)
    except Refusal as refusal:
        return replace(record, reason=refusal.args[0], remedy=refusal.args[1])


def _search(
    design: Design, parts: ThreeParts, inputs: Sequence[Offered], gap: TargetGap, record: SearchRecord
) -> SearchRecord:
    examined = [_examine(design, parts, gap, own) for own in inputs]
    logged, usable = [own for own, _ in examined], [own for _, own in examined if own]
    proxies = [own.name for own in sorted(logged, key=lambda own: -(own.auc or 0)) if own.proxy and not own.left_out]
    codes = parts.fit.codes(f"g{gap.attribute}")
    one_score = (
        design.has("score") and design.positive is not None and parts.everyone.rows["model_version"].n_unique() == 1
    )
    contenders = [
        *(candidates.cuts(design) if one_score else ()),
        *candidates.refitted(usable, proxies, parts.fit, [(codes == gap.best, codes == own) for own in gap.behind]),
        *candidates.challengers(design, parts.everyone),
    ]
    if not contenders:
        raise Refusal(*wording.NOTHING_USABLE)
    cases = parts.choose
    tried = [judge(design, gap, record.tolerance, own, cases, own.decide(cases)[0], final=False) for own in contenders]
    attribute = design.attributes[gap.attribute]
    record = replace(
        record,
        result="none_found",
        attribute=attribute.name,
        group=attribute.groups[gap.behind[0]],
        families=tuple(dict.fromkeys(own.family for own in contenders)),
        by_time=parts.by_time,
        sampled=parts.sampled,
        parts=tuple(parts.described()),
        inputs=tuple(logged),
        candidates=tuple(tried),
        warnings=tuple(_warnings(design, parts, gap)),
    )
    eligible = [own for own, measured in zip(contenders, tried, strict=True) if not measured.misses]
    chosen = choose(eligible, next((own.refit for own in contenders if own.refit), None), gap, record.tolerance, parts)
    return record if chosen is None else _test(design, parts, gap, chosen, record)


def _examine(design: Design, parts: ThreeParts, gap: TargetGap, own: Offered) -> tuple[LoggedInput, Encoded | None]:
    if own.barred or (encoded := encode(own, parts.fit)) is None:
        return LoggedInput(
            own.name, own.role, own.barred or "it hardly varies, or has too few cases of each value"
        ), None
    found = [stand_ins.strength(own, parts, f"g{gap.attribute}", group, gap.best) for group in gap.behind]
    auc = max(filter(None, found), default=None)
    described = LoggedInput(own.name, own.role, auc=auc, proxy=(auc or 0) >= stand_ins.PROXY)
    name = (
        design.attributes[gap.attribute].name if (auc or 0) >= stand_ins.COPY else stand_ins.copied(own, parts, design)
    )
    return (replace(described, left_out=f"it all but gives {name} away"), None) if name else (described, encoded)


def _test(design: Design, parts: ThreeParts, gap: TargetGap, own: Contender, record: SearchRecord) -> SearchRecord:
    cases = parts.test
    decided, cut = own.decide(cases)
    newly, refusal = decided & ~cases.approved, None
    counts = approvals(cases, gap.attribute, gap.groups, decided)
    if (counts.both + counts.only_new).min() < FEWEST_APPROVALS:
        refusal = wording.FEW_APPROVALS
    if newly.any() and cases.known[newly].mean() < cases.known.mean() / 2:
        refusal = wording.UNSEEN
    if refusal:
        return replace(record, result="refused", reason=refusal[0], remedy=refusal[1])
    tested = judge(design, gap, record.tolerance, own, cases, decided, final=True)
    record = replace(record, result="not_confirmed", tested=tested, groups=tuple(by_group(design, cases, decided)))
    if unscored := float(np.isnan(own.score(cases)).mean()):
        kept = f"The candidate has no answer for {percent(unscored)} of the test cases. They keep the model's decision."
        record = replace(record, warnings=(kept, *record.warnings))
    return record if tested.misses else replace(record, result="recommended", rule={**own.rule, "cut": cut})


def _warnings(design: Design, parts: ThreeParts, gap: TargetGap) -> Iterator[str]:
    attribute = design.attributes[gap.attribute]
    if small := [name for code, name in enumerate(attribute.groups) if code not in gap.groups and name != UNKNOWN]:
        yield (
            f"The search's ratio for {attribute.name} leaves out {listed([*map(quoted, small)])}, with too few cases "
            "or approvals to test. The ratio over all groups may be lower."
        )
    if design.probable:
        names = listed([own.name for own in design.probable])
        yield f"The effect on {names} was not checked, since the log has only probabilities for it."
    if parts.everyone.rows["model_version"].n_unique() > 1:
        yield "The logged decisions are those of several versions of the model, so no moved cut was tried."
    if design.automatic or design.has("human") or design.stages:
        yield "These are the model's decisions, before any person reviews them. Final decisions may move less."
