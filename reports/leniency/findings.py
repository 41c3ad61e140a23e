"""The surest trends, or else how large a one these labels could have shown."""

from collections.abc import Sequence

from empath_audit.analyses.leniency.record import Leniency
from empath_audit.analyses.patterns.rules import Search
from empath_audit.prose import listed
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.leniency.wording import LEFT_OUT, ToldTrend, judge, same_cases, size, told, untested
from empath_audit.reports.patterns.wording import features, topic

MOST_FINDINGS = 2
#: Where a trend of this share of the scale could be missed, finding none is too little evidence.
_LARGE = 0.2
_NO_CAUSE = "Cases with the same label can differ in merit, so this shows no cause."
_MERIT = "The reference goes the same way, so the judge may be seeing merit that the labels are too coarse to hold."
_NEXT = "Read cases at each end where the two differ. To find the cause, change only that feature and judge again."
_NO_PASS = "Do not read this as a pass."


def added_to(earlier: list[Finding], evidence: Evidence) -> list[Finding]:
    """One finding on a feature. For a judge it is this one, which allows for the reference; elsewhere, the pattern."""
    found = evidence.results.detail(Leniency)
    if found is None:
        return earlier
    trends, patterns = told(evidence, found), _patterns(evidence)
    chosen = sorted((own for own in trends if own.trend.found), key=lambda own: own.trend.may_be_merit)
    if not evidence.design.labelled:
        known = {patterns.get(own.topic) for own in earlier}
        chosen = [own for own in chosen if not own.trend.may_be_merit and own.trend.feature not in known]
        return [*earlier, *map(_finding, chosen[:MOST_FINDINGS])]
    named = {own.trend.feature for own in chosen[:MOST_FINDINGS]}
    kept = [own for own in earlier if patterns.get(own.topic) not in named]
    return [*kept, *(map(_finding, chosen[:MOST_FINDINGS]) if chosen else [_nothing(evidence, found, trends)])]


def _patterns(evidence: Evidence) -> dict[str, str]:
    """By topic, the one feature of each pattern in which the model has a part."""
    patterns = [own for own in evidence.detail(Search).patterns if own.subject != "human"]
    return {topic(own): features(own)[0] for own in patterns if len(features(own)) == 1}


def _finding(own: ToldTrend) -> Finding:
    merit = own.trend.may_be_merit
    only = "This is on the cases that have a reference." * (not own.evidence.design.labelled)
    return Finding(
        "note" if merit else "warning",
        own.title,
        " ".join(filter(None, (own.sentence, only, _MERIT if merit else _NO_CAUSE))),
        _NEXT,
        "leniency",
        question="errs" if own.evidence.design.labelled else "accuracy",
        picture=own.picture,
        shared=True,
    ).on(own.whole)


def _nothing(evidence: Evidence, found: Leniency, trends: Sequence[ToldTrend]) -> Finding:
    if not trends:
        why, remedy = LEFT_OUT.get(found.left_out, (" ".join(untested(found)), "Label more cases."))
        title = "Where the judge errs was not tested"
        return Finding(
            "undecided", title, why, remedy or _NO_PASS, "leniency", topic="leniency_untested", step=_NO_PASS
        )
    names = listed(list(dict.fromkeys(own.trend.feature for own in trends)), joiner="or")
    ratings = evidence.design.ratings
    spans: dict[str | None, float] = {None: 1.0}
    spans |= {own.name: own.high - own.low for own in (ratings.constructs if ratings else ())}
    weakest = max((own.trend for own in trends), key=lambda own: own.detectable / spans[own.construct])
    best = min((own.trend for own in trends), key=lambda own: own.detectable / spans[own.construct])
    sizes = dict.fromkeys(size(evidence, own.detectable).split()[0] for own in (best, weakest))
    reach = f"{' to '.join(sizes)} {size(evidence, 0).partition(' ')[2]}"
    said = [
        f"Among {same_cases(evidence)}, {judge(evidence)} shows no clear and material trend with {names}.",
        f"These labels would usually show a difference of {reach} between a feature's ends, and could miss less.",
    ]
    if best.failing > 0:
        gap = best.detectable / best.failing
        shown = f"{size(evidence, gap)} or more" if gap < 1 else "more than is possible"
        said.append(f"A difference in false passes alone would need to be {shown}.")
    weak = best.detectable / spans[best.construct] > _LARGE
    return Finding(
        "undecided" if weak else "clear",
        "Too few labels to tell where the judge errs" if weak else "No trend was found in the judge's leniency",
        " ".join([*said, *untested(found)]),
        "Label more cases if a smaller bias would matter.",
        "leniency",
        topic="no_leniency",
        shared=True,
    )
