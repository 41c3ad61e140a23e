"""Look-ups in the adjusted figures, which hold each group against the reference only."""

from dataclasses import replace
from math import exp, hypot, inf, log

from empath_audit.analyses.adjusted.factor_use import FactorsUsed
from empath_audit.metrics.design import FINAL
from empath_audit.prose import listed
from empath_audit.reports.disparities import comparable, large
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure, read_figures
from empath_audit.reports.ratios import Shortfall, widened
from empath_audit.text import fold_name

METRIC = "adjusted_ratio"
_RATES = ("compared_rate", "expected_rate")
TAINTED = "A factor can itself carry discrimination."
SCORE_AS_FACTOR = (
    "The model's own score is among the things allowed for, so it explains the model's decisions by definition, "
    "and says nothing of whether the score is fair."
)


def basis(evidence: Evidence) -> str:
    """`the factors`, `the strata` or both."""
    design = evidence.design
    return "the " + listed(["factors"] * bool(design.factors) + ["strata"] * bool(design.strata))


def alike_in(evidence: Evidence) -> list[str]:
    """The factors that could be used, and the columns of the strata."""
    usable = evidence.results.detail(FactorsUsed)
    return [
        *(usable.used if usable and usable.used else evidence.design.factors),
        *(column.name for column in evidence.design.strata),
    ]


def circular(evidence: Evidence, subject: str) -> bool:
    """Whether decisions of the model are compared at the same score of the model."""
    score = dict(evidence.content.columns).get("score")
    by_model = ["model", FINAL, *(stage.subject for stage in evidence.design.stages if stage.by == "model")]
    return subject in by_model and score is not None and fold_name(score) in map(fold_name, alike_in(evidence))


def reference(evidence: Evidence, subject: str, attribute: str) -> str | None:
    named = evidence.figures.rows("reference_ratio", subject, attribute)["high_group"].drop_nulls()
    return named[0] if len(named) else None


def gaps(evidence: Evidence, subject: str, attribute: str) -> list[Shortfall]:
    """For each group that fares worse than another on like cases, its clearest gap; the clearest of all first."""
    figures, found = evidence.figures, []
    ratios = _compared(evidence, subject, attribute)
    yardsticks = set(large(figures.rows("favourable_rate", subject, attribute))["group"])
    for ratio in ratios:
        if not (ratio.high < 1 or (ratio.low > 1 and ratio.group in yardsticks)):
            continue
        own, expected = (figures.get(name, subject, attribute, ratio.group) for name in _RATES)
        if ratio.high < 1:
            found.append(Shortfall(ratio, own, expected.point, len(ratios)))
        else:
            found.append(_mirrored(evidence, _inverse(evidence, ratio, len(ratios)), own, expected, len(ratios)))
    # Where the reference is never favoured on like cases, only the attribute's own row holds the ratio.
    whole, base = figures.get(METRIC, subject, attribute), reference(evidence, subject, attribute)
    if whole.verdict == "breach" and whole.high_group in yardsticks and whole.low_group == base:
        own, expected = (figures.get(name, subject, attribute, whole.high_group) for name in _RATES)
        if expected.point == 0:
            found.append(_mirrored(evidence, replace(whole, group=whole.low_group), own, expected, 1))
    found.sort(key=lambda gap: (not gap.breach, gap.ratio.high))
    return [gap for place, gap in enumerate(found) if gap.group not in [other.group for other in found[:place]]]


def between(evidence: Evidence, subject: str, attribute: str, group: str, other: str) -> Figure:
    """The adjusted ratio of one group to another. Where neither is the reference, it is the ratio of their ratios."""
    top, bottom = evidence.figures.by_group(METRIC, subject, attribute, [group, other])
    base = reference(evidence, subject, attribute)
    if other == base or not top.known:
        return top
    if not bottom.point > 0:
        return Figure(METRIC, subject, attribute, group, reason=bottom.reason)
    among = len(_compared(evidence, subject, attribute))
    if group == base:
        return _inverse(evidence, bottom, among)
    if not (top.low > 0 and bottom.low > 0 and top.high < inf and bottom.high < inf):
        return Figure(METRIC, subject, attribute, group, reason="Too few decisions were favourable.")
    # As if the two erred independently. They share the reference's error, which cancels, so this is on the wide side.
    value = top.point / bottom.point
    down = hypot(log(top.point / top.low), log(bottom.high / bottom.point))
    up = hypot(log(top.high / top.point), log(bottom.point / bottom.low))
    return _screened(
        replace(top, value=value, ci_low=value / exp(down), ci_high=value * exp(up), high_group=other), among
    )


def lowest_of_large(evidence: Evidence, subject: str, attribute: str) -> Figure:
    """The attribute's adjusted ratio, but among its large groups alone where it has two of them and others too."""
    whole = evidence.figures.get(METRIC, subject, attribute)
    rates = evidence.figures.rows("favourable_rate", subject, attribute)
    names = set(large(rates)["group"]) - {reference(evidence, subject, attribute)}
    if not names or len(names) + 1 >= comparable(rates).height:
        return whole
    ratios = evidence.figures.by_group(METRIC, subject, attribute, sorted(names))
    if refused := [ratio for ratio in ratios if not ratio.known]:
        return replace(refused[0], group=None)
    both = [*ratios, *(_inverse(evidence, ratio, 1) for ratio in ratios if ratio.point > 0)]
    lowest, wide = min(both, key=lambda ratio: ratio.point), [widened(ratio, len(ratios)) for ratio in both]
    low, high = min(ratio.low for ratio in wide), min(1, *(ratio.high for ratio in wide))
    return _screened(replace(lowest, group=None, low_group=lowest.group, ci_low=low, ci_high=high), 1)


def _mirrored(evidence: Evidence, ratio: Figure, better: Figure, expected: Figure, among: int) -> Shortfall:
    """The reference's gap is known on the other group's cases, so it speaks for no more people than those."""
    own = evidence.figures.get("favourable_rate", ratio.subject, ratio.attribute, ratio.group)
    return Shortfall(ratio, replace(expected, n=min(own.n or 0, better.n or 0)), better.point, among, mirrored=True)


def _compared(evidence: Evidence, subject: str, attribute: str) -> list[Figure]:
    rows = comparable(evidence.figures.rows(METRIC, subject, attribute))
    return [ratio for ratio in read_figures(rows, evidence.figures.limits) if ratio.group != ratio.high_group]


def _inverse(evidence: Evidence, ratio: Figure, among: int) -> Figure:
    """The reference against the group. Only the attribute's own row can make that a breach in `metrics.csv`."""
    value, low, high = (1 / end if end > 0 else inf for end in (ratio.point, ratio.high, ratio.low))
    turned = replace(ratio, group=ratio.high_group, high_group=ratio.group, value=value, ci_low=low, ci_high=high)
    turned, whole = _screened(turned, among), evidence.figures.get(METRIC, ratio.subject, ratio.attribute)
    named = (whole.low_group, whole.high_group) == (turned.group, turned.high_group)
    if named and whole.verdict == "breach" and turned.high < (whole.limit or 0):
        return replace(turned, verdict="breach")
    overruled = turned.verdict == "breach" and whole.verdict != "breach"
    return replace(turned, verdict="insufficient_evidence") if overruled else turned


def _screened(ratio: Figure, among: int) -> Figure:
    if ratio.limit is None:
        return ratio
    wide = widened(ratio, among)
    within = "within" if wide.low >= ratio.limit else "insufficient_evidence"
    return replace(ratio, verdict="breach" if wide.high < ratio.limit else within)
