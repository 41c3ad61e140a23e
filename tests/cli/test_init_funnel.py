import polars as pl
import pytest

from empath_audit.cli.demo.hiring import STAGES, hiring_log
from empath_audit.settings.load import load_settings
from support.init import answer, init, questions


@pytest.mark.parametrize("knock_out", [False, True])
def test_a_funnel_is_offered_in_its_order_and_the_answers_load(tmp_path, knock_out):
    log = hiring_log(2000, knock_out=knock_out)
    log.select(reversed(log.columns)).write_csv(tmp_path / "log.csv")
    config = init(tmp_path / "log.csv", tmp_path)
    assert "`favourable: pass`" in questions(config)["stages"]
    assert not questions(config).keys() & {"classes", "human", "model"}
    answer(config, {"stages": None, "favourable": "pass"})
    config.write_text(config.read_text().replace("# - {name:", "- {name:").replace("by: WHO", "by: human"))
    assert tuple(stage.name for stage in load_settings(config).stages) == STAGES[knock_out]


def test_columns_that_are_blank_by_chance_are_no_funnel(tmp_path):
    log = hiring_log(2000).with_columns(
        pl.col(name).shuffle(seed) for seed, name in enumerate(("shortlist", "interview", "offer"))
    )
    log.write_csv(tmp_path / "log.csv")
    assert "stages" not in questions(init(tmp_path / "log.csv", tmp_path))
