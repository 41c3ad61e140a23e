"""Writes a proposal as a commented `audit.yaml`. No figure rests on a line marked DECIDE until it is answered."""

from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from empath_audit.cli.init import words as w
from empath_audit.cli.init.funnel import stage_lines, stages
from empath_audit.cli.init.hints import MULTIPLIERS, comparison_lines, multiplier_lines
from empath_audit.cli.init.judges import is_judges_log, labelled_lines
from empath_audit.cli.init.leftovers import candidates, features, multipliers
from empath_audit.cli.init.lines import decide, entry, inline, inline_names, line, scalar
from empath_audit.cli.init.meanings import class_lines, details_of, scale_lines, values_to_fill
from empath_audit.cli.init.offers import challenger_lines, override_lines
from empath_audit.cli.init.profiles import Profile
from empath_audit.cli.init.proposal import ProposedSettings
from empath_audit.cli.init.sample import LogSample
from empath_audit.ingest.values.not_given import means_not_given
from empath_audit.settings.schema import SCHEMA
from empath_audit.text import fold, tidy

_MOST_CANDIDATES = 8
_AGES = [25, 45, 65]
_PLACES = ("region", "nationality")  # where NA is North America or Namibia
_MEANINGS = {
    "case_id": "names one case; needed for scheduled runs",
    "decided_at": "when it was decided; needed for scheduled runs",
    "human": "the final human decision",
    "model": "the model's decision",
    "score": "the model's score",
    "outcome": "the class that turned out to be right",
    "reviewer": "who decided; stored only as a pseudonym",
    "construct": "what a row's ratings are of",
    "human_initial": "the human decision before seeing the model's",
    "human_score": "the person's final score for the positive class",
    "human_initial_score": "that score before seeing the model's",
    "advice_shown": "whether the person saw the model's advice",
    "response_seconds": "the review's length, in seconds; needs `behaviour` below",
    "confidence": "how sure the person was; needs `behaviour` below",
    "updated_at": "ranks corrections of one case",
    "model_version": "splits trends by version",
}
_RATED = {"human": "the human rating", "model": "the model's rating", "outcome": "the reference rating"}
_SELDOM = ("construct", "human_score", "human_initial_score")
_OF_ONE_PERSON = ("reviewer", "human_initial", "human_score", "human_initial_score", "response_seconds", "confidence")
_NOT_FOR_RATINGS = ("score", "human_initial", "human_score", "human_initial_score")
#: Their lines name a lone candidate: the first needs its values checked, and the others a legal basis.
_OFFERED = ("advice_shown", "response_seconds", "confidence")


def render_proposal(found: ProposedSettings, sample: LogSample, system: str, path: str) -> str:
    environment = Environment(
        loader=PackageLoader("empath_audit.cli.init", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(yaml=scalar, names=inline_names)
    offered, derived = features(found)
    return environment.get_template("audit.yaml.jinja").render(
        line=line,
        system=system,
        path=path,
        schema=SCHEMA.name,
        source=_source(found, sample),
        classes=scale_lines(found) if found.ratings else class_lines(found),
        key=_key(found, sample),
        constructs=list(_constructs(found)),
        columns=[*_columns(found), *override_lines(found), *multiplier_lines(found)],
        stages=list(stage_lines(found)),
        challengers=list(challenger_lines(found)),
        comparisons=list(comparison_lines(found, offered)),
        labelled=list(labelled_lines(found)),
        judge=is_judges_log(found),
        groups=_groups(found),
        ratings=found.ratings,
        selective=not found.ratings and {"human", "outcome"} <= found.roles.keys() and not is_judges_log(found),
        behaviour=any(candidates(found, role) for role in _OFFERED[1:]) and not found.raters,
        features=offered,
        derived=derived,
        notes=notes(found),
        unused=found.free,
    )


def notes(found: ProposedSettings) -> list[str]:
    """For the file and the terminal alike."""
    said = [
        f"{scalar(column.name)} looks like a {kind}. It is not applied: each row is counted once. To apply it, "
        f"set `columns.{MULTIPLIERS[kind][0]}`."
        for column, kind in multipliers(found).items()
    ]
    if doubted := found.doubted_id:
        said.append(
            f"Rows with the same {scalar(doubted.name)} differ in the model's answer or the outcome, so it may not "
            "name a case."
        )
    return said


def _some(columns: Sequence[Profile]) -> list[str]:
    return [column.name for column in columns[:_MOST_CANDIDATES]]


def _source(found: ProposedSettings, sample: LogSample) -> Iterator[str]:
    options = sample.options
    if options.header:
        question = "the first row looks like data. Keep these names or give your own; remove the line if it is a header"
        yield decide(f"    header: [{inline(options.header)}]", question)
    if options.delimiter:
        yield f"    delimiter: {scalar(options.delimiter)}"
    if options.records:
        yield line(f"    records: {scalar(options.records)}", "a row for each item of this list")
    elif sample.lists:
        yield decide("    # records: LIST", "a list whose items are the decisions, if any", sample.lists)
    mapped = [*found.roles.values(), *found.deciders, *found.groups.values()]
    if any(column.ambiguous and not column.is_time for column in mapped):
        yield decide('    # decimal: "MARK"', "the numbers leave their decimal mark open", ".,")
    if {"case_id", "decided_at"} <= found.roles.keys() and not sample.in_table:
        yield decide(
            "    # mode: snapshot", "if each export is the whole truth, so that a row which leaves it is withdrawn"
        )


def _key(found: ProposedSettings, sample: LogSample) -> str:
    text = "key: [case_id, reviewer]"
    if found.cases_repeat:
        return line(text, "several reviewers judge each case")
    reviewer = "reviewer" in found.roles or candidates(found, "reviewer")
    if reviewer and not found.raters and not ("case_id" in found.roles and sample.whole):
        return decide(f"# {text}", "if several people judge one case")
    return line(f"# {text}", "if several people judge one case")


def _constructs(found: ProposedSettings) -> Iterator[str]:
    for name, roles in found.constructs.items():
        yield f"  {scalar(name)}:"
        for role, column in sorted(roles.items()):
            yield from entry("    ", role, column, _RATED[role], list(details_of(found, role, column)))


def _columns(found: ProposedSettings) -> Iterator[str]:
    left_out = {
        *(_NOT_FOR_RATINGS if found.ratings else ()),
        *(_OF_ONE_PERSON if found.raters else ()),
        *(_RATED if found.constructs else ()),
        *(("human", "model") if stages(found) else ()),
    }
    for role, meaning in (_MEANINGS | (_RATED if found.ratings else {})).items():
        if role == "human" and found.raters:
            yield line(f"  human: [{', '.join(map(_rater, found.raters))}]", "a column for each reviewer")
        elif column := found.roles.get(role):
            yield from entry("  ", role, column, meaning, list(details_of(found, role, column)))
        elif role not in left_out:
            yield from _open(found, role, meaning)


def _rater(column: Profile) -> str:
    name = scalar(column.name)
    return f"{{name: {name}, missing: [{inline(column.missing)}]}}" if column.missing else name


def _open(found: ProposedSettings, role: str, meaning: str) -> Iterator[str]:
    choices = candidates(found, role) if role not in ("construct", "model_version") else []
    value = scalar(choices[0].name) if role in _OFFERED and len(choices) == 1 else "COLUMN"
    if role == "score":
        value = "{name: COLUMN}" if "model" in found.roles or stages(found) else "{name: COLUMN, at_least: NUMBER}"
        meaning += "; a high one must mean the positive class"
    elif role == "outcome" and choices and not found.ratings and (choices[0].coded or choices[0].verdicts):
        value = f"{{name: COLUMN, {values_to_fill(choices[0].labels.values())}}}"
        meaning = "the outcome, and the decision that each of its values makes right"
    needed = role in ("human", "model") and not found.roles.keys() & {"human", "model", "score"}
    if choices or needed:
        more = len(choices) - _MOST_CANDIDATES
        yield decide(f"  # {role}: {value}", meaning, _some(choices)) + (f" ({more} more below)" if more > 0 else "")
    elif role not in _SELDOM:
        yield line(f"  # {role}: {value}", meaning)


def _groups(found: ProposedSettings) -> Iterator[str]:
    for kind, column in found.groups.items():
        details = []
        if kind == "age" and column.graded and column.span[1] > _AGES[0]:
            details.append((f"bins: {_AGES}", "where each band starts"))
        unstated = [
            spelling
            for spelling in column.spellings
            if means_not_given(spelling) and not (kind in _PLACES and fold(spelling) == "na")
        ]
        if missing := dict.fromkeys(map(tidy, [*column.missing, *unstated])):
            details.append((f"missing: [{inline(missing)}]", "taken to mean not given"))
        name = column.name if column.means(w.PROTECTED[kind] - w.RACES - w.SEXES) and "." not in column.name else kind
        yield from entry("  ", scalar(name), column, "", details)
    if choices := candidates(found, "group"):
        yield decide("  # ATTRIBUTE: COLUMN", "a line for each other attribute to compare by", _some(choices))
    elif not found.groups:
        yield "  # sex: COLUMN\n  # age: {name: COLUMN, bins: [25, 45, 65]}"
