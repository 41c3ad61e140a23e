import re

import polars as pl

from empath_audit.cli import main
from empath_audit.settings.load import load_settings
from support.logs import random_log


def test_init_offers_traces_and_features_as_comments_that_work_once_switched_on(tmp_path):
    row, log, config = pl.int_range(400), tmp_path / "log.csv", tmp_path / "audit.yaml"
    extra = {"review_seconds": row % 90, "confidence": row % 5, "income": row * 7.5, "customer_id": row + 1}
    rows = random_log(400).with_columns(**extra, first_call="human", ai_shown=row % 2)
    rows.select("ai_shown", pl.exclude("ai_shown")).write_csv(log)
    assert main(["init", str(log), "-c", str(config)]) == 0
    config.write_text(config.read_text().replace("# positive: CLASS", "positive: approve"))
    offered = {"advice_shown": "ai_shown", "response_seconds": "review_seconds", "confidence": "confidence"}
    assert not set(offered) & set(load_settings(config).columns.mapped())

    config.write_text(re.sub(rf"# ({'|'.join(offered)}|features|behaviour):", r"\1:", config.read_text()))
    settings = load_settings(config)
    mapped = {role: column.name for role, column in settings.columns.mapped().items()}
    assert mapped.items() >= (offered | {"model": "model", "human_initial": "first_call"}).items()
    assert [feature.name for feature in settings.features] == ["income"]
