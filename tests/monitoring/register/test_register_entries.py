"""`empath findings`, and what exports make of its entries."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import filelock
import jsonschema
import openpyxl
import pytest

from empath_audit.errors import DataError, SettingsError
from empath_audit.monitoring.register import entries
from empath_audit.monitoring.register.listing import item_named, read_register
from empath_audit.reports.finding import Finding
from empath_audit.reports.public import UNTOLD
from empath_audit.reports.register.extract import ELSEWHERE, extract_of
from support.register import month_of

PLAN = ("--owner", "Olga Owner", "--action", "=Retrain <b>staff</b>", "--by", "Rita Recorder", "--due")
ACCEPT = ("--accept", "--reason", "A pilot that ends soon", "--by", "Rita Recorder")


def response(empath, key):
    return json.loads(empath("findings", key, "--json"))["response"]


def test_a_later_entry_supersedes_and_both_are_kept(empath, project, settings, gap):
    published = project.files()
    with filelock.FileLock(settings.paths.lock):  # as a run does
        empath("findings", gap[:5].upper(), *PLAN, "2020-01-31")
        assert "Action overdue. Action: =Retrain <b>staff</b> | Owner: Olga Owner" in empath("findings")
    assert f"Overdue actions: 1\n  Finding {gap}, due 2020-01-31, Olga Owner" in empath("status")
    assert "nothing was added" in empath("findings", gap, *PLAN, "2020-01-31")
    empath("findings", gap, *PLAN, "2999-01-31")
    assert response(empath, gap) == "planned"
    assert json.loads(empath("status", "--json"))["overdue"] == []
    shown = json.loads(empath("findings", gap, "--done", "--by", "Olga Owner", "--json"))
    assert [(own["kind"], own["due"], own["by"]) for own in shown["entries"]] == [
        ("action", "2020-01-31", "Rita Recorder"),
        ("action", "2999-01-31", "Rita Recorder"),
        ("done", "2999-01-31", "Olga Owner"),
    ]
    assert not project.backfill("2026-01-01", "2026-06-15").published
    assert project.files() == published


def test_an_acceptance_of_a_warning_does_not_cover_it_once_it_is_serious(empath, as_of, gap):
    as_of(1)
    empath("findings", gap, *ACCEPT)
    assert response(empath, gap) == "accepted"
    as_of(2)
    assert "Acceptance does not cover it. Accepted when rated “Look into”" in empath("findings")
    empath("findings", gap, *ACCEPT)
    assert response(empath, gap) == "accepted"


def test_an_acceptance_does_not_cover_a_gap_that_has_passed_to_another_decider(empath, settings, gap):
    assert "The gap was then that of people" in empath("findings", gap, *ACCEPT) + empath("findings")
    register = read_register(settings)
    item = item_named(register, gap)
    assert item.response(register.as_of) == "accepted"
    assert replace(item, decider="model").response(register.as_of) == "lapsed"


def test_an_action_that_was_done_before_the_finding_came_back_is_ineffective(empath, as_of, gap, monkeypatch):
    monkeypatch.setattr(entries, "timestamp", lambda: "2026-03-05T09:00:00Z")
    empath("findings", gap, *PLAN, "2026-03-31")
    empath("findings", gap, "--done", "--by", "Olga Owner")
    assert response(empath, gap) == "ineffective"
    as_of(2)
    assert response(empath, gap) == "done"
    as_of(0)
    assert json.loads(empath("findings", gap, "--json"))["why"] == "not_published"


def test_bad_input_is_refused_and_records_nothing(empath, settings, gap):
    for arguments, said in [
        (("zzz", *ACCEPT), "No finding in the register has the id 'zzz'"),
        (("", *ACCEPT), "No finding in the register"),
        (ACCEPT, "Name the finding"),
        ((gap, *PLAN, "03/04/2027"), "could have the day or the month first"),
        ((gap, *PLAN, "2027-02-30"), "is not a day"),
        ((gap, *PLAN, "20270203"), "is not a day"),
        ((gap, *PLAN[:-1]), "Give the day on which the action is due"),
        ((gap, "--accept", "--by", "Rita"), "Give the reason"),
        ((gap, "--accept", "--reason", " - ", "--by", "Rita"), "Give the reason"),
        ((gap, "--accept", "--reason", "x\x1b[2J", "--by", "Rita"), "printable"),
        ((gap, *ACCEPT[:3]), "--by"),
        ((gap, *ACCEPT, "--owner", "Olga"), "Record one of these"),
    ]:
        assert said in empath("findings", *arguments, status=2)
    assert "no open action" in empath("findings", gap, "--done", "--by", "Rita", status=1)
    assert entries.read_entries(settings) == {}
    register = read_register(settings)
    alike = replace(register, items=[replace(register.items[0], id=key) for key in ("ab1", "ab2")])
    with pytest.raises(SettingsError, match="starts more than one id: ab1 and ab2"):
        item_named(alike, "ab")


def test_of_two_forms_sent_at_once_only_one_is_taken(settings, gap):
    item = item_named(read_register(settings), gap)

    def send(reason):
        try:
            return entries.record(settings, item, "accepted", {"by": "R", "reason": reason}, entries.version_of(item))
        except DataError:
            return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(send, ["one", "one", "two", "three"])) == 1


def test_an_entry_that_was_edited_shows(empath, settings, gap):
    empath("findings", gap, *ACCEPT)
    settings.paths.trail.write_text(settings.paths.trail.read_text().replace("Rita", "Rosa"))
    assert "is not intact" in empath("findings", status=1)


def test_a_backup_carries_the_entries(empath, settings, gap, tmp_path):
    empath("findings", gap, *ACCEPT)
    empath("backup", "--out", tmp_path / "backup.tar")
    settings.paths.root.rename(tmp_path / "lost")
    empath("restore", tmp_path / "backup.tar")
    assert response(empath, gap) == "accepted"


def exported(empath, folder, name, period="2026-02", audience="regulator"):
    empath("export", "--period", period, "--format", name, "--audience", audience, "--out", folder)
    document = json.loads((folder / f"{name}.json").read_bytes())
    jsonschema.validate(document, json.loads((folder / "filing.schema.json").read_bytes()))
    return document["data"]["register"], (folder / f"{name}.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["aia", "eu-fria", "ca-ccpa", "us-omb"])
def test_an_assessment_says_who_has_taken_each_finding(empath, gap, tmp_path, name):
    empath("findings", gap, *PLAN, "2020-01-31")
    register, page = exported(empath, tmp_path / "out", name)
    taken, other = register["findings"]
    assert (taken["id"], taken["state"], taken["since"]) == (gap, "continuing", "2026-01")  # as it stood then
    assert (taken["response"], taken["owner"], other["response"]) == ("overdue", "Olga Owner", "none")
    for said in (f"as of {register['as_of']}", "=Retrain &lt;b&gt;staff", "Nobody has taken it", "own statements"):
        assert said in page
    cells = [
        str(cell)
        for sheet in openpyxl.load_workbook(tmp_path / "out" / f"{name}.xlsx")
        for row in sheet.values
        for cell in row
    ]
    assert any("Action: =Retrain <b>staff</b>; Owner: Olga Owner; Due: 2020-01-31" in cell for cell in cells)
    assert "has declared none to this period" not in page


def test_the_summary_counts_them_in_a_line(empath, gap, tmp_path):
    empath("findings", gap, *ACCEPT)
    assert "has 1 that nobody has taken and 1 accepted as a risk." in exported(empath, tmp_path / "out", "summary")[1]


def test_a_public_version_holds_no_names_words_or_earlier_periods(empath, gap, tmp_path):
    empath("findings", gap, *PLAN, "2999-01-31")
    register, page = exported(empath, tmp_path / "out", "aia", audience="public")
    assert {name for name, own in register["findings"][0].items() if own} == {
        *("id", "title", "severity", "response", "due", "recorded_on")
    }
    assert "Action planned" in page
    for text in (page, (tmp_path / "out" / "aia.json").read_text()):
        assert not [word for word in ("Olga", "Rita", "Retrain", "Continuing since") if word in text]


def test_a_public_version_tells_nothing_of_what_it_hides(empath, settings, as_of, gap):
    as_of(1)
    empath("findings", gap, *ACCEPT)
    as_of(2)
    milder = Finding("warning", "As the public sees it", "", "", "", id=gap)
    stand_in = Finding("serious", "Withheld", "", "", "", id="x", topic=f"{UNTOLD}fairness")
    extract = extract_of(read_register(settings), [milder, stand_in], public=True)
    assert [(own.id, own.response, own.recorded_on) for own in extract.lines] == [(gap, "none", None)]
    assert extract.items == {}


@pytest.mark.slow
def test_a_revision_s_own_copy_points_elsewhere_and_a_one_off_audit_says_nothing(empath, project, tmp_path):
    project.configure(dict.fromkeys(["reviewer", "score", "outcome"]), periods=["month"], exports={"publish": ["aia"]})
    project.put("2.csv", month_of(2, 3000, 0.6))
    project.backfill("2026-02-01", "2026-02-28")
    assert ELSEWHERE in (project.latest("2026-02") / "aia.json").read_text()
    empath("audit", project.folder / "logs" / "2.csv", "--out", tmp_path / "once", "--export", "aia")
    assert "register of findings" not in (tmp_path / "once" / "aia" / "aia.json").read_text().lower()
