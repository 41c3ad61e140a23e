"""Commented settings that the log's columns suggest. None is applied until someone removes its mark."""

from collections.abc import Iterator, Sequence

from empath_audit.cli.init import words as w
from empath_audit.cli.init.judges import is_judges_log
from empath_audit.cli.init.leftovers import multipliers
from empath_audit.cli.init.lines import decide, inline, inline_names, scalar
from empath_audit.cli.init.offers import reasons
from empath_audit.cli.init.profiles import Profile
from empath_audit.cli.init.proposal import ProposedSettings

#: By what a column looks like: its role, and the question to ask of it.
MULTIPLIERS = {
    "count": ("count", "if each row stands for this many cases"),
    "sampling weight": ("weight", "if the log is a sample, and this is 1 over a row's chance of being in it"),
}
_MOST_FACTORS = 4
_BLANK_SHARE = 0.1


def multiplier_lines(found: ProposedSettings) -> Iterator[str]:
    kinds = multipliers(found)
    for kind, (role, meaning) in MULTIPLIERS.items():
        names = [column.name for column in kinds if kinds[column] == kind]
        if len(names) == 1:
            yield decide(f"  # {role}: {scalar(names[0])}", meaning)
        elif names:
            yield decide(f"  # {role}: COLUMN", meaning, names)


def comparison_lines(found: ProposedSettings, features: Sequence[Profile]) -> Iterator[str]:
    """`features` are the columns that describe a case before its decision."""
    if found.ratings:
        return
    if found.groups:
        if strata := [
            column for column in found.free if column.labels and column.has(w.STRATA) and column not in reasons(found)
        ][:1]:
            yield decide(
                f"# strata: [{inline_names(strata)}]", "if groups should be compared within each of its values"
            )
        if factors := [column for column in features if column.graded and column not in strata][:_MOST_FACTORS]:
            yield decide(f"# factors: [{inline_names(factors)}]", "keep only what a decision may rightly depend on")
    if is_judges_log(found):  # its blanks are cases that nobody labelled
        return
    if "human" in found.roles and found.roles.keys() & {"model", "score"} and not found.raters:
        yield from _automatic(found)
    if "decided_at" in found.roles and (outcome := found.roles.get("outcome")) and _often_blank(outcome):
        yield decide("# outcome_matures_after: DAYS", "if an outcome is blank because it takes time to be known")


def _automatic(found: ProposedSettings) -> Iterator[str]:
    for column in found.free:
        if values := [own for own in column.labels.values() if w.AUTOMATIC.intersection(w.split(own))]:
            route = f"{{name: {scalar(column.name)}, values: [{inline(values)}]}}"
            yield decide(f"# automatic: {route}", "if no person saw these cases")
            return
    if _often_blank(found.roles["human"]):
        yield decide("# automatic: blank", "if no person saw the cases that have no human decision")


def _often_blank(column: Profile) -> bool:
    return column.filled <= (1 - _BLANK_SHARE) * len(column.cells)
