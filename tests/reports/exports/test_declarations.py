import re
from pathlib import Path

import pytest

from empath_audit.cli import main
from empath_audit.errors import SettingsError
from empath_audit.reports.exports.catalogue import AllDeclarations, load_declarations
from empath_audit.settings.load import load_settings


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "d.yaml").write_bytes(text.encode(encoding))
        return load_declarations(tmp_path / "d.yaml")

    return load


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("no", "no"),
        ("N/A", "N/A"),
        ("03/04/2026", "03/04/2026"),
        ("007", "007"),
        ("Todo el personal", "Todo el personal"),
        ("TBC Bank", "TBC Bank"),
        ("<risk@example.org>", "<risk@example.org>"),
        ("Risk team  # ask them", "Risk team"),
        ("'Policy #12'", "Policy #12"),
        ("|\n  Policy #12: one.\n\n  Two.", "Policy #12: one.\n\nTwo."),
        ("[a, b]", "• a\n• b"),
        ("\n  - Bias: checked\n  -\n  - Errors", "• Bias: checked\n• Errors"),
        ("\n  team: Risk\n  phone: 0123", "team: Risk\nphone: 0123"),
    ],
)
def test_answers_are_kept_as_typed(load, typed, printed):
    assert load(f"owner: {typed}\n").owner == printed


@pytest.mark.parametrize(
    "typed",
    ["", "~", "' '", "[]", "TODO", "todo", "'todo: ask'", "tbc.", "'?'", "...", "<name>", "[a, tbd]", "We keep it TBD"],
)
def test_placeholders_are_missing(load, typed):
    declared = load(f"owner: {typed}\nsign_off:\n  name: {typed}\n")
    assert (declared.owner, declared.sign_off.name) == (None, None)


def test_a_placeholder_may_stand_for_a_section_or_a_choice(load):
    declared = load("eu: TODO\nnyc:\n  audit_date: TODO\n  person: '^(.+)/'\n")
    assert (declared.eu.dpia, declared.nyc.audit_date, declared.nyc.person) == (None, None, "^(.+)/")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows(load, encoding):
    assert load("organisation: Société Générale\r\nowner: x y\r\n", encoding).organisation == "Société Générale"


@pytest.mark.parametrize(
    ("typed", "message"),
    [("purpse: x", "line 2: purpse: unknown key. Rename it to 'purpose'"), ("risks: See #12", "line 2: YAML drops")],
)
def test_mistakes_name_their_line(load, typed, message):
    with pytest.raises(SettingsError, match=message):
        load(f"owner: Risk\n{typed}\n")


def test_the_template_declares_nothing_and_is_never_overwritten(tmp_path):
    command, path = ["init", "--declarations", "-c", str(tmp_path / "audit.yaml")], tmp_path / "declarations.yaml"
    assert main(command) == 0
    assert load_declarations(path) == AllDeclarations() == load_declarations(None)
    assert set(re.findall(r"^(\w+):", path.read_text(), re.MULTILINE)) == set(AllDeclarations.model_fields)
    path.write_text("owner: Risk")
    assert main(command) == 2
    assert path.read_text() == "owner: Risk"


def test_the_manual_example_loads(load):
    manual = (Path(__file__).parents[3] / "docs/how-to/exports.md").read_text()
    assert load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]).sign_off.date == "2026-04-02"


def test_the_privacy_and_filing_lines_that_init_suggests_are_valid_settings(tmp_path):
    (tmp_path / "log.csv").write_text("human,model\n0,1\n1,1\n1,0\n")
    config = tmp_path / "audit.yaml"
    assert main(["init", str(tmp_path / "log.csv"), "-c", str(config)]) == 0
    text, found = re.subn(r"(?m)^# (?=(behaviour|scope|retention|declarations|exports):)", "", config.read_text())
    config.write_text(text)
    assert (found, load_settings(config).exports.publish) == (5, ("aia",))
