import pytest

from empath_audit.errors import SettingsError
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.logs import full_settings

V2 = {"score": "p", "at_least": 0.5}


def checked(challengers, columns=None, **top):
    return validate(Settings, full_settings(columns, challengers=challengers, **top), "settings")


def test_ten_challengers_with_names_of_sixty_characters_are_allowed():
    assert len(checked({str(number) * 60: V2 for number in range(10)}).challengers) == 10


@pytest.mark.parametrize(
    ("challengers", "more", "said"),
    [
        ({f"v{number}": V2 for number in range(11)}, {}, "10"),
        ({"v" * 61: V2}, {}, "at most 60 characters"),
        ({"v\n2": V2}, {}, "one line"),
        ({"v2": V2, "V2": V2}, {}, "two have the same name"),
        ({"v2": {"score": "p"}}, {}, "a score and its threshold"),
        ({"v2": V2 | {"decision": "d"}}, {}, "not both"),
        ({"v2": V2 | {"above": 0.4}}, {}, "at_least or above"),
        ({"v2": V2 | {"range": [1, 100]}}, {}, "outside the range"),
        ({"v2": {"decision": "d", "values": {"Y": "maybe"}}}, {}, "not one of the classes"),
        ({"v2": {"decision": "outcome"}}, {}, "already the column of columns.outcome"),
        ({"v2": {"decision": "sex"}}, {}, "listed under groups"),
        ({"v2": V2, "v3": V2 | {"missing": -1}}, {}, "Use one list"),
        ({"v2": V2}, {"columns": {"model": None}}, "no model to compare with"),
        ({"v2": V2}, {"classes": ["decline", "approve", "refer"]}, "more than two classes"),
    ],
)
def test_a_mistake_is_named(challengers, more, said):
    with pytest.raises(SettingsError, match=rf"(?s)challengers.*{said}"):
        checked(challengers, **more)
