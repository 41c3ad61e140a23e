"""The effects that docs/reference/demo.md says are planted in the synthetic ratings."""

from pathlib import Path

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import demo, main
from empath_audit.cli.demo import ratings
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.reports.summary.answer import read_answers
from empath_audit.settings.load import load_settings

pytestmark = pytest.mark.slow


def planted(metrics):
    overall = metrics.filter(pl.col("attribute").is_null())
    return overall.filter(metric="construct_collapse").row(0, named=True), overall.filter(metric="generation_gap")


@pytest.mark.parametrize("seed", [1, 2])
def test_both_planted_effects_are_found(tmp_path, seed):
    result = audit(None, ratings.write_log(tmp_path, seed))
    collapse, gaps = planted(result.metrics)
    assert collapse["verdict"] == "collapsed"
    assert gaps.filter(pl.col("ci_low") > 0)["construct"].to_list() == ["PHQ-9", "GAD-7"]
    assert (result.rows["read"], result.rows["quarantined"]) == (7200, 6)


def test_neither_is_found_unless_it_is_planted(tmp_path, monkeypatch):
    monkeypatch.setattr(ratings, "BLUR", 0)
    monkeypatch.setattr(ratings, "MODEL_NOISE", {"human": 0.4, "model": 0.4})
    collapse, gaps = planted(audit(None, ratings.write_log(tmp_path)).metrics)
    assert collapse["verdict"] == "distinct"
    assert ((gaps["ci_low"] < 0) & (gaps["ci_high"] > 0)).to_list() == [True, True]


def test_the_command_publishes_the_quarter(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "run_night", lambda config, day: run_cycle(load_settings(config), None, day))
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "--ratings"]) == 0
    collapse, gaps = planted(pl.read_parquet("empath-demo-ratings/published/2026-Q1/r1/metrics.parquet"))
    assert (collapse["verdict"], (gaps["ci_low"] > 0).to_list()) == ("collapsed", [True, True])
    assert main(["demo", "--out", "empath-demo-ratings"]) == 2
    accuracy = read_answers(Path("empath-demo-ratings/published/2026-Q1/r1"))[1]
    assert "misses many" in accuracy["sentence"] and accuracy["caption"].startswith("false negative rate")
