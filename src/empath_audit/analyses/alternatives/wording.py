"""The sentences of a search. None says that no alternative exists."""

from collections.abc import Iterator
from typing import Any

from empath_audit.analyses.alternatives.record import (
    FEWEST_APPROVALS,
    LEAST_GAIN,
    WORTH_CLOSING,
    BeforeAfter,
    Family,
    Miss,
    SearchRecord,
)
from empath_audit.prose import amount, counted, listed, percent, plain, quoted, uncapital

#: Each is a reason, and a remedy for whoever runs the audit.
MANY_CLASSES = ("It takes a decision between two classes, of which one is favourable.", "")
NO_DECISION = (
    "The log has the model's scores, but no decision of the model to compare with.",
    "Map `columns.model`, or give the score `at_least`.",
)
_LONGER = "Audit a longer stretch of the log."
FEW_GROUPS = ("No two groups have enough mature cases to compare.", _LONGER)
FEW_OUTCOMES = ("Too few mature cases have each outcome to fit, choose and test a candidate.", _LONGER)
FEW_APPROVALS = (
    f"A group would have fewer than {FEWEST_APPROVALS} approvals among the test cases, too few to test a gain.",
    _LONGER,
)
PENDING = (
    "Many outcomes are still to come, and those that arrive early are not typical.",
    "Set `outcome_matures_after` to the days that the slowest take.",
)
UNSEEN = (
    "Having an outcome depends on the decision, so the cases that an alternative would newly approve cannot be judged.",
    "It takes outcomes for refused cases too.",
)
NOTHING_USABLE = ("No factor or feature can be used in a refit.", "List more under `factors`, or add `challengers`.")

NOT_PROOF = "This does not show that no less discriminatory alternative exists."
FAMILIES: dict[Family, str] = {
    "cut": "other cuts of the model's score",
    "refit": "logistic refits on the logged factors and features",
    "refit_without_proxy": "the same without a proxy",
    "challenger": "the challengers",
}
MISSES: dict[Miss, str] = {
    "approval_rate": "it approves at another rate",
    "offsets": "it uses a proxy to favour a group",
    "small_gain": f"it gains under {LEAST_GAIN} in the ratio",
    "approves_more": "it gains by approving more",
    "chance": "its gain may be chance",
    "accuracy": "it may lose too much accuracy",
    "harms": "it makes a group clearly worse off",
}


def no_gap(record: SearchRecord) -> str:
    whose = f"no group of {record.attribute}" if record.attribute else "no group"
    return (
        f"In the mature cases that a search would learn from, {whose} is clearly approved less often by the model, "
        f"with an impact ratio under {plain(max(WORTH_CLOSING, record.limit))}."
    )


def as_data(record: SearchRecord) -> dict[str, Any]:
    return {"sentence": sentence(record)} | record.figures() | ({} if record.public else {"warnings": warnings(record)})


def sentence(record: SearchRecord) -> str:
    if record.reason:
        stage = "could not be finished" if record.families else "was not made"
        return f"A search for a less discriminatory alternative {stage}. {record.reason} {NOT_PROOF}"
    if record.public:
        return _for_public(record)
    tried, tested = counted(len(record.candidates), "candidate"), record.tested
    if tested is None:
        return f"Of {tried} for {record.attribute}, none met the criteria, so none is recommended. {NOT_PROOF}"
    cases = f"{record.parts[-1].cases:,} {'later' if record.by_time else 'held-out'} cases"
    effect = (
        f"the model's lowest impact ratio for {record.attribute} from {ratio(record, tested.ratio.before)} to "
        f"{ratio(record, tested.ratio.after)} (95% interval of the change {interval(tested.ratio, 'number')}), and "
        f"accuracy from {percent(tested.accuracy.before)} to {percent(tested.accuracy.after)} "
        f"({interval(tested.accuracy, 'points')} points)"
    )
    if record.result != "recommended":
        return (
            f"No alternative is recommended. The best of {tried}, {uncapital(tested.name)}, failed its one test, on "
            f"{cases}: {listed([MISSES[own] for own in tested.misses])}. It took {effect}. {NOT_PROOF}"
        )
    rates = f"{percent(tested.approval_rate)} against the model's {percent(record.parts[-1].approval_rate)}"
    return f"{tested.name} takes {effect}, on {cases}. It approves {rates}.{_against_limit(record)}"


def warnings(record: SearchRecord) -> list[str]:
    return [*_before_adopting(record), *record.warnings]


def method(record: SearchRecord) -> str:
    split = "by time" if record.by_time else "at random, by a hash, since the log has no dates that would do"
    sample = (
        f"A sample of {sum(own.cases for own in record.parts):,} mature cases" if record.sampled else "The mature cases"
    )
    return (
        f"The search tried {listed([FAMILIES[own] for own in record.families])}. No refit reads an attribute that is "
        "audited here. Other inputs may be protected too, and the log does not show what another model reads. "
        f"{sample} were split {split}: 50% to fit, 20% to choose one candidate, and 30% to test it "
        f"once. It is recommended only if, at the model's approval rate, the impact ratio gains at least {LEAST_GAIN} "
        f"and beyond chance, accuracy is shown to lose at most {_points(record.tolerance)}, and no group of any "
        "attribute is clearly worse off. Other inputs and other kinds of model were not tried."
    )


def ratio(record: SearchRecord, value: float) -> str:
    return amount(value, "number", limit=record.limit)


def interval(shift: BeforeAfter, unit: str) -> str:
    return " to ".join("+" * (end > 0) + amount(end, unit) for end in (shift.low, shift.high))


def _points(share: float) -> str:
    return f"{plain(share * 100)} point{'s' * (plain(share * 100) != '1')}"


def _against_limit(record: SearchRecord) -> str:
    assert record.tested
    shift, limit = record.tested.ratio, plain(record.limit)
    if shift.after < record.limit:
        return f" The ratio is still below the limit of {limit}: this narrows the gap and does not close it."
    near = shift.before + shift.low < record.limit
    return f" The ratio could still fall below the limit of {limit} on other cases." * near


def _for_public(record: SearchRecord) -> str:
    found = {
        "recommended": "One candidate narrowed the gap in its test, and is recommended. That need not close the gap.",
        "not_confirmed": f"The best candidate failed its one test, so none is recommended. {NOT_PROOF}",
        "none_found": f"No candidate met the criteria, so none is recommended. {NOT_PROOF}",
    }
    return f"A less discriminatory alternative was sought for {record.attribute}. {found[record.result]}"


def _before_adopting(record: SearchRecord) -> Iterator[str]:
    if record.result != "recommended" or (tested := record.tested) is None:
        return
    others = (own for own in record.groups if own.attribute != record.attribute and own.ratio.after < record.limit)
    if below := [f"{own.attribute} {quoted(own.group)}" for own in others]:
        yield f"With it, the ratio on the test cases is below the limit of {plain(record.limit)} for {listed(below)}."
    if not tested.inputs:
        yield "The log does not show what that model takes as input. Confirm that it reads no protected attribute."
        return
    yield "Confirm that each input of the refit is known when a case is decided, and may lawfully be used."
    if kept := [quoted(own.name) for own in record.inputs if own.proxy and own.name in tested.inputs]:
        yield f"It still reads {listed(kept)}, on which the groups of {record.attribute} differ."
    if tested.penalty:
        yield f"It does not read {record.attribute}, but its weights were fitted with it. Take legal advice on that."
