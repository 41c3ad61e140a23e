import json
import re

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.ingest.values.not_given import means_not_given
from empath_audit.warehouse.doubts.placeholders import _Others
from support.logs import full_settings, random_log, settings
from support.nights import Project
from support.privacy import empath

LOG = random_log(600)
ROW, SCORE = pl.int_range(pl.len()), pl.col("score")
AGES = {"age": {"bins": [45, 65]}}
CUT = {"model": None, "score": {"name": "score", "at_least": 0.5}}


def planted(column, value, every=20):
    return pl.when(ROW % every == 0).then(pl.lit(value)).otherwise(column).alias(column)


def sections_with(result, words, folder):
    page = result.write(folder).read_text()
    assert "`" not in page
    page = re.sub("</?code>", "`", page)
    return {key for key, body in re.findall(r'<section id="(.+?)">(.*?)</section>', page, re.S) if words in body}


@pytest.mark.parametrize(
    ("code", "n", "distinct", "low", "high", "suspect"),
    [
        (999, 1, 60, 18, 90, True),
        (99, 12, 50, 18, 70, True),
        (99, 1, 70, 18, 91, False),  # an age
        (99, 30, 90, 0, 96, False),  # a score of 100
        (99, 40, 5, 50, 90, False),  # a confidence, in steps
        (999, 25, 400, 5, 940, False),  # an amount
        (999, 50, 3, 199, 499, False),  # a price list
        (99, 2, 5, 1, 5, True),
        (-9, 1, 2, 0, 1, True),
        (-9, 3, 40, -30, 30, False),
        (-999, 3, 40, -30, 30, True),
        (-1, 9, 100, 0, 1, True),
        (-1, 90, 2, 0, 1, False),  # against, neutral or for
    ],
)
def test_what_stands_apart(code, n, distinct, low, high, suspect):
    assert _Others(500, distinct, low, high).exclude(code, n) == suspect


@pytest.mark.slow
def test_a_code_in_a_banded_group_is_named_beside_its_figures_only(tmp_path):
    log = LOG.with_columns(
        planted("age", 999), model=pl.when(pl.col("age") < 45).then(pl.lit("decline")).otherwise("model")
    )
    result = audit(log, full_settings(groups=AGES | {"sex": "sex"}))
    [warning] = result.warnings
    assert "30 of 600" in warning
    assert "`missing: [999]` under groups.age" in warning
    found = sections_with(result, "looks like a code", tmp_path)
    assert "fairness" in found
    assert not found & {"trends", "rows", "agreement"}
    cautioned = [own for own in result.findings if "Caution: 999 in age" in own.sentence]
    assert "impact_ratio" in {own.metric for own in cautioned}
    assert not [own for own in cautioned if own.attribute == "sex"]
    assert not audit(log, full_settings(groups={"age": AGES["age"] | {"missing": 999}})).warnings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "columns", "top", "section"),
    [
        (planted("score", -1.0), {"score": "score"}, {}, "ranking"),
        (planted("age", -9), {}, {"features": ["age"]}, "patterns"),
        (planted("age", 9999), {"response_seconds": "age"}, {"behaviour": {"basis": "legal_obligation"}}, "influence"),
    ],
)
def test_a_code_in_a_score_a_feature_or_a_trace(change, columns, top, section, tmp_path):
    result = audit(LOG.with_columns(change), full_settings(columns, **top))
    assert len(result.warnings) == 1
    found = sections_with(result, "looks like a code", tmp_path)
    assert section in found
    assert "empathy" not in found


@pytest.mark.parametrize(
    ("value", "every", "most", "said"),
    [(99, 20, 100, "counts as a real number"), (-1, 100, 100, "`clip` counts it"), (85, 2, 80, "Check `scale`")],
)
def test_ratings_with_a_code_or_much_clipping(value, every, most, said, tmp_path):
    log = LOG.select(h=pl.col("age") - 18, m=pl.col("age") - 17).with_columns(planted("m", value, every))
    columns = {"human": "h", "model": {"name": "m", "clip": True}}
    result = audit(log, {"system": "s", "scale": {"min": 0, "max": most}, "columns": columns})
    [warning] = result.warnings
    assert said in warning
    assert "ratings" in sections_with(result, said, tmp_path)


def test_names_that_mean_not_given():
    hmda = "Information not provided by applicant in mail, Internet, or telephone application"
    given = [
        hmda,
        "Sex Not Available",
        "Not applicable",
        "Prefer not to say",
        "I don’t wish to answer",
        "UNKNOWN",
        "N/A",
    ]
    assert all(map(means_not_given, [*given, "Declined", "Decline to self-identify", "not_stated", "-9", "?"]))
    real = [
        "None",
        "Other",
        "Not Hispanic or Latino",
        "Non-binary",
        "No religion",
        "Joint",
        "Namibia",
        "9",
    ]
    assert not any(map(means_not_given, real))


def test_such_a_group_is_named_only_if_it_takes_part():
    [warning] = audit(LOG.with_columns(planted("sex", "Declined", 10)), settings(groups=["sex"])).warnings
    assert "“Declined”" in warning
    assert "groups.sex.missing" in warning
    assert not audit(LOG.with_columns(planted("sex", "Declined", 40)), settings(groups=["sex"])).warnings
    mended = settings(groups={"sex": {"missing": ["Declined"]}})
    assert not audit(LOG.with_columns(planted("sex", "Declined", 10)), mended).warnings


@pytest.mark.slow
def test_judgements_dropped_as_versions():
    first = LOG.head(100).with_columns(saved=pl.lit("2026-04-01"))
    other = first.with_columns(saved=pl.lit("2026-04-02"), reviewer=pl.lit("second"), human="outcome")
    log, saved = pl.concat([first, other]), {"updated_at": "saved"}
    [warning] = audit(log, full_settings(saved)).warnings
    assert "In 100 cases" in warning
    assert "leave out 100 judgements" in warning
    [warning] = audit(log, full_settings(saved | {"reviewer": None})).warnings
    assert "map `reviewer` and set `key" in warning
    assert not audit(log, full_settings(saved, key=["case_id", "reviewer"])).warnings
    [warning] = audit(pl.concat([first, other.head(1)]), full_settings(max_bad_share=0.1)).warnings
    assert "leave out 2 judgements" in warning  # at equal rank, both are quarantined


@pytest.mark.slow
def test_corrections_and_cases_that_changed_hands_are_not_dropped_judgements():
    final = LOG.head(100).with_columns(saved=pl.lit("2026-04-02"))
    before = final.with_columns(saved=pl.lit("2026-04-01"))
    handed_on = before.with_columns(reviewer=pl.lit("triage"), human=pl.lit(None, pl.String))
    corrected = before.head(20).with_columns(human="outcome")
    for earlier, reviewer in ((handed_on, "reviewer"), (handed_on, None), (corrected, "reviewer"), (corrected, None)):
        assert not audit(
            pl.concat([earlier, final]), full_settings({"updated_at": "saved", "reviewer": reviewer})
        ).warnings


def test_a_score_on_one_side_of_its_cut(tmp_path):
    result = audit(LOG.with_columns(SCORE / 4), full_settings(CUT))
    [warning] = result.warnings
    assert "lower side of its cut of 0.5" in warning
    assert "fairness" in sections_with(result, "side of its cut of", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("rises", [True, False])
def test_a_score_that_changes_its_scale_however_it_is_loaded(rises, tmp_path):
    february = pl.col("decided") >= "2026-02"
    log = LOG.with_columns(score=pl.when(february == rises).then(SCORE * 100).otherwise(SCORE))
    [warning] = audit(log, full_settings(CUT)).warnings
    assert ("2026-02-01 to 2026-02-28" if rises else "2026-01-01 to 2026-01-31") in warning
    for name, part in (("a.csv", log.filter(~february)), ("b.csv", log.filter(february))):
        part.write_csv(tmp_path / name)
    assert audit(tmp_path / "*.csv", full_settings(CUT)).warnings == [warning]
    [undated] = audit(tmp_path / "*.csv", settings(CUT)).warnings
    assert ("b.csv" if rises else "a.csv") in undated
    project = Project(tmp_path, CUT)
    project.put("1.csv", log.filter(~february))
    assert not project.night("2026-02-02").warnings
    project.put("2.csv", log.filter(february))
    assert any("seems to change" in nightly for nightly in project.night("2026-03-02").warnings)


def test_a_heavy_tail_is_no_change_of_scale():
    log = LOG.with_columns(score=np.random.default_rng(1).lognormal(2, 1.5, LOG.height))
    assert not audit(log, full_settings({"score": "score"})).warnings


@pytest.mark.slow
def test_exports_place_it_and_a_public_one_withholds_its_words(tmp_path):
    project = Project(tmp_path, groups=AGES)
    project.put("1.csv", LOG.with_columns(planted("age", 8888, 100)))
    project.night("2026-03-02")
    said = {}
    for audience in ("regulator", "public"):
        out = tmp_path / audience
        empath(project, "export", "--format", "aia", "--period", "2026-01", "--audience", audience, "--out", str(out))
        [path] = out.rglob("aia.json")
        said[audience] = {own["key"]: json.dumps(own) for own in json.loads(path.read_text())["sections"]}
    assert "8888 in age may be a code" in said["regulator"]["fairness"]
    assert "warning about the data behind these figures" in said["public"]["fairness"]
    assert not any(re.search(r"\b8888\b|like a code|be a code", text) for text in said["public"].values())
