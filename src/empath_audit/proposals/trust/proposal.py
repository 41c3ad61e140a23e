"""Turns the estimates of trust into a rule for each segment, with the accuracy and the workload to expect."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from empath_audit.proposals.correction.trial import Gap, gaps, gaps_table, widened
from empath_audit.proposals.correction.weights import Bias
from empath_audit.proposals.log_columns import spec_of
from empath_audit.proposals.proposal import Proposal
from empath_audit.proposals.rows import one_per_case
from empath_audit.proposals.segments import Segment
from empath_audit.proposals.trust.estimates import SegmentTrust, Trust, estimate, summed
from empath_audit.proposals.trust.policy import FOLLOW_MODEL, FOLLOW_PERSON, SECOND_REVIEW
from empath_audit.prose import capital, counted, listed, percent, share
from empath_audit.settings.labels import class_meanings
from empath_audit.settings.model import Settings
from empath_audit.text import fold

TITLE = "Trust by segment"
_TOO_FEW = "too few"
_COLUMNS = ["Disagreements", "Settled by an outcome", "Settled by a verdict", "Person right", "95% interval"]


def propose(
    rows: pl.DataFrame,
    parts: Sequence[SegmentTrust],
    shown: Sequence[Segment],
    biases: Sequence[Bias],
    settings: Settings,
) -> Proposal:
    """`rows` are those of `by_part`. `shown` are segments that get an estimate but no rule."""
    overall, plan, measured = estimate(rows), _plan(parts), _gaps(rows, parts, settings)
    tables = [
        {
            "caption": "Who is right when the two disagree, with recent cases counting more",
            "columns": ["Cases", *_COLUMNS],
            "rows": [["All", *_cells(overall, settings)]],
        },
        {
            "caption": "By segment. A case counts in the first that it lies in",
            "columns": ["Segment", *_COLUMNS, "Advice", "Expected accuracy (95% range)"],
            "rows": [[own.name, *_cells(own.trust, settings), own.trust.advice, _expected(own.trust)] for own in parts],
        },
        {
            "caption": "What to expect, judging by the same cases that the advice comes from",
            "columns": ["Measure", f"Share of {'referred cases' if settings.automatic else 'judgements'}", "95% range"],
            "rows": _expectations(plan, few=_is_few(overall, settings)),
        },
        gaps_table("Gaps between groups, in points", "As people decided", "Under this advice", measured),
        {
            "caption": "Patterns that test a protected attribute, which no rule uses",
            "columns": ["Segment", *_COLUMNS],
            "rows": [[own.name, *_cells(estimate(rows.filter(own.holds())), settings)] for own in shown],
        },
    ]
    segments = [{"segment": own.name, "advice": own.trust.advice} | asdict(own.trust) for own in parts]
    return Proposal(
        "trust",
        TITLE,
        _sentence(overall, parts, plan, settings),
        None if overall.person_right is None else _body(parts, settings),
        [*_warnings(rows, overall, parts, biases, measured), *_limits(parts, settings)],
        [table for table in tables if table["rows"]],
        figures={"overall": asdict(overall), "segments": segments, "expected": plan, "gaps": [*map(asdict, measured)]},
        protected=_is_protected(parts),
    )


def _body(parts: Sequence[SegmentTrust], settings: Settings) -> dict[str, Any]:
    rules = [
        {"segment": own.name, "conditions": list(own.segment.conditions) if own.segment else []}
        | ({} if own.person_chose is None else {"person_chose": own.person_chose})
        | {"advice": own.trust.advice}
        for own in parts
    ]
    column, score, names = settings.columns.humans.get("human"), settings.columns.human_score, settings.class_names
    if not any(own.person_chose for own in parts):
        return {"rules": rules}
    if column is None:
        assert score is not None
        cut = score.model_dump(mode="json", include={"at_least", "above"}, exclude_none=True)
        return {"human": spec_of(score, settings) | cut | {"positive": settings.positive_name}, "rules": rules}
    meanings = class_meanings(names)
    meanings = meanings | {fold(value): meanings[fold(name)] for value, name in column.values.items()}
    values = {spelling: names[index] for spelling, index in meanings.items()}
    return {"human": {"column": column.name, "values": values}, "rules": rules}


def _limits(parts: Sequence[SegmentTrust], settings: Settings) -> Iterator[str]:
    if settings.automatic:
        yield "This rests on the cases that were referred to people, and says nothing about the automatic ones."
    if settings.groups and len(settings.class_names) > 2 and any(own.trust.advice == FOLLOW_MODEL for own in parts):
        yield "What this advice does to gaps between groups is left out: that is measured only for two classes."
    if settings.reviewer_columns and any(own.person_chose for own in parts):
        yield f"The policy reads one person's decision, from the column “{settings.reviewer_columns[0]}”."


def _gaps(rows: pl.DataFrame, parts: Sequence[SegmentTrust], settings: Settings) -> list[Gap]:
    """Following the model brings in its disparities. A second review is taken to leave the person's decision."""
    overruled = [own.name for own in parts if own.trust.advice == FOLLOW_MODEL]
    if not overruled or len(settings.class_names) != 2:
        return []
    advised = pl.when(pl.col("segment").is_in(overruled)).then("model").otherwise("human")
    return list(gaps(one_per_case(rows).with_columns(model="human", corrected=advised), settings))


def _plan(parts: Sequence[SegmentTrust]) -> dict[str, Any]:
    """Shares of all judgements. The accuracies are of the share `covered`, in which there is evidence."""
    trusts = [own.trust for own in parts]
    total = sum(own.judgements for own in trusts)
    if not total:
        return {}
    known = [(own.judgements, own.accuracy, own.expected) for own in trusts if own.accuracy and own.expected]
    measured = [own for own in trusts if own.accuracy]
    covered = sum(n for n, _, _ in known)
    plan: dict[str, Any] = {
        "second_reviews": sum(own.disagreements for own in trusts if own.advice == SECOND_REVIEW) / total,
        "overruled": sum(own.disagreements for own in trusts if own.advice == FOLLOW_MODEL) / total,
        "covered": covered / total,
    }
    if covered:
        plan |= {who: sum(n * accuracy[who] for n, accuracy, _ in known) / covered for who in ("person", "model")}
        plan["accuracy"] = [sum(n * ends[end] for n, _, ends in known) / covered for end in (0, 1)]
        plan["margins"] = {
            who: summed((own.judgements / covered, own.margins[who]) for own in measured) for who in ("person", "model")
        } | {"accuracy": summed((own.judgements / covered, own.expected_margins) for own in measured)}
    return plan


def _expectations(plan: dict[str, Any], *, few: bool) -> list[list[str]]:
    among = "" if plan.get("covered") == 1 else f", in the {percent(plan.get('covered', 0))} with evidence"
    measures = {
        "person": f"Right if people are always followed{among}",
        "model": f"Right if the model is always followed{among}",
        "accuracy": f"Right under this advice{among}",
        "second_reviews": "Workload: sent to a second review",
        "overruled": "Decided by the model against the person",
    }
    rows = []
    for key in filter(plan.__contains__, measures):
        ends = plan[key] if key == "accuracy" else [plan[key]] * 2
        if margins := plan.get("margins", {}).get(key):
            rows.append([measures[key], _TOO_FEW if few else _span(ends), _range(ends, margins)])
        else:
            rows.append([measures[key], _span(ends), ""])
    return rows


def _sentence(overall: Trust, parts: Sequence[SegmentTrust], plan: dict[str, Any], settings: Settings) -> str:
    if not overall.disagreements:
        return "People and the model have not disagreed, so there is nothing to choose between."
    if overall.person_right is None:
        return (
            f"No outcome or verdict says who was right in any of {counted(overall.disagreements, 'disagreement')}. "
            "Review some cases from the queue."
        )
    advice = [
        f"{words} in {counted(number, 'segment') if len(parts) > 1 else 'every disagreement'}"
        for own, words in ((FOLLOW_PERSON,) * 2, (FOLLOW_MODEL,) * 2, (SECOND_REVIEW, "get a second review"))
        if (number := sum(part.trust.advice == own for part in parts))
    ]
    when = "When the two disagree" + " and one of them is right" * (len(settings.class_names) > 2)
    seen = "referred cases" if settings.automatic else "judgements"
    evidence = f"{counted(overall.outcomes, 'outcome')} and {counted(overall.verdicts, 'verdict')}"
    interval = _span((overall.low, overall.high))
    found = (
        f"{capital(evidence)} are too few for a figure. {when}, the person may be right in anything from {interval} "
        "of settled cases (95% interval)."
        if _is_few(overall, settings)
        else f"{when}, the person is right in {percent(overall.person_right)} of settled cases (95% interval "
        f"{interval}), from {evidence}."
    )
    rules = capital(listed(advice))
    if _is_protected(parts):
        rules = f"These rules are not advised, since they test a protected attribute: {listed(advice)}"
    return f"{found} {rules}. That sends {percent(plan['second_reviews'])} of {seen} to a second review."


def _is_few(trust: Trust, settings: Settings) -> bool:
    return trust.outcomes + trust.verdicts < settings.min_group


def _is_protected(parts: Sequence[SegmentTrust]) -> bool:
    return any(own.segment and own.segment.protected for own in parts)


def _cells(trust: Trust, settings: Settings) -> list[str]:
    counts = [f"{number:,}" for number in (trust.disagreements, trust.outcomes, trust.verdicts)]
    if trust.person_right is None:
        return [*counts, "unknown", "unknown"]
    right = _TOO_FEW if _is_few(trust, settings) else percent(trust.person_right)
    return [*counts, right, _span((trust.low, trust.high))]


def _expected(trust: Trust) -> str:
    return _range(trust.expected, trust.expected_margins) if trust.expected else "unknown"


def _range(ends: Sequence[float], margins: Sequence[float]) -> str:
    return _span((max(ends[0] - margins[0], 0), min(ends[1] + margins[1], 1)))


def _span(ends: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(percent(end) for end in ends))


def _warnings(
    rows: pl.DataFrame, overall: Trust, parts: Sequence[SegmentTrust], biases: Sequence[Bias], measured: Sequence[Gap]
) -> Iterator[str]:
    if wider := widened(measured):
        yield f"Compared with what people decided, this advice would widen the gap in {wider}."
    if any(own.person_chose for own in parts):
        yield "Outcomes depend on the decision, so the overall estimate holds only for settled cases."
    if overall.verdicts:
        picked = share(int(rows["picked"].sum()), overall.outcomes + overall.verdicts)
        yield (
            f"A verdict is a reviewer's opinion, not an outcome. Of the evidence, {picked} is verdicts on cases that "
            "were queued for being unclear, and need not be typical."
        )
    if _is_protected(parts):
        yield "These rules test a protected attribute, which is unlawful in some settings. Take legal advice."
    if any(own.trust.advice == FOLLOW_PERSON for own in parts):
        yield from (f"{bias} Following the person keeps that bias." for bias in biases)
    if any(own.trust.advice == FOLLOW_MODEL for own in parts):
        yield "Advice to follow the model does not lift any duty of human oversight."
