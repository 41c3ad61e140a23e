"""The sentences of a threshold proposal."""

from collections.abc import Iterator
from typing import Literal

from empath_audit.analyses.thresholds.study import Choice, Study
from empath_audit.prose import amount, listed, measure, percent, plain, quoted
from empath_audit.settings.model import Settings

Verdict = Literal[
    "fairer",
    "cheaper",
    "unmet",
    "no_baseline",
    "same",
    "unseen",
    "untested",
    "useless",
    "less_fair",
    "noise",
    "missed",
    "costly",
]

NOT_ADVISED = "Cuts by group are not advised: they are mostly unlawful in US credit and employment."
_NONE = "No threshold can be proposed"
ONE_SCORE = f"{_NONE}: every case has the same score."
PENDING = (
    f"{_NONE}: many outcomes are still to come, and those that arrive early are not typical. Set "
    "outcome_matures_after to the days that the slowest take."
)
_MEASURES = {
    "equalized_odds": "equalized-odds gap",
    "equal_opportunity": "gap in true positive rates",
    "impact_ratio": "lowest impact ratio",
}
_WHY_NOT = {
    "no_baseline": "The log has no decision of the model to compare that with: map columns.model, or give the score "
    "at_least.",
    "same": "That is how the model already decides.",
    "unseen": "But most of the cases that it would decide differently have no outcome, so its gain cannot be tested.",
    "untested": "But the later cases have too few in each group to test it.",
    "useless": "But on the later cases it does no better than giving everyone the same decision.",
    "less_fair": "But on the later cases it is clearly less equal than the logged decisions.",
    "noise": "On the later cases, any gain over the logged decisions is within noise.",
}


def lacking(settings: Settings) -> str | None:
    """Why these settings allow no search, if they do not."""
    assert settings.thresholds
    if settings.layout or len(settings.class_names) != 2:
        return f"{_NONE}: it takes a score that chooses between two classes."
    needs = {
        "columns.score": settings.columns.score,
        "columns.outcome": settings.columns.outcome,
        "groups": settings.observed_groups,
        "favourable": settings.favourable or not settings.thresholds.by_ratio,
    }
    absent = [name for name, given in needs.items() if not given]
    return f"{_NONE} until the settings have {listed(absent)}." if absent else None


def too_few(least: int) -> str:
    return (
        f"{_NONE}: it takes {least:,} cases with a score and an outcome to choose one, and as many others to test it."
    )


def too_few_groups(study: Study, least: int) -> str:
    return f"{_NONE}: {listed(study.across)} must have two groups with {least:,} earlier cases behind each rate."


def stray_single(study: Study) -> Iterator[str]:
    """The single cut must meet the constraint alone, which can drive it far from what suits any group."""
    own = [cut for name, cut in (study.per_group or {}).items() if name not in study.on_single]
    if study.recommended == "per_group" and study.single is not None and not min(own) <= study.single <= max(own):
        yield (
            f"A case whose {study.attribute} is unknown, or in a small or new group, gets the single cut of "
            f"{plain(study.single)}, which is {'below' if study.single < min(own) else 'above'} every group's own. "
            f"Leaving {study.attribute} blank can therefore change a decision."
        )


def narrowly_met(study: Study) -> Iterator[str]:
    worst = study.recommended and study.worst(study.options[study.recommended])
    if worst and not (study.keeps(worst.low) and study.keeps(worst.high)):
        yield (
            "The proposal meets the constraint on the held-out cases, but within chance of missing it. Check it "
            "again on new cases."
        )


def measured(study: Study) -> str:
    return _MEASURES[study.constraint]


def disparity(study: Study, value: float) -> str:
    return measure(value, "number" if study.by_ratio else "points")


def constraint(study: Study) -> str:
    bound = f"at least {plain(study.allowed)}" if study.by_ratio else f"at most {plain(study.allowed * 100)} points"
    return f"the {measured(study)} across {listed(study.across, most=10)} is {bound}"


def priced(study: Study) -> bool:
    """Whether costs say anything that accuracy does not."""
    return len(set(study.costs.values())) > 1


def _not_borne_out(study: Study, choice: Choice, verdict: Verdict) -> str:
    """It names no cut, which a reader could take for advice."""
    old, new = study.options["current"], study.options[choice]
    worst = study.worst(new)
    assert worst
    where = "on held-out cases"
    if verdict == "costly":
        where = "beyond chance, both where it was chosen and on held-out cases, as so costly a change must"
    return (
        f"No change is recommended: no cut was found that meets the constraint {where}. It asks "
        f"that {constraint(study)}. The best candidate gave {disparity(study, worst.value)} on held-out cases "
        f"(95% interval {disparity(study, worst.low)} to {disparity(study, worst.high)}), and took accuracy from "
        f"{percent(old.accuracy.value)} to {percent(new.accuracy.value)}."
    )


def sentence(study: Study, choice: Choice, verdict: Verdict, *, single_works: bool) -> str:
    """Wherever it names per-group cuts, it says that they are not advised. `single_works`: that cut could be."""
    assert study.single is not None
    single = f"a cut of {plain(study.single)} for everyone"
    if verdict == "unmet":
        return (
            f"No change is recommended. No {'' if study.per_group else 'single '}threshold was found at which "
            f"{constraint(study)}, short of giving nearly everyone the same decision."
        )
    if verdict in ("missed", "costly"):
        return _not_borne_out(study, choice, verdict)
    if choice == "single":
        if study.recommended:
            return f"Use {single}. On {study.later_cases:,} held-out cases, that takes {_moves(study, choice)}."
        return f"No change is recommended. {_why_not(study, choice, verdict, single)}"
    own = [
        f"{plain(cut)} for {quoted(name)}"
        for name, cut in (study.per_group or {}).items()
        if name not in study.on_single
    ]
    way = f"cuts by {study.attribute} of {listed(own)}"
    beside = f"The best single cut is {plain(study.single)}"
    beside += " (which small and unknown groups get)" * bool(study.on_single)
    if single_works:
        beside += f". It meets the constraint too, and takes {_moves(study, 'single')}: remove `per_group` to use it."
    else:
        beside += "." if study.options["single"].meets else ", and no single cut meets the constraint."
    if not study.recommended:
        return f"No change is recommended. {_why_not(study, choice, verdict, way)} {NOT_ADVISED} {beside}"
    return (
        f"{NOT_ADVISED} As you asked, {way} were tried: on {study.later_cases:,} held-out cases, they take "
        f"{_moves(study, choice)}. {beside}"
    )


def _why_not(study: Study, choice: Choice, verdict: Verdict, way: str) -> str:
    held_out = study.worst(study.options[choice])
    if held_out and not study.keeps(held_out.value):
        besides = _WHY_NOT[verdict].replace("But ", "Besides, ")
        return f"The best candidate, {way}, misses the constraint on the held-out cases. {besides}"
    return f"The best choice under the constraint is {way}. {_WHY_NOT[verdict]}"


def _moves(study: Study, choice: Choice) -> str:
    old, new = study.options["current"], study.options[choice]
    moves = [f"accuracy from {percent(old.accuracy.value)} to {percent(new.accuracy.value)}"]
    if (before := study.worst(old)) and (after := study.worst(new)):
        moves.insert(
            0, f"the {measured(study)} from {disparity(study, before.value)} to {disparity(study, after.value)}"
        )
    if priced(study):
        moves.append(f"the cost per case from {amount(old.cost, 'number')} to {amount(new.cost, 'number')}")
    return listed(moves)
