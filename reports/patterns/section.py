"""When people and the model err."""

from dataclasses import replace
from decimal import Decimal

from empath_audit.analyses.patterns.rules import Pattern, Search, SegmentRates
from empath_audit.prose import counted, listed, percent
from empath_audit.reports.blocks import Block, Cell, Chart, Omission, Points, Section, Table, Text, number, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.patterns.charts import KINDS, heading, pattern_panel
from empath_audit.reports.patterns.wording import on_traces, topic

MOST_SHOWN = 6

_WHAT = "the search for patterns"
_ASSOCIATIONS = (
    "Patterns are associations, not causes. A condition may stand in for something that the log does not hold, and a "
    "pattern alone shows neither bias nor fault."
)


def section(evidence: Evidence) -> Section | None:
    search = evidence.results.detail(Search)
    if evidence.design.labellers and not (search and search.kinds):
        return None
    blocks: list[Block]
    if evidence.content.protected:
        blocks = [withheld(_WHAT)]
    elif search is None:
        blocks = [Omission(_WHAT, "The scope does not permit it.", "Add `patterns` to `scope.analyses`.")]
    else:
        blocks = (
            _results(evidence, search) if search.kinds else [_nothing_to_search(search, evidence.setting("outcome"))]
        )
        if notes := (*search.notes, *search.feature_notes):
            blocks.append(Points("Left out of the search", [("", note) for note in notes]))
    return Section("patterns", f"When errors{' and overrides' * (not evidence.design.labellers)} happen", blocks)


def _nothing_to_search(search: Search, outcome: str) -> Omission:
    remedy = f"Set `features` or `groups`, and map both decisions, or one with {outcome} and `favourable`."
    if not search.variables:
        return Omission(_WHAT, "The log has no feature, group or trace that varies.", remedy)
    return Omission(_WHAT, "The log does not show errors or overrides, so there is nothing to search.", remedy)


def _results(evidence: Evidence, search: Search) -> list[Block]:
    scope = Text(
        f"Rules of up to three conditions on {listed(search.variables, most=20)} were sought in "
        f"{counted(search.found_on, 'judgement')}, then tested and measured in {search.confirmed_on:,} from other "
        f"cases. Kinds searched: {listed([KINDS[kind].lower() for kind in search.kinds])}."
        + " Uncertainty is 1 where the model's probability is one half, and 0 where it is 0 or 1."
        * ("uncertainty" in search.variables)
    )
    if not search.patterns:
        return [Text("No pattern was confirmed. A weak one, or one in a small segment, could still exist."), scope]
    shown = list(enumerate(search.patterns[:MOST_SHOWN], 1))
    title = "Confirmed patterns, weightiest first"
    if len(shown) < len(search.patterns):
        title = f"The first {len(shown)} of {len(search.patterns)} confirmed patterns"
    chart = Chart(
        "Inside each segment and outside it",
        "How often the error or override happens in the segment, with its 95% interval, and in the other cases."
        + f" The first {len(shown)} are drawn, and the table has all." * (len(shown) < len(search.patterns)),
        "If one party's rate rises in the segment and the other's does not, start with that party. If both rise, the "
        "cases may simply be hard.",
        "Read a sample of the segment's cases with those who decide them before you change any guidance.",
        [pattern_panel(place, pattern) for place, pattern in shown],
        [
            Table(
                "Every confirmed pattern",
                ["Pattern", "In the segment", "Elsewhere", "Times as often", "The other party"],
                [_row(place, pattern) for place, pattern in enumerate(search.patterns, 1)],
            )
        ],
    )
    told = [(f"Pattern {place}.", f"{own.sentence} {on_traces(evidence, own)}".rstrip()) for place, own in shown]
    points = Points(title, told)
    return [Text(_ASSOCIATIONS, caution=True), points, chart, scope]


def _row(place: int, pattern: Pattern) -> list[Cell]:
    own, other = pattern.figures, pattern.other_party
    among = f"Among {pattern.among}" + "; observed outcomes only" * pattern.observed_only
    return [
        replace(words(heading(place, pattern), among), topic=topic(pattern)),
        number(own.rate, "share", f"{percent(own.ci_low)} to {percent(own.ci_high)}", f"{own.events:,} of {own.n:,}"),
        number(own.elsewhere, "share"),
        _ratio(own),
        number(other.rate, "share", f"{percent(other.elsewhere)} elsewhere") if other else Cell(""),
    ]


def _ratio(own: SegmentRates) -> Cell:
    if own.ratio is None:
        return Cell("undefined", state="undefined")
    text = f"{own.ratio:.1f}"
    return Cell(text, (f"{own.ratio_low:.1f} to {own.ratio_high:.1f}",), digits=Decimal(text))
