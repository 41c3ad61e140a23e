"""The alternative annotator test of each construct, beside how far people agree with each other and with the model."""

from empath_audit.analyses.stand_in.analysis import ADVANTAGE, WIN_RATE, PanelTest, StandIn, has_both_sides
from empath_audit.analyses.stand_in.duels import FEWEST_CASES
from empath_audit.prose import listed, quoted, uncapital
from empath_audit.reports.blocks import Block, Cell, Omission, Section, Table, Text, cell, grid, notes, number, words
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figures
from empath_audit.reports.stand_in.wording import KEY, NO_OVERSIGHT, WHAT, agreement, is_asked, margin_of, why_not

_OUTCOMES = {"passed": "Passed", "failed": "Failed", "open": "Too little evidence"}
_CAUTION = (
    "A pass is not equality. At a margin of 0.2, a judge that is right 75% of the time often passes against people who "
    "are right 90% of the time. Where people agree poorly, or one answer is far the commonest, a poor judge passes "
    "easily, so read the agreement beyond chance too. The test holds only if people did not see the model's answer or "
    f"each other's. {NO_OVERSIGHT}"
)


def section(evidence: Evidence) -> Section | None:
    found, asked = evidence.detail(StandIn), is_asked(evidence)
    if not (asked or (has_both_sides(evidence.design) and evidence.design.cases_repeat)):
        return None
    title = "Can the judge stand in?" if asked else "The model against a panel of people"
    if not found.tests:
        return Section(KEY, title, [why_not(evidence)])
    named = [(test.construct or "All cases", test, Figures(evidence.content, test.construct)) for test in found.tests]
    method = (
        "Each person is left out in turn. On each of their cases, either they or the model came closer to the other "
        "people, or it is a tie. The model wins against a person whose lead is clearly under the margin, and passes "
        f"if it wins against half. This is the alternative annotator test, at {margin_of(found)}."
    )
    columns = ["Of", "Outcome", "Win rate", "Advantage probability", "Person closer", "Model closer"]
    remarks = [
        "The advantage probability is how often the model was at least as close as the person, so it includes ties.",
        *notes(figures.get(ADVANTAGE, "pair") for _, _, figures in named),
    ]
    beside = [(name, agreement(evidence, figures)) for name, _, figures in named]
    among, with_model = beside[0][1]
    headings = ["Of", f"Among people: {'weighted kappa' if evidence.design.ratings else among.title}"]
    blocks: list[Block] = [
        Text(method),
        Table(f"The test{evidence.scope('human')}", columns, [_row(*own) for own in named], remarks),
        grid("Agreement beyond chance", [*headings, f"Model with a person: {uncapital(with_model.title)}"], beside),
        Text(_CAUTION, caution=True),
    ]
    if (
        untested := evidence.results.figures.filter(metric=WIN_RATE, status="undefined")["construct"]
        .drop_nulls()
        .to_list()
    ):
        blocks.append(Omission(f"{WHAT} of {listed(list(map(quoted, untested)))}", why_not(evidence).why))
    return Section(KEY, title, blocks)


def _row(name: str, test: PanelTest, figures: Figures) -> list[Cell]:
    left_out = [f"{test.left_out:,} more had under {FEWEST_CASES} cases"] * bool(test.left_out)
    return [
        words(name),
        words(_OUTCOMES[test.outcome]),
        cell(figures.get(WIN_RATE, "pair"), f"{test.wins:,} of {test.people:,} people", *left_out),
        cell(figures.get(ADVANTAGE, "pair"), n=False),
        number(test.person_closer, "share"),
        number(test.model_closer, "share"),
    ]
