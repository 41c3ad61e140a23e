"""Patterns in words."""

from collections.abc import Sequence

from empath_audit.analyses.patterns.rules import Condition, Kind, Pattern, SegmentRates
from empath_audit.prose import percent, plain, quoted

_OPS = {"==": "is", "!=": "is not", ">": ">", "<=": "≤"}
HEADS: dict[Kind, str] = {
    "overcautious": "People are overcautious",
    "overlenient": "People are overlenient",
    "model_blind_spot": "The model has a blind spot",
    "shared_error": "People and the model err together",
    "override": "People override the model more",
}


def label(kind: Kind, conditions: Sequence[Condition]) -> str:
    """A pattern's name in the disagreement data set."""
    return f"{kind}: " + " and ".join(f"{own.feature} {own.op} {own.value}" for own in conditions)


def segment(conditions: Sequence[Condition]) -> str:
    return " and ".join(
        f"{own.feature} {_OPS[own.op]} {quoted(own.value) if isinstance(own.value, str) else plain(own.value)}"
        for own in conditions
    )


def times(comparison: SegmentRates) -> str:
    if comparison.ratio is None:
        return "never seen elsewhere"
    stated = f"{comparison.ratio:.1f} times as often"
    if comparison.ratio_low is None or comparison.ratio_high is None:
        return stated
    return f"{stated} (95% interval {comparison.ratio_low:.1f} to {comparison.ratio_high:.1f})"


def sentence(pattern: Pattern, outside: str, *, leans: bool, referred: bool) -> str:
    """`outside` names the cases that the segment was compared with."""
    where, figures, chose = segment(pattern.conditions), pattern.figures, pattern.chose
    what = {
        "overcautious": f"they wrongly choose {chose}",
        "overlenient": f"they wrongly choose {chose}",
        "model_blind_spot": "it is wrong",
        "shared_error": "both are wrong",
        "override": f"they choose {chose or 'otherwise'}",
    }[pattern.kind]
    opening = f"{HEADS[pattern.kind]} when {where}: {what}"
    told = [
        f"{opening} in {percent(figures.rate)} of {pattern.among}, against {percent(figures.elsewhere)} {outside}"
        + (f", which is {times(figures)}." if figures.ratio else ".")
    ]
    if pattern.predicted is not None:
        told.append(f"Its own score predicts {percent(pattern.predicted)}.")
    if other := pattern.other_party:
        whose = "The model does so" if pattern.subject == "human" else "People are wrong"
        verdict = ", so these may simply be hard cases" * pattern.hard_cases
        told.append(f"{whose} in {percent(other.rate)} there and {percent(other.elsewhere)} elsewhere{verdict}.")
    if leans:
        told.append("But only the model clearly errs more in both directions there, so people seem to lean one way.")
    advised = pattern.against_advice
    if advised and advised.ratio and (advised.ratio_low or 0) > 1 and not pattern.hard_cases:
        told.append(f"People go against the model's advice, wrongly, {advised.ratio:.1f} times as often there.")
    if pattern.observed_only:
        told.append("This holds for observed outcomes only.")
    if referred:
        told.append("This is on referred cases only.")
    return " ".join(told)
