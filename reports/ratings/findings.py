"""Findings on ratings: offsets, missed cases, the ceiling, collapse and the generation gap."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from empath_audit.analyses.ratings.agreement import CONFLICT
from empath_audit.analyses.ratings.tables import RatingTables
from empath_audit.metrics.design import UNKNOWN
from empath_audit.prose import capital, listed, plain, quoted, uncapital
from empath_audit.reports.disparities import MATERIAL_GAP, people
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding, Severity
from empath_audit.reports.questions import Question
from empath_audit.reports.ratings.constructs import ConstructFigures, in_full, rated
from empath_audit.stats.intervals import ALPHA, normal_quantile

_OFFSET = 0.05  # of the scale's length: a smaller steady offset is only noted
_MISSED = 0.2
_GENERATION = 0.01  # of the scale's length, likewise
_AGAINST = {"model": "the reference", "pair": "people"}


def find(evidence: Evidence) -> list[Finding]:
    if (tables := evidence.results.detail(RatingTables)) is None:
        return []
    constructs = rated(evidence)
    return [
        *(finding for own in in_full(constructs) for finding in _offset(own)),
        *_constant(constructs),
        *_conflicts(constructs, tables),
        *_collapse(evidence.figures.get("construct_collapse", "pair")),
        *_generation(constructs),
        *_ceiling(constructs),
        *(finding for attribute in evidence.attributes for finding in _uneven(constructs, attribute)),
        *(finding for attribute in evidence.attributes for finding in _screening(evidence, constructs, attribute)),
    ]


def _finding(
    severity: Severity, title: str, sentence: str, action: str, figure: Figure, topic: str = "", step: str = ""
) -> Finding:
    """One on a group bears on fairness, and one with a topic is a fault in the log."""
    question: Question = "fairness" if figure.attribute else "log" if topic else "accuracy"
    return Finding(
        severity, title, capital(sentence), action, "ratings", topic=topic, question=question, step=step or action
    ).on(figure)


def _on(own: ConstructFigures) -> str:
    return f"on {quoted(own.construct.name)}, " if own.construct.name else ""


def _also(others: Sequence[ConstructFigures]) -> str:
    return f" The same holds for {listed([quoted(own.name) for own in others])}." if others else ""


def _points(value: float) -> str:
    return f"{abs(value):.1f}" if abs(value) >= 1 else plain(float(f"{abs(value):.2g}"))


def _offset(own: ConstructFigures) -> Iterator[Finding]:
    if (subject := own.subjects[0]) == "human":
        return
    offset, error = (own.figures.get(metric, subject) for metric in ("mean_difference", "mae"))
    missed, against = own.figures.get("fnr", "model"), _AGAINST[subject]
    clear, shown = offset.low > 0 or offset.high < 0, offset
    if clear:
        side = "above" if offset.point > 0 else "below"
        title = f"The model scores {side} {against}"
        ends = " to ".join(_points(end) for end in sorted((offset.low, offset.high), key=abs))
        small = "; small sample" * (offset.status == "small_sample")
        sentence = f"the model scores {_points(offset.point)} points {side} {against} (95% interval {ends}{small})"
    else:
        title = f"No clear offset between the model and {against}"
        sentence = f"the model's ratings minus those of {against} average {offset.stated}"
    material = clear and abs(offset.point) >= _OFFSET * own.span
    if missed.known and own.construct.cutoff is not None:
        sentence += " and misses " if clear else ", and it misses "
        sentence += f"{missed.stated} of those at or above the cut-off of {plain(own.construct.cutoff)}"
        if missed.low > _MISSED and not material:
            title, shown = "The model misses many cases at the cut-off", missed
    worrying = material or missed.low > _MISSED
    finding = _finding(
        "warning" if worrying else "note",
        title,
        f"{_on(own)}{sentence}. A rating is {_points(error.point)} points off on average.",
        "Do not read the model's ratings against the scale's usual bands until they have been checked on new cases.",
        offset,
    )
    yield replace(finding, figure=shown, affected=int(missed.low * (missed.n or 0)) if missed.low > 0 else 0)


def _constant(constructs: Sequence[ConstructFigures]) -> Iterator[Finding]:
    kappas = [(own, own.figures.get("weighted_kappa", subject)) for own in constructs for subject in own.subjects]
    if flat := {own.index: (own, kappa) for own, kappa in kappas if not kappa.known and (kappa.n or 0) > 1}:
        (own, kappa), *others = flat.values()
        yield _finding(
            "warning",
            "Some ratings never vary",
            f"{_on(own)}one side gave every case the same rating, so agreement cannot be measured."
            + _also([other for other, _ in others]),
            "Check that the right columns are mapped, and that the rater is not returning a default.",
            kappa,
            "constant_ratings",
            "Find out whether the rater is returning a default.",
        )


def _conflicts(constructs: Sequence[ConstructFigures], tables: RatingTables) -> Iterator[Finding]:
    if found := [own for own in constructs if own.construct.name in tables.conflicting and "model" in own.subjects]:
        yield _finding(
            "warning",
            "A case has more than one model rating or reference",
            f"{_on(found[0])}{uncapital(CONFLICT)}{_also(found[1:])}",
            "Check that `case_id` names one text. If the model rated it several times, keep one run with `query`.",
            found[0].figures.get("mae", "model"),
            "conflicting_ratings",
            "Find out why one case has several.",
        )


def _collapse(figure: Figure) -> Iterator[Finding]:
    measured = f"Construct collapse is {figure.stated}"
    wording: dict[str | None, tuple[Severity, str, str, str]] = {
        "collapsed": (
            "warning",
            "The model blurs distinct constructs",
            f"{measured}: the model runs the constructs together more than people do.",
            "Treat its ratings as one overall signal, not as a measure of each construct.",
        ),
        "distinct": (
            "clear",
            "The model keeps the constructs apart",
            f"{measured}: the model tells the constructs apart about as well as people do.",
            "Audit again when the model or its prompt changes.",
        ),
        "inconclusive": (
            "undecided",
            "Whether the model blurs constructs is unclear",
            f"{measured}, which allows both no blurring and a marked one.",
            "Have two people rate more of the same cases.",
        ),
    }
    if figure.verdict in wording:
        yield _finding(*wording[figure.verdict], figure)


def _generation(constructs: Sequence[ConstructFigures]) -> Iterator[Finding]:
    gaps = [(own, own.figures.get("generation_gap", "model")) for own in constructs]
    widening = _widening(sum(gap.known for _, gap in gaps))
    if clear := [(own, gap) for own, gap in gaps if gap.point > widening * (gap.point - gap.low)]:
        (own, gap), *others = sorted(clear, key=lambda found: -found[1].point / found[0].span)
        yield _finding(
            "warning" if gap.point >= _GENERATION * own.span else "note",
            "The model does better on generated texts than on people's",
            f"{_on(own)}the model's mean error is larger on texts that people wrote than on texts that a model wrote, "
            f"by {gap.stated} on the scale.{_also([other for other, _ in others])}",
            "Judge the model on texts that people wrote only.",
            gap,
        )


def _ceiling(constructs: Sequence[ConstructFigures]) -> Iterator[Finding]:
    both = [(own, own.figures.get("weighted_kappa", "pair")) for own in constructs]
    both = [(own, kappa) for own, kappa in both if kappa.known and own.ceiling.known]
    if not both:
        return
    short = [(own, kappa) for own, kappa in both if kappa.high < own.ceiling.low]
    (own, kappa), *others = sorted(short or both, key=lambda found: found[1].point - found[0].ceiling.point)
    sentence = f"{_on(own)}the model's weighted kappa with a person is {kappa.stated}; "
    sentence += f"between two people it is {own.ceiling.stated}."
    if short:
        title = "The model agrees with people less than they agree with each other"
        sentence += _also([other for other, _ in others])
        yield _finding("warning", title, sentence, "Do not let its rating stand in for a second person's.", kappa)
    else:
        sentence += f" Of {len(both)} constructs, it compares worst on this one." * bool(others)
        action = "This does not show that they are equal. If people agree poorly, the ceiling itself is low."
        title = "The model is not clearly below people's agreement with each other"
        yield _finding("note", title, sentence, action, kappa)


def _widening(comparisons: int) -> float:
    """What an interval is stretched by, so that one of many is not singled out by chance."""
    return normal_quantile(ALPHA / max(comparisons, 1)) / normal_quantile()


def _screening(evidence: Evidence, constructs: Sequence[ConstructFigures], attribute: str) -> Iterator[Finding]:
    """At the cut-offs that the findings on decisions do not cover. A breach of a limit is told elsewhere too."""
    for metric, rate in (("tpr_gap", "sensitivity"), ("fpr_gap", "specificity")):
        covered = evidence.figures.get(metric, "model", attribute)
        gaps = [(own, own.figures.get(metric, "model", attribute)) for own in constructs]
        wide = [(own, gap) for own, gap in gaps if gap.low > MATERIAL_GAP and gap.verdict != "breach"]
        if wide := [(own, gap) for own, gap in wide if (gap.value, gap.n) != (covered.value, covered.n)]:
            (own, gap), *others = sorted(wide, key=lambda found: -found[1].low)
            ends = [quoted(group or "") for group in (gap.low_group, gap.high_group)]
            worst, best = ends if metric == "tpr_gap" else reversed(ends)
            group = (gap.low_group if metric == "tpr_gap" else gap.high_group) or ""
            size = own.figures.get(metric.removesuffix("_gap"), "model", attribute, group).n or 0
            finding = _finding(
                "warning",
                f"The model's {rate} differs by {attribute}",
                f"{_on(own)}the model's {rate} at the cut-off is lowest for {worst} and highest for {best}. The "
                f"{uncapital(gap.title)} is {gap.stated}.{_also([other for other, _ in others])}",
                "Read the lowest group's cases that fell on the wrong side of the cut-off.",
                gap,
            )
            yield replace(finding, group=group, affected=people(evidence, "model", gap.low * size))


def _uneven(constructs: Sequence[ConstructFigures], attribute: str) -> Iterator[Finding]:
    found = []
    for own in (own for own in constructs if own.subjects and own.subjects[0] != "human"):
        rows = own.figures.rows("mean_difference", own.subjects[0], attribute).filter(status="ok")
        rows = rows.filter(pl.col("group") != UNKNOWN).drop_nulls("ci_low")
        if rows.height < 2:
            continue
        value, margin = rows["value"], (rows["ci_high"] - rows["ci_low"]) / 2 * _widening(rows.height * len(constructs))
        top, bottom = (value - margin).arg_max() or 0, (value + margin).arg_min() or 0
        gap = value[top] - value[bottom]
        if gap > margin[top] + margin[bottom] and gap >= _OFFSET * own.span:
            groups = [rows["group"][place] for place in (top, bottom)]
            ends = own.figures.by_group("mean_difference", own.subjects[0], attribute, groups)
            found.append((gap / own.span, own, ends))
    if found:
        (_, own, ends), *others = sorted(found, key=lambda one: -one[0])
        said = " but ".join(f"{figure.stated} for {quoted(figure.group or '')}" for figure in ends)
        top_end, bottom_end = ends
        lower = abs(bottom_end.point) > abs(top_end.point)
        furthest, other_end, way = (bottom_end, top_end, "lower") if lower else (top_end, bottom_end, "higher")
        finding = _finding(
            "warning",
            f"The model's offset differs by {attribute}",
            f"{_on(own)}the model's ratings minus those of {_AGAINST[own.subjects[0]]} average {said}."
            + _also([other for _, other, _ in others]),
            "Check whether the groups differ in severity, which can shift an offset. Read cases from both.",
            furthest,
        )
        whom = f"{attribute} {quoted(furthest.group or '')} {way} than {quoted(other_end.group or '')}"
        claim = f"Relative to {_AGAINST[own.subjects[0]]}, the model rates {whom}"
        yield replace(finding, answer=f"{claim}; like cases were not compared")
