"""The lines that say what a log's values mean. Where that would be a guess, they ask."""

import math
import re
from collections.abc import Iterable, Iterator

from empath_audit.cli.init import words as w
from empath_audit.cli.init.funnel import stages
from empath_audit.cli.init.leftovers import candidates
from empath_audit.cli.init.lines import decide, inline, scalar
from empath_audit.cli.init.profiles import Profile, agreement
from empath_audit.cli.init.proposal import ProposedSettings
from empath_audit.settings.scales import NAMED
from empath_audit.text import fold, tidy


def _class_labels(found: ProposedSettings) -> dict[str, str]:
    """The decisions' labels. Words serve better than codes, and one column may have a class more than another."""
    columns = [found.roles[role] for role in ("human", "model") if role in found.roles] + found.raters[1:]
    columns = columns or stages(found)
    if not columns:
        return {}
    labels = dict(min(columns, key=lambda column: column.coded).labels)
    for column in columns:
        if column.labels.keys() > labels.keys() or column in found.raters:
            labels = column.labels | labels
    return labels


def _class_names(found: ProposedSettings) -> list[str]:
    labels = _class_labels(found)
    return list(labels.values()) if len(labels) > 1 else ["0", "1"]


def class_lines(found: ProposedSettings) -> Iterator[str]:
    labels, names = _class_labels(found), _class_names(found)
    worded = bool(labels.keys() - {"0", "1"})
    nones = [one for column in found.deciders for one in column.spellings if fold(one) == "none"]
    if worded and nones:
        yield decide(
            f"classes: [{inline(names)}]", f"add {scalar(nones[0])} if it is a class; otherwise it means no value"
        )
    elif worded:
        yield f"classes: [{inline(names)}]"
    elif labels:
        yield f"# The classes are {names[0]} and {names[1]}."
    else:
        likely = [c for role in ("human", "model") for c in candidates(found, role)[:1] if c.verdicts]
        names = list(likely[0].labels.values()) if likely else names
        listed = inline(names) if likely else "CLASS, CLASS"
        yield decide(f"# classes: [{listed}]", "the decisions, unless they are 0/1, true/false or yes/no")
        if "score" not in found.roles:
            yield decide("# scale: {min: LOWEST, max: HIGHEST}", "in place of classes, for ratings; or phq9, or gad7")
    if "score" in found.roles:
        # With 0/1 classes the audit would take 1 for it, so there the placeholder is live and stops the audit.
        question = f"the class that a high {scalar(found.roles['score'].name)} means"
        yield decide(f"{'# ' if worded else ''}positive: CLASS", question, names)
    else:
        yield decide(
            "# positive: CLASS",
            "the class that rates count" + (f", if not {names[1]}" if labels and not worded else ""),
            names,
        )
    several = ", or a list of them as [CLASS, CLASS]" if len(names) > 2 else ""
    yield decide("# favourable: CLASS", f"the class that a person would want{several}; impact ratios need it", names)


def _ends(found: ProposedSettings) -> tuple[int, int]:
    """People and references keep to a scale, where a model's ratings may run past it."""
    columns = [column for column in found.deciders if column.whole] or found.deciders
    return math.floor(min(c.span[0] for c in columns)), math.ceil(max(c.span[1] for c in columns))


def scale_lines(found: ProposedSettings) -> Iterator[str]:
    low, high = _ends(found)
    named = [name for name, scale in NAMED.items() if (low, high) == (scale["min"], scale["max"])]
    question = f"ratings run from {low} to {high} here. Give the scale's own ends and any `cutoff`"
    yield decide(
        f"# scale: {{min: {low}, max: {high}}}", question + "".join(f"; or write `scale: {name}`" for name in named)
    )
    if not found.constructs and all(column.whole and column.labels for column in found.deciders) and high - low < 10:
        codes = sorted({label for column in found.deciders for label in column.labels}, key=float)
        yield decide(f"# classes: [{', '.join(codes)}]", "in place of `scale`, if these are codes for classes")


def values_to_fill(labels: Iterable[str]) -> str:
    return f"values: {{{', '.join(f'{scalar(label)}: CLASS' for label in labels)}}}"


def details_of(found: ProposedSettings, role: str, column: Profile) -> Iterator[tuple[str, str]]:
    unknown = [label for key, label in column.labels.items() if role == "outcome" and key in w.UNKNOWN_OUTCOMES]
    if column.is_time and column.ambiguous:
        mark = re.search(r"\d([/.-])\d", next(iter(column.spellings)))
        formats = [(mark[1] if mark else "/").join(order) for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))]
        yield '# format: "FORMAT"', f"DECIDE: the order of day and month. Candidates: {inline(formats)}"
    if role == "score":
        yield from _score_details(found, column)
    elif column in found.deciders and found.ratings:
        low, high = _ends(found)
        if column.span[0] < low or column.span[1] > high:
            yield "# clip: true", f"DECIDE: some ratings lie past {low} to {high}. Count them as the nearest end?"
    elif column in found.deciders and (unread := [v for v in _unread(found, role, column) if v not in unknown]):
        question = (
            "the decision that each value makes right" if role == "outcome" else "the class that each value stands for"
        )
        yield values_to_fill(unread), f"DECIDE: {question}. Candidates: {inline(_class_names(found))}"
    if missing := [*column.missing, *unknown]:
        yield f"missing: [{inline(map(tidy, missing))}]", "taken to mean no value"


def _unread(found: ProposedSettings, role: str, column: Profile) -> list[str]:
    """The labels whose class it would be a guess to give."""
    classes, human = _class_labels(found), found.roles.get("human")
    if role == "outcome":  # 1 may mean "defaulted" where a decision of 1 means "approve"
        unsure = column.coded or not classes
    else:
        opposed = role == "model" and human is not None and agreement(column, human) < 0
        unsure = column.coded and (opposed or column.labels.keys() != classes.keys())
    return [label for key, label in column.labels.items() if unsure or key not in classes]


def _score_details(found: ProposedSettings, column: Profile) -> Iterator[tuple[str, str]]:
    low, high = column.span
    if column.within(0, 1) and not column.has({"percentile"}):
        yield "range: [0, 1]", "a probability"
    else:
        yield (
            "# range: [LOWEST, HIGHEST]",
            f"DECIDE: mostly {low:g} to {high:g} here; [0, 100] means a probability in percent",
        )
    if "model" not in found.roles:
        yield "# at_least: NUMBER", "DECIDE: the score from which the model's decision is positive"
