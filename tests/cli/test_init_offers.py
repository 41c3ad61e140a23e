import re

import polars as pl

from empath_audit.cli import main
from empath_audit.settings.load import load_settings
from support.challengers import lending
from support.init import init, proposed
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


def remedies_log(tmp_path, *dropped):
    row, overridden = pl.int_range(600), pl.col("human") != pl.col("model")
    log = lending(600).rename({"p_fair": "p_v2"}).drop("vendor")
    log = log.with_columns(
        branch=pl.format("B{}", row % 7),
        unit_price=row % 13 * 1.5,
        exception_category=pl.when(overridden).then(pl.format("kind {}", row % 3)),
        decline_reason=pl.when(human="decline").then(pl.format("kind {}", row % 4)),
        shadow_model_decision=pl.when(pl.col("p_v2") > 0.4).then(pl.lit("approve")).otherwise(pl.lit("decline")),
        credit_score_2=(pl.col("score") * 500 + 300 + row % 200).round(),
    )
    log.drop(dropped).write_csv(tmp_path / "log.csv")
    return init(tmp_path / "log.csv", tmp_path)


def test_init_offers_the_unit_the_reason_and_challengers_and_applies_none(tmp_path):
    config = remedies_log(tmp_path)
    text = config.read_text().replace("# positive: CLASS", "positive: approve")
    config.write_text(text)
    before = load_settings(config)
    assert (before.columns.unit, before.columns.override_reason, before.challengers) == (None, None, {})
    assert (before.columns.model.name, before.columns.score.name) == ("model", "score")
    assert not re.search(r"# (features|factors|strata|ATTRIBUTE):.*(exception_category|reason|p_v2|shadow)", text)

    text = re.sub(r"# (unit|override_reason|challengers|p_v2|shadow_model_decision):", r"\1:", text)
    config.write_text(text.replace("p_v2, at_least: NUMBER", "p_v2, at_least: 0.5"))
    after = load_settings(config)
    assert (after.columns.unit.name, after.columns.override_reason.name) == ("branch", "exception_category")
    assert {name: own.score or own.decision for name, own in after.challengers.items()} == {
        "p_v2": "p_v2",
        "shadow_model_decision": "shadow_model_decision",
    }
    assert "credit_score_2: {" not in text


def test_init_never_takes_a_shadow_for_the_model(tmp_path):
    config = remedies_log(tmp_path, "model")
    assert "model" not in proposed(config)[0]
    assert "# shadow_model_decision: {decision: shadow_model_decision}" in config.read_text()
