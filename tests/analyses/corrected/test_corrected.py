"""Whole audits, against figures worked out here from the rows."""

import json

import numpy as np
import polars as pl
import pytest

from empath_audit import SettingsError, audit
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.judge import judge_log, judge_settings

RANDOM = judge_settings(labelled="random")


def row(result, metric, group=None, construct=None):
    where = (pl.col("group").eq_missing(group), pl.col("construct").eq_missing(construct))
    return result.metrics.filter(*where, metric=metric, subject="pair").row(0, named=True)


def on(result, question):
    return [own for own in result.findings if own.question == question]


def ppi(y, f):
    """`y` is NaN where there is no label."""
    y, f = np.asarray(y, float), np.asarray(f, float)
    seen = ~np.isnan(y)
    slope = np.cov(y[seen], f[seen], ddof=0)[0, 1] / ((1 + seen.sum() / (~seen).sum()) * f.var(ddof=1))
    return y[seen].mean() + np.clip(slope, 0, 1) * (f[~seen].mean() - f[seen].mean())


def weighted(y, *strata):
    cells = pl.DataFrame({"y": y, **{f"s{i}": own for i, own in enumerate(strata)}}, nan_to_null=True)
    return cells.select(pl.mean("y").over(cells.columns[1:]).mean()).item()


def passes(log, *names):
    return [(log[name] == "pass").cast(float).to_numpy() for name in names]


def test_a_lenient_judge_is_corrected_overall_and_by_group_and_the_report_leads_with_it(tmp_path):
    log = judge_log(6_000).with_columns(judge=pl.when(pl.int_range(pl.len()) % 20 > 0).then("judge"))
    log = log.with_columns(language=pl.when(pl.int_range(pl.len()) % 30 == 1).then(pl.lit("cy")).otherwise("language"))
    result, rated = audit(log, RANDOM | {"groups": "language"}), log.drop_nulls("judge")
    for group, rows in ((None, rated), ("de", rated.filter(language="de"))):
        y, f = passes(rows, "human", "judge")
        assert row(result, "corrected_rate", group)["value"] == pytest.approx(ppi(y, f))
        assert row(result, "judge_bias", group)["value"] == pytest.approx(f.mean() - ppi(y, f))
        assert row(result, "labels_only_rate", group)["value"] == pytest.approx(np.nanmean(y))
    assert "leaves out 300 cases" in row(result, "corrected_rate")["reason"]
    assert "at least 50" in row(result, "corrected_rate", "cy")["reason"]
    [finding] = on(result, "true_rate")
    assert (finding.severity, finding.title) == ("warning", "The judge overstates the rate of “pass”")
    assert "leaves out the 5.0% of cases" in finding.answer
    assert on(result, "drift") == []


def test_without_groups_the_first_page_asks_of_the_judge_and_still_says_that_fairness_was_not_checked(tmp_path):
    log = judge_log(4_000, by_model=True)
    result = audit(log, judge_settings(labelled="by_model"))
    assert row(result, "corrected_rate")["value"] == pytest.approx(weighted(*passes(log, "human", "judge")))
    assert row(result, "labels_only_rate")["status"] == "undefined"
    page = result.write(tmp_path).read_text(encoding="utf-8")
    given = json.loads((tmp_path / "answers.json").read_text(encoding="utf-8"))
    assert [own["key"] for own in given["answers"]] == ["fairness", "accuracy", "oversight", "log"]
    assert [own["key"] for own in given["first_page"]] == ["true_rate", "stand_in", "errs", "drift", "log", "fairness"]
    assert given["answers"][1]["status"] == "warning"  # which a portfolio shows
    assert page.index("What is the true rate?") < page.index("Has it drifted?") < page.index("Fairness was not checked")


@pytest.mark.parametrize(
    ("log", "labelled", "reason"),
    [
        (lambda: judge_log(500, 49), "random", "at least 50"),
        (lambda: judge_log(2_000, by_model=True), "random", "no random sample"),
        (
            lambda: judge_log(500, 200).with_columns(human=pl.when(judge="pass").then("human")),
            "by_model",
            "at least 10",
        ),
    ],
)
def test_labels_that_cannot_tell_are_refused(log, labelled, reason):
    result = audit(log(), judge_settings(labelled=labelled))
    assert {row(result, name)["value"] for name in ("corrected_rate", "judge_bias", "labels_needed")} == {None}
    assert reason in on(result, "true_rate")[0].sentence


def test_a_counted_table_gives_the_figures_of_its_cases_and_a_good_judge_is_cleared():
    table = pl.DataFrame(
        {
            "judge": ["pass", "pass", "fail", "fail", "pass", "fail"],
            "human": ["pass", "fail", "pass", "fail", None, None],
            "n": [590, 10, 10, 390, 6_000, 4_000],
        }
    )
    result = audit(table, RANDOM | {"columns": {"model": "judge", "human": "human", "count": "n"}})
    assert (row(result, "corrected_rate")["value"], row(result, "judge_bias")["n"]) == pytest.approx((0.6, 1_000))
    assert [own.severity for own in on(result, "true_rate")] == ["clear"]


def test_a_case_that_several_people_label_counts_once_and_a_judge_that_changes_is_found():
    log = judge_log(3_000, 900)
    late = pl.col("day") > pl.date(2026, 1, 16)
    log = log.with_columns(
        judge=pl.when(late).then("judge").otherwise("truth"),
        second=pl.when(pl.col("human").is_not_null(), position=1).then(pl.lit("pass")),
    )
    result = audit(log, RANDOM | {"columns": RANDOM["columns"] | {"human": ["human", "second"]}})
    first, second, f = passes(log, "human", "second", "judge")
    found = row(result, "corrected_rate")
    assert (found["value"], found["n"]) == pytest.approx((ppi(np.where(second == 1, (first + 1) / 2, first), f), 900))
    assert [own.title for own in on(result, "drift")] == ["The judge's bias rose during the period"]


@pytest.mark.slow
@pytest.mark.parametrize("labelled", ["random", "by_model"])
def test_ratings_get_a_mean_and_a_rate_at_the_cut_off_in_either_layout(labelled):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, size=(2, 900)).astype(float)
    f = (truth + rng.integers(-1, 3, size=truth.shape)).clip(1, 5)
    y = np.where(rng.random(900) < np.where((f.sum(axis=0) >= 7) | (labelled == "random"), 0.2, 0.5), truth, np.nan)
    wide = pl.DataFrame({"id": range(900), "ya": y[0], "yb": y[1], "fa": f[0], "fb": f[1]}, nan_to_null=True)
    long = pl.concat(wide.select("id", what=pl.lit(name), y=f"y{name}", f=f"f{name}") for name in "ab")
    total = {"total": {"sum_of": ["a", "b"], "scale": {"min": 2, "max": 10, "cutoff": 7}}}
    shared = {"system": "s", "labelled": labelled, "scale": {"min": 1, "max": 5}}
    columns = {"case_id": "id", "construct": "what", "human": "y", "model": "f"}
    items = {name: {"human": f"y{name}", "model": f"f{name}"} for name in "ab"}
    results = [
        audit(wide, shared | {"columns": {"case_id": "id"}, "constructs": items | total}),
        audit(long, shared | {"columns": columns, "constructs": {"a": {}, "b": {}} | total}),
    ]
    ys, fs = y.sum(axis=0), f.sum(axis=0)
    estimate = ppi if labelled == "random" else lambda labels, _: weighted(labels, fs >= 7)
    rate = estimate(np.where(np.isnan(ys), np.nan, ys >= 7), fs >= 7)
    expected = {
        ("corrected_mean", "a"): estimate(y[0], f[0]),
        ("judge_bias", "total"): fs.mean() - estimate(ys, fs),
        ("corrected_rate", "total"): rate,
        ("judge_bias_at_cutoff", "total"): (fs >= 7).mean() - rate,
    }
    for result in results:
        assert {key: row(result, key[0], None, key[1])["value"] for key in expected} == pytest.approx(expected)
        assert on(result, "true_rate")[0].title == "The judge overstates the mean of total"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"columns": {"human": "human"}}, "needs the model's decision"),
        ({"columns": {"model": "judge"}}, "needs the labels"),
        ({"automatic": "blank"}, "routing decides"),
        ({"outcome_observed_when": "pass"}, "the decision decides"),
        ({"columns": RANDOM["columns"] | {"weight": "w"}}, "a log of all cases"),
        ({"classes": [], "positive": None, "scale": {"min": 1, "max": 5}, "labelled": "by_model"}, "`cutoff`"),
    ],
)
def test_settings_that_contradict_a_labelled_sample_are_refused(change, said):
    with pytest.raises(SettingsError, match=said):
        validate(Settings, RANDOM | change, "settings")


@pytest.mark.parametrize(("evenly", "status"), [(False, "ok"), (True, "undefined")])
def test_on_a_scale_with_no_cut_off_labels_drawn_evenly_from_each_rating_are_refused(evenly, status):
    rng = np.random.default_rng(0)
    rating = rng.choice([1, 2, 3, 4, 5], 4_000, p=[0.05, 0.05, 0.1, 0.3, 0.5])
    drawn = pl.int_range(pl.len()).over("judge") < 60 if evenly else pl.int_range(pl.len()) < 300
    log = pl.DataFrame({"judge": rating, "truth": (rating + rng.integers(-2, 2, len(rating))).clip(1, 5)})
    given = {"system": "grades", "scale": {"min": 1, "max": 5}, "labelled": "random", "limits": {"mae": {"at_most": 2}}}
    columns = {"model": "judge", "human": "human"}
    result = audit(log.with_columns(human=pl.when(drawn).then("truth")), given | {"columns": columns})
    assert row(result, "corrected_mean")["status"] == status
    assert any(own.of_limit for own in result.findings) == evenly


def test_a_log_with_a_favourable_class_is_no_judges_unless_it_says_so(tmp_path):
    audit(judge_log(300, 300), judge_settings(favourable="pass")).write(tmp_path)
    assert "Can the judge stand in?" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_caution_on_the_labels_stays_off_what_was_not_checked():
    found = audit(judge_log(4_000, by_model=True), judge_settings(labelled="random")).findings
    cautions = {own.title: bool(own.caution) for own in found if own.severity == "note"}
    assert [title for title, caution in cautions.items() if caution] == ["How often the model matches the labels"]
    assert "Fairness was not checked" in cautions


def test_a_one_off_audit_refuses_a_label_column_that_the_log_lacks():
    with pytest.raises(SettingsError, match="there is no column 'human'"):
        audit(judge_log(500).drop("human"), judge_settings(labelled="random"))
