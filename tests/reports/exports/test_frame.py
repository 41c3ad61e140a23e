"""What every export has: its summary page, its annexes, a place to sign, and counts of everyone."""

import json
import subprocess
from datetime import date

import fastexcel
import polars as pl
import pytest

from empath_audit.cli.demo.hiring import UNFAIR_JOB, hiring_log
from empath_audit.pipeline.one_off import audit_once
from empath_audit.reports.blocks import Section, Table
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.exports import covered
from empath_audit.reports.exports.catalogue import AllDeclarations, build
from empath_audit.reports.exports.filing import Dossier
from empath_audit.reports.exports.render import render
from empath_audit.settings.declarations import is_thin, thin_answers
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.hiring import DECLARATIONS, hiring_settings
from support.logs import settings

LOG = hiring_log(6_000).drop("race")


def audited(log, given):
    return audit_once(validate(Settings, given, "settings"), frame=log)


@pytest.fixture(scope="module")
def hiring():
    done = audited(LOG, hiring_settings(groups=["sex"]))
    dossier = Dossier(
        done.content, done.findings, AllDeclarations(**DECLARATIONS | {"training": "Training."}), "regulator"
    )
    filing = build("aia", dossier)
    files = render("aia", filing, dossier, made_on=date(2026, 4, 21), fonts=[])
    text = subprocess.run(["pdftotext", "-", "-"], input=files["aia.pdf"], capture_output=True, check=True).stdout
    return filing, files, [" ".join(page.split()) for page in text.decode().split("\f")]


def test_every_kind_of_file_opens_with_the_unfair_jobs_ratio_and_the_share_refused_unseen(hiring):
    _, files, pages = hiring
    passed = pl.col("screen") == "pass"
    rates = dict(LOG.filter(job=UNFAIR_JOB).group_by("sex").agg(passed.mean()).rows())
    wanted = [UNFAIR_JOB, f"{rates['Female'] / rates['Male']:.3f}", f"{LOG.select((~passed).mean()).item():.1%}"]
    sheet = fastexcel.read_excel(files["aia.xlsx"]).load_sheet(0, header_row=None).to_polars()
    firsts = [
        pages[0],
        files["aia.html"].decode().partition("<main>")[2].partition("About this document")[0],
        json.dumps([row["words"] for row in json.loads(files["aia.json"])["page"]["answers"]]),
        str(sheet.rows()),
    ]
    assert all(own in first for own in wanted for first in firsts)
    assert "Example Employer Inc." in pages[0] and "Section 1 gives these in full" in pages[0]
    assert "What the log shows The evidence rests on 6,000" in " ".join(pages[1:3])


def test_the_body_has_the_rows_that_were_found_and_an_annex_the_rest(hiring):
    sections = {own.key: own for own in hiring[0].sections}
    body, annex = (
        next(own for own in sections[key].tables if own.caption.startswith("Within each"))
        for key in ("adjusted", "adjusted-annex")
    )
    assert {row[0].text for row in body.rows} == {UNFAIR_JOB} and len(annex.rows) == 4 * 5
    order = [own.annex for own in sections.values()]
    assert order == sorted(order) and list(sections)[order.index(True) - 1] == "approval"


def test_too_little_evidence_is_said_once_for_each_table(hiring):
    filing, files, pages = hiring
    tables = [table for section in filing.sections for table in section.tables]
    cells = [cell for section in filing.sections for cell in section.cells]
    unsure = [cell for cell in cells if (own := cell.figure) and own.known and own.verdict == "insufficient_evidence"]
    assert len(unsure) > 20 and not [cell for cell in unsure if not cell.mark]
    for table in tables:
        marks = {cell.mark for cell in Section("", "", [table]).cells} - {""}
        assert sorted(note[0] for note in table.notes if note[0] in "‡*") == sorted(marks)
    assert not any("either side" in own for own in (*pages, files["aia.html"].decode(), files["aia.json"].decode()))


def test_the_signer_has_one_page_and_is_told_of_a_thin_answer(hiring):
    filing, _, pages = hiring
    [page] = [own for own in pages if "Date signed" in own]
    assert all(own in page for own in ("The General Counsel", "2026-04-20", "unsigned", "Reviewers' competence"))
    assert not filing.missing and [own.key for own in filing.declared if own.thin] == ["training"]
    assert any("`training`" in note for note in filing.notes)


@pytest.mark.parametrize(
    ("answer", "thin"),
    [
        *((own, True) for own in ("Training.", "Yes", "See the policy", "Not applicable.", "N/A", "• a\n• b", "培训")),
        *((own, False) for own in ("Wrongful refusal of credit", "N/A: no workers", "审核人员每年接受两天培训")),
    ],
)
def test_what_is_too_thin(answer, thin):
    assert is_thin(answer) == thin


def test_a_short_answer_to_a_short_question_is_whole():
    short = {"organisation": "Acme", "owner": "CFO", "sign_off": {"name": "A. Li", "role": "CEO", "date": "2026-04-02"}}
    eu = {"classification": "Annex III, point 4(a)", "authority": "CNIL"}
    assert thin_answers(AllDeclarations(**short, eu=eu, purpose="Loans", next_review="2027")) == {"purpose"}


#: Six cases of F and four of M. People decided three and one of them.
CASES = pl.DataFrame(
    {
        "id": range(10),
        "sex": list("FFFFFFMMMM"),
        "model": ["approve", "decline"] * 5,
        "human": ["approve"] * 3 + [None] * 6 + ["decline"],
        "n": 3,
    }
)
TWICE = pl.concat([CASES.with_columns(who=pl.lit("a")), CASES.drop_nulls().with_columns(who=pl.lit("b"))])
BY_REVIEWER = {"columns": {"case_id": "id", "reviewer": "who"}, "key": ["case_id", "reviewer"]}
ALL, MODEL, PEOPLE = [10, 6, 4], [10, 6, 4], [4, 3, 1]


@pytest.mark.parametrize(
    ("log", "given", "columns", "said"),
    [
        (CASES, {}, [ALL, MODEL, PEOPLE], "The model decided 10 cases and people decided 4 cases."),
        (CASES, {"automatic": "blank"}, [ALL, MODEL, PEOPLE], "people decided 4 cases"),
        (CASES, {"columns": {"model": None}}, [ALL, PEOPLE], "10 logged decisions"),
        (CASES, {"columns": {"count": "n"}}, [[30, 18, 12], [30, 18, 12], [12, 9, 3]], "30 logged decisions"),
        (CASES, {"columns": {"weight": "n"}}, [ALL, MODEL, PEOPLE], "a weighted sample"),
        (TWICE, BY_REVIEWER, [MODEL, [8, 6, 2]], "14 logged decisions about 10 cases"),
    ],
    ids=["blank", "automatic", "people alone", "counted", "weighted", "several reviewers"],
)
def test_the_table_of_groups_counts_everyone(log, given, columns, said):
    evidence = Evidence(audited(log, settings(groups=["sex"], **given)).content)
    [table] = covered.groups(evidence)
    assert [[int(cell.digits) for cell in column] for column in list(zip(*table.rows, strict=True))[2:]] == columns
    assert said in covered.volume(evidence)


def test_a_funnels_groups_are_all_who_applied_and_its_tables_say_whose_cases_they_are(hiring):
    tables = {own.caption: own for section in hiring[0].sections for own in section.tables if isinstance(own, Table)}
    counted = {row[1].text: int(row[2].digits) for row in tables["Groups in the log"].rows[1:]}
    assert counted == dict(LOG["sex"].fill_null("(unknown)").value_counts().rows())
    assert "Drawn from: the 6,000 cases that entered the first stage." in tables["Decisions by sex"].notes
