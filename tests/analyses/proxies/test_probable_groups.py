"""Groups known by probability, as a user meets them: settings, reading, findings, nights and exports."""

import html
import json

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import main
from empath_audit.errors import DataError, SettingsError
from support.logs import figure, random_log, write_settings
from support.nights import Project
from support.privacy import empath, stored
from support.proxies import SIX, World, proxy_settings, race

ROW = pl.int_range(pl.len())
CHANCES = pl.col("p_White", "p_Black")


def log_of(**world):
    return World(**world).draw(np.random.default_rng(0)).log()


LOG = log_of(by_group=0.3)


def proxied(result):
    return result.metrics.filter(pl.col("metric").str.starts_with("proxy"))


def on_race(result):
    return [(own.severity, own.group) for own in result.findings if own.attribute == "race"]


@pytest.mark.parametrize(
    ("attribute", "top", "message"),
    [
        ({"probabilities": {}}, {}, "a column for each group"),
        ({"area": "area"}, {}, "a column for each group"),
        ({"probabilities": {f"g{n}": f"p{n}" for n in range(11)}}, {}, "10"),
        ({"probabilities": {"A": "p", "B": "P"}}, {}, "listed twice"),
        ({"probabilities": {"(other)": "p"}}, {}, "Rename that group"),
        ({"probabilities": {"A": "human"}}, {}, "already the column of columns.human"),
        (race(name="ethnicity"), {}, "not both"),
        (race(bins=[0.5]), {}, "for a column of groups"),
        (race(reference="Asian"), {}, "must be one of the groups"),
        (race(), {"favourable": None}, "need `favourable`"),
        *((race(), {key: ["P_black"]}, "cannot describe a case") for key in ("features", "strata", "factors")),
        (race(), {"thresholds": {"constraint": "impact_ratio", "per_group": "race"}}, "only probabilities"),
        (race(), {"exports": ["nyc-ll144"]}, "exports.publish"),
    ],
)
def test_settings_that_cannot_work_are_refused(attribute, top, message):
    with pytest.raises(SettingsError, match=message):
        audit(LOG, proxy_settings(attribute, **top))


@pytest.mark.slow
def test_percentages_decimal_commas_and_a_single_column_read_alike():
    whole = LOG.with_columns(p_Black=(pl.col("p_Black") * 100).round().cast(int)).with_columns(
        p_White=100 - pl.col("p_Black")
    )
    shares = whole.with_columns(CHANCES / 100)
    expected = proxied(audit(shares, proxy_settings()))
    percentages = whole.with_columns(CHANCES.cast(str) + "%")
    commas = shares.with_columns(CHANCES.round(2).cast(str).str.replace(".", ",", literal=True))
    for log in (percentages, commas):
        assert proxied(audit(log, proxy_settings())).equals(expected)
    single = proxied(audit(shares, proxy_settings({"probabilities": {"Black": "p_Black"}})))
    assert figure(single, "proxy_ratio", "human", "race")["high_group"] == "(other)"
    assert single.filter(group="Black")["value"].to_list() == pytest.approx(expected.filter(group="Black")["value"])


def test_rounding_makes_no_remainder_and_a_group_left_out_does():
    log = log_of(shares=SIX).with_columns(pl.col("^p_.*$").round(2))
    rounded, fewer = (audit(log, proxy_settings(race(groups))) for groups in (6, 3))
    assert not rounded.warnings
    assert "(other)" not in rounded.metrics["group"]
    assert fewer.metrics.filter(metric="proxy_linear_rate")["group"].to_list()[2:] == ["Hispanic", "(other)"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (CHANCES * 100, "(?s)scale of 0 to 100.*as in 12%"),
        (CHANCES - 0.1, "outside 0 to 1"),
        ((CHANCES + 0.02).clip(0, 1), "add up to more than 1"),
    ],
)
def test_what_is_no_probability_blocks_the_file_with_its_cause(change, message):
    with pytest.raises(DataError, match=message):
        audit(LOG.with_columns(change), proxy_settings())


def test_a_stray_value_is_quarantined_and_blanks_are_left_out_of_this_attribute_only():
    log = LOG.with_columns(p_Black=pl.when(ROW == 0).then(1e12).when(ROW > 400).then("p_Black"))
    result = audit(log, proxy_settings())
    assert figure(result.metrics, "favourable_rate", "human")["n"] == 3_999
    assert proxied(result).equals(proxied(audit(LOG.slice(401), proxy_settings())))
    assert any("blank in 400 rows (10.0%)" in warning for warning in result.warnings)
    assert any("10.0% of rows lack the probabilities" in own.sentence for own in result.findings)


def test_rows_of_zeros_are_pointed_out_and_a_log_of_blanks_gets_no_verdict():
    zeros = audit(LOG.with_columns(CHANCES * (ROW >= 200)), proxy_settings())
    assert any("is 0 in 200 rows" in warning for warning in zeros.warnings)
    assert on_race(audit(LOG.with_columns(CHANCES * None), proxy_settings(race(area="area")))) == [("undecided", "")]


@pytest.mark.parametrize(
    ("world", "verdict", "findings"),
    [
        ({"by_group": 0.3}, "breach", [("serious", "Black")]),
        ({"by_group": -0.3}, "breach", [("serious", "White")]),
        ({"by_group": 0.2, "sharpness": 1, "rows": 20_000}, "insufficient_evidence", [("warning", "Black")]),
        ({"by_group": 0.13}, "insufficient_evidence", [("warning", "Black")]),
        ({"by_group": 0.08, "rows": 20_000}, "within", [("warning", "Black")]),
        ({"by_group": 0.08, "rows": 300}, "insufficient_evidence", [("undecided", "")]),
        ({}, "within", [("clear", "")]),
    ],
)
def test_there_is_a_verdict_only_where_both_estimators_agree(world, verdict, findings):
    result = audit(log_of(**world), proxy_settings())
    assert figure(result.metrics, "proxy_ratio", "human", "race")["verdict"] == verdict
    assert on_race(result) == findings
    assert result.metrics.drop_nulls("verdict")["metric"].unique().to_list() == ["proxy_ratio"]
    assert result.metrics.filter(attribute="race").equals(proxied(result))
    assert not [own for own in result.findings if own.severity == "undecided" and not own.attribute]


@pytest.mark.parametrize(
    ("world", "reason", "weighted"),
    [
        ({"sharpness": 0.1, "shares": (0.99, 0.01)}, "R² is under 0.1", False),
        ({"rows": 100}, "is under 30", False),
        ({"by_probability": 1.5, "sharpness": 1}, "no rate between 0 and 1", True),
    ],
)
def test_refusals_give_their_reason_and_keep_the_bounds(world, reason, weighted):
    result = audit(log_of(**world), proxy_settings())
    black = {row["metric"]: row for row in result.metrics.filter(group="Black").to_dicts()}
    assert reason in black["proxy_linear_rate"]["reason"]
    assert black["proxy_ratio"]["status"] == "undefined"
    assert (black["proxy_weighted_rate"]["status"] == "ok") is weighted
    assert black["proxy_rate_floor"]["value"] <= black["proxy_rate_ceiling"]["value"]
    assert on_race(result) == [("warning", "Black") if weighted else ("undecided", "")]


def test_a_group_too_badly_treated_for_a_linear_rate_does_not_leave_the_others_to_clear_the_attribute():
    log = log_of(shares=(0.5, 0.2, 0.3), rows=20_000)
    log = log.with_columns(human=pl.when(pl.col("p_Black") > 0.2).then(pl.lit("decline")).otherwise("human"))
    result = audit(log, proxy_settings(race(3)))
    assert figure(result.metrics, "proxy_ratio", "human", "race")["verdict"] == "insufficient_evidence"
    assert on_race(result) == [("warning", "Black"), ("undecided", "")]


def test_the_reference_is_the_declared_one_or_else_the_largest():
    for attribute, reference in ((race(), "White"), (race(reference="black"), "Black")):
        ratios = audit(LOG, proxy_settings(attribute)).metrics.filter(metric="proxy_linear_ratio").drop_nulls("group")
        assert ratios["high_group"].to_list() == [reference]


def test_every_subject_that_takes_effect_is_estimated_on_its_own_cases():
    log = LOG.with_columns(model="human", first="human", human=pl.when(ROW < 1_000).then("human"))
    metrics = proxied(audit(log, proxy_settings(None, {"model": "model", "human_initial": "first"}, automatic="blank")))
    wholes = metrics.filter(pl.col("group").is_null(), metric="proxy_ratio")
    assert dict(wholes.select("subject", "n").rows()) == {"human": 1_000, "model": 4_000, "final": 4_000}


def test_the_report_of_such_an_attribute_alone_and_the_exit_status(tmp_path, capsys):
    LOG.write_csv(tmp_path / "log.csv")
    config = write_settings(tmp_path, proxy_settings(strata=["area"]))
    out = tmp_path / "out"
    assert main(["audit", str(tmp_path / "log.csv"), "-c", str(config), "--out", str(out), "--fail-on-breach"]) == 3
    page = html.unescape((out / "report.html").read_text())
    assert "by both estimates" in capsys.readouterr().out
    assert "clearly below 0.8" in " ".join(page.split())
    assert "not adjusted by the strata or factors" in page
    assert "no protected attribute" not in page.lower()
    assert json.loads((out / "findings.json").read_text())[0]["affected"] > 0


@pytest.mark.slow
def test_nights_alerts_exports_and_erasure(tmp_path, capsys):
    rows = random_log(4_000, days=31).drop("human").hstack(LOG.select("human", "p_White", "p_Black", "area"))
    groups = {"race": race(area="area")}
    project = Project(tmp_path, groups=groups, thresholds={"constraint": "impact_ratio"})
    project.put("log.csv", rows)
    project.night("2026-02-02")
    assert project.metrics("2026-01") == project.one_off(rows)
    empath(project, "status")
    assert "A limit is breached. Estimated ratio" in capsys.readouterr().out
    kept = [name for name, *_ in stored(project, "describe disagreement_rows")]
    assert not [name for name in kept if name.startswith(("group_", "feature_", "probability"))]

    def export(name, audience):
        out = tmp_path / f"{name}-{audience}"
        status = empath(
            project, "export", "--period", "2026-01", "--format", name, "--audience", audience, "--out", str(out)
        )
        return html.unescape((out / f"{name}.html").read_text()) if status == 0 else capsys.readouterr().err

    assert "Span of both" in export("aia", "internal")
    public = export("aia", "public")
    assert "figures by race are withheld" in public
    assert "Span of both" not in public
    assert "cannot use groups known by probability" in export("nyc-ll144", "internal")
    assert empath(project, "erase", "--case", rows["id"][0], "--yes") == 0
    assert stored(project, 'select count("probability.p_black") from decisions_versions') == [(3_999,)]
