import pytest

from empath_audit.errors import SettingsError
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import Scale

ITEM = {"min": 0, "max": 3}
ITEMS = {"a": {"model": "a"}, "b": {"model": "b"}}
LONG = {"case_id": "id", "construct": "what", "model": "m"}


def settings(**given):
    return validate(Settings, {"system": "s", **given}, "audit.yaml")


def test_named_scales():
    assert Scale.model_validate("PHQ-9") == Scale(min=0, max=27, bands=(5, 10, 15, 20), cutoff=10)
    assert Scale.model_validate("gad7") == Scale(min=0, max=21, bands=(5, 10, 15), cutoff=10)


def test_a_total_spans_its_items_unless_it_has_a_scale():
    layout = settings(scale=ITEM, constructs=ITEMS | {"t": {"sum_of": ["a", "b"]}}).layout
    assert (layout.scale_of("a").max, layout.scale_of("t").max) == (3, 6)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"scale": "phq8", "columns": {"model": "m"}}, "name a scale"),
        ({"scale": ITEM | {"cutoff": 10}, "columns": {"model": "m"}}, "cutoff must be"),
        ({"scale": ITEM | {"bands": [2, 1]}, "columns": {"model": "m"}}, "bands must rise"),
        ({"scale": "phq9", "classes": ["a", "b"], "columns": {"model": "m"}}, "classes: this is for decisions"),
        ({"scale": "phq9", "columns": {"score": "m"}}, "columns.score: ratings on a scale have only"),
        ({"scale": "phq9", "favourable": "low", "columns": {"model": "m"}}, "'below cutoff'"),
        ({"scale": ITEM, "limits": {"tpr_gap": 0.1}, "columns": {"model": "m"}}, "limits: this applies at a cut-off"),
        ({"scale": "phq9", "columns": {"model": "m", "constrct": "c"}}, "Rename it to 'construct'"),
        ({"scale": "phq9", "columns": {"model": "m", "construct": "c"}}, "map columns.case_id too"),
        ({"columns": LONG}, "Set `scale`"),
        ({"constructs": ITEMS}, "constructs.a: it has no scale"),
        ({"scale": ITEM, "constructs": ITEMS, "columns": LONG}, "go under `columns`"),
        ({"scale": ITEM, "constructs": ITEMS | {"c": {"model": "a"}}}, "is the column of constructs.a.model"),
        ({"scale": ITEM, "constructs": {"a": {"human": ["x", "y"]}, "b": {"human": "z"}}}, "give 2 columns"),
        ({"scale": ITEM, "constructs": ITEMS | {"t": {"sum_of": ["a", "c"]}}}, "'c' is not a construct"),
        ({"scale": "phq9", "constructs": ITEMS | {"t": {"sum_of": ["a", "b"], "scale": "phq9"}}}, "from 0 to 54"),
        (
            {"scale": {"min": 1, "max": 5}, "constructs": ITEMS | {"t": {"sum_of": ["a", "b"], "blanks": "zero"}}},
            "zero is not on these items' scale",
        ),
    ],
)
def test_refusals(given, said):
    with pytest.raises(SettingsError) as error:
        settings(**given)
    assert said in str(error.value)
