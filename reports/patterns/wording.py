"""A pattern as a finding tells it: what happens, and to whom."""

from empath_audit.analyses.patterns.rules import Condition, Pattern
from empath_audit.analyses.patterns.wording import times
from empath_audit.prose import capital, listed, percent, plain, quoted
from empath_audit.reports.evidence import Evidence

MOST_WORDS = 14  # in a title

_OPS = {"==": "is", "!=": "is not", ">": "is over", "<=": "is at most"}
#: The traces that a decision leaves: a name, and the words for more and for less of it.
_TRACES = {
    "response_seconds": ("review time", "longer reviews", "shorter reviews"),
    "confidence": ("confidence", "higher confidence", "lower confidence"),
}


def features(pattern: Pattern) -> list[str]:
    return list(dict.fromkeys(condition.feature for condition in pattern.conditions))


def topic(pattern: Pattern) -> str:
    """Without its cuts, which move a little from one period to the next."""
    tests = (f"{own.feature} {own.op} {own.value if own.op in ('==', '!=') else ''}" for own in pattern.conditions)
    return " | ".join([pattern.kind, pattern.chose, *sorted(tests)])


def traces(evidence: Evidence, pattern: Pattern) -> list[Condition]:
    """Its tests of something that arose with the decision, and so was no condition for it."""
    return [own for own in pattern.conditions if own.feature in _TRACES and own.feature in evidence.roles]


def title(evidence: Evidence, pattern: Pattern) -> str:
    """It names as many conditions as there is room for, a group first."""
    scope = evidence.scope("human") * (pattern.subject != "model")
    if own := traces(evidence, pattern):
        what = {"override": "Overrides", "shared_error": "Shared errors"}.get(pattern.kind, "People's errors")
        with_ = list(dict.fromkeys(_TRACES[test.feature][1 if test.op == ">" else 2] for test in own))
        some = " in some cases" * (len(own) < len(pattern.conditions))
        return f"{what} go with {listed(with_)}{some}{scope}"
    names = sorted(features(pattern), key=lambda name: name not in evidence.attributes)
    head, places = _head(pattern), [_place(pattern, name) for name in names]
    whole, part = f"{head} {', '.join(places)}", f"{head} in some cases {places[0]}"
    choices = [whole + scope, whole, *[part + scope, part] * (len(places) > 1)]
    return next((text for text in choices if len(text.split()) <= MOST_WORDS), choices[-1])


def _head(pattern: Pattern) -> str:
    chose = pattern.chose
    if pattern.kind == "override":
        return f"People overrode the model{f' to {chose}' * bool(chose)} more often"
    if pattern.kind == "model_blind_spot":
        return f"The model's {chose} was wrong more often" if chose else "The model was wrong more often"
    if pattern.kind == "shared_error":
        return "People and the model both erred more often"
    return f"People wrongly chose {chose} more often" if chose else "People were wrong more often"


def _place(pattern: Pattern, feature: str) -> str:
    tests = [own for own in pattern.conditions if own.feature == feature]
    ops = {own.op for own in tests}
    if "==" in ops:
        return f"for {feature} {next(quoted(str(own.value)) for own in tests if own.op == '==')}"
    if "!=" in ops:
        return f"outside {feature} {listed([quoted(str(own.value)) for own in tests])}"
    level = "middling" if len(ops) > 1 else "higher" if ">" in ops else "lower"
    return f"at {level} {'model ' * (feature == 'uncertainty')}{feature}"


def sentence(evidence: Evidence, pattern: Pattern) -> str:
    if not pattern.outside:  # an earlier release's pattern says only in its own sentence what it was compared with
        return " ".join(filter(None, (pattern.sentence, on_traces(evidence, pattern))))
    own, chose = pattern.figures, pattern.chose
    when = " and ".join(
        f"{test.feature} {_OPS[test.op]} {quoted(test.value) if isinstance(test.value, str) else plain(test.value)}"
        for test in pattern.conditions
    )
    did = {
        "override": f"people chose {chose or 'otherwise'}",
        "model_blind_spot": "the model was wrong",
        "shared_error": "both were wrong",
    }.get(pattern.kind, f"people wrongly chose {chose}")
    said = [
        f"When {when}, {did} in {percent(own.rate)} of {pattern.among}.",
        f"{capital(pattern.outside)} it was {percent(own.elsewhere)}"
        + (f", so this is {times(own)}." if own.ratio else "."),
        on_traces(evidence, pattern),
        "The model errs more there too, so these may simply be hard cases." * pattern.hard_cases,
        "This holds for observed outcomes only." * pattern.observed_only,
        "This is on referred cases only." * (evidence.design.automatic and pattern.subject != "model"),
    ]
    return " ".join(filter(None, said))


def on_traces(evidence: Evidence, pattern: Pattern) -> str:
    names = list(dict.fromkeys(_TRACES[own.feature][0] for own in traces(evidence, pattern)))
    if not names:
        return ""
    traced = f"{capital(listed(names))} {'are traces' if names[1:] else 'is a trace'} of the decision itself"
    if pattern.kind == "override":
        return f"{traced}, so this is largely a result of overriding, not a condition for it."
    return f"{traced}, so this may be a result of a hard decision, not a condition for the error."
