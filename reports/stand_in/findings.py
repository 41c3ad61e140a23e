"""One finding for each outcome of the test. Unless the settings say that the model is a judge, each is only a note."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empath_audit.analyses.stand_in.analysis import WIN_RATE, PanelTest, StandIn
from empath_audit.prose import capital, listed, percent, plain, quoted, uncapital
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figures
from empath_audit.reports.finding import Finding, Severity
from empath_audit.reports.picture import picture
from empath_audit.reports.stand_in.wording import DECLARE, KEY, NO_OVERSIGHT, agreement, is_asked, margin_of, why_not

#: By outcome, worst first: its severity, its title for a judge and for any other model, and what to do.
_OUTCOMES: dict[str, tuple[Severity, str, str, str]] = {
    "failed": (
        "warning",
        "The judge cannot stand in for a labeller",
        "The model is further from the panel than its members are",
        "Keep people labelling. Improve the judge, and test it again on new cases.",
    ),
    "open": (
        "undecided",
        "It is not shown that the judge can stand in",
        "How close the model comes to the panel is not settled",
        "Keep people labelling. More cases that the same people all label would settle it, unless it is a near thing.",
    ),
    "passed": (
        "note",
        "The judge can stand in for one labeller, within a margin",
        "The model comes within a margin of the panel's members",
        "Keep labelling a random sample, and test again when the judge or the cases change.",
    ),
}


def find(evidence: Evidence) -> Iterator[Finding]:
    found = evidence.detail(StandIn)
    if not found.tests and is_asked(evidence):
        omission = why_not(evidence)
        title = "Whether the judge can stand in was not tested"
        sentence = f"The alternative annotator test is left out. {omission.why}"
        step = "Do not read this as a pass."
        yield Finding(
            "undecided" if found.declared else "note",
            title,
            sentence,
            omission.remedy or step,
            KEY,
            topic="stand_in_not_tested",
            step=step,
        )
    for outcome in _OUTCOMES:
        if tests := [test for test in found.tests if test.outcome == outcome]:
            yield _finding(evidence, found, sorted(tests, key=lambda test: test.model_closer - test.person_closer))


def _finding(evidence: Evidence, found: StandIn, tests: Sequence[PanelTest]) -> Finding:
    test, *others = tests
    severity, title, neutral, action = _OUTCOMES[test.outcome]
    figures = Figures(evidence.content, test.construct)
    among, with_model = agreement(evidence, figures)
    on = f"on {quoted(test.construct)}, " if test.construct else ""
    said = [
        capital(
            f"{on}at {margin_of(found)}, the model passes the alternative annotator test against {test.wins:,} of "
            f"{test.people:,} people{evidence.scope('human')}; it needs half."
        ),
        _reading(test, found.margin),
        f"A person was closer to the others in {percent(test.person_closer)} of cases, and the model in "
        f"{percent(test.model_closer)}.",
    ]
    if among.known and with_model.known:
        said.append(f"Agreement beyond chance is {among.text} among people, and {with_model.text} with the model.")
    if others:
        said.append(f"The outcome is the same for {listed([quoted(own.construct or '') for own in others])}.")
    if not (asked := is_asked(evidence)):
        severity, title, action = "note", neutral, "Keep human review as it is."
    if test.outcome == "passed" or not asked:
        said.append(NO_OVERSIGHT)
    advice = f"{action} {DECLARE}" if asked and not found.declared else action
    finding = Finding(severity, title, " ".join(said), advice, KEY, step=action).on(figures.get(WIN_RATE, "pair"))
    answer = f"{title}, at a margin of {plain(found.margin)}"
    if asked and test.outcome == "passed":
        answer = f"The judge can stand in for one labeller at a margin of {plain(found.margin)}; a pass is not equality"
    drawn = picture("Agreement beyond chance", [("Model and person", with_model), ("Among people", among)])
    return replace(finding, answer=capital(on + uncapital(answer)), picture=drawn)


def _reading(test: PanelTest, margin: float) -> str:
    if test.outcome == "passed":
        allowed = f"A pass is not equality: it allows a person a lead of {plain(round(margin * 100, 6))} cases in 100"
        return allowed + (", and at this margin a clearly worse judge often passes." if margin > 0.1 else ".")
    if test.outcome == "failed":
        return f"{test.losses:,} people clearly lead it by more than the margin."
    thin = "So few cases differ that a stricter test does not confirm the pass. " * (2 * test.wins >= test.people)
    return f"{thin}At about {test.typical_cases:,} cases each, that is too little evidence, and no proof against it."
