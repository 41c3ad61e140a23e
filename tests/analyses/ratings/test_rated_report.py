"""From a log to the report's section and findings."""

import json

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import main
from support.logs import write_settings
from support.nights import Project
from support.ratings import one

COLUMNS = {name: name for name in ("case_id", "reviewer", "construct", "human", "model", "outcome", "text_origin")}
SETTINGS = {"system": "rated", "scale": "phq9", "key": ["case_id", "reviewer"], "columns": COLUMNS, "groups": ["sex"]}


def planted(constructs, cases=400):
    """The model blurs the constructs, scores men 3 lower, and errs less on generated texts."""
    rng = np.random.default_rng(0)
    truth = 12 + 3.5 * rng.normal(size=(cases, 1)) + 3.5 * rng.normal(size=(cases, constructs))
    men, generated = rng.random((2, cases, 1)) < 0.5
    model = (truth + truth.mean(axis=1, keepdims=True)) / 2 - 1 - 3 * men
    model += rng.normal(size=truth.shape) * np.where(generated, 1, 4)
    reviewer, case, construct = np.indices((2, *truth.shape)).reshape(3, -1)
    ratings = {"model": model[case, construct], "outcome": truth[case, construct]}
    ratings["human"] = ratings["outcome"] + rng.normal(0, 2, len(case))
    return pl.DataFrame(
        {
            "case_id": case,
            "reviewer": reviewer,
            "construct": [f"<i>state</i> {index}" for index in construct],
            "sex": np.where(men[case, 0], "M", "F"),
            "text_origin": np.where(generated[case, 0], "model", "human"),
            **{name: np.clip(own.round(), 0, 27) for name, own in ratings.items()},
        }
    )


@pytest.fixture(scope="module")
def result():
    return audit(planted(2), SETTINGS)


def test_each_planted_fault_is_found(result):
    assert {finding.title for finding in result.findings if finding.section == "ratings"} == {
        "The model scores below the reference",
        "The model blurs distinct constructs",
        "The model does better on generated texts than on people's",
        "The model agrees with people less than they agree with each other",
        "The model's offset differs by sex",
        "The model's sensitivity differs by sex",
    }


def test_an_uneven_offset_is_told_of_the_group_whose_ratings_are_furthest_off(result):
    finding = next(own for own in result.findings if own.title == "The model's offset differs by sex")
    assert finding.group == "M" and "rates sex “M” lower than “F”" in finding.answer


@pytest.mark.slow
def test_uneven_screening_is_found_at_each_of_several_cutoffs():
    """At 12, half of the cases lie on either side. The gap in specificity is small, so it takes many cases."""
    result = audit(planted(2, 5000), SETTINGS | {"scale": {"min": 0, "max": 27, "cutoff": 12}})
    said = {finding.title: finding.sentence for finding in result.findings}
    assert "lowest for “M”" in said["The model's sensitivity differs by sex"]
    assert "lowest for “F”" in said["The model's specificity differs by sex"]


def test_no_figure_is_there_twice_and_divergence_is_over_bands(result):
    assert not result.metrics.select("metric", "subject", "construct", "attribute", "group").is_duplicated().any()
    divergence = one(result.metrics, "empathic_divergence", "pair", construct="<i>state</i> 0")
    assert divergence["reason"].startswith("Over severity bands.")


def test_the_report_has_every_chart_and_keeps_names_as_text(result, tmp_path):
    result.write(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for words in (
        "not clinical validation",
        "Bland-Altman",
        "band by band",
        "multitrait",
        "Sensitivity",
        "generation gap",
    ):
        assert words in page
    for words in ("<i>state", "There is no outcome", "not both in it", "0.99999", "decisions about"):
        assert words not in page


class OneConstruct(Project):
    def configure(self, columns=None, **top):
        columns = {role: name for role, name in COLUMNS.items() if role != "construct"} | {"decided_at": "day"}
        sources = {"decisions": {"path": "logs/*.csv"}}
        self.config = write_settings(self.folder, SETTINGS | {"columns": columns, "sources": sources})


@pytest.mark.slow
def test_a_regulator_gets_the_section_and_the_public_no_figure_of_the_whole_scale(tmp_path):
    project = OneConstruct(tmp_path)
    project.put("1.csv", planted(1).with_columns(day=pl.lit("2026-01-05")))
    project.night("2026-01-31")
    shown = {}
    for audience in ("regulator", "public"):
        out = tmp_path / audience
        options = ["--period", "2026-01", "--format", "aia", "--audience", audience, "--out", str(out)]
        assert main(["export", "-c", str(project.config), *options]) == 0
        assert main(["verify", str(out)]) == 0
        shown[audience] = set(pl.read_csv(out / "metrics.csv", infer_schema=False).drop_nulls("value")["metric"])
        sections = json.loads((out / "aia.json").read_text(encoding="utf-8"))["sections"]
        assert ("Bland-Altman" in json.dumps(sections)) == (audience == "regulator")
    options = ["--period", "2026-01", "--format", "eu-fria", "--audience", "regulator", "--out", str(tmp_path / "eu")]
    assert main(["export", "-c", str(project.config), *options]) == 0
    assert "Bland-Altman" in (tmp_path / "eu" / "eu-fria.json").read_text(encoding="utf-8")
    whole_scale = {"weighted_kappa", "mean_difference", "empathic_divergence", "kl_model_truth", "generation_gap"}
    assert whole_scale <= shown["regulator"] and not whole_scale & shown["public"]
