"""A judge's kappa gates a release: the command, the report, a public version, and month after month."""

import json

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.analyses.limits.rules import kinds_of_subject
from empath_audit.cli import main
from empath_audit.monitoring.breaches import check_limits
from support.bundles import forge, manifest
from support.judge import judge_log, judge_settings
from support.logs import full_settings, random_log, write_settings
from support.nights import Project
from support.public import audited, metrics, published

#: The judge's true kappa is 0.61, which 400 labels place between about 0.52 and 0.70.
LOG = judge_log(2_000)


def of_limits(findings):
    return [own for own in findings if own.of_limit]


@pytest.mark.parametrize(
    ("limit", "said", "statuses"),
    [
        ({"kappa": {"at_least": 0.8}}, "Limit breached: ", [3, 3]),
        ({"kappa": {"at_least": 0.6}}, "Limit undecided: ", [0, 3]),
        ({"auc": {"at_least": 0.6}}, "Limit not checked: ", [0, 3]),
        ({"kappa": {"at_least": 0.4}}, "Limit met: ", [0, 0]),
    ],
)
def test_one_flag_fails_on_a_clear_breach_and_the_other_unless_all_is_met(tmp_path, capsys, limit, said, statuses):
    LOG.write_csv(tmp_path / "log.csv")
    config = write_settings(tmp_path, judge_settings(limits=limit, favourable="pass"))
    command = ["audit", str(tmp_path / "log.csv"), "-c", str(config), "--out", str(tmp_path / "out")]
    assert [main([*command, flag]) for flag in ("--fail-on-breach", "--require-limits")] == statuses
    shown = capsys.readouterr().out
    assert said in shown
    assert ("[Act now] Cohen's kappa is clearly below its limit." in shown) == (said == "Limit breached: ")
    titles = [own["title"] for own in json.loads((tmp_path / "out" / "findings.json").read_text())]
    assert sum("its limit" in title for title in titles) == (said != "Limit met: ")


def test_ratings_get_a_verdict_for_each_construct_and_one_finding():
    row = pl.int_range(300)
    rows = pl.select(a=row % 10, b=row % 7).with_columns(ma=pl.col("a") + row % 2, mb=pl.col("b") + 3 + row % 2)
    constructs = {name: {"human": name, "model": f"m{name}"} for name in "ab"}
    limits = {"mae": {"at_most": 1}, "agreement": {"at_least": "80%"}}
    given = {"system": "s", "scale": {"min": 0, "max": 10, "cutoff": 5}, "constructs": constructs, "limits": limits}
    result = audit(rows, given)
    assert result.metrics.drop_nulls("verdict").filter(pl.col("metric").is_in(list(limits))).sort(
        "metric", "construct"
    )["verdict"].to_list() == ["within", "breach", "within", "breach"]
    assert [(own.severity, own.construct) for own in of_limits(result.findings)] == [("serious", "b")] * 2


def test_subjects_own_floor_moves_only_its_verdicts_and_is_told_once():
    rows, given = random_log(2_000), full_settings({"reviewer": None}, groups=["sex"])
    rows = rows.with_columns(
        model=pl.when((pl.col("sex") == "F") & (pl.int_range(2_000) % 6 == 0))
        .then(pl.lit("decline"))
        .otherwise("model")
    )
    result = audit(rows, given | {"limits": {"impact_ratio": [{"at_least": 0.5}, {"at_least": 1, "subject": "model"}]}})
    whole = result.metrics.filter(pl.col("group").is_null(), metric="impact_ratio")
    assert whole.select("subject", "verdict").rows() == [("human", "within"), ("model", "breach")]
    [told] = [own for own in result.findings if own.severity == "serious"]
    assert (told.subject, told.question) == ("model", "fairness")
    assert "screening level of 1" in told.sentence
    for metric, subject in result.metrics.select("metric", "subject").unique().rows():
        assert subject in kinds_of_subject(metric), metric


@pytest.mark.slow
def test_named_challenger_and_a_figure_with_a_verdict_of_its_own_reach_an_export_that_verifies(tmp_path):
    rows = random_log(1_000).with_columns(
        new=pl.when(pl.col("sex") == "F", pl.int_range(1_000) % 2 == 0).then(pl.lit("decline")).otherwise("model")
    )
    limits = {"impact_ratio": {"at_least": 0.8, "subject": "challenger:v2"}, "accuracy_difference": {"at_least": 0.5}}
    given = full_settings({"reviewer": None}, groups=["sex"], challengers={"v2": {"decision": "new"}}, limits=limits)
    settings, done = audited(tmp_path, rows, given)
    told = [(own.severity, own.metric, own.subject) for own in of_limits(done.findings)]
    assert told == [("serious", "impact_ratio", "challenger:v2"), ("serious", "accuracy_difference", "pair")]
    assert [own.verdict for own in check_limits(done.content, "2026-01", True)].count("breach") == 2
    done.export(settings, "aia", "regulator", tmp_path / "out")
    assert "Limit: Impact ratio of the challenger" in (tmp_path / "out/aia/aia.json").read_text()
    assert main(["verify", str(tmp_path / "out/aia")]) == 0


def test_public_version_gives_no_verdict_on_what_it_withholds_and_verifies(tmp_path):
    rows = judge_log(2_000, 2_000).with_columns(score=(pl.col("judge") == "pass") * 0.5 + pl.col("length") / 2_000)
    given = judge_settings(limits={"kappa": {"at_least": 0.8}, "auc_against_human": {"at_least": 0.5}})
    given["columns"]["score"] = "score"
    settings, done = audited(tmp_path, rows, given | {"groups": ["language"]})
    bundle = published(settings, done, tmp_path / "out")
    overall = metrics(bundle).filter(pl.col("attribute").is_null(), pl.col("metric").is_in(list(given["limits"])))
    assert overall.select("status", "verdict").rows() == [("withheld", None), ("ok", "breach")]
    assert main(["verify", str(bundle)]) == 0
    forge(bundle, "verdict", "within", pl.col("attribute").is_null(), metric="kappa")
    assert main(["verify", str(bundle)]) == 1


def month(number, *, drifted):
    rows = judge_log(1_000, seed=number).with_columns(
        id=pl.col("id") + f"-{number}", day=pl.date(2026, number, pl.int_range(1_000) % 28 + 1)
    )
    return (
        rows
        if drifted
        else rows.with_columns(judge=pl.when(pl.int_range(1_000) % 10 > 0).then("truth").otherwise("judge"))
    )


@pytest.mark.slow
def test_judge_that_drifts_raises_one_alert_which_lasts_until_it_is_back(tmp_path, capsys):
    project = Project(tmp_path)
    given = judge_settings(limits={"kappa": {"at_least": 0.8}}, sources={"decisions": {"path": "logs/*.csv"}})
    project.config = write_settings(tmp_path, given)
    nights = []
    for number, last in enumerate(("01-31", "02-28", "03-31", "04-30"), 1):
        project.put(f"{number}.csv", month(number, drifted=number in (2, 3)))
        nights.append(project.night(f"2026-{last}"))
    opened = [[own for own in night.opened if own.kind == "breach"] for night in nights]
    assert list(map(len, opened)) == [0, 1, 0, 0]
    assert [night.unmet for night in nights] == [[], ["2026-02"], ["2026-03"], []]
    assert [sum("Within the limit again" in own for own in night.resolved) for night in nights] == [0, 0, 0, 1]
    [[february], [march]] = (of_limits(night.latest.findings) for night in nights[1:3])
    assert february.id == march.id
    assert february.severity == "serious"
    assert opened[1][0].cause == "It was last shown to be within the limit in 2026-01."
    assert opened[1][0].link.endswith(f"#finding-{february.id}")

    folder = project.latest("2026-02")
    assert manifest(folder)["format"] == 2
    assert main(["verify", str(folder)]) == 0
    forge(folder, "verdict", "within", metric="kappa")
    assert main(["verify", str(folder)]) == 1
    assert "which its own interval does not support" in "".join(capsys.readouterr())


def test_the_bias_of_a_rate_is_held_against_its_limit_in_points():
    found = audit(LOG, judge_settings(labelled="random", limits={"judge_bias": {"at_most": "1%"}})).findings
    [finding] = of_limits(found)
    assert finding.sentence.endswith("against a limit of at most 1.0 points.")
    assert finding.figure.text.endswith(" points")


@pytest.mark.parametrize(
    ("labelled", "said"), [(None, "not checked"), ("random", "not checked"), ("by_model", "breached")]
)
def test_labels_that_are_unlike_the_rest_meet_no_limit(tmp_path, capsys, labelled, said):
    """The true negative rate is 0.61, and a plain count of these labels gives about 0.85."""
    judge_log(4_000, by_model=True).write_csv(tmp_path / "log.csv")
    limits = {"tnr": {"at_least": 0.75}, "selection_rate": {"at_most": 0.9}}
    given = judge_settings(columns={"model": "judge", "outcome": "human"}, labelled=labelled, limits=limits)
    command = ["audit", str(tmp_path / "log.csv"), "-c", str(write_settings(tmp_path, given))]
    assert main([*command, "--out", str(tmp_path / "out"), "--require-limits"]) == 3
    shown = capsys.readouterr().out
    assert f"Limit {said}: True negative rate" in shown
    assert "Limit met: Selection rate" in shown
    overall = dict(metrics(tmp_path / "out").filter(pl.col("attribute").is_null()).select("metric", "verdict").rows())
    assert overall["tnr"] == ("breach" if said == "breached" else "insufficient_evidence")
    assert overall["selection_rate"] == "within"


def test_no_export_says_that_unlike_labels_meet_a_limit_and_each_verifies(tmp_path):
    limits = {"tnr": {"at_least": 0.7}, "fpr_gap": 0.5}
    given = judge_settings(columns={"model": "judge", "outcome": "human"}, labelled="random", limits=limits)
    settings, done = audited(tmp_path, judge_log(4_000, 1_200, by_model=True), given | {"groups": ["language"]})
    told = of_limits(done.findings)
    assert len(told) == 2 and all("plainly unlike the rest" in own.sentence for own in told)
    done.export(settings, "aia", "regulator", tmp_path / "full")
    for bundle in (tmp_path / "full/aia", published(settings, done, tmp_path / "public")):
        judged = metrics(bundle).filter(pl.col("metric").is_in(list(limits))).drop_nulls("verdict")
        assert judged["verdict"].to_list() == ["insufficient_evidence"] * 2
        assert judged["reason"].str.contains("plainly unlike the rest").all()
        assert main(["verify", str(bundle)]) == 0
