"""What the report says, and leaves out, where the log holds ratings."""

import html

import numpy as np
import polars as pl
import pytest

from empath_audit import audit

ITEM = {"min": 0, "max": 3}


def page_of(result, folder):
    return html.unescape(result.write(folder).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def totals():
    """The model rates two items and states their total, wrongly in 7 cases. Only the total has a reference."""
    a, b, reference = np.random.default_rng(0).integers(4, size=(3, 60))
    stated = np.where(np.arange(60) < 7, (a + b + 1) % 7, a + b)
    total = {"scale": {"min": 0, "max": 6, "cutoff": 3}, "sum_of": ["a", "b"], "model": "stated", "outcome": "own"}
    constructs = {"a": {"model": "a"}, "b": {"model": "b"}, "total": total}
    log = pl.DataFrame({"a": a, "b": b, "stated": stated, "own": reference + a})
    return audit(log, {"system": "s", "scale": ITEM, "constructs": constructs})


def test_an_item_with_nothing_to_compare_has_no_figures(totals):
    assert set(totals.metrics["construct"]) == {None, "total"}


def test_remedies_fit_a_wide_log_and_totals_are_accounted_for(totals, tmp_path):
    page = page_of(totals, tmp_path)
    assert "constructs.NAME.human" in page
    assert "columns.human" not in page and "columns.outcome" not in page and "model score," not in page
    assert "points on its scale" in page
    table = page.partition("Totals and their items")[2].partition("</table>")[0]
    assert ">60<" in table and ">7<" in table


@pytest.mark.slow
@pytest.mark.parametrize("reruns", [0, 1])
def test_a_model_that_rated_a_case_twice_is_pointed_out_and_divergence_stands_once(reruns, tmp_path):
    case, reviewer = np.divmod(np.arange(120), 2)
    log = {"case_id": case, "reviewer": reviewer, "human": (case + reviewer) % 28, "outcome": case % 28}
    log["model"] = case % 14 * 2 + reviewer * reruns  # never across the cut-off
    settings = {"system": "s", "scale": "phq9", "key": ["case_id", "reviewer"], "columns": {name: name for name in log}}
    result = audit(pl.DataFrame(log), settings)
    assert sum("more than one model rating" in finding.title for finding in result.findings) == reruns
    page = page_of(result, tmp_path)
    assert "Divergence over the bands" in page and "Whose mix of decisions" not in page
    assert "columns.score" not in page


def test_a_rater_who_never_varies_is_a_finding():
    log = pl.DataFrame({"person": [index % 5 for index in range(40)], "tool": 2})
    given = {"system": "notes", "scale": {"min": 0, "max": 4}, "columns": {"human": "person", "model": "tool"}}
    assert "Some ratings never vary" in [finding.title for finding in audit(log, given).findings]
    varied = log.with_columns(tool=pl.col("person") // 2)
    assert "Some ratings never vary" not in [finding.title for finding in audit(varied, given).findings]
