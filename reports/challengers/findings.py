"""One note on each challenger. It decided nothing, so nothing here calls for action or recommends it."""

from collections.abc import Iterator

from empath_audit.analyses.challengers.analysis import Challenged
from empath_audit.analyses.challengers.changes import SELECTIVE
from empath_audit.prose import amount, capital, counted, listed, measure
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.picture import picture

KEY = "challengers"
RATIO, SAME_RATE = "impact_ratio_change", "impact_ratio_change_at_same_rate"
#: A change in a ratio that is smaller than this is as good as none.
_SLIGHT = 0.03


def find(evidence: Evidence) -> Iterator[Finding]:
    for subject in evidence.design.challenger_subjects:
        swapped = evidence.figures.get("swapped_share", subject)
        if swapped.known:
            yield _compared(evidence, subject).on(swapped)
        elif not evidence.content.protected:
            yield _not_compared(evidence, subject).on(swapped)


def _not_compared(evidence: Evidence, subject: str) -> Finding:
    sentence = f"No case has a decision by both the model and {NAMES[subject]}."
    action = "Check its column under `challengers`."
    if faulty := evidence.detail(Challenged).faulty.get(subject):
        sentence += (
            f" In {counted(faulty, 'case')} its value is unreadable, out of range or no class. The rest may be "
            "one-sided, so none is used."
        )
        action = "Check its `values`, `missing` and `range` under `challengers`, and `max_bad_share`."
    title = f"{capital(NAMES[subject])} could not be compared"
    return Finding("note", title, sentence, action, KEY, step="Ask for its decisions on the same cases.")


def _compared(evidence: Evidence, subject: str) -> Finding:
    get = evidence.figures.get
    swapped, scored = get("swapped_share", subject), get("scored_share", subject)
    ratios = _ratios(evidence, subject)
    part = "" if scored.point == 1 or scored.bound or not scored.known else f", which are {scored.text} of the model's"
    said = [
        f"{capital(NAMES[subject])} differs from the model in {swapped.stated} of the cases that both decided{part}."
    ]
    if ratios:
        said += [_lowest(evidence, ratios[0]), *_approving(evidence, ratios[0])]
        if worse := [own.attribute or "" for own in ratios[1:] if own.high < 0]:
            said.append(f"By {listed(worse)}, the lowest ratio would clearly fall.")
    said += _accuracy(evidence, subject)
    swaps = [(own.title, own) for way in ("in", "out") for own in [get(f"swapped_{way}_share", subject)]]
    return Finding(
        "note",
        f"{capital(NAMES[subject])} {_headline(evidence, subject, ratios)}",
        " ".join(said),
        "See who would be swapped in and out. This comparison alone is no reason to adopt it.",
        KEY,
        picture=picture("Share of the cases that both decided", swaps, marked=None),
        shared=True,
    )


def _ratios(evidence: Evidence, subject: str) -> list[Figure]:
    """The change by each attribute, starting where the model's own ratio is lowest."""
    lowest = evidence.detail(Challenged).lowest
    names = sorted(
        (name for name in evidence.attributes if (subject, name) in lowest), key=lambda n: lowest[subject, n]
    )
    return [own for name in names if (own := evidence.figures.get(RATIO, subject, name)).known]


def _headline(evidence: Evidence, subject: str, ratios: list[Figure]) -> str:
    """A gain is never told without a clear loss that comes with it."""
    accuracy = evidence.figures.get("accuracy_change", subject)
    gains = ["be right more often"] * (accuracy.low > 0)
    losses = ["be right less often"] * (accuracy.high < 0)
    if worse := [own.attribute or "" for own in ratios if own.high < 0]:
        losses.insert(0, f"lower the impact ratio by {listed(worse, most=2)}")
    if ratios and ratios[0].low > 0:
        same, how = evidence.figures.get(SAME_RATE, subject, ratios[0].attribute), ""
        if _favours_more(evidence, subject) and not same.low > 0:
            sure = same.high < min(_SLIGHT, ratios[0].point / 2)
            how = f", {'only' if sure else 'perhaps only'} by favouring more cases"
        gains.append(f"raise the impact ratio by {ratios[0].attribute}{how}")
    if gains or losses:
        return "would " + ", but ".join(" and ".join(own) for own in (gains, losses) if own)
    if (swapped := evidence.figures.get("swapped_share", subject)).point == 0:
        return "makes the same decisions as the model"
    measured = ["accuracy"] * accuracy.known + ["impact ratios"] * bool(ratios)
    if measured and not any(own.low > 0 for own in ratios):
        return f"shows no clear change in {listed(measured, joiner='or')}"
    return "differs from the model in few cases, or none" if swapped.low == 0 else "would decide some cases otherwise"


def _favours_more(evidence: Evidence, subject: str) -> bool:
    return evidence.figures.get("favourable_rate_change", subject).low > 0


def _lowest(evidence: Evidence, change: Figure) -> str:
    ends = evidence.detail(Challenged).lowest[change.subject, change.attribute or ""]
    before, after = (amount(own, "number") for own in ends)
    return (
        f"The lowest raw impact ratio by {change.attribute} would go from {before} to {after}: a change of "
        f"{change.stated}."
    )


def _approving(evidence: Evidence, change: Figure) -> Iterator[str]:
    """Whether a clear change in a ratio may only follow from how many cases are favoured."""
    more = evidence.figures.get("favourable_rate_change", change.subject)
    same = evidence.figures.get(SAME_RATE, change.subject, change.attribute)
    if not ((change.low > 0 and more.low > 0) or (change.high < 0 and more.high < 0)):
        return
    often, effect = ("more", "lift") if more.low > 0 else ("less", "lower")
    yield (
        f"It would choose {evidence.favourable} {measure(abs(more.point), 'points')} {often} often, which by itself "
        f"tends to {effect} a ratio."
    )
    if same.known:
        yield f"Cut at the model's own rate, the change is {same.stated}."
    else:
        yield "It cannot be cut at the model's own rate, so the log does not show how much of the change that explains."


def _accuracy(evidence: Evidence, subject: str) -> Iterator[str]:
    get = evidence.figures.get
    change, least, most = (get(f"accuracy_change{end}", subject) for end in ("", "_min", "_max"))
    if change.known:
        yield f"Accuracy would change by {change.stated}."
    elif change.reason == SELECTIVE:
        yield "Its accuracy cannot be measured, because having an outcome depends on the decision."
        if least.known and most.known:
            yield (
                "Whatever the unknown outcomes are, the change lies between "
                f"{amount(least.low, 'points')} and {measure(most.high, 'points')}, allowing for chance."
            )
    elif not evidence.content.protected:
        yield "The log has no outcomes that could show its accuracy."
