"""The four answers and the findings of the first page, on logs whose truth is known."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.finding import PRESSING, rank
from empath_audit.reports.findings import find
from empath_audit.reports.html import render_report
from empath_audit.reports.summary.answers import answer
from empath_audit.reports.summary.asked import place_of
from empath_audit.reports.summary.page import first_page
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.logs import random_log


def answers(content):
    return {own.key: own for own in answer(content, find(content))}


def lender(*, penalty, shift, **settings):
    """Group B's credit is `shift` lower, and people also hold `penalty` against it. The model looks at credit only."""
    random = np.random.default_rng(0)
    b = random.random(8000) < 0.4
    credit = random.normal(size=b.size) - shift * b
    human, model, outcome = (credit - own * b + random.logistic(size=b.size) / 2 > 0 for own in (penalty, 0, 0))
    log = pl.DataFrame({"human": human, "model": model, "outcome": outcome}).cast(pl.Int8)
    log = log.with_columns(credit=credit, group=np.where(b, "B", "A"))
    columns = {role: role for role in ("human", "model", "outcome")}
    given = {"system": "loans", "favourable": "1", "groups": ["group"], "columns": columns} | settings
    return audit_once(validate(Settings, given, "settings"), frame=log).content


@pytest.mark.slow
@pytest.mark.parametrize(
    ("penalty", "shift", "factors", "status", "ending"),
    [
        (0.8, 0, ["credit"], "serious", "from people, and like cases do not explain it."),
        (0, 0.8, ["credit"], "warning", "from people and the model; on like cases no gap is shown."),
        (0, 0.8, [], "serious", "from people and the model; like cases were not compared."),
    ],
)
def test_the_first_answer_says_who_by_whom_and_whether_like_cases_explain_it(penalty, shift, factors, status, ending):
    found = answers(lender(penalty=penalty, shift=shift, factors=factors))["fairness"]
    assert found.status == status
    assert "roup “B” gets “1” less often" in found.sentence and found.sentence.endswith(ending)
    assert found.sentence.startswith("Yes") == bool(penalty)
    assert [bar.label for bar in found.picture.bars] == ["Raw", "Like for like"][: 1 + len(factors)]
    assert found.picture.bars[0].value < 0.7


def test_groups_that_a_later_finding_only_lists_are_on_the_first_page_too():
    """People turn down most of A, and the model most of B, C and D."""
    group = np.repeat(list("ABCDE"), 400)
    chance = np.random.default_rng(0).random((2, group.size))
    human = chance[0] < np.where(group == "A", 0.1, 0.7)
    model = chance[1] < np.where(np.isin(group, list("BCD")), 0.4, 0.7)
    log = pl.DataFrame({"human": human, "model": model}).cast(pl.Int8).with_columns(group=group)
    given = {"system": "s", "favourable": "1", "groups": ["group"], "columns": {"human": "human", "model": "model"}}
    found = answers(audit_once(validate(Settings, given, "settings"), frame=log).content)["fairness"]
    assert "“A”" in found.sentence and found.also.count("“") == 2 and found.also.endswith("and 1 more.")


def test_an_answer_that_rests_on_few_outcomes_says_so():
    log = random_log(6000)
    log = log.with_columns(outcome=pl.when(pl.int_range(pl.len()) % 10 == 0).then("outcome"))
    columns = {role: role for role in ("human", "model", "outcome")}
    given = {"system": "s", "classes": ["decline", "approve"], "positive": "approve", "columns": columns}
    found = answers(audit_once(validate(Settings, given, "settings"), frame=log).content)
    assert found["accuracy"].caution == found["oversight"].caution
    share = re.fullmatch(r"only (.*)% have an outcome", found["accuracy"].caution)[1]
    assert float(share) == pytest.approx(100 * log.drop_nulls("human")["outcome"].is_not_null().mean(), abs=0.05)


def test_people_who_add_errors_are_not_said_to_help(content):
    given = content("biased people")
    found = answers(given)
    assert found["accuracy"].sentence == "The model was right more often than people."
    assert found["oversight"].sentence.endswith("made more errors than they fixed.")
    fixed, made = (bar.value for bar in found["oversight"].picture.bars)
    overall = given.results.figures.filter(pl.col("attribute").is_null(), metric="accuracy")
    accuracy = dict(overall.select("subject", "value").rows())
    assert made - fixed == pytest.approx(accuracy["model"] - accuracy["human"])


def test_no_answer_is_milder_than_a_finding_on_its_question(content, any_log):
    found = answers(content(any_log))
    assert list(found)[0 if content(any_log).design.attributes else -1] == "fairness"
    for finding in find(content(any_log)):
        status = found[place_of(finding, found)].status
        assert finding.severity not in PRESSING or rank(status) <= rank(finding.severity)


@pytest.mark.parametrize(
    ("name", "key"),
    [("no groups", "fairness"), ("human only", "accuracy"), ("no human", "oversight"), ("no rows", "fairness")],
)
def test_a_question_that_the_log_cannot_speak_to_is_not_a_pass(content, name, key):
    assert (answers(content(name))[key].status, answers(content(name))[key].label) == ("undecided", "Not checked")


def test_observed_outcomes_alone_do_not_say_who_is_right(content):
    found = answers(content("selective"))
    assert found["accuracy"].status == found["oversight"].status == "undecided"
    assert not found["accuracy"].figure.observed_only and not found["oversight"].figure.observed_only
    assert found["log"].status == "warning"


def test_a_blocked_file_leaves_no_answer_a_pass(content, one_file_blocked):
    fair = content("fair")
    assert answers(fair)["fairness"].status == "clear"
    found = answers(replace(fair, accounting=one_file_blocked.accounting))
    assert [own.status for own in found.values()] == ["undecided"] * 3 + ["serious"]
    assert found["fairness"].caution


def test_at_most_five_findings_each_with_a_picture_its_people_and_a_step(content):
    given = content("six disparities")
    page = first_page(given, find(given))
    assert len(page.findings) == 5 and "1 of them to act on now" in page.rest
    for row in page.findings:
        assert row.panel and row.words["action"] and re.fullmatch(r"At least \d+ people", row.words["reach"])


def test_every_finding_stands_once_in_full(content, report, any_log):
    found = re.findall(r'<li id="finding-(\w+)"', report(any_log))
    assert sorted(found) == sorted(finding.id for finding in find(content(any_log)))


@pytest.mark.slow
def test_findings_past_the_chapters_room_move_to_the_appendix(content):
    given = content("both biased")
    many = [replace(find(given)[0], id=f"x{number}", sentence="Short.") for number in range(30)]
    chapters, appendix = render_report(given, many).split('<details id="appendix">')
    assert chapters.count('<li id="finding-') == 10 and appendix.count('<li id="finding-') == 20


@pytest.mark.parametrize("name", ["biased people", "many groups", "crossed", "amplifying", "uneven quarantine"])
def test_a_findings_link_lands_on_the_cell_of_its_evidence(content, report, name):
    page = report(name)
    for finding in (own for own in find(content(name)) if own.severity in PRESSING):
        link = re.search(f'id="finding-{finding.id}".*?href="#([^"]*)">See', page, re.DOTALL)[1]
        cell = re.search(f'<t[dh][^>]* id="{link}".*?</t[dh]>', page)
        assert cell, finding.title
        assert not finding.figure or finding.figure.text in cell[0]
