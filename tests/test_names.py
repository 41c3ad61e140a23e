"""The names that people type."""

import pytest

from empath_audit.text import fold_person, is_name, tidy

PERSIAN, SINHALA = "علی\u200cرضا", "ශ්\u200dරියානි"


@pytest.mark.parametrize("name", [PERSIAN, SINHALA, "Zoë O'Neil"])
def test_a_name_may_hold_joiners_and_keeps_them(name):
    assert tidy(name) == name and is_name(name)


@pytest.mark.parametrize("name", ["", "\u200c", "\u200d \u200c", "A\u202eda", "A\u2066da", "A\x1bda", "a" * 101])
def test_controls_overrides_and_invisible_names_are_refused(name):
    assert not is_name(tidy(name))


@pytest.mark.parametrize(
    ("one", "other"),
    [("Ada Lee", " ADA  LEE"), ("Weiß", "WEISS"), ("İpek Işık", "ipek IŞIK"), (PERSIAN, PERSIAN.replace("\u200c", ""))],
)
def test_capitals_and_joiners_make_no_second_person(one, other):
    assert fold_person(one) == fold_person(other) != fold_person(other + "e")
