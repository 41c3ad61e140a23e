"""Settings and declarations as people type them and paste them from mail."""

import re
from datetime import date

import pytest

from empath_audit import SettingsError
from empath_audit.reports.exports.catalogue import load_declarations
from empath_audit.settings.load import load_settings
from empath_audit.settings.yaml.file import read_yaml

CLEAN = """\
system: Prêts
max_bad_share: 0.05
columns:
  human: décision
  score: {name: p, at_least: 0.5}

groups:
  sex:
    values: {1: F}
    missing:
      - refused
      - not asked
"""


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "file.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "file.yaml"

    return saved


SAME = {
    "tabs throughout": CLEAN.replace("  ", "\t"),
    "tabs after colons and lines": CLEAN.replace(": ", ":\t").replace("\n", "\t\n"),
    "no-break spaces": CLEAN.replace("  ", "\u00a0 ").replace(": ", ":\u00a0").replace("\n\n", "\n\u00a0\n"),
    "curly quotes": CLEAN.replace("not asked", "“not asked”").replace("{1: F}", "{‘1’: „F“}"),
    "bullets": CLEAN.replace("- ", "•\t"),
    "en dashes": CLEAN.replace("- ", "– "),
    "no space after dashes": CLEAN.replace("- ", "-"),
    "unseen marks": CLEAN.replace("columns", "\ufeffcolumns").replace("groups", "\u200bgroups") + "\x1a",
    "fenced": f"```yaml\n{CLEAN}```\n",
    "ruled off": f"---\n{CLEAN}---\n",
    "decimal comma": CLEAN.replace("0.05", "0,05"),
    "percent": CLEAN.replace("0.05", "5 %"),
}


@pytest.mark.parametrize("name", SAME)
def test_each_way_of_typing_gives_the_same_settings(saved, name):
    settings = load_settings(saved(SAME[name]))
    assert (settings.max_bad_share, settings.groups["sex"].missing) == (0.05, ("refused", "not asked"))
    assert settings == load_settings(saved(CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "0,5", "line 5: between { and }, each comma starts"),
        (": 0.5", ":0.5", "line 5: between { and }"),
        ("name: p", "name: p, raw", "line 5: between { and }"),
        ("0.5", "50%", "line 5: columns.score.at_least: expected a plain number"),
        ("0.5", "'1,500'", "line 5: columns.score.at_least: expected a plain number"),
        ("values: {1: F}", "bins: 25,45", "line 9: groups.sex.bins.0: expected a plain number"),
        ("max_bad_share: 0.05", "retention: {days: 1.000}", "line 2: retention.days: this can be about one or"),
        ("max_bad_share: 0.05", 'output: "out\\new"', "line 2: output: inside double quotes, a backslash"),
        ("max_bad_share: 0.05", 'output: "C:\\Users"', "line 2: inside double quotes, a backslash"),
        ("- refused", "- #N/A", "line 11: YAML drops the text from #"),
        ("- refused\n      - not asked", "-9\n      -99", "line 11: these lines would be read as one value"),
        ("values: {1: F}", "bins: [“1, 2”]", "line 9: curly quotes"),
        ("décision", "“a: b”", "line 4: curly quotes"),
        ("décision", "a\x0bb", "line 4: it holds the control character U+000B"),
        ("groups", "---\ngroups", "line 8: a line of --- has begun a second document"),
        ("system", "{\\rtf1 system", "a word processor's document"),
    ],
)
def test_what_has_two_readings_is_refused_with_its_cause(saved, old, new, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        load_settings(saved(CLEAN.replace(old, new)))


def test_values_keep_their_own_tabs_spaces_and_quotes(saved):
    query = "\tselect *\n\u00a0from\tlog"
    settings = load_settings(
        saved(
            "system: “Loans”\ncolumns:\n  human: Avis\u00a0:\u00a0final\nsources:\n  decisions:\n"
            '    delimiter: "\\t"\n    query: |\n      \tselect *\n      \u00a0from\tlog\n'
        )
    )
    assert (settings.system, settings.columns.human.name) == ("“Loans”", "Avis\u00a0:\u00a0final")
    assert (settings.sources.decisions.delimiter, settings.sources.decisions.query) == ("\t", query.strip())


@pytest.mark.parametrize(("typed", "zone"), [("utc", "UTC"), ("europe/berlin", "Europe/Berlin")])
def test_a_time_zone_in_any_case(saved, typed, zone):
    assert load_settings(saved(f"{CLEAN}timezone: {typed}\n")).timezone == zone


def test_paths_from_windows(saved, tmp_path):
    settings = load_settings(saved(f"{CLEAN}output: out\\new\n"))
    assert settings.resolve(settings.output) == tmp_path / "out" / "new"
    assert load_declarations(saved("canada:\n  answers: aia\\a.json")).canada.answers == tmp_path / "aia" / "a.json"


@pytest.mark.parametrize(
    "typed", ["14/03/2026", "3/14/2026", "14.03.2026", "2026/3/14", "14th March 2026", "Mar 14, 2026", "20260314"]
)
def test_a_declared_day_with_one_reading(saved, typed):
    assert load_declarations(saved(f"nyc:\n  audit_date: {typed}")).nyc.audit_date == date(2026, 3, 14)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("nyc: {audit_date: 03/04/2026}", "either order"),
        ("nyc: {audit_date: 14/03/26}", "not a day"),
        ("owner: Team #équipe", "YAML drops the text from #"),
        ("owner: 'Desk #12'\nrisks: See #12", "line 2: YAML drops the text from #"),
        ("owner: !Urgent ask Risk", "YAML drops a first word"),
        ('data: "Kept in C:\\new\\tables"', "a backslash starts an escape"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_word_of_a_declaration_is_lost(saved, typed, message, encoding):
    with pytest.raises(SettingsError, match=message):
        load_declarations(saved(typed, encoding))


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("\n  +ve: yes\n  -ve: no\n  --: none", {"+ve": "yes", "-ve": "no", "--": "none"}),
        ("Loans\u00a0#2", "Loans\u00a0#2"),
        ("[Call\u00a0#2, b]", ["Call\u00a0#2", "b"]),
        ("{human: Avis\u00a0:\u00a0final}", {"human": "Avis\u00a0:\u00a0final"}),
        ('"See Annex A:\\nscope\\nlimits"', "See Annex A:\nscope\nlimits"),
        ("{ewa: ‘Ewa Beach}", {"ewa": "‘Ewa Beach"}),
    ],
)
def test_valid_yaml_that_resembles_a_slip_keeps_its_meaning(saved, typed, read):
    assert read_yaml(saved(f"key: {typed}\n"))[0] == {"key": read}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("stages: {name: a, by: Model, decision: a}", "stages: {name: a, by: model, decision: a}"),
        ("factors: {name: a, kind: NUMBER}", "factors: {name: a, kind: number}"),
        ("periods: [Week, Month]\nkey: Case ID", "periods: [week, month]"),
        ("scope: {analyses: Per-reviewer}", "scope: {analyses: per_reviewer}"),
        ("behaviour: {basis: Public task}", "behaviour: {basis: public_task}"),
        ("thresholds: {constraint: Equal opportunity}", "thresholds: {constraint: equal_opportunity}"),
        ("sources: {decisions: {path: a, mode: Snapshot}}", "sources: {decisions: {path: a, mode: snapshot}}"),
        ("alternatives: off", "alternatives: {search: false}"),
    ],
)
def test_keywords_and_switches_as_typed(saved, typed, meant):
    first, second = (load_settings(saved(f"{CLEAN}favourable: 1\n{own}\n")) for own in (typed, meant))
    assert first == second


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("outcome_matures_after: 6 months", "13: outcome_matures_after: expected a whole number in digits alone"),
        ("strata: {name: [a, b]}", "13: strata.0.name: expected one name or value here"),
        ("periods: monthly", "13: periods.0: this should be 'day'"),
        ("stages:\n- {name: a, by: model, decision: a}\n- {by: human, decision: b}", "15: stages.1.name: this is req"),
    ],
)
def test_one_slip_gets_one_message_with_its_line(saved, typed, said):
    with pytest.raises(SettingsError, match=f"line {said}") as refusal:
        load_settings(saved(f"{CLEAN}{typed}\n"))
    assert "\n" not in str(refusal.value)
