import polars as pl
import pytest
from polars.testing import assert_frame_equal

from empath_audit import DataError, SettingsError, audit
from support.logs import figure, settings

CLIPPED = {"name": "m", "clip": True}


def rated(model, clip=True, scale=(1, 6), **top):
    log = pl.DataFrame({"h": [3.0] * len(model), "m": model}, strict=False)
    given = {
        "scale": dict(zip(("min", "max"), scale, strict=True)),
        "columns": {"human": "h", "model": CLIPPED | {"clip": clip}},
    }
    return audit(log, {"system": "s"} | given | top)


def test_ratings_past_the_ends_are_brought_in_and_counted(tmp_path):
    result = rated([0.5, 3.0, 6.25, 7.5, None])
    mae = figure(result.metrics, "mae", "pair")
    assert (mae["value"], mae["n"]) == (pytest.approx((2 + 0 + 3 + 3) / 4), 4)
    [clipped] = result._done.content.accounting.clipped
    assert (clipped.ratings, clipped.below, clipped.above) == (4, 1, 2)
    assert "Clipped ratings" in result.write(tmp_path).read_text()


def test_without_it_the_quarantine_names_it():
    with pytest.raises(DataError, match="`clip: true`"):
        rated([3.0, 6.25], clip=False)
    assert "`clip`" in rated([3.0, 6.25], clip=False, max_bad_share=0.5).quarantine["reason"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "scale"), [(999, (1, 6)), (60, (1, 6)), (-9, (0, 100)), (999, (0, 800)), (99, (0, 63))]
)
def test_a_code_is_never_clipped(code, scale):
    result = rated([3, 4, code], scale=scale, max_bad_share=0.5)
    assert (result.rows["quarantined"], figure(result.metrics, "mae", "pair")["value"]) == (1, 0.5)


def test_each_construct_of_a_long_log_is_clipped_to_its_own_scale():
    log = pl.DataFrame(
        {"id": [1, 1, 2, 2], "of": ["x", "y"] * 2, "h": [1, 9, 2, 8], "m": [5.5, 5.5, -0.5, 11]}, strict=False
    )
    given = {"system": "s", "constructs": {"x": {"scale": {"min": 0, "max": 5}}, "y": {"scale": {"min": 0, "max": 10}}}}
    columns = {"case_id": "id", "construct": "of", "human": "h"}
    found = audit(log, given | {"columns": columns | {"model": CLIPPED}})
    by_hand = audit(log.with_columns(m=pl.Series([5.0, 5.5, 0, 10])), given | {"columns": columns | {"model": "m"}})
    assert_frame_equal(found.metrics, by_hand.metrics)


def test_classes_cannot_be_clipped():
    with pytest.raises(SettingsError, match=r"columns\.model\.clip: this is for ratings"):
        audit(None, settings({"model": CLIPPED}))
