import re

import pytest

from empath_audit import SettingsError
from empath_audit.settings.load import load_settings
from support.logs import write

MINIMAL = "system: s\ncolumns:\n  human: h\n"


def load(folder, text):
    return load_settings(write(folder / "audit.yaml", text))


def test_words_that_yaml_would_retype_stay_text(tmp_path):
    settings = load(
        tmp_path,
        """
        system: 2026
        classes: [no, yes]
        favourable: no
        columns:
          human: {name: 007, values: {01: yes, off: no}, missing: [null, NA, 1e3]}
          model:
        groups: [NO]
        """,
    )
    assert (settings.system, settings.classes, settings.positive_index) == ("2026", ("no", "yes"), 1)
    human = settings.columns.human
    assert (human.name, human.values, human.missing) == ("007", {"01": "yes", "off": "no"}, ("null", "NA", "1e3"))
    assert (settings.columns.model, list(settings.groups)) == (None, ["NO"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_saves_them(tmp_path, encoding):
    path = tmp_path / "audit.yaml"
    path.write_bytes("system: Prêts à taux zéro\r\ncolumns:\r\n  human: décision\r\n".encode(encoding))
    settings = load_settings(path)
    assert (settings.system, settings.columns.human.name) == ("Prêts à taux zéro", "décision")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("favorable: 1", "line 4: favorable: unknown key. Rename it to 'favourable'"),
        ("  scor: p", "line 4: columns.scor: unknown key. Rename it to 'score'"),
        ("  human: again", "line 4: 'human' is given twice"),
        ("\tmodel: m", "line 4: the file is indented with both tabs and spaces"),
        ("timezone: Berlin", "line 4: timezone: this is not a time zone"),
        ("positive: approve", "line 4: positive: 'approve' is not one of the classes"),
        ("classes: [a, A]", "two or more different classes"),
        ("  score: p\nclasses: [a, b]", "line 4: columns.score: a score needs `positive`"),
        ("  score: {name: p, at_least: 50, range: [0, 1]}", "threshold is outside the range"),
        ("  score: {name: p, at_least: 1, above: 1}", "not both"),
        ("  score: {name: p, at_least: 1}\nclasses: [a, b, c]\npositive: a", "more than two classes"),
        ("key: [case_id, reviewer]", "needs both columns.case_id and columns.reviewer"),
        ("groups: {age: {bins: [45, 25]}}", "bins must rise"),
        ("  reviewer: who\ngroups: [who]", "this is the reviewer column"),
        ("max_bad_share: 5", "less than or equal to 1"),
        ("limits: {impact_ratio: 0.9}", "needs `favourable`"),
        ("x: " + "[" * 5000 + "]" * 5000, "nested over 12 levels"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named_with_their_place(tmp_path, more, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        load(tmp_path, f"{MINIMAL}{more}\n")


def test_all_mistakes_are_listed_at_once(tmp_path):
    with pytest.raises(SettingsError) as raised:
        load(tmp_path, "sistem: s\nmin_group: few\ncolumns: {human: h}\n")
    assert len(str(raised.value).splitlines()) == 3


def test_hash_follows_meaning_and_not_places(tmp_path):
    plain = load(tmp_path, MINIMAL).hash
    assert load(tmp_path, f"{MINIMAL}output: o\nmin_group: 30\nsources: {{decisions: {{path: x}}}}").hash == plain
    assert load(tmp_path, f"{MINIMAL}min_group: 31").hash != plain
