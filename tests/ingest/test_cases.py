"""Small logs in the shapes that users bring, which lie beside the public logs, each with its right result."""

import json

import polars as pl
import pytest

from empath_audit.cli import main
from support.logs import figure

CASES = """
    column-per-reviewer counts delta-table equal-partitions hive-partitions json-beside-csv list-of-judgements
    model-just-off-scale nested-fields no-header placeholder-age placeholder-group several-reviewers-no-key
    sampling-weights spark-output spss summary-rows survey-headers two-favourable-classes unread-file
"""


@pytest.mark.parametrize("name", CASES.split())
def test_a_case_gives_its_result(name, studies, tmp_path, capsys):
    case = studies.parent / "cases" / name
    expected = json.loads((case / "expected.json").read_bytes())
    assert main(["audit", "-c", str(case / "audit.yaml"), "--out", str(tmp_path)]) == 0
    metrics = pl.read_parquet(tmp_path / "metrics.parquet")
    for own in expected.get("figures", ()):
        found = figure(metrics, own["metric"], own["subject"], own["attribute"] or None, own["group"] or None)
        assert found["value"] == pytest.approx(own["value"], abs=1e-6)
        assert found["n"] == own.get("n", found["n"])
    warned, report = " ".join(capsys.readouterr().err.split()), (tmp_path / "report.html").read_text()
    for words in expected.get("says", ()):
        assert words in warned and words in report
