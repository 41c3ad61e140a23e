"""Canada's scoring and export, on a questionnaire small enough to add up by hand."""

import json

import pytest
import yaml

from empath_audit.cli import main
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.exports.canada.completeness import needed
from empath_audit.reports.exports.canada.questionnaire import read_questionnaire
from empath_audit.reports.exports.canada.scoring import Form
from empath_audit.reports.exports.catalogue import AllDeclarations, build
from empath_audit.reports.exports.filing import Dossier
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.logs import random_log, settings
from support.nights import Project


def question(name, title, *points, kind="radiogroup", **more):
    choices = [{"value": f"item{n}-{worth}", "text": {"default": f"Choice {n}"}} for n, worth in enumerate(points, 1)]
    return {"type": kind, "name": name, "title": {"default": title, "fr": "Titre"}, "choices": choices, **more}


def page(name, *elements, **more):
    return {"name": name, "title": name.title(), "elements": list(elements), **more}


def safeguards(phase, stage):
    panel = {
        "type": "panel",
        "name": f"{phase}-MS",
        "elements": [question(f"fairness{phase}4", "Are overrides kept?", 5, 4, 3)],
    }
    return page(phase, panel, visibleIf=f'{{phase}} = "{stage}"')


#: The highest raw score is 40, so the levels end at 10, 20 and 30. Mitigation of 4 earns the deduction.
QUESTIONNAIRE = {
    "pages": [
        page("welcome", {"type": "html", "name": "hello", "html": "Toy Assessment v9.1"}),
        page("about", {"type": "text", "name": "title"}, question("phase", "Which phase?", 7, 8)),
        page(
            "risks",
            question("harm-RS", "How much harm?", 0, 10, 30),
            question("sectors-RS", "Which sectors?", 1, 3, kind="checkbox"),
            question("minors-RS", "Are minors affected?", 6, 0, visibleIf='{sectors-RS} contains "item2-3"'),
        ),
        safeguards("Design", "item1-7"),
        safeguards("Implementation", "item2-8"),
    ]
}
DESIGNED = {"phase": "item1-7", "harm-RS": "item3-30"}
COMPLETE = DESIGNED | {"title": "Loans", "sectors-RS": ["item1-1"], "fairnessDesign4": "item1-5"}


def write_form(folder, answers, version="v9.1"):
    (folder / "survey.json").write_text(json.dumps(QUESTIONNAIRE))
    (folder / "answers.json").write_text(json.dumps({"version": version, "data": answers}))
    return ["canada-score", str(folder / "answers.json"), "--questionnaire", str(folder / "survey.json")]


@pytest.mark.parametrize(
    ("answers", "scores"),
    [
        ({}, [0, 0, 0, 1]),
        ({"harm-RS": "item2-10"}, [10, 0, 10, 1]),
        ({"harm-RS": "item2-10", "sectors-RS": ["item1-1"]}, [11, 0, 11, 2]),
        ({"harm-RS": "item3-30", "sectors-RS": ["item1-1", "item2-3"], "minors-RS": "item1-6"}, [40, 0, 40, 4]),
        (DESIGNED | {"fairnessDesign4": "item3-3"}, [30, 3, 30, 3]),
        (DESIGNED | {"fairnessDesign4": "item2-4"}, [30, 4, 26, 3]),  # 25.5 is rounded up
        (COMPLETE, [31, 5, 26, 3]),  # the deduction takes it down a level
    ],
)
def test_scores_and_levels(tmp_path, capsys, answers, scores):
    assert main(write_form(tmp_path, answers)) == 0
    shown = capsys.readouterr()
    assert json.loads(shown.out) == dict(zip(("raw", "mitigation", "current", "level"), scores, strict=True))
    assert ("provisional" in shown.err) == (answers != COMPLETE)


@pytest.mark.parametrize(
    ("changes", "lacking"),
    [
        ({"title": None}, []),
        ({"harm-RS": "item1-0", "sectors-RS": None}, []),  # 0, and at most 10
        ({"harm-RS": "item2-10", "sectors-RS": None}, ["sectors-RS"]),  # 9 after the deduction, and at most 17
        ({"harm-RS": "item2-10", "sectors-RS": ["item2-3"]}, []),  # 11, and at most 16
        # 26, and 29 with both sectors: only the question that one of them opens takes it past 30.
        ({"sectors-RS": None}, ["sectors-RS"]),
        ({"harm-RS": "item1-0", "fairnessDesign4": None}, ["fairnessDesign4"]),  # level I either way, but a whole page
    ],
)
def test_a_blank_is_needed_if_it_could_change_the_level_or_is_a_whole_page(tmp_path, changes, lacking):
    write_form(tmp_path, {})
    given = {name: answer for name, answer in (COMPLETE | changes).items() if answer}
    assert needed(Form(read_questionnaire(tmp_path / "survey.json"), given)) == lacking


def test_answers_to_hidden_questions_score_nothing_and_are_named(tmp_path, capsys):
    assert main(write_form(tmp_path, COMPLETE | {"minors-RS": "item1-6", "fairnessImplementation4": "item1-5"})) == 0
    shown = capsys.readouterr()
    assert json.loads(shown.out) == {"raw": 31, "mitigation": 5, "current": 26, "level": 3}
    assert "minors-RS" in shown.err and "fairnessImplementation4" in shown.err


@pytest.mark.parametrize(
    ("answers", "version", "message"),
    [
        ({}, "v9.0", "version v9.0, but the questionnaire is v9.1"),
        ({"harm": "item1-0"}, "v9.1", "the nearest is harm-RS"),
        ({"harm-RS": "item1-9"}, "v9.1", "Choose from item1-0 (Choice 1)"),
        ({"harm-RS": ["item1-0"]}, "v9.1", "one choice, not a list"),
        ({"sectors-RS": ["item1-1", "item1-1"]}, "v9.1", "given twice"),
        ({"title": 5}, "v9.1", "must be text"),
    ],
)
def test_wrong_answers_get_a_remedy_and_no_score(tmp_path, capsys, answers, version, message):
    assert main(write_form(tmp_path, answers, version)) == 2
    shown = capsys.readouterr()
    assert message in shown.err and not shown.out


def test_the_export_is_a_draft_until_the_level_is_settled_and_puts_evidence_beside_its_question(tmp_path):
    project = Project(tmp_path, declarations="declarations.yaml")
    declared = {"organisation": "Example", "sign_off": {"name": "Name", "role": "Role", "date": "2026-02-02"}}
    declared["canada"] = {"questionnaire": "survey.json", "answers": "answers.json"}
    (tmp_path / "declarations.yaml").write_text(yaml.safe_dump(declared))
    write_form(tmp_path, {})
    project.put("log.csv", random_log(120, days=31))
    project.night("2026-01-31")

    def export(name, answers):
        write_form(tmp_path, answers)
        flags = ["--period", "2026-01", "--format", "canada-aia", "--out", str(tmp_path / name)]
        assert main(["export", "-c", str(project.config), *flags]) == 0
        assert main(["verify", str(tmp_path / name)]) == 0
        return [json.loads((tmp_path / name / f"canada-aia{part}.json").read_bytes()) for part in ("", "-save")]

    draft, _ = export("draft", DESIGNED)
    assert draft["draft"] and draft["data"]["unanswered"] == ["title", "sectors-RS", "fairnessDesign4"]
    assert [own["key"].split()[-1] for own in draft["missing"]] == ["sectors-RS", "fairnessDesign4"]

    document, saved = export("complete", COMPLETE | {"minors-RS": "item1-6"})
    assert document["data"]["register"]["intact"]
    assert not document["draft"] and saved["data"] == COMPLETE
    assert [document["data"][key] for key in ("raw", "mitigation", "current", "level")] == [31, 5, 26, 3]
    assert document["data"]["duties"]["Human decision"].startswith("A person must make the final decision.")
    keys = [block.get("key") or block.get("caption") for part in document["sections"] for block in part["blocks"]]
    assert keys[keys.index("canada.answers: fairnessDesign4") + 1] == "Evidence from the log: overrides"


def test_cases_that_no_person_saw_are_set_against_the_duties_only_from_level_three(tmp_path):
    given = validate(Settings, settings({"human": None}), "settings")
    content = audit_once(given, frame=random_log(60), logs=()).content
    declared = AllDeclarations(canada={"questionnaire": tmp_path / "survey.json", "answers": tmp_path / "answers.json"})

    def warned(harm):
        write_form(tmp_path, COMPLETE | {"harm-RS": harm})
        filing = build("canada-aia", Dossier(content, [], declared, "regulator"))
        return "no human decision" in str(next(own for own in filing.sections if own.key == "duties"))

    assert warned("item3-30") and not warned("item2-10")
